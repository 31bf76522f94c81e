// The cursor and the selection of the triage list.

import { toast } from "../page.js";
import { acts, drawnSight, seen } from "./acts.js";
import { bringNoteTo, draftOf, showNoteOf, shownSubject } from "./note.js";
import { isWriting } from "./pace.js";

// After a redraw this is still the old list, until its cursor and selection have been carried over.
let list = document.querySelector("#triage-now");
const rows = () => [...list.querySelectorAll(".triage-rows > li")];
const box = (row) => row.querySelector("input");
const selected = () => rows().filter((row) => box(row).checked);
const wholeView = () => list.querySelector("#triage-selection input");
const rowOf = (trace) => rows().find((row) => row.dataset.trace === trace);
const twinOf = (old) => rows().find((row) => box(row).value === box(old).value);
const pageBox = document.querySelector("#triage-page");
let cursor;
let lastTicked;
// What the decision that is being saved was aimed at.
let deciding;

/** The rows that an act would reach. */
function aimedAt() {
  if (selected().length) return selected();
  return cursor ? [cursor] : [];
}

function isOnScreen(row) {
  const { top, bottom } = row.getBoundingClientRect();
  const edgeOf = (selector) => document.querySelector(selector).getBoundingClientRect();
  return bottom > Math.max(edgeOf(".topbar").bottom, 0) && top < edgeOf(".triage-bar").top;
}

function showNote() {
  const subjects = aimedAt().map((row) => row.dataset.subject);
  if (subjects.includes(shownSubject)) showNoteOf(shownSubject);
  else if (selected().length) bringNoteTo(subjects[0]);
  else showNoteOf(subjects[0]);
  for (const row of rows()) {
    const { subject } = row.dataset;
    row.classList.toggle("has-draft", subject !== shownSubject && Boolean(draftOf(subject)));
  }
}

function moveTo(row, focus = true) {
  cursor?.removeAttribute("aria-current");
  cursor = row;
  showNote();
  if (!row) return;
  row.ariaCurrent = "true";
  if (!focus) return;
  if (!isWriting()) row.querySelector("a").focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

function move(by, rel) {
  const row = rows()[rows().indexOf(cursor) + by];
  const page = list.querySelector(`[rel=${rel}]`);
  if (row) return moveTo(row);
  if (page && by < 0) sessionStorage.setItem("triage-cursor", "last");
  page?.click();
}

function select(chosen, all = false) {
  for (const row of rows()) box(row).checked = chosen.includes(row);
  const count = chosen.length;
  const full = count > 0 && count === rows().length;
  wholeView().checked = all && full;
  Object.assign(pageBox, { checked: full, indeterminate: count > 0 && !full });
  const line = list.querySelector("#triage-selection");
  line.hidden = !count;
  line.querySelector("strong").textContent = wholeView().checked ? "The whole view is selected" : `${count} selected`;
  showNote();
}

function tick(row, withShift) {
  if (withShift && lastTicked?.isConnected) {
    const ends = [row, lastTicked].map((each) => rows().indexOf(each));
    for (const each of rows().slice(Math.min(...ends), Math.max(...ends) + 1)) box(each).checked = box(row).checked;
  }
  lastTicked = row;
  select(selected());
  moveTo(row, false);
}

const commands = {
  down: () => move(1, "next"),
  up: () => move(-1, "prev"),
  open: () => cursor?.querySelector("a").click(),
  select: () => cursor && box(cursor).click(),
  widen: () => (pageBox.checked ? wholeView().click() : select(rows())),
  clear: () => select([]),
};

document.addEventListener("click", ({ target, shiftKey }) => {
  commands[target.dataset.does]?.();
  if (target === pageBox || target === wholeView()) select(target.checked ? rows() : [], target === wholeView());
  const row = target.closest(".triage-rows > li");
  if (row && target === box(row)) tick(row, shiftKey);
});

// Only the keyboard's focus. Under the mouse, the click that follows ticks the row, and brings the note along.
document.addEventListener("focusin", ({ target }) => {
  const row = target.closest(".triage-rows > li");
  if (row && target.matches(":focus-visible")) moveTo(row, false);
});

acts.addEventListener("htmx:configRequest", (event) => {
  const { formData, elt } = event.detail;
  if (!elt.matches("form") || elt.closest("#triage-conflict")) return;
  const boxes = aimedAt().map(box);
  if (!boxes.length) return event.preventDefault();
  if (!selected().length && !isOnScreen(cursor)) {
    event.preventDefault();
    cursor.scrollIntoView({ block: "center" });
    return toast("The current row was out of sight, so nothing was done. Here it is.", "warning");
  }
  if (wholeView().checked) {
    formData.set("all", "true");
    if (wholeView().dataset.count) formData.set("shown", wholeView().dataset.count);
    return;
  }
  for (const { name, value } of boxes) formData.append(name, value);
  formData.set("shown", boxes.reduce((sum, each) => sum + Number(each.dataset.count), 0));
});

// The cursor moves on at once, so that the next keys mean the same however slow the save is.
document.body.addEventListener("triage:sending", ({ detail: sent }) => {
  if (!sent.has("state")) return;
  deciding = { cursor, rows: aimedAt(), selected: selected(), all: wholeView().checked };
  for (const row of deciding.rows) row.classList.add("is-saving");
  select([]);
  moveTo(rows().slice(rows().indexOf(cursor)).find((row) => !deciding.rows.includes(row)) ?? cursor);
});

document.body.addEventListener("triage:failed", () => {
  if (!deciding) return;
  for (const row of deciding.rows) row.classList.remove("is-saving");
  select([]);
  moveTo(deciding.rows[0], false);
  select(deciding.selected, deciding.all);
  moveTo(deciding.cursor);
  deciding = undefined;
});

document.body.addEventListener("triage:changed", ({ detail: { afresh } }) => {
  const old = { cursor, rows: rows(), selected: afresh ? [] : selected(), all: wholeView().checked };
  const at = old.rows.indexOf(cursor);
  const place = deciding?.rows.length > 1 ? 0 : Math.max(at, 0);
  deciding = undefined;
  list = document.querySelector("#triage-now");
  const ticked = old.selected.map(twinOf).filter(Boolean);
  const following = old.rows.slice(at).map(twinOf).find(Boolean);
  for (const row of ticked) box(row).checked = true;
  moveTo(rowOf(list.dataset.backTo) ?? following ?? rows()[place] ?? rows().at(-1));
  select(old.all && ticked.length ? rows() : ticked, old.all);
  // What was aimed at before the redraw is still judged as it was seen then.
  const changedUnderCursor = old.cursor && cursor === twinOf(old.cursor) && cursor?.textContent !== old.cursor.textContent;
  if (afresh || !(ticked.length || changedUnderCursor)) Object.assign(seen, drawnSight(), { version: seen.version });
});

const remembered = sessionStorage.getItem("triage-cursor");
sessionStorage.removeItem("triage-cursor");
sessionStorage.setItem("triage-list", location.href);
const start = remembered === "last" ? rows().at(-1) : rowOf(remembered);
select([]);
moveTo(start ?? rows()[0], Boolean(start));
