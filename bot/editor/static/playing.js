// Moves the playhead: as a preview on the page, or along with a run on the pad.

import { page, request } from "./api.js";
import { $, say, toast } from "./dom.js";
import { enqueue } from "./file.js";
import { describe, seek } from "./selection.js";
import { state, update, watch } from "./state.js";

const MOST_AHEAD_MS = 250; // how far the playhead may run on from the last news of a run

let pad, frame;
let heardAt = 0;

export const isPlaying = () => state.run.state === "playing";
const send = (name) => request(name, {}).catch((error) => toast(error.message));

// Stopping never waits in the queue.
export const stop = () => send("stop");

export function play() {
  update({ previewing: false });
  if (document.activeElement === $("text")) $("stage").focus(); // or Enter, at a wait for it, would be typed
  return enqueue(async () => {
    if (isPlaying()) return;
    const { line, column } = describe()?.step ?? {};
    update({ rehearsing: true });
    await request("play", { text: state.text, line, column, at_ms: state.selection?.at, page })
      .finally(() => update({ rehearsing: false }));
  });
}

export function togglePreview() {
  if (isPlaying() || !state.plan) return;
  if (!state.previewing && state.time >= state.plan.duration_ms) seek(0);
  update({ previewing: !state.previewing });
}

function animate(last = performance.now()) {
  cancelAnimationFrame(frame);
  if (!state.previewing && !isPlaying()) return;
  frame = requestAnimationFrame(() => {
    const now = performance.now();
    if (isPlaying()) {
      const { at_ms: at, status, awaits_enter: waits } = state.run;
      seek((at ?? 0) + (status || waits ? 0 : Math.min(now - heardAt, MOST_AHEAD_MS)));
    } else {
      seek(state.time + now - last);
      if (state.time >= (state.plan?.duration_ms ?? 0)) update({ previewing: false });
    }
    animate(now);
  });
}

export function noticeRun(run) {
  if (JSON.stringify(run) === JSON.stringify(state.run)) return;
  heardAt = performance.now();
  if (isPlaying() && run.state !== "playing" && run.at_ms) seek(run.at_ms);
  say("report-text", run.report ?? "");
  $("report").hidden = run.state === "playing" || !run.report;
  update({ run, previewing: state.previewing && run.state !== "playing" });
}

function show() {
  const { run, previewing, plan, faults, rehearsing, offline, selection } = state;
  const step = describe()?.step;
  const status = { playing: run.status || `Playing on ${pad}`, failed: `The run on ${pad} failed` }[run.state];
  say("run-status", rehearsing ? "Checking the plan" : (status ?? `Pad: ${pad}`));
  const again = step && selection.at > step.at_ms + 0.001 ? ` at ${(selection.at / 1000).toFixed(1)} s` : "";
  say("play-label", step ? `Play from line ${step.line}${again}` : "Play from the start");
  $("play").hidden = isPlaying();
  $("play").disabled = !plan || rehearsing || offline || faults.some((fault) => !fault.warning);
  $("stop").hidden = !isPlaying();
  const waits = isPlaying() && run.awaits_enter;
  const began = waits && $("enter").hidden;
  $("enter").hidden = !waits;
  if (began && document.activeElement !== $("text")) $("enter").focus(); // so that Enter goes on, as the status says
  $("preview").disabled = isPlaying() || !plan;
  $("preview").ariaPressed = String(previewing);
  $("preview-icon").setAttribute("href", previewing ? "#i-pause" : "#i-play");
}

export function startPlaying(padName) {
  pad = padName;
  watch(["run", "previewing", "selection", "faults", "rehearsing", "offline"], show);
  watch(["run", "previewing"], animate);
  show();
  $("play").onclick = play;
  $("stop").onclick = stop;
  $("enter").onclick = () => send("enter");
  $("preview").onclick = togglePreview;
  $("close-report").onclick = () => ($("report").hidden = true);
}
