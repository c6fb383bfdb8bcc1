// The Game view shows what the sensors see, live or on a frame that stands still, with each value and its score.

import { request } from "./api.js";
import { useAsBackdrop } from "./backdrop.js";
import { $, asDataUrl, decode, element, say, tidy, toast } from "./dom.js";
import { showFrame, startMarking } from "./marking.js";
import { enqueue } from "./queue.js";
import { lightScreen } from "./screens.js";
import { state, update, watch } from "./state.js";

const EVERY_MS = 100;
const AFTER_TROUBLE_MS = 700;
const LARGEST_FILE = 64 * 2 ** 20;
const JOURNAL_FRAME = /^\d{7}\.jpg$/;

let sensors;
let still = null; // the number of the frame that stands still, or null while the game is live
let seen = {}; // the server's last answer, with its `picture`
let files = []; // each is {file, isCropped}
let turn = 0; // an answer to an earlier turn is out of date
let timer;

const onStage = () => ({ text: state.plan?.text ?? "", stage: state.stage });
const figure = (value) => (value === null || value === undefined ? "unknown" : [value].flat().map((each) => tidy(Number(each.toFixed(3)))).join(", "));

/** The bar is the score, and its notch the least that counts. A score in levels comes with what it `measures`. */
function gauge({ score, likeness, tolerance, measures }) {
  if (score === null || score === undefined) return "";
  if (measures) return element("span", "figure", `${measures} ${Math.round(score)}${tolerance === null ? "" : `\ntolerance ${tolerance}`}`);
  if (!likeness) return element("span", "figure", `score ${score.toFixed(2)}`);
  const bar = element("span", `gauge ${score >= likeness ? "met" : ""}`);
  bar.style.cssText = `--score: ${100 * score}%; --least: ${100 * likeness}%`;
  return element("span", "figure", bar, `${score.toFixed(2)}, needs ${likeness}`);
}

function hint() {
  if (seen.trouble) return seen.trouble;
  if (!seen.picture) {
    return sensors.length ? "The sensor shows no picture. Open a frame to point at." : "Open a frame, or start the editor with --sensor screen or --sensor camera.";
  }
  return seen.values.length ? "" : "Drag a box round something that the sequence should see.";
}

function show() {
  $("values").replaceChildren(...(seen.values ?? []).map((row) => element(
    "li", "", element("b", "", row.name), element("output", "figure", figure(row.value)), gauge(row),
    row.reason ? element("span", "reason", row.reason) : "",
  )));
  say("game-hint", hint());
  $("game-hint").hidden = !hint();
  $("live").ariaPressed = String(still === null);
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
  if (point) update({ stands: { stage: state.stage, point } });
  show();
  if (still === null) timer = setTimeout(look, seen.trouble ? AFTER_TROUBLE_MS : EVERY_MS);
}

/** Stops on the frame that is shown. Gives its number, and a function that goes back to how it was. */
function hold() {
  const before = still;
  still = seen.frame;
  clearTimeout(timer);
  turn += 1;
  show();
  return { frame: still, letGo: () => showStill(before) };
}

function showStill(frame) {
  still = frame;
  return look();
}

function openFile(index) {
  return enqueue(async () => {
    const { file, isCropped } = files[index];
    if (file.size > LARGEST_FILE) throw new Error("That file is past the limit of 64 MiB. Use a smaller picture.");
    const data = (await asDataUrl(file)).replace(/^[^,]*,?/, "");
    await showStill(await request("frame", { ...onStage(), data, is_cropped: isCropped }));
    say("frame-name", file.name);
  });
}

/** A journal's frames are cropped already, however they are opened. */
function open(chosen, isJournal) {
  if (!chosen.length) return;
  files = [...chosen].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })).map((file) => ({ file, isCropped: isJournal || JOURNAL_FRAME.test(file.name) }));
  const first = isJournal ? files.length - 1 : 0; // a journal's last frame is the one that a failure is on
  Object.assign($("frames"), { hidden: files.length < 2, max: files.length - 1, value: first });
  openFile(first);
}

function openJournal(all) {
  const frames = [...all].filter((file) => /(^|\/)frames\/\d+\.jpg$/.test(file.webkitRelativePath));
  if (!frames.length) toast("That folder has no frames. A journal keeps them only from a run with a sensor that sees.");
  open(frames, true);
}

function showView() {
  document.body.dataset.view = state.view;
  for (const view of ["stage", "game"]) $(`view-${view}`).ariaPressed = String(view === state.view);
  if (document.activeElement.matches("#stage, #frame")) $(state.view === "stage" ? "stage" : "frame").focus();
  look();
}

export function startGame(names) {
  sensors = names;
  startMarking(hold);
  $("live").hidden = !sensors.length;
  $("live").onclick = () => {
    say("frame-name", "");
    if (still === null && seen.picture) hold();
    else showStill(null);
  };
  for (const view of ["stage", "game"]) $(`view-${view}`).onclick = () => update({ view });
  for (const [name, use] of [["frame", (chosen) => open(chosen, false)], ["journal", openJournal]]) {
    $(`open-${name}`).onclick = () => $(`${name}-files`).click();
    $(`${name}-files`).onchange = ({ target }) => {
      use([...target.files]);
      target.value = "";
    };
  }
  $("frames").onchange = () => openFile($("frames").valueAsNumber);
  addEventListener("drop", ({ dataTransfer }) => state.view === "game" && open(dataTransfer.files, false));
  addEventListener("paste", ({ target, clipboardData }) => state.view === "game" && !$("text").contains(target) && open(clipboardData.files, false));
  $("use-frame").onclick = () => {
    const { picture, corners } = seen;
    enqueue(() => useAsBackdrop(picture.src, corners));
  };
  watch(["view"], showView);
  watch(["plan", "stage"], () => still !== null && look());
  showView();
}
