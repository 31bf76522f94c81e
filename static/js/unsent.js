// What a plain form sent is kept in this tab until the server accepts it, and is put back when its page is next opened.
// So it outlasts a refusal, a server that is down, and signing in again.

import { toast } from "./toast.js";

const AWAITED = "awaiting an answer";
const here = location.pathname + location.search;
const keyOf = (page) => `unsent:${page}`;
const isTyped = (field) => field.matches("textarea, select, input:not([type=hidden], [type=file])");
const fieldsOf = (form) => [...form.elements].filter((field) => field.name && isTyped(field));
const isTick = (field) => ["checkbox", "radio"].includes(field.type);
const nameOf = (field) => (isTick(field) ? `${field.name}=${field.value}` : field.name);
const propertyOf = (field) => (isTick(field) ? "checked" : "value");

export function hold(form, token) {
  sessionStorage.setItem(AWAITED, here);
  if (form.querySelector("[type=password]")) return;
  const values = fieldsOf(form).map((field) => [nameOf(field), field[propertyOf(field)]]);
  const unsent = { action: form.getAttribute("action"), values: Object.fromEntries(values), token };
  sessionStorage.setItem(keyOf(here), JSON.stringify(unsent));
}

// Call it when a page is shown. If a submit from here was never answered, it returns that submit's token.
export function recover() {
  const from = sessionStorage.getItem(AWAITED);
  sessionStorage.removeItem(AWAITED);
  const isRefusal = document.body.matches("[data-posted]");
  if (from && cameByRedirect() && !document.querySelector("#sign-in")) sessionStorage.removeItem(keyOf(from));
  if (from && (isRefusal || from !== here)) dropToken(from);
  const back = document.querySelector("#back-to-form");
  if (from && back) Object.assign(back, { href: from, hidden: false });
  if (!isRefusal) return restore();
  // Back and Reload then ask for the page, where the browser would offer only to post the form again.
  if (from === here) history.replaceState(null, "", location.href);
}

// An accepted form is answered with a redirect. A page that Back brings out of memory has long since loaded.
function cameByRedirect() {
  const [arrival] = performance.getEntriesByType("navigation");
  return arrival?.redirectCount > 0 && document.readyState !== "complete";
}

function dropToken(page) {
  const unsent = JSON.parse(sessionStorage.getItem(keyOf(page)));
  if (unsent) sessionStorage.setItem(keyOf(page), JSON.stringify({ ...unsent, token: null }));
}

function restore() {
  const unsent = JSON.parse(sessionStorage.getItem(keyOf(here)));
  if (!unsent) return;
  sessionStorage.removeItem(keyOf(here));
  const forms = [...document.querySelectorAll("form[method=post]")];
  const fields = forms.filter((form) => form.getAttribute("action") === unsent.action).flatMap(fieldsOf);
  for (const field of fields) {
    const value = unsent.values[nameOf(field)];
    if (value === undefined || value === field[propertyOf(field)]) continue;
    field[propertyOf(field)] = value;
    field.closest("dialog:not([open])")?.showModal();
    toast("What you typed here before is back in the form.", "accent");
  }
  return unsent.token;
}
