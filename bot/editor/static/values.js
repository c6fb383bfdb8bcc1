// The list of values beside the game, each with its score and why it is 0 or unknown. A game's text stays text.

import { $, element, tidy } from "./dom.js";

const isGiven = (value) => value !== null && value !== undefined;

export function spelt(value) {
  if (typeof value === "string") return `“${value}”`;
  return isGiven(value) ? [value].flat().map((each) => tidy(Number(each.toFixed(3)))).join(", ") : "unknown";
}

/** Gives what a row reads, with the most of a number that is written as 85/440. */
export const readingOf = ({ value, max }) => spelt(value) + (isGiven(max) ? ` of ${spelt(max)}` : "");

/** Gives a menu's entries in their rows, with the chosen one marked. */
export function entriesOf({ value, entries }) {
  const rows = entries ? entries.split("\n").map((row) => row.split("\t")) : [];
  return rows.length ? element("span", "entries", ...rows.map((row) => element("span", "", ...row.map((entry) => element(entry === value ? "mark" : "span", "", entry))))) : "";
}

/** The bar is the score, and its notch the least that counts. A score in levels comes with what it `measures`. */
function gauge({ score, likeness, tolerance, measures }) {
  if (!isGiven(score)) return "";
  if (measures) return element("span", "figure", `${measures} ${Math.round(score)}${tolerance === null ? "" : `\ntolerance ${tolerance}`}`);
  if (!likeness) return element("span", "figure", `score ${score.toFixed(2)}`);
  const bar = element("span", `gauge ${score >= likeness ? "met" : ""}`);
  bar.style.cssText = `--score: ${100 * score}%; --least: ${100 * likeness}%`;
  return element("span", "figure", bar, `${score.toFixed(2)}, needs ${likeness}`);
}

/** Gives what a journal says that the run read, where that is not what the frame gives now. */
function recorded(row, then) {
  const value = "spot" in row ? then && (isGiven(then.x) ? [then.x, then.y] : then.x) : then?.[row.name];
  return value === undefined || spelt(value) === spelt(row.value) ? "" : element("span", "recorded", `the run read ${spelt(value)}`);
}

let listed = [];

/** The items stay while their names do, so that a click or the focus outlasts a new reading. */
export function showValues(rows, then) {
  if (rows.map(({ name }) => name).join() !== listed.map(({ name }) => name).join()) {
    $("values").replaceChildren(...rows.map(({ name, kind }) => {
      const title = element(kind ? "button" : "span", "name", element("b", "", name));
      if (kind) title.title = "Change or delete it";
      return element("li", "", title, element("output", "figure"), element("div"));
    }));
  }
  listed = rows;
  rows.forEach((row, index) => {
    const [, output, details] = $("values").children[index].children;
    output.textContent = readingOf(row);
    details.replaceChildren(entriesOf(row), gauge(row), row.reason ? element("span", "reason", row.reason) : "", recorded(row, then));
  });
}

/** `choose` is given the row whose name is clicked. */
export function startValues(choose) {
  $("values").onclick = ({ target }) => target.closest("button") && choose(listed[[...$("values").children].indexOf(target.closest("li"))]);
}
