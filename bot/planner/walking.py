"""The spans of one walk."""

from __future__ import annotations

import math
from collections.abc import Iterator

from bot.errors import quoted
from bot.geometry import show_point
from bot.planner.records import Cue, Goal, PlanFailure, Purpose, Span
from bot.planner.timebase import INSTANT
from bot.planner.world import World
from bot.sequence.steps import Walk

_GRACE_MS = 60_000
_DETOUR = 10
"""With no `timeout`, a walk fails after this many times its direct length, and the grace on top."""


class Walker:
    def __init__(self, world: World, step: Walk, cue: Cue, goal: Goal) -> None:
        assert world.motion
        self._world, self._motion = world, world.motion
        self._step, self._cue, self._goal = step, cue, goal
        self._began = world.now
        self._walked: float = 0
        self._allowance: float | None = None

    def spans(self) -> Iterator[Span]:
        yield from self._legs()
        if self._world.sequence.hooks:
            yield Span(self._cue, 0, Purpose.ARRIVE, speed=self._step.speed, goal=self._goal)

    def _legs(self) -> Iterator[Span]:
        """Plan the leg once, and again whenever something has disturbed it."""
        world, step, goal = self._world, self._step, self._goal
        tick_by_tick = bool(goal.body or goal.within or step.timeout)
        opens = True
        while self._aim() and (leg := self._motion.leg(world.position, goal.point, step.speed)):
            if tick_by_tick or world.sequence.hooks:  # nothing else can keep a walk from arriving
                self._check_time(sum(length for _, length in leg))
            for part in leg:
                direction, length = part
                span = Span(self._cue, length, Purpose.WALK, step.hold, direction, step.speed, goal=goal)
                span.opens_walk, span.ends_walk, opens = opens, part is leg[-1], False
                if tick_by_tick and length > (tick := world.timebase.until_tick(world.now)) + INSTANT:
                    span.length, span.ends_walk = tick, False
                span.joins = tick_by_tick
                yield span
                self._walked += span.spent
                if span.disturbed or tick_by_tick:
                    opens = span.disturbed
                    break
            else:
                break

    def _update_goal(self) -> bool:
        """Gives False if it is a body that is no longer there."""
        world, goal = self._world, self._goal
        if goal.body and (body := world.bodies.get(goal.body)):
            goal.point = self._cue.target = body.position_at(world.timebase.to_ms(world.now))
        return not goal.body or goal.body in world.bodies

    def _aim(self) -> bool:
        """Whether there is still a way to go."""
        goal = self._goal
        return self._update_goal() and (
            not goal.within or math.dist(self._world.position, goal.point) > goal.within + 1e-9
        )

    def _check_time(self, direct: float) -> None:
        world, step, timebase = self._world, self._step, self._world.timebase
        if self._allowance is None:
            self._allowance = _DETOUR * direct + timebase.from_ms(_GRACE_MS)
        spent = world.now - self._began if step.timeout else self._walked
        if spent >= (timebase.exact(step.timeout) if step.timeout else self._allowance) - INSTANT:
            aim = quoted(self._goal.body) if self._goal.body else show_point(self._goal.point)
            raise PlanFailure(
                step.where,
                f"the walk to {aim} has not arrived after {step.timeout or timebase.show(spent)}; the character is at "
                f"{show_point(world.position)}. Allow a longer `timeout` or a wider `within`.",
            )
