// The picture behind the grid: choosing it, lining it up by two points, and keeping it. A stage's map needs none of that.

import { startWhereSeen } from "./actions.js";
import { request } from "./api.js";
import { camera, fit, shownStage, toStage, ySign } from "./camera.js";
import { $, ask, asDataUrl, decode, distance, toast } from "./dom.js";
import { readFigure } from "./figures.js";
import { remember } from "./history.js";
import { followStages, movedIntoFiles, slotOf, wantedMoves } from "./picture-keys.js";
import { enqueue } from "./queue.js";
import { applyToStage } from "./stage-files.js";
import { state, update, watch } from "./state.js";

const LEAST_APART = 0.15; // shares of the distance between the two points
const MOST_MISS = 0.05;

const backdrops = new Map(); // by key
const maps = new Map(); // by version
let known = []; // where the pins really are on the stage

const found = new Map(); // by a stage file's usual key: the one under which its picture is, or null until that is known

function slotShown() {
  const slot = slotOf(state.stage, Boolean(backdrops.get("")));
  return isInAFile() && found.get(slot.key) ? { key: found.get(slot.key) } : slot;
}

const isInAFile = () => Boolean(shownStage()?.file || (state.plan?.is_stage && !state.stage));

/** A stage file's picture may have been left where that stage was written before, or by another sequence. */
function lookElsewhere(key) {
  const [{ text }, stage] = [state.plan, state.stage];
  found.set(key, null);
  enqueue(async () => {
    found.set(key, await request("find-backdrop", { text, stage, key }));
    show();
  });
}

/** A stage that has just been moved into a file takes a copy of its picture along. Undo may yet bring the old one back. */
function handOn() {
  for (const { from, to } of movedIntoFiles()) {
    enqueue(async () => {
      const picture = from.key && !(await load(to.key)) && (await load(from.key));
      if (picture) await store(to, backdrops.get(from.key), null);
    });
  }
}

async function load(stage) {
  const stored = await request(`backdrop?${new URLSearchParams({ stage })}`);
  backdrops.set(stage, stored && { ...stored, picture: await decode(stored.image) });
  return stored;
}

function fitUnlessMoved() {
  if (!camera.moved && !document.querySelector("canvas:active")) fit();
}

/** The map of the stage that shows, once it has come. */
function mapShown() {
  const [version, stage] = [shownStage()?.map, state.stage];
  if (!version || maps.has(version)) return maps.get(version) ?? null;
  maps.set(version, null);
  enqueue(async () => {
    const map = await request("map", { text: state.text, stage });
    if (!map || shownStage()?.map !== version) return void maps.delete(version);
    maps.set(version, { ...map, picture: await decode(map.image), isMap: true });
    show();
    fitUnlessMoved();
  });
  return null;
}

function show() {
  const stage = backdrops.has("") ? slotShown().key : "";
  update({ backdrop: backdrops.get(stage) ?? mapShown() });
  if (backdrops.get(stage) === null && isInAFile() && !found.has(stage)) lookElsewhere(stage);
  if (backdrops.has(stage)) return;
  backdrops.set(stage, null);
  enqueue(async () => {
    const stored = await load(stage);
    show();
    if (stored) fitUnlessMoved();
  });
}

/** Once the text on disk gives the stages other names or numbers, their pictures on disk follow. */
function renameFiles() {
  if (!wantedMoves().length) return;
  enqueue(async () => {
    const moves = wantedMoves();
    const keys = await request("move-backdrops", { moves: moves.map(({ slot, to }) => [slot.key, to]) });
    moves.forEach(({ movedTo }, index) => movedTo(keys[index]));
    for (const key of backdrops.keys()) if (key) backdrops.delete(key);
    show();
  });
}

const asStored = (backdrop, stage) => ({ image: null, ...backdrop, picture: undefined, stage });

/** Gives a function that puts back what was there, and that gives another such. */
async function store(slot, backdrop, before) {
  try {
    await request("backdrop", { old: asStored(before), new: asStored(backdrop, slot.key) });
    backdrops.set(slot.key, backdrop);
  } catch (error) {
    await load(slot.key).catch(() => {}); // to show what is really there, if that can be read
    throw error;
  } finally {
    update({ tool: "route", pins: [] });
    show();
  }
  return () => store(slot, before, backdrop);
}

/** A stage that only its number tells from the others gets a name, by which its picture is found after any edit. */
async function keep(backdrop, gesture = Symbol("picture")) {
  const stage = shownStage();
  if (backdrop && state.stage && stage.written_at && !stage.name) await applyToStage("name-stage", {}, gesture);
  remember(gesture, await store(slotShown(), backdrop, state.backdrop?.isMap ? null : state.backdrop));
}

/** Keeps a picture that has its place, shows all of it, and says so if it lies the wrong way round. */
async function keepLinedUp(backdrop, gesture) {
  await keep(backdrop, gesture);
  fit();
  const other = shownStage()?.origin === "top-left" ? "bottom-left" : "top-left";
  if ((backdrop.y1 - backdrop.y0) * ySign() < 0) {
    toast(`The picture is upside down, since its y grows the other way than the stage's. If the game's does too, write origin: ${other} in the stage.`, 15000);
  } else if (backdrop.x1 < backdrop.x0) toast("The picture is mirrored, since x falls to the right in it. Check the two points.");
}

function lineUp() {
  known = [];
  update({ tool: "line-up", pins: [], ghost: null, selection: null }); // nothing else is drawn meanwhile
}

export function dropLastPin() {
  known.pop();
  update({ pins: state.pins.slice(0, -1) });
}

/** Makes a picture the backdrop. Without its corners on the stage, the person is asked to line it up. */
export async function useAsBackdrop(image, corners) {
  const picture = await decode(image);
  update({ view: "stage" });
  const { width, height } = camera;
  const half = 0.45 * Math.min(width / picture.width, height / picture.height);
  const [x0, y0, x1, y1] = corners ?? [-half, half].flatMap((by) => toStage([width / 2 + by * picture.width, height / 2 + by * picture.height]));
  const gesture = Symbol("picture");
  await (corners ? keepLinedUp : keep)({ picture, image, x0, y0, x1, y1 }, gesture);
  if (corners) await startWhereSeen(gesture);
  else lineUp();
}

const choose = (file) => file && state.view === "stage" && enqueue(async () => useAsBackdrop(await asDataUrl(file)));

/**
 * Gives the backdrop with its corners once the pins lie on their known points, and by what share of their distance they
 * miss those. It keeps its shape unless it `mayStretch`. It is null if the points cannot fix it.
 */
function linedUp(backdrop, pins, mayStretch) {
  const { picture, x0, y0, x1, y1 } = backdrop;
  const pixels = pins.map(([x, y]) => [((x - x0) / (x1 - x0)) * picture.width, ((y - y0) / (y1 - y0)) * picture.height]);
  const even = distance(...known) / distance(...pixels);
  if (!even || distance(...pixels) < 2) return null;
  const [cells, apart] = [known, pixels].map(([from, to]) => [to[0] - from[0], to[1] - from[1]]);
  // Along an axis on which the points hardly differ, a slip of a pixel would decide the scale, and even its sign.
  const scales = [0, 1].map((axis) => {
    if (!cells[axis] || Math.abs(apart[axis]) < LEAST_APART * distance(...pixels)) return axis ? even * ySign() : even;
    return mayStretch ? cells[axis] / apart[axis] : even * Math.sign(cells[axis] / apart[axis]);
  });
  const [left, top] = [0, 1].map((axis) => (known[0][axis] + known[1][axis] - (pixels[0][axis] + pixels[1][axis]) * scales[axis]) / 2);
  const miss = distance(cells, apart.map((value, axis) => value * scales[axis])) / distance(...known);
  return { miss, backdrop: { ...backdrop, x0: left, y0: top, x1: left + picture.width * scales[0], y1: top + picture.height * scales[1] } };
}

function faultOf(typed) {
  try {
    readFigure(typed);
    return "";
  } catch (error) {
    return error.message;
  }
}

export async function pick(point) {
  const pins = [...state.pins, point];
  update({ pins });
  [$("where-x").value, $("where-y").value] = point.map(Math.round);
  for (const id of ["where-x", "where-y"]) $(id).setCustomValidity("");
  $("where-stretch-field").hidden = pins.length < 2;
  const answer = ask("where");
  $("where-x").select();
  if (!(await answer)) return update({ pins: pins.slice(0, -1) });
  known.push(["where-x", "where-y"].map((id) => readFigure($(id).value).value));
  if (known.length < 2) return;
  const { backdrop, miss } = linedUp(state.backdrop, pins, $("where-stretch").checked) ?? {};
  if (!backdrop) {
    toast("The two points must lie apart, both in the picture and on the stage.");
    return lineUp();
  }
  if (miss > MOST_MISS) toast("The picture keeps its shape, so it misses the two points. Check them, or line it up again and let it stretch.", 12000);
  enqueue(() => keepLinedUp(backdrop));
}

export function startBackdrop() {
  watch(["backdrop"], () => ($("line-up").hidden = $("remove-picture").hidden = !state.backdrop || Boolean(state.backdrop.isMap)));
  $("picture").onclick = () => $("picture-file").click();
  $("picture-file").onchange = ({ target }) => {
    choose(target.files[0]);
    target.value = "";
  };
  $("line-up").onclick = lineUp;
  $("remove-picture").onclick = () => enqueue(() => keep(null));
  // Anywhere on the page, since a file that just missed the stage would be opened in its place.
  addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => {
    if (event.dataTransfer.files.length) event.preventDefault();
    choose(event.dataTransfer.files[0]);
  });
  addEventListener("paste", (event) => $("text").contains(event.target) || choose(event.clipboardData.files[0]));
  for (const field of [$("where-x"), $("where-y")]) field.oninput = () => field.setCustomValidity(faultOf(field.value));
  followStages();
  handOn();
  watch(["plan"], followStages);
  watch(["plan"], handOn);
  watch(["plan", "savedText"], renameFiles);
  watch(["plan", "stage"], show);
  watch(["stage"], () => state.tool === "line-up" && update({ tool: "route", pins: [] }));
  show();
}
