// Dragging a press along the timeline, or its end. The text changes when the pointer lets go.

import { toast } from "./dom.js";
import { edit } from "./editing.js";
import { unitMs } from "./lanes.js";
import { holdAt } from "./plan.js";
import { enqueue } from "./queue.js";
import { carried, describe, ofStep } from "./selection.js";
import { state, update } from "./state.js";
import { pixelsPerMs } from "./time-axis.js";

const END = 5; // pixels from a press's end that grab the end
const SLACK = 3;
const INSTANT = 0.01;

let held = null;

/** Gives the step that has the button down at a time in a span. A walk's own directions have none. */
function ownerOf(lane, span, time) {
  const { presses, steps, instead } = state.plan;
  const named = presses.filter(({ lanes }) => lanes.includes(lane.name));
  const press = named.findLast(({ at_ms: at, word }) => at <= time + INSTANT && word !== "release");
  if (!press) return null;
  const [step, playing] = [steps[press.step], holdAt(state.plan, time)?.step];
  if (press.word !== "press") return playing === step || instead[step.id] === playing?.id ? { step, at: press.at_ms } : null;
  if (lane.spans.find(({ end }) => end > press.at_ms + INSTANT) !== span) return null;
  const release = named.findLast(({ at_ms: at, word }) => word === "release" && span.at < at + INSTANT && at <= span.end + INSTANT);
  return { step, at: press.at_ms, release: release && steps[release.step], lasts: true };
}

/** Gives {step, at, release, lane, span, isEnd} for the press at a time in a lane, or null. */
export function pressAt(lane, time) {
  const reach = END / pixelsPerMs();
  const span = lane.spans.find(({ at, end }) => at <= time && time < end) ?? lane.spans.find(({ end }) => end <= time && time < end + reach);
  if (!span) return null;
  const isEnd = time > span.end - Math.min(reach, (span.end - span.at) / 3);
  const owner = ownerOf(lane, span, isEnd ? span.end - 10 * INSTANT : time);
  return owner && { ...owner, lane: lane.name, span, isEnd };
}

function snapMs(isFine) {
  return state.unit === "beats" && !isFine ? unitMs() / 4 : (unitMs("frames") ?? 10);
}

const timing = (op, step, byMs) => ({ op, step: step.id, by_ms: byMs, rate: state.plan.rate, tempo: state.plan.tempo, in_beats: state.unit === "beats" });

export function beginPull(press, event) {
  held = { ...press, plan: state.plan, left: event.clientX, byMs: 0 };
}

export const isPulling = () => Boolean(held);

/** Gives whether a press is being dragged. */
export function pull(event) {
  if (!held) return false;
  const { lane, span, isEnd, left } = held;
  const snap = snapMs(event.altKey);
  held.byMs = Math.abs(event.clientX - left) > SLACK ? Math.round((event.clientX - left) / pixelsPerMs() / snap) * snap : 0;
  update({ pulled: { lane, at: span.at + (isEnd ? 0 : held.byMs), end: Math.max(span.end + held.byMs, isEnd ? span.at : -Infinity) } });
  return true;
}

/** Gives whether there was a drag to take back. */
export function cancelPull() {
  const was = Boolean(held);
  held = null;
  update({ pulled: null });
  return was;
}

export function endPull() {
  if (!held?.byMs) return cancelPull();
  const { plan, isEnd, lasts, byMs, step: first, release: last } = held;
  held = null;
  edit(() => {
    const [step, release] = [first, last].map((each) => describe(carried(ofStep(each), plan, state.plan))?.step);
    if (!step) return null;
    if (!lasts) return timing(isEnd ? "stretch" : "shift", step, byMs);
    if (isEnd) return release ? timing("shift", release, byMs) : toast("Nothing releases this press. Add a release step to end it.");
    const isLater = release && state.plan.steps.indexOf(release) > state.plan.steps.indexOf(step);
    return { ...timing("shift", step, byMs), release: isLater ? release.id : null };
  });
  return enqueue(() => held || update({ pulled: null }));
}

export function retimeSelected(op, way) {
  return edit(() => {
    const step = describe()?.step;
    const isPress = step && state.plan.presses.some((press) => state.plan.steps[press.step] === step);
    return isPress && timing(op, step, way * snapMs(false));
  });
}
