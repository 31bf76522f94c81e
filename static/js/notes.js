// The list of notes: move through it, tick notes, and give each theme a digit.

import { toast } from "./page.js";

const notes = () => [...document.querySelectorAll(".note")];
const current = () => document.querySelector(".note.current");
const boxOf = (note) => note.querySelector("[name=notes]");
const nameBox = () => document.querySelector("#theme-name");
const ticked = () => [...document.querySelectorAll("[name=notes]:checked")].map((box) => box.value);

function tick(ids) {
  for (const note of notes()) boxOf(note).checked ||= ids.includes(note.id);
}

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

// Acts are sent one after another, each with the notes that it was made on, so that fast typing loses none.
let turn = Promise.resolve();

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.id !== "grouping") return;
  event.preventDefault();
  const ids = ticked().length ? ticked() : [current()?.id].filter(Boolean);
  if (!ids.length) return toast("Tick some notes first.", "warning");
  const typed = nameBox().value;
  const theme = new FormData(form, event.submitter).getAll("theme").at(-1);
  form.reset();
  moveTo(current() ?? document.getElementById(ids.at(-1)));
  turn = turn.then(() => send(form.action, { notes: ids, theme }, typed));
});

async function send(url, values, typed) {
  const before = document.querySelector("#notes");
  const swap = { target: "#notes", select: "#notes", swap: "outerHTML settle:0" };
  // The page has already said what went wrong.
  await htmx.ajax("post", url, { values, ...swap }).catch(() => {});
  if (!before.isConnected) return;
  tick(values.notes);
  nameBox().value ||= typed;
}

// What was done while an answer was on its way outlasts it.
let kept;

document.addEventListener("htmx:beforeSwap", () => {
  kept = { id: current()?.id, index: notes().indexOf(current()), ticked: ticked(), typed: nameBox().value };
});

document.addEventListener("htmx:afterSettle", () => {
  const isTyping = document.activeElement === nameBox();
  giveDigits();
  tick(kept.ticked);
  moveTo(document.getElementById(kept.id) ?? notes()[kept.index] ?? notes().at(-1));
  nameBox().value = kept.typed;
  if (isTyping) nameBox().focus();
});

giveDigits();
