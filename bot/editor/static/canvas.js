// A canvas that stays sharp at any size, in the page's colours.

import { oncePerFrame } from "./dom.js";

const NAMES = `panel sunken border grid ink muted accent on-accent chosen wash steered body place error
  cross circle square triangle sans mono`.split(/\s+/);
const dark = matchMedia("(prefers-color-scheme: dark)");

export const theme = {};

function readTheme() {
  const style = getComputedStyle(document.documentElement);
  for (const name of NAMES) theme[name] = style.getPropertyValue(`--${name}`).trim();
}
readTheme();
dark.addEventListener("change", readTheme);

/** Gives a function that asks for `draw(pen, width, height)` before the next frame. */
export function surface(canvas, draw) {
  const pen = canvas.getContext("2d", { alpha: false });
  function paint() {
    const { clientWidth: width, clientHeight: height } = canvas;
    const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    pen.save();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = "middle";
    draw(pen, width, height);
    pen.restore();
  }
  const redraw = oncePerFrame(paint);
  new ResizeObserver(paint).observe(canvas);
  dark.addEventListener("change", redraw);
  return redraw;
}

/** The least of 1, 2, 5, 10, 20 and so on, or their tenths, that is at least `least`. */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].find((factor) => factor * power >= least) * power;
}

/** The multiples of `step` from `low` to `high`. Counted, since adding a small step to a huge number never ends. */
export function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  const length = Math.min(1000, Math.floor(high / step) - first + 1);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

export function pointerIn(canvas, event) {
  const { left, top } = canvas.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/** How much a turn of the wheel magnifies. A pinch arrives as small turns with Ctrl down. */
export const wheelZoom = (event) => Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.006 : 0.0015));
