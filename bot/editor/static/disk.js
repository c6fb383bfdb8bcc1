// Opening and saving the file, following what other programs do to it, and saying in the header how the two stand.

import { request } from "./api.js";
import { $, ask, element, say, toast } from "./dom.js";
import { plan, setText } from "./editing.js";
import { enqueue } from "./queue.js";
import { state, update, watch } from "./state.js";

let name;
let disk; // {text, revision, exists}: what is there now. Its text is null if it cannot be read
let base; // the same for the version that the page's text has come from
let declined; // the revision to which the answer was "Keep mine"

function noteDisk(version) {
  if (version.revision !== declined) declined = null;
  disk = version;
  update({ savedText: disk.exists ? disk.text : null });
  showStatus();
}

/** Undoing another program's change makes the text an older version's again, so the page says so, and Save asks. */
function leaving(older) {
  return function leave() {
    const newer = base;
    [base, declined] = [older, null];
    toast("That undid another program's change, which the file on disk still has. Redo brings it back.", 12000);
    return () => {
      if (base === older) base = newer;
      return leave;
    };
  };
}

function adopt(file) {
  // A step goes by its line, which may now be another's.
  if (state.selection?.kind === "step" && file.text !== state.text) update({ selection: null });
  setText(file.text, null, leaving(base));
  noteDisk(file);
  return plan();
}

const load = async () => adopt(await request("file"));

async function write(over) {
  const { text } = state;
  try {
    const { revision } = await request("save", { text, revision: over });
    noteDisk((base = { text, revision, exists: true }));
  } catch (error) {
    if (error.status !== 409) throw error;
    const choice = await ask("conflict");
    if (choice === "overwrite") await write(error.answer.revision);
    if (choice === "load") await load();
  }
}

export const save = () => enqueue(() => write((disk.exists ? base : disk).revision));

function download() {
  const href = URL.createObjectURL(new Blob([state.text]));
  Object.assign(element("a"), { href, download: name }).click();
}

export function noticeDisk({ revision, exists }) {
  return enqueue(async () => {
    if (revision === disk.revision && exists === disk.exists) return;
    const file = await request("file").catch((error) => {
      if (error.status !== 422) throw error;
      return { text: null, revision, exists: true };
    });
    if (file.exists && file.text !== null && state.text === base.text) await adopt(file);
    else noteDisk(file);
  });
}

const isUnsaved = () => state.text !== disk.text;
export const isSaved = () => !isUnsaved();

function status() {
  if (disk.text === null) return "Changed on disk, and not readable";
  if (!disk.exists && base.exists) return "Deleted or moved on disk";
  return isUnsaved() ? "Unsaved changes" : disk.exists ? "Saved" : "New file";
}

function showStatus() {
  if (disk.exists && !isUnsaved()) base = disk;
  const title = `${isUnsaved() ? "• " : ""}${name} – Waypad`;
  if (document.title !== title) document.title = title;
  say("saved", status());
  $("saved").classList.toggle("unsaved", isUnsaved());
  $("outside").hidden = !disk.exists || disk.text === null || [base.revision, declined].includes(disk.revision);
}

export async function openFile(file) {
  [name, base] = [file.name, file];
  say("name", name);
  say("encoding", file.encoding);
  update({ text: file.text });
  noteDisk(file);
  watch(["text"], showStatus);
  $("save").onclick = save;
  $("download").onclick = download;
  $("outside-load").onclick = () => enqueue(load);
  $("outside-keep").onclick = () => {
    declined = disk.revision;
    showStatus();
  };
  addEventListener("beforeunload", (event) => {
    if (isUnsaved()) event.preventDefault();
  });
  await plan();
}
