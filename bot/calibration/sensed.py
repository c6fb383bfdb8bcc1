"""Calibration by sensor walks the character, keeps every reading, and fits a line to each walk.

Distance over time pressed would be wrong by up to a frame in fifteen, and by far more at a wall. The slope of the
readings while the character moves has neither fault, and the time at which that line leaves the starting point gives
the latency. Slopes and times are medians, so that a shove or a stall counts for little.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping
from statistics import fmean, median, median_low
from typing import NamedTuple

from bot.calibration.findings import CalibrationError, Findings
from bot.calibration.walks import REST_MS, WAYS, Walker
from bot.devices import AnySensor, Sensor
from bot.errors import SensorError
from bot.gamepad import NEUTRAL
from bot.geometry import Point, show_point
from bot.planner.records import PlannedHold
from bot.player.clock import Clock
from bot.player.pointers import Follower
from bot.player.run import Watcher
from bot.player.sensor_reader import age_of, patience_of, read_values
from bot.plugins import call
from bot.sequence import limits
from bot.sequence.stage import Stage

_ENDS = 0.05  # of a walk's travel: left out at each end, where it speeds up or meets a wall
_AGREEING = 0.025  # of the median slope
_FEWEST_STEPS = 4
_EVERY_MS = 2
_DRIFT = 0.02  # of all the travel: the most that may come before the first press
_JITTER = 0.1  # of all the travel: a position on the screen moves this much as the character fidgets
_ASIDE = 0.25  # of a walk's travel: the most that it may stray sideways


class _Seen(NamedTuple):
    ms: float
    point: Point


class _Fit(NamedTuple):
    """A fit describes the movement along one axis in one walk."""

    travel: float
    slopes: list[float]
    """The slopes are in cells a millisecond. There are none if the character moved in too few steps to tell."""
    latency_ms: float


class _Recorder(Watcher):
    """The recorder stands between the player and the sensor, and notes each position and when each walk began."""

    def __init__(
        self, sensors: list[AnySensor], stage: Stage, near: Point | None, clock: Clock, watcher: Watcher
    ) -> None:
        self.seen: list[_Seen] = []
        self.presses: list[float] = []
        self._sensors, self._clock, self._watcher = sensors, clock, watcher
        self._followers, self._stage, self._near = list(map(Follower, sensors)), stage, near
        self.patience_ms = max(map(patience_of, sensors))
        self._state = NEUTRAL

    def open(self) -> None:
        """It has no `watch`, since it follows pointers itself and must see whole readings."""
        for sensor, follower in zip(self._sensors, self._followers, strict=True):
            follower.watch(self._stage.memory)
            if self._stage.screen:
                call(sensor, Sensor.use_screen, self._stage.screen)
            if self._stage.screen and self._near:
                call(sensor, Sensor.look_near, self._near, True)
            call(sensor, Sensor.open)

    def close(self) -> None:
        for sensor in self._sensors:
            call(sensor, Sensor.close)

    def read(self) -> Mapping[str, float | None]:
        began = self._clock.now_ms()
        values: dict[str, float | None] = {}
        taken_ms = began
        for sensor, follower in zip(self._sensors, self._followers, strict=True):
            values |= (own := read_values(follower))
            if "x" in own:
                taken_ms = began - age_of(sensor) if self._stage.screen else (began + self._clock.now_ms()) / 2
        if "x" not in values or "y" not in values:
            raise SensorError(
                "the sensor gives no x and y. Put them under `memory` or `screen` in a file, and name it in --stage."
            )
        if (x := values["x"]) is not None and (y := values["y"]) is not None and max(abs(x), abs(y)) <= limits.NUMBER:
            self.seen.append(_Seen(taken_ms, (x, y)))
        return values

    def hold_began(self, hold: PlannedHold, wall_ms: float) -> None:
        if hold.state not in (self._state, NEUTRAL):
            self.presses.append(wall_ms)
        self._state = hold.state

    def status(self, text: str) -> None:
        self._watcher.status(text)


def measure(walker: Walker, sensors: list[AnySensor], near: Point | None = None) -> Findings:
    recorder = _Recorder(sensors, walker.stage, near, walker.options.clock, walker.options.watcher)
    walker.walk(WAYS, sensors=[recorder], read_every_ms=_EVERY_MS, watcher=recorder)
    seen, presses = list(recorder.seen), recorder.presses
    is_by_sight = bool(walker.stage.screen and walker.stage.screen.position)
    if not seen and is_by_sight:
        raise CalibrationError(
            "the character was never seen. Try `position` with `waypad look`. If others are in sight, give --near X,Y."
        )
    if not seen:
        raise CalibrationError(
            "x and y were never known. Check their addresses and types, and that the game is in play."
        )
    lag = _rough_lag(seen, presses, _JITTER if is_by_sight else 0)
    walks = []
    for press in presses:
        part = [one for one in seen if -REST_MS / 2 <= one.ms - press - lag <= walker.walk_ms + REST_MS / 2]
        walks.append((_fit(part, 0, press), _fit(part, 1, press)))
    _check_axes(walks)

    findings = Findings()
    x, y = (_usable(walks[2 * axis][axis], walks[2 * axis + 1][axis]) for axis in (0, 1))
    if not (x or y):
        raise CalibrationError(
            "the position changed too few times to tell a speed. Find more room, or give a longer --walk."
        )
    for axis, fits in enumerate((x, y)):
        there, back = (walks[2 * axis + index][axis] for index in (0, 1))
        if fits and abs(there.travel) < 0.8 * abs(back.travel):
            findings.notes.append(f"Something stopped the walk {WAYS[2 * axis]}, so the character has not come back.")
        if len(fits) == 2 and there.travel * back.travel > 0:
            raise CalibrationError(f"{'xy'[axis]} went the same way in both directions. Check its address and type.")
    if x and not _grows(walks[0][0], walks[1][0]):
        where = "position" if is_by_sight else "memory"
        raise CalibrationError(f"x falls as the character walks right. Give x a negative `scale` under `{where}`.")
    across, along = (_usable(walks[4][axis], walks[5][axis]) for axis in (0, 1))
    findings.set_speeds((_speed(x), _speed(y)), (_speed(across), _speed(along)), tolerance=0.03)
    if y:
        findings.set_origin(up_raises_y=_grows(walks[2][1], walks[3][1]))
    findings.set_latency(median(fit.latency_ms for fit in x + y), walker.stage.rate)
    return findings


def _rough_lag(seen: list[_Seen], presses: list[float], jitter: float) -> float:
    """Give the time from a press to the first movement of all. It tells which readings belong to which walk."""
    start = seen[0].point
    reach = max(math.dist(one.point, start) for one in seen)
    if not reach:
        raise CalibrationError(
            f"nothing moved: the position stayed at {show_point(start)}. Check that the game is in play and listens to "
            "this --pad, that the character is free to walk, and the addresses of x and y."
        )
    if any(math.dist(one.point, start) > max(_DRIFT, jitter) * reach for one in seen if one.ms <= presses[0]):
        raise CalibrationError("the position changes with nothing pressed. Let the character come to rest first.")
    moved = next(one.ms for one in seen if math.dist(one.point, start) > max(_ENDS, jitter) * reach)
    return moved - max(press for press in presses if press < moved)


def _fit(seen: list[_Seen], axis: int, press: float) -> _Fit:
    start, end = (seen[0].point[axis], seen[-1].point[axis]) if seen else (0, 0)
    if start == end:
        return _Fit(0, [], 0)
    # A game moves in steps. The middle of each lies on the line, however often the sensor is read.
    middles = [
        ((before.ms + after.ms) / 2 - press, ((before.point[axis] + after.point[axis]) / 2 - start) / (end - start))
        for before, after in itertools.pairwise(seen)
        if before.point[axis] != after.point[axis]
    ]
    steps = [(ms, share * abs(end - start)) for ms, share in middles if _ENDS < share < 1 - _ENDS]
    pairs = zip(steps, steps[len(steps) // 2 :], strict=False)
    slopes = [(far - near) / (late - early) for (early, near), (late, far) in pairs if late > early]
    if len(steps) < _FEWEST_STEPS or not slopes or (slope := median(slopes)) <= 0:
        return _Fit(end - start, [], 0)
    return _Fit(end - start, slopes, median(ms - gone / slope for ms, gone in steps[: len(steps) // 2]))


def _check_axes(walks: list[tuple[_Fit, _Fit]]) -> None:
    for axis in (0, 1):
        both = walks[2 * axis : 2 * axis + 2]
        along = max(abs(walk[axis].travel) for walk in both)
        aside = min(abs(walk[1 - axis].travel) for walk in both)  # a shove spoils only one of the two
        if aside > _ASIDE * along and all(walk[1 - axis].slopes for walk in both):
            raise CalibrationError(
                f"walking {WAYS[2 * axis]} and {WAYS[2 * axis + 1]} changes {'yx'[axis]}. Check that x and y are not "
                "swapped under `memory`, and that the camera looks along an axis."
            )


def _usable(there: _Fit, back: _Fit) -> list[_Fit]:
    farthest = max(abs(there.travel), abs(back.travel))
    return [fit for fit in (there, back) if fit.slopes and abs(fit.travel) > farthest / 2]


def _grows(there: _Fit, back: _Fit) -> bool:
    return there.travel > back.travel


def _speed(fits: list[_Fit]) -> float | None:
    """Average the slopes near the median, since the spacing of the readings puts each one off by a little."""
    if not (slopes := [slope for fit in fits for slope in fit.slopes]):
        return None
    middle = median_low(slopes)
    return fmean(slope for slope in slopes if abs(slope / middle - 1) <= _AGREEING)
