// What every page does. Each behaviour is asked for by a data attribute.

import { createPasskey, post, usePasskey } from "../identity/passkeys.js";
import { stayLive } from "./live.js";

export function on(type, selector, handle) {
  addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

export function ask(question, label) {
  const dialog = document.querySelector("#ask");
  dialog.querySelector("p").textContent = question;
  dialog.querySelector("[value=yes]").textContent = label;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}

export function isTyping({ target, ctrlKey, metaKey, altKey }) {
  const field = "textarea, select, input:not([type=checkbox]), dialog";
  return ctrlKey || metaKey || altKey || Boolean(target.closest(field));
}

async function answerCeremonies(form) {
  const { assertion, credential } = form.elements;
  const options = (step) => post(`${form.action.split("?")[0]}?step=${step}`, new FormData(form));
  assertion.value = JSON.stringify(await usePasskey(await options("challenge")));
  if (credential) credential.value = JSON.stringify(await createPasskey(await options("create")));
}

on("submit", "form[data-ask], form:has([name=assertion])", async (form, event) => {
  event.preventDefault();
  const { ask: question, label } = form.dataset;
  if (question && !(await ask(question, label))) return;
  try {
    if (form.elements.assertion) await answerCeremonies(form);
    // A live region may have replaced the form while the dialog was open.
    if (!form.isConnected) document.body.append(form);
    form.submit();
  } catch (error) {
    await ask(error.message, "OK");
  }
});

// A double click would submit twice, and the browser would discard a secret in the first response.
on("click", "form[method=post] button", (button, event) => {
  if (event.detail > 1) event.preventDefault();
});

on("change", "form[role=search] select", (select) => select.form.requestSubmit());

on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(button.parentNode.querySelector("pre").textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

on("click", "summary", (summary) => summary.parentNode.toggleAttribute("data-opened"));

addEventListener("keydown", (event) => {
  const search = document.querySelector("[type=search]");
  if (event.key === "/" && search && !isTyping(event)) {
    event.preventDefault();
    search.select();
  }
});

// The answer to a POST may hold a new secret, and reloading it must not make another.
history.replaceState(null, "", location.href);
if (document.body.dataset.staysLive !== undefined) stayLive();
