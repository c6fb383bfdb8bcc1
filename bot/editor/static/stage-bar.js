// The tools above the stage, the menu of stages, and the hint that says what a click will do.

import { addStep } from "./actions.js";
import { fit, shownStage, zoom } from "./camera.js";
import { $, say } from "./dom.js";
import { askForStep } from "./new-step.js";
import { enqueue } from "./queue.js";
import { showStage } from "./selection.js";
import { state, update, watch } from "./state.js";

const TOOLS = ["route", "place", "body", "wall"];

function hint() {
  const { tool, pins, plan, stale, draft } = state;
  if (tool === "line-up") {
    return pins.length ? "Now click a second point, far from the first." : "Click a point of the picture whose place on the stage you know.";
  }
  if (stale) return "The text has a fault. The stage catches up when it is mended.";
  if (tool === "place") return "Click to add a place. Then give it its name below.";
  if (tool === "body") return "Click to place a body, or drag out its radius.";
  if (tool === "wall") {
    return draft?.clicked ? "Click the last point again to end the line, or the first to close it." : "Drag out a box, or click the points of a line.";
  }
  return plan?.steps.length || plan?.is_stage ? "" : "Click anywhere to add the first waypoint.";
}

function showTool() {
  say("hint", hint());
  $("hint").hidden = !hint();
  for (const name of TOOLS) $(`tool-${name}`).ariaPressed = String(state.tool === name);
  document.body.classList.toggle("stale", state.stale);
  document.body.classList.toggle("stage-file", Boolean(state.plan?.is_stage));
  say("route-label", state.plan?.is_stage ? "Move" : "Route");
}

let listed, framed;
function showStages() {
  const stages = state.plan?.stages ?? [];
  const isShared = (name) => stages.filter((stage) => stage.name === name).length > 1;
  const names = stages.map(({ name, file }, index) => (isShared(name) && file) || name || `Stage ${index + 1}`);
  if (listed !== JSON.stringify(names)) $("stages").replaceChildren(...names.map((name) => new Option(name)));
  listed = JSON.stringify(names);
  $("stages").hidden = names.length < 2;
  $("stages").selectedIndex = state.stage;
  // Only another stage, or another size, moves the camera: it must keep still under a route being drawn.
  const frame = `${state.stage} ${shownStage()?.size ?? ""}`;
  const isNew = frame !== framed;
  framed = frame;
  if (isNew) fit();
}

export function startStageBar() {
  showStages();
  showTool();
  watch(["plan", "stage"], showStages);
  watch(["plan", "stale", "tool", "pins", "draft"], showTool);
  for (const tool of TOOLS) $(`tool-${tool}`).onclick = () => update({ tool, pins: [] });
  $("snap").onchange = () => update({ snap: Number($("snap").value) });
  $("stages").onchange = ({ target: { selectedIndex } }) => enqueue(() => showStage(selectedIndex));
  $("zoom-in").onclick = () => zoom(1.4);
  $("zoom-out").onclick = () => zoom(1 / 1.4);
  $("fit").onclick = fit;
  $("add-step").onclick = () => addStep(askForStep());
}
