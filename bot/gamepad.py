"""The words that every other part uses: buttons, directions, pad states and holds."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, Self

Stick = tuple[float, float]
"""A stick's tilt is (x, y), each from -1 to 1. Right and up are positive."""

CENTRE: Stick = (0, 0)


class Codes(NamedTuple):
    """What each pad and format calls a button. None means that it lacks the button, and refuses a step with it."""

    dualshock: int | None = None
    """The bit in a DualShock 2's report, for the serial pad and `.p2m2`."""
    retropad: int | None = None
    """libretro's id."""
    sdl: int | None = None
    """SDL's number, for `record`. The triggers are axes there."""
    ds4: int | None = None
    """The mask in ViGEm's `wButtons`, with `bSpecial` from bit 16 up. 0 where the D-pad or a trigger shows it."""
    x360: int | None = None
    pcsx2_key: str | None = None
    """The key in a preset of the keyboard pad. The D-pad has the arrow keys with or without a preset."""
    retroarch_key: str | None = None
    bk2: tuple[int, str, str, str] | None = None
    """Nymashock's column, name and letter, and Octoshock's name."""
    spellings: str = ""
    """Other ways to write it in a sequence, with spaces between them."""


class Button(StrEnum):
    """A pad's button. Each row has its name, and then its `Codes`."""

    codes: Codes

    def __new__(cls, name: str, *codes: Any) -> Self:
        button = str.__new__(cls, name)
        button._value_, button.codes = name, Codes(*codes)
        return button

    # name, dualshock, retropad, sdl, ds4, x360, pcsx2_key, retroarch_key, bk2, spellings
    UP = "up", 4, 4, 11, 0, 0, None, None, (0, "D-Pad Up", "U", "Up"), "↑ 上"
    DOWN = "down", 6, 5, 12, 0, 0, None, None, (1, "D-Pad Down", "D", "Down"), "↓ 下"
    LEFT = "left", 7, 6, 13, 0, 0, None, None, (2, "D-Pad Left", "L", "Left"), "← 左"
    RIGHT = "right", 5, 7, 14, 0, 0, None, None, (3, "D-Pad Right", "R", "Right"), "→ 右"
    CROSS = "cross", 14, 0, 0, 0x20, 0x1000, "k", "z", (7, "X", "X", "Cross"), "x × ✕ ✖ ✗ ✘ ╳ ⨯ ❌ バツ ばつ ラ"
    CIRCLE = "circle", 13, 8, 1, 0x40, 0x2000, "l", "x", (9, "○", "O", "Circle"), "o ○ ◯ 〇 ● ⭕ マル まる"
    SQUARE = "square", 15, 1, 2, 0x10, 0x4000, "j", "a", (8, "□", "Q", "Square"), "□ ■ ◻ ☐ ⬜ 四角"
    TRIANGLE = "triangle", 12, 9, 3, 0x80, 0x8000, "i", "s", (6, "△", "T", "Triangle"), "△ ▲ ▵ ∆ δ 三角"
    L1 = "l1", 10, 10, 9, 0x100, 0x100, "q", "q", (10, "L1", "l", "L1")
    L2 = "l2", 8, 12, None, 0x400, 0, "1", None, (11, "L2", "L", "L2")
    L3 = "l3", 1, 14, 7, 0x4000, 0x40, "2", None, (14, "Left Stick, Button", "<", "L3")
    R1 = "r1", 11, 11, 10, 0x200, 0x200, "e", "w", (12, "R1", "r", "R1")
    R2 = "r2", 9, 13, None, 0x800, 0, "3", None, (13, "R2", "R", "R2")
    R3 = "r3", 2, 15, 8, 0x8000, 0x80, "4", None, (15, "Right Stick, Button", ">", "R3")
    START = "start", 3, 3, 6, 0x2000, 0x10, "enter", "enter", (5, "Start", "S", "Start"), "スタート"
    SELECT = "select", 0, 2, 4, 0x1000, 0x20, "backspace", "rshift", (4, "Select", "s", "Select"), "セレクト"
    HOME = "home", None, None, 5, 0x10000, 0x400, None, None, None, "ps guide ホーム"


def button_codes(column: str) -> dict[Button, Any]:
    """Return one field of `Codes`, for each button that has it."""
    return {button: code for button in Button if (code := getattr(button.codes, column)) is not None}


def lack_of_buttons(device: str, has: Container[Button], state: PadState) -> str | None:
    """Say which buttons of a state a device lacks, if any, and what to do."""
    missing = sorted(button for button in state.buttons if button not in has)
    return f"{device} has no {' or '.join(missing)} button. Press another, or leave it out." if missing else None


OPPOSITES = (frozenset({Button.LEFT, Button.RIGHT}), frozenset({Button.UP, Button.DOWN}))


class Direction(StrEnum):
    """A D-pad points in these eight ways, which go clockwise from right as seen on the screen."""

    RIGHT = "right"
    DOWN_RIGHT = "down-right"
    DOWN = "down"
    DOWN_LEFT = "down-left"
    LEFT = "left"
    UP_LEFT = "up-left"
    UP = "up"
    UP_RIGHT = "up-right"

    def __init__(self, name: str) -> None:
        self.buttons = frozenset(map(Button, name.split("-")))
        self.x = ("right" in name) - ("left" in name)
        self.y = ("up" in name) - ("down" in name)

    @staticmethod
    def of(x: float, y: float) -> Direction | None:
        """Give the direction with the signs of x and y (up is positive), or None if both are 0."""
        return _BY_SIGNS.get(((x > 0) - (x < 0), (y > 0) - (y < 0)))


_BY_SIGNS = {(direction.x, direction.y): direction for direction in Direction}


@dataclass(frozen=True, slots=True)
class PadState:
    """A state is everything that a pad shows at one instant."""

    buttons: frozenset[Button] = frozenset()
    left: Stick = CENTRE
    right: Stick = CENTRE

    def __str__(self) -> str:
        parts = [str(button) for button in Button if button in self.buttons]
        for side, (x, y) in (("left", self.left), ("right", self.right)):
            if x or y:
                parts.append(f"{side}-stick({x:.2g}, {y:.2g})")
        return " + ".join(parts) or "nothing"


NEUTRAL = PadState()


def shared(a: PadState, b: PadState) -> PadState:
    """Give what is down in both states. Shown between the two, it neither splits a press nor lengthens one."""
    left, right = (one if one == other else CENTRE for one, other in ((a.left, b.left), (a.right, b.right)))
    return PadState(a.buttons & b.buttons, left, right)


def state_as_json(state: PadState) -> dict[str, Any]:
    """Spell a state as plans and run logs do."""
    return {"buttons": sorted(state.buttons), "sticks": {"left": state.left, "right": state.right}}


@dataclass(slots=True)
class Hold:
    """A hold is one pad state and how long it lasts, in game time."""

    state: PadState
    at_ms: float
    ms: float
    frames: int | None
    """The length in frames is None when the stage has no rate."""
    line: int
    """The line of the sequence file that asked for the hold."""
