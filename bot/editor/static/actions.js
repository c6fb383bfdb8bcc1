// The edits that buttons, fields and keys make to the selection.

import { camera, inside, shownStage, snapped, ySign } from "./camera.js";
import { tidy } from "./dom.js";
import { carryOut, edit } from "./editing.js";
import { placeEdit } from "./places.js";
import { enqueue } from "./queue.js";
import { describe, same, select, selectable } from "./selection.js";
import { state } from "./state.js";
import { movedWall, wallEdit, withoutWall } from "./walls.js";

const stepWith = (id) => describe({ kind: "step", id })?.step;

/** Gives the step that a new waypoint follows: the selected one if it can, or else the usual one of the stage shown. */
export function predecessor() {
  const chosen = describe()?.step;
  const step = chosen && chosen.id in state.plan.instead ? stepWith(state.plan.instead[chosen.id]) : chosen;
  if (step?.stage === state.stage) return step;
  const id = shownStage()?.add_after; // "end" is no step's, and with no step to follow a waypoint goes at the end
  if (!id && state.plan?.stages.length > 1) throw new Error("Select the step that the waypoint is to follow.");
  return stepWith(id);
}

/** A stage file has no route, so there a click on the grid only deselects. */
export const addWaypoint = (to) => edit(() => (state.plan?.is_stage ? select(null) : async (gesture) => {
  await startWhereSeen(gesture);
  await carryOut({ op: "add", after: predecessor()?.id ?? null, to }, gesture);
}));

/** `asked` is a promise of the step, or of null. */
export async function addStep(asked) {
  const step = await asked;
  return step && edit(() => ({ op: "add-step", after: predecessor()?.id ?? null, new: step }));
}

/** A route that has neither a start nor a waypoint yet begins where the character stands. */
export async function startWhereSeen(gesture) {
  const { plan, stands } = state;
  const isNew = plan && !plan.is_stage && !plan.has_start && !plan.steps.some((step) => step.point);
  if (isNew && stands?.stage === 0) await carryOut({ op: "move-start", to: snapped(stands.point) }, gesture);
}

export const addPlace = (to = snapped([camera.x, camera.y])) => edit(() => placeEdit({ op: "add", to }, state.stage));

export function renamePlace(name) {
  return edit(() => describe()?.place && name !== describe().place && placeEdit({ op: "rename", name: describe().place, new_name: name }, state.stage));
}

/** Whether what `describe` gave is at a place that is written in a stage file. */
export const isFiled = ({ place, stage = state.stage }) => state.plan.stages[stage].filed_places.includes(place);

export function addBody(to = snapped([camera.x, camera.y]), radius = 1) {
  return edit(() => ({ op: "add-body", to, radius, bodies: state.plan?.body_names }));
}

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

/** `held` is what `describe` gave, with its `selection`. */
export function moveEdit(held, to, figures = [null, null]) {
  const { selection, point: from, place, stage = state.stage } = held;
  const { kind, id, name, corner } = selection;
  if (isFiled(held)) return placeEdit({ op: "move", name: place, to, figures }, stage);
  if (kind === "wall") return wallEdit(selection, { op: "move", points: movedWall(selection, to), figures });
  if (kind === "step") return { op: "move", step: id, stage, from, to, figures };
  return { op: `move-${kind}`, name, corner, stage, from, to, figures };
}

/** `where` gives the new point from the old. `figures` are numbers to write as they were typed. */
export function move(where, figures) {
  return edit(() => {
    const chosen = describe();
    return chosen?.movable && chosen.point && moveEdit({ ...chosen, selection: state.selection }, where(chosen.point), figures);
  });
}

export function nudge(right, down) {
  const step = Math.max(state.snap, 0.1);
  const ways = [right, down * ySign()];
  return move((point) => inside(point.map((value, axis) => value + ways[axis] * step)).map((value, axis) => (ways[axis] ? value : point[axis])));
}

export function resize(radiusFrom, figure = null) {
  return edit(() => {
    const { body, wall, radius } = describe() ?? {};
    const change = radius !== undefined && { radius: tidy(radiusFrom(radius)), figures: [figure, null] };
    return wall ? change && wallEdit(state.selection, { op: "resize", ...change }) : body && { op: "resize-body", name: body.name, ...change };
  });
}

export function setTouch(touch) {
  return edit(() => describe()?.touch && { op: "touch-body", name: state.selection.name, touch, bodies: state.plan.body_names });
}

export function reorder(by) {
  return edit(() => describe()?.step && { op: "reorder", step: state.selection.id, by });
}

/** With a patrol's corner selected, only that goes, unless the patrol needs it. */
function withoutBody({ name, route }) {
  const { corner } = state.selection;
  if (route.length < 2 || corner === null) return { op: "delete-body", name, bodies: state.plan.body_names };
  if (route.length === 2) throw new Error("A patrol needs two corners. To delete the body, select all of it: click its dashed line.");
  return { op: "delete-corner", name, corner };
}

export function remove() {
  return edit(() => {
    const { step, body, wall } = describe() ?? {};
    if (wall) return withoutWall(state.selection);
    if (state.selection?.kind === "place") return placeEdit({ op: "delete", name: state.selection.name }, state.stage);
    return step ? { op: "delete", step: step.id } : body && withoutBody(body);
  });
}

export function selectNext(by) {
  return enqueue(() => {
    const all = selectable();
    const index = all.findIndex((each) => same(each, state.selection));
    if (all.length) select(all.at(index < 0 ? Math.min(by, 0) : (index + by) % all.length));
  });
}
