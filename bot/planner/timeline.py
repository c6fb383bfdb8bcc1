"""Spends spans: lets game time pass, moves the character, and gives out holds."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache

from bot.gamepad import NEUTRAL, OPPOSITES, Button, PadState, Stick
from bot.planner.records import PlannedHold, Purpose, Span
from bot.planner.timebase import INSTANT
from bot.planner.world import World


class Finished(Exception):
    """The part of the sequence that was asked for is over."""


class SideTrack:
    """The `during` steps of a walk. Its performer resumes at the instant when its last span ends."""

    def __init__(self, spans: Iterator[Span]) -> None:
        self._spans = spans
        self.span: Span | None = None
        self.left: float = 0
        self.advance(0)

    def advance(self, length: float) -> None:
        self.left -= length
        while self.left <= INSTANT:
            self.span = next(self._spans, None)
            self.left = self.span.length if self.span else math.inf


@lru_cache(maxsize=1024)
def _state(buttons: frozenset[Button], left: Stick, right: Stick) -> tuple[PadState, frozenset[Button] | None]:
    """The state, shared between holds, and any pair of opposite directions in it."""
    return PadState(buttons, left, right), next((pair for pair in OPPOSITES if pair <= buttons), None)


class Timeline:
    def __init__(self, world: World) -> None:
        self._world = world
        self.sides: list[SideTrack] = []
        self.state = NEUTRAL
        """The state of the last hold."""
        self.start: float | None = None
        """The game time at which the plan's own times begin. Until it is set, time passes but gives no holds."""
        self.horizon = math.inf

    def play(self, spans: Iterator[Span]) -> Iterator[PlannedHold]:
        for span in spans:
            left = span.length
            while left > INSTANT or span.purpose is Purpose.ENTER:
                if self._world.now >= self.horizon - INSTANT:
                    raise Finished
                length = min(left, self.horizon - self._world.now)
                for side in self.sides:
                    length = min(length, side.left)
                hold = self._spend(span, length)
                if self.start is not None:
                    yield hold
                for side in self.sides:
                    side.advance(length)
                left -= length
                if left <= INSTANT:
                    break

    def _spend(self, span: Span, length: float) -> PlannedHold:
        world, timebase = self._world, self._world.timebase
        self.state = self._compose(span)
        began, start = world.now, world.position
        if span.direction and world.motion:
            x_speed, y_speed = world.motion.velocities[span.direction]
            world.position = start[0] + x_speed * span.speed * length, start[1] + y_speed * span.speed * length
        world.now += length
        world.idle_passes = 0
        world.unseen.clear()
        return PlannedHold(
            self.state,
            timebase.to_ms(began - (self.start or 0)),
            timebase.to_ms(length),
            timebase.frames(length),
            span.cue.line,
            span.cue,
            span.purpose,
            span.direction,
            start,
            world.position,
        )

    def _compose(self, span: Span) -> PadState:
        """What stays down from earlier steps, with this span and the side tracks laid over it."""
        world = self._world
        buttons, left, right = world.pressed | span.buttons, span.left or world.left, span.right or world.right
        if span.direction and world.stage.walk == "dpad":
            buttons |= span.direction.buttons
        elif span.direction:
            left = span.direction.x, span.direction.y
        for side in self.sides:
            if side.span:
                buttons, left, right = buttons | side.span.buttons, side.span.left or left, side.span.right or right
        state, opposite = _state(buttons, left, right)
        if opposite:
            message = f"{' and '.join(sorted(opposite))} are held together, which no real pad can do. Release one."
            world.fault(span.cue.step.where, "opposite", message, warning=True)
        return state
