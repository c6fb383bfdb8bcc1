// Taking in a package, from a file that is chosen or dropped anywhere on the page.

import { button, go, h, note } from "./parts.js";
import { $ } from "./shared/dom.js";

const message = note();

async function add(file) {
  $("page").firstElementChild.after(message);
  message.show(`Reading ${file.name}…`, "plain");
  try {
    const response = await fetch(`api/add-package?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
    const { id, error } = await response.json();
    message.show(error && `That was not added: ${error}`);
    if (id) go("sequences", id);
  } catch {
    message.show("That could not be read as a package. Choose one .zip that Waypad has packed.");
  }
}

export function packageButton() {
  const input = h("input", { type: "file", accept: ".zip", hidden: true });
  input.onchange = () => input.files[0] && add(input.files[0]).then(() => (input.value = ""));
  return h("span", button("", "Add a package", () => input.click()), input);
}

export function takeDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    $("dropping").hidden = false;
  });
  addEventListener("dragleave", (event) => event.relatedTarget || ($("dropping").hidden = true));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    $("dropping").hidden = true;
    if (event.dataTransfer.files.length === 1) return add(event.dataTransfer.files[0]);
    $("page").firstElementChild.after(message);
    message.show("Drop one package at a time.");
  });
}
