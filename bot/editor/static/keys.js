// Every key is in one table, which both binds and lists them. Keys go where the person last pointed or tabbed.

import { addBody, addNextWaypoint, addPlace, addStep, nudge, remove, reorder, resize, selectNext } from "./actions.js";
import { fit, pan, reveal, zoom } from "./camera.js";
import { save } from "./disk.js";
import { $, ask, element, toast } from "./dom.js";
import { asOneKey, redo, undo } from "./editing.js";
import { toggleFreeze } from "./game.js";
import { commitField, discardField, hasTypedFigure } from "./inspector.js";
import { unitMs } from "./lanes.js";
import { endBox, frameView, isBoxing } from "./marking.js";
import { askForStep } from "./new-step.js";
import { changeStep } from "./options.js";
import { goOn, play, stop, togglePreview } from "./playing.js";
import { cancelPull, retimeSelected } from "./presses.js";
import { enqueue } from "./queue.js";
import { describe, seek, selectInTurn } from "./selection.js";
import { cancelGesture } from "./stage.js";
import { isBusy, isPlaying, state, update } from "./state.js";
import { find } from "./text.js";
import { fitTime, zoomTime } from "./time-axis.js";
import { isUnfinished, stepBack } from "./unfinished.js";
import { finishLine } from "./walls.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const arrows = (prefix, act) => Object.fromEntries(Object.entries(ARROWS).map(([key, way]) => [prefix + key, () => act(...way)]));
const zooms = (by, all) => ({ "+": () => by(1.4), "=": () => by(1.4), "-": () => by(1 / 1.4), 0: all });
const look = (right, down) => pan(-60 * right, -60 * down);
const stepTime = (frames) => seek(state.time + frames * (unitMs("frames") ?? 1000 / 60));
const retimes = (op, less, more) => ({ [less]: () => retimeSelected(op, -1), [more]: () => retimeSelected(op, 1) });
const focusView = () => $(state.view === "stage" ? "stage" : "frame").focus();

// What is selected is known only once the keys before this one have had their answers.
function moveOrLook(right, down) {
  nudge(right, down);
  enqueue(() => (describe()?.point ? reveal(describe().point) : look(right, down)));
}

function nudgeOrPan(right, down, isCorner) {
  if (frameView.box) frameView.nudge(right, down, isCorner);
  else frameView.pan(-60 * right, -60 * down);
}

function escape({ target }) {
  if (cancelGesture() || cancelPull()) return;
  if (state.form) update({ form: null });
  else if (isBoxing()) endBox();
  else if (state.tool !== "route") update({ tool: "route", pins: [], ghost: null });
  else if (typing(target)) focusView();
  else selectInTurn(null);
}

const inText = (target) => $("text").contains(target);
const typing = (target) => inText(target) || target.matches("input, select");

// Each group is [title, whether it applies to the focused element, rows]. The first to bind a key takes it.
const GROUPS = [
  ["In a gesture that is half made", (target) => !typing(target) && isUnfinished(), [
    ["Backspace, Ctrl+Z", "Take back the last corner or point, or the drag", {
      Backspace: stepBack, Delete: stepBack, "Ctrl+z": stepBack, "Ctrl+Shift+z": () => {}, "Ctrl+y": () => {},
    }],
  ]],
  ["While a figure or a name is being typed", hasTypedFigure, [
    ["Esc, Ctrl+Z", "Take it back", { "Ctrl+z": discardField }],
  ]],
  ["Anywhere", () => true, [
    ["Ctrl+S", "Save", { "Ctrl+s": save }],
    ["Ctrl+F", "Find or replace in the text", { "Ctrl+f": find }],
    ["Ctrl+Z", "Undo", { "Ctrl+z": undo }],
    ["Ctrl+Shift+Z", "Redo", { "Ctrl+Shift+z": redo, "Ctrl+y": redo }],
    ["Ctrl+Enter", "Play on the pad from the selected step", { "Ctrl+Enter": () => state.plan?.is_stage || play() }],
    ["Enter", "Go on from a wait for Enter", {}],
    ["Esc", "Stop, cancel a drag or a form, leave the text, or deselect", { Escape: escape }],
  ]],
  ["In the text", () => false, [
    ["Tab, Shift+Tab", "Indent the lines more, or less", {}],
    ["Shift+Enter", "Begin a new line, also while a run plays", {}],
    ["Ctrl+Space", "List what can stand here", {}],
    ["Ctrl+/", "Make the lines comments, or steps again", {}],
  ]],
  ["In a field below the stage", (target) => target.matches("#inspector input"), [
    ["Enter", "Use the figure or the name", { Enter: () => {} }],
  ]],
  ["On the timeline", (target) => target === $("timeline"), [
    ["← →", "One frame back or on", { ArrowLeft: () => stepTime(-1), ArrowRight: () => stepTime(1) }],
    ["Shift+← →", "Ten frames", { "Shift+ArrowLeft": () => stepTime(-10), "Shift+ArrowRight": () => stepTime(10) }],
    ["Home End", "To the start or the end", { Home: () => seek(0), End: () => seek(Infinity) }],
    [", .", "Make the selected press earlier or later", retimes("shift", ",", ".")],
    ["[ ]", "Make it shorter or longer", retimes("stretch", "[", "]")],
    ["+ - 0", "Zoom in, out, or to fit", zooms(zoomTime, fitTime)],
  ]],
  ["Outside the text", (target) => !typing(target), [
    ["Space", "Preview, or pause", { " ": togglePreview }],
    ["?", "Show this list", { "?": () => ask("keys") }],
  ]],
  ["With the stage in view", (target) => !typing(target) && state.view === "stage", [
    ["J K", "Select the next or previous thing", { j: () => selectNext(1), k: () => selectNext(-1) }],
    ["Arrows", "Move the selection", arrows("", moveOrLook)],
    ["A", "Add a waypoint after the selected step", { a: addNextWaypoint }],
    ["S", "Add another kind of step there", { s: () => addStep(askForStep()) }],
    ["O", "Change the selected step's options", { o: changeStep }],
    ["Shift+J K", "Move the step later or earlier", { "Shift+j": () => reorder(1), "Shift+k": () => reorder(-1) }],
    ["Del", "Delete the step, place, body, wall or corner", { Delete: remove, Backspace: remove }],
    ["P, B", "Add a place, or a body", { p: () => addPlace(), b: () => addBody() }],
    ["< >", "Shrink or grow the body or wall", { "<": () => resize((r) => Math.max(0.1, r - 0.1)), ">": () => resize((r) => r + 0.1) }],
    ["Enter", "End the wall that is being clicked out", { Enter: finishLine }],
    ["Shift+Arrows", "Pan", arrows("Shift+", look)],
    ["+ - 0", "Zoom in, out, or to fit", zooms(zoom, fit)],
  ]],
  ["With the game in view", (target) => !typing(target) && state.view === "game", [
    ["F", "Freeze the picture, or go live", { f: toggleFreeze }],
    ["Arrows", "Move the box by a pixel, or else pan", arrows("", (...way) => nudgeOrPan(...way, false))],
    ["Shift+Arrows", "Resize the box by a pixel", arrows("Shift+", (...way) => nudgeOrPan(...way, true))],
    ["Enter", "Add the box's value", { Enter: () => state.form === "mark" && $("mark").requestSubmit() }],
    ["+ - 0", "Zoom in, out, or to fit", zooms((factor) => frameView.zoom(factor), () => frameView.fit())],
  ]],
  ["With the pointer", () => false, [
    ["Shift+click", "Add a waypoint on top of something", {}],
    ["Alt+drag", "Move without snapping", {}],
    ["Shift+drag", "Pan the game's picture", {}],
  ]],
];

/** Shift counts only where it has not already changed the sign. Command counts as Ctrl. */
function nameOf({ key, ctrlKey, metaKey, shiftKey }) {
  const letter = /^[a-z]$/i.test(key);
  const shift = shiftKey && (letter || key.length > 1);
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${shift ? "Shift+" : ""}${letter ? key.toLowerCase() : key}`;
}

let tabbedTo = null;
let firstAct = null; // what the key that is down did when it was pressed

function press(event) {
  if (event.defaultPrevented || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.target.matches(".cm-search input, #side input") && /^Ctrl\+(Shift\+)?[yz]$/.test(nameOf(event))) return; // the field's own
  if (event.target.matches("select") && event.target !== tabbedTo && event.key !== "Tab") focusView(); // it was only clicked
  const [name, target] = [nameOf(event), document.activeElement];
  if ([" ", "Enter"].includes(name) && target.matches("button, summary")) return;
  const rows = GROUPS.flatMap(([, applies, each]) => (applies(target) ? each : []));
  const act = rows.find(([, , bound]) => Object.hasOwn(bound, name))?.[2][name];
  if (!act) return;
  event.preventDefault();
  if (!event.repeat) firstAct = act;
  else if (act !== firstAct) return; // a held key does not run on from a half-made gesture into what was made before
  ([escape, discardField].includes(act) ? discardField : commitField)();
  asOneKey(event.repeat, () => act(event));
}

let isEnterTaken = false; // whether the Enter that is down went to a run, which may have ended since

/** A run's two keys come before all else, wherever the focus is. An Enter that comes early or stays down does nothing. */
function pressDuringRun(event) {
  const [name, isOn] = [nameOf(event), isPlaying() || state.rehearsing];
  const awaited = state.run.awaits_enter && !document.querySelector("dialog[open]") && !event.target.matches("#stop");
  if (event.key === "Enter") isEnterTaken = (isEnterTaken && event.repeat) || name === "Ctrl+Enter" || (isOn && name === "Enter" && (awaited || event.target.matches(".cm-content")));
  if (event.isComposing || !(name === "Enter" ? isEnterTaken : name === "Escape" && isBusy())) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.repeat) return;
  if (name === "Escape") stop();
  else if (awaited) goOn();
  else toast("The run is not waiting for Enter. For a new line meanwhile, press Shift+Enter.", 3000);
}

export function startKeys() {
  let isTabbing = false;
  addEventListener("keydown", pressDuringRun, { capture: true });
  addEventListener("keydown", ({ key }) => (isTabbing = key === "Tab"), { capture: true });
  addEventListener("keydown", press);
  addEventListener("pointerdown", () => ([isTabbing, tabbedTo] = [false, null]), { capture: true });
  addEventListener("focusin", ({ target }) => (tabbedTo = isTabbing ? target : null));
  addEventListener("change", ({ target }) => target.matches("main select") && target !== tabbedTo && focusView());
  // A button that is clicked leaves the keys where they were, but for the stage's own, which take them to the stage.
  addEventListener("mousedown", (event) => {
    if (!event.target.closest("button") || event.target.closest("dialog, .cm-search")) return;
    event.preventDefault();
    if (event.target.closest("#stage-panel") && !event.target.closest("form")) focusView();
  });
  $("show-keys").onclick = () => ask("keys");
  $("key-list").append(...GROUPS.map(([title, , rows]) => element(
    "section", "", element("h3", "", title), ...rows.map(([keys, what]) => element("p", "", what, element("kbd", "", keys))),
  )));
}
