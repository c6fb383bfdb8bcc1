// The form beside the game that adds or changes a screen: its name, its condition, and the steps of its moves.

import { $, element, say, sentence } from "./dom.js";
import { planOrRefuse } from "./editing.js";
import { narrowed } from "./figures.js";
import { askForStep, conditionsNow } from "./new-step.js";
import { enqueue } from "./queue.js";
import { applyToStage } from "./stage-files.js";
import { state, update, watch } from "./state.js";

let known = { screens: [], lost: [] }; // as the server last gave them
let name = null; // of the screen in the form, or null for a new one
let under = ""; // the screen that was met when the form for a new one was opened

const shown = () => known.screens.find((screen) => screen.name === name);

/** `act` is given the function that makes an edit. All that it makes are undone together. */
function change(act) {
  const gesture = Symbol("screen");
  return enqueue(async () => {
    try {
      await planOrRefuse();
      await act((edit) => applyToStage("screen", { edit: { name, ...edit } }, gesture));
      say("screen-fault", "");
    } catch (error) {
      say("screen-fault", sentence(error.message));
    }
  });
}

function button(words, title, act) {
  return Object.assign(element("button", "quiet", words), { type: "button", title, ariaLabel: title, onclick: act });
}

/** Gives a list of steps, with the buttons that delete one and add one. `move` says whose they are. */
function stepsOf(heading, steps, move) {
  async function add() {
    const step = await askForStep();
    if (step) change((edit) => edit({ op: "add-step", ...move, step }));
  }
  const items = steps.map((words, index) => element(
    "li", "", element("span", "", words), button("×", `Delete “${words}”`, () => change((edit) => edit({ op: "delete-step", ...move, index }))),
  ));
  return element("section", "", element("h3", "", heading, button("+ Step", `${heading}: add a step`, add)), element("ol", "", ...items));
}

function showMoves() {
  const moves = new Map(shown()?.moves);
  const others = shown() ? known.screens.filter((screen) => screen.name !== name).map((screen) => screen.name) : [];
  const targets = [...moves.keys(), ...others.filter((other) => !moves.has(other))];
  $("screen-moves").replaceChildren(
    ...targets.map((target) => stepsOf(`To ${target}`, moves.get(target) ?? [], { text: target })),
    shown() ? stepsOf("When no screen is met", known.lost, { name: null }) : "",
  );
  $("screen-order").hidden = $("screen-delete").hidden = !shown();
  say("screen-rank", `Looked for: ${known.screens.indexOf(shown()) + 1} of ${known.screens.length}`);
  say("screen-save", shown() ? "Apply" : "Add");
}

/** What was typed stays, unless the text now says something else than it did. */
export function showScreenForm(graph) {
  const old = shown();
  known = graph;
  if (old && !shown()) update({ form: state.form === "screen" ? null : state.form });
  if (shown() && shown().when !== old?.when) $("screen-when").value = shown().when;
  showMoves();
}

/** With null, the form is for a new screen, which is told by the pictures that show now. */
export function changeScreen(chosen) {
  [name, under] = [chosen, state.showing ?? ""];
  const showing = state.readings.filter(({ kind, value }) => ["picture", "anywhere"].includes(kind) && value);
  $("screen-name").value = name ?? "";
  $("screen-when").value = shown()?.when ?? showing.map((row) => row.name).join(" and ");
  say("screen-fault", "");
  showMoves();
  update({ form: "screen" });
  $("screen-name").focus();
}

function submit(event) {
  event.preventDefault();
  const [typed, when] = [narrowed($("screen-name").value), $("screen-when").value];
  change(async (edit) => {
    if (!shown()) await edit({ op: "add", name: typed, text: when, before: under });
    else if (when !== shown().when) await edit({ op: "when", text: when });
    const old = shown()?.name ?? typed;
    name = typed;
    await (old === typed || edit({ op: "rename", name: old, text: typed }).catch((error) => {
      name = old;
      throw error;
    }));
    showMoves();
  });
}

function offerConditions() {
  $("screen-and").replaceChildren(new Option("and, as it is now…", ""), ...conditionsNow().map((words) => new Option(words)));
}

export function startScreenForm() {
  $("add-screen").onclick = () => changeScreen(null);
  $("screen-form").onsubmit = submit;
  $("screen-close").onclick = () => update({ form: null });
  $("screen-delete").onclick = () => change((edit) => edit({ op: "delete" }));
  for (const [id, by] of [["screen-earlier", -1], ["screen-later", 1]]) $(id).onclick = () => change((edit) => edit({ op: "reorder", by }));
  $("screen-and").onfocus = $("screen-and").onpointerdown = offerConditions;
  $("screen-and").onchange = () => {
    const old = $("screen-when").value.trim();
    $("screen-when").value = [/\bor\b/.test(old) ? `(${old})` : old, $("screen-and").value].filter(Boolean).join(" and ");
    $("screen-and").selectedIndex = 0;
  };
  watch(["form"], () => {
    $("screen-form").hidden = state.form !== "screen";
    offerConditions();
  });
}
