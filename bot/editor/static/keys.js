// Every key, in one table that both binds and lists them.

import { addBody, addNextWaypoint, nudge, remove, reorder, resize, selectNext } from "./actions.js";
import { fit, pan, reveal, zoom } from "./camera.js";
import { $, ask, element } from "./dom.js";
import { enqueue, redo, save, undo } from "./file.js";
import { unitMs } from "./lanes.js";
import { isPlaying, play, stop, togglePreview } from "./playing.js";
import { describe, seek, select } from "./selection.js";
import { cancelGesture } from "./stage.js";
import { state, update } from "./state.js";
import { indent } from "./text.js";
import { fitTime, zoomTime } from "./timeline.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const arrows = (prefix, act) => Object.fromEntries(Object.entries(ARROWS).map(([key, way]) => [prefix + key, () => act(...way)]));
const zooms = (by, all) => ({ "+": () => by(1.4), "=": () => by(1.4), "-": () => by(1 / 1.4), 0: all });
const look = (right, down) => pan(-60 * right, -60 * down);
const stepTime = (frames) => seek(state.time + frames * (unitMs("frames") ?? 1000 / 60));

// What is selected is known only once the keys before this one have had their answers.
function moveOrLook(right, down) {
  nudge(right, down);
  enqueue(() => (describe()?.point ? reveal(describe().point) : look(right, down)));
}

function escape({ target }) {
  if (isPlaying()) stop();
  else if (cancelGesture()) return;
  else if (state.tool !== "route") update({ tool: "route", pins: [], ghost: null });
  else if (target.matches("textarea, input")) $("stage").focus();
  else select(null);
}

const typing = (target) => target.matches("textarea, input, select");

// Each group is [title, whether it applies to the focused element, rows]. The first to bind a key takes it.
const GROUPS = [
  ["Anywhere", () => true, [
    ["Ctrl+S", "Save", { "Ctrl+s": save }],
    ["Ctrl+Z", "Undo", { "Ctrl+z": undo }],
    ["Ctrl+Shift+Z", "Redo", { "Ctrl+Shift+z": redo, "Ctrl+y": redo }],
    ["Ctrl+Enter", "Play on the pad from the selected step", { "Ctrl+Enter": play }],
    ["Esc", "Stop the run, cancel a drag, leave the text, or deselect", { Escape: escape }],
  ]],
  ["In the text", (target) => target === $("text"), [
    ["Tab", "Two spaces", { Tab: indent }],
  ]],
  ["On the timeline", (target) => target === $("timeline"), [
    ["← →", "One frame back or on", { ArrowLeft: () => stepTime(-1), ArrowRight: () => stepTime(1) }],
    ["Shift+← →", "Ten frames", { "Shift+ArrowLeft": () => stepTime(-10), "Shift+ArrowRight": () => stepTime(10) }],
    ["Home End", "To the start or the end", { Home: () => seek(0), End: () => seek(Infinity) }],
    ["+ - 0", "Zoom in, out, or to fit", zooms(zoomTime, fitTime)],
  ]],
  ["Outside the text", (target) => !typing(target), [
    ["J K", "Select the next or previous thing", { j: () => selectNext(1), k: () => selectNext(-1) }],
    ["Arrows", "Move the selection", arrows("", moveOrLook)],
    ["A", "Add a waypoint after the selected step", { a: addNextWaypoint }],
    ["Shift+J K", "Move the step later or earlier", { "Shift+j": () => reorder(1), "Shift+k": () => reorder(-1) }],
    ["Del", "Delete the step or body", { Delete: remove, Backspace: remove }],
    ["B", "Add a body", { b: () => addBody() }],
    ["< >", "Shrink or grow the body", { "<": () => resize((r) => Math.max(0.1, r - 0.1)), ">": () => resize((r) => r + 0.1) }],
    ["Shift+Arrows", "Pan", arrows("Shift+", look)],
    ["+ - 0", "Zoom in, out, or to fit", zooms(zoom, fit)],
    ["Space", "Preview, or pause", { " ": togglePreview }],
    ["?", "Show this list", { "?": () => ask("keys") }],
  ]],
  ["With the pointer", () => false, [
    ["Shift+click", "Add a waypoint on top of something", {}],
    ["Alt+drag", "Move without snapping", {}],
  ]],
];

/** Shift counts only where it has not already changed the sign. Command counts as Ctrl. */
function nameOf({ key, ctrlKey, metaKey, shiftKey }) {
  const letter = /^[a-z]$/i.test(key);
  const shift = shiftKey && (letter || key.length > 1);
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${shift ? "Shift+" : ""}${letter ? key.toLowerCase() : key}`;
}

function press(event) {
  if (event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.key === " " && event.target.matches("button")) return;
  const name = nameOf(event);
  const rows = GROUPS.flatMap(([, applies, each]) => (applies(event.target) ? each : []));
  const act = rows.find(([, , bound]) => Object.hasOwn(bound, name))?.[2][name];
  if (!act) return;
  event.preventDefault();
  if (event.target.matches("#inspector input")) $("stage").focus(); // which commits the field
  act(event);
}

export function startKeys() {
  addEventListener("keydown", press);
  $("show-keys").onclick = () => ask("keys");
  $("key-list").append(...GROUPS.map(([title, , rows]) => element(
    "section", "", element("h3", "", title), ...rows.map(([keys, what]) => element("p", "", what, element("kbd", "", keys))),
  )));
}
