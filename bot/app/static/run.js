// The run as it goes: the game's picture, its values, the step and the counters. Then its ending.

import { runActions, toneOf, wordsOf } from "./history.js";
import { attempt, button, call, duration, empty, fill, h, heading, link, note, poll, setText } from "./parts.js";
import { sentence } from "./shared/dom.js";
import { spelt } from "./shared/values.js";

const EVERY_MS = 200;

function showFigures(list, pairs) {
  const texts = pairs.filter(Boolean).flat();
  if (list.children.length !== texts.length) fill(list, texts.map((_, index) => h(index % 2 ? "dd" : "dt")));
  texts.forEach((text, index) => setText(list.children[index], text));
}

/** A run that was refused before its first press has no journal, and so no outcome. */
function ending(run, again) {
  const [message, { outcome }] = [note(), run];
  const back = h("a.button", { href: link("sequences", run.sequence) }, "Back to its form");
  const details = h("pre", run.report);
  if (!outcome) {
    const games = h("a.button", { href: link("games", "change", run.game) }, "Change the game");
    return h("section.card", h("h2", "The run did not begin"), h("p.note.trouble", sentence(run.refusal)), h("div.row", back, games));
  }
  return h("section.card",
    h("div.row", h(`span.badge.${toneOf(outcome)}`, sentence(outcome.ending)), h("h2.grow", wordsOf(outcome))),
    h("details", h("summary", "Details"), details),
    message, h("div.row", runActions(outcome, message, again).reverse(), back));
}

export async function runPage(signal) {
  const first = await call("run", { with_picture: true });
  if (!first) return [heading("Run"), empty("Nothing is running", "Choose a sequence, and press Start.", h("a.button.primary", { href: link("sequences") }, "Choose a sequence"))];
  const [message, status, result, step, said] = [note(), note(), h("div.stack", { role: "status" }), h("small.clipped"), h("pre.muted")];
  const [picture, blank] = [h("img", { alt: "The game", hidden: true }), h("p.muted", "No picture of the game")];
  const [progress, values] = [h("dl.figures", { ariaLabel: "Progress" }), h("dl.figures", { ariaLabel: "What it sees" })];
  const order = (word) => attempt(message, () => call("order", { order: word() }));
  let [isPaused, state] = [false, "playing"];
  const controls = {
    focus: button("", "Go to the game", order(() => "focus")),
    enter: button(".primary", "Go on", order(() => "enter")),
    pause: button(".wide", "Pause", order(() => (isPaused ? "resume" : "pause"))),
    stop: button(".danger.wide", "Stop", order(() => "stop")),
  };
  const title = heading(first.title, Object.values(controls));
  const view = h("div.split", h("div.stack", h("div.screen", blank, picture), step), h("section.card", progress, values));

  function show(run) {
    const isOver = run.state !== "playing";
    isPaused = run.is_paused;
    setText(title.firstChild, run.title);
    setText(controls.pause, isPaused ? "Resume" : "Pause");
    controls.pause.hidden = controls.stop.hidden = isOver;
    controls.enter.hidden = isOver || !run.awaits_enter;
    controls.focus.hidden = isOver || !run.status.includes("focus");
    status.show(isOver ? "" : run.status, "doubt");
    if (run.state !== state) {
      fill(result, isOver && ending(run, () => {}));
      result.querySelector("a")?.focus();
    }
    state = run.state;
    view.hidden = isOver && !run.outcome;
    if (run.picture && picture.src !== run.picture) Object.assign(picture, { src: run.picture, hidden: false });
    blank.hidden = !picture.hidden;
    setText(step, isOver ? "" : run.step ?? "");
    setText(said, isOver ? "" : run.said.join("\n"));
    const atMs = run.outcome?.played_ms ?? run.at_ms;
    showFigures(progress, [
      ["Played", duration(atMs)],
      run.max_ms && !isOver && ["Time left", duration(Math.max(0, run.max_ms - atMs))],
      ...(isOver ? run.outcome?.counters : run.counters) ?? [],
      run.laps_an_hour && !isOver && ["Laps an hour", Math.round(run.laps_an_hour).toLocaleString()],
    ]);
    showFigures(values, isOver ? [] : (run.values ?? []).map(([name, value]) => [name, spelt(value)]));
  }

  show(first);
  poll(signal, EVERY_MS, () => call("run", { with_picture: state === "playing" }).then((run) => run && show(run), () => {}));
  return [title, message, status, result, view, said];
}
