// Edits, and changes of the selection, go one at a time and in order. So each edit finds the selection that it was meant for.

import { toast } from "./dom.js";

let tail = Promise.resolve();
let jobs = 0;

export function enqueue(job) {
  jobs += 1;
  document.body.ariaBusy = "true";
  tail = tail
    .then(job)
    .catch((error) => toast(error.message))
    .finally(() => (document.body.ariaBusy = String(--jobs > 0)));
  return tail;
}
