// From a browser's key event to the keyboard pad's name for that key.

const BY_CODE = {
  ShiftLeft: "shift", ShiftRight: "rshift", ControlLeft: "ctrl", ControlRight: "rctrl", AltLeft: "alt", AltRight: "ralt",
  Quote: "apostrophe", Backquote: "grave", NumpadEnter: "enter",
};
const MARKS = {
  "-": "minus", "=": "equal", ",": "comma", ".": "period", "/": "slash", "\\": "backslash", ";": "semicolon",
  "'": "apostrophe", "`": "grave", "[": "bracketleft", "]": "bracketright",
};

/** A letter goes by its cap, as the pad presses it. The server refuses a name that it does not know. */
export function keyName({ key, code }) {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  if (/^(Numpad|Digit)\d$/.test(code)) return code.replace("Numpad", "num").replace("Digit", "");
  return (!code.startsWith("Numpad") && MARKS[key]) || (BY_CODE[code] ?? code.replace(/^(Key|Arrow)/, "").toLowerCase());
}
