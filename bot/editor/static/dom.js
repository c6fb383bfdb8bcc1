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

/** The server's messages begin in lower case, as they do in a terminal. A file's name stays as it is. */
export const sentence = (message) => message.replace(/^[a-z](?![\w-]*[./]\w)/, (first) => first.toUpperCase());

let toastTimer;
export function toast(message, ms = 6000) {
  $("toast").textContent = sentence(message);
  $("toast").hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), ms);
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

/** Gives the one change, as {from, to, insert}, that makes one text of another. */
export function difference(old, text) {
  const most = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < most && old[from] === text[from]) from++;
  // Whole lines that come or go are taken as such, though the next may begin as they do.
  const start = old.lastIndexOf("\n", from - 1) + 1;
  const [short, long] = old.length < text.length ? [old, text] : [text, old];
  if (from > start && long.endsWith(short.slice(start))) from = start;
  while (tail < most - from && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++;
  return { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
}

export function asDataUrl(file) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: () => reject(reader.error) });
    reader.readAsDataURL(file);
  });
}

export async function decode(image) {
  const picture = Object.assign(new Image(), { src: image });
  await picture.decode().catch(() => {
    throw new Error("That is not a picture. Use a PNG, JPEG, WebP or GIF file.");
  });
  return picture;
}

export const distance = ([x0, y0], [x1, y1]) => Math.hypot(x1 - x0, y1 - y0);
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const tidy = (value) => Number(value.toFixed(6));
