// Small helpers for the document. Text only ever goes in as text.

export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** Leaves an element alone if it says this already, which spares the layout and screen readers. */
export function say(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

let toastTimer;
export function toast(message) {
  say("toast", message);
  $("toast").hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 6000);
}

/** Shows a dialog. Gives the value of the button that closed it, or "". */
export function ask(id) {
  const dialog = $(id);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/** Gives a function that has `work` done once before the next frame, however often it is called. */
export function oncePerFrame(work) {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      work();
    });
  };
}

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const tidy = (value) => Number(value.toFixed(6));
