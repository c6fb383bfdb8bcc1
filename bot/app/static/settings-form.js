// The form that a sequence's `settings` ask for. Its values are text, as --set takes them.

import { check, field, h, select } from "./parts.js";

const BUTTON = /^(cross|circle|square|triangle|[lr][123]|start|select|home|up|down|left|right)$/;

const buttonsIn = (text) => text.toLowerCase().split("+").map((word) => word.trim());
const namesButtons = (setting) => [setting.default, ...setting.options].flatMap(buttonsIn).every((word) => BUTTON.test(word));

function control({ kind, options, min, max }, value) {
  if (kind === "choice") return select(options.map((option) => [option, option]), value);
  if (kind === "flag") return h("input", { type: "checkbox", checked: Number(value) !== 0 });
  if (kind === "number") return h("input", { type: "number", step: "any", required: true, min: min ?? "", max: max ?? "", value });
  return h("input", { value, spellcheck: false });
}

export function settingsForm(settings, remembered) {
  const controls = settings.map((setting) => {
    const value = Object.hasOwn(remembered, setting.name) ? remembered[setting.name] : setting.default;
    return control(setting, setting.kind !== "choice" || setting.options.includes(value) ? value : setting.default);
  });
  const valueOf = (each) => (each.type === "checkbox" ? String(Number(each.checked)) : each.value);
  return {
    nodes: settings.map(({ kind, ask }, index) => (kind === "flag" ? check(controls[index], ask) : field(ask, controls[index]))),
    values: () => Object.fromEntries(settings.map(({ name }, index) => [name, valueOf(controls[index])])),

    /** A setting that names buttons must name some that have keys in this game, or the night would end at that step. */
    fit({ name, keys }) {
      settings.forEach((setting, index) => {
        if (!namesButtons(setting)) return;
        const each = controls[index];
        for (const option of each.options ?? []) option.textContent = keys ? `${option.value} (${keys[option.value] ? `key ${keys[option.value]}` : "no key"})` : option.value;
        each.oninput = () => {
          const lacking = keys ? buttonsIn(each.value).filter((word) => BUTTON.test(word) && !keys[word]) : [];
          each.setCustomValidity(lacking.length ? `${name} has no key for ${lacking.join(", ")}. Choose another button, or change the game under Games.` : "");
        };
        each.oninput();
      });
    },
  };
}
