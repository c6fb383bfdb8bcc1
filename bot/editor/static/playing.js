// Moving the playhead: as a preview on the page, or along with a run on the pad.

import { page, request } from "./api.js";
import { $, say, toast } from "./dom.js";
import { planOrRefuse } from "./editing.js";
import { holdAt, stepAt } from "./plan.js";
import { enqueue } from "./queue.js";
import { describe, seek, showStage } from "./selection.js";
import { isBusy, isPlaying, state, update, watch } from "./state.js";
import { followCaret, placesSince } from "./text.js";

const MOST_AHEAD_MS = 250; // how far the playhead may run on from the last news of a run
const LONGEST_TRAIL = 6000; // five minutes of walking

let pad, frame;
let heardAt = 0;
let awaited = 0; // the number of the run that has been started here. Until there is news of it, the page is rehearsing
let played = null; // {text, stages, placeNow}: what this page last had played, and where a place in that text is now

const send = (name) => request(name, {}).catch((error) => toast(error.message));

// Calls that never wait in the queue.
export const stop = () => send("stop");
export const goOn = () => send("enter");

export function play() {
  update({ previewing: false });
  return enqueue(async () => {
    if (isBusy()) return;
    await planOrRefuse();
    followCaret();
    const { line, column } = describe()?.step ?? {};
    played = { text: state.text, stages: state.plan?.stages.length, placeNow: placesSince() };
    update({ rehearsing: true, trail: [] });
    awaited = Infinity;
    try {
      awaited = await request("play", { text: played.text, line, column, at_ms: state.selection?.at, page });
    } catch (error) {
      awaited = 0;
      throw error;
    } finally {
      update({ rehearsing: state.run.number < awaited });
    }
  });
}

export function togglePreview() {
  if (isPlaying() || !state.plan) return;
  if (!state.previewing && state.time >= state.plan.duration_ms) seek(0);
  update({ previewing: !state.previewing });
}

/** The plan's time is the run's only while the two agree. Otherwise the playhead rests on the step that is playing. */
function followRun(run, aheadMs) {
  const { plan } = state;
  const place = run.line && played?.placeNow(run.line, run.column);
  const step = place && stepAt(plan, place.line, place.column);
  const isInPlan = plan?.text === played?.text && run.at_ms <= plan?.duration_ms;
  const agrees = isInPlan && (!run.line || run.awaits_enter || [0, -1].some((by) => holdAt(plan, run.at_ms + by)?.step === step));
  update({ runLine: place?.line ?? null });
  if (plan?.stages[run.stage] && plan.stages.length === played?.stages) showStage(run.stage);
  seek(agrees ? run.at_ms + aheadMs : (step?.at_ms ?? state.time));
}

function animate(last = performance.now()) {
  cancelAnimationFrame(frame);
  if (!state.previewing && !isPlaying()) return;
  frame = requestAnimationFrame(() => {
    const now = performance.now();
    if (isPlaying()) followRun(state.run, state.run.status ? 0 : Math.min(now - heardAt, MOST_AHEAD_MS));
    else {
      seek(state.time + now - last);
      if (state.time >= (state.plan?.duration_ms ?? 0)) update({ previewing: false });
    }
    animate(now);
  });
}

function trailWith({ stage, position: point }) {
  const last = state.trail.at(-1);
  if (point === undefined || (last?.stage === stage && String(last.point) === String(point))) return state.trail;
  return [...state.trail.slice(1 - LONGEST_TRAIL), { stage, point }];
}

export function noticeRun(run) {
  if (JSON.stringify(run) === JSON.stringify(state.run)) return;
  heardAt = performance.now();
  if (isPlaying() && run.state !== "playing" && run.at_ms) followRun(run, 0);
  $("report").hidden = !["done", "failed"].includes(run.state) || !run.report;
  update({ run, rehearsing: state.rehearsing && run.number < awaited, trail: trailWith(run), previewing: state.previewing && run.state !== "playing" });
}

/** The line to carry on from moves with the edits that were made since Play. */
function showReport() {
  const { report = "", line, column } = state.run;
  const lineNow = (line && played?.placeNow(line, column)?.line) ?? line;
  say("report-text", report.replace(/\d+(?= and press Play\.$)/m, lineNow));
}

function show() {
  const { run, previewing, plan, faults, rehearsing, offline, selection } = state;
  const step = describe()?.step;
  const status = { playing: run.status || `Playing on ${pad}`, recording: run.status || "Recording", failed: "walk" in run ? "The recording failed" : "The run failed" }[run.state];
  say("run-status", rehearsing ? "Checking the plan" : (status ?? `Pad: ${pad}`));
  const again = step && selection.at > step.at_ms + 0.001 ? ` at ${(selection.at / 1000).toFixed(1)} s` : "";
  say("play-label", step ? `Play from line ${step.line}${again}` : "Play from the start");
  // Neither ever takes the other's place, so a second click cannot undo the first.
  $("play").disabled = isBusy() || !plan || rehearsing || offline || faults.some((fault) => !fault.warning);
  $("stop").disabled = !isBusy();
  $("run-status").title = $("run-status").textContent;
  document.body.classList.toggle("recording", run.state === "recording");
  say("record-status", run.state === "recording" ? status : "");
  $("enter").hidden = !(isPlaying() && run.awaits_enter);
  $("preview").disabled = isPlaying() || !plan;
  $("preview").ariaPressed = String(previewing);
  $("preview-icon").setAttribute("href", previewing ? "#i-pause" : "#i-play");
}

export function startPlaying(padName) {
  pad = padName === "sim" ? "sim, which no game sees" : padName;
  watch(["run", "previewing", "selection", "faults", "rehearsing", "offline"], show);
  watch(["run", "previewing"], animate);
  watch(["run", "plan"], showReport);
  show();
  $("play").onclick = ({ detail }) => detail < 2 && play();
  $("enter").onclick = ({ detail }) => detail < 2 && goOn();
  $("stop").onclick = stop;
  $("preview").onclick = togglePreview;
  $("close-report").onclick = () => {
    $("report").hidden = true;
    update({ trail: [] });
  };
}
