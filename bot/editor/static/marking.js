// The game's frame with the place of each value. A box that is dragged on it becomes a new value.

import { pointerIn, surface, theme } from "./canvas.js";
import { $, clamp, element, say, toast } from "./dom.js";
import { planOrRefuse } from "./editing.js";
import { applyToStage } from "./stage-files.js";
import { narrowed } from "./figures.js";
import { enqueue } from "./queue.js";
import { state } from "./state.js";

const POSITIONS = ["room", "by-picture", "by-colour"];

const canvas = $("frame");
let seen = {};
let drag = null; // {from, box, stage, frame, letGo}
let redraw;

/** Gives the frame's scale on the canvas, and its top left corner. */
function layout() {
  const { width, height } = seen.picture;
  const scale = Math.min(canvas.clientWidth / width, canvas.clientHeight / height);
  return { scale, left: (canvas.clientWidth - width * scale) / 2, top: (canvas.clientHeight - height * scale) / 2 };
}

export function toCanvas([x, y]) {
  const { scale, left, top } = layout();
  return [left + x * scale, top + y * scale];
}

function pixelAt(event) {
  const [{ scale, left, top }, [x, y]] = [layout(), pointerIn(canvas, event)];
  return [clamp(Math.round((x - left) / scale), 0, seen.picture.width), clamp(Math.round((y - top) / scale), 0, seen.picture.height)];
}

function outline(pen, [x, y, width, height], colour, name = "") {
  const [[left, top], { scale }] = [toCanvas([x, y]), layout()];
  for (const [strokeStyle, lineWidth] of [["#000", 3.5], [colour, 1.5]]) {
    Object.assign(pen, { strokeStyle, lineWidth }).strokeRect(left, top, width * scale, height * scale);
  }
  Object.assign(pen, { font: `600 11px ${theme.sans}`, strokeStyle: "#000", lineWidth: 3, fillStyle: colour });
  for (const write of ["strokeText", "fillText"]) pen[write](name, left, top > 16 ? top - 8 : top + height * scale + 9);
}

function draw(pen, width, height) {
  Object.assign(pen, { fillStyle: theme.sunken, lineJoin: "round" }).fillRect(0, 0, width, height);
  if (!seen.picture) return;
  const { scale, left, top } = layout();
  pen.imageSmoothingEnabled = scale < 2;
  pen.drawImage(seen.picture, left, top, seen.picture.width * scale, seen.picture.height * scale);
  for (const { name, value, area, spot } of seen.values) {
    if (area) outline(pen, area, value ? "#69f0ae" : "#fff", spot === undefined ? name : "");
    if (spot) outline(pen, [spot[0] - 3, spot[1] - 3, 6, 6], "#69f0ae", name);
  }
  if (drag?.box) outline(pen, drag.box, "#ffb700", drag.box.slice(2).join("×"));
}

export function showFrame(answer) {
  seen = answer;
  redraw();
}

const typedName = () => narrowed($("mark-name").value);

/** Gives the row of the value that the dialog would define anew, if there is one. */
function replaced() {
  const isPosition = POSITIONS.includes($("mark-kind").value);
  return seen.values.find((row) => "area" in row && "spot" in row === isPosition && (isPosition || row.name === typedName()));
}

const showGlyph = ([digit, src]) => element("span", "", Object.assign(new Image(), { src, alt: "" }), String(digit));

function showFields() {
  const kind = $("mark-kind").value;
  say("mark-add", replaced() ? `Replace ${replaced().name}` : "Add");
  $("mark-name-field").hidden = $("mark-name").disabled = POSITIONS.includes(kind);
  $("mark-reads-field").hidden = $("mark-afresh-field").hidden = kind !== "digits";
  say("mark-help", $("mark-kind").selectedOptions[0].dataset.help);
}

/** The dialog stays open, with the reason, if the server cannot use the box. */
function submit(event) {
  if (event.submitter?.value !== "add") return;
  event.preventDefault();
  const held = drag;
  const mark = { kind: $("mark-kind").value, name: typedName(), reads: $("mark-reads").value, afresh: $("mark-afresh").checked, box: held.box };
  enqueue(async () => {
    if (drag !== held) return;
    try {
      await planOrRefuse();
      const before = state.text;
      const { note, glyphs, text, saved } = await applyToStage("mark", { stage: held.stage, frame: held.frame, mark });
      if (note) toast(note, 12000);
      if (glyphs.length) $("toast").append(element("span", "glyphs", "Check that each picture is its digit:", ...glyphs.map(showGlyph)));
      if (saved || text !== before) $("mark-name").value = ""; // or the next box would replace this value
      if (POSITIONS.includes(mark.kind)) $("mark-kind").selectedIndex = 0; // or the next box would replace the position
      $("mark").close();
      endBox();
    } catch (error) {
      say("mark-fault", error.message.replace(/^[a-z]/, (first) => first.toUpperCase()));
    }
  });
}

export const isBoxing = () => Boolean(drag);

export function endBox() {
  const { letGo } = drag ?? {};
  drag = null;
  letGo?.();
}

function slide(event) {
  if (!drag || !canvas.hasPointerCapture(event.pointerId)) return;
  const [[x0, y0], [x1, y1]] = [drag.from, pixelAt(event)];
  drag.box = [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
  redraw();
}

function release() {
  if (!drag?.box || Math.min(...drag.box.slice(2)) < 2) return endBox();
  say("mark-fault", "");
  $("mark-reads").value = "";
  $("mark-afresh").checked = false;
  showFields();
  $("mark").showModal();
  return $("mark-name").select();
}

/** `hold` stops the game on the frame that is shown, so that the box is cut from that very one. */
export function startMarking(hold) {
  redraw = surface(canvas, draw);
  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || !seen.picture) return;
    canvas.setPointerCapture(event.pointerId);
    drag = { from: pixelAt(event), stage: state.stage, ...hold() };
  };
  Object.assign(canvas, { onpointermove: slide, onpointerup: release, onpointercancel: endBox });
  canvas.addEventListener("keydown", ({ key }) => key === "Escape" && endBox());
  $("mark-kind").onchange = $("mark-name").oninput = showFields;
  $("mark").querySelector("form").onsubmit = submit;
  $("mark").onclose = () => $("mark").open || canvas.matches(":active") || endBox();
}
