// The text's life: loading, planning, editing, undoing and saving. Requests go one at a time, in order.

import { hotline, request } from "./api.js";
import { $, ask, say, toast } from "./dom.js";
import { withNamedHolds } from "./plan.js";
import { describe, select } from "./selection.js";
import { state, update, watch } from "./state.js";

const TYPING_PAUSE_MS = 120;
const UNDO_PAUSE_MS = 800;
const UNDO_DEPTH = 500;

const requestEdit = hotline("edit");
const past = [];
const future = [];
let revision, exists, plannedText, name, lastGesture, typingTimer;
let typedAt = -Infinity;
let tail = Promise.resolve();
let jobs = 0;

export function enqueue(job) {
  jobs += 1;
  document.body.ariaBusy = "true";
  tail = tail
    .then(job)
    .catch((error) => toast(error.message))
    .finally(() => (document.body.ariaBusy = String(--jobs > 0)));
  return tail;
}

/** Changes that share a `gesture` are undone together. */
function remember(text, gesture) {
  if (text === state.text) return;
  if (!gesture || gesture !== lastGesture) mark();
  lastGesture = gesture;
}

function mark(putBack) {
  past.push({ text: state.text, selection: state.selection, putBack });
  if (past.length > UNDO_DEPTH) past.shift();
  future.length = 0;
}

/** For a change outside the text. `putBack` undoes it, and gives what redoes it. */
export function rememberAside(putBack) {
  mark(putBack);
  lastGesture = null;
  showStatus();
}

function show(text, view) {
  plannedText = text;
  const blank = !text.trim();
  const plan = view.plan ? withNamedHolds(view.plan) : blank ? null : state.plan;
  update({
    text,
    plan,
    faults: blank ? [] : view.faults,
    stale: !view.plan && !blank,
    stage: plan?.stages[state.stage] ? state.stage : 0,
    time: Math.min(state.time, plan?.duration_ms ?? 0),
  });
}

async function plan() {
  const { text } = state;
  if (text === plannedText) return;
  const view = await request("plan", { text });
  if (text === state.text) show(text, view);
}

export function planAgain() {
  return enqueue(() => {
    plannedText = undefined;
    return plan();
  });
}

export function type(text) {
  if (performance.now() - typedAt > UNDO_PAUSE_MS && lastGesture === "typing") lastGesture = null;
  typedAt = performance.now();
  remember(text, "typing");
  update({ text });
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => enqueue(plan), TYPING_PAUSE_MS);
}

/** Gives the new text. */
async function apply(text, change, gesture) {
  const before = state.text;
  const bodies = new Set(state.plan?.bodies.map((body) => body.name));
  const answer = await requestEdit({ text, edit: change });
  if (state.text !== before) return null; // What was typed meanwhile wins.
  remember(answer.text, gesture);
  show(answer.text, answer.view);
  const added = change.op === "add-body" && state.plan?.bodies.find((body) => !bodies.has(body.name));
  if (added) select({ kind: "body", name: added.name, corner: 0 });
  else if (answer.select) select({ kind: "step", id: answer.select });
  else if (change.op.startsWith("delete") || !describe()) select(null);
  return answer.text;
}

async function planOrRefuse() {
  await plan();
  if (state.stale) throw new Error("Mend the fault in the text first.");
}

/** `make` is called when the edits before it are done, so it sees their plan. It may give nothing. */
export function edit(make) {
  return enqueue(async () => {
    await planOrRefuse();
    const change = make();
    if (change) await apply(state.text, change);
  });
}

/**
 * Each edit of a drag is made to the text as it was at the start. Only the newest one waits its turn.
 * The drag is over once anything else has changed the text.
 */
export function beginDrag() {
  const gesture = Symbol("drag");
  let base, own, waiting;
  enqueue(async () => {
    await planOrRefuse();
    base = own = state.text;
    await requestEdit({ text: base, edit: null });
  });
  function send(change) {
    const queued = waiting;
    waiting = change;
    if (queued) return;
    enqueue(async () => {
      const newest = waiting;
      waiting = null;
      if (state.text === own) own = await apply(base, newest, gesture);
    });
  }
  return { send, cancel: () => enqueue(() => lastGesture === gesture && travel(past, [])) };
}

async function travel(from, to) {
  if (!from.length) return;
  const { putBack, ...earlier } = from.pop();
  to.push({ text: state.text, selection: state.selection, putBack: putBack && (await putBack()) });
  lastGesture = null;
  update(earlier);
  showStatus();
  await plan();
}

export const undo = () => enqueue(() => travel(past, future));
export const redo = () => enqueue(() => travel(future, past));

function adopt(file) {
  ({ revision, exists } = file);
  $("outside").hidden = true;
  remember(file.text);
  // A step goes by its line, which may now be another's.
  const moved = state.selection?.kind === "step" && file.text !== state.text;
  update({ text: file.text, savedText: file.text, selection: moved ? null : state.selection });
  showStatus();
  return plan();
}

async function write(over) {
  const { text } = state;
  try {
    ({ revision } = await request("save", { text, revision: over }));
    $("outside").hidden = true;
    exists = true;
    update({ savedText: text });
    showStatus();
  } catch (error) {
    if (error.status !== 409) throw error;
    const choice = await ask("conflict");
    if (choice === "overwrite") await write(error.answer.revision);
    if (choice === "load") await adopt(await request("file"));
  }
}

export const save = () => enqueue(() => write(revision));

export function noticeRevision(seen) {
  return enqueue(async () => {
    if (seen === revision) return;
    const file = await request("file");
    if (file.revision === revision) return;
    if (!file.exists) {
      ({ revision, exists } = file);
      showStatus();
    } else if (state.text === state.savedText || state.text === file.text) await adopt(file);
    else $("outside").hidden = false;
  });
}

const isUnsaved = () => state.text !== state.savedText || (!exists && state.text !== "");

function showStatus() {
  const unsaved = isUnsaved();
  const title = `${unsaved ? "• " : ""}${name} – Waypad`;
  if (document.title !== title) document.title = title;
  const gone = !exists && state.savedText;
  say("saved", gone ? "Deleted or moved on disk" : unsaved ? "Unsaved changes" : exists ? "Saved" : "New file");
  $("saved").classList.toggle("unsaved", unsaved);
  $("undo").disabled = !past.length;
  $("redo").disabled = !future.length;
}

export async function openFile(file) {
  ({ name, revision, exists } = file);
  say("name", name);
  say("encoding", file.encoding);
  update({ text: file.text, savedText: file.text });
  watch(["text"], showStatus);
  showStatus();
  $("save").onclick = save;
  $("undo").onclick = undo;
  $("redo").onclick = redo;
  $("outside-load").onclick = () => enqueue(async () => adopt(await request("file")));
  $("outside-keep").onclick = () => ($("outside").hidden = true);
  addEventListener("beforeunload", (event) => {
    if (isUnsaved()) event.preventDefault();
  });
  await plan();
}
