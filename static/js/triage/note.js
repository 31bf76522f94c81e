// A note belongs to the subject that it was typed on, a run or a group. This tab keeps it until an act has carried it.

import { toast } from "../page.js";

export const note = document.querySelector("#triage-note");
const keyOf = (subject) => `note:${note.dataset.author}:${subject}`;
export const draftOf = (subject) => sessionStorage.getItem(keyOf(subject)) ?? "";
export let shownSubject;
let wantedSubject;

function keep(subject, text) {
  if (text) sessionStorage.setItem(keyOf(subject), text);
  else sessionStorage.removeItem(keyOf(subject));
}

/** The field never changes under somebody who is typing in it. */
export function showNoteOf(subject) {
  wantedSubject = subject;
  if (document.activeElement === note && shownSubject) return;
  // It can be typed in before this script has loaded.
  if (subject && !shownSubject) keep(subject, draftOf(subject) + note.value);
  shownSubject = subject;
  note.value = draftOf(subject);
}

/** Show it with what is in the field, unless it has a note of its own. */
export function bringNoteTo(subject) {
  if (!draftOf(subject) && document.activeElement !== note) {
    keep(subject, note.value);
    keep(shownSubject, "");
  }
  showNoteOf(subject);
}

/** What was typed after the act was sent is still unsent. */
export function spendNote(subject, sent) {
  const draft = draftOf(subject);
  if (!sent || !draft.startsWith(sent)) return;
  keep(subject, draft.slice(sent.length));
  if (subject === shownSubject) note.value = draftOf(subject);
}

export function sayNoteStays() {
  toast("Your note is unsent, and stays with the trace that you wrote it on.", "accent");
}

note.addEventListener("input", () => {
  if (shownSubject) keep(shownSubject, note.value);
});

note.addEventListener("blur", () => {
  if (note.value && wantedSubject !== shownSubject) sayNoteStays();
  showNoteOf(wantedSubject);
});

note.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault(); // or the form's first button would decide
  note.blur();
});
