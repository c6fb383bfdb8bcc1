// Pointing at one thing that a recipe must see, and then watching the live game to prove that it comes and goes.

import { attempt, button, h, note, poll, setText } from "./parts.js";
import { decode } from "./shared/dom.js";
import { FrameView } from "./shared/frame-view.js";

const EVERY_MS = 50;
const KEPT_MS = 20_000;
const KEPT_LETTERS = 100e6;
const [SEEN, GONE] = [0.5, 0.25]; // the recipes go by the same shares of a colour
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS = "The game. Enter puts a box on it. The arrows move that, and with Shift they size it. Alt makes the steps small, and + and − zoom.";

function boxByKeys(view, event) {
  const [way, step] = [ARROWS[event.key], event.altKey ? 1 : 8];
  if (!view.picture) return;
  if (event.key === "Enter" && !view.box) {
    view.onGrab();
    view.setBox([view.picture.width / 2 - 24, view.picture.height / 2 - 12, 48, 24].map(Math.round));
  } else if (way && view.box) view.nudge(way[0] * step, way[1] * step, event.shiftKey);
  else if ("+=-".includes(event.key) && !event.ctrlKey) view.zoom(event.key === "-" ? 1 / 1.5 : 1.5);
  else return;
  event.preventDefault();
}

export function pointingStep(signal, draft, sight, next) {
  const [message, trouble, verdict] = [note(), note(), h("span.badge", { role: "status" })];
  const canvas = h("canvas", { tabIndex: 0, ariaLabel: KEYS, title: KEYS, onkeydown: (event) => boxByKeys(view, event) });
  const view = new FrameView(canvas, { onGrab: () => hold(held ?? frames.length - 1), onBox: (box) => (use.disabled = !box), onPointer() {} });
  const frames = []; // the last seconds, each {image, number, at}, so that something brief can be pointed at
  let [held, isMarked] = [null, false]; // the index of the frame that stands still
  const slider = h("input.grow", { type: "range", min: 0, max: 0, ariaLabel: "Go back in time", oninput: () => hold(Number(slider.value)) });
  const freeze = button(".wide", "Freeze", () => hold(held === null ? frames.length - 1 : null));
  const use = button(".primary", "Use this box", attempt(message, mark), { disabled: true });
  const proofs = [h("li", "It is seen while it shows"), h("li", "It is not seen once it has gone")];
  const [onward, skip] = [button(".primary", "Next", next), button(".quiet", "Skip the proof", next)];
  const pointing = h("div.stack", h("p", sight.ask), h("small", "The wheel zooms. The slider goes back up to 20 seconds."), message, use);
  const proving = h("div.stack", { hidden: true },
    h("p", "Now play on until it has gone, and check that the answer below follows the game."),
    h("div.row", verdict), h("ul.proofs", proofs), h("div.row", onward, button("", "Point again", () => setMarked(false)), skip));

  async function hold(index) {
    if (!frames.length) return;
    held = index;
    setText(freeze, held === null ? "Freeze" : "Go live");
    if (held === null) return view.setBox(null);
    const picture = await decode(frames[(slider.value = held)].image);
    if (held === index) view.show(picture, []);
  }

  function setMarked(value) {
    [isMarked, pointing.hidden, proving.hidden, onward.disabled, skip.hidden] = [value, value, !value, true, false];
    for (const each of proofs) each.className = "";
    canvas.focus();
  }

  const rowIn = ({ values }) => values.find(({ name }) => name === sight.name);

  async function mark() {
    const data = frames[held].image.split(",")[1];
    const frame = await draft.call("frame", { data, is_cropped: true });
    const { text } = await draft.call("mark", { frame, mark: { kind: sight.kind, name: sight.name, box: view.box } });
    if (!(rowIn(await draft.call("look", { text, frame })).value > (1 + SEEN) / 2)) throw new Error("That box has more than one colour. Drag a smaller one, inside the flash.");
    draft.text = text;
    setMarked(true);
    proofs[0].className = "met";
    hold(null);
  }

  function prove({ value }) {
    const [words, tone] = value === null ? ["It cannot tell", "doubt"] : value > SEEN ? ["Seen now", "good"] : ["Not seen now", "plain"];
    setText(verdict, words);
    verdict.className = `badge ${tone}`;
    if (value === null || value >= GONE) return;
    [proofs[1].className, onward.disabled, skip.hidden] = ["met", false, true];
  }

  function keep(frame) {
    frames.push(frame);
    const letters = () => frames.reduce((sum, { image }) => sum + image.length, 0);
    while (frames[0].at < frame.at - KEPT_MS || (frames.length > 1 && letters() > KEPT_LETTERS)) frames.shift();
    slider.value = slider.max = frames.length - 1;
  }

  async function look() {
    if (held !== null) return;
    const text = draft.text;
    const seen = await draft.call("look", { shown: frames.at(-1)?.number });
    const picture = seen.image && !document.hidden && await decode(seen.image);
    trouble.show(seen.trouble, "doubt");
    if (held !== null || text !== draft.text) return;
    const row = isMarked && rowIn(seen);
    if (row && !seen.trouble) prove(row);
    if (seen.image) keep({ image: seen.image, number: seen.frame, at: performance.now() });
    if (picture) view.show(picture, row?.area ? [{ area: row.area, name: sight.name, colour: row.value > SEEN ? "#4fd6a8" : "#c8cede" }] : []);
  }

  // It goes on while the game covers the browser, or there would be nothing to slide back to.
  poll(signal, EVERY_MS, () => look().catch((error) => trouble.show(error.message)), { whileHidden: true });
  return h("div.split",
    h("div.stack", trouble, h("div.screen", canvas), h("div.row", freeze, slider)),
    h("section.card", h("h2", sight.title), pointing, proving));
}
