// An act is taken only on a page that is standing still: not while it saves, leaves, or has just moved on.
// A press that comes too soon is refused. Kept for later, it would land on something that nobody has looked at.

// Less than it takes to read a row, and more than lies between two letters or the halves of a double press.
const REST_MS = 400;
// The browser does not say when somebody stops a page from loading.
const LEAVING_MS = 15_000;
const MOVES = ["j", "k"];

/** One of ready, saving, resting, leaving, and reloading, which is a leaving that typing does not stop. */
export let phase = "ready";
let timer;

export function enter(next) {
  phase = next;
  document.querySelector("#triage-acts").ariaBusy = String(next !== "ready");
  clearTimeout(timer);
  const lasts = { resting: REST_MS, leaving: LEAVING_MS, reloading: LEAVING_MS }[next];
  if (lasts) timer = setTimeout(() => enter("ready"), lasts);
}

export const isWriting = () =>
  document.activeElement.matches("textarea, input:not([type=checkbox])") || Boolean(document.querySelector("dialog[open]"));

export async function doneWriting() {
  while (isWriting()) await new Promise((resolve) => setTimeout(resolve, 50));
}

// Letters that keep coming are the end of a sentence that was begun for the page before.
addEventListener(
  "keydown",
  ({ key }) => {
    if (phase === "resting" && !isWriting() && !MOVES.includes(key)) enter("resting");
  },
  { capture: true },
);

addEventListener("pagehide", () => {
  if (phase !== "ready") sessionStorage.setItem("triage-moved", "true");
});

// Back can bring a page out of the browser's memory, with rows that have since been decided.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) location.reload();
});

enter(sessionStorage.getItem("triage-moved") ? "resting" : "ready");
sessionStorage.removeItem("triage-moved");
