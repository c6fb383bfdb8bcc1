// What differs between two plans, so that undoing a change can show it and select it.

import { carried, ofBody, ofStep, same } from "./selection.js";

/** Gives each thing that can be selected as {stage, selection, looks}, in lists within which the order counts. */
function thingsOf(plan) {
  const lines = plan.text.split("\n");
  const thing = (stage, selection, ...looks) => ({ stage, selection, looks: JSON.stringify(looks) });
  const body = (stage) => (each) => thing(stage, ofBody(each), each.name, each.route, each.points, each.radius, each.touch);
  const ownLine = ({ line }, index) => ([-1, 1].some((by) => plan.steps[index + by]?.line === line) ? "" : lines[line - 1]);
  return [
    plan.bodies.map(body(null)),
    [thing(0, { kind: "start" }, plan.start_place ?? plan.start)],
    plan.steps.map((step, index) => ({ ...thing(step.stage, ofStep(step), step.text, ownLine(step, index)), isPause: !step.point })),
    ...plan.stages.flatMap(({ places, walls, fixed_bodies: bodies, size, origin, map, map_bounds: bounds }, stage) => [
      Object.entries(places).map(([name, point]) => thing(stage, { kind: "place", name }, name, point)),
      walls.map(({ points, radius }, index) => thing(stage, { kind: "wall", index, corner: null }, points, radius)),
      bodies.map(body(stage)),
      [thing(stage, null, size, origin, map, bounds)],
    ]),
  ];
}

/** Gives the things of a list that are new or changed. Where some have only gone, it gives one with no selection. */
function changedIn(list, old = []) {
  const most = Math.min(list.length, old.length);
  let [head, tail] = [0, 0];
  while (head < most && list[head].looks === old[head].looks) head++;
  while (tail < most - head && list.at(-1 - tail).looks === old.at(-1 - tail).looks) tail++;
  const [middle, before] = [list, old].map((each) => each.slice(head, each.length - tail));
  const changed = middle.filter(({ looks }, index) => looks !== before[index]?.looks);
  return changed.length ? changed : before.slice(0, 1).map((gone) => ({ ...gone, selection: null }));
}

/** Whether a selection is of a changed thing. A step also changes with its place, and a press with the wait before it. */
function isOf(selection, thing, old, plan) {
  if (same({ ...selection, corner: 0 }, { ...thing.selection, corner: 0 })) return true;
  const step = selection.kind === "step" && plan.steps.find(({ id }) => id === selection.id);
  if (thing.selection?.kind === "place") return (step ? step.place : selection.kind === "start" && plan.start_place) === thing.selection.name;
  const before = step && old.steps.find(({ id }) => id === carried(selection, plan, old)?.id);
  return Boolean(before) && before.at_ms !== step.at_ms && isPress(step, plan) && thing.isPause;
}

const isPress = (step, plan) => plan.presses.some((press) => plan.steps[press.step] === step);

/** Gives the {stage, selection} to show. Of several changes, one on the `likely` stage goes first, and one of the `guesses`. */
export function whatChanged(old, plan, likely, guesses) {
  const fallback = Math.min(likely, (plan?.stages.length ?? 1) - 1);
  if (!old || !plan || old === plan) return { stage: fallback, selection: null };
  const before = thingsOf(old);
  const all = thingsOf(plan).flatMap((list, index) => changedIn(list, before[index]));
  const here = all.filter(({ stage }) => (stage ?? likely) === likely);
  const changed = here.length ? here : all;
  const guess = here.length && guesses.find((each) => each && here.some((thing) => isOf(each, thing, old, plan)));
  const first = changed.find(({ selection }) => selection?.kind === "place") ?? changed.find(({ selection }) => selection) ?? changed[0];
  return { stage: Math.min(first?.stage ?? fallback, plan.stages.length - 1), selection: guess || (first?.selection ?? null) };
}
