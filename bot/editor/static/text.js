// The YAML: a plain textarea, over a coloured copy of the lines in view that shows faults and the selection.

import { $, element, oncePerFrame, say } from "./dom.js";
import { type } from "./file.js";
import { holdAt, stepAt } from "./plan.js";
import { describe, ofStep, same, select } from "./selection.js";
import { state, watch } from "./state.js";

const LINE_HEIGHT = 19; // as in layout.css
const LONGEST_COLOURED = 2000;
const MOST_FAULTS = 100;
const TOKEN = /(?<comment>(?<=^|\s)#.*)|(?<quoted>"[^"]*"|'[^']*')|(?<key>[\p{L}\d_][\p{L}\d_-]*(?=:(?:\s|$)))|(?<figures>(?<![\p{L}\d_-])-?\d[\w./:]*)|(?<mark>[[\]{},:]|-(?=\s))/gu;

const area = $("text");
let lines = [""];
let playingLine = null;

function coloured(text) {
  if (text.length > LONGEST_COLOURED) return [text];
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(TOKEN)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    parts.push(text.slice(done, match.index), element("span", kind, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}

/** The server counts columns in code points, and JavaScript in UTF-16 units. */
const offsetIn = (text, column) => [...text].slice(0, Math.max(0, column - 1)).join("").length;
const severity = (fault) => (fault.warning ? "warning" : "error");

/** All that decides how a line looks. */
function lookOf(number, chosenLine) {
  const faults = state.faults.filter((fault) => !fault.file && Math.min(fault.line, lines.length) === number);
  const fault = faults.find((each) => !each.warning) ?? faults[0];
  const kind = fault ? severity(fault) : number === playingLine ? "now" : number === chosenLine ? "chosen" : "";
  return { number, text: lines[number - 1], fault, kind };
}

function row({ number, text, fault, kind }) {
  let parts = coloured(text);
  if (fault) {
    const start = offsetIn(text, fault.column);
    const [word] = text.slice(start).match(/^.?[^\s,:\]}]*/u);
    parts = [
      ...coloured(text.slice(0, start)),
      element("span", "blamed", word),
      ...coloured(text.slice(start + word.length)),
      element("span", "message", fault.message.split("\n")[0]),
    ];
  }
  const code = element("div", "window", element("div", "code", ...parts));
  return element("div", `line ${kind}`, element("span", "number", number), code);
}

const paint = oncePerFrame(() => {
  const { scrollTop, scrollLeft, clientHeight } = area;
  const first = Math.max(0, Math.floor(scrollTop / LINE_HEIGHT) - 1);
  const length = Math.min(lines.length - first, Math.ceil(clientHeight / LINE_HEIGHT) + 2);
  const chosenLine = describe()?.line;
  const rows = $("lines").children;
  for (let index = 0; index < length; index++) {
    const look = lookOf(first + index + 1, chosenLine);
    const key = JSON.stringify(look);
    if (rows[index]?.key === key) continue;
    const made = Object.assign(row(look), { key });
    if (rows[index]) rows[index].replaceWith(made);
    else $("lines").append(made);
  }
  while (rows.length > Math.max(0, length)) rows[rows.length - 1].remove();
  $("lines").style.translate = `0 ${first * LINE_HEIGHT - scrollTop}px`;
  $("lines").style.setProperty("--scrolled", `${-scrollLeft}px`);
});

/** Replaces only what differs, so that the caret and the scroll stay where they are. */
function showText() {
  const { text } = state;
  lines = text.split("\n");
  // Laying out a long textarea is slow, and its own letters are never seen, so it waits for the end of a drag.
  if (state.dragging && document.activeElement !== area) return;
  const old = area.value;
  if (old === text) return;
  const most = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === text[head]) head++;
  while (tail < most - head && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++;
  const end = text.length - tail;
  area.setRangeText(text.slice(head, end), head, old.length - tail, document.activeElement === area ? "end" : "preserve");
}

function scrollTo(line) {
  const top = (line - 1) * LINE_HEIGHT;
  if (top < area.scrollTop || top > area.scrollTop + area.clientHeight - 2 * LINE_HEIGHT) {
    area.scrollTop = top - area.clientHeight / 2;
  }
}

function goTo({ line, column }) {
  const before = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  const at = before + offsetIn(lines[line - 1] ?? "", column);
  area.focus();
  area.setSelectionRange(at, at);
  scrollTo(line);
}

function showFaults() {
  const { faults, plan, offline } = state;
  const errors = faults.filter((fault) => !fault.warning).length;
  const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
  const counts = [[errors, "error"], [faults.length - errors, "warning"]].filter(([number]) => number);
  say("verdict", counts.map((each) => count(...each)).join(", ") || (plan && !offline ? "✓ No faults" : ""));
  $("verdict").className = counts[0]?.[1] ?? "";
  $("faults").hidden = !faults.length;
  $("faults").replaceChildren(...faults.slice(0, MOST_FAULTS).map((fault) => {
    const where = [fault.file, fault.line && `${fault.file ? "line" : "Line"} ${fault.line}`].filter(Boolean).join(", ");
    const button = element("button", severity(fault), element("b", "", where), fault.message);
    if (!fault.file && fault.line) button.onclick = () => goTo(fault);
    return button;
  }));
}

function followCaret() {
  if (document.activeElement !== area || state.stale) return;
  const before = area.value.slice(0, area.selectionStart).split("\n");
  const line = before.length;
  const body = state.plan?.bodies.find((each) => each.line === line);
  const step = stepAt(state.plan, line, [...before.at(-1)].length + 1);
  const selection = ofStep(step) ?? (body ? { kind: "body", name: body.name, corner: 0 } : null);
  if (!same(selection, state.selection)) select(selection);
}

function followTime() {
  const moving = state.previewing || state.run.state === "playing";
  // A wait for Enter takes no time, so the time alone would name the step after it.
  const wait = state.run.awaits_enter && state.plan?.holds.find(({ at, ms }) => !ms && Math.abs(at - state.time) < 0.01);
  const line = moving ? (wait || holdAt(state.plan, state.time))?.step?.line : null;
  if (line === playingLine) return;
  playingLine = line;
  if (line && document.activeElement !== area) scrollTo(line);
  paint();
}

function insert(text) {
  area.setRangeText(text, area.selectionStart, area.selectionEnd, "end");
  type(area.value);
  scrollTo(area.value.slice(0, area.selectionStart).split("\n").length);
}

/** Never in place of selected text, which one would expect to be shifted. */
export const indent = () => area.selectionStart === area.selectionEnd && insert("  ");

function keepIndent(event) {
  if (event.inputType !== "insertLineBreak") return;
  event.preventDefault();
  insert(`\n${area.value.slice(0, area.selectionStart).split("\n").at(-1).match(/^ */)[0]}`);
}

export function startText() {
  watch(["text", "dragging"], showText);
  watch(["faults", "offline"], showFaults);
  watch(["plan"], followCaret);
  watch(["text", "faults", "selection"], paint);
  watch(["time", "previewing", "run"], followTime);
  watch(["selection"], () => {
    const line = describe()?.line;
    if (line && document.activeElement !== area) scrollTo(line);
  });
  showText();
  showFaults();
  area.setSelectionRange(0, 0);
  area.oninput = () => type(area.value);
  area.onscroll = paint;
  area.onfocus = showText;
  area.onclick = followCaret;
  area.addEventListener("beforeinput", keepIndent);
  document.addEventListener("selectionchange", followCaret);
  new ResizeObserver(paint).observe(area);
}
