// What a box reads as a text, a number or a menu, shown in its form while the box is adjusted.

import { request } from "./api.js";
import { $, element, sentence } from "./dom.js";
import { entriesOf, readingOf } from "./values.js";

const KINDS = ["number", "text", "menu"];

let wanted = null; // the request whose answer is to show
let isAsking = false;

function headline(reading) {
  if (reading.value === undefined) return ""; // the box was refused
  if (reading.value === null) return "It is unknown:";
  return reading.value === "" ? "No text is read." : `It reads ${readingOf(reading)}`;
}

/** One request is under way at a time, and only the newest waits for it. */
async function ask() {
  isAsking = true;
  for (let asked; wanted && asked !== wanted;) {
    asked = wanted;
    const { reason, ...reading } = await request("read-mark", asked).catch((error) => ({ reason: sentence(error.message) }));
    if (asked !== wanted) continue;
    $("mark-reading").replaceChildren(element("b", "", headline(reading)), element("span", "reason", reason ?? ""), entriesOf(reading));
    $("mark-reading").ariaBusy = "false";
  }
  isAsking = false;
}

/** `body` is what the call `mark` would be given. */
export function showReading(body) {
  const isRead = Boolean(body.mark.box) && KINDS.includes(body.mark.kind);
  $("mark-reading").hidden = !isRead;
  if (isRead && JSON.stringify(body) === JSON.stringify(wanted)) return;
  if (body.frame !== wanted?.frame || body.mark.kind !== wanted?.mark.kind) $("mark-reading").replaceChildren("Reading… The first time, this fetches the models.");
  $("mark-reading").ariaBusy = "true";
  wanted = isRead ? body : null;
  if (!isAsking) ask();
}
