// Choosing how the buttons are pressed, binding keys by pressing them, and trying each button.

import { keyName } from "./key-names.js";
import { attempt, button, call, field, fill, h, note, select, setText } from "./parts.js";
import { sentence } from "./shared/dom.js";
import { isSeeing } from "./source-form.js";

const PADS = [
  ["keyboard", "The game's own keys"],
  ["keyboard:pcsx2", "PCSX2's usual keys"],
  ["keyboard:retroarch", "RetroArch's usual keys"],
  ["virtual", "A virtual DualShock 4"],
  ["virtual:x360", "A virtual Xbox pad"],
  ["retroarch", "RetroArch's network pad"],
  ["serial", "The PS2 adapter"],
];
const WAYS = ["up", "down", "left", "right"];
const MAIN = [...WAYS, "cross", "circle", "square", "triangle", "start", "select", "l1", "r1"];
const MORE = ["l2", "r2", "l3", "r3", "home", ...["left", "right"].flatMap((side) => WAYS.map((way) => `${side}-stick-${way}`))];
const MEMORIES = [["", "None"], ["pine", "PCSX2's"], ["retroarch", "RetroArch's"]];
const DRIVER = "https://github.com/nefarius/ViGEmBus/releases";
const NO_DRIVER = "A virtual pad needs the free ViGEmBus driver. Run its installer, which asks for an administrator, and then restart Windows.";
const BINDING = "Sequences name a pad's buttons. For each that you need, click its key and press the game's own. Cross usually confirms, and circle goes back.";

/** A choice that is not among the options was written by hand, and is offered as it is. */
const withWritten = (options, value) => (value && !options.some(([each]) => each === value) ? [...options, [value, `As written: ${value}`]] : options);

export function padForm(game, source) {
  const first = game?.keys ? ["keyboard", game.preset].filter(Boolean).join(":") : game?.pad;
  const otherSensors = game?.sensors.filter((spec) => !isSeeing(spec)) ?? [];
  const [diagnosis, message, memoryDiagnosis, help] = [note(), note(), note(), h("small", BINDING)];
  const [pad, port, memory] = [select(withWritten(PADS, first), first), select([]), select(withWritten(MEMORIES, otherSensors[0]), otherSensors[0])];
  const driver = h("p", { hidden: true }, h("a.button", { href: DRIVER, target: "_blank", rel: "noreferrer" }, "Get the driver"));
  const portField = field("The adapter's port", port);
  let [keys, usual, isTouched, shown] = [{}, {}, false, Promise.resolve()];
  const isKeyboard = () => /^keyboard\b/.test(pad.value);
  const rows = Object.fromEntries([...MAIN, ...MORE].map((control) => [control, binding(control)]));

  function spec() {
    if (pad.value === "serial" && !port.value) throw new Error("Plug the adapter in, and choose it again.");
    if (!isKeyboard()) return pad.value === "serial" ? port.value : pad.value;
    const own = Object.entries(keys).filter(([control, key]) => usual[control] !== key).map((pair) => pair.join("="));
    const window = game?.window && !(source.isTouched() && source.specs().some((each) => each.startsWith("screen:"))) && `window=${game.window}`;
    const entries = [pad.value.split(":")[1], ...own, window].filter(Boolean);
    return entries.length ? `keyboard:${entries}` : "keyboard";
  }

  function showKeys() {
    help.hidden = !isKeyboard();
    for (const [control, { key, trial }] of Object.entries(rows)) {
      Object.assign(key, { hidden: !isKeyboard(), ariaPressed: "false", ariaLabel: `Key for ${control}: ${keys[control] ?? "none"}` });
      key.classList.toggle("unset", !keys[control]);
      setText(key, keys[control] ?? "no key");
      trial.disabled = isKeyboard() && !keys[control];
    }
  }

  async function bind(control, name) {
    const before = keys;
    keys = { ...Object.fromEntries(Object.entries(keys).filter(([, each]) => each !== name)), [control]: name };
    isTouched = true;
    showKeys();
    try {
      await call("keys", { keys: `${control}=${name}` });
      const loser = Object.keys(before).find((each) => before[each] === name && each !== control);
      message.show(loser && `That key was ${loser}'s, which now has none.`, "doubt");
    } catch {
      keys = before;
      showKeys();
      message.show("Waypad cannot press that key. Give this button another in the game's options.");
    }
  }

  function binding(control) {
    const key = button(".key", "", () => {
      key.focus();
      Object.assign(key, { ariaPressed: "true", textContent: "press one" });
    });
    let taken = null; // letting go of Space would click the button again
    key.onblur = showKeys;
    key.onkeyup = (event) => {
      if (event.code === taken) event.preventDefault();
      taken = null;
    };
    key.onkeydown = (event) => {
      if (event.repeat && (taken || key.ariaPressed === "true")) return event.preventDefault();
      if (key.ariaPressed !== "true") return;
      event.preventDefault();
      taken = event.code;
      bind(control, keyName(event));
    };
    const trial = button(".quiet", "Try", attempt(message, async () => {
      await call("try-button", { pad: spec(), sensors: source.specs(), control });
      message.show(`Waypad pressed ${control}. Did the game answer?`, "good");
    }), { ariaLabel: `Try ${control}` });
    return { key, trial, node: h("div.binding", h("span.grow", sentence(control.replaceAll("-", " "))), key, trial) };
  }

  /** Shows what `waypad doctor` would say of it. */
  async function showPad(ownKeys) {
    const [asked, [name, preset]] = [pad.value, pad.value.split(":")];
    usual = isKeyboard() ? await call("keys", { keys: preset ?? "" }) : {};
    keys = ownKeys ?? usual;
    portField.hidden = asked !== "serial";
    showKeys();
    diagnosis.show();
    driver.hidden = true;
    const found = PADS.some(([each]) => each === asked) ? await call("diagnose", { kind: "pad", name }) : [];
    if (asked !== pad.value) return;
    const working = found.filter(([, works]) => works);
    if (name === "serial") fill(port, working.map(([value, , detail]) => h("option", { value }, `${value.slice("serial:".length)}: ${detail}`)));
    driver.hidden = working.length > 0 || !found[0]?.[2].includes(DRIVER);
    if (!driver.hidden) diagnosis.show(NO_DRIVER, "doubt");
    else if (!working.length) diagnosis.show(found[0]?.[2]);
    else if (name === "retroarch") diagnosis.show(`It ${working[0][2]}`, "plain");
  }

  function changePad(ownKeys) {
    shown = shown.then(() => showPad(ownKeys)).catch((error) => diagnosis.show(error.message));
  }

  pad.onchange = () => {
    isTouched = true;
    changePad();
  };
  port.onchange = () => (isTouched = true);
  memory.onchange = attempt(memoryDiagnosis, async () => {
    const [found] = ["pine", "retroarch"].includes(memory.value) ? await call("diagnose", { kind: "sensor", name: memory.value }) : [];
    if (found) memoryDiagnosis.show(found[2], found[1] ? "good" : "doubt");
  });
  changePad(game?.keys);

  const grid = (controls) => h("div.bindings", controls.map((control) => rows[control].node));
  return {
    node: h("section.card",
      h("h2", "2. How are its buttons pressed?"), h("div.fields", field("Press them with", pad), portField), diagnosis, driver, help, grid(MAIN),
      h("details", h("summary", "More buttons, and an emulator's memory"),
        h("div.stack", grid(MORE), h("div.fields", field("Memory to read, for sequences that need it", memory)), memoryDiagnosis)),
      message),
    spec,
    sensors: () => [memory.value, ...otherSensors.slice(1)].filter(Boolean),
    isTouched: () => isTouched,
    isMemoryTouched: () => memory.value !== (otherSensors[0] ?? ""),

    /** Offers the pad that goes with a window or a capture card, unless one has been chosen. */
    suit({ emulator, sensor }) {
      if (game || isTouched) return;
      pad.value = sensor.startsWith("camera") ? "serial" : emulator ? `keyboard:${emulator}` : "keyboard";
      changePad();
    },
  };
}
