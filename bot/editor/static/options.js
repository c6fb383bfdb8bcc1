// The form for the options of a step, a value or the position. A value's stands beside the game, so its effect shows.

import { request } from "./api.js";
import { $, element, say, sentence } from "./dom.js";
import { planOrRefuse } from "./editing.js";
import { narrowed } from "./figures.js";
import { offered } from "./new-step.js";
import { enqueue } from "./queue.js";
import { describe } from "./selection.js";
import { applyToStage } from "./stage-files.js";
import { state, update, watch } from "./state.js";

const TAKES = {
  tap: "buttons", hold: "buttons", press: "buttons", release: "buttons", confirm: "buttons",
  until: "conditions", if: "conditions", unless: "conditions", reach: "screens", pick: "entries", menu: "menus", do: "routines",
};

let subject; // {stage, step} or {stage, name}. The position's name is null.

function fieldOf({ word, about, text }) {
  const input = Object.assign(element("input"), { name: word, defaultValue: text, autocomplete: "off", maxLength: 10000 });
  const list = Object.assign(element("datalist", "", ...offered(TAKES[word])), { id: `options-for-${word}` });
  input.setAttribute("list", list.id);
  return element("label", "", element("b", "", word), input, list, element("small", "", about.replace(/`(.*?)`/g, "“$1”")));
}

async function load() {
  await planOrRefuse();
  const { title, fields } = await request("options", { text: state.text, ...subject });
  say("options-title", title);
  say("options-fault", "");
  $("options-name-field").hidden = !subject.name;
  $("options-name").value = subject.name ?? "";
  $("options-fields").replaceChildren(...fields.map(fieldOf));
}

export const changeStep = () => enqueue(async () => {
  await planOrRefuse();
  if (!describe()?.step) return;
  subject = { stage: state.stage, step: state.selection.id };
  await load();
  update({ form: null });
  $("options-dialog").append($("options"));
  $("options").hidden = false;
  $("options-dialog").showModal();
});

export const changeOptionsOf = (name) => enqueue(async () => {
  subject = { stage: state.stage, name };
  await load();
  $("values").before($("options"));
  update({ form: "options" });
  $("options").hidden = false;
  $("options").querySelector("label:not([hidden]) input").focus();
});

function close() {
  $("options-dialog").close();
  if (state.form === "options") update({ form: null });
}

/** Only what was changed is sent, so every other key keeps its spelling. */
async function apply() {
  const changed = [...$("options-fields").querySelectorAll("input")].filter((input) => input.value !== input.defaultValue);
  const [typed, name, gesture] = [Object.fromEntries(changed.map((input) => [input.name, input.value])), narrowed($("options-name").value), Symbol("options")];
  await planOrRefuse();
  if (changed.length) await applyToStage("set-options", { ...subject, typed }, gesture);
  if (subject.step) return close();
  if (subject.name && name !== subject.name) {
    await applyToStage("rename-value", { ...subject, new_name: name }, gesture);
    subject.name = name;
  }
  const focused = document.activeElement.name;
  await load();
  $("options").elements[focused]?.focus();
}

export function startOptions() {
  $("options").onsubmit = (event) => {
    event.preventDefault();
    enqueue(() => apply().catch((error) => say("options-fault", sentence(error.message))));
  };
  $("options-close").onclick = close;
  $("step-options").onclick = changeStep;
  watch(["form"], () => $("options-dialog").open || ($("options").hidden = state.form !== "options"));
  watch(["stage", "undone"], close);
}
