"""Spends spans: lets game time pass, moves the character, carries out the hooks' verdicts, and gives out holds.

With hooks, a span is first scanned tick by tick at the positions that it would lead to. It is cut only where a hook
answers, so silent hooks leave every hold as it was.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from bot.gamepad import NEUTRAL, OPPOSITES, Button, Direction, PadState, Stick
from bot.planner.interface import Body
from bot.planner.records import Cue, Event, PlanFailure, PlannedHold, Purpose, Span, Stopped
from bot.planner.referee import Referee, Verdict
from bot.planner.timebase import INSTANT
from bot.planner.world import World
from bot.sequence.steps import SHORT_PRESS, Step

_MOST_INTERRUPTIONS = 1000
_LONGEST_STEER = 60  # ticks, after which the walk checks that it is getting somewhere
_Before = tuple[list[Event], Mapping[str, Body]]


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
    def __init__(self, world: World, perform_for_hook: Callable[[list[Step], Cue], Iterator[Span]]) -> None:
        self._world = world
        self._perform_for_hook = perform_for_hook
        self._referee: Referee | None = None
        self._deferred: Verdict | None = None
        self._interruptions = 0
        self.sides: list[SideTrack] = []
        self.state = NEUTRAL
        """The state of the last hold."""
        self.start: float | None = None
        """The game time at which the plan's own times begin. Until it is set, time passes but gives no holds."""
        self.horizon = math.inf

    def play(self, spans: Iterator[Span], *, hooks: bool = True) -> Iterator[PlannedHold]:
        if hooks and self._world.sequence.hooks:
            self._referee = Referee(self._world)
        for span in spans:
            if span.purpose is Purpose.ENTER:
                yield from self._pass(span, span.length, None, even_if_empty=True)
            elif hooks and self._referee:
                yield from self._under_hooks(span, self._referee)
            else:
                yield from self._pass(span, span.length, span.direction)

    # Hooks

    def _under_hooks(self, span: Span, referee: Referee) -> Iterator[PlannedHold]:
        world = self._world
        if span.purpose is Purpose.ARRIVE and (verdict := referee.ask(span, world.now, world.position, None, "arrive")):
            yield from self._carry_out(verdict, span)
        while span.left > INSTANT and not self._deferred and not span.cue.skipped:
            self._check_horizon()
            before = self._set_aside()
            quiet, verdict = referee.scan(span, self._at_once(span.left))
            yield from self._pass_as_before(before, span, quiet, span.direction)
            if not verdict:
                continue
            if any(verdict.dos) and (span.purpose is Purpose.GAP or (span.purpose is Purpose.TAP and span.spent)):
                self._deferred = verdict  # splitting a tap would make two
                break
            yield from self._carry_out(verdict, span)
            if span.disturbed:
                return
        if self._deferred:
            yield from self._pass(span, span.left, None)
            if span.purpose is Purpose.GAP:
                verdict, self._deferred = self._deferred, None
                yield from self._carry_out(verdict, span)

    def _carry_out(self, verdict: Verdict, span: Span) -> Iterator[PlannedHold]:
        world, cue = self._world, span.cue
        began, position = world.now, world.position
        for steps in verdict.dos:
            yield from self._do(steps, span)
        if verdict.stop and verdict.stop.fault:
            world.fault(cue.step.where, "hook", verdict.stop.reason)
            world.jump(span.goal.point if span.goal else position)  # `check` goes on from the waypoint
        elif verdict.stop:
            raise Stopped(cue.step.where, verdict.stop.reason)
        if verdict.stop or verdict.skip:
            cue.skipped = True
            if span.purpose is Purpose.TAP and span.spent:  # or the next tap would join this one
                yield from self._pass(Span(cue, 0, Purpose.GAP), world.timebase.press(SHORT_PRESS), None)
        elif world.now > began or world.position != position:
            span.disturbed = span.purpose is Purpose.WALK
            if span.purpose in (Purpose.WAIT, Purpose.SLACK):
                span.length -= world.now - began  # a wait keeps its deadline, and a press its length
        elif verdict.steered_by and not verdict.dos and span.left > INSTANT:
            yield from self._steer(verdict, span)

    def _steer(self, verdict: Verdict, span: Span) -> Iterator[PlannedHold]:
        world = self._world
        before = self._set_aside()
        length = world.timebase.until_tick(world.now)
        span.disturbed = span.purpose is Purpose.WALK
        if not span.disturbed or (span.ends_walk and verdict.direction is span.direction and span.left <= length):
            length = min(length, span.left)
        elif self._referee and not span.joins:
            most = min(self.horizon - world.now, _LONGEST_STEER * world.timebase.tick)
            length = self._referee.scan_steered(span, verdict, most)
        return self._pass_as_before(before, span, length, verdict.direction, steered_by=verdict.steered_by)

    def _set_aside(self) -> _Before:
        """A scan runs ahead of the holds, so what it decides is kept apart from what was decided before it."""
        world = self._world
        before, world.events = (world.events, world.bodies), []
        return before

    def _pass_as_before(
        self, before: _Before, span: Span, length: float, direction: Direction | None, *, steered_by: str | None = None
    ) -> Iterator[PlannedHold]:
        world = self._world
        decided, bodies = world.events, world.bodies
        world.events, world.bodies = before
        try:
            yield from self._pass(span, length, direction, steered_by=steered_by)
        finally:
            world.events, world.bodies = world.events + decided, bodies if bodies is not before[1] else world.bodies

    def _do(self, steps: list[Step], span: Span) -> Iterator[PlannedHold]:
        world = self._world
        self._interruptions += 1
        if self._interruptions > _MOST_INTERRUPTIONS and span.purpose not in (Purpose.WAIT, Purpose.SLACK):
            message = f"hooks answered Do {_MOST_INTERRUPTIONS:,} times in a row, so this step never gets its turn."
            raise PlanFailure(span.cue.step.where, f"{message} Make the hook answer once for each occasion.")
        if steps:
            waypoint, world.waypoint, count = world.waypoint, world.position, self._interruptions
            yield from self.play(self._perform_for_hook(steps, span.cue), hooks=False)
            world.waypoint, self._interruptions, world.trail = waypoint, count, []

    # Time

    def _check_horizon(self) -> None:
        if self._world.now >= self.horizon - INSTANT:
            raise Finished

    def _at_once(self, length: float, *, whole: bool = False) -> float:
        """How much of `length` may be planned in one piece. With a sensor, that is up to the next reading."""
        world = self._world
        if world.tracker and not whole:
            length = min(length, world.timebase.until_tick(world.now))
        return min(length, self.horizon - world.now)

    def _pass(
        self,
        span: Span,
        length: float,
        direction: Direction | None,
        *,
        steered_by: str | None = None,
        even_if_empty: bool = False,
    ) -> Iterator[PlannedHold]:
        """Let time pass, with a new hold wherever a side track changes."""
        while length > INSTANT or even_if_empty:
            self._check_horizon()
            piece = self._at_once(length, whole=even_if_empty)
            for side in self.sides:
                piece = min(piece, side.left)
            hold = self._spend(span, piece, direction, steered_by)
            if self.start is not None:
                yield hold
            self._world.observe()
            for side in self.sides:
                side.advance(piece)
            length -= piece
            even_if_empty = False

    def _spend(self, span: Span, length: float, direction: Direction | None, steered_by: str | None) -> PlannedHold:
        world, timebase = self._world, self._world.timebase
        self.state = self.compose(span, direction)
        began, start, events = world.now, world.position, self.take_events() if world.events else ()
        world.advance(length, direction, span.speed)
        span.spent += length
        self._interruptions = 0
        return PlannedHold(
            self.state,
            timebase.to_ms(began - (self.start or 0)),
            timebase.to_ms(length),
            timebase.frames(length),
            span.cue.line,
            span.cue,
            span.purpose,
            direction,
            start,
            world.position,
            events,
            world.bodies,
            (span.joins or bool(steered_by)) and not world.tracker,
            steered_by,
        )

    def take_events(self) -> tuple[Event, ...]:
        """What hooks have decided since the last hold, in the plan's own time."""
        world, start = self._world, self.start
        events, world.events = world.events, []
        if start is None:
            return ()
        return tuple(e._replace(at_ms=world.timebase.to_ms(e.at_ms - start)) for e in events if e.at_ms >= start)

    def compose(self, span: Span, direction: Direction | None) -> PadState:
        """What stays down from earlier steps, with this span and the side tracks laid over it."""
        world = self._world
        buttons, left, right = (
            world.pressed | span.buttons,
            span.left_stick or world.left,
            span.right_stick or world.right,
        )
        if direction and world.stage.walk == "dpad":
            buttons |= direction.buttons
        elif direction:
            left = direction.x, direction.y
        for side in self.sides:
            if over := side.span:
                buttons, left, right = buttons | over.buttons, over.left_stick or left, over.right_stick or right
        state, opposite = _state(buttons, left, right)
        if opposite:
            message = f"{' and '.join(sorted(opposite))} are held together, which no real pad can do. Release one."
            world.fault(span.cue.step.where, "opposite", message, warning=True)
        return state
