// Which part of the stage is on screen, and how stage coordinates map to the canvas.

import { $, clamp, tidy } from "./dom.js";
import { state, update } from "./state.js";

const MARGIN = 30;

export const camera = { x: 10, y: 6, scale: 30, width: 0, height: 0, moved: false };

export const shownStage = () => state.plan?.stages[state.stage];

/** 1 if y grows down the screen, and -1 if it grows up. */
export const ySign = () => (shownStage()?.origin === "top-left" ? 1 : -1);

export function toScreen([x, y]) {
  const { scale, width, height } = camera;
  return [width / 2 + (x - camera.x) * scale, height / 2 + (y - camera.y) * scale * ySign()];
}

export function toStage([left, top]) {
  const { scale, width, height } = camera;
  return [camera.x + (left - width / 2) / scale, camera.y + ((top - height / 2) / scale) * ySign()];
}

export function inside(point) {
  const size = shownStage()?.size;
  return point.map((value, axis) => tidy(size ? clamp(value, 0, size[axis]) : value));
}

export const snapped = (point, snap = state.snap) => inside(point.map((value) => Math.round(value / snap) * snap));

function change(values) {
  Object.assign(camera, values);
  update({ camera: { ...camera } });
}

export function pan(right, down) {
  change({ x: camera.x - right / camera.scale, y: camera.y - (down / camera.scale) * ySign(), moved: true });
}

export function zoom(factor, about = [camera.width / 2, camera.height / 2]) {
  const point = toStage(about);
  camera.scale = clamp(camera.scale * factor, 0.0001, 2000);
  const [left, top] = toScreen(point);
  pan(about[0] - left, about[1] - top);
}

export function reveal(point) {
  const [left, top] = toScreen(point);
  if (left >= 0 && top >= 0 && left <= camera.width && top <= camera.height) return;
  pan(clamp(left, MARGIN, camera.width - MARGIN) - left, clamp(top, MARGIN, camera.height - MARGIN) - top);
}

function pointsToShow() {
  const { plan, stage, backdrop } = state;
  const picture = backdrop ? [[backdrop.x0, backdrop.y0], [backdrop.x1, backdrop.y1]] : [];
  if (shownStage()?.size) return [[0, 0], shownStage().size, ...picture];
  const points = plan ? [
    ...picture,
    ...plan.holds.filter((hold) => hold.stage === stage).flatMap(({ x0, y0, x1, y1 }) => [[x0, y0], [x1, y1]]),
    ...Object.values(shownStage()?.places ?? {}),
    ...(shownStage()?.map_bounds ?? []).flatMap((box) => [box.slice(0, 2), box.slice(2)]),
    ...[...(shownStage()?.walls ?? []), ...(shownStage()?.fixed_bodies ?? [])].flatMap((shape) => shape.points),
    ...plan.bodies.flatMap(({ route, radius }) => route.flatMap(([x, y]) => [[x - radius, y - radius], [x + radius, y + radius]])),
  ] : picture;
  const moves = points.some(([x, y]) => x !== points[0][0] || y !== points[0][1]);
  return moves ? points : [...points, [0, 0], [20, 12]];
}

export function fit() {
  const { clientWidth: width, clientHeight: height } = $("views");
  const points = pointsToShow();
  const [[x, across], [y, up]] = [0, 1].map((axis) => {
    const low = points.reduce((least, point) => Math.min(least, point[axis]), Infinity);
    const high = points.reduce((most, point) => Math.max(most, point[axis]), -Infinity);
    return [(low + high) / 2, shownStage()?.size ? high - low || 1 : Math.max(high - low + 2, 8)];
  });
  const scale = clamp(Math.min((width - 2 * MARGIN) / across, (height - 2 * MARGIN) / up), 0.0001, 2000);
  change({ x, y, scale, width, height, moved: false });
}
