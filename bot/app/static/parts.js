// What the pages are built of. Text only ever goes in as text.

import { request } from "./shared/api.js";
import { $, ask, element, sentence } from "./shared/dom.js";

/** Makes an element, as in h("a.button", {href}, "Text"). A child that is false or null is left out. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  return Object.assign(element(tag, classes.join(" "), ...present(children)), properties);
}

export const present = (children) => children.flat().filter((child) => child || child === 0);
export const fill = (parent, ...children) => parent.replaceChildren(...present(children));
export const link = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;
export const go = (...parts) => (location.hash = link(...parts));

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export const call = (name, body = {}) => request(name, body).catch((error) => {
  throw error.status ? error : new Error("Waypad does not answer. Start it again.");
});

/** Calls `work` again and again until the signal aborts, but not while the page is hidden, unless `whileHidden`. */
export async function poll(signal, ms, work, { whileHidden } = {}) {
  const timer = whileHidden && new Worker("timer.js");
  while (!signal.aborted) {
    if (whileHidden || !document.hidden) await work();
    await new Promise((resolve) => (timer ? Object.assign(timer, { onmessage: resolve }).postMessage(ms) : setTimeout(resolve, ms)));
  }
  if (timer) timer.terminate();
}

/** A place for a message, which takes no room while it has none. */
export function note() {
  const node = h("p.note", { role: "status" });
  node.show = (text = "", tone = "trouble") => {
    node.className = `note ${tone}`;
    setText(node, sentence(text));
  };
  return node;
}

/** Gives a handler that does one thing at a time, and shows its failure in a note. The control keeps the focus. */
export function attempt(message, work) {
  return async (event) => {
    event.preventDefault();
    const control = event.submitter ?? event.currentTarget;
    if (control.ariaBusy === "true") return;
    control.ariaBusy = "true";
    message.show();
    try {
      await work(event);
    } catch (error) {
      message.show(error.message);
    }
    control.ariaBusy = "false";
    if (message.textContent) message.scrollIntoView({ block: "nearest" });
  };
}

export const button = (kind, text, onclick, more) => h(`button${kind}`, { type: "button", onclick, ...more }, text);
export const heading = (title, ...actions) => h("div.row", h("h1.grow", { tabIndex: -1 }, title), ...actions);
export const field = (title, control) => h("label.field", h("span", title), control);
export const check = (control, title, help) => h("label.check", control, h("span", title, help && h("small", help)));
export const empty = (title, text, ...actions) => h("section.card.empty", h("h2", title), h("p", text), h("div.row", ...actions));

/** Each option is [value, text]. A value that is not among them gives the first. */
export function select(options, value, more) {
  const node = h("select", more ?? {}, options.map(([each, text]) => h("option", { value: each }, text)));
  if (options.some(([each]) => each === value)) node.value = value;
  return node;
}

export async function confirmed(title, text, yes) {
  for (const [part, words] of Object.entries({ title, text, yes })) $(`question-${part}`).textContent = words;
  return Boolean(await ask("question"));
}

/** Lists the server's rows a page at a time. `load` is given how many are wanted. */
export function pagedList(load, item, nothing) {
  const [node, message] = [h("div.stack"), note()];
  let turn = 0;
  node.show = ({ rows, total }) => {
    const more = button("", `Show more of the ${total}`, attempt(message, () => node.refresh(rows.length + 100)));
    fill(node, rows.length ? h("ul.list", rows.map((row) => h("li", item(row)))) : nothing(), total > rows.length && [more, message]);
  };
  node.refresh = async (count) => {
    const [own, before] = [++turn, node.querySelectorAll("li").length];
    const answer = await load(count);
    if (own !== turn) return;
    node.show(answer);
    if (count) node.querySelectorAll("li")[before]?.querySelector("a")?.focus();
  };
  return node;
}

export function duration(ms) {
  const seconds = Math.floor(ms / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return hours ? `${hours} h ${minutes} min` : minutes ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}
