// The bar under the stage, which names the selection and takes exact figures for it.

import { move, remove, reorder, resize } from "./actions.js";
import { $, say, tidy } from "./dom.js";
import { describe } from "./selection.js";
import { state, watch } from "./state.js";

function show() {
  const chosen = describe();
  say("selected", chosen?.title ?? "Click to add a waypoint, and drag to move one. Drag the grid to pan, and scroll to zoom.");
  $("selected").classList.toggle("none", !chosen);
  for (const [id, value] of [["x", chosen?.point?.[0]], ["y", chosen?.point?.[1]], ["radius", chosen?.radius]]) {
    $(`${id}-field`).hidden = value === undefined;
    $(id).disabled = state.stale || !chosen?.movable;
    if (value !== undefined && document.activeElement !== $(id)) $(id).value = tidy(value);
  }
  $("earlier").hidden = $("later").hidden = !chosen?.step;
  $("delete").hidden = !chosen?.step && !chosen?.body;
}

function onFigure(id, use) {
  $(id).onblur = show;
  $(id).onchange = () => {
    const value = $(id).valueAsNumber;
    if (Number.isFinite(value)) use(value);
  };
}

export function startInspector() {
  watch(["plan", "selection", "stale"], show);
  show();
  // A field commits when it loses focus, which must come before a press on a canvas selects something else.
  addEventListener("pointerdown", (event) => {
    if (event.target.matches("canvas") && document.activeElement.matches("#inspector input")) document.activeElement.blur();
  }, { capture: true });
  onFigure("x", (x) => move(([, y]) => [x, y]));
  onFigure("y", (y) => move(([x]) => [x, y]));
  onFigure("radius", (radius) => resize(() => radius));
  $("earlier").onclick = () => reorder(-1);
  $("later").onclick = () => reorder(1);
  $("delete").onclick = remove;
}
