// The stage under the pointer: selecting, adding, dragging, panning and zooming, and its toolbar.

import { addBody, addWaypoint, snapped } from "./actions.js";
import { pick } from "./backdrop.js";
import { camera, fit, pan, reveal, shownStage, toScreen, toStage, zoom } from "./camera.js";
import { pointerIn, surface, wheelZoom } from "./canvas.js";
import { $, say, tidy } from "./dom.js";
import { beginDrag, enqueue } from "./file.js";
import { bodyAt } from "./plan.js";
import { describe, moveEdit, ofStep, select } from "./selection.js";
import { drawStage, rimHandle } from "./stage-drawing.js";
import { state, update, watch } from "./state.js";

const REACH = 12; // pixels from a handle's centre that still grab it
const SLACK = 4; // pixels that a click may wander before it is a drag

const canvas = $("stage");
let gesture = null;

const distance = ([x0, y0], [x1, y1]) => Math.hypot(x1 - x0, y1 - y0);
const snapFor = (event) => (event.altKey ? 0.01 : state.snap);
const snappedAt = (at, event) => snapped(toStage(at), snapFor(event));

/** What is under a point of the canvas. The nearest handle wins, and the selected one wins a tie. */
function hit(at) {
  const { plan, stage } = state;
  if (!plan || state.stale || state.tool === "line-up") return null;
  const chosen = describe();
  if (chosen?.body && distance(at, rimHandle(chosen)) < 8) return { rim: true, selection: state.selection };
  let [nearest, selection] = [REACH, null];
  const offer = (point, candidate) => {
    const away = distance(at, toScreen(point));
    if (away < nearest) [nearest, selection] = [away, candidate];
  };
  if (chosen?.point && (chosen.stage ?? stage) === stage) offer(chosen.point, state.selection);
  for (const step of plan.steps) if (step.point && step.stage === stage) offer(step.point, ofStep(step));
  if (stage === 0) offer(plan.start, { kind: "start" });
  for (const [name, point] of Object.entries(shownStage()?.places ?? {})) offer(point, { kind: "place", name });
  for (const { name, route } of plan.bodies) route.forEach((point, corner) => offer(point, { kind: "body", name, corner }));
  if (selection) return { selection };
  const body = plan.bodies.findLast((each) => distance(toStage(at), bodyAt(each, state.time)) <= each.radius);
  return body ? { selection: { kind: "body", name: body.name, corner: 0 } } : null;
}

function radiusTo(at, centre, event) {
  const snap = Math.min(snapFor(event), 0.1);
  return tidy(Math.max(1, Math.round(distance(toStage(at), centre) / snap)) * snap);
}

// A gesture has any of `drag`, `drop` and `click`, each given the pointer's place and the event, and `cancel`.

function grab({ selection, rim }, from) {
  select(selection);
  const { point, movable, body } = describe();
  if (!movable) return {};
  const held = toStage(from);
  const { send, cancel } = beginDrag();
  let sent;
  return {
    cancel,
    drag(at, event) {
      const to = snapped(toStage(at).map((value, axis) => point[axis] + value - held[axis]), snapFor(event));
      const radius = rim ? radiusTo(at, point, event) : body?.radius;
      const change = rim ? { op: "resize-body", name: body.name, radius } : moveEdit(selection, point, to);
      update({ dragging: true, ghost: { point: rim ? point : to, radius } });
      if (JSON.stringify(change) === sent) return;
      sent = JSON.stringify(change);
      send(change);
    },
  };
}

function placeBody(point) {
  const place = (radius) => {
    addBody(point, radius);
    update({ tool: "route" });
  };
  return {
    drag: (at, event) => update({ ghost: { point, radius: radiusTo(at, point, event) } }),
    drop: (at, event) => place(radiusTo(at, point, event)),
    click: () => place(1),
  };
}

function panOr(click, from) {
  let last = from;
  return {
    click,
    drag(at) {
      canvas.style.cursor = "grabbing";
      pan(at[0] - last[0], at[1] - last[1]);
      last = at;
    },
  };
}

function gestureFor(event, at) {
  if (event.button === 1) return panOr(null, at);
  if (state.tool === "line-up") return panOr(() => pick(toStage(at)), at);
  if (state.tool === "body") return placeBody(snappedAt(at, event));
  const target = !event.shiftKey && hit(at);
  return target ? grab(target, at) : panOr(() => addWaypoint(snappedAt(at, event)), at);
}

function press(event) {
  if (event.button > 1) return;
  const at = pointerIn(canvas, event);
  canvas.setPointerCapture(event.pointerId);
  say("pointer", "");
  gesture = { from: at, dragging: false, ...gestureFor(event, at) };
}

function hover(at, event) {
  say("pointer", snappedAt(at, event).join(", "));
  const target = state.tool === "route" && !event.shiftKey && hit(at);
  canvas.style.cursor = !target ? "crosshair" : target.rim ? "ew-resize" : "move";
  const adds = !target && state.tool !== "line-up" && !state.stale;
  const ghost = adds ? { point: snappedAt(at, event), radius: state.tool === "body" ? 1 : 0 } : null;
  if (JSON.stringify(ghost) !== JSON.stringify(state.ghost)) update({ ghost });
}

function slide(event) {
  const at = pointerIn(canvas, event);
  if (!gesture) return hover(at, event);
  gesture.dragging ||= distance(at, gesture.from) > SLACK;
  if (gesture.dragging) gesture.drag?.(at, event);
}

function release(event) {
  const finish = gesture?.dragging ? gesture.drop : gesture?.click;
  gesture = null;
  finish?.(pointerIn(canvas, event), event);
  letGo();
}

/** Gives whether there was a gesture to take back. */
export function cancelGesture() {
  if (!gesture) return false;
  gesture.cancel?.();
  gesture = null;
  letGo();
  return true;
}

const letGo = () => enqueue(() => update({ dragging: false, ghost: null }));

/** An element of its own, so that following the pointer never redraws the route. */
function showGhost() {
  $("ghost").hidden = !state.ghost;
  if (!state.ghost) return;
  const [left, top] = toScreen(state.ghost.point);
  const radius = state.ghost.radius ? state.ghost.radius * camera.scale : 10;
  const size = `${2 * radius}px`;
  Object.assign($("ghost").style, { width: size, height: size, translate: `${left - radius}px ${top - radius}px` });
}

function showHint() {
  const { tool, pins, plan, stale } = state;
  let hint = "";
  if (tool === "line-up") {
    hint = pins.length ? "Now click a second point, far from the first." : "Click a point of the picture whose place on the stage you know.";
  } else if (stale) hint = "The text has a fault. The stage catches up when it is mended.";
  else if (tool === "body") hint = "Click to place a body, or drag out its radius.";
  else if (!plan?.steps.length) hint = "Click anywhere to add the first waypoint.";
  say("hint", hint);
  $("hint").hidden = !hint;
  for (const name of ["route", "body"]) $(`tool-${name}`).ariaPressed = String(tool === name);
  document.body.classList.toggle("stale", stale);
}

let listed, framed;
function showStages() {
  const stages = state.plan?.stages ?? [];
  const isShared = (name) => stages.filter((stage) => stage.name === name).length > 1;
  const names = stages.map(({ name, file }, index) => (isShared(name) && file) || name || `Stage ${index + 1}`);
  if (listed !== JSON.stringify(names)) $("stages").replaceChildren(...names.map((name) => new Option(name)));
  listed = JSON.stringify(names);
  $("stages").hidden = names.length < 2;
  $("stages").selectedIndex = state.stage;
  // Only another stage, or another size, moves the camera: it must keep still under a route being drawn.
  const frame = `${state.stage} ${shownStage()?.size ?? ""}`;
  if (frame !== framed) fit();
  framed = frame;
}

export function startStage() {
  showStages();
  showHint();
  const redraw = surface(canvas, drawStage);
  watch(["plan", "faults", "selection", "stage", "time", "camera", "backdrop", "pins", "tool"], redraw);
  watch(["ghost", "camera"], showGhost);
  watch(["plan", "stage"], showStages);
  watch(["plan", "stale", "tool", "pins"], showHint);
  watch(["selection"], () => {
    const point = describe()?.point;
    if (point && !canvas.matches(":active")) reveal(point);
  });
  new ResizeObserver(() => shownStage()?.size && !camera.moved && fit()).observe(canvas);

  Object.assign(canvas, { onpointerdown: press, onpointermove: slide, onpointerup: release });
  // Where the browser has it, this comes at once, while pointermove waits for the next frame.
  canvas.onpointerrawupdate = (event) => gesture && slide(event);
  canvas.onpointercancel = canvas.onpointerleave = () => {
    if (gesture) letGo();
    gesture = null;
    say("pointer", "");
    update({ ghost: null });
  };
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(wheelZoom(event), pointerIn(canvas, event));
  }, { passive: false });
  for (const tool of ["route", "body"]) $(`tool-${tool}`).onclick = () => update({ tool, pins: [] });
  $("snap").onchange = () => update({ snap: Number($("snap").value) });
  $("stages").onchange = () => update({ stage: $("stages").selectedIndex });
  $("zoom-in").onclick = () => zoom(1.4);
  $("zoom-out").onclick = () => zoom(1 / 1.4);
  $("fit").onclick = fit;
}
