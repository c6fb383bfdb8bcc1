// The edits that buttons, fields and keys make to the selection.

import { camera, shownStage, ySign } from "./camera.js";
import { clamp, tidy } from "./dom.js";
import { edit, enqueue } from "./file.js";
import { describe, moveEdit, same, select, selectable } from "./selection.js";
import { state } from "./state.js";

export function inside(point) {
  const size = shownStage()?.size;
  return point.map((value, axis) => tidy(size ? clamp(value, 0, size[axis]) : value));
}

export const snapped = (point, snap = state.snap) => inside(point.map((value) => Math.round(value / snap) * snap));

/** The step that a new waypoint follows: the selected one if it is on the stage shown, or else that stage's last. */
function predecessor() {
  const chosen = describe()?.step;
  if (chosen?.stage === state.stage) return chosen;
  const id = shownStage()?.last_step; // "end" is no step's, and with no step to follow a waypoint goes at the end
  if (!id && state.plan?.stages.length > 1) throw new Error("Select the step that the waypoint is to follow.");
  return describe({ kind: "step", id })?.step;
}

export function addWaypoint(to) {
  return edit(() => {
    const after = predecessor();
    return String(after?.point) !== String(to) && { op: "add", after: after?.id ?? null, to }; // not on a double click
  });
}

export const addBody = (to = snapped([camera.x, camera.y]), radius = 1) => edit(() => ({ op: "add-body", to, radius }));

/** Adds a waypoint one cell from the one before it, for the arrow keys to take from there. */
export function addNextWaypoint() {
  return edit(() => {
    const after = predecessor();
    const steps = state.plan?.steps ?? [];
    const before = after ? steps.slice(0, steps.indexOf(after) + 1) : steps;
    const [x, y] = before.findLast((step) => step.point)?.point ?? state.plan?.start ?? [0, 0];
    const [right] = inside([x + 1, y]);
    return { op: "add", after: after?.id ?? null, to: inside([right > x ? right : x - 1, y]) };
  });
}

/** `where` gives the new point from the old. */
export function move(where) {
  return edit(() => {
    const chosen = describe();
    return chosen?.movable && chosen.point && moveEdit(state.selection, chosen.point, where(chosen.point));
  });
}

export function nudge(right, down) {
  const step = Math.max(state.snap, 0.1);
  return move(([x, y]) => inside([x + right * step, y + down * step * ySign()]));
}

export function resize(radiusFrom) {
  return edit(() => {
    const body = describe()?.body;
    return body && { op: "resize-body", name: body.name, radius: tidy(radiusFrom(body.radius)) };
  });
}

export function reorder(by) {
  return edit(() => describe()?.step && { op: "reorder", step: state.selection.id, by });
}

export function remove() {
  return edit(() => {
    const { step, body } = describe() ?? {};
    return step ? { op: "delete", step: step.id } : body && { op: "delete-body", name: body.name };
  });
}

export function selectNext(by) {
  return enqueue(() => {
    const all = selectable();
    const index = all.findIndex((each) => same(each, state.selection));
    if (all.length) select(all.at(index < 0 ? Math.min(by, 0) : (index + by) % all.length));
  });
}
