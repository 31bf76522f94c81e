// What every page does: say when a request fails, and the small behaviours that markup asks for by attribute.

import "./forms.js";
import { explain } from "./failures.js";
import { toast } from "./toast.js";

export { toast };

const RETRY_MS = 2000;
const POLL_TIMEOUT_MS = 60_000;
const TYPING_KEPT = "Nothing you typed is lost.";
const FILES_IN_DOUBT = "Reload the page, and add again any file that is not listed.";
const triggerOf = (element) => element.getAttribute("hx-trigger") ?? "";

// htmx swaps nothing on an error, so what the user typed stays where it is.
for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(failure, ({ detail: { xhr, requestConfig } }) => {
    const answer = { status: xhr.status, type: xhr.getResponseHeader("Content-Type"), text: xhr.responseText };
    toast(explain(answer, requestConfig.elt.matches("form.drop") ? FILES_IN_DOUBT : TYPING_KEPT));
  });
}

const back = document.querySelector("#back");
if (back && history.length > 1 && document.querySelector("#back-to-form").hidden) {
  Object.assign(back, { hidden: false, onclick: () => history.back() });
}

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
