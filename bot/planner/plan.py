"""One pass through a sequence."""

from __future__ import annotations

from collections.abc import Iterator

from bot.geometry import Point
from bot.planner.performer import Performer
from bot.planner.records import Cue, PlannedHold
from bot.planner.timeline import Finished, Timeline
from bot.planner.window import Excerpt, Window
from bot.planner.world import World
from bot.sequence.faults import Fault, SequenceError, in_order
from bot.sequence.model import Sequence


class Plan:
    """Iterate over it once for the holds. Its other attributes describe the holds given out so far.

    With `cut`, an endless sequence ends after an hour of game time. With `keep_going`, errors are raised together at
    the end instead of one at once.
    """

    def __init__(
        self, sequence: Sequence, excerpt: Excerpt | None = None, *, cut: bool = False, keep_going: bool = False
    ) -> None:
        self.sequence = sequence
        self._world = World(sequence, keep_going=keep_going)
        self._timeline = Timeline(self._world)
        self._window = Window(self._world, self._timeline, excerpt or Excerpt(), cut=cut)
        self.truncated = False

    def __iter__(self) -> Iterator[PlannedHold]:
        world = self._world
        performer = Performer(world, self._timeline, self._window)
        start, where = self.sequence.start
        world.waypoint = world.position
        if where:
            performer.stand(start, where)
        try:
            yield from self._timeline.play(performer.perform(self.sequence.steps, None))
            performer.let_go(world.pressed)
        except Finished:
            self.truncated = not self._window.reached_until
        if any(not fault.warning for fault in world.faults.values()):
            raise SequenceError(world.faults.values())
        self._window.check_reached(truncated=self.truncated)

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
