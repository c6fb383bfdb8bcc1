// Record: asking what a walk is to give, starting it, and putting its steps into the text.

import { predecessor } from "./actions.js";
import { page, request } from "./api.js";
import { isSaved, save } from "./disk.js";
import { $, ask, sentence } from "./dom.js";
import { planOrRefuse } from "./editing.js";
import { enqueue } from "./queue.js";
import { applyToStage } from "./stage-files.js";
import { isBusy, state, update, watch } from "./state.js";

let own = null; // the number of the recording that this page has started, until its steps are taken

const choices = () => [...$("recording").querySelectorAll("[name=aim]")];
const aim = () => choices().find((each) => each.checked)?.value;

function showFields() {
  const isKeyboard = $("record-device").value === "keyboard";
  $("record-devices").hidden = aim() === "extend";
  $("record-keys-field").hidden = !isKeyboard;
  $("record-pad-field").hidden = isKeyboard;
  $("record-start").disabled = !aim();
}

function device() {
  const keys = $("record-keys").value.trim();
  return $("record-device").value === "keyboard" ? `keyboard${keys && `:${keys}`}` : $("record-pad").value.trim();
}

async function offerAims() {
  await planOrRefuse();
  const reasons = await request("record-aims", { text: state.text, stage: state.stage });
  for (const choice of choices()) {
    Object.assign(choice, { disabled: Boolean(reasons[choice.value]), checked: false });
    const note = choice.parentElement.querySelector("small");
    note.textContent = sentence(reasons[choice.value]) || note.dataset.help;
  }
  Object.assign(choices().find((each) => !each.disabled) ?? {}, { checked: true });
  showFields();
  ask("recording").then((answer) => answer && begin());
}

function begin() {
  if (state.plan?.is_stage) save(); // the map is written into the file on disk
  enqueue(async () => {
    own = await request("record", { text: state.text, stage: state.stage, page, aim: aim(), device: device() });
    update({ previewing: false, trail: [] });
    takeSteps();
  });
}

/** The recording's own file goes once its steps are here, so a text that was saved is saved again. */
function takeSteps() {
  if (state.run.number !== own || isBusy()) return;
  own = null;
  if (!state.run.walk) return;
  enqueue(async () => {
    await planOrRefuse().catch(() => {}); // the server then says where the recording is kept
    const wasSaved = isSaved();
    const after = state.plan?.stages[state.stage]?.add_after && predecessor()?.id;
    await applyToStage("take-recording", { after: after ?? null });
    if (wasSaved) save();
    update({ view: "stage" });
  });
}

export function startRecording(pad) {
  const [, keys] = pad.match(/^keyboard(?:[:：](.*))?$/i) ?? [];
  $("record-keys").value = keys ?? "";
  $("record-device").value = pad === "sim" || /^keyboard/i.test(pad) ? "keyboard" : "pad";
  $("recording").onchange = showFields;
  $("record").onclick = () => enqueue(offerAims);
  watch(["run"], takeSteps);
  watch(["run", "rehearsing", "offline"], () => ($("record").disabled = isBusy() || state.rehearsing || state.offline));
}
