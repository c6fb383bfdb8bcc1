// Frames from files: screenshots, or a journal's, which come in runs that each lead to a failure.

import { $, asDataUrl, say, toast } from "./dom.js";
import { enqueue } from "./queue.js";
import { ofStep, select } from "./selection.js";
import { state } from "./state.js";

const LARGEST_FILE = 64 * 2 ** 20;
const JOURNAL_FRAME = /^\d{7}\.jpg$/;

let showFrame; // it is given a file's base64, whether that is cropped already, and the values that a run read on it
let frames = []; // each is {file, isCropped, title, values}
let incidents = []; // as failures.json has them, but with frames like those above
let turn = 0; // of the frames that wait to be opened, only the last is

function openFrame(index) {
  const own = ++turn;
  return enqueue(async () => {
    if (own !== turn) return;
    const { file, isCropped, title = file.name, values } = frames[index];
    if (file.size > LARGEST_FILE) throw new Error("That file is past the limit of 64 MiB. Use a smaller picture.");
    await showFrame((await asDataUrl(file)).replace(/^[^,]*,?/, ""), isCropped, values);
    say("frame-name", title);
  });
}

function openFrames(chosen, first) {
  frames = chosen;
  Object.assign($("frames"), { hidden: frames.length < 2, max: frames.length - 1, value: first });
  openFrame(first);
}

export function closeFrames() {
  $("frames").hidden = $("incident").hidden = true;
  say("frame-name", "");
}

/** A journal's frames are cropped already, however they are opened. Its last is the one that a failure is on. */
function openFiles(files, isJournal = false) {
  if (!files.length) return;
  closeFrames();
  const sorted = [...files].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  openFrames(sorted.map((file) => ({ file, isCropped: isJournal || JOURNAL_FRAME.test(file.name) })), isJournal ? sorted.length - 1 : 0);
}

/** The file may have been edited since the run, so the step is the nearest that is written as it was. */
function stepOf({ place, step: written }) {
  const [lines, line] = [state.plan?.text.split("\n"), Number(place.match(/\d+$/))];
  const alike = state.plan?.steps.filter((step) => written && lines[step.line - 1].trim().startsWith(written)) ?? [];
  return alike.sort((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line))[0];
}

function openIncident(index) {
  const incident = incidents[index];
  $("incidents").selectedIndex = index;
  say("incident-step", `${incident.place}  ${incident.step}`);
  say("incident-message", incident.message);
  enqueue(() => select(ofStep(stepOf(incident)))); // which also turns to its stage, and so to that stage's values
  openFrames(incident.frames, incident.frames.length - 1);
}

/** Gives what the report lists, if it is there and can be read. */
async function incidentsIn(files, pictures) {
  const listed = files.find(({ name, size }) => name === "failures.json" && size <= LARGEST_FILE);
  const byNumber = new Map(pictures.map((file) => [parseInt(file.name, 10), file]));
  const frameOf = (incident, { number, at_ms: at, line, values }) => ({
    file: byNumber.get(number), isCropped: true, values, title: at === null ? undefined : `${(Math.max(0, incident.at_ms - at) / 1000).toFixed(1)} s before, line ${line}`,
  });
  try {
    return JSON.parse(await listed.text())
      .map((each) => ({ ...each, frames: each.frames.map((frame) => frameOf(each, frame)).filter(({ file }) => file) }))
      .filter((each) => each.frames.length);
  } catch {
    return [];
  }
}

async function openJournal(files) {
  const pictures = files.filter((file) => /^[^/]*\/?(frames\/)?\d+\.jpg$/.test(file.webkitRelativePath));
  if (!pictures.length) return toast("That folder has no frames. A journal keeps them only from a run with a sensor that sees.");
  incidents = await incidentsIn(files, pictures);
  if (!incidents.length) {
    toast("To have these frames sorted by failure, run `waypad report` on the journal, and open it again.");
    return openFiles(pictures, true);
  }
  $("incidents").replaceChildren(...incidents.map(({ title, place }) => new Option(`${title}: ${place}`)));
  $("incident").hidden = false;
  return openIncident(incidents.length - 1);
}

export function startFrameFiles(show) {
  showFrame = show;
  for (const [name, use] of [["frame", openFiles], ["journal", (files) => enqueue(() => openJournal(files))]]) {
    $(`open-${name}`).onclick = () => $(`${name}-files`).click();
    $(`${name}-files`).onchange = ({ target }) => {
      use([...target.files]);
      target.value = "";
    };
  }
  $("frames").oninput = () => openFrame($("frames").valueAsNumber);
  $("incidents").onchange = () => openIncident($("incidents").selectedIndex);
  addEventListener("drop", ({ dataTransfer }) => state.view === "game" && openFiles(dataTransfer.files));
  addEventListener("paste", ({ target, clipboardData }) => state.view === "game" && !$("text").contains(target) && openFiles(clipboardData.files));
}
