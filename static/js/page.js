// What every page does: say when a request fails, and the small behaviours that markup asks for by attribute.

import "./forms.js";
import { toast } from "./toast.js";

export { toast };

const RETRY_MS = 2000;
const POLL_TIMEOUT_MS = 60_000;
const triggerOf = (element) => element.getAttribute("hx-trigger") ?? "";

// htmx swaps nothing on an error, so what the user typed stays where it is.
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) return toast(xhr.responseText);
  if (xhr.status === 404) return toast("This has been deleted, or is now hidden from you, so nothing was done.");
  toast(`That did not work (${xhr.status} ${xhr.statusText}). Nothing you typed is lost.`);
});
document.addEventListener("htmx:sendError", () => toast("The server cannot be reached. Nothing you typed is lost."));

// htmx sends an element's requests one at a time, so a poll that hangs would hold up all the later ones.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (/\b(every|load delay)\b/.test(triggerOf(detail.elt))) detail.timeout = POLL_TIMEOUT_MS;
});

// What loads by itself is asked for only once, and progress asks for its next state only when the last has come.
document.addEventListener("htmx:afterRequest", ({ detail: { xhr, requestConfig } }) => {
  const { elt, verb, path } = requestConfig;
  // Progress on something that has gone, or is now hidden, would stand still. The page itself says what happened.
  if ([403, 404].includes(xhr.status) && triggerOf(elt).includes("load delay")) return location.reload();
  const mayPass = [0, 401, 429].includes(xhr.status) || xhr.status >= 500;
  if (!mayPass || verb !== "get" || !/\b(load|intersect)\b/.test(triggerOf(elt))) return;
  // A failure comes back here, so the promise has nothing to add.
  setTimeout(() => htmx.ajax(verb, path, { source: elt }).catch(() => {}), RETRY_MS);
});

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.querySelector("progress[data-sending]");
  if (bar) Object.assign(bar, { hidden: false, max: detail.total, value: detail.loaded });
});

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
});
