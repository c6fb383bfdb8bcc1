// Changing a stage, which may be written in the text or in a file. A file is saved at once.

import { request } from "./api.js";
import { save } from "./disk.js";
import { toast } from "./dom.js";
import { plan, setText } from "./editing.js";
import { remember } from "./history.js";
import { state } from "./state.js";

/** Says what has been saved, and gives the aside that takes that back. */
function noteSaved({ change, files, needs_text: needsText }) {
  if (needsText) save(); // or the files on disk would not fit together, as after a place has been renamed
  toast(`Saved in ${files.join(", ")}${needsText ? ", and so is the text" : ""}.`, needsText ? 5000 : 2000);
  return async () => noteSaved(await request("take-back", { change }));
}

/** Makes a call that changes the stage shown, and gives the server's answer. */
export async function applyToStage(call, body, gesture = null) {
  const { text, stage } = state;
  const answer = await request(call, { text, stage, ...body });
  const both = gesture ?? Symbol(call);
  if (answer.saved) remember(both, noteSaved(answer.saved));
  if (state.text === text) setText(answer.text, both);
  await plan(true);
  return answer;
}
