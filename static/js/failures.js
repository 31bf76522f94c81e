// What to tell someone whose request failed. A status can come from a proxy, so each has words here.

const SIGNED_OUT = "You are signed out. Sign in from another tab, then try again.";
const UNREACHABLE = "The server cannot be reached. Check your connection, then try again.";
const AWAY = "The server is not answering just now. Try again in a moment.";
const BROKEN = "Something broke on the server. Try again, and tell an admin if it keeps happening.";
const UNREADABLE = "The server could not read that request. Reload the page, then try again.";
const BY_STATUS = {
  0: UNREACHABLE,
  401: SIGNED_OUT,
  403: "This is not open to you. Reload the page to see what is.",
  404: "This has been deleted, or is now hidden from you, so nothing was done. Reload the page to see what is left.",
  408: UNREACHABLE,
  413: "That is larger than the server, or a proxy before it, accepts. Send less at a time.",
  429: "There were too many requests in a short time. Wait a minute, then try again.",
  502: AWAY,
  503: AWAY,
  504: AWAY,
};

/** The server's own sentence, if it sent one. Status 0 is a lost connection. `aftermath` says where things stand. */
export function explain({ status, type = "", text = "" }, aftermath = "") {
  // A proxy's plain answer, such as "Bad Gateway", is no sentence.
  if (type?.startsWith("text/plain") && /[.?]/.test(text)) return text;
  const cause = BY_STATUS[status] ?? (status >= 500 ? BROKEN : UNREADABLE);
  const isUncertain = status === 0 || status >= 500;
  return isUncertain ? `${cause} ${aftermath}`.trim() : cause;
}
