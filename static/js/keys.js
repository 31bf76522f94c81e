// A control with data-key="x" is pressed by that key, and is listed under "?" by its data-key-label or its text.
// A hidden control has its key too; one that is disabled, inert or in a closed dialog does not.

const typing = (target) => target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
const live = (control) => !control.matches(":disabled, [inert] *, dialog:not([open]) *");
const shortcuts = (scope) => [...scope.querySelectorAll("[data-key]")].filter(live);

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.altKey || event.isComposing) return;
  const modified = event.ctrlKey || event.metaKey;
  if (typing(event.target) && event.key === "Escape") return event.target.blur();
  // Ctrl+Enter stands for Enter, so that it works while typing.
  if (modified ? event.key !== "Enter" : typing(event.target)) return;
  if (!modified && ["Enter", " "].includes(event.key) && event.target.matches("a, button, summary")) return;
  const scope = document.querySelector("dialog[open]") ?? document;
  const control = shortcuts(scope).find((each) => each.dataset.key === event.key);
  if (!control) return;
  event.preventDefault();
  if (event.repeat && control.form) return; // a held key may scroll on, but answers and decides only once
  if (typing(control)) control.focus();
  else control.click();
});

document.querySelector("#show-keys")?.addEventListener("click", () => {
  const labels = new Map(shortcuts(document).map((control) => [control.dataset.key, labelOf(control)]).reverse());
  const rows = [...labels].reverse().flatMap(([key, label]) => {
    const term = document.createElement("dt");
    term.append(Object.assign(document.createElement("kbd"), { textContent: key }));
    return [term, Object.assign(document.createElement("dd"), { textContent: label })];
  });
  document.querySelector("#keys dl").replaceChildren(...rows);
  document.querySelector("#keys").showModal();
});

function labelOf(control) {
  const copy = control.cloneNode(true);
  copy.querySelector("kbd")?.remove();
  return control.dataset.keyLabel ?? control.ariaLabel ?? copy.textContent.trim();
}
