// Triage on a trace's own page.

import { acts, seen } from "./acts.js";
import { showNoteOf } from "./note.js";
import { enter } from "./pace.js";

const { trace, subject } = document.querySelector("#triage-now").dataset;

// Saving a comment or a finding loads the page again. That is no fresh look at what others have done meanwhile.
document.addEventListener("htmx:beforeOnLoad", ({ target, detail: { xhr } }) => {
  const loadsAgain = xhr.getResponseHeader("HX-Refresh") || xhr.getResponseHeader("HX-Redirect");
  if (!loadsAgain || acts.contains(target)) return;
  sessionStorage.setItem("triage-seen", JSON.stringify({ trace, subject, seen }));
  enter("reloading");
  target.closest("dialog")?.close(); // or a second press would save it again
});

const before = JSON.parse(sessionStorage.getItem("triage-seen"));
sessionStorage.removeItem("triage-seen");
if (before?.trace === trace) Object.assign(seen, before.seen);
else if (before?.subject === subject) seen.version = before.seen.version;

showNoteOf(subject);
sessionStorage.setItem("triage-cursor", trace);

// Back leads to the very page of the list that the analyst left.
function aimBack() {
  const back = document.querySelector(".triage-back");
  const left = sessionStorage.getItem("triage-list");
  if (left?.startsWith(`${back.href}&`) && /^&(cursor|grouped)=/.test(left.slice(back.href.length))) back.href = left;
}

aimBack();
document.body.addEventListener("triage:changed", aimBack);
