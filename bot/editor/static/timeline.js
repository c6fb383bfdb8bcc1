// The timeline: a ruler, the steps, a lane for each button and stick, the hooks' decisions, and the playhead.

import { multiples, pointerIn, roundStep, surface, theme, wheelZoom } from "./canvas.js";
import { $, clamp, say, tidy } from "./dom.js";
import { lanesOf, spellTime, syncsFor, unitMs } from "./lanes.js";
import { holdAt, indexAt } from "./plan.js";
import { describe, ofStep, seek } from "./selection.js";
import { state, update, watch } from "./state.js";

const [NAMES, EDGE, RULER, STEPS, LANE] = [96, 14, 22, 26, 17]; // pixels

const canvas = $("timeline");
let lanes = [];
let zoomed = null; // {from, span} in milliseconds, or null for the whole plan
let width = 0;
let redraw;

const duration = () => state.plan?.duration_ms || 1000;
const shown = () => zoomed ?? { from: 0, span: duration() };
const pixelsPerMs = () => (width - NAMES - EDGE) / shown().span;
const toTime = (left) => shown().from + (left - NAMES) / pixelsPerMs();
export const toLeft = (time) => NAMES + (time - shown().from) * pixelsPerMs();

function look(from, span) {
  zoomed = span < duration() ? { from: clamp(from, 0, duration() - span), span } : null;
  redraw();
}

export function zoomTime(factor, about = state.time) {
  const { from, span } = shown();
  const next = Math.max(50, span / factor);
  look(about - ((about - from) * next) / span, next);
}

export const fitTime = () => look(0, Infinity);

function drawRuler(pen, height) {
  const unit = unitMs();
  const { from, span } = shown();
  const step = roundStep(Math.max(70 / pixelsPerMs() / unit, state.unit === "frames" ? 1 : 0));
  Object.assign(pen, { font: `10px ${theme.mono}`, textAlign: "left" });
  const syncs = syncsFor();
  let free = -Infinity; // where the last number ends
  for (let index = indexAt(syncs, from, ([at]) => at); syncs[index]?.[0] <= from + span; index++) {
    const [start, zero] = syncs[index];
    const end = Math.min(from + span, syncs[index + 1]?.[0] - unit * step * 0.4 || Infinity);
    for (const count of multiples(step, (Math.max(from, start - unit * step * 0.1) - zero) / unit, (end - zero) / unit)) {
      const left = Math.round(toLeft(zero + count * unit));
      if (left < free) continue;
      free = left + 10 + pen.measureText(tidy(count)).width;
      Object.assign(pen, { fillStyle: theme.grid }).fillRect(left, 6, 1, height);
      if (free - 5 < width) Object.assign(pen, { fillStyle: theme.muted }).fillText(tidy(count), left + 5, 12);
    }
  }
}

function drawSpans(pen, { spans, colour }, top, height, chosen) {
  const { from, span: length } = shown();
  const scale = pixelsPerMs();
  let painted = -Infinity;
  let fill;
  for (let index = indexAt(spans, from); index < spans.length && spans[index].at <= from + length; index++) {
    const { at, end, value, text } = spans[index];
    const left = Math.round(Math.max(NAMES + (at - from) * scale, NAMES - 4));
    const right = Math.round(Math.min(NAMES + (end - from) * scale, width + 4));
    const isChosen = chosen && value === chosen;
    if (right < left || (right < painted + 1 && !isChosen)) continue;
    painted = right;
    const wide = Math.max(1, right - left - 1);
    const wanted = isChosen ? theme.chosen : theme[colour ?? "border"];
    if (wanted !== fill) pen.fillStyle = fill = wanted;
    if (wide < 10) pen.fillRect(left, top, wide, height);
    else {
      pen.beginPath();
      pen.roundRect(left, top, wide, height, 3);
      pen.fill();
    }
    if (!text || wide < 30 || height < 10) continue;
    pen.save();
    pen.clip();
    pen.fillStyle = isChosen || colour ? theme["on-accent"] : theme.ink;
    const room = Math.floor((wide - 8) / 5.6);
    pen.fillText(text.length > room ? `${text.slice(0, room - 1)}…` : text, left + 6, top + height / 2 + 0.5);
    pen.restore();
  }
}

function drawDecisions(pen, middle) {
  Object.assign(pen, { fillStyle: theme.steered, strokeStyle: theme.panel, lineWidth: 1 });
  let painted = -Infinity;
  for (const event of state.plan.events) {
    const left = toLeft(event.at_ms);
    if (left < Math.max(NAMES - 6, painted + 3) || left > width) continue;
    painted = left;
    pen.beginPath();
    for (const [x, y] of [[0, -6], [5, 0], [0, 6], [-5, 0], [0, -6]]) pen.lineTo(left + x, middle + y);
    pen.fill();
    pen.stroke();
  }
}

function draw(pen, across, height) {
  width = across;
  const chosen = describe()?.step;
  const pitch = Math.min(LANE + 5, (height - RULER - STEPS - 6) / Math.max(1, lanes.length - 1));
  const rows = lanes.map((lane, index) => (index ? [lane, RULER + STEPS + (index - 1) * pitch, pitch] : [lane, RULER, STEPS]));
  Object.assign(pen, { fillStyle: theme.panel }).fillRect(0, 0, width, height);
  pen.fillStyle = theme.sunken;
  for (const [index, [, top, tall]] of rows.entries()) if (index % 2) pen.fillRect(0, top, width, tall);

  pen.font = `11px ${theme.sans}`;
  for (const [lane, top, tall] of rows) {
    const span = lane.spans[indexAt(lane.spans, state.time + 0.001)];
    const down = lane.colour && span && span.at <= state.time + 0.001 && state.time + 0.001 < span.end;
    Object.assign(pen, { textAlign: "center", fillStyle: theme[lane.colour ?? "muted"] }).fillText(lane.sign ?? "", 16, top + tall / 2);
    Object.assign(pen, { textAlign: "left", fillStyle: down ? theme[lane.colour] : theme.muted }).fillText(lane.name, 28, top + tall / 2);
  }

  pen.beginPath();
  pen.rect(NAMES - 6, 0, width, height);
  pen.clip();
  drawRuler(pen, height);
  pen.fillStyle = theme.wash;
  for (const { at, end, value } of lanes[0].spans) {
    if (value === chosen) pen.fillRect(toLeft(at), RULER, (end - at) * pixelsPerMs(), height);
  }
  pen.font = `11px ${theme.sans}`;
  for (const [lane, top, tall] of rows) {
    const inset = lane.name === "hooks" ? tall / 2 - 1.5 : tall > 14 ? 3 : 1;
    drawSpans(pen, lane, top + inset, tall - 2 * inset, chosen);
    if (lane.name === "hooks") drawDecisions(pen, top + tall / 2);
  }

  const left = Math.round(toLeft(state.time));
  Object.assign(pen, { fillStyle: theme.ink }).fillRect(left - 0.5, 2, 1.5, height);
  pen.beginPath();
  for (const [x, y] of [[-5, 1], [5.5, 1], [0.25, 9]]) pen.lineTo(left + x, y);
  pen.fill();
}

/** Give the decisions of the latest instant, while the playhead is at it or just past it. */
function decisionAt(time) {
  const events = state.plan?.events ?? [];
  const near = 6 / pixelsPerMs();
  const event = events[indexAt(events, time + near, (each) => each.at_ms)];
  const recent = event && event.at_ms <= time + near && time - event.at_ms < Math.max(near, 500);
  const together = recent ? events.filter((each) => each.at_ms === event.at_ms).slice(-4) : [];
  return together.map((each) => `◆ ${each.hook}: ${each.answer}`).join("  ");
}

function variablesAt(time) {
  const moments = state.plan?.variables ?? [];
  return moments[indexAt(moments, time + 0.001, (each) => each.at_ms)]?.text ?? "";
}

function showTime() {
  const { plan, time } = state;
  const syncs = syncsFor();
  const [, zero] = syncs[indexAt(syncs, time + 0.001, ([at]) => at)];
  const whole = spellTime(plan?.duration_ms ?? 0, syncs.length > 1 ? "seconds" : state.unit);
  say("clock", `${spellTime(time - zero)} / ${whole}${plan?.truncated ? ", and it goes on" : ""}`);
  say("decision", width ? decisionAt(time) : "");
  say("variables", variablesAt(time));
  Object.assign(canvas, { ariaValueNow: time, ariaValueMax: duration(), ariaValueText: spellTime(time) });
  if (zoomed && (time < zoomed.from || time > zoomed.from + zoomed.span)) look(time - zoomed.span / 10, zoomed.span);
}

function showPlan() {
  if (!unitMs()) state.unit = "seconds";
  lanes = lanesOf(state.plan);
  // The stage must not change size under a drag, so the timeline gets room for the whole D-pad from the first.
  const others = lanes.filter((lane) => lane.colour !== "accent").length - 1;
  $("lanes").style.height = `${RULER + STEPS + 6 + (4 + others) * LANE}px`;
  for (const button of $("units").children) {
    button.ariaPressed = String(button.value === state.unit);
    button.disabled = !unitMs(button.value);
    button.title = button.disabled ? `The file needs a ${button.value === "frames" ? "rate" : "tempo"} for this` : "";
  }
  if (zoomed) look(zoomed.from, zoomed.span);
  showTime();
}

function scrub(event) {
  const [left, top] = pointerIn(canvas, event);
  canvas.title = decisionAt(toTime(left)) || (holdAt(state.plan, toTime(left))?.step?.text ?? "");
  if (!canvas.hasPointerCapture(event.pointerId)) return;
  const { from, span } = shown();
  const time = clamp(toTime(left), from, from + span);
  const changes = { previewing: false };
  if (event.type === "pointerdown" && top > RULER) {
    const { spans } = lanes[0];
    const span = spans[indexAt(spans, time + 0.001)];
    changes.selection = span ? { ...ofStep(span.value), at: span.at } : null; // a step in a loop has many spans
  }
  seek(time);
  update(changes);
}

export function startTimeline() {
  redraw = surface(canvas, draw);
  watch(["plan", "unit"], showPlan);
  watch(["time"], showTime);
  watch(["plan", "unit", "time", "selection"], redraw);
  showPlan();
  canvas.onpointermove = scrub;
  canvas.onpointerdown = (event) => {
    if (event.button === 0) canvas.setPointerCapture(event.pointerId);
    scrub(event);
  };
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (sideways) look(shown().from + (event.deltaX || event.deltaY) / pixelsPerMs(), shown().span);
    else zoomTime(wheelZoom(event), toTime(pointerIn(canvas, event)[0]));
  }, { passive: false });
  for (const button of $("units").children) button.onclick = () => update({ unit: button.value });
  $("time-in").onclick = () => zoomTime(2);
  $("time-out").onclick = () => zoomTime(0.5);
  $("time-fit").onclick = fitTime;
}
