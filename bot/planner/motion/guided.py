"""A guided walk goes by a sensor's position, and is decided tick by tick.

The game may be faster than stated, and its lag longer. So each axis is pressed only while the farthest that the
character could end up is still short of the goal. It slows to single frames near the end, and never has to turn back
unless it is shoved. The walk ends on a reading that shows every press, never on a guess.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from bot.gamepad import Direction
from bot.geometry import Point, show_point
from bot.planner.actor import FASTER
from bot.planner.motion.reckoned import ReckonedWalk
from bot.planner.records import Action, Purpose, Request, StepFailure

_DOUBT = 2  # ticks of lag beyond the stated: one for a wrong --latency, and one for a dropped frame
_LAST_DOUBT = 4  # before the walk is called over, which cannot be taken back
_STUCK_MS = 2000


@dataclass
class _Axis:
    step: float
    """One tick's travel."""
    gain: float = 1
    """Above 1 once the game has proved far faster than stated."""
    rested_at: float = 0
    pushed: float = 0
    overshot_by: float = 0

    def wanted(self, reading: float, on_its_way: float, goal: float) -> int:
        """Give the sign to press."""
        if not on_its_way:
            self._rest(reading, goal)
        to_go = goal - reading
        sign = 1 if to_go > 0 else -1
        if on_its_way * sign < 0:  # it has passed the goal; see where it stops before turning back
            return 0
        return sign if abs(to_go) - abs(on_its_way) * self.gain * FASTER > 0.6 * self.step * self.gain else 0

    def _rest(self, reading: float, goal: float) -> None:
        """One overshoot may be a shove. Two in a row show the true speed."""
        if self.pushed:
            overshot = (goal - reading) * self.pushed < -0.6 * self.step * self.gain * abs(self.pushed)
            ratio = (reading - self.rested_at) / self.pushed if overshot else 0
            self.gain = max(self.gain, min(ratio, self.overshot_by))
            self.overshot_by = ratio
        self.rested_at, self.pushed = reading, 0


class GuidedWalk(ReckonedWalk):
    def _legs(self) -> Iterator[Request]:
        task, actor, tick = self._task, self._task.actor, self._task.timebase.tick
        goal, hold, speed, _, needs, _ = self._order
        axes = [_Axis(tick * speed / unit) for unit in self._motion.unit]
        anchor: Point | None = None  # it last made headway here
        travelled, pushing, backward, opens = actor.travelled, 0.0, False, True
        while True:
            has_waited = yield from task.await_values(needs, self._run, hold)
            if not self._update_goal():
                return
            if not (reading := task.readings.position):  # a hook's steps have warped to where there is none to read
                yield from super()._legs()
                return
            if has_waited or not anchor:
                is_same_place = anchor and math.dist(reading, anchor) <= 2 * max(axis.step for axis in axes)
                anchor, travelled, pushing = reading, actor.travelled, pushing if is_same_place else 0.0
                for axis, at in zip(axes, reading, strict=True):
                    axis.rested_at, axis.pushed = at, 0
            coming = actor.on_its_way(_DOUBT * tick)
            farthest = reading[0] + coming[0] * FASTER, reading[1] + coming[1] * FASTER
            if goal.within and all(math.dist(point, goal.point) <= goal.within for point in (reading, farthest)):
                return
            x, y = (axis.wanted(*at) for axis, *at in zip(axes, reading, coming, goal.point, strict=True))
            if not (x or y or goal.body or any(actor.on_its_way(_LAST_DOUBT * tick))):
                self._check_within(reading)
                return
            if math.dist(reading, anchor) > 2 * max(axis.step for axis in axes):
                moves = zip(axes, reading, anchor, actor.travelled, travelled, strict=True)
                backward = any(abs(at - was) > axis.step and (at - was) * (b - a) < 0 for axis, at, was, b, a in moves)
                anchor, travelled, pushing = reading, actor.travelled, pushing if backward else 0
            self._check_time()
            self._check_moving(pushing - actor.unseen_for, reading, backward)
            direction = Direction.of(x, 0 if x and not self._motion.slowdown else y * self._motion.up)
            length = task.timebase.until_tick(task.clock.now)
            action = Action(self._run, length, Purpose.WALK, hold, direction, speed, goal, opens, follows_game=True)
            before, opens = actor.travelled, False
            yield action
            self._walked += action.spent
            for axis, start, end in zip(axes, before, actor.travelled, strict=True):
                axis.pushed += end - start
            pushing += action.spent if actor.travelled != before else 0

    def _check_within(self, reading: Point) -> None:
        if self._goal.within:
            raise StepFailure(
                self._run.step.where,
                f"the walk ends at {show_point(reading)}, and another frame would pass {show_point(self._goal.point)}. "
                "`within` is less than a frame's travel, so widen it.",
            )

    def _check_moving(self, pushing: float, reading: Point, backward: bool) -> None:
        if self._order.timeout or self._task.timebase.to_ms(pushing) <= _STUCK_MS:
            return
        where = f"at {show_point(reading)} on the way to {show_point(self._goal.point)}"
        if backward:
            message = f"the character moves against the presses, {where}. Check `origin`, and `scale` under `memory`."
        else:
            remedy = (
                "Lead it round what blocks it, check x and y under `memory`, or give a `timeout` to push for longer."
            )
            message = f"the character is stuck {where}. {remedy}"
        raise StepFailure(self._run.step.where, message)
