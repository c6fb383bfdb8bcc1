// Adding or changing a game. Only the parts that were touched are written, so what was written by hand stays.

import { padForm } from "./pad-form.js";
import { attempt, button, call, check, field, go, h, heading, link, note } from "./parts.js";
import { sourceForm } from "./source-form.js";

function nightForm(game) {
  const message = note();
  const secret = { autocomplete: "off", spellcheck: false, maxLength: 4000 };
  const address = h("input.grow", { ...secret, placeholder: "ntfys://TOPIC or discord://ID/TOKEN", ariaLabel: "Address for notices" });
  const program = h("input", { ...secret, placeholder: game?.launches ? "One is saved. Type another to replace it." : "C:\\Games\\game.exe" });
  const forget = h("input", { type: "checkbox" });
  const send = attempt(message, async () => {
    message.show("Sending…", "plain");
    await call("try-notice", { address: address.value, game: game?.name ?? "" });
    message.show("The notice was sent. Check that it has come.", "good");
  });
  const node = h("section.card",
    h("h2", "3. For the night (optional)"),
    h("div.field", h("span", "Where should the end of each run be sent?"), h("div.row", address, button("", "Send a trial", send)),
      h("small", "For your phone, install the app ntfy, and subscribe to a topic that nobody could guess. An address is never shown again.")),
    game?.addresses > 0 && check(forget, game.addresses > 1 ? `Forget the ${game.addresses} addresses that are saved` : "Forget the address that is saved"),
    message,
    field("The game's program, so that Waypad can start it", program));
  return { node, values: () => ({ address: address.value, forget_addresses: forget.checked, program: program.value.trim() || null }) };
}

export async function gamePage(signal, _, name) {
  const { rows, file, fault } = await call("games");
  const game = rows.find((each) => each.name === name);
  if (fault) throw new Error(`Mend ${file} in a text editor first.\n${fault}`);
  if (name && !game) throw new Error("That game is no longer in games.yaml. Add it again, under Games.");
  const [message, night] = [note(), nightForm(game)];
  const title = h("input", { required: true, maxLength: 60, oninput: () => (title.dataset.isTyped = "yes") });
  const source = sourceForm(signal, game, (chosen) => {
    if (!title.dataset.isTyped) title.value = chosen.title.slice(0, 60);
    pad.suit(chosen);
  });
  const pad = padForm(game, source);
  const onsubmit = attempt(message, async () => {
    const isTouched = !game || source.isTouched() || pad.isMemoryTouched();
    const sensors = isTouched ? [...source.specs(), ...pad.sensors()] : null;
    const padSpec = !game || pad.isTouched() || (game.window && source.isTouched()) ? pad.spec() : null;
    const saved = await call("save-game", { name: game?.name ?? title.value, is_new: !game, pad: padSpec, sensors, ...night.values() });
    go(game || saved.fault ? "games" : "sequences");
  });
  return [
    heading(game ? `Change ${game.name}` : "Add a game"),
    game?.fault && h("p.note.trouble", game.fault),
    h("form.stack", { onsubmit }, source.node, pad.node, night.node,
      h("section.card", !game && field("The game's name", title), message,
        h("div.row", h("button.primary.wide", "Save"), h("a.button", { href: link("games") }, "Cancel")))),
  ];
}
