let timer;

export function toast(message, tone = "error") {
  const notice = document.querySelector("#toast");
  notice.className = `notice ${tone}`;
  notice.textContent = message;
  clearTimeout(timer);
  timer = setTimeout(() => notice.replaceChildren(), 8000);
}
