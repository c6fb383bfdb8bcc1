// Recording the one lap that a route repeats.

import { attempt, button, check, h, note, poll } from "./parts.js";

const EVERY_MS = 300;

export function lapStep(signal, draft, next) {
  const message = note();
  const maps = h("input", { type: "checkbox", checked: draft.sees, disabled: !draft.sees });
  const record = button(".primary.wide", "Record", attempt(message, async () => {
    number = await draft.call("record", { text: "", page: "", aim: maps.checked ? "maps" : "presses", device: draft.device });
    await draft.call("order", { order: "focus" });
  }));
  const stop = button(".danger.wide", "Stop", attempt(message, () => draft.call("order", { order: "stop" })), { hidden: true });
  const onward = button(".primary.wide", "Next", next, { hidden: true });
  let number = null; // of the recording that is followed

  async function follow() {
    if (number === null) return;
    const job = await draft.call("job");
    const isOver = job.state !== "recording";
    const hadFocus = [record, stop].includes(document.activeElement);
    [record.hidden, stop.hidden, onward.hidden] = [!isOver, isOver, !(isOver && job.walk)];
    message.show(isOver ? job.report : job.status || "Getting ready", !isOver ? "doubt" : job.walk ? "good" : "trouble");
    if (hadFocus) (isOver ? job.walk ? onward : record : stop).focus();
    if (!isOver) return;
    Object.assign(record, { textContent: "Record again", className: job.walk ? "wide" : "primary wide" });
    number = null;
  }

  poll(signal, EVERY_MS, () => follow().catch((error) => message.show(error.message)));
  signal.addEventListener("abort", () => number !== null && draft.call("order", { order: "stop" }).catch(() => {}));
  return h("section.card",
    h("h2", "Play one lap"),
    h("p.prose", `Stand where the lap begins, and press Record. Play the lap on ${draft.device ? "the keys that you gave this game" : "your own pad"}, and end where you began. Then press F11, or Stop here.`),
    check(maps, "Make a map as I walk, so that each lap corrects itself", "This is for a game seen from above. Without it, your presses are repeated exactly, and small errors add up."),
    message, h("div.row", onward, record, stop));
}
