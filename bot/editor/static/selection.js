// What is selected, and the edits that apply to it.

import { holdAt } from "./plan.js";
import { state, update } from "./state.js";

export const ofStep = (step) => (step ? { kind: "step", id: step.id } : null);
export const same = (a, b) => ["kind", "id", "name", "corner"].every((key) => a?.[key] === b?.[key]);

/** What the plan says of a selection: {title, point, movable, line, radius, step, body}, or null if it is gone. */
export function describe(selection = state.selection) {
  const { plan } = state;
  if (!plan || !selection) return null;
  const { kind, id, name, corner } = selection;
  if (kind === "start") return { title: "Start", point: plan.start, movable: true };
  if (kind === "step") {
    const step = plan.steps.find((each) => each.id === id);
    return step ? { ...step, title: `Line ${step.line}: ${step.text}`, step } : null;
  }
  if (kind === "place") {
    const point = new Map(Object.entries(plan.stages[state.stage]?.places ?? {})).get(name);
    return point ? { title: `Place ${name}`, point, movable: true } : null;
  }
  const body = plan.bodies.find((each) => each.name === name);
  if (!body?.route[corner]) return null;
  const title = body.route.length > 1 ? `Body ${name}, corner ${corner + 1}` : `Body ${name}`;
  return { title, point: body.route[corner], movable: true, line: body.line, radius: body.radius, body };
}

/** Selecting a step shows its stage, and the moment at which it starts. */
export function select(selection) {
  const step = describe(selection)?.step;
  const changes = { selection };
  if (step && !state.previewing && state.run.state !== "playing") {
    changes.stage = step.stage ?? state.stage;
    changes.time = step.at_ms ?? state.time;
  }
  update(changes);
}

export function seek(wanted) {
  const time = Math.max(0, Math.min(wanted, state.plan?.duration_ms ?? 0));
  update({ time, stage: holdAt(state.plan, time)?.stage ?? state.stage });
}

/** Everything that can be selected, in the order that the keys go through it. */
export function selectable() {
  const { plan } = state;
  if (!plan) return [];
  return [
    { kind: "start" },
    ...plan.steps.map(ofStep),
    ...Object.keys(plan.stages[state.stage]?.places ?? {}).map((name) => ({ kind: "place", name })),
    ...plan.bodies.flatMap(({ name, route }) => route.map((_, corner) => ({ kind: "body", name, corner }))),
  ];
}

export function moveEdit({ kind, id, name, corner }, from, to) {
  if (kind === "step") return { op: "move", step: id, from, to };
  if (kind === "body") return { op: "move-body", name, corner, to };
  return kind === "place" ? { op: "move-place", name, to } : { op: "move-start", to };
}
