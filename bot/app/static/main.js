// Which page shows, and the header: the run that is going, and Quit.

import { gamePage } from "./game-form.js";
import { gamesPage } from "./games.js";
import { historyPage } from "./history.js";
import { takeDrops } from "./packages.js";
import { call, confirmed, empty, fill, h, heading, link, poll, setText } from "./parts.js";
import { recipePage, recipesPage } from "./recipes.js";
import { runPage } from "./run.js";
import { sequencePage, sequencesPage } from "./sequences.js";
import { $, sentence } from "./shared/dom.js";

// Each page is given a signal that aborts as it is left, and the rest of its address. It gives its elements.
const PAGES = {
  sequences: [sequencesPage, sequencePage],
  recipes: [recipesPage, recipePage],
  history: [historyPage],
  games: [gamesPage, gamePage],
  run: [runPage],
};
const app = new AbortController();
let leaving = new AbortController();

function show(children) {
  fill($("page"), children);
  const title = $("page").querySelector("h1");
  document.title = `${title.textContent} – Waypad`; // no window with this ending is taken for a game
  title.focus();
  scrollTo(0, 0);
}

async function route() {
  if (app.signal.aborted) return;
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [, asked, ...rest] = location.hash.split("/");
  const name = Object.hasOwn(PAGES, asked ?? "") ? asked : "sequences";
  let children;
  try {
    children = await PAGES[name].at(rest.length ? -1 : 0)(signal, ...rest.map(decodeURIComponent));
  } catch (error) {
    const ways = [h("button", { onclick: route }, "Try again"), h("a.button", { href: link("sequences") }, "Go to the sequences")];
    children = [heading("This page cannot be shown"), h("p.note.trouble", sentence(error.message)), h("div.row", ways)];
  }
  if (signal.aborted) return;
  for (const each of document.querySelectorAll("nav a")) each.ariaCurrent = each.hash === link(name === "recipes" ? "sequences" : name) ? "page" : null;
  show(children);
}

async function showRun() {
  const run = await call("run").catch(() => undefined);
  if (app.signal.aborted) return;
  $("offline").hidden = run !== undefined;
  Object.assign($("running"), { hidden: !run, className: `badge ${run?.state === "playing" ? "" : "ended"}` });
  if (run) setText($("running"), `${run.state !== "playing" ? "Ended" : run.is_paused ? "Paused" : "Running"}: ${run.title}`);
  return run;
}

async function quit() {
  const isRunning = (await showRun())?.state === "playing";
  const text = isRunning ? "That stops the run. To let it go on, close this page instead." : "That also closes any editor, so save there first.";
  if (!await confirmed("Quit Waypad?", text, "Quit")) return;
  app.abort();
  leaving.abort();
  await call("quit").catch(() => {});
  for (const each of document.querySelectorAll("nav, #running, #quit, #offline")) each.hidden = true;
  show([heading("Waypad has quit"), empty("You can close this page", "Your games, sequences and past runs will be here when you start it again.")]);
}

$("quit").onclick = quit;
takeDrops();
if ((await showRun())?.state === "playing" && !location.hash) history.replaceState(null, "", link("run"));
addEventListener("hashchange", route);
route();
poll(app.signal, 1000, showRun);
