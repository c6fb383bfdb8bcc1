// What is under a point of the stage's canvas.

import { camera, shownStage, toScreen, toStage } from "./camera.js";
import { clamp, distance } from "./dom.js";
import { bodyAt } from "./plan.js";
import { describe, hasStart, ofBody, ofStep } from "./selection.js";
import { state } from "./state.js";
import { edgesOf, middlesOf } from "./walls.js";

const REACH = 12; // pixels from a handle's centre that still grab it
const EDGE = 6;

/** Gives where the handle that resizes a selected body is, on screen. */
export function rimHandle({ point, radius }) {
  const [left, top] = toScreen(point);
  return [left + Math.max(12, radius * camera.scale), top];
}

function isOnShape([x, y], shape) {
  const reach = Math.max(EDGE, shape.radius * camera.scale);
  let isInside = false;
  for (const [[x0, y0], [x1, y1]] of edgesOf(shape).map((edge) => edge.map(toScreen))) {
    const share = clamp(((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / distance([x0, y0], [x1, y1]) ** 2 || 0, 0, 1);
    if (distance([x, y], [x0 + share * (x1 - x0), y0 + share * (y1 - y0)]) <= reach) return true;
    if (y0 > y !== y1 > y && x < x0 + ((y - y0) / (y1 - y0)) * (x1 - x0)) isInside = !isInside;
  }
  return (shape.is_filled && isInside) || distance([x, y], toScreen(shape.points[0])) <= reach;
}

/** The nearest handle wins, and the selected one wins a tie. */
function handleAt(at) {
  const { plan, stage } = state;
  const chosen = describe();
  let [nearest, found] = [REACH, null];
  const offer = (point, selection, middle) => {
    const away = distance(at, toScreen(point));
    if (away < nearest) [nearest, found] = [away, { selection, middle }];
  };
  if (chosen?.wall) {
    chosen.wall.points.forEach((point, corner) => offer(point, { ...state.selection, corner }));
    middlesOf(chosen.wall).forEach((point, middle) => offer(point, { ...state.selection, corner: null }, middle));
  } else if (chosen?.point && state.selection.corner !== null && (chosen.stage ?? stage) === stage) offer(chosen.point, state.selection);
  for (const step of plan.steps) if (step.point && step.stage === stage) offer(step.point, ofStep(step));
  if (hasStart()) offer(plan.start, { kind: "start" });
  for (const [name, point] of Object.entries(shownStage()?.places ?? {})) offer(point, { kind: "place", name });
  for (const { name, route } of plan.bodies) route.forEach((point, corner) => offer(point, { kind: "body", name, corner }));
  return found;
}

/** Gives {selection}, with `rim` or `middle` for those handles, or null. The other tools only ever add. */
export function hit(at) {
  const { plan, tool } = state;
  if (!plan || state.stale || tool !== "route") return null;
  const chosen = describe();
  if (chosen?.body && distance(at, rimHandle(chosen)) < 8) return { rim: true, selection: state.selection };
  const handle = handleAt(at);
  if (handle) return handle;
  const { walls = [], fixed_bodies: fixed = [] } = shownStage() ?? {};
  const body = plan.bodies.findLast((each) => distance(toStage(at), bodyAt(each, state.time)) <= each.radius)
    ?? plan.bodies.findLast(({ route }) => route.length > 1 && isOnShape(at, { points: [...route, route[0]], radius: 0 }))
    ?? fixed.findLast((each) => isOnShape(at, each));
  if (body) return { selection: ofBody(body) };
  const index = walls.findLastIndex((wall) => isOnShape(at, wall));
  return index < 0 ? null : { selection: { kind: "wall", index, corner: null } };
}
