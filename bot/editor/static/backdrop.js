// The picture behind the grid: choosing it, lining it up by two points, and keeping it.

import { request } from "./api.js";
import { camera, toStage, ySign } from "./camera.js";
import { $, ask, toast } from "./dom.js";
import { enqueue, rememberAside } from "./file.js";
import { state, update, watch } from "./state.js";

const backdrops = new Map(); // by stage
let known = []; // where the pins really are on the stage

async function decode(image) {
  const picture = Object.assign(new Image(), { src: image });
  await picture.decode().catch(() => {
    throw new Error("That is not a picture. Use a PNG, JPEG, WebP or GIF file.");
  });
  return picture;
}

/** What names a stage's picture on disk. */
function keyOf(index) {
  const { file, name } = state.plan?.stages[index] ?? {};
  if (!index && (!file || backdrops.get(""))) return "";
  const words = (file?.replace(/\.ya?ml$/i, "") ?? name).toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [index + 1];
  return [...words.join("-")].slice(-40).join("");
}

function show() {
  const stage = backdrops.has("") ? keyOf(state.stage) : "";
  update({ backdrop: backdrops.get(stage) ?? null });
  if (backdrops.has(stage)) return;
  backdrops.set(stage, null);
  enqueue(async () => {
    const stored = await request(`backdrop?${new URLSearchParams({ stage })}`);
    if (stored) backdrops.set(stage, { ...stored, picture: await decode(stored.image) });
    show();
  });
}

/** Gives a function that puts back what was there, and that gives another such. */
async function store(stage, backdrop, shown) {
  const { picture, ...stored } = backdrop ?? { image: null };
  const before = backdrops.get(stage);
  await request("backdrop", { ...stored, stage });
  backdrops.set(stage, backdrop);
  update({ tool: "route", pins: [], stage: state.plan?.stages[shown] ? shown : 0 });
  show();
  return () => store(stage, before, shown);
}

const keep = async (backdrop) => rememberAside(await store(keyOf(state.stage), backdrop, state.stage));

function lineUp() {
  known = [];
  update({ tool: "line-up", pins: [], ghost: null });
}

function choose(file) {
  if (!file) return;
  enqueue(async () => {
    const image = await new Promise((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve(reader.result);
      reader.onerror = () => reject(reader.error);
      reader.readAsDataURL(file);
    });
    const picture = await decode(image);
    const { width, height } = camera;
    const half = 0.45 * Math.min(width / picture.width, height / picture.height);
    const [[x0, y0], [x1, y1]] = [-half, half].map((by) => toStage([width / 2 + by * picture.width, height / 2 + by * picture.height]));
    await keep({ picture, image, x0, y0, x1, y1 });
    lineUp();
  });
}

/** The backdrop's corners once each pin lies on its known point, or null if the points cannot fix them. */
function linedUp(backdrop, pins) {
  const { picture, x0, y0, x1, y1 } = backdrop;
  const pixels = pins.map(([x, y]) => [((x - x0) / (x1 - x0)) * picture.width, ((y - y0) / (y1 - y0)) * picture.height]);
  const [across, down] = [0, 1].map((axis) => {
    const [cells, apart] = [known[1][axis] - known[0][axis], pixels[1][axis] - pixels[0][axis]];
    return cells && Math.abs(apart) >= 1 ? cells / apart : null;
  });
  if (!across && !down) return null;
  // Two points in one row or column give one scale, so the cells are taken to be square.
  const [xScale, yScale] = [across ?? Math.abs(down), down ?? Math.abs(across) * ySign()];
  const [left, top] = [known[0][0] - pixels[0][0] * xScale, known[0][1] - pixels[0][1] * yScale];
  return { ...backdrop, x0: left, y0: top, x1: left + picture.width * xScale, y1: top + picture.height * yScale };
}

export async function pick(point) {
  const pins = [...state.pins, point];
  update({ pins });
  [$("where-x").value, $("where-y").value] = point.map(Math.round);
  const answer = ask("where");
  $("where-x").select();
  if (!(await answer)) return update({ pins: pins.slice(0, -1) });
  known.push([$("where-x").valueAsNumber, $("where-y").valueAsNumber]);
  if (known.length < 2) return;
  const backdrop = linedUp(state.backdrop, pins);
  if (!backdrop) {
    toast("The two points must lie apart, both in the picture and on the stage.");
    return lineUp();
  }
  enqueue(() => keep(backdrop));
}

export function startBackdrop() {
  watch(["backdrop"], () => ($("line-up").hidden = $("remove-picture").hidden = !state.backdrop));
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
  addEventListener("paste", (event) => event.target === $("text") || choose(event.clipboardData.files[0]));
  watch(["plan", "stage"], show);
  watch(["stage"], () => state.tool === "line-up" && update({ tool: "route", pins: [] }));
  show();
}
