// The filter menus: arrow keys move within and between them, and a click elsewhere closes them.

const menus = [...document.querySelectorAll(".triage-menu")];
const openMenu = () => menus.find((menu) => menu.open);
const items = (menu) => [...menu.querySelectorAll("summary, a, button, select, input:not([type=hidden])")];
const beside = (all, one, by) => all.at((all.indexOf(one) + by) % all.length);

for (const menu of menus) {
  const enter = () => menu.open && document.activeElement === items(menu)[0] && items(menu)[1]?.focus();
  menu.firstElementChild.addEventListener("click", ({ currentTarget }) => currentTarget.focus());
  menu.addEventListener("toggle", enter);
  menu.addEventListener("htmx:afterSettle", enter);
  menu.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!menu.open) return;
    // These controls have their own use for the arrow keys.
    if (target.matches("[type=date], [list], select") && key !== "Escape") return event.stopPropagation();
    const down = { ArrowDown: 1, ArrowUp: -1 }[key];
    const across = !target.value && { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (down) beside(items(menu), target, down).focus();
    else if (across) beside(menus, menu, across).firstElementChild.click();
    else if (key === "Escape") menu.firstElementChild.click();
    else if (key === "Enter" && target.name === "find") menu.querySelector("a")?.click();
    else return event.stopPropagation(); // a letter must not decide a trace that the menu covers
    event.preventDefault();
  });
}

for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    if (openMenu() && !openMenu().contains(target)) openMenu().open = false;
  });
}
