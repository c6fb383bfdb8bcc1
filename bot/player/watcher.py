"""Views, the journal and notices all follow a run as watchers."""

from __future__ import annotations

from collections.abc import Callable

from bot.gamepad import PadState
from bot.planner.plan import Plan
from bot.planner.readings import Reading
from bot.planner.records import Event, PlannedHold
from bot.plugins import own_method


class Watcher:
    """A watcher is told what the run is doing. Its methods are called on the player's thread and must not block."""

    def starting(self) -> None:
        """The pad and the sensors are open, and the clock is about to start. This one may take its time, or refuse."""

    def sent(self, state: PadState, planned_ms: float, sent_ms: float, line: int) -> None:
        """The pad has been given this new state."""

    def was_read(self, at_ms: float, reading: Reading) -> None:
        """The planner has been handed this reading."""

    def plan_ended(self, plan: Plan) -> None:
        """All that it gave has been played."""

    def hold_began(self, hold: PlannedHold, wall_ms: float) -> None:
        pass

    def happened(self, events: tuple[Event, ...]) -> None:
        """The run has come to these decisions and words."""

    def status(self, text: str) -> None:
        """The text says what the run is waiting for. It is a `Status`, the countdown, or the pad's own."""

    def still_held_up(self, reason: str, for_ms: float) -> None:
        """The run has waited this long for a reason that nobody asked for. Called again and again while that lasts."""

    def restarting(self, count: int, reason: str, at_ms: float) -> None:
        """The game is about to be started again, for the `count`th time in this run."""

    def idle(self, remaining_ms: float) -> None:
        """The player has nothing to do for this long."""


class Watchers(Watcher):
    """A watcher that passes everything on to each of several others."""

    def __init__(self, *watchers: Watcher) -> None:
        for name, declared in vars(Watcher).items():
            if not name.startswith("_") and (
                methods := list(filter(None, (own_method(w, declared) for w in watchers)))
            ):
                setattr(self, name, _each(methods) if methods[1:] else methods[0])


def _each(methods: list[Callable[..., None]]) -> Callable[..., None]:
    def call_each(*arguments: object) -> None:
        for method in methods:
            method(*arguments)

    return call_each
