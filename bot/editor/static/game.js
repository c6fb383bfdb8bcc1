// The Game view shows what the sensors see, live or on a frame that stands still.

import { request } from "./api.js";
import { useAsBackdrop } from "./backdrop.js";
import { $, decode, say } from "./dom.js";
import { closeFrames, startFrameFiles } from "./frame-files.js";
import { changeValue, endBox, isBoxing, showFrame, startMarking } from "./marking.js";
import { enqueue } from "./queue.js";
import { lightScreen } from "./screens.js";
import { state, update, watch } from "./state.js";
import { showValues, startValues } from "./values.js";

const EVERY_MS = 100;
const AFTER_TROUBLE_MS = 700;

let sensors;
let still = null; // the number of the frame that stands still, or null while the game is live
let recorded = null; // {frame, values}: what a journal says that its run read on a frame
let seen = {}; // the server's last answer, with its `picture`
let turn = 0; // an answer to an earlier turn is out of date
let timer;

const onStage = () => ({ text: state.plan?.text ?? "", stage: state.stage });

function hint() {
  if (seen.trouble) return seen.trouble;
  if (!seen.picture) {
    return sensors.length ? "The sensor shows no picture. Open a frame to point at." : "Open a frame, or start the editor with --sensor screen or --sensor camera.";
  }
  if (isBoxing()) return "Arrows move the box by a pixel, and Shift+arrows resize it.";
  return "Drag a box round something that the sequence should see. Scroll to zoom, and Shift+drag to pan.";
}

function show() {
  showValues(seen.values ?? [], recorded?.frame === seen.frame ? recorded?.values : null);
  say("game-hint", hint());
  $("game-hint").classList.toggle("trouble", Boolean(seen.trouble));
  $("freeze").ariaPressed = String(still !== null);
  say("freeze-label", still === null ? "Freeze" : "Go live");
  $("freeze-icon").setAttribute("href", still === null ? "#i-pause" : "#i-play");
  $("use-frame").disabled = !seen.picture;
  showFrame(seen);
  lightScreen(seen.trouble ? null : seen.screen);
}

async function look() {
  clearTimeout(timer);
  const own = ++turn;
  if (state.view !== "game" || (still === null && !sensors.length)) return show();
  let answer;
  try {
    answer = await request("look", { ...onStage(), frame: still, shown: seen.frame });
    const kept = answer.frame === seen.frame ? seen : {};
    answer.picture = answer.image ? await decode(answer.image) : kept.picture;
  } catch (error) {
    answer = { ...seen, values: [], trouble: error.message };
  }
  if (own !== turn) return;
  seen = answer;
  const point = seen.values.find((row) => "spot" in row)?.value;
  update({ readings: seen.values, stands: point ? { stage: state.stage, point } : state.stands });
  show();
  if (still === null) timer = setTimeout(look, seen.trouble ? AFTER_TROUBLE_MS : EVERY_MS);
}

function showStill(frame) {
  still = frame;
  show();
  return look();
}

/** Stops on the frame that is shown. Gives its number, and a function that goes back to how it was. */
function hold() {
  const before = still;
  if (before === null) showStill(seen.frame);
  return { frame: still, letGo: () => (before === null ? showStill(null) : show()) };
}

export function toggleFreeze() {
  if (!sensors.length) return;
  const isLive = still === null;
  endBox();
  closeFrames();
  showStill(isLive && seen.picture ? seen.frame : null);
}

async function showFile(data, isCropped, values) {
  endBox();
  recorded = { frame: await request("frame", { ...onStage(), data, is_cropped: isCropped }), values };
  await showStill(recorded.frame);
}

/** A message must not cover the game, so here it stands beside it. */
function showView() {
  document.body.dataset.view = state.view;
  $(state.view === "game" ? "side" : "views").append($("toast"));
  for (const view of ["stage", "game"]) $(`view-${view}`).ariaPressed = String(view === state.view);
  if (document.activeElement.matches("#stage, #frame")) $(state.view === "stage" ? "stage" : "frame").focus();
  if (state.view !== "game") endBox();
  look();
}

export function startGame(names) {
  sensors = names;
  startMarking(hold, () => say("game-hint", hint()));
  startValues(changeValue);
  startFrameFiles(showFile);
  $("freeze").hidden = !sensors.length;
  $("freeze").onclick = toggleFreeze;
  for (const view of ["stage", "game"]) $(`view-${view}`).onclick = () => update({ view });
  $("use-frame").onclick = () => {
    const { picture, corners } = seen;
    enqueue(() => useAsBackdrop(picture.src, corners));
  };
  watch(["view"], showView);
  watch(["plan", "stage"], () => still !== null && look());
  showView();
}
