// A stage's picture is kept on disk under a key. For a stage that is written in a warp, that is its name or its number,
// and an edit can change either. So each such stage has a slot that it keeps through edits, and that knows the key
// under which its picture is now. The files are renamed once the text is saved.

import { difference } from "./dom.js";
import { offsetIn } from "./plan.js";
import { state } from "./state.js";

const slots = []; // each is {key, mark, at}: its stage's own text, and the offset of that, or null once it is gone
let present = new Map(); // from a stage's index to its slot
let followed = ""; // the text that the offsets are in

function usualKey({ file, name }, index) {
  const words = (file?.replace(/\.ya?ml$/i, "") ?? name).toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [index + 1];
  return [...words.join("-")].slice(-40).join("");
}

const spareKey = () => `unsaved-${crypto.randomUUID().slice(0, 8)}`;
const isNumber = (key) => /^\d+$/.test(key);
const isSound = () => !state.stale && !state.faults.some((fault) => !fault.warning);

/** A picture under the plain key is the first stage's in any case. */
export function slotOf(index, hasPlain) {
  const stage = state.plan?.stages[index];
  if (!stage || (!index && (!stage.file || hasPlain))) return { key: "" };
  return present.get(index) ?? { key: usualKey(stage, index) };
}

function stagesInWarps({ stages, steps, text }) {
  const found = stages.flatMap((stage, index) => (index && stage.written_at ? [{ stage, index }] : []));
  const lines = found.length ? text.split("\n") : [];
  let start = 0;
  const starts = lines.map((line) => (start += line.length + 1) - line.length - 1);
  const offsetOf = (line, column) => starts[line - 1] + offsetIn(lines[line - 1], column);
  return found.map(({ stage, index }) => {
    const [line, column] = stage.written_at;
    const next = steps.findIndex((step) => step.line > line || (step.line === line && step.column > column));
    const [at, end] = [offsetOf(line, column), next < 0 ? text.length : offsetOf(steps[next].line, steps[next].column)];
    const own = text.slice(at, end).replace(/\n\S[^]*/, "").replace(/[\s,\]}-]+$/, "");
    return { index, at, key: usualKey(stage, index), mark: `${steps.at(next < 0 ? -1 : next - 1)?.text} ${own}` };
  });
}

/** Finds each stage's slot again after an edit. A fault may hide a stage for a moment, so such a plan is not remembered. */
export function followStages() {
  if (!state.plan) return;
  const stages = stagesInWarps(state.plan);
  const { from, to, insert } = difference(followed, slots.length ? state.plan.text : followed);
  const moved = ({ at }) => (at === null || (from < at && at < to) ? null : at <= from && !(at === to && insert.includes("\n")) ? at : at + insert.length - to + from);
  const isTheOnly = (list, mark) => list.filter((each) => each.mark === mark).length === 1;
  const found = new Map();
  const free = (list) => list.filter((slot) => ![...found.values()].includes(slot));
  const waiting = () => stages.filter(({ index }) => !found.has(index));
  const left = () => free(slots.filter(({ at }) => at !== null));
  for (const fits of [
    (stage, slot) => slot.mark === stage.mark && isTheOnly(stages, stage.mark) && isTheOnly(slots, stage.mark),
    (stage, slot) => moved(slot) === stage.at,
    (stage, slot) => slot.mark === stage.mark || (slot.key === stage.key && !isNumber(slot.key)),
    (stage, slot) => slot === left()[0] && left().length === waiting().length,
  ]) {
    for (const stage of waiting()) {
      const slot = free(slots).find((each) => fits(stage, each));
      if (slot) found.set(stage.index, slot);
    }
  }
  for (const { index, key } of waiting()) found.set(index, { key: isNumber(key) && slots.some((slot) => slot.key === key) ? spareKey() : key });
  present = found;
  if (!isSound() && slots.length) return;
  followed = state.plan.text;
  for (const slot of slots) slot.at = null;
  for (const { index, at, mark } of stages) {
    if (!slots.includes(found.get(index))) slots.push(found.get(index));
    Object.assign(found.get(index), { at, mark });
  }
}

const written = new Map(); // from a stage's index and looks to the slot that it last had in a warp

/** Gives each stage that was in a warp and is now in a file, as the slots {from, to}. It is told by its looks. */
export function movedIntoFiles() {
  if (!state.plan || !isSound()) return [];
  return state.plan.stages.flatMap(({ file, size, origin, places, walls }, index) => {
    const looks = JSON.stringify([index, size, origin, places, walls.map(({ points }) => points)]);
    const from = written.get(looks);
    if (present.has(index)) written.set(looks, present.get(index));
    if (!file || !from || [...present.values()].includes(from)) return [];
    written.delete(looks);
    return [{ from, to: slotOf(index) }];
  });
}

/** Gives the renamings that the saved text needs, each as {slot, to, movedTo}. `to` is null where a stage is gone. */
export function wantedMoves() {
  if (!isSound() || state.plan?.text !== state.savedText) return [];
  const usual = new Map([...present].map(([index, slot]) => [slot, usualKey(state.plan.stages[index], index)]));
  const isShared = (slot) => [...usual].some(([other, key]) => other !== slot && key === usual.get(slot));
  const isInTheWay = ({ key }) => isNumber(key) || [...usual.values()].includes(key);
  return slots
    .filter((slot) => (usual.has(slot) ? slot.key !== usual.get(slot) && !isShared(slot) : isInTheWay(slot)))
    .map((slot) => ({ slot, to: usual.get(slot) ?? null, movedTo: (key) => (slot.key = key ?? spareKey()) }));
}
