// The list of notes: move through it, tick notes, and give each theme a digit.

import { toast } from "./page.js";

const notes = () => [...document.querySelectorAll(".note")];
const current = () => document.querySelector(".note.current");
const boxOf = (note) => note.querySelector("[name=notes]");

function moveTo(note) {
  if (!note) return;
  current()?.classList.remove("current");
  note.classList.add("current");
  boxOf(note).focus({ preventScroll: true });
  note.scrollIntoView({ block: "nearest" });
}

// A theme keeps its digit for as long as the page is open, wherever a new one is listed.
const digits = new Map();

function giveDigits() {
  for (const button of document.querySelectorAll(".themes [form=grouping]")) {
    if (!digits.has(button.value) && digits.size < 9) digits.set(button.value, digits.size + 1);
    if (!digits.has(button.value)) continue;
    button.dataset.key = digits.get(button.value);
    Object.assign(button.querySelector("kbd"), { hidden: false, textContent: button.dataset.key });
  }
}

document.addEventListener("click", ({ target }) => {
  const { move, press } = target.dataset;
  if (move) moveTo(notes()[current() ? notes().indexOf(current()) + Number(move) : 0]);
  if (press) current()?.querySelector(press).click();
  if (target.id === "tick-all") notes().forEach((note) => (boxOf(note).checked = target.checked));
  const note = target.closest(".note");
  if (!note || target.closest("a") || !getSelection().isCollapsed) return;
  if (target !== boxOf(note)) boxOf(note).checked = !boxOf(note).checked;
  moveTo(note);
});

// Enter in a box would press the form's first button.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.name !== "notes") return;
  event.preventDefault();
  event.target.closest(".note").querySelector(".note-place").click();
});

document.addEventListener("change", ({ target }) => {
  if (target.matches(".notes-search select")) target.form.requestSubmit();
});

// With nothing ticked, an act is on the current note.
document.addEventListener("htmx:configRequest", (event) => {
  const { formData } = event.detail;
  if (formData.has("notes")) return;
  if (current()) return formData.append("notes", current().id);
  event.preventDefault();
  toast("Tick some notes first.", "warning");
});

let place;

document.addEventListener("htmx:beforeSwap", () => {
  place = { id: current()?.id, index: notes().indexOf(current()) };
});

// After settling, since htmx puts the new classes on a note only then.
document.addEventListener("htmx:afterSettle", () => {
  giveDigits();
  if (place.id) moveTo(document.getElementById(place.id) ?? notes()[place.index] ?? notes().at(-1));
});

giveDigits();
