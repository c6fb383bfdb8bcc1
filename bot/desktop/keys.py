"""These are the keys that can be pressed, with what each system calls them."""

from __future__ import annotations

import string
from typing import NamedTuple

from bot.desktop.finding import folded
from bot.errors import UsageError, quoted, suggest


class Key(NamedTuple):
    keysym: str
    """This is X11's name."""
    scan_code: int = 0
    """This is the PC keyboard's code, with 0xE0 in front for an extended key."""
    character: str = ""
    """A key that types this has no fixed code, since the layout says where it is."""


_MARKS = {
    "minus": "-",
    "equal": "=",
    "comma": ",",
    "period": ".",
    "slash": "/",
    "backslash": "\\",
    "semicolon": ";",
    "apostrophe": "'",
    "grave": "`",
    "bracketleft": "[",
    "bracketright": "]",
}
_NUMBER_PAD = (0x52, 0x4F, 0x50, 0x51, 0x4B, 0x4C, 0x4D, 0x47, 0x48, 0x49)

KEYS = {
    "up": Key("Up", 0xE048),
    "down": Key("Down", 0xE050),
    "left": Key("Left", 0xE04B),
    "right": Key("Right", 0xE04D),
    "enter": Key("Return", 0x1C),
    "space": Key("space", 0x39),
    "escape": Key("Escape", 0x01),
    "tab": Key("Tab", 0x0F),
    "backspace": Key("BackSpace", 0x0E),
    "shift": Key("Shift_L", 0x2A),
    "rshift": Key("Shift_R", 0x36),
    "ctrl": Key("Control_L", 0x1D),
    "rctrl": Key("Control_R", 0xE01D),
    "alt": Key("Alt_L", 0x38),
    "ralt": Key("Alt_R", 0xE038),
    "insert": Key("Insert", 0xE052),
    "delete": Key("Delete", 0xE053),
    "home": Key("Home", 0xE047),
    "end": Key("End", 0xE04F),
    "pageup": Key("Prior", 0xE049),
    "pagedown": Key("Next", 0xE051),
    **{character: Key(character, character=character) for character in string.ascii_lowercase + string.digits},
    **{name: Key(name, character=character) for name, character in _MARKS.items()},
    **{f"f{n}": Key(f"F{n}", code) for n, code in enumerate([*range(0x3B, 0x45), 0x57, 0x58], 1)},
    **{f"num{n}": Key(f"KP_{n}", code) for n, code in enumerate(_NUMBER_PAD)},
}

OTHER_NAMES = {
    "return": "enter",
    "esc": "escape",
    "control": "ctrl",
    "lctrl": "ctrl",
    "lshift": "shift",
    "lalt": "alt",
    "del": "delete",
    **{character: name for name, character in _MARKS.items()},
}


def key_named(text: str, asker: str) -> str:
    name = OTHER_NAMES.get(folded(text), folded(text))
    if name not in KEYS:
        raise UsageError(f"{asker} knows no key {quoted(text)}. {suggest(name, KEYS, 'keys')}")
    return name
