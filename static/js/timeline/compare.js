// Move between the rows of a comparison, or between the traces offered for one.

import "./cards.js";

// A link to steps that are not on this page stands where they would be.
const stops = [...document.querySelectorAll("[data-row], [data-beyond]")];
let at = -1;

function show(row) {
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: row.offsetHeight > innerHeight * 0.7 ? "start" : "nearest" });
}

function isWanted(stop, move, among) {
  if (stop.dataset.beyond) return stop.dataset.beyond === move && stop.dataset.among === among;
  return !among || stop.classList.contains(among);
}

document.addEventListener("click", ({ target }) => {
  const { move, among } = target.closest("[data-move]")?.dataset ?? {};
  if (!move) return;
  const ahead = move === "next" ? stops.slice(at + 1) : stops.slice(0, Math.max(at, 0)).reverse();
  const stop = ahead.find((each) => isWanted(each, move, among));
  if (stop?.dataset.beyond) stop.click();
  else if (stop) show(stop);
});

stops.forEach((stop, index) => stop.addEventListener("focusin", () => (at = index)));
const opening = document.querySelector("[data-opening], a[data-row]") ?? document.querySelector("[data-row]:has(.tl-card)");
if (opening) show(opening);
