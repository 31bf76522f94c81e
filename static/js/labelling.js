// The labelling form. The answer keys belong to the current question, and an answer moves on to the next.

import { toast } from "./toast.js";

// Less than it takes to look at an item, and more than lies between two keys of one answer.
const REST_MS = 400;

const form = document.querySelector("#label");
const questions = [...(form?.querySelectorAll(".question") ?? [])];
const inputsOf = (scope) => [...scope.querySelectorAll("[data-answer-key]")];
const standsAlone = (input) => input.type === "radio" || ["none", "unsure"].includes(input.value);
const citedSteps = () => form.elements.cited_steps.value.split(" ").filter(Boolean);
let current = 0;

function moveTo(index, scroll = true) {
  current = Math.max(0, Math.min(index, questions.length - 1));
  questions.forEach((question, at) => {
    question.classList.toggle("current", at === current);
    for (const input of inputsOf(question)) {
      if (at === current && input.dataset.answerKey) input.dataset.key = input.dataset.answerKey;
      else delete input.dataset.key;
    }
  });
  if (scroll) questions[current].scrollIntoView({ block: "nearest" });
}

function firstUnanswered() {
  return questions.findIndex((question) => !question.querySelector(":checked"));
}

function answered(input) {
  const question = input.closest(".question");
  for (const other of inputsOf(question)) {
    if (other !== input && (standsAlone(input) || standsAlone(other))) other.checked = false;
  }
  const index = questions.indexOf(question);
  const next = index + Number(input.checked && standsAlone(input));
  input.scrollIntoView({ block: "nearest" });
  moveTo(next, next > index && next < questions.length);
  saveDraft();
}

function toggleCited() {
  const { step } = document.querySelector("#timeline").dataset;
  if (!step) return;
  const steps = new Set(citedSteps());
  if (!steps.delete(step)) steps.add(step);
  form.elements.cited_steps.value = [...steps].sort((a, b) => a - b).join(" ");
  showCited();
  saveDraft();
}

function showCited() {
  const link = (step) => Object.assign(document.createElement("a"), { href: `#step-${step}`, className: "badge accent", textContent: step });
  document.querySelector("#cited").replaceChildren(...citedSteps().map(link));
}

// A draft is kept through a submit, which may fail. Once the label is stored, the revision number outdates it.
function saveDraft() {
  const { note, cited_steps: cited } = form.elements;
  const checked = inputsOf(form).map((input) => input.checked);
  localStorage.setItem(form.dataset.draft, JSON.stringify({ revision: form.dataset.revision, checked, note: note.value, cited: cited.value }));
}

function restoreDraft() {
  const draft = JSON.parse(localStorage.getItem(form.dataset.draft));
  if (draft?.revision !== form.dataset.revision) return;
  inputsOf(form).forEach((input, at) => (input.checked = draft.checked[at]));
  form.elements.note.value = draft.note;
  form.elements.cited_steps.value = draft.cited;
}

// Keys that are still coming when the next item appears were pressed without seeing it.
function afterKeysHaveStopped(begin) {
  let timer = setTimeout(end, REST_MS);
  form.inert = true;
  addEventListener("keydown", waitLonger);

  function waitLonger({ defaultPrevented, key }) {
    if (defaultPrevented || (key.length > 1 && key !== "Enter")) return; // these only move about
    toast("That press came before you had seen this item, so it did nothing.", "warning");
    clearTimeout(timer);
    timer = setTimeout(end, REST_MS);
  }

  function end() {
    removeEventListener("keydown", waitLonger);
    form.inert = false;
    begin();
  }
}

if (form) {
  const submitted = sessionStorage.getItem("submitted");
  const movedOn = submitted && submitted !== form.dataset.draft;
  sessionStorage.removeItem("submitted");
  if (movedOn) localStorage.removeItem(submitted);
  restoreDraft();
  showCited();
  const begin = () => moveTo(firstUnanswered(), false);
  if (movedOn) afterKeysHaveStopped(begin);
  else begin();
  form.addEventListener("click", ({ target }) => {
    if (target.matches("[data-answer-key]")) answered(target);
    else if (target.matches("legend")) moveTo(questions.indexOf(target.parentElement));
  });
  // Only for Tab: under the mouse, opening a question's guidance would move the option that is being pressed.
  form.addEventListener("keyup", ({ key, target }) => {
    if (key === "Tab" && target.matches("[data-answer-key]")) moveTo(questions.indexOf(target.closest(".question")));
  });
  form.elements.note.addEventListener("input", saveDraft);
  document.querySelector("#cite").addEventListener("click", toggleCited);
  document.querySelector("#question-before").addEventListener("click", () => moveTo(current - 1));
  document.querySelector("#question-after").addEventListener("click", () => moveTo(current + 1));
  form.addEventListener("submit", (event) => {
    if (firstUnanswered() >= 0) {
      event.preventDefault();
      return moveTo(firstUnanswered());
    }
    sessionStorage.setItem("submitted", form.dataset.draft);
    // Keys that are meant for the next item must not revise this one.
    form.inert = true;
  });
  // Back shows the form again, and Escape stops a submit.
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) form.inert = false;
  });
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape") form.inert = false;
  });
}
