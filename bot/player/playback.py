"""Playback is the player's one loop. It takes each of the planner's messages, and hands it to whoever keeps time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from bot.errors import WaypadError
from bot.gamepad import NEUTRAL, PadState, shared
from bot.planner.readings import Reading
from bot.planner.records import RECOVER, RESTART, CutShort, PlannedHold, Purpose, ReadingWanted
from bot.player.feed import Feed
from bot.player.run import Run
from bot.player.supervisor import Supervisor

Ready = Callable[[float], bool]
"""Wait at most so many milliseconds for something, and tell whether it has come."""


class Timekeeper(Protocol):
    """The host keeps time as a `Pacer`, and a pad as a `Queuer`. Both serve pauses and stops whenever they wait."""

    def add(self, hold: PlannedHold) -> None:
        """Make this hold follow the last."""

    def cut_short(self, hold: PlannedHold) -> None:
        """Put this shorter hold in the place of the last."""

    def reach(self, request: ReadingWanted, expect: Callable[[float], None]) -> float:
        """Return when it is time to answer, and give the wall time at which that was due. Tell `expect` beforehand."""

    def wait_for(self, ready: Ready) -> None:
        """Wait for the planner or a sensor. If the holds run out meanwhile, let go of what must not stay down."""

    def finish(self, following: PadState) -> None:
        """Play the last hold to its end, and then show this state."""


def play_back(run: Run, feed: Feed, supervisor: Supervisor, host: Timekeeper, pad: Timekeeper | None) -> None:
    """The pad keeps time if it can, except for holds that depend on a person or on the latest reading."""
    keeper, despite_a_loss = pad or host, supervisor.despite_a_loss
    while True:
        despite_a_loss(keeper.wait_for, feed.wait)
        try:
            message = feed.take()
        except WaypadError:
            despite_a_loss(keeper.finish, NEUTRAL)  # what was planned before the failure is played whole
            run.has_played_out = True
            raise
        if message is None:
            keeper.finish(NEUTRAL)
            run.has_played_out = True
            return
        if isinstance(message, CutShort):
            keeper.cut_short(message.hold)
        elif isinstance(message, ReadingWanted):
            reading = supervisor.last_reading = despite_a_loss(_read, run, supervisor, keeper, message)
            feed.answer(reading)
            run.watcher.was_read(message.at_ms, reading)
        else:
            wanted = pad if pad and not message.follows_game and message.purpose is not Purpose.ENTER else host
            if wanted is not keeper:
                keeper.finish(message.state if wanted is host else shared(run.state or NEUTRAL, message.state))
                keeper = wanted
            despite_a_loss(keeper.add, message)


def _read(run: Run, supervisor: Supervisor, keeper: Timekeeper, request: ReadingWanted) -> Reading:
    if request.order in (RESTART, RECOVER):
        keeper.finish(NEUTRAL)
        supervisor.restart(request)
        request = replace(request, order=None)
    sensing = supervisor.sensing
    due = keeper.reach(request, sensing.expect)
    sensing.prepare(request)
    if request.urgent or not (reading := sensing.before_a_freeze(due)):
        keeper.wait_for(sensing.wait)
        reading = sensing.reading(run.played.by, request.at_ms)
    return reading
