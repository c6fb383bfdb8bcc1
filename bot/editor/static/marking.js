// A box on the game's frame becomes a value. Its form stands beside the frame, so the box can be adjusted meanwhile.

import { $, element, say, sentence, toast } from "./dom.js";
import { planOrRefuse } from "./editing.js";
import { narrowed } from "./figures.js";
import { FrameView } from "./frame-view.js";
import { showReading } from "./mark-reading.js";
import { buttonNames } from "./new-step.js";
import { changeOptionsOf } from "./options.js";
import { enqueue } from "./queue.js";
import { applyToStage } from "./stage-files.js";
import { state, update, watch } from "./state.js";

const OF_A_MAP = ["ignore", "at"];
const POSITIONS = ["room", "by-picture", "by-colour", ...OF_A_MAP];
const SIDES = ["box-x", "box-y", "box-width", "box-height"];
const [MET, UNMET] = ["#69f0ae", "#fff"];

export let frameView;
let seen = {};
let held = null; // {stage, frame, letGo}, while there is a box or its form
let menuBox = null; // while the box on the frame is a menu's cursor, this is the menu's own
let hold, onChange;

/** Only a value that shows, or whose row is pointed at, has its name on the picture. */
export function showFrame(answer = seen) {
  seen = answer;
  const pointedAt = document.querySelector("#values li:hover b")?.textContent;
  frameView.show(seen.picture, (seen.values ?? []).flatMap(({ name, value, area, spot, ignored = [] }) => [
    ...ignored.map((each) => ({ area: each, colour: UNMET, name: "ignored", isFaint: name !== pointedAt })),
    ...(area ? [{ area, colour: value ? MET : UNMET, name, isFaint: name !== pointedAt && (!value || spot !== undefined) }] : []),
    ...(spot ? [{ area: [spot[0] - 2, spot[1] - 2, 4, 4], colour: MET, name }] : []),
  ]).concat(menuBox ? [{ area: menuBox, colour: "#ffb700", name: "menu", isKept: true }] : []));
}

const typedName = () => narrowed($("mark-name").value);

/** Gives the row of the value that the form would define anew, if there is one. */
function replaced() {
  const isPosition = POSITIONS.includes($("mark-kind").value);
  return seen.values.find((row) => row.kind && "spot" in row === isPosition && (isPosition || row.name === typedName()));
}

const replacedName = () => ("spot" in replaced() ? null : replaced().name);

const showGlyph = ([digit, src]) => element("span", "", Object.assign(new Image(), { src, alt: "" }), String(digit));

function typedMark() {
  const [kind, reads, cursor, confirm] = ["kind", "reads", "cursor", "confirm"].map((name) => $(`mark-${name}`).value);
  const boxes = menuBox ? { box: menuBox, cursor_box: frameView.box } : { box: frameView.box };
  return { kind, name: typedName(), reads, afresh: $("mark-afresh").checked, cursor, confirm: confirm || null, ...boxes };
}

/** A cursor that is a picture or a colour takes a second box, while the menu's own stays where it is. */
function chooseCursor() {
  const needsBox = $("mark-kind").value === "menu" && ["picture", "colour"].includes($("mark-cursor").value);
  if (needsBox !== Boolean(menuBox) && (menuBox || frameView.box)) {
    const next = menuBox;
    menuBox = needsBox ? frameView.box : null;
    frameView.setBox(next);
    showFrame();
  }
  showFields();
}

function showFields() {
  const [kind, mark] = [$("mark-kind").value, typedMark()];
  $("mark-confirm").options[0].text = replaced()?.kind === "menu" ? `as it is: ${replaced().confirm ?? "several"}` : "cross, as is usual";
  $("mark-menu").hidden = kind !== "menu";
  $("mark-cursor").querySelector("[value=kept]").hidden = !replaced()?.has_cursor;
  showReading({ text: state.plan?.text ?? "", stage: held.stage, frame: held.frame, mark: { ...mark, name: mark.cursor === "kept" ? mark.name : "" } });
  say("mark-add", replaced() && !OF_A_MAP.includes(kind) ? `Replace ${replaced().name}` : "Add");
  for (const each of OF_A_MAP) $("mark-kind").querySelector(`[value=${each}]`).hidden = !seen.values.some((row) => row.kind === "ignore");
  $("mark-add").disabled = !frameView.box;
  $("mark-options").hidden = $("mark-delete").hidden = !replaced();
  $("mark-name-field").hidden = $("mark-name").disabled = POSITIONS.includes(kind);
  $("mark-reads-field").hidden = $("mark-afresh-field").hidden = kind !== "digits";
  say("mark-help", $("mark-kind").selectedOptions[0].dataset.help);
}

/** Has the server do something with the frame that is held. The form stays, with the reason, if that is refused. */
function send(act) {
  const own = held;
  enqueue(async () => {
    if (held !== own) return;
    try {
      await planOrRefuse();
      await act(own);
      endBox();
    } catch (error) {
      say("mark-fault", sentence(error.message));
    }
  });
}

function submit(event) {
  event.preventDefault();
  const mark = typedMark();
  send(async ({ stage, frame }) => {
    if (OF_A_MAP.includes(mark.kind)) return applyToStage("mark-map", { stage, mark });
    const before = state.text;
    const { note, glyphs, text, saved } = await applyToStage("mark", { stage, frame, mark });
    if (note) toast(note, 12000);
    if (glyphs.length) $("toast").append(element("span", "glyphs", "Check that each picture is its digit:", ...glyphs.map(showGlyph)));
    held.keepsName = !saved && text === before; // as while a font is learnt
  });
}

export const isBoxing = () => Boolean(held);

/** The next box must not replace this one's value unawares. */
export function endBox() {
  if (!held) return;
  const { letGo, keepsName } = held;
  [held, menuBox] = [null, null];
  if (!keepsName) $("mark-name").value = "";
  if (POSITIONS.includes($("mark-kind").value)) $("mark-kind").selectedIndex = 0;
  if ($("mark").contains(document.activeElement)) $("frame").focus();
  if (state.form === "mark") update({ form: null });
  frameView.setBox(null);
  letGo();
}

function grab() {
  held ??= { stage: state.stage, ...hold() };
}

function openForm() {
  if (state.form !== "mark") {
    $("mark-reads").value = "";
    $("mark-afresh").checked = false;
    $("mark-cursor").value = "brighter";
    $("mark-confirm").replaceChildren(new Option("", ""), ...buttonNames().map((name) => new Option(name)));
  }
  update({ form: "mark" });
  say("mark-fault", "");
  showFields();
}

function onBox(box, isDone) {
  SIDES.forEach((id, index) => $(id) === document.activeElement || ($(id).value = box?.[index] ?? ""));
  if (isDone && box) openForm();
  else if (isDone && state.form !== "mark") endBox();
  onChange();
}

/** Opens the form on a value that is there, with its box if it has one. */
export function changeValue({ name, kind, box, has_cursor: hasCursor }) {
  if (!seen.picture) return;
  endBox();
  grab();
  [$("mark-kind").value, $("mark-name").value] = [kind, name];
  openForm();
  $("mark-cursor").value = hasCursor ? "kept" : "brighter";
  frameView.setBox(box);
}

/** While the arrows are the box's, a letter begins its name. */
function typeName({ key, ctrlKey, metaKey }) {
  if (state.form === "mark" && !ctrlKey && !metaKey && /^\p{L}$/u.test(key) && !$("mark-name").disabled) {
    $("mark-name").focus();
    $("mark-name").select();
  }
}

/** `holder` stops the game on the frame that is shown, so that the box is cut from that very one. */
export function startMarking(holder, changed) {
  [hold, onChange] = [holder, changed];
  frameView = new FrameView($("frame"), { onGrab: grab, onBox, onPointer: (pixel) => say("pixel", pixel?.join(", ") ?? "") });
  for (const id of SIDES) {
    $(id).oninput = () => SIDES.every((each) => $(each).value && $(each).validity.valid) && frameView.setBox(SIDES.map((each) => $(each).valueAsNumber));
    $(id).onblur = () => held && onBox(frameView.box, false);
  }
  $("frame").addEventListener("keydown", typeName);
  $("mark-kind").onchange = $("mark-cursor").onchange = chooseCursor;
  $("mark-name").oninput = showFields;
  $("values").onpointerover = $("values").onpointerleave = () => showFrame();
  $("mark").onsubmit = submit;
  $("mark-cancel").onclick = endBox;
  $("mark-options").onclick = () => changeOptionsOf(replacedName());
  $("mark-delete").onclick = () => send(({ stage }) => applyToStage("unmark", { stage, name: replacedName() }));
  $("frame-in").onclick = () => frameView.zoom(2);
  $("frame-out").onclick = () => frameView.zoom(0.5);
  $("frame-fit").onclick = () => frameView.fit();
  watch(["form"], () => ($("mark").hidden = state.form !== "mark") && endBox());
}
