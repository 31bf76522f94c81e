// The bar that decides, assigns and tags, under the list and on a trace's own page.
// On the body it announces triage:sending, and then triage:changed or triage:failed.

import { toast } from "../page.js";
import { note, sayNoteStays, shownSubject, spendNote } from "./note.js";
import { doneWriting, enter, isWriting, phase } from "./pace.js";

const TOO_SOON = "That press came while the page was moving on, so it did nothing.";

export const acts = document.querySelector("#triage-acts");
const redrawer = document.querySelector("#triage-redraw");
/** What the person has seen, which goes with each act. A redraw does not change it by itself. */
export const seen = drawnSight();
// A link that was followed during a save. It waits, or a refusal would go unseen.
let onward;
let pressedTooSoon = false;

export function drawnSight() {
  const { version, newest, newestFinding } = document.querySelector("#triage-now").dataset;
  return { version, newest, newest_finding: newestFinding };
}

const tell = (name, detail) => document.body.dispatchEvent(new CustomEvent(`triage:${name}`, { detail }));

function announce() {
  const { says } = document.querySelector("#triage-undo").dataset;
  if (says) toast(pressedTooSoon ? `${says} Your next press came too soon, and did nothing.` : says, "accent");
}

async function redraw({ afresh = false } = {}) {
  enter("saving");
  const options = { source: redrawer, target: "#triage-now", select: "#triage-now", swap: "outerHTML settle:0ms" };
  // A failure has its own notice, and leaves the page as it was.
  await htmx.ajax("get", location.href, options).catch(() => {});
  tell("changed", { afresh });
  enter("resting");
}

function leave(address) {
  if (isWriting()) return stay();
  enter("leaving");
  location.assign(address);
}

/** On another page, the rest of what is being typed would run as shortcuts. */
async function stay() {
  stop();
  await redraw();
  toast("You were typing, so this page stays open. What you did before is saved.", "accent");
}

async function askAboutConflict() {
  await doneWriting();
  const dialog = document.querySelector("#triage-conflict dialog");
  dialog.showModal();
  enter("ready");
  dialog.addEventListener("close", async () => {
    if (phase === "saving") return; // they are replacing it
    const hadNote = Boolean(note.value);
    await redraw();
    if (hadNote) sayNoteStays();
  });
}

async function fail(xhr) {
  tell("failed");
  if (xhr.getResponseHeader("HX-Retarget")) return askAboutConflict();
  const elsewhere = xhr.getResponseHeader("HX-Redirect");
  if (elsewhere) {
    await doneWriting();
    enter("reloading");
    return location.assign(elsewhere);
  }
  // 204 answers a repeat, whose first answer never came.
  if ([204, 409].includes(xhr.status)) return redraw({ afresh: true });
  enter("resting");
}

function finish(xhr, subject, sent) {
  if (xhr.status !== 200 || xhr.getResponseHeader("HX-Retarget")) return fail(xhr);
  spendNote(subject, sent.get("note"));
  if (sent.has("tag") || sent.has("untag")) document.querySelector("#triage-tag form").reset();
  const redirect = xhr.getResponseHeader("HX-Redirect");
  if (!redirect) {
    announce();
    tell("changed", { afresh: false });
  }
  if (onward || redirect) return leave(onward ?? redirect);
  // Tagging and assigning leave the cursor where it was, so a decision can follow at once.
  const movesOn = !["tag", "untag", "assignee"].some((name) => sent.has(name));
  enter(movesOn ? "resting" : "ready");
}

acts.addEventListener("htmx:confirm", (event) => {
  if (phase === "ready" || event.target === redrawer) return;
  event.preventDefault();
  pressedTooSoon = true;
  toast(TOO_SOON, "warning");
});

acts.addEventListener("htmx:configRequest", ({ target, detail: { formData } }) => {
  if (!target.matches("form")) return formData.delete("note"); // Undo stands in the note's form
  if (formData.has("version")) return; // the conflict dialog holds the whole act
  for (const [name, value] of Object.entries({ ...seen, note: note.value })) formData.set(name, value);
  if (!formData.has("remove")) return;
  formData.set("untag", formData.get("tag"));
  for (const name of ["tag", "remove"]) formData.delete(name);
});

acts.addEventListener("htmx:beforeRequest", ({ target, detail: { xhr, requestConfig } }) => {
  if (target === redrawer) return;
  const subject = shownSubject;
  onward = undefined;
  pressedTooSoon = false;
  enter("saving");
  acts.querySelector("dialog[open]")?.close();
  xhr.addEventListener("loadend", () => finish(xhr, subject, requestConfig.formData));
  tell("sending", requestConfig.formData);
});

// `finish` chooses the moment to leave.
acts.addEventListener("htmx:beforeOnLoad", (event) => {
  if (event.detail.xhr.getResponseHeader("HX-Redirect")) event.preventDefault();
});

// On the window, so that the timeline has already taken its own links.
addEventListener("click", (event) => {
  const link = event.target.closest('a[href]:not([href^="#"], [download])');
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  // The second half of a double click, on what a closing dialog has uncovered.
  if (event.detail > 1 && phase !== "ready") return event.preventDefault();
  if (phase !== "saving") return enter("leaving");
  event.preventDefault();
  onward = link.href;
});

document.addEventListener("focusin", () => {
  if (phase === "leaving" && isWriting()) stay();
});

// These keys count only while their dialog is open, so they are not among the page's.
document.querySelector("#triage-assign").addEventListener("keydown", (event) => {
  const choice = event.currentTarget.querySelector(`[data-choice="${CSS.escape(event.key)}"]`);
  if (!choice || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  choice.click();
});

acts.addEventListener("click", ({ target }) => target.closest("[data-closes]")?.closest("dialog").close());

announce();
