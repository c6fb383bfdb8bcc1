// Choosing a recipe, and the steps that fit it to a game.

import { lapStep } from "./lap.js";
import { attempt, call, empty, field, fill, go, h, heading, link, note, select } from "./parts.js";
import { pointingStep } from "./pointing.js";

const ICONS = {
  fight: "M3 8h18M17 4l4 4-4 4M21 16H3M7 12l-4 4 4 4",
  hunt: "M12 3l2.7 5.9 6.3.7-4.7 4.3 1.3 6.3L12 17l-5.6 3.2 1.3-6.3L3 9.6l6.3-.7z",
  flash: "M13 2 4 14h7l-1 8 9-12h-7z",
  rhythm: "M4 10v4M8 6v12M12 10v4M16 3v18M20 10v4",
  route: "M20 12a8 8 0 1 1-3-6.2M18 2v4.5h-4.5",
};

function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", ICONS[name] ?? "");
  svg.append(path);
  return svg;
}

export async function recipesPage() {
  const tile = ({ name, title, summary }) => h("a.card", { href: link("recipes", name) }, icon(name), h("h2", title), h("p.muted", summary));
  return [heading("What should Waypad do?"), h("div.tiles", (await call("recipes")).map(tile))];
}

/** A form of one field, which calls `work` with its value. */
function question(title, control, action, help, work) {
  const message = note();
  const onsubmit = attempt(message, () => work(control.value));
  return h("form.card", { onsubmit }, h("p.prose", help), h("div.fields", field(title, control)), message, h("div.row", h("button.primary.wide", action)));
}

export async function recipePage(signal, name) {
  const [recipes, { rows: games }] = await Promise.all([call("recipes"), call("games")]);
  const recipe = recipes.find((each) => each.name === name);
  if (!recipe) throw new Error("There is no such recipe. Choose another.");
  if (!games.length) {
    const add = h("a.button.primary", { href: link("games", "add") }, "Add a game");
    return [heading(recipe.title), empty("It needs a game", "Show Waypad your game's window and keys, and then come back here.", add)];
  }
  const [draft, body] = [{}, h("div.stack")];
  let leaving = new AbortController();
  signal.addEventListener("abort", () => leaving.abort());

  async function begin(game) {
    Object.assign(draft, await call("draft", { recipe: name, game }), { game });
    draft.call = (called, more) => call(`drafts/${draft.number}/api/${called}`, { text: draft.text, stage: 0, ...more });
    show(1);
  }

  const finish = async (title) => go("sequences", (await draft.call("finish", { title })).id);
  const middle = recipe.sights.map((sight) => [sight.title, (own, next) => pointingStep(own, draft, sight, next)]);
  const steps = [
    ["The game", () => question("Game", select(games.map((game) => [game.name, game.name])), "Next", `${recipe.summary} Have the game running, so that Waypad can see it.`, begin)],
    ...middle.length ? middle : [["One lap", (own, next) => lapStep(own, draft, next)]],
    ["A name", () => question("Name", h("input", { required: true, maxLength: 100, value: `${recipe.title} in ${draft.game}`.slice(0, 100) }), "Save", "That is all that it needs. Its buttons and counts are set on the next page.", finish)],
  ];
  const trail = h("ol.steps", steps.map(([title]) => h("li", title)));

  function show(index) {
    leaving.abort();
    leaving = new AbortController();
    if (signal.aborted) return;
    [...trail.children].forEach((each, place) => (each.ariaCurrent = place === index ? "step" : null));
    fill(body, steps[index][1](leaving.signal, () => show(index + 1)));
    body.querySelector("canvas, input, button")?.focus();
  }

  show(0);
  return [heading(recipe.title, trail), body];
}
