"""This module defines the words that every other part uses: buttons, directions, pad states and holds."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

Stick = tuple[float, float]
"""A stick's tilt is (x, y), each from -1 to 1. Right and up are positive."""

CENTRE: Stick = (0, 0)


class Button(StrEnum):
    """A DualShock 2 has these 16 buttons."""

    UP = "up"
    DOWN = "down"
    LEFT = "left"
    RIGHT = "right"
    CROSS = "cross"
    CIRCLE = "circle"
    SQUARE = "square"
    TRIANGLE = "triangle"
    L1 = "l1"
    L2 = "l2"
    L3 = "l3"
    R1 = "r1"
    R2 = "r2"
    R3 = "r3"
    START = "start"
    SELECT = "select"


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
    """This line of the sequence file asked for the hold."""
