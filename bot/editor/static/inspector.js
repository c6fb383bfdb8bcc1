// The bar under the stage names the selection, and takes exact figures for it, and its place's name.

import { move, remove, renamePlace, reorder, resize, setTouch } from "./actions.js";
import { $, say, tidy, toast } from "./dom.js";
import { narrowed, readFigure } from "./figures.js";
import { describe } from "./selection.js";
import { state, watch } from "./state.js";

const ofFigure = (use) => (typed) => use(readFigure(typed));
const USES = {
  x: ofFigure(({ value, figure }) => move(([, y]) => [value, y], [figure, null])),
  y: ofFigure(({ value, figure }) => move(([x]) => [x, value], [null, figure])),
  radius: ofFigure(({ value, figure }) => resize(() => value, figure)),
  place: (typed) => renamePlace(narrowed(typed)),
};

let typedIn = null; // this field has a figure that is not used yet

function show() {
  const chosen = describe();
  const advice = state.plan?.is_stage ? "A stage file. Drag a wall, a place or a body to move it." : "Click to add a waypoint, and drag to move one.";
  say("selected", chosen?.title ?? `${advice} Drag the grid to pan, and scroll to zoom.`);
  $("selected").classList.toggle("none", !chosen);
  for (const [id, value] of [["x", chosen?.point?.[0]], ["y", chosen?.point?.[1]], ["radius", chosen?.radius]]) {
    $(`${id}-field`).hidden = value === undefined;
    $(id).disabled = state.stale || !chosen?.movable;
    if (value !== undefined && typedIn !== $(id) && $(id).value !== String(tidy(value))) $(id).value = tidy(value);
  }
  $("place-field").hidden = !chosen?.place;
  if (chosen?.place && typedIn !== $("place")) $("place").value = chosen.place;
  $("touch-field").hidden = !chosen?.touch || state.plan.is_stage;
  $("touch").value = chosen?.touch;
  $("step-options").hidden = $("earlier").hidden = $("later").hidden = !chosen?.step;
  $("delete").hidden = !chosen?.step && !chosen?.body && !chosen?.wall && state.selection?.kind !== "place";
}

/** Uses what has been typed. That must come before anything else can change the selection. */
export function commitField() {
  const field = typedIn;
  if (!field) return;
  typedIn = null;
  try {
    USES[field.id](field.value).then(show);
  } catch (error) {
    toast(error.message);
    show();
  }
}

export const hasTypedFigure = () => Boolean(typedIn);

export function discardField() {
  typedIn = null;
  show();
}

export function startInspector() {
  watch(["plan", "selection", "stale"], show);
  show();
  addEventListener("pointerdown", ({ target }) => target !== typedIn && commitField(), { capture: true });
  for (const id of Object.keys(USES)) {
    $(id).oninput = () => (typedIn = $(id));
    $(id).onblur = commitField;
  }
  $("touch").onchange = () => setTouch($("touch").value).then(show);
  $("earlier").onclick = () => reorder(-1);
  $("later").onclick = () => reorder(1);
  $("delete").onclick = remove;
}
