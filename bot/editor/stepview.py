"""The steps that are written in the opened file, as the page lists them."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any

from bot.editor.structure import last_steps, other_predecessors, usual_predecessors
from bot.geometry import Point
from bot.planner.records import PlannedHold
from bot.sequence.model import Sequence
from bot.sequence.stage import Definitions, Stage, stage_entered_by
from bot.sequence.steps import Step

Json = dict[str, Any]


class StepViews:
    """The steps and the stages of a sequence, numbered for the page."""

    def __init__(self, sequence: Sequence) -> None:
        self.sequence = sequence
        self.stages = {stage: index for index, stage in enumerate(sequence.stages)}
        own = (step for step in sequence.all_steps() if step.where.source is sequence.source)
        in_order = sorted(own, key=operator.attrgetter("where.line", "where.column"))
        self.indices = {step: index for index, step in enumerate(in_order)}
        self.by_line = {step.where.line: index for step, index in self.indices.items()}
        self._last, self._usual = last_steps(sequence), usual_predecessors(sequence)

    def about(self, stage: Stage) -> Json:
        """Name a stage's last step, and the one that a new waypoint follows. Each is an id, or "end"."""
        found = {"last_step": self._last.get(stage), "add_after": self._usual.get(stage)}
        return {
            word: step and ("end" if step is self.sequence.steps[-1] else id_of(step)) for word, step in found.items()
        }

    def instead(self) -> dict[str, str | None]:
        """Name each step that no waypoint can follow, with the one that it should follow instead, if any."""
        others = other_predecessors(self.sequence, list(self.indices)).items()
        return {
            id_of(step): id_of(other) if other in self.indices and other else None
            for step, other in others
            if step in self.indices
        }

    def of(self, holds: list[PlannedHold]) -> tuple[list[Json], list[float | None]]:
        """Each step, and when it first gives a hold."""
        first = {hold.run.step: hold for hold in reversed(holds)}
        stages = stages_of(self.sequence, self.indices, holds)
        views = [self._view(step, first.get(step), stage) for step, stage in stages.items()]
        return views, [hold.at_ms if (hold := first.get(step)) else None for step in stages]

    def _view(self, step: Step, hold: PlannedHold | None, stage: Stage) -> Json:
        target = step.point
        written = located(self.sequence, target, stage) if target else None
        point = written or (hold and hold.run.target)
        return {
            "id": id_of(step),
            "line": step.where.line,
            "column": step.where.typed_column,
            "text": str(step),
            "point": point,
            "place": place_named(self.sequence, target, stage),
            "movable": bool(written or (point and step.offset)),
            "stage": self.stages[stage],
        }


def stages_of(sequence: Sequence, steps: Iterable[Step], holds: list[PlannedHold]) -> dict[Step, Stage]:
    """Give the stage on which each step is first played. One that gives no hold goes by those written before it."""
    played = {hold.run.step: hold.run.stage for hold in reversed(holds)}
    stage = sequence.stage
    return {step: (stage := played.get(step) or stage_entered_by(step) or stage) for step in steps}


def owner_of_place(sequence: Sequence, name: str, stage: Stage) -> Definitions | None:
    """Give what defines the place that a name means on a stage. An opened stage file's places are its stage's."""
    point = sequence.place(name, stage)
    return point and (stage if point is stage.places.find(name) else sequence)


def place_named(sequence: Sequence, target: Point | str | None, stage: Stage) -> str | None:
    """Give the name of the place that a step's target is, as it is spelt where it is defined."""
    owner = owner_of_place(sequence, target, stage) if isinstance(target, str) else None
    return owner.places.spelling(str(target)) if owner else None


def located(sequence: Sequence, target: Point | str, stage: Stage) -> Point | None:
    return sequence.place(target, stage) if isinstance(target, str) else target


def id_of(step: Step) -> str:
    return f"{step.where.line}:{step.where.typed_column}"
