// The graph of the game's screens, under its picture. The server puts them in columns, and the one that shows is lit.

import { request } from "./api.js";
import { $, element, say } from "./dom.js";
import { changeScreen, showScreenForm } from "./screen-form.js";
import { state, update, watch } from "./state.js";

const APART = 4; // pixels between the two arrows of a pair of screens
const BOW = 36;

let moves = [];
let boxes = new Map(); // by name
let turn = 0; // an answer to an earlier turn is out of date

function shape(tag, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  made.append(...children);
  return made;
}

/** Gives a curve between the facing sides of two boxes, or round their right sides if they share a column. */
function curve(from, to) {
  const way = Math.sign(to.parentElement.offsetLeft - from.parentElement.offsetLeft);
  const shift = APART * (way ? -way : Math.sign(to.offsetTop - from.offsetTop));
  const side = (box, isRight) => [box.offsetLeft + isRight * box.offsetWidth, box.offsetTop + box.offsetHeight / 2 + shift];
  const [[x0, y0], [x1, y1]] = [side(from, way >= 0), side(to, way <= 0)];
  const bend = way ? (x0 + x1) / 2 : x0 + BOW + 2 * shift;
  return `M${x0} ${y0}C${bend} ${y0} ${bend} ${y1} ${x1} ${y1}`;
}

function drawMoves() {
  $("moves").replaceChildren(...moves.map(({ from, to, words }) => {
    const arrow = shape("path", shape("title", `${from} → ${to}: ${words || "wait"}`));
    arrow.setAttribute("d", curve(boxes.get(from), boxes.get(to)));
    arrow.dataset.from = from;
    return arrow;
  }));
  lightScreen(state.showing);
}

export function lightScreen(name) {
  const showing = name ?? null;
  update({ showing });
  for (const [own, box] of boxes) box.ariaCurrent = String(own === showing);
  for (const arrow of $("moves").children) arrow.classList.toggle("onward", arrow.dataset.from === showing);
  say("showing", showing === null ? "Screens" : showing ? `Showing ${showing}` : "No screen is met");
}

function boxOf({ name, when }) {
  const box = element("button", "screen", name);
  box.title = `${name}, when ${when}. Click to change it.`;
  box.onclick = () => changeScreen(name);
  boxes.set(name, box);
  return box;
}

async function showGraph() {
  const own = ++turn;
  if (state.view !== "game" || !state.plan) return;
  // The Game view itself says what is wrong with a text that cannot be read.
  const graph = await request("screens", { text: state.plan.text, stage: state.stage }).catch(() => null);
  if (own !== turn || !graph) return;
  [moves, boxes] = [graph.moves, new Map()];
  $("screen-columns").replaceChildren(...graph.columns.map((column) => element("div", "", ...column.map(boxOf))));
  $("screens").hidden = !boxes.size;
  drawMoves();
  showScreenForm(graph);
}

export function startScreens() {
  new ResizeObserver(drawMoves).observe($("screen-graph"));
  watch(["view", "plan", "stage"], showGraph);
  showGraph();
}
