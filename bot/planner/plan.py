"""One pass through a sequence."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping

from bot.errors import WaypadError
from bot.geometry import Point
from bot.planner.interface import Body
from bot.planner.performer import Performer
from bot.planner.records import Cue, Event, PlanFailure, PlannedHold, Span, Stopped
from bot.planner.striding import is_bare, may_stride, stride
from bot.planner.timebase import Timebase
from bot.planner.timeline import Finished, Timeline
from bot.planner.tracking import Samples
from bot.planner.window import Excerpt, Window, stranded
from bot.planner.world import World
from bot.sequence.faults import Fault, SequenceError, in_order
from bot.sequence.model import Sequence
from bot.sequence.stage import Stage
from bot.sequence.steps import Step


class Plan:
    """Iterate over it once for the holds. Its other attributes describe the holds given out so far.

    With `cut_ms`, an endless sequence ends after that much game time. With `keep_going`, errors are raised together at
    the end instead of one at once, and a hook's Stop is left in `stopped` instead of being raised.
    """

    def __init__(
        self,
        sequence: Sequence,
        excerpt: Excerpt | None = None,
        *,
        cut_ms: float | None = None,
        keep_going: bool = False,
        samples: Samples | None = None,
    ) -> None:
        self.sequence = sequence
        self._world = World(sequence, keep_going=keep_going)
        self._timeline = Timeline(self._world, self._perform_for_hook)
        self._window = Window(self._world, self._timeline, excerpt or Excerpt(), cut_ms=cut_ms, samples=samples)
        self._keep_going = keep_going
        self.all_bodies = list(self._world.bodies.values())
        self.truncated = False
        self.stopped: Stopped | None = None
        self.last_events: tuple[Event, ...] = ()
        """What hooks decided after the last hold."""

    def tell(self, on_cue: Callable[[Cue], None]) -> None:
        """Have this called as each step begins, even one that gives no hold."""
        self._window.on_cue = on_cue

    def _perform_for_hook(self, steps: list[Step], cue: Cue) -> Iterator[Span]:
        return Performer(self._world, self._timeline, self._window, "hook").perform(steps, cue)

    def __iter__(self) -> Iterator[PlannedHold]:
        yield from _joined(self._holds(), self._world.timebase)
        if self.stopped and not self._keep_going:
            raise self.stopped

    def _holds(self) -> Iterator[PlannedHold]:
        world, hooked = self._world, bool(self.sequence.hooks)
        performer = Performer(world, self._timeline, self._window)
        for first, *_ in stranded(self.sequence):
            message = "this step is never reached, since `repeat: forever` comes before it. Move it into the loop."
            world.fault(first.where, "stranded", message, warning=True)
        start, where = self.sequence.start
        if where:
            performer.stand(start, where)
        self._window.open_at_start()
        if not where:
            world.waypoint = world.position
        try:
            # Hooks may cut any leg, and must stay the same objects throughout.
            for bare, run in itertools.groupby(self.sequence.steps, lambda step: not hooked and is_bare(step)):
                if bare and may_stride(world, self._timeline):
                    yield from stride(list(run), world, self._timeline, self._window, performer)
                else:
                    yield from self._timeline.play(performer.perform(list(run), None))
            performer.let_go(world.pressed)
        except Finished:
            self.truncated = not self._window.reached_until
        except Stopped as stopped:
            if self._timeline.start is None:
                raise
            self.stopped = stopped
        except PlanFailure as failure:
            if not world.has_errors:
                raise
            raise world.fatal(failure.fault.place, failure.fault.message) from failure
        self.last_events = self._timeline.take_events()
        if world.has_errors:
            raise SequenceError(world.faults.values())
        self._window.check_reached(truncated=self.truncated or bool(self.stopped))

    @property
    def unassumed(self) -> list[Step]:
        """The steps that wait for a person or a sensor, and have no `assume` to say how long."""
        return list(self._world.unassumed)

    @property
    def start_ms(self) -> float:
        """The game time at which its own times begin."""
        return self._world.timebase.to_ms(self._timeline.start or 0)

    @property
    def sync_ms(self) -> float:
        """The game time from which `at` counts."""
        return self._world.timebase.to_ms(self._world.sync)

    @property
    def warnings(self) -> list[Fault]:
        return in_order(fault for fault in self._world.faults.values() if fault.warning)

    @property
    def duration_ms(self) -> float:
        return self._world.timebase.to_ms(self._world.now - (self._timeline.start or 0))

    @property
    def end(self) -> Point:
        return self._world.position

    @property
    def stage(self) -> Stage:
        return self._world.stage

    @property
    def bodies(self) -> Mapping[str, Body]:
        """Those that have not been collected."""
        return self._world.bodies

    @property
    def steps(self) -> int:
        return self._window.steps

    @property
    def first(self) -> Cue | None:
        """The step that --from names."""
        return self._window.first

    @property
    def was_cut(self) -> bool:
        """Whether it ended only because the sequence is endless."""
        return self.truncated and self._window.cutting


def all_events(plan: Plan, holds: list[PlannedHold]) -> list[Event]:
    return [*(event for hold in holds for event in hold.events), *plan.last_events]


def _joined(holds: Iterator[PlannedHold], timebase: Timebase) -> Iterator[PlannedHold]:
    """Steering and following give a hold for each tick. This makes one of each run of them."""
    run: PlannedHold | None = None
    try:
        for hold in holds:
            if run and hold.joins and not hold.events and _likeness(hold) == _likeness(run):
                run.frames = run.frames and run.frames + (hold.frames or 0)
                run.ms, run.end = timebase.to_ms(run.frames) if run.frames else run.ms + hold.ms, hold.end
                continue
            if run:
                yield run
            run = hold if hold.joins else None
            if not run:
                yield hold
    except WaypadError:
        if run:
            yield run
        raise
    if run:
        yield run


def _likeness(hold: PlannedHold) -> object:
    return hold.cue, hold.state, hold.direction, hold.purpose, hold.steered_by, id(hold.bodies)
