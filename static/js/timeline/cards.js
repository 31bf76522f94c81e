// What a card does wherever it is shown: unfold, show its definition or raw JSON, and load its images.

import { explain } from "../failures.js";
import { toast } from "../page.js";

/** Parts come from the nearest `data-url`, which is the page's own address when empty. */
export function address(element, query) {
  const url = new URL(element.closest("[data-url]").dataset.url, location);
  for (const name of ["step", "card", "position", "at"]) url.searchParams.delete(name);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url;
}

/** The text of a part, or null once the user has been told why there is none. */
export async function load(element, query) {
  try {
    const response = await fetch(address(element, query), { redirect: "manual" });
    if (response.ok) return await response.text();
    const status = response.type === "opaqueredirect" ? 401 : response.status;
    toast(explain({ status, type: response.headers.get("Content-Type"), text: await response.text() }));
  } catch {
    toast(explain({ status: 0 }));
  }
  return null;
}

/** Put the server's markup in an element's place. Returns the new elements. */
export function replace(element, markup) {
  const { content } = Object.assign(document.createElement("template"), { innerHTML: markup.trim() });
  const added = [...content.children];
  element.replaceWith(content);
  added.forEach(prepare);
  return added;
}

export async function replaceWithPart(element, query) {
  if (element.ariaBusy) return [];
  element.ariaBusy = "true";
  const markup = await load(element, query);
  element.ariaBusy = null;
  return markup === null || !element.isConnected ? [] : replace(element, markup);
}

export const cardOf = (element) => element.closest("[data-card]");

function prepare(scope) {
  for (const link of scope.querySelectorAll('[data-card] a[href^="?"]')) {
    link.href = address(link, Object.fromEntries(new URLSearchParams(link.search)));
  }
  for (const image of scope.querySelectorAll("img[data-image]")) {
    image.src = address(image, { timeline: "image", card: cardOf(image).dataset.card, start: image.dataset.image });
  }
}

export async function unfold(button) {
  const { unfold: timeline, start, stop } = button.dataset;
  const card = cardOf(button);
  const field = button.closest("[data-field]")?.dataset.field ?? "";
  if (button === document.activeElement) card.focus({ preventScroll: true });
  await replaceWithPart(button, { timeline, card: card.dataset.card, field, start, stop });
}

export async function toggleRaw(card) {
  if (card.matches("details")) card.open = true;
  const body = card.querySelector(".tl-body");
  const shown = body?.querySelector(":scope > .tl-raw");
  if (shown || !body) return shown?.remove();
  const raw = Object.assign(document.createElement("pre"), { className: "tl-raw", tabIndex: 0 });
  body.append(raw);
  raw.textContent = await load(card, { timeline: "raw", card: card.dataset.card });
  if (raw.textContent) raw.scrollIntoView({ block: "nearest" });
  else raw.remove();
}

async function toggleDefinition(button) {
  const header = button.closest("header");
  const shown = header.parentElement.querySelector(":scope > .tl-definition");
  button.ariaExpanded = String(!shown);
  if (shown) return shown.remove();
  const placeholder = Object.assign(document.createElement("div"), { className: "tl-definition" });
  header.after(placeholder);
  await replaceWithPart(placeholder, { timeline: "card", card: button.dataset.definition });
}

/** A tool's definition is loaded when it is first opened. */
async function loadDefinition(stub) {
  const body = document.createElement("div");
  const markup = await load(stub, { timeline: "card", card: stub.dataset.card });
  if (markup === null || !stub.isConnected || !("unloaded" in stub.dataset)) return;
  delete stub.dataset.unloaded;
  stub.append(body);
  const [loaded] = replace(body, markup);
  stub.replaceChildren(...loaded.children);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-unfold]")) unfold(target);
  else if (target.matches("[data-definition]")) toggleDefinition(target);
  const asWritten = target.closest("[data-as-written]");
  if (asWritten) asWritten.ariaPressed = String(document.body.classList.toggle("tl-as-written"));
});
document.addEventListener("toggle", ({ target }) => target.matches("[data-unloaded][open]") && loadDefinition(target), true);
prepare(document);
