// What is selected, which stays the same thing while the text changes.

import { holdAt } from "./plan.js";
import { enqueue } from "./queue.js";
import { isPlaying, state, update } from "./state.js";

export const ofStep = (step) => (step ? { kind: "step", id: step.id } : null);
export const same = (a, b) => ["kind", "id", "name", "index", "corner"].every((key) => a?.[key] === b?.[key]);

/** Whether the route starts on the stage shown. */
export const hasStart = () => state.stage === 0 && !state.plan.is_stage;

function describeBody(stage, { name, corner }) {
  const body = state.plan.bodies.find((each) => each.name === name);
  const fixed = stage?.fixed_bodies.find((each) => each.name === name);
  if (!body?.route[corner ?? 0]) return fixed ? { title: `Body ${name}`, touch: fixed.touch, fixed } : null;
  const title = body.route.length > 1 && corner !== null ? `Body ${name}, corner ${corner + 1}` : `Body ${name}`;
  return { title, point: body.route[corner ?? 0], movable: true, line: body.line, radius: body.radius, touch: body.touch, body };
}

function describeWall(stage, { index, corner }) {
  const wall = stage?.walls[index];
  if (!wall?.points[corner ?? 0]) return null;
  const isTrail = wall.kind === "trail";
  const title = `${isTrail ? "A trail" : `Wall ${index + 1}, a ${wall.kind}`}${corner === null ? "" : `, corner ${corner + 1}`}`;
  return { title, point: wall.points[corner ?? 0], movable: true, line: wall.line, radius: isTrail ? undefined : wall.radius, wall };
}

/** Gives a body as a whole. One that patrols also has corners to select. */
export const ofBody = ({ name, route = [] }) => ({ kind: "body", name, corner: route.length > 1 ? null : 0 });

/** Gives {title, point, movable, line, radius, touch, place} and the step, body, fixed body or wall, or null if it is gone. */
export function describe(selection = state.selection) {
  const { plan } = state;
  if (!plan || !selection) return null;
  const { kind, id, name } = selection;
  const stage = plan.stages[state.stage];
  if (kind === "start") return { title: "Start", point: plan.start, movable: true, place: plan.start_place, stage: 0 };
  if (kind === "step") {
    const step = plan.steps.find((each) => each.id === id);
    return step ? { ...step, title: `Line ${step.line}: ${step.text}`, step } : null;
  }
  if (kind === "place") {
    const point = new Map(Object.entries(stage?.places ?? {})).get(name);
    return point ? { title: `Place ${name}`, point, movable: true, place: name } : null;
  }
  return (kind === "wall" ? describeWall : describeBody)(stage, selection);
}

/** Gives what a selection in one plan is in a later one. That is nothing if there is any doubt. */
export function carried(selection, old, plan) {
  if (!selection || !old || !plan || old === plan) return selection;
  const wallsOf = ({ stages }) => stages[state.stage]?.walls.length;
  if (selection.kind === "wall") return wallsOf(old) === wallsOf(plan) ? selection : null;
  if (selection.kind !== "step") return selection;
  const index = old.steps.findIndex((step) => step.id === selection.id);
  const isLike = (step) => step?.text === old.steps[index]?.text;
  let step = old.steps.length === plan.steps.length && plan.steps[index];
  if (!step || !isLike(step)) {
    const [before, after] = [old, plan].map(({ steps }) => steps.filter(isLike));
    step = before.length === 1 && after.length === 1 ? after[0] : step;
  }
  return !step ? null : step.id === selection.id ? selection : ofStep(step);
}

/** Selecting a step shows its stage, and the moment at which it starts. */
export function select(selection) {
  const step = describe(selection)?.step;
  const changes = { selection };
  if (step && !state.previewing && !isPlaying()) {
    changes.stage = step.stage ?? state.stage;
    changes.time = step.at_ms ?? state.time;
  }
  update(changes);
}

/** Selects what is pointed at now, once the edits that were meant for the last selection are done. */
export function selectInTurn(selection, how = select) {
  const { plan } = state;
  return enqueue(() => how(carried(selection, plan, state.plan)));
}

/** What is selected on one stage must not be changed unseen from another. */
export function showStage(stage) {
  if (stage === state.stage) return;
  const chosen = describe();
  update({ stage, selection: chosen?.body || (chosen?.step && (state.previewing || isPlaying())) ? state.selection : null });
}

export function seek(wanted) {
  const time = Math.max(0, Math.min(wanted, state.plan?.duration_ms ?? 0));
  if (!isPlaying()) showStage(holdAt(state.plan, time)?.stage ?? state.stage);
  update({ time });
}

/** Gives everything on the stage shown that can be selected, in the order that the keys go through it. */
export function selectable() {
  const { plan, stage } = state;
  if (!plan) return [];
  const { places = {}, walls = [], fixed_bodies: fixed = [] } = plan.stages[stage] ?? {};
  return [
    ...(hasStart() ? [{ kind: "start" }] : []),
    ...plan.steps.filter((step) => step.stage === stage).map(ofStep),
    ...Object.keys(places).map((name) => ({ kind: "place", name })),
    ...[...plan.bodies, ...fixed].flatMap(({ name, route = [0] }) => [...(route.length > 1 ? [null] : []), ...route.keys()].map((corner) => ({ kind: "body", name, corner }))),
    ...walls.flatMap(({ points }, index) => [null, ...points.keys()].map((corner) => ({ kind: "wall", index, corner }))),
  ];
}
