// The list of sequences, and one sequence's page: its form, Start, Edit and Pack.

import { runList } from "./history.js";
import { packageButton } from "./packages.js";
import { attempt, button, call, check, empty, field, fill, go, h, heading, link, note, pagedList, select } from "./parts.js";
import { settingsForm } from "./settings-form.js";

const UNITS = [["1", "minutes"], ["60", "hours"]];
const USUAL_MINUTES = 8 * 60;

const addGame = () => h("a.button.primary", { href: link("games", "add") }, "Add a game");
const fromRecipe = () => h("a.button.primary", { href: link("recipes") }, "New from a recipe");

export async function sequencesPage() {
  const [message, search] = [note(), h("input", { type: "search", placeholder: "Search", ariaLabel: "Search", maxLength: 200 })];
  const [games, first] = await Promise.all([call("games"), call("sequences")]);
  const where = h("small", `Sequences are kept in ${first.folder}. Any that you put there show here.`);
  const hasGame = games.rows.length > 0;
  if (!first.total) {
    const text = "A sequence is what Waypad plays. Make one from a recipe by pointing at your game, or drop a package that someone has shared on this page.";
    const welcome = empty("Begin with your game", "Start your game, and then show Waypad its window and its keys. That takes a minute, and is done once.", addGame());
    return hasGame ? [heading("Sequences"), empty("No sequence yet", text, fromRecipe(), packageButton()), where] : [heading("Welcome to Waypad"), welcome];
  }
  const list = pagedList(
    (count) => call("sequences", { search: search.value, count }),
    ({ id, title, about }) => h("a.item", { href: link("sequences", id) },
      h("span.grow", h("b", title), h("small.clipped", about || id)), /\.zip$/i.test(id) && h("span.badge.plain", "Package")),
    () => empty("Nothing matches", "Try fewer words."),
  );
  search.oninput = () => list.refresh().catch((error) => message.show(error.message));
  list.show(first);
  return [heading("Sequences", packageButton(), fromRecipe()), first.total > 6 && search, message, list, where];
}

function timeLimit(minutes) {
  const unit = select(UNITS, minutes % 60 ? "1" : "60", { ariaLabel: "Unit of the time limit", className: "grow" });
  const amount = h("input.grow", { type: "number", min: 0.01, max: 10000, step: "any", placeholder: "No limit", ariaLabel: "Time limit", value: minutes ? minutes / unit.value : "" });
  return { node: h("div.field", h("span", "Time limit"), h("div.row", amount, unit)), minutes: () => (amount.value ? amount.value * unit.value : null) };
}

function startForm(id, { settings, choices, saves_states: savesStates }, games, game) {
  const [message, form] = [note(), settingsForm(settings, choices?.settings ?? {})];
  const limit = timeLimit(choices?.minutes === undefined ? USUAL_MINUTES : choices.minutes);
  const overwrite = h("input", { type: "checkbox", checked: choices?.overwrite_states === true });
  game.onchange = () => form.fit(games.find(({ name }) => name === game.value));
  game.onchange();
  const onsubmit = attempt(message, async () => {
    await call("start", { id, game: game.value, settings: form.values(), minutes: limit.minutes(), overwrite_states: overwrite.checked });
    go("run");
  });
  return h("form.card", { onsubmit },
    h("div.fields", form.nodes, field("Game", game), limit.node),
    savesStates && check(overwrite, "Let it overwrite my emulator's save states", "This sequence saves states, and does not run without this."),
    message,
    h("div.row", h("button.primary.wide", "Start"), h("small.grow", "Save your game first. The run goes on if you close this page.")));
}

export async function sequencePage(signal, id) {
  const runs = runList(id, () => null);
  const [sequence, { rows: games }] = await Promise.all([call("sequence", { id }), call("games"), runs.refresh()]);
  const [message, packed] = [note(), h("div.stack")];
  const game = select(games.map(({ name }) => [name, name]), sequence.choices?.game);
  const edit = attempt(message, async () => {
    const tab = open(); // a browser allows a new tab only straight after the click
    try {
      const opened = await call("edit", { id, game: game.value || null });
      (tab ?? window).location = new URL(opened.address, location).href;
      if (tab) go("sequences", opened.id);
    } catch (error) {
      tab?.close();
      throw error;
    }
  });
  const pack = attempt(message, async () => {
    const { name, path, warnings } = await call("pack", { id });
    const download = h("a", { href: `packages/${encodeURIComponent(name)}`, download: name }, `Download ${name}`);
    fill(packed, h("p.note.good", `Packed as ${path}. It holds the sequence and its pictures, and nothing about your computer. `, download), warnings.map((text) => h("p.note.doubt", text)));
    download.focus();
  });
  const actions = [button("", sequence.is_package ? "Edit a copy" : "Edit", edit), button("", "Pack to share", pack)];
  if (sequence.fault) {
    const remedy = sequence.is_package ? "This package cannot be played. Ask whoever made it for another." : "This sequence has a fault. Press Edit, which shows it in its place.";
    return [heading(sequence.title, !sequence.is_package && actions[0]), message, h("section.card", h("p.note.trouble", remedy), h("pre", sequence.fault))];
  }
  return [
    heading(sequence.title, actions), message, packed,
    sequence.about && h("p.prose", sequence.about),
    games.length ? startForm(id, sequence, games, game) : empty("It needs a game to play", "Show Waypad your game's window and keys, and then come back here.", addGame()),
    runs.firstChild && [h("h2", "Its past runs"), runs],
  ];
}
