// What holds for every form: a second press repeats nothing, and a submit that fails loses nothing.
// Each press carries a token, by which the server knows a repeat (reviewer/web/once.py).

import { hold, recover } from "./unsent.js";
import { toast } from "./toast.js";

// For so long after its answer, pressing the same control still counts as the same press.
const REPEAT_MS = 600;
const PRESSES = ["submit", "click", "chosen"];

// Signing in again changes it, so it is read afresh for each request.
const csrfToken = () => document.cookie.match(/\btracejury_csrf=(\w+)/)?.[1];

function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

// After a quick answer, the second half of a double click would land on whatever has moved under the pointer.
document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button");
    const submits = button?.type === "submit" && button.form?.matches("[method=post], [hx-post]");
    if (event.detail < 2 || !(submits || button?.matches("[hx-post]"))) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// The browser refuses a form without a word when the faulty field is out of sight.
document.addEventListener(
  "invalid",
  ({ target }) => {
    if (target.getClientRects().length) return;
    toast(`${target.labels[0]?.textContent ?? target.name}, which is now hidden: ${target.validationMessage}`);
  },
  { capture: true },
);

// Plain forms share one token for as long as the page is shown.

let pageToken = recover() ?? newToken();

addEventListener("pageshow", ({ persisted }) => {
  if (persisted) pageToken = recover() ?? newToken();
});

// On the window, so that every other listener has had its chance to stop the submit.
addEventListener("submit", (event) => {
  const form = event.target;
  const method = event.submitter?.formMethod || form.getAttribute("method");
  if (event.defaultPrevented || method !== "post") return;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return event.preventDefault();
  setHidden(form, "submission", pageToken);
  if (csrfToken()) setHidden(form, "csrfmiddlewaretoken", csrfToken());
  hold(form, pageToken);
});

function setHidden(form, name, value) {
  const input = form.elements[name] ?? form.appendChild(document.createElement("input"));
  Object.assign(input, { type: "hidden", name, value });
}

// With htmx the page stays, so a token lasts until its press has been answered.

let press = {};

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
  detail.formData.delete("csrfmiddlewaretoken");
  detail.formData.delete("submission");
  if (detail.verb !== "post" || !PRESSES.includes(detail.triggeringEvent?.type)) return;
  if (press.control !== detail.elt || performance.now() > press.answered + REPEAT_MS) {
    press = { control: detail.elt, token: newToken(), answered: Infinity };
  }
  detail.headers["X-Submission"] = press.token;
});

document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
  const isFirstAnswer = requestConfig.headers["X-Submission"] === press.token && press.answered === Infinity;
  // A proxy's error does not say whether the server did the work.
  if (!isFirstAnswer || xhr.status >= 500) return;
  press.answered = performance.now();
  if (xhr.getResponseHeader("X-Repeated")) toast("Your earlier try went through. Reload the page to see it.", "accent");
});

// A request that the page itself gave up has drawn nothing, so the next one must be answered in full.
document.addEventListener("htmx:sendAbort", ({ target }) => {
  if (target === press.control) press = {};
});
