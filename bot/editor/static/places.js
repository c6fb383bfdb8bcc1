// Adding, renaming and deleting places, and moving those that are written in a stage file.

import { select } from "./selection.js";
import { applyToStage } from "./stage-files.js";

/** Gives a change for `edit`. A place that is new, or has a new name, is selected. */
export const placeEdit = (edit, stage) => async (gesture) => {
  const { name } = await applyToStage("place", { edit, stage }, gesture);
  if (edit.op !== "move") select(edit.op === "delete" ? null : { kind: "place", name });
};
