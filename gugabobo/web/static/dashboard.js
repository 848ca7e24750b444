import { submit } from "./forms.js";
import { keepCurrent } from "./live.js";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function prefer(name, value) {
  document.cookie = `gugabobo_${name}=${value}; path=/; max-age=31536000; samesite=lax`;
  location.reload();
}

function flipTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  prefer("theme", (document.documentElement.dataset.theme || system) === "dark" ? "light" : "dark");
}

function siftSettings({ target }) {
  const wanted = target.value.trim().toLowerCase().replace(/^gugabobo_/, "");
  for (const area of all(".area")) {
    const rows = all(".setting", area);
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
    area.hidden = rows.every((row) => row.hidden);
    area.open = Boolean(wanted);
  }
}

// A link is used up by pressing the button, so a chat app that opens it to look cannot spend it.
function takeLink() {
  const field = document.querySelector("[name=link]");
  if (!field || !location.hash) return;
  field.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  for (const part of all("[data-with-token]")) part.hidden = true;
  document.querySelector("[data-with-link]").hidden = false;
}

// While an input method composes Chinese, Enter picks a candidate. Safari says so only by key code.
function sendOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  event.target.form.requestSubmit();
}

document.addEventListener("submit", submit);
document.addEventListener("input", ({ target }) => target.form?.classList.add("changed"));
document.querySelector("[data-language]")?.addEventListener("click", ({ target }) => prefer("language", target.dataset.language));
document.querySelector("[data-flip-theme]")?.addEventListener("click", flipTheme);
document.querySelector("[data-sift]")?.addEventListener("input", siftSettings);
document.querySelector("[data-chat] textarea")?.addEventListener("keydown", sendOnEnter);
addEventListener("hashchange", takeLink);
takeLink();
if (document.querySelector("main [data-live]")) keepCurrent();
