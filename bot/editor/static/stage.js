// The stage under the pointer: selecting, adding, dragging, panning and zooming.

import { addBody, addPlace, addWaypoint, isFiled, moveEdit } from "./actions.js";
import { pick } from "./backdrop.js";
import { camera, fit, pan, reveal, shownStage, snapped, toScreen, toStage, zoom } from "./camera.js";
import { pointerIn, surface, wheelZoom } from "./canvas.js";
import { $, distance, say, tidy } from "./dom.js";
import { beginDrag, edit } from "./editing.js";
import { hit } from "./hitting.js";
import { enqueue } from "./queue.js";
import { describe, selectInTurn } from "./selection.js";
import { drawStage } from "./stage-drawing.js";
import { state, update, watch } from "./state.js";
import { cornerAt, drawWall, pullWall } from "./walls.js";

const SLACK = 4; // pixels that a click may wander before it is a drag
const DOUBLE_CLICK_MS = 500;

const canvas = $("stage");
let gesture = null;
let lastClick = null;

const snapFor = (event) => (event.altKey ? 0.01 : state.snap);
const snappedAt = (at, event) => (state.tool === "wall" && !event.altKey && cornerAt(at)) || snapped(toStage(at), snapFor(event));

function radiusTo(at, centre, event) {
  const snap = Math.min(snapFor(event), 0.1);
  return tidy(Math.max(1, Math.round(distance(toStage(at), centre) / snap)) * snap);
}

// A gesture has any of `drag`, `drop` and `click`, each given the pointer's place and the event, and `cancel`.
// The second click of a double click counts only if it has `echoes`.

/** Gives what `beginDrag` does, for a place in a stage file. That is saved at once, and so only when the pointer lets go. */
function onDropping() {
  let last;
  return {
    send: (make) => (last = make),
    drop: () => edit(() => describe() && last({ ...describe(), selection: state.selection })),
  };
}

function grab({ selection, rim, middle }, from) {
  const chosen = describe(selection);
  const { point, movable, body, wall, place } = chosen;
  const held = toStage(from);
  /** An axis along which the pointer has not moved stays as it is written, on the grid or off it. */
  function pulled(start, at, event) {
    const to = snapped(toStage(at).map((value, axis) => start[axis] + value - held[axis]), snapFor(event));
    return to.map((value, axis) => (Math.abs(at[axis] - from[axis]) > SLACK ? value : start[axis]));
  }
  selectInTurn(selection);
  if (wall) return pullWall(selection, middle, pulled);
  if (!movable) return {};
  const { send, cancel, drop } = isFiled(chosen) ? onDropping() : beginDrag();
  let sent;
  return {
    cancel,
    drop,
    drag(at, event) {
      const ghost = rim ? { point, radius: radiusTo(at, point, event) } : { point: pulled(point, at, event), radius: body?.radius };
      if (JSON.stringify(ghost) === sent) return;
      sent = JSON.stringify(ghost);
      update(body ? { ghost } : { ghost: null, held: { selection, place, point: ghost.point } });
      send((start) => (rim ? { op: "resize-body", name: body.name, radius: ghost.radius } : moveEdit(start, ghost.point)));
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

function placeAt(point) {
  addPlace(point);
  update({ tool: "route" });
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
  if (state.tool === "place") return panOr(() => placeAt(snappedAt(at, event)), at);
  const target = !event.shiftKey && hit(at);
  if (target) return grab(target, at);
  return state.tool === "wall" ? drawWall(snappedAt(at, event), snappedAt) : panOr(() => addWaypoint(snappedAt(at, event)), at);
}

function press(event) {
  if (event.button > 1) return;
  const at = pointerIn(canvas, event);
  canvas.setPointerCapture(event.pointerId);
  say("pointer", "");
  gesture = { from: at, dragging: false, ...gestureFor(event, at) };
  const isEcho = lastClick && event.timeStamp - lastClick.time < DOUBLE_CLICK_MS && distance(at, lastClick.at) <= SLACK;
  if (isEcho && !gesture.echoes) gesture.click = null;
}

function hover(at, event) {
  const point = snappedAt(at, event);
  say("pointer", point.join(", "));
  const target = !event.shiftKey && hit(at);
  canvas.style.cursor = !target ? "crosshair" : target.rim ? "ew-resize" : "move";
  const adds = !target && state.tool !== "line-up" && !state.stale && !(state.tool === "route" && state.plan?.is_stage);
  const ghost = adds ? { point, radius: state.tool === "body" ? 1 : 0 } : null;
  if (JSON.stringify(ghost) === JSON.stringify(state.ghost)) return;
  const { draft } = state;
  update({ ghost, draft: draft?.clicked ? { ...draft, points: [...draft.clicked, point] } : draft });
}

function slide(event) {
  const at = pointerIn(canvas, event);
  if (!gesture) return hover(at, event);
  gesture.dragging ||= distance(at, gesture.from) > SLACK;
  if (gesture.dragging) gesture.drag?.(at, event);
}

function release(event) {
  const at = pointerIn(canvas, event);
  const finish = gesture?.dragging ? gesture.drop : gesture?.click;
  lastClick = gesture?.click && !gesture.dragging ? { at, time: event.timeStamp } : null;
  gesture = null;
  finish?.(at, event);
  letGo();
}

export const isPointing = () => Boolean(gesture);

/** Gives whether there was a gesture, or a half-drawn wall, to take back. */
export function cancelGesture() {
  if (!gesture && !state.draft) return false;
  gesture?.cancel?.();
  gesture = null;
  update({ draft: null });
  letGo();
  return true;
}

const letGo = () => enqueue(() => gesture || update({ ghost: null, held: null, draft: state.draft?.clicked ? state.draft : null }));

/** The ghost is an element of its own, so that following the pointer never redraws the route. */
function showGhost() {
  $("ghost").hidden = !state.ghost;
  if (!state.ghost) return;
  const [left, top] = toScreen(state.ghost.point);
  const radius = state.ghost.radius ? state.ghost.radius * camera.scale : 10;
  const size = `${2 * radius}px`;
  Object.assign($("ghost").style, { width: size, height: size, translate: `${left - radius}px ${top - radius}px` });
}

export function startStage() {
  const redraw = surface(canvas, drawStage);
  watch(["plan", "faults", "selection", "stage", "time", "camera", "backdrop", "pins", "tool", "draft", "held", "run", "trail"], redraw);
  watch(["ghost", "camera"], showGhost);
  watch(["tool", "stage", "view"], cancelGesture); // or it would end on another stage than it began on
  watch(["selection", "undone"], () => {
    const point = describe()?.point;
    if (point && !canvas.matches(":active")) reveal(point);
  });
  new ResizeObserver(() => shownStage()?.size && !camera.moved && !gesture && fit()).observe(canvas);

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
}
