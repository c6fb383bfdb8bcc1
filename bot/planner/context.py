"""The context holds the parts that all the tasks of one plan share. Each is changed only through its own methods."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from bot.planner.actor import Actor
from bot.planner.checkpoints import Checkpoints
from bot.planner.checks import Checks, Faults
from bot.planner.clock import GameClock
from bot.planner.event_log import EventLog
from bot.planner.excerpt import Excerpt, Progress
from bot.planner.held import Held
from bot.planner.readings import Readings
from bot.planner.records import Checkpoint, Level, StepRun
from bot.planner.repetition import Repetition
from bot.planner.search import Search
from bot.planner.store import Store
from bot.planner.timebase import Timebase
from bot.planner.waits import WaitHistory
from bot.planner.world import GameWorld
from bot.sequence.model import Sequence
from bot.sequence.stage import Stage
from bot.sequence.steps import Step
from bot.sequence.variables import Value


class Reached(NamedTuple):
    """A plan has begun this many steps of a list, and left off on this stage and with these parameters."""

    steps: list[Step]
    begun: int
    stage: Stage
    parameters: dict[str, Value]


class Context:
    def __init__(
        self, sequence: Sequence, excerpt: Excerpt, *, cut_ms: float | None, keep_going: bool, sensed: bool
    ) -> None:
        self.sequence = sequence
        self.timebase = Timebase.of(sequence)
        self.clock = GameClock(self.timebase)
        self.faults = Faults(keep_going=keep_going)
        self.checks = Checks(self.faults)
        self.world = GameWorld(sequence, self.timebase, self.clock, self.faults)
        for stage in sequence.stages if sensed else ():  # now, while no press is due
            self.world.trails_on(stage)
        self.actor = Actor(self.timebase, self.clock)
        self.held = Held()
        self.readings = Readings(sensed=sensed)
        self.store = Store(sequence, self.clock, self.readings, self.world, skips_ahead=excerpt.start is not None)
        self.checkpoints = Checkpoints()
        self.waits = WaitHistory()
        self.repetition: Repetition | None = None
        """Set for a plan that may end once it only repeats itself."""
        self.progress = Progress(sequence, excerpt, self.timebase, self.clock, cut_ms)
        self.search = None if excerpt.start is None else Search(sequence, excerpt.start, self.progress)
        """Set until the step that --from names has been found."""
        self.events = EventLog(self.timebase, self.clock, self.actor, self.progress)
        self.reached: dict[int, Reached] | None = {} if keep_going else None
        """How far each list of steps was reached, by its identity, if the rest are to be tried afterwards."""

    @property
    def is_unsure(self) -> bool:
        """Whether a run with a sensor may by now have gone another way than this plan, or have other variables."""
        sequence = self.sequence
        hooks_may_set = bool(sequence.vars and sequence.sensed and sequence.hook_steps)
        return not self.readings.live and (bool(self.events.guesses) or hooks_may_set)

    def open(self) -> None:
        """Begin the part that is played."""
        self.search, self.checkpoints.laps = None, 0
        self.progress.open()
        self.readings.begin()
        self.store.begin()
        self.events.begin()

    def note_decision(self) -> None:
        """Note that a step has counted, said or decided something, in no time."""
        if self.checks.decided():
            self.progress.moved_on()

    def note_reached(self, steps: list[Step] | None, count: int, parameters: dict[str, Value]) -> None:
        """Note that only so many of these steps have been begun, so that `check` tries the rest."""
        reached = self.reached
        if steps and reached is not None and (id(steps) not in reached or reached[id(steps)].begun < count):
            reached[id(steps)] = Reached(steps, count, self.world.stage, parameters)

    def checkpoint(self, open_runs: list[StepRun]) -> Checkpoint:
        """Return how things stand, as the last of these steps begins."""
        path = [Level(run.written, run.state.copy(), run.among) for run in open_runs]
        actor, world, clock = self.actor, self.world, self.clock
        position = None if actor.starts_where_seen else actor.position
        times = clock.now_ms, self.timebase.to_ms(clock.sync)
        variables, held = self.store.variables, self.held.state
        return Checkpoint(
            tuple(path), variables, world.entered, position, actor.waypoint, held, *times, world.collected
        )

    def restore(self, checkpoint: Checkpoint, pressed_by: Collection[object]) -> None:
        """Put things as they stood at a checkpoint. Its variables come as --set does."""
        timebase, actor, held = self.timebase, self.actor, checkpoint.held
        self.clock.move_to(timebase.nearest(timebase.from_ms(checkpoint.at_ms)))
        self.clock.sync_at(timebase.from_ms(checkpoint.sync_ms))
        for stage in checkpoint.stages:
            self.world.enter(stage)
        self.world.change_bodies(remove=checkpoint.collected)
        if checkpoint.position:
            actor.jump(checkpoint.position)
            actor.aim(checkpoint.waypoint or checkpoint.position)
            self.world.note_placing()
        else:
            actor.start_where_seen()
        self.held.press(held.buttons, pressed_by)
        self.held.tilt(held.left, held.right, pressed_by)
