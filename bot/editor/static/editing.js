// Changing the text, by typing, by a gesture or by the history, and keeping the plan in step with it.

import { hotline, request } from "./api.js";
import { whatChanged } from "./changes.js";
import { toast } from "./dom.js";
import { forget, remember, travel } from "./history.js";
import { withNamedHolds } from "./plan.js";
import { enqueue } from "./queue.js";
import { carried, describe, select } from "./selection.js";
import { state, update } from "./state.js";

const TYPING_PAUSE_MS = 120;
const UNDO_PAUSE_MS = 800;

const requestEdit = hotline("edit");
let plannedText, typing, typingTimer, keyGesture;
let typedAt = -Infinity;

function show(text, view) {
  plannedText = text;
  const blank = !text.trim();
  const plan = view.plan ? { ...withNamedHolds(view.plan), text } : blank ? null : state.plan;
  update({
    text,
    plan,
    selection: carried(state.selection, state.plan, plan),
    faults: blank ? [] : view.faults,
    stale: !view.plan && !blank,
    stage: plan?.stages[state.stage] ? state.stage : 0,
    time: Math.min(state.time, plan?.duration_ms ?? 0),
  });
}

/** Brings the plan up to date. With `anew`, a stage file may have changed. */
export async function plan(anew = false) {
  const { text } = state;
  if (text === plannedText && !anew) return;
  const view = await request("plan", { text });
  if (text === state.text) show(text, view);
}

export async function planOrRefuse() {
  await plan();
  if (state.stale) throw new Error("Mend the fault in the text first.");
}

export function setText(text, gesture, aside) {
  if (text !== state.text) remember(gesture, aside);
  update({ text });
}

export function type(text) {
  if (performance.now() - typedAt > UNDO_PAUSE_MS) typing = Symbol("typing");
  typedAt = performance.now();
  setText(text, typing);
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => enqueue(plan), TYPING_PAUSE_MS);
}

/** Gives the new text. */
async function apply(text, change, gesture) {
  const before = state.text;
  const bodies = new Set(state.plan?.bodies.map((body) => body.name));
  const answer = await requestEdit({ text, edit: change });
  if (state.text !== before) return null; // What was typed meanwhile wins.
  if (answer.text !== before) remember(gesture);
  show(answer.text, answer.view);
  const added = change.op === "add-body" && state.plan?.bodies.find((body) => !bodies.has(body.name));
  if (added) select({ kind: "body", name: added.name, corner: 0 });
  else if (answer.select) select({ kind: "step", id: answer.select });
  else if (change.op.startsWith("delete") || !describe()) select(null);
  return answer.text;
}

/** The edits that `act` makes are undone together with those of the same key while it stays down. */
export function asOneKey(isRepeat, act) {
  keyGesture = { symbol: (isRepeat && keyGesture?.symbol) || Symbol("key"), isDown: true };
  try {
    act();
  } finally {
    keyGesture.isDown = false;
  }
}

/** Makes a change: an edit of the text, or a function of the gesture that makes one of its own. */
export const carryOut = (change, gesture) => (typeof change === "function" ? change(gesture) : apply(state.text, change, gesture));

/** `make` is called when the edits before it are done, so it sees their plan. It gives a change, or nothing. */
export function edit(make) {
  const gesture = keyGesture?.isDown ? keyGesture.symbol : null;
  return enqueue(async () => {
    await planOrRefuse();
    const change = make();
    if (change) await carryOut(change, gesture ?? Symbol("edit"));
  });
}

/**
 * Each edit of a drag is made to the text as it was at the start, and to what was then selected.
 * Only the newest one waits its turn. The drag is over once anything else has changed the text.
 */
export function beginDrag() {
  const gesture = Symbol("drag");
  let base, own, held, waiting;
  enqueue(async () => {
    await planOrRefuse();
    if (!describe()) return;
    [base, own, held] = [state.text, state.text, { ...describe(), selection: state.selection }];
    await requestEdit({ text: base, edit: null });
  });
  function send(make) {
    const queued = waiting;
    waiting = make;
    if (queued) return;
    enqueue(async () => {
      const newest = waiting;
      waiting = null;
      if (state.text === own) own = await apply(base, newest(held), gesture);
    });
  }
  return { send, cancel: () => enqueue(() => restore(forget(gesture))) };
}

/** With `isShown`, the page turns to what changes, and selects it. */
async function restore(entry, isShown = false) {
  if (!entry) return;
  const { plan: old, selection: last } = state;
  update({ text: entry.text });
  await plan(Boolean(entry.opposites?.length));
  if (state.text !== entry.text) return;
  if (!isShown) return update({ selection: entry.selection, undone: {} });
  const { stage, selection } = whatChanged(old, state.plan, entry.stage, [entry.selection, carried(last, old, state.plan)]);
  update({ stage, view: entry.view, selection: null, previewing: false, pins: [], tool: state.tool === "line-up" ? "route" : state.tool });
  select(selection);
  update({ undone: {} });
}

export const undo = () => enqueue(async () => restore(await travel("back"), true));
export const redo = () => enqueue(async () => restore(await travel("on"), true));
