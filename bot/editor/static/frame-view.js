// A game's picture on a canvas, to zoom, pan and drag a box on. It knows nothing of the editor's state.

import { pointerIn, surface, theme, wheelZoom } from "./canvas.js";
import { clamp } from "./dom.js";

const MOST_SCALE = 48;
const GRID_SCALE = 8; // from this scale on, the pixels have lines between them
const GRIP = 5; // pixels of the canvas from a box's edge that still grab it
const LEAST_SIDE = 2;
const CURSORS = { "00": "nwse", 11: "nwse", "01": "nesw", 10: "nesw", "0-": "ew", "1-": "ew", "-0": "ns", "-1": "ns" };

export class FrameView {
  picture = null;
  box = null; // [x, y, width, height], in the picture's pixels
  #outlines = []; // each is {area, colour, name, isFaint, isKept}. While there is a box, only a kept one is drawn
  #closeUp = null; // {scale, x, y}: the pixel in the middle, or null while the whole picture shows
  #drag = null; // it is given the pointer's place

  /** `onGrab` is called as a drag for a box begins, and `onBox` as the box changes, with whether the pointer is up. */
  constructor(canvas, { onGrab, onBox, onPointer }) {
    Object.assign(this, { canvas, onGrab, onBox, redraw: surface(canvas, (...given) => this.#draw(...given)) });
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => {
      const at = pointerIn(canvas, event);
      if (this.#drag) this.#drag(at);
      else canvas.style.cursor = this.#cursorAt(at);
      onPointer(this.picture && this.#toPixel(at).map(Math.floor));
    };
    canvas.onpointerup = canvas.onpointercancel = () => this.#release();
    canvas.onpointerleave = () => onPointer(null);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(wheelZoom(event), pointerIn(canvas, event));
    }, { passive: false });
  }

  show(picture, outlines) {
    if (picture?.width !== this.picture?.width || picture?.height !== this.picture?.height) this.#closeUp = null;
    [this.picture, this.#outlines] = [picture, outlines];
    this.redraw();
  }

  // Where the picture lies

  get #size() {
    return [this.picture.width, this.picture.height];
  }

  get #room() {
    return [this.canvas.clientWidth, this.canvas.clientHeight];
  }

  get #wholeScale() {
    return Math.min(...this.#room.map((room, axis) => room / this.#size[axis]));
  }

  /** Gives the picture's scale, and its top left corner. Along an axis on which it fits, it is centred. */
  #layout() {
    const { scale = this.#wholeScale, x = 0, y = 0 } = this.#closeUp ?? {};
    const [left, top] = [x, y].map((middle, axis) => {
      const spare = this.#room[axis] - this.#size[axis] * scale;
      return spare >= 0 ? spare / 2 : clamp(this.#room[axis] / 2 - middle * scale, spare, 0);
    });
    return { scale, left, top };
  }

  toCanvas([x, y]) {
    const { scale, left, top } = this.#layout();
    return [left + x * scale, top + y * scale];
  }

  #toPixel([x, y]) {
    const { scale, left, top } = this.#layout();
    return [(x - left) / scale, (y - top) / scale].map((value, axis) => clamp(value, 0, this.#size[axis]));
  }

  /** Shows a pixel at a place on the canvas. */
  #place(pixel, at, scale) {
    const [x, y] = pixel.map((value, axis) => value + (this.#room[axis] / 2 - at[axis]) / scale);
    this.#closeUp = scale > this.#wholeScale ? { scale, x, y } : null;
    this.redraw();
  }

  /** Without a place on the canvas to zoom about, it brings any box to the middle. */
  zoom(factor, about) {
    if (!this.picture) return;
    const middle = this.#room.map((room) => room / 2);
    const pixel = !about && this.box ? [0, 1].map((axis) => this.box[axis] + this.box[axis + 2] / 2) : this.#toPixel(about ?? middle);
    this.#place(pixel, about ?? middle, Math.min(MOST_SCALE, this.#layout().scale * factor));
  }

  fit() {
    this.#closeUp = null;
    this.redraw();
  }

  pan(right, down) {
    if (!this.picture) return;
    const [left, top] = this.toCanvas([0, 0]);
    this.#place([0, 0], [left + right, top + down], this.#layout().scale);
  }

  // The box

  /** Keeps the box on the picture: first its size, and then its place. */
  setBox(box, isDone = true) {
    const sides = box && [0, 1].map((axis) => clamp(box[axis + 2], isDone ? LEAST_SIDE : 0, this.#size[axis]));
    this.box = box && [...sides.map((side, axis) => clamp(box[axis], 0, this.#size[axis] - side)), ...sides];
    if (!box) this.#drag = null;
    this.redraw();
    this.onBox(this.box, isDone);
  }

  /** Moves the box by whole pixels, or with `isCorner` only its lower right corner. */
  nudge(right, down, isCorner) {
    const [x, y, width, height] = this.box;
    const sides = [Math.min(width + right, this.#size[0] - x), Math.min(height + down, this.#size[1] - y)];
    this.setBox(isCorner ? [x, y, ...sides] : [x + right, y + down, width, height]);
  }

  /** Gives, for each axis, the box's edge that is at a place: 0, 1, or "-" for neither. It is null off the box. */
  #gripAt(at) {
    if (!this.box) return null;
    const [x, y, width, height] = this.box;
    const [low, high] = [this.toCanvas([x, y]), this.toCanvas([x + width, y + height])];
    if (at.some((value, axis) => value < low[axis] - GRIP || value > high[axis] + GRIP)) return null;
    return at.map((value, axis) => {
      const inner = Math.min(GRIP, (high[axis] - low[axis]) / 4);
      return value <= low[axis] + inner ? 0 : value >= high[axis] - inner ? 1 : "-";
    });
  }

  #cursorAt(at) {
    const grip = this.#gripAt(at)?.join("");
    return !grip ? "crosshair" : grip in CURSORS ? `${CURSORS[grip]}-resize` : "move";
  }

  #press(event) {
    if (!this.picture) return;
    this.canvas.setPointerCapture(event.pointerId);
    const from = pointerIn(this.canvas, event);
    if (event.button !== 0 || event.shiftKey) {
      const pixel = this.#toPixel(from);
      this.#drag = (at) => this.#place(pixel, at, this.#layout().scale);
      return;
    }
    this.onGrab();
    this.#drag = Object.assign(this.#boxing(from), { before: this.box });
  }

  /** Gives the drag that moves the box, pulls its edges, or draws a new one. */
  #boxing(from) {
    const [grip, start] = [this.#gripAt(from), this.#toPixel(from)];
    const old = grip ? this.box : [...start.map(Math.round), 0, 0];
    const isMoved = grip?.join("") === "--";
    return (at) => {
      const now = this.#toPixel(at);
      const spans = [0, 1].map((axis) => {
        const [edges, by] = [[old[axis], old[axis] + old[axis + 2]], Math.round(now[axis] - start[axis])];
        if (isMoved) return edges.map((edge) => edge + by);
        if (!grip) edges[1] = Math.round(now[axis]);
        else if (grip[axis] !== "-") edges[grip[axis]] = clamp(edges[grip[axis]] + by, 0, this.#size[axis]);
        return edges.sort((a, b) => a - b);
      });
      this.setBox([...spans.map(([low]) => low), ...spans.map(([low, high]) => high - low)], false);
    };
  }

  /** A mere click leaves the box as it was. */
  #release() {
    const { before } = this.#drag ?? {};
    this.#drag = null;
    if (before !== undefined) this.setBox(this.box && Math.min(...this.box.slice(2)) >= LEAST_SIDE ? this.box : before);
  }

  // Drawing

  #draw(pen, width, height) {
    Object.assign(pen, { fillStyle: theme.sunken, lineJoin: "round" }).fillRect(0, 0, width, height);
    if (!this.picture) return;
    const { scale, left, top } = this.#layout();
    const [across, down] = this.#size.map((side) => side * scale);
    pen.imageSmoothingEnabled = scale < 2;
    pen.drawImage(this.picture, left, top, across, down);
    if (scale >= GRID_SCALE) {
      pen.fillStyle = "#80808060";
      for (let x = Math.max(left, left % scale); x < Math.min(width, left + across); x += scale) pen.fillRect(Math.round(x), top, 1, down);
      for (let y = Math.max(top, top % scale); y < Math.min(height, top + down); y += scale) pen.fillRect(left, Math.round(y), across, 1);
    }
    for (const each of this.#outlines.filter(({ isKept }) => isKept || !this.box)) {
      pen.globalAlpha = each.isFaint ? 0.3 : 1;
      this.#outline(pen, each.isFaint ? { ...each, name: "" } : each);
    }
    pen.globalAlpha = 1;
    if (this.box) this.#outline(pen, { area: this.box, colour: "#ffb700", name: this.box.slice(2).join("×") });
  }

  /** The line lies outside the area, so that it hides none of its pixels. */
  #outline(pen, { area: [x, y, width, height], colour, name = "" }) {
    const [[left, top], { scale }] = [this.toCanvas([x, y]), this.#layout()];
    for (const [strokeStyle, lineWidth] of [["#000", 3], [colour, 1.5]]) {
      Object.assign(pen, { strokeStyle, lineWidth }).strokeRect(left - 1.5, top - 1.5, width * scale + 3, height * scale + 3);
    }
    Object.assign(pen, { font: `600 11px ${theme.sans}`, strokeStyle: "#000", lineWidth: 3, fillStyle: colour });
    for (const write of ["strokeText", "fillText"]) pen[write](name, left, top > 18 ? top - 10 : top + height * scale + 11);
  }
}
