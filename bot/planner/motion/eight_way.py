"""In this model the character glides at a steady speed, in the eight directions of a D-pad."""

from __future__ import annotations

from bot.gamepad import Direction
from bot.geometry import Point
from bot.planner.timebase import INSTANT, Timebase
from bot.sequence.stage import Stage

_LEFT_RIGHT, _DOWN_UP = (Direction.LEFT, Direction.RIGHT), (Direction.DOWN, Direction.UP)
_DIAGONALS = (Direction.DOWN_LEFT, Direction.UP_LEFT), (Direction.DOWN_RIGHT, Direction.UP_RIGHT)


class EightWay:
    """This converts between stage axes and pad directions. It is the one place that knows which way y grows."""

    def __init__(self, stage: Stage, timebase: Timebase) -> None:
        assert stage.unit
        self.unit = timebase.exact(stage.unit[0]), timebase.exact(stage.unit[1])
        self.slowdown = None if stage.diagonal == "none" else stage.diagonal
        self.up = 1 if stage.origin == "bottom-left" else -1
        self._split = timebase.split_leg
        self.velocities = {way: self._velocity(way) for way in Direction if self.slowdown or not (way.x and way.y)}
        """Cells in one unit of time."""

    def slowdown_of(self, way: Direction) -> float:
        return (self.slowdown or 1) if way.x and way.y else 1

    def _velocity(self, way: Direction) -> Point:
        slowdown = self.slowdown_of(way)
        return way.x / self.unit[0] / slowdown, way.y * self.up / self.unit[1] / slowdown

    def leg(self, start: Point, end: Point, speed: float) -> list[tuple[Direction, float]]:
        """Give the directions to press, and for how long: the diagonal and then the straight part, or x and then y."""
        dx, dy = end[0] - start[0], (end[1] - start[1]) * self.up
        x_time, y_time = abs(dx) * self.unit[0] / speed, abs(dy) * self.unit[1] / speed
        if self.slowdown is None:
            first = _LEFT_RIGHT[dx > 0], self._split(x_time, 0, 1)[1]
            second = _DOWN_UP[dy > 0], self._split(0, y_time, 1)[1]
        else:
            diagonal, straight = self._split(x_time, y_time, self.slowdown)
            first = _DIAGONALS[dx > 0][dy > 0], diagonal
            second = _LEFT_RIGHT[dx > 0] if x_time > y_time else _DOWN_UP[dy > 0], straight
        if second[1] > INSTANT:
            return [first, second] if first[1] > INSTANT else [second]
        return [first] if first[1] > INSTANT else []
