"""What there is to draw of one stage, in stage axes. The picture and the live view both start from it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from bot.geometry import Point
from bot.planner.records import PlannedHold
from bot.sequence.model import Sequence
from bot.sequence.stage import Stage


@dataclass
class Scene:
    stage: Stage
    start: Point
    places: dict[str, Point]
    segments: dict[tuple[Point, Point], None] = field(default_factory=dict)
    """In order. A loop's are there once."""
    waypoints: dict[Point, int] = field(default_factory=dict)
    """Each with the line that first leads to it."""

    def bounds(self) -> tuple[Point, Point]:
        """The lowest and the highest corner."""
        if self.stage.size and all(self.stage.size):
            return (0, 0), self.stage.size
        ends = [point for segment in self.segments for point in segment]
        xs, ys = zip(self.start, *ends, *self.waypoints, *self.places.values(), strict=True)
        return (math.floor(min(xs)) - 1, math.floor(min(ys)) - 1), (math.ceil(max(xs)) + 1, math.ceil(max(ys)) + 1)

    def project(self, width: float, height: float) -> Projection:
        """Fit the stage into a box of square pixels whose y grows downward."""
        (left, low), (right, high) = self.bounds()
        scale = min(width / (right - left), height / (high - low))
        upward = self.stage.origin == "bottom-left"
        size = (right - left) * scale, (high - low) * scale
        return Projection(left, high if upward else low, scale, -scale if upward else scale, size)


@dataclass(frozen=True)
class Projection:
    left: float
    top: float
    scale: float
    y_scale: float
    size: Point

    def __call__(self, point: Point) -> Point:
        return (point[0] - self.left) * self.scale, (point[1] - self.top) * self.y_scale

    def grid_step(self, least: float) -> float:
        """1, 2, 5, 10, ... cells: the first that spans `least` pixels."""
        steps = (digit * 10**power for power in range(20) for digit in (1, 2, 5))
        return float(next(step for step in steps if step * self.scale >= least))


def multiples(step: float, low: float, high: float) -> list[float]:
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def scenes(sequence: Sequence, holds: Iterable[PlannedHold]) -> dict[Stage, Scene]:
    """One for each stage that the holds visit."""
    found: dict[Stage, Scene] = {}
    for hold in holds:
        stage = hold.cue.stage
        if stage not in found:
            found[stage] = Scene(stage, hold.start, stage.places | sequence.places)
        if hold.direction:
            found[stage].segments[_rounded(hold.start), _rounded(hold.end)] = None
        if hold.cue.target:
            found[stage].waypoints.setdefault(hold.cue.target, hold.line)
    return found


def _rounded(point: Point) -> Point:
    return round(point[0], 2), round(point[1], 2)
