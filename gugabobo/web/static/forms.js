// A form with `data-api="METHOD /path"` sends its fields as JSON.

import { fill, refresh } from "./live.js";

const words = document.body.dataset;
const ENDED = ["done", "failed", "cancelled"];
let fading;

function toast(message, failed = false) {
  const box = document.querySelector("#toast");
  Object.assign(box, { textContent: message, hidden: false, className: failed ? "failed" : "" });
  clearTimeout(fading);
  fading = setTimeout(() => (box.hidden = true), failed ? 12000 : 4000);
}

function confirmed(title, { confirm: phrase, about }) {
  const dialog = document.querySelector("#confirm");
  const input = dialog.querySelector("input");
  dialog.querySelector("h2").textContent = title;
  dialog.querySelector(".about").textContent = about;
  dialog.querySelector("code").textContent = phrase;
  dialog.returnValue = input.value = "";
  input.oninput = () => {
    const right = input.value.normalize("NFKC").trim().toUpperCase() === phrase;
    input.setCustomValidity(right ? "" : dialog.querySelector("label").textContent);
  };
  dialog.querySelector("[data-close]").onclick = () => dialog.close();
  dialog.showModal();
  return new Promise((answer) => (dialog.onclose = () => answer(dialog.returnValue === "yes")));
}

async function call(method, path, body) {
  const headers = {
    "Content-Type": "application/json",
    "X-CSRF-Token": document.querySelector("main").dataset.csrf ?? "",
  };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error(words.offline);
  });
  if (response.ok) return response;
  throw new Error((await response.json().catch(() => ({}))).detail ?? words.offline);
}

async function resultOf(jobId) {
  for (let pause = 200; ; pause = Math.min(pause * 1.3, 5000)) {
    await new Promise((wake) => setTimeout(wake, pause));
    const job = await (await call("GET", `/executions/${jobId}`)).json();
    if (job.status === "failed") throw new Error(job.error);
    if (ENDED.includes(job.status)) return job.result;
  }
}

// A command's answer is not kept in the conversation, so it is shown below it.
async function showReply(jobId) {
  const output = document.querySelector("output");
  Object.assign(output, { hidden: false, textContent: "…" });
  const reply = (await resultOf(jobId))?.reply ?? "";
  await refresh();
  output.textContent = reply;
  output.hidden = !reply || reply === document.querySelector("#thread .bot p")?.textContent;
}

async function send(form) {
  const { api, confirm, then, into, reset, restart } = form.dataset;
  const body = Object.fromEntries(new FormData(form));
  const response = await call(...api.split(" "), confirm ? { ...body, confirm_text: confirm } : body);
  if (into) return fill(document.getElementById(into), response);
  const answer = response.status === 204 ? {} : await response.json();
  if (then) return location.assign(then.replace("{id}", answer.id));
  form.classList.remove("changed");
  if (reset !== undefined) form.reset();
  if ("chat" in form.dataset) return showReply(answer.job_id);
  const saved = restart === undefined ? words.saved : words.restart;
  toast(answer.detail || (answer.job_id ? words.queued : saved));
  await refresh(form);
  if (answer.job_id) {
    resultOf(answer.job_id).then(() => refresh(), (error) => toast(error.message, true));
  }
}

export async function submit(event) {
  const form = event.target;
  if (!form.dataset.api) return;
  event.preventDefault();
  const button = form.querySelector("button");
  if (button.disabled) return;
  if (form.dataset.confirm && !(await confirmed(button.textContent, form.dataset))) return;
  button.disabled = true;
  await send(form).catch((error) => toast(error.message, true));
  button.disabled = false;
}
