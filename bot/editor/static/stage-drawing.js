// Draws the stage: backdrop, grid, trails, walls, bodies, route, places, waypoints and the character.

import { camera, shownStage, toScreen, toStage } from "./camera.js";
import { multiples, roundStep, theme } from "./canvas.js";
import { tidy } from "./dom.js";
import { rimHandle } from "./hitting.js";
import { bodyAt, holdAt, isAbsent, positionAt } from "./plan.js";
import { describe, hasStart } from "./selection.js";
import { isPlaying, state } from "./state.js";
import { middlesOf } from "./walls.js";

const MOST_NUMBERED = 99; // With more waypoints than this in view, they are dots.

const inView = ([left, top]) => left > -20 && top > -20 && left < camera.width + 20 && top < camera.height + 20;

function disc(pen, [left, top], radius, fill, stroke, width = 2) {
  pen.beginPath();
  pen.arc(left, top, Math.max(0, radius), 0, 2 * Math.PI);
  finish(pen, fill, stroke, width);
}

function polygon(pen, corners, fill, stroke, width = 2) {
  pen.beginPath();
  for (const corner of corners) pen.lineTo(...corner);
  if (corners.length > 2) pen.closePath();
  finish(pen, fill, stroke, width);
}

function finish(pen, fill, stroke, width) {
  if (fill) Object.assign(pen, { fillStyle: fill }).fill();
  if (stroke) Object.assign(pen, { strokeStyle: stroke, lineWidth: width }).stroke();
}

function label(pen, text, [left, top], colour) {
  const short = text.length > 40 ? `${text.slice(0, 39)}…` : text;
  Object.assign(pen, { font: `500 11px ${theme.sans}`, strokeStyle: theme.panel, lineWidth: 3, fillStyle: colour });
  pen.strokeText(short, left, top);
  pen.fillText(short, left, top);
}

function drawBackdrop(pen) {
  const { picture, x0, y0, x1, y1 } = state.backdrop;
  const [[left, top], [right, bottom]] = [toScreen([x0, y0]), toScreen([x1, y1])];
  pen.save();
  pen.globalAlpha = state.tool === "line-up" ? 1 : 0.6;
  pen.imageSmoothingEnabled = Math.abs(right - left) < 2 * picture.width;
  pen.transform(right - left, 0, 0, bottom - top, left, top);
  pen.drawImage(picture, 0, 0, 1, 1);
  pen.restore();
}

function drawGrid(pen) {
  const { width, height, scale } = camera;
  const size = shownStage()?.size;
  const corners = size ? [toScreen([0, 0]), toScreen(size)] : [[0, 0], [width, height]];
  const [left, right] = corners.map(([x]) => Math.round(Math.max(-1, Math.min(x, width + 1))));
  const [top, bottom] = corners.map(([, y]) => Math.round(Math.max(-1, Math.min(y, height + 1)))).sort((a, b) => a - b);
  Object.assign(pen, { fillStyle: theme.sunken }).fillRect(0, 0, width, height);
  Object.assign(pen, { fillStyle: theme.panel }).fillRect(left, top, right - left, bottom - top);
  if (state.backdrop) drawBackdrop(pen);

  const [a, b] = [toStage([left - 1, top - 1]), toStage([right + 1, bottom + 1])];
  const along = (axis, step) => multiples(step, Math.min(a[axis], b[axis]), Math.max(a[axis], b[axis]));
  const cell = roundStep(Math.max(12 / scale, scale > 160 ? 0.1 : 1));
  // A light line beside a dark one shows on any picture.
  for (const [aside, colour] of (state.backdrop ? ["#0003", "#fff3"] : [theme.grid]).entries()) {
    pen.fillStyle = colour;
    for (const x of along(0, cell)) pen.fillRect(Math.round(toScreen([x, 0])[0]) + aside, top, 1, bottom - top);
    for (const y of along(1, cell)) pen.fillRect(left, Math.round(toScreen([0, y])[1]) + aside, right - left, 1);
  }
  Object.assign(pen, { strokeStyle: theme.border, lineWidth: 1 });
  if (size) pen.strokeRect(left + 0.5, top + 0.5, right - left, bottom - top);

  const marked = cell * [1, 2, 5, 10].find((cells) => cells * cell * scale >= 40);
  Object.assign(pen, { font: `10px ${theme.mono}`, fillStyle: theme.muted, textAlign: "center" });
  Object.assign(pen, { strokeStyle: theme.sunken, lineWidth: 3 });
  function number(...where) {
    if (state.backdrop) pen.strokeText(...where);
    pen.fillText(...where);
  }
  for (const x of along(0, marked)) number(tidy(x), toScreen([x, 0])[0], Math.min(bottom + 14, height - 9));
  pen.textAlign = left > 36 ? "right" : "left";
  for (const y of along(1, marked)) {
    const [, middle] = toScreen([0, y]);
    if (middle > 6 && middle < height - 18) number(tidy(y), left > 36 ? left - 10 : 5, middle);
  }
  pen.textAlign = "center";
}

function drawBody(pen, body, chosen) {
  const colour = chosen ? theme.chosen : theme.body;
  const radius = Math.max(3, body.radius * camera.scale);
  if (body.route.length > 1) {
    const corners = body.route.map(toScreen);
    if (state.backdrop) polygon(pen, corners, null, theme.panel, 3);
    pen.setLineDash([4, 5]);
    polygon(pen, corners, null, colour, 1);
    pen.setLineDash([]);
    for (const corner of corners) disc(pen, corner, 4, theme.panel, colour, 1.5);
  }
  const centre = toScreen(bodyAt(body, state.time));
  const absent = isAbsent(body, state.time);
  pen.globalAlpha = absent ? 0.04 : 0.2;
  disc(pen, centre, radius, colour);
  pen.globalAlpha = absent ? 0.35 : 1;
  if (state.backdrop) disc(pen, centre, radius, null, theme.panel, 5); // one of the two rings shows on any picture
  disc(pen, centre, radius, null, colour, state.backdrop ? 2 : 1.25);
  label(pen, body.name, [centre[0], centre[1] + (radius < 18 ? radius + 10 : 0)], chosen ? colour : theme.muted);
  pen.globalAlpha = 1;
}

/** Strokes holds in short runs, which is quicker than one long path. A loop's later laps are left out. */
function trace(pen, holds, colour, width) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  const drawn = new Set();
  let last;
  pen.beginPath();
  for (const { x0, y0, x1, y1 } of holds) {
    const key = x0 + y0 * 1009.1 + x1 * 1018291.7 + y1 * 1027558157.3; // far cheaper than a string of the four
    if (drawn.has(key)) continue;
    drawn.add(key);
    if (drawn.size % 32 === 0) {
      pen.stroke();
      pen.beginPath();
      last = null;
    }
    if (last?.[0] !== x0 || last[1] !== y0) pen.moveTo(...toScreen([x0, y0]));
    pen.lineTo(...toScreen((last = [x1, y1])));
  }
  pen.stroke();
}

function drawArrow(pen, { x0, y0, x1, y1 }, colour) {
  const [[left, top], [right, bottom]] = [toScreen([x0, y0]), toScreen([x1, y1])];
  const length = Math.hypot(right - left, bottom - top);
  if (length < 56) return;
  const [u, v] = [(right - left) / length, (bottom - top) / length];
  const at = (ahead, aside) => [(left + right) / 2 + u * ahead - v * aside, (top + bottom) / 2 + v * ahead + u * aside];
  polygon(pen, [at(6, 0), at(-4, 5), at(-4, -5)], colour);
}

/** Whether a step's waypoint is the one that is being dragged. The pointer is then ahead of the plan. */
const isHeld = ({ id, place, stage }, { held } = state) => held && (id === held.selection.id || (place && place === held.place && stage === state.stage));

/** Gives the holds that move the character. Those that meet a waypoint that is being dragged are stretched to it. */
function walkedHolds() {
  const walked = state.plan.holds.filter((hold) => hold.stage === state.stage && (hold.x0 !== hold.x1 || hold.y0 !== hold.y1));
  if (!state.held) return walked;
  const [x, y] = state.held.point;
  const endsThere = (index) => walked[index]?.step && walked[index].step !== walked[index + 1]?.step && isHeld(walked[index].step);
  return walked.map((hold, index) => {
    const [starts, ends] = [index ? endsThere(index - 1) : state.held.selection.kind === "start", endsThere(index)];
    return starts || ends ? { ...hold, ...(starts && { x0: x, y0: y }), ...(ends && { x1: x, y1: y }) } : hold;
  });
}

function drawRoute(pen, chosenStep, crowded) {
  const walked = walkedHolds();
  const isChosen = (hold) => chosenStep && hold.step === chosenStep;
  pen.globalAlpha = 0.3;
  trace(pen, walked.filter(isChosen), theme.chosen, 9);
  pen.globalAlpha = 1;
  if (crowded) pen.lineCap = "butt";
  else if (state.backdrop) trace(pen, walked, theme.panel, 5);
  trace(pen, walked.filter((hold) => !hold.steered), theme.accent, crowded ? 1 : 2.5);
  trace(pen, walked.filter((hold) => hold.steered), theme.steered, crowded ? 1 : 2.5);
  if (!crowded) for (const hold of walked.slice(0, 500)) drawArrow(pen, hold, hold.steered ? theme.steered : theme.accent);
}

function drawShape(pen, { points, is_filled, radius }, colour) {
  pen.save();
  Object.assign(pen, { lineCap: "round", lineJoin: "round" });
  pen.beginPath();
  for (const point of [points[0], ...points]) pen.lineTo(...toScreen(point));
  if (is_filled) pen.closePath();
  const width = Math.max(2, 2 * radius * camera.scale);
  if (state.backdrop) finish(pen, null, theme.panel, width + 4);
  finish(pen, is_filled ? colour : null, colour, width);
  pen.restore();
}

function drawWalls(pen, chosen) {
  const { walls = [], map_boxes = [], fixed_bodies = [] } = shownStage() ?? {};
  pen.globalAlpha = 0.25;
  for (const trail of walls.filter(({ kind }) => kind === "trail")) {
    drawShape(pen, { ...trail, radius: 4 / camera.scale }, trail === chosen?.wall ? theme.chosen : theme.accent);
  }
  pen.globalAlpha = 0.55;
  pen.beginPath();
  for (const box of map_boxes) {
    const [[left, top], [right, bottom]] = [toScreen(box.slice(0, 2)), toScreen(box.slice(2))];
    pen.rect(left, top, right - left, bottom - top);
  }
  finish(pen, theme.muted, null);
  for (const wall of walls) if (wall.kind !== "trail") drawShape(pen, wall, wall === chosen?.wall ? theme.chosen : theme.muted);
  for (const body of fixed_bodies) drawShape(pen, body, body === chosen?.fixed ? theme.chosen : theme.body);
  pen.globalAlpha = 1;
  for (const body of fixed_bodies) label(pen, body.name, toScreen(body.label_at), theme.ink);
}

function drawPlaces(pen) {
  for (const [name, point] of Object.entries(shownStage()?.places ?? {})) {
    const [left, top] = toScreen(state.held?.place === name ? state.held.point : point);
    polygon(pen, [[left, top - 7], [left + 7, top], [left, top + 7], [left - 7, top]], theme.place);
    label(pen, name, [left, top - 20], theme.place);
  }
}

function drawWaypoint(pen, { step, number, at }, chosen) {
  const faulty = state.faults.some((fault) => !fault.warning && !fault.file && fault.line === step.line);
  const colour = faulty ? theme.error : chosen ? theme.chosen : theme.accent;
  disc(pen, at, number > 99 ? 12 : 9, chosen ? colour : theme.panel, colour);
  Object.assign(pen, { font: `600 10px ${theme.sans}`, fillStyle: chosen ? theme["on-accent"] : colour });
  pen.fillText(number, at[0], at[1] + 0.5);
}

function drawCharacter(pen) {
  const { plan, time, run } = state;
  const isReal = isPlaying() && run.position !== undefined;
  const [stage, point] = isReal ? [run.stage, run.position] : [holdAt(plan, time)?.stage ?? 0, positionAt(plan, time)];
  if (stage !== state.stage || !point || plan.is_stage) return;
  const at = toScreen(point);
  pen.globalAlpha = 0.18;
  disc(pen, at, Math.max(14, (shownStage()?.radius ?? 0) * camera.scale), theme.ink);
  pen.globalAlpha = 1;
  disc(pen, at, 6, isReal ? theme.place : theme.ink, theme.panel);
}

/** The trail is where the character has really been. Its end stays marked after the run, wherever the plan ends. */
function drawTrail(pen) {
  const { trail, stage } = state;
  for (const [colour, width] of [[theme.panel, 4], [theme.place, 2]]) {
    pen.beginPath();
    let last = null;
    for (const each of trail) {
      const at = each.stage === stage && each.point && toScreen(each.point);
      if (at) pen[last ? "lineTo" : "moveTo"](...at);
      last = at;
    }
    finish(pen, null, colour, width);
  }
  const end = trail.findLast((each) => each.point);
  if (end?.stage === stage) disc(pen, toScreen(end.point), 5, theme.place, theme.panel);
}

function drawHandles(pen, wall) {
  for (const point of middlesOf(wall)) disc(pen, toScreen(point), 3, theme.chosen, theme.panel, 1);
  wall.points.forEach((point, corner) => {
    disc(pen, toScreen(point), 5, corner === state.selection.corner ? theme.chosen : theme.panel, theme.chosen);
  });
}

function drawPlan(pen) {
  const { plan, stage } = state;
  const chosen = describe();
  const waypoints = plan.steps
    .filter((step) => step.point)
    .map((step, index) => ({ step, number: index + 1, at: toScreen(isHeld(step) ? state.held.point : step.point) }))
    .filter(({ step, at }) => step.stage === stage && inView(at));
  const crowded = waypoints.length > MOST_NUMBERED;

  drawWalls(pen, chosen);
  for (const body of plan.bodies) drawBody(pen, body, body === chosen?.body);
  drawRoute(pen, chosen?.step, crowded);
  for (const event of plan.events.slice(0, 500)) {
    if (event.point && holdAt(plan, event.at_ms)?.stage === stage) disc(pen, toScreen(event.point), 2.5, theme.steered);
  }
  drawPlaces(pen);
  if (hasStart()) {
    const [left, top] = toScreen(state.held?.selection.kind === "start" ? state.held.point : plan.start);
    disc(pen, [left, top], 8, theme.panel, theme.ink);
    label(pen, "start", [left, top + 23], theme.ink);
  }
  pen.fillStyle = theme.accent;
  for (const waypoint of waypoints) {
    if (crowded) pen.fillRect(Math.round(waypoint.at[0]) - 2, Math.round(waypoint.at[1]) - 2, 4, 4);
    else drawWaypoint(pen, waypoint, false);
  }
  drawTrail(pen);
  drawCharacter(pen);
  const selected = waypoints.find(({ step }) => step === chosen?.step);
  if (selected) drawWaypoint(pen, selected, true);
  else if (chosen?.wall && state.tool === "route") drawHandles(pen, chosen.wall);
  else if (chosen?.point && !chosen.step && !chosen.wall && (!chosen.body || (chosen.body.route.length > 1 && state.selection.corner !== null))) {
    disc(pen, toScreen(state.held?.point ?? chosen.point), 11, null, theme.chosen);
  }
  if (chosen?.body) disc(pen, rimHandle(chosen), 4.5, theme.panel, theme.chosen);
}

export function drawStage(pen, width, height) {
  Object.assign(camera, { width, height });
  Object.assign(pen, { lineJoin: "round", lineCap: "round" });
  drawGrid(pen);
  if (state.plan && state.tool !== "line-up") drawPlan(pen);
  if (state.draft) {
    pen.globalAlpha = 0.55;
    drawShape(pen, state.draft, theme.chosen);
    pen.globalAlpha = 1;
  }
  for (const pin of state.pins) disc(pen, toScreen(pin), 6, theme.chosen, theme.panel);
}
