// The codebook editor: line numbers, jumps to a problem's line, and a warning before unsaved text is lost.

const source = document.querySelector("#source");
const gutter = source.previousElementSibling;
let saving = false;

function numberLines() {
  gutter.textContent = source.value.split("\n").map((_, index) => index + 1).join("\n");
  gutter.scrollTop = source.scrollTop;
}

numberLines();
source.addEventListener("input", numberLines);
source.addEventListener("scroll", () => (gutter.scrollTop = source.scrollTop));

document.addEventListener("click", ({ target }) => {
  const line = Number(target.closest("[data-line]")?.dataset.line);
  if (!line) return;
  const lines = source.value.split("\n");
  const end = lines.slice(0, line).join("\n").length;
  source.focus();
  source.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
  source.scrollTop = (line - 5) * parseFloat(getComputedStyle(source).lineHeight);
});

source.form.addEventListener("submit", () => (saving = true));
addEventListener("beforeunload", (event) => {
  // After a refused save, the text that the page came with is itself unsaved.
  const unsaved = source.value !== source.defaultValue || document.querySelector("#not-saved");
  if (unsaved && !saving) event.preventDefault();
});
