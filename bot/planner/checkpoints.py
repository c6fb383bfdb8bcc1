"""A checkpoint is the last labelled step that a run has come to, with all that it takes to carry on from there."""

from __future__ import annotations

from collections.abc import Mapping

from bot.geometry import Point
from bot.planner.records import Checkpoint, StepRun
from bot.sequence.variables import Value


class Checkpoints:
    def __init__(self) -> None:
        self.last: Checkpoint | None = None
        self.laps = 0
        """The sequence's outermost loops have made this many whole passes."""

    def reach(self, run: StepRun, seen_at: Point | None, variables: Mapping[str, Value]) -> None:
        self.last = Checkpoint(run, seen_at, variables)

    def note_warp(self, run: StepRun) -> None:
        """If the labelled step begins with a warp, the character is to stand where that says."""
        if self.last and run.number <= self.last.run.number + (not self.last.run.step.is_counted):
            self.last = self.last._replace(seen_at=None)

    def keep(self, changes: Mapping[str, Value]) -> None:
        """These count what has befallen the run, so they stand even if the steps since the label are played again."""
        if self.last:
            self.last = self.last._replace(variables={**self.last.variables, **changes})
