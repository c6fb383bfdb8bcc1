"""A plan is one pass through a sequence."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from bot.errors import WaypadError
from bot.geometry import Point
from bot.planner.context import Context
from bot.planner.endless import stranded
from bot.planner.excerpt import Excerpt, Finished
from bot.planner.interface import Body
from bot.planner.records import CutShort, Event, PlanFailure, PlannedHold, StepRun, Stopped
from bot.planner.scheduler import Planning, Scheduler
from bot.planner.task import Role, Script, Task
from bot.sequence.faults import Fault, SequenceError, in_order
from bot.sequence.model import Sequence
from bot.sequence.stage import Stage
from bot.sequence.steps import Step


class Plan:
    """Iterate over a plan once for its holds. Its other attributes describe how far the planning has come.

    With `cut_ms`, an endless sequence ends after that much game time. With `keep_going`, errors are raised together at
    the end instead of one at once, and a hook's Stop is left in `stopped` instead of being raised. A plan that is
    `sensed` needs readings, so only its `messages` can be used.
    """

    def __init__(
        self,
        sequence: Sequence,
        excerpt: Excerpt | None = None,
        *,
        cut_ms: float | None = None,
        keep_going: bool = False,
        sensed: bool = False,
    ) -> None:
        self.sequence = sequence
        self._context = Context(sequence, excerpt or Excerpt(), cut_ms=cut_ms, keep_going=keep_going, sensed=sensed)
        self._progress, self._to_ms = self._context.progress, self._context.timebase.to_ms
        self._keep_going = keep_going
        self._hook_warnings: list[Fault] = []
        self.all_bodies = list(self._context.world.bodies.values())
        self.truncated = False
        self.stopped: Stopped | None = None
        self.last_events: tuple[Event, ...] = ()
        """Hooks decided these after the last hold."""

    def tell(self, on_step: Callable[[StepRun], None]) -> None:
        """Have this called as each step begins, even one that gives no hold."""
        self._progress.on_step = on_step

    def __iter__(self) -> Iterator[PlannedHold]:
        """Give each hold at its final length. Steering and following make one a tick, and those are joined."""
        done: PlannedHold | None = None  # later ticks may still join it
        last: PlannedHold | None = None  # it may still be cut short
        failure = None
        try:
            for message in self.messages():
                if type(message) is CutShort:
                    last = message.hold
                    continue
                assert type(message) is PlannedHold
                if last and not (done and self._join(done, last)):
                    if done:
                        yield done
                    done = last
                last = message
        except WaypadError as error:
            failure = error
        yield from filter(None, [done] if done and last and self._join(done, last) else [done, last])
        if failure:
            raise failure

    def _join(self, hold: PlannedHold, tick: PlannedHold) -> bool:
        if not (
            hold.joins
            and tick.joins
            and not tick.events
            and hold.run is tick.run
            and hold.direction is tick.direction
            and (hold.state, hold.purpose, hold.steered_by) == (tick.state, tick.purpose, tick.steered_by)
            and hold.bodies is tick.bodies
        ):
            return False
        hold.frames = hold.frames and hold.frames + (tick.frames or 0)
        hold.ms = self._to_ms(hold.frames) if hold.frames else hold.ms + tick.ms
        hold.end, hold.rest = tick.end, tick.rest
        if tick.uncut:
            hold.uncut = tuple(dict.fromkeys(hold.uncut + tick.uncut))
        return True

    def messages(self) -> Planning[None]:
        """Run the scheduler, and raise whatever it has found wrong."""
        faults = self._context.faults
        for first, *_ in stranded(self.sequence):
            message = "this step is never reached, since `repeat: forever` comes before it. Move it into the loop."
            faults.warn(first.where, "stranded", message)
        scheduler = Scheduler(self._context, Role.MAIN, self._script)
        try:
            yield from scheduler.run()
        except Finished:
            self.truncated = not self._progress.reached_until
        except Stopped as stopped:
            if self._progress.start is None:
                raise
            self.stopped = stopped
        except PlanFailure as failure:
            if not faults.has_errors:
                raise
            raise faults.fatal(failure.fault.place, failure.fault.message) from failure
        self.last_events = scheduler.holds.take_events()
        if faults.has_errors:
            raise SequenceError(faults)
        self._progress.check_reached(truncated=self.truncated or bool(self.stopped))
        if self._keep_going:
            self._hook_warnings = list(_faults_in_hook_steps(self.sequence))
        elif self.stopped:
            raise self.stopped

    def _script(self, task: Task) -> Script:
        start, where = self.sequence.start
        if where:
            task.actor.stand(task.world.locate(start, where))
        elif self._progress.skips_ahead:
            task.actor.aim(task.actor.position)
        else:
            task.actor.start_where_seen()
        self._progress.open_at_start()
        yield from task.perform(self.sequence.steps, None)
        task.checks.released(task.held.buttons, task.held.buttons)

    @property
    def unassumed(self) -> list[Step]:
        """These steps wait for a person or a sensor, and have no `assume` to say how long."""
        return list(self._progress.unassumed)

    @property
    def start_ms(self) -> float:
        """Its own times begin at this game time."""
        return self._to_ms(self._progress.start or 0)

    @property
    def sync_ms(self) -> float:
        """`at` counts from this game time."""
        return self._to_ms(self._context.clock.sync)

    @property
    def warnings(self) -> list[Fault]:
        planned = (fault for fault in self._context.faults if fault.warning)
        return in_order([*self.sequence.warnings, *planned, *self._hook_warnings])

    @property
    def duration_ms(self) -> float:
        return self._to_ms(self._context.clock.now - (self._progress.start or 0))

    @property
    def end(self) -> Point:
        return self._context.actor.position

    @property
    def stage(self) -> Stage:
        return self._context.world.stage

    @property
    def bodies(self) -> Mapping[str, Body]:
        """These have not been collected."""
        return self._context.world.bodies

    @property
    def steps(self) -> int:
        return self._progress.steps

    @property
    def first(self) -> StepRun | None:
        """This is the step that --from names."""
        return self._progress.first

    @property
    def was_cut(self) -> bool:
        """Whether it ended only because the sequence is endless."""
        return self.truncated and self._progress.cutting


def all_events(plan: Plan, holds: list[PlannedHold]) -> list[Event]:
    return [*(event for hold in holds for event in hold.events), *plan.last_events]


def _faults_in_hook_steps(sequence: Sequence) -> Iterator[Fault]:
    """A blind plan may never set a hook off, so this tries its steps on every stage. Each error becomes a warning."""
    if not sequence.hook_steps:
        return
    context = Context(sequence, Excerpt(), cut_ms=None, keep_going=True, sensed=False)  # unopened, so it gives no holds
    seen: set[Fault] = set()
    for stage in sequence.stages:
        found: list[Fault] = []
        for steps in sequence.hook_steps:
            context.world.enter(stage)
            context.actor.stand((0, 0))
            context.clock.sync_at(context.clock.now)
            context.checks.time_passed()
            try:
                # Whether a walk arrives in time depends on where it starts, which is not known.
                with contextlib.suppress(Finished, PlanFailure):
                    list(Scheduler(context, Role.HOOK, partial(Task.perform, steps=steps, parent=None)).run())
            except SequenceError as error:
                found += error.faults
        on_stage = f" on the stage at {stage.where}" if stage.where and len(sequence.stages) > 1 else ""
        for fault in (*context.faults, *found):
            if not fault.warning and fault not in seen:
                seen.add(fault)
                yield Fault(fault.place, f"if the hook fires{on_stage}, the run fails: {fault.message}", warning=True)
