// Choosing where the game's picture is, from live thumbnails of the windows or the capture cards.

import { button, call, check, field, fill, h, note, poll, setText } from "./parts.js";

const KINDS = { windows: "A window", cards: "A capture card", none: "No picture" };
const NOTHING = {
  windows: "No game's window is open. Start the game, and it shows here.",
  cards: "No capture card is plugged in. Plug one in, and it shows here.",
};
const BLIND = "Waypad then only presses buttons. Most recipes need to see the game.";
const BLANK = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E";
const EVERY_MS = 1000;

export const isSeeing = (spec) => /^(screen|camera)\b/i.test(spec);

export function sourceForm(signal, game, onChoose) {
  const written = game?.sensors.filter(isSeeing) ?? [];
  let [chosen, isTouched] = [written[0] ?? null, false];
  let kind = !game || /^screen/i.test(chosen) ? "windows" : chosen ? "cards" : "none";
  const [message, tiles, others] = [note(), h("div.thumbnails"), h("input", { type: "checkbox", onchange: look })];
  const title = h("input", { maxLength: 1000, value: chosen?.match(/^screen:(.*)/is)?.[1] ?? "", oninput: () => (isTouched = true) });
  const titleField = field("Waypad finds it by these words of its title. Take out any that change, such as a version or a frame rate.", title);
  const othersField = check(others, "Also show browsers and other programs");
  const segments = Object.entries(KINDS).map(([each, words]) => button("", words, () => {
    [kind, chosen, isTouched] = [each, null, true];
    fill(tiles);
    look();
  }, { value: each }));

  function mark() {
    for (const each of segments) each.ariaPressed = String(each.value === kind);
    for (const each of tiles.children) each.ariaPressed = String(each.value === chosen);
    titleField.hidden = !(kind === "windows" && chosen);
    othersField.hidden = kind !== "windows";
  }

  function choose(row) {
    [chosen, isTouched, title.value] = [row.sensor, true, row.title];
    mark();
    onChoose(row);
  }

  /** The tiles stay as their pictures change, so that they keep the focus. */
  function show(rows) {
    while (tiles.children.length > rows.length) tiles.lastChild.remove();
    rows.forEach((row, index) => {
      const tile = tiles.children[index] ?? tiles.appendChild(button("", [h("img", { alt: "" }), h("span.clipped"), h("small")]));
      Object.assign(tile, { value: row.sensor, onclick: () => choose(row) });
      tile.firstChild.src = row.picture ?? BLANK;
      setText(tile.children[1], row.title);
      setText(tile.lastChild, row.trouble ?? "");
    });
    mark();
  }

  async function look() {
    const asked = kind;
    mark();
    if (kind === "none") return message.show(BLIND, "plain");
    const { rows, advice, trouble } = await call(kind, { with_others: others.checked }).catch((error) => ({ rows: [], trouble: error.message }));
    if (asked !== kind) return;
    show(rows);
    message.show(trouble ?? [!rows.length && NOTHING[kind], advice].filter(Boolean).join(" "), trouble ? "trouble" : "plain");
  }

  function specs() {
    if (game && !isTouched) return written;
    if (kind === "none") return [];
    if (!chosen) throw new Error(`Choose the game's ${kind === "cards" ? "capture card" : "window"} first, under “Where is the game?”.`);
    return [kind === "windows" ? `screen:${title.value.trim() || chosen.slice("screen:".length)}` : chosen];
  }

  poll(signal, EVERY_MS, look);
  const node = h("section.card", h("h2", "1. Where is the game?"), h("div.segments", segments), message, tiles, titleField, othersField);
  return { node, specs, isTouched: () => isTouched };
}
