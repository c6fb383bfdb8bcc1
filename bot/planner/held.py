"""The pad's state is made of layers: what stays down from earlier steps, and over it each task's current action."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from bot.gamepad import CENTRE, NEUTRAL, Button, PadState, Stick
from bot.planner.records import Action

_shared_state = lru_cache(maxsize=1024)(PadState)


class Held:
    """This is the lowest layer, which `press` and an untimed `stick` leave for later steps."""

    def __init__(self) -> None:
        self.state = NEUTRAL

    @property
    def buttons(self) -> frozenset[Button]:
        return self.state.buttons

    def press(self, buttons: frozenset[Button]) -> None:
        self.state = _shared_state(self.buttons | buttons, self.state.left, self.state.right)

    def tilt(self, left: Stick | None, right: Stick | None) -> None:
        self.state = _shared_state(self.buttons, left or self.state.left, right or self.state.right)

    def release(self, buttons: frozenset[Button], *, sticks: bool) -> None:
        left, right = (CENTRE, CENTRE) if sticks else (self.state.left, self.state.right)
        self.state = _shared_state(self.buttons - buttons, left, right)

    def let_go_since(self, before: PadState) -> None:
        """Undo what was put down since the state was `before`. What was released since then stays released."""
        self.state = _shared_state(self.buttons & before.buttons, before.left, before.right)


def laid_over(state: PadState, buttons: frozenset[Button], left: Stick | None, right: Stick | None) -> PadState:
    if not (buttons or left or right):
        return state
    return _shared_state(state.buttons | buttons, left or state.left, right or state.right)


def with_actions(state: PadState, actions: Iterable[Action]) -> PadState:
    for action in actions:
        state = laid_over(state, action.buttons, action.left_stick, action.right_stick)
    return state
