// The list of games.

import { attempt, button, call, confirmed, empty, h, heading, link, note } from "./parts.js";

const PADS = { keyboard: "Keyboard", virtual: "Virtual pad", retroarch: "RetroArch's pad", serial: "PS2 adapter" };
const SENSORS = { screen: "Window", camera: "Capture card", pine: "PCSX2's memory", retroarch: "RetroArch's memory" };

function summary({ pad, sensors, addresses, launches }) {
  const seen = sensors.map((spec) => spec.replace(/^(\w+)(?::(.*))?$/s, (whole, kind, rest) => (SENSORS[kind] ? `${SENSORS[kind]}${rest ? ` “${rest}”` : ""}` : whole)));
  return [PADS[pad.split(":")[0]] ?? pad, ...seen, launches && "Started by Waypad", addresses && "Sends notices"].filter(Boolean).join(" · ");
}

function item(game) {
  const message = note();
  message.show(game.fault);
  const remove = attempt(message, async () => {
    if (!await confirmed(`Remove ${game.name}?`, "Waypad forgets its window, keys and addresses. Your sequences and past runs stay.", "Remove")) return;
    await call("remove-game", { name: game.name });
    dispatchEvent(new HashChangeEvent("hashchange"));
  });
  return h("li.item",
    h("div.grow", h("b", game.name), h("small", summary(game)), message),
    h("a.button", { href: link("games", "change", game.name), ariaLabel: `Change ${game.name}` }, "Change"),
    button(".quiet", "Remove", remove, { ariaLabel: `Remove ${game.name}` }));
}

export async function gamesPage() {
  const { rows, file, fault } = await call("games");
  if (fault) return [heading("Games"), h("section.card", h("p.note.trouble", `Mend ${file} in a text editor, and then reload this page.`), h("pre", fault))];
  const add = h("a.button.primary", { href: link("games", "add") }, "Add a game");
  if (!rows.length) return [heading("Games"), empty("No game yet", "Start your game, and then show Waypad its window and its keys.", add)];
  return [heading("Games", add), h("ul.list", rows.map(item)), h("small", `Games are kept in ${file}.`)];
}
