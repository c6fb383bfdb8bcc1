"""A reckoned walk goes by the stage's stated speed alone. It is planned once, and again if something disturbs it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from bot.errors import quoted
from bot.gamepad import Button, Direction
from bot.geometry import show_point
from bot.planner.records import Action, Goal, Purpose, Request, StepFailure, StepRun
from bot.planner.task import Task
from bot.planner.timebase import INSTANT
from bot.sequence.quantities import Duration

_GRACE_MS = 60_000
_DETOUR = 10
"""With no `timeout`, a walk fails after this many times its direct length, and the grace on top."""


class WalkOrder(NamedTuple):
    goal: Goal
    hold: frozenset[Button]
    speed: float
    timeout: Duration | None
    needs: tuple[str, ...]
    """It cannot go on while any of these values is unknown."""
    has_until: bool = False
    """Then its step sees to the time-out."""


class ReckonedWalk:
    def __init__(self, task: Task, run: StepRun, order: WalkOrder) -> None:
        assert task.world.motion
        self._task, self._run, self._order = task, run, order
        self._motion, self._goal = task.world.motion, order.goal
        self._began = task.clock.now
        self._walked: float = 0
        self._allowance: float | None = None

    def actions(self) -> Iterator[Request]:
        return self._legs_and_arrival() if self._task.sequence.hooks else self._legs()

    def _legs_and_arrival(self) -> Iterator[Request]:
        yield from self._legs()
        yield Action(self._run, 0, Purpose.ARRIVE, speed=self._order.speed, goal=self._goal)

    def _legs(self) -> Iterator[Request]:
        task, run, actor = self._task, self._run, self._task.actor
        goal, hold, speed, timeout, needs, has_until = self._order
        timeout = None if has_until else timeout
        tick_by_tick = bool(goal.body or goal.within or timeout)
        may_not_arrive = tick_by_tick or task.sequence.hooks
        opens, steerable = True, task.sequence.hooks and not task.readings.live
        while True:
            if needs:
                yield from task.await_values(needs, run, hold)
            if (tick_by_tick and self._has_arrived()) or not (
                leg := self._motion.leg(actor.position, goal.point, speed)
            ):
                return
            if may_not_arrive:
                self._check_time()
            for part in leg:
                direction, length = part
                action = Action(run, length, Purpose.WALK, hold, direction, speed, goal, opens, part is leg[-1])
                if tick_by_tick:
                    action.joins, action.follows_game = True, bool(needs)
                    if length > (tick := task.timebase.until_tick(task.clock.now)) + INSTANT:
                        action.remaining, action.ends_walk = tick, False
                elif steerable:
                    action.way_on = self._way_on
                yield action
                self._walked += action.spent
                opens = action.disturbed
                if action.disturbed or tick_by_tick:
                    break
            else:
                return

    def _way_on(self) -> Direction | None:
        leg = self._motion.leg(self._task.actor.position, self._goal.point, self._order.speed)
        return leg[0][0] if leg and leg[0][1] > self._task.timebase.tick else None

    def _update_goal(self) -> bool:
        """Aim at where the body is now. This gives False if it is no longer there."""
        bodies, goal = self._task.world.bodies, self._goal
        if goal.body and (body := bodies.get(goal.body)):
            goal.point = self._run.target = body.position
        return not goal.body or goal.body in bodies

    def _has_arrived(self) -> bool:
        goal = self._goal
        if not self._update_goal():
            return True
        return bool(goal.within) and math.dist(self._task.actor.position, goal.point) <= goal.within + 1e-9

    def _check_time(self) -> None:
        task, goal, timeout, timebase = self._task, self._goal, self._order.timeout, self._task.timebase
        if timeout and self._order.has_until:
            return
        if self._allowance is None:
            direct = sum(time for _, time in self._motion.leg(task.actor.position, goal.point, self._order.speed))
            self._allowance = timebase.exact(timeout) if timeout else _DETOUR * direct + timebase.from_ms(_GRACE_MS)
        spent = task.clock.now - self._began if timeout else self._walked
        if spent >= self._allowance - INSTANT:
            aim = quoted(goal.body) if goal.body else show_point(goal.point)
            raise StepFailure(
                self._run.step.where,
                f"the walk to {aim} has not arrived after {timeout or timebase.show(spent)}; the character is at "
                f"{show_point(task.actor.position)}. Allow a longer `timeout` or a wider `within`.",
            )
