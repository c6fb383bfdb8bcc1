// The dialog that makes a step which is no waypoint, for the route or for a move between screens.

import { $, ask, say } from "./dom.js";
import { state } from "./state.js";

/** Gives a condition for each value that holds for what the game shows now. */
export function conditionsNow() {
  return state.readings.flatMap(({ name, kind, value, spot }) => {
    if (spot !== undefined) return [value ? "known(x)" : "not known(x)"];
    if (typeof value === "string") return value ? [`${name} has "${value.match(/^.{0,30}(?=\s|$)|^.{0,30}/u)[0].replace(/["\\$]/g, " ").trim()}"`] : [];
    if (value === null || value === undefined) return [];
    if (["picture", "anywhere"].includes(kind)) return [value ? name : `not ${name}`];
    return [["colour", "bar", "change"].includes(kind) ? `${name} ${value > 0.5 ? ">" : "<"} 0.5` : `${name} == ${value}`];
  });
}

const USUAL_BUTTONS = ["cross", "circle", "square", "triangle", "start"];

export const buttonNames = () => [...new Set([...USUAL_BUTTONS, ...(state.plan?.buttons ?? [])])];

// Each gives what a field offers.
const OFFERS = {
  buttons: buttonNames,
  times: () => ["100ms", "500ms", "1s", "5s"],
  conditions: () => [...new Set([...conditionsNow(), ...(state.plan?.value_names ?? []).filter((name) => !name.endsWith("_score"))])],
  screens: () => state.plan?.screen_names ?? [],
  entries: () => state.readings.flatMap(({ entries }) => entries?.split(/[\t\n]/) ?? []).filter(Boolean),
  menus: () => [...new Set([...state.readings.filter(({ entries }) => entries).map(({ name }) => name), ...(state.plan?.menu_names ?? [])])],
  routines: () => state.plan?.routine_names ?? [],
  game: () => ["game"],
};

export const offered = (kind) => (OFFERS[kind]?.() ?? []).map((value) => new Option(value));

const offer = (id, kind) => $(id).replaceChildren(...offered(kind));

/** An option of the menu of words says what its two fields take, and what the second is called. */
function showFields() {
  const { takes, then, moreTakes } = $("step-word").selectedOptions[0].dataset;
  offer("step-values", takes);
  offer("step-mores", moreTakes);
  $("step-value").value = $("step-more").value = "";
  $("step-value").placeholder = $("step-values").options[0]?.value ?? "";
  $("step-more").placeholder = then === "until" ? "optional" : ($("step-mores").options[0]?.value ?? "");
  $("step-more-field").hidden = !then;
  say("step-then", then ?? "");
}

/** Gives the step as `NewStep` on the server takes it, or null. A field that is left empty has what it shows. */
export async function askForStep() {
  showFields();
  if (!(await ask("step"))) return null;
  const [word, { then }] = [$("step-word").value, $("step-word").selectedOptions[0].dataset];
  const typed = (id) => $(id).value.trim() || $(id).placeholder;
  return { word, value: typed("step-value"), more: then === "until" ? $("step-more").value.trim() : then ? typed("step-more") : "" };
}

export function startNewSteps() {
  $("step-word").onchange = showFields;
}
