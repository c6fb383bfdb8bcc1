"""Performs steps: what each kind means, as spans of time and changes to the world."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, Literal

from bot.errors import quoted
from bot.gamepad import CENTRE, Button
from bot.geometry import Point, show_point
from bot.planner.homing import Homing
from bot.planner.records import Cue, Goal, PlanFailure, Purpose, Span
from bot.planner.timebase import INSTANT
from bot.planner.timeline import SideTrack, Timeline
from bot.planner.walking import Walker
from bot.planner.window import Window
from bot.planner.world import World
from bot.sequence import limits, steps
from bot.sequence.faults import Place
from bot.sequence.quantities import Duration
from bot.sequence.steps import FOREVER, Step

Track = Literal["main", "during", "hook"]
_MAX_IDLE_PASSES = 1000
_NO_TIME = (
    "a pass of this loop takes no time, so repeating it does nothing. Add a wait or a press, or a second waypoint."
)


class _PassAbandoned(Exception):
    """A walk is over while an endless loop in its `during` waits for something that may never come."""


class Performer:
    """Performs one track: the sequence itself, the `during` steps of one walk, or the steps of one `Do`."""

    def __init__(self, world: World, timeline: Timeline, window: Window, track: Track = "main") -> None:
        self._world = world
        self._timebase = world.timebase
        self._timeline = timeline
        self._window = window
        self._track = track
        self._walk_is_over = False
        self._endless_loops = 0
        self._before = world.pressed, world.left, world.right
        self._carry: float = 0  # how far the waits so far have fallen short, in frames
        self._depth = 0

    def perform(self, track: list[Step], parent: Cue | None) -> Iterator[Span]:
        if self._depth > limits.STEP_DEPTH and parent:
            raise self._world.fatal(parent.step.where, limits.TOO_DEEP)
        self._depth += 1
        try:
            for step in track:
                cue = self._window.begin(step, parent, lead=self._track == "main")
                if step.at is not None:
                    yield from self._wait_until(step.at, cue)
                for span in () if cue.skipped else self._MEANINGS[type(step)](self, step, cue) or ():
                    yield span
                    if cue.skipped:
                        break
        finally:
            self._depth -= 1

    # Time

    def _wait_until(self, at: Duration, cue: Cue) -> Iterator[Span]:
        world, timebase = self._world, self._timebase
        exact = world.sync + timebase.exact(at)
        early = timebase.nearest(exact) - world.now
        if early < -INSTANT * 100:
            message = f"`at: {at}` cannot be met: this step starts {timebase.show(-early)} late."
            world.fault(cue.step.where, "at", f"{message} Shorten the steps before it, or move it later.")
        else:
            self._carry = exact - timebase.nearest(exact)
            yield Span(cue, early, Purpose.SLACK)
            if (late := world.now - timebase.nearest(exact)) > INSTANT * 100:
                message = f"a hook's steps run past `at: {at}`, so this step starts {timebase.show(late)} late."
                world.fault(cue.step.where, "late", f"{message} Shorten them, or move it later.", warning=True)

    def _rounded(self, wait: Duration) -> float:
        exact = self._timebase.exact(wait) + self._carry
        length = max(0, self._timebase.nearest(exact))
        self._carry = exact - length
        if self._timebase.exact(wait) > 1e-4:
            self._world.idle_passes = 0  # less than a frame, but it adds up
        return length

    def _wait(self, step: steps.Wait, cue: Cue) -> Iterator[Span]:
        if isinstance(step.wait, Duration):
            yield Span(cue, self._rounded(step.wait), Purpose.WAIT)
        elif step.condition and self._world.tracker:
            with self._deadline(step):
                while not step.condition(self._world.values):
                    if self._walk_is_over and self._endless_loops:
                        raise _PassAbandoned
                    yield Span(cue, self._timebase.until_tick(self._world.now), Purpose.WAIT)
        elif step.condition:
            self._world.note_time_passing()  # it may, whatever is assumed
            yield Span(cue, self._assumed(step), Purpose.WAIT)
        elif self._may_lead(step):
            yield Span(cue, self._assumed(step), Purpose.ENTER)

    def _assumed(self, step: steps.Wait | steps.Repeat) -> float:
        if step.assume is None and self._timeline.start is not None:
            self._world.unassumed.setdefault(step)
        return self._rounded(step.assume) if step.assume else 0

    @contextlib.contextmanager
    def _deadline(self, step: steps.Wait | steps.Repeat) -> Iterator[None]:
        """Fails the run from whatever tick finds the step's time up and its condition unmet."""
        world, condition = self._world, step.condition
        end = world.now + self._timebase.exact(step.timeout) if step.timeout else math.inf

        def check() -> None:
            if condition and world.now >= end - INSTANT and not condition(world.values):
                message = (
                    f"timed out after {step.timeout}: it waited until {condition}, but {condition.found(world.values)}."
                )
                raise PlanFailure(step.where, f"{message} Allow a longer `timeout`, or check the address.")

        world.deadlines.append(check)
        try:
            yield
        finally:
            world.deadlines.remove(check)

    def _sync(self, step: steps.Sync, cue: Cue) -> None:
        self._world.sync = self._world.now + self._carry - self._timebase.exact(step.sync)

    # Buttons and sticks

    def _press_length(self, duration: Duration, step: Step) -> float:
        length = self._timebase.press(duration)
        if length <= INSTANT:
            self._world.fault(step.where, "for", "a press of no length would be lost. Write `for: 50ms` or the like.")
        return length

    def _tap(self, step: steps.Tap, cue: Cue) -> Iterator[Span]:
        down, gap = self._press_length(step.for_, step), self._timebase.press(step.gap)
        for _ in range(step.times if down > INSTANT else 0):
            self._window.count_work()
            if merged := step.tap & self._timeline.state.buttons:
                message = f"{min(merged)} is still down, so the game will see no new press. Release it and wait first."
                self._world.fault(step.where, "merged", message, warning=True)
            yield Span(cue, down, Purpose.TAP, step.tap)
            yield Span(cue, gap, Purpose.GAP)

    def _hold(self, step: steps.HoldDown, cue: Cue) -> Iterator[Span]:
        yield Span(cue, self._press_length(step.for_, step), Purpose.PRESS, step.hold)

    def _press(self, step: steps.Press, cue: Cue) -> None:
        if again := step.press & self._world.released:
            message = f"{min(again)} goes down again before any time passes, so the game sees no new press. Wait first."
            self._world.fault(step.where, "merged", message, warning=True)
        self._world.unseen |= dict.fromkeys(step.press - self._world.pressed, cue)
        self._world.pressed |= step.press

    def _release(self, step: steps.Release, cue: Cue) -> None:
        if step.release == "all":
            self._world.left = self._world.right = CENTRE
        self.let_go(self._world.pressed if step.release == "all" else step.release)

    def let_go(self, buttons: frozenset[Button]) -> None:
        world = self._world
        for button in sorted(buttons & world.unseen.keys()):
            message = f"{button} comes up again before any time passes, so the game never sees it. Use `tap`, or wait."
            world.fault(world.unseen.pop(button).step.where, "unseen", message, warning=True)
        world.released |= buttons & world.pressed
        world.pressed -= buttons

    def _tilt(self, step: steps.Tilt, cue: Cue) -> Iterator[Span]:
        world, sticks = self._world, step.stick
        if step.for_ is None:
            world.left, world.right = sticks.left or world.left, sticks.right or world.right
        else:
            yield Span(
                cue,
                self._press_length(step.for_, step),
                Purpose.PRESS,
                left_stick=sticks.left,
                right_stick=sticks.right,
            )

    # Moving

    def _may_lead(self, step: Step) -> bool:
        if self._track == "during":
            message = "`during` is for presses and timed waits. Put this step before or after the walk."
            self._world.fault(step.where, "during", message)
        return self._track != "during"

    def locate(self, target: Point | str, where: Place) -> Point | None:
        """The point, checked against the current stage. None if a fault leaves it unknown."""
        stage = self._world.stage
        point = self._world.sequence.place(target, stage) if isinstance(target, str) else target
        if point is None:
            if any(self._world.sequence.place(str(target), other) for other in self._world.sequence.stages):
                message = f"the place {quoted(str(target))} is on another stage. Warp to that stage first."
                self._world.fault(where, "place", message)
        elif stage.size and not (
            -1e-9 <= point[0] <= stage.size[0] + 1e-9 and -1e-9 <= point[1] <= stage.size[1] + 1e-9
        ):
            message = f"{show_point(point)} is off the stage, whose size is {show_point(stage.size)}."
            self._world.fault(where, "size", f"{message} Move the point, or enlarge `size`.")
        return point

    def stand(self, target: Point | str, where: Place) -> None:
        self._world.waypoint = self.locate(target, where)
        self._world.jump(self._world.waypoint or self._world.position)

    def _warp(self, step: steps.Warp, cue: Cue) -> None:
        if self._may_lead(step):
            if step.stage:
                self._world.enter(step.stage)
            self.stand(step.warp, step.where)
            self._world.observe()

    def _to(self, step: steps.To, cue: Cue) -> Iterator[Span]:
        return self._walk(step, cue, step.to)

    def _move(self, step: steps.Move, cue: Cue) -> Iterator[Span]:
        if last := self._world.waypoint:
            yield from self._walk(step, cue, (last[0] + step.move[0], last[1] + step.move[1]))

    def _walk(self, step: steps.Walk, cue: Cue, target: Point | str) -> Iterator[Span]:
        world = self._world
        if not self._may_lead(step):
            return
        if not world.motion or not world.waypoint:
            if not world.motion and world.stage.whole:
                message = "walking needs `unit`, the time to cross one cell. Add `stage: {unit: 100ms}` or the like."
                world.fault(world.stage.where or step.where, "unit", message)
            self.stand(target, step.where)
            return
        if goal := self._goal(step, target):
            world.waypoint = cue.target = goal.point
            walk = (Homing if world.tracker and world.tracker.reading else Walker)(world, step, cue, goal).spans()
            try:
                yield from self._with_side_track(walk, step.during, cue) if step.during else walk
            finally:
                if goal.body:
                    world.waypoint = cue.target = world.position

    def _goal(self, step: steps.Walk, target: Point | str) -> Goal | None:
        world = self._world
        if (
            isinstance(target, str)
            and not world.sequence.place(target, world.stage)
            and (name := world.sequence.bodies.spelling(target))
        ):
            assert world.motion
            if world.sequence.bodies[name].is_sensed and not world.tracker:
                world.note_time_passing()  # only a sensor knows how far it is
            elif name not in world.bodies:
                message = f"{quoted(name)} has been collected, so there is nothing to follow. `restore` it first."
                world.fault(step.where, "gone", message, warning=True)
            touching = world.sequence.bodies[name].radius + world.stage.radius
            one_tick = self._timebase.tick * step.speed / min(world.motion.unit)
            return Goal(world.position, max(touching, one_tick) if step.within is None else step.within, name)
        world.waypoint = point = self.locate(target, step.where)
        return point and Goal(point, step.within or 0.0)

    def _restore(self, step: steps.Restore, cue: Cue) -> None:
        names = self._world.sequence.bodies if step.restore == "all" else step.restore
        self._world.change_bodies(restore=[self._world.sequence.bodies.spelling(name) or name for name in names])

    def _with_side_track(self, walk: Iterable[Span], during: list[Step], cue: Cue) -> Iterator[Span]:
        """The step lasts until both are over. A loop without end in `during` finishes its pass when the walk ends."""
        performer = Performer(self._world, self._timeline, self._window, "during")
        side = SideTrack(performer.perform(during, cue))
        self._timeline.sides.append(side)
        try:
            yield from walk
            performer._walk_is_over = True
            while side.span:
                yield Span(cue, side.left, Purpose.WAIT)
        finally:
            self._timeline.sides.remove(side)
            if side.span:  # skipped, so its releases will never come
                performer._undo()

    def _undo(self) -> None:
        """Let go of what this track has put down."""
        world = self._world
        pressed, world.left, world.right = self._before
        world.pressed &= pressed

    # Structure

    def _repeat(self, step: steps.Repeat, cue: Cue) -> Iterator[Span]:
        world = self._world
        if step.never_ends and self._track == "hook":
            raise world.fatal(step.where, "a hook's steps must end, or the run never goes on. Give a count.")
        began = world.now
        assumed_end = world.now + self._assumed(step) if step.until and not world.tracker else math.inf
        endless = step.repeat == FOREVER
        self._endless_loops += endless
        try:
            with self._deadline(step):
                for number in itertools.count() if endless else range(int(step.repeat)):
                    assumed_met = world.now >= assumed_end - INSTANT and (
                        step.assume is not None or (number and endless)
                    )
                    if (self._walk_is_over and endless) or assumed_met or (step.until and step.until(world.values)):
                        return
                    pass_began = world.now
                    yield from self._pass(step.steps, cue)
                    if world.tracker and endless and world.now == pass_began:  # nothing to do until the game moves on
                        yield Span(cue, self._timebase.until_tick(world.now), Purpose.WAIT)
        except _PassAbandoned:
            if not endless:
                raise
            self._undo()
        finally:
            self._endless_loops -= endless
        # Faults and hooks can both cut steps short, and then the loop is not to blame.
        if (
            1 < step.repeat <= world.idle_passes
            and world.now == began
            and not world.has_errors
            and not (world.sequence.hooks or world.tracker)
        ):
            world.fault(step.where, "idle", _NO_TIME)

    def _call(self, step: steps.Call, cue: Cue) -> Iterator[Span]:
        return self._pass(self._world.sequence.routine(step.do, self._world.stage) or [], cue)

    def _pass(self, track: list[Step], cue: Cue) -> Iterator[Span]:
        self._world.idle_passes += 1
        if self._world.idle_passes > _MAX_IDLE_PASSES:
            raise self._world.fatal(cue.step.where, _NO_TIME)
        return self.perform(track, cue)

    def _broken(self, step: steps.Broken, cue: Cue) -> None:
        """Assume the least: later steps start no later than they really would, so a missed `at` is truly missed."""
        if not step.kind or issubclass(step.kind, steps.Walk | steps.Warp | steps.Repeat | steps.Call):
            self._world.waypoint = None
        self._world.note_time_passing()
        if step.kind is steps.Sync:
            self._world.sync = self._world.now

    _MEANINGS: ClassVar[dict[type[Step], Callable[[Performer, Any, Cue], Iterable[Span] | None]]] = {
        Step: lambda self, step, cue: None,
        steps.Broken: _broken,
        steps.To: _to,
        steps.Move: _move,
        steps.Tap: _tap,
        steps.HoldDown: _hold,
        steps.Press: _press,
        steps.Release: _release,
        steps.Tilt: _tilt,
        steps.Wait: _wait,
        steps.Sync: _sync,
        steps.Warp: _warp,
        steps.Repeat: _repeat,
        steps.Call: _call,
        steps.Restore: _restore,
    }
