// Drawing the timeline: a ruler, a lane for the steps and for each button, stick and kind of decision, and the playhead.

import { multiples, roundStep, theme } from "./canvas.js";
import { tidy } from "./dom.js";
import { lanesOf, syncsFor, unitMs } from "./lanes.js";
import { indexAt } from "./plan.js";
import { describe } from "./selection.js";
import { state } from "./state.js";
import { NAMES, noteWidth, pixelsPerMs, shownTime, toLeft } from "./time-axis.js";

export const RULER = 22; // pixels, like the next two
const [STEPS, LANE] = [26, 17];

let width = 0;

/** The stage must not change size under a drag, so the timeline gets room for the whole D-pad from the first. */
export const wantedHeight = () => RULER + STEPS + 6 + (3 + lanesOf(state.plan).filter((lane) => lane.colour !== "accent").length) * LANE;

/** Gives each lane with its top and its height. */
export function rowsIn(height) {
  const lanes = lanesOf(state.plan);
  const pitch = Math.min(LANE + 5, (height - RULER - STEPS - 6) / Math.max(1, lanes.length - 1));
  return lanes.map((lane, index) => (index ? [lane, RULER + STEPS + (index - 1) * pitch, pitch] : [lane, RULER, STEPS]));
}

function drawRuler(pen, height) {
  const unit = unitMs();
  const { from, span } = shownTime();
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
  const { from, span: length } = shownTime();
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

/** A wait for Enter may take no time in the plan, so it gets a flag. */
function drawEnters(pen, height) {
  Object.assign(pen, { font: `600 10px ${theme.sans}`, textAlign: "left" });
  for (const left of new Set(state.plan?.enters.map((at) => Math.round(toLeft(at))))) {
    const flag = Math.min(left, width - 36);
    Object.assign(pen, { fillStyle: theme.error }).fillRect(left - 1, 4, 2, height);
    pen.fillRect(flag, 4, 36, 15);
    Object.assign(pen, { fillStyle: theme["on-accent"] }).fillText("Enter", flag + 5, 12);
  }
}

export function drawTimeline(pen, _, height) {
  width = noteWidth();
  const chosen = describe()?.step;
  const rows = rowsIn(height);
  Object.assign(pen, { fillStyle: theme.panel }).fillRect(0, 0, width, height);
  pen.fillStyle = theme.sunken;
  for (const [index, [, top, tall]] of rows.entries()) if (index % 2) pen.fillRect(0, top, width, tall);

  for (const [lane, top, tall] of rows) {
    pen.font = `${Math.min(11, Math.max(7, Math.floor(tall)))}px ${theme.sans}`;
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
  for (const { at, end, value } of rows[0][0].spans) {
    if (value === chosen) pen.fillRect(toLeft(at), RULER, (end - at) * pixelsPerMs(), height);
  }
  pen.font = `11px ${theme.sans}`;
  for (const [lane, top, tall] of rows) {
    const inset = lane.name === "decisions" ? tall / 2 - 1.5 : tall > 14 ? 3 : 1;
    drawSpans(pen, lane, top + inset, tall - 2 * inset, chosen);
    if (lane.name === "decisions") drawDecisions(pen, top + tall / 2);
    if (lane.name === state.pulled?.lane) {
      const { at, end } = state.pulled;
      Object.assign(pen, { strokeStyle: theme.ink, lineWidth: 1.5 }).strokeRect(toLeft(at), top + 1, (end - at) * pixelsPerMs(), tall - 2);
    }
  }
  drawEnters(pen, height);

  const left = Math.round(toLeft(state.time));
  Object.assign(pen, { fillStyle: theme.ink }).fillRect(left - 0.5, 2, 1.5, height);
  pen.beginPath();
  for (const [x, y] of [[-5, 1], [5.5, 1], [0.25, 9]]) pen.lineTo(left + x, y);
  pen.fill();
}
