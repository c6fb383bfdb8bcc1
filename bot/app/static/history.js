// The morning after: past runs with their endings, each with its report and Carry on.

import { attempt, button, call, confirmed, duration, empty, go, h, heading, link, note, pagedList } from "./parts.js";
import { sentence } from "./shared/dom.js";

const TONES = { done: "good", "time up": "good", running: "good", stopped: "plain", failed: "trouble", damaged: "trouble", "cut off": "trouble" };
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const toneOf = ({ ending, is_clean: isClean }) => (ending === "done" && !isClean ? "doubt" : TONES[ending]);
export const wordsOf = ({ verdict, last_words: lastWords, reason }) => [sentence(verdict), lastWords, reason && sentence(reason)].filter(Boolean).join(" ");

export function runActions(run, message, after = () => go("run")) {
  const carryOn = attempt(message, async () => {
    const text = `It goes on from the step labelled “${run.carry_on}”, with the counts that it had there, and the same time limit afresh. Put the game where that step begins first.`;
    if (!await confirmed("Carry on from this run?", text, "Carry on")) return;
    await call("carry-on", { id: run.id });
    after();
  });
  return [
    run.carry_on && button("", "Carry on", carryOn),
    run.ending !== "damaged" && h("a.button", { href: `report?id=${encodeURIComponent(run.id)}`, target: "_blank" }, "Report"),
  ];
}

function item(run) {
  const message = note();
  const facts = run.began ? [DATE.format(run.began * 1000), run.game, duration(run.played_ms), ...run.counters.map((pair) => pair.join(" "))] : [];
  return h("div.item",
    h("div.grow",
      h("div.row", h("b", run.title), h(`span.badge.${toneOf(run)}`, sentence(run.ending))),
      h("p", wordsOf(run)), h("small", facts.filter(Boolean).join(" · ")), message),
    runActions(run, message));
}

export const runList = (sequence, nothing) => pagedList((count) => call("history", { sequence, count: count ?? (sequence ? 5 : undefined) }), item, nothing);

export async function historyPage() {
  const choose = h("a.button.primary", { href: link("sequences") }, "Choose a sequence");
  const list = runList(null, () => empty("Nothing has run yet", "Each run will be listed here, with how it ended and its report.", choose));
  await list.refresh();
  return [heading("Past runs"), list];
}
