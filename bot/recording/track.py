"""A track is where the character was in each tick of a recording. It tells walking from standing and from jumps."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from bot.geometry import Point
from bot.recording.tape import Tape
from bot.sequence.stage import Stage

Flags = NDArray[np.bool_]
_SMOOTHING_MS = 80  # a reading that is wrong for less than half of this is dropped
_LEAST_JUMP_MS = 250  # of walking
_BRIEF_MS = 400
_TO_AND_FRO = 3.5  # times its spread, which is more than going somewhere and back comes to


class Jump(NamedTuple):
    left: int
    """The character was last seen to move in the old place in this tick."""
    arrived: int


def stretches(flags: Flags) -> list[tuple[int, int]]:
    """Give the start and the end of each stretch that is true."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def bridged(flags: Flags, longest: float) -> Flags:
    """Give a copy in which each false stretch between two true ones is true too, if it is short."""
    flags = flags.copy()
    for (_, start), (end, _) in itertools.pairwise(stretches(flags)):
        flags[start:end] = end - start <= longest
    return flags


class Track:
    """Each point shows the presses of the ticks before its own, so the sensor's latency is taken off."""

    def __init__(self, tape: Tape, stage: Stage, tick_ms: float, steered: Flags) -> None:
        assert stage.unit
        self.tick_ms = tick_ms
        self.units_ms = np.array([float(unit.in_ms(stage.rate, None)) for unit in stage.unit])
        self.step = tick_ms / float(self.units_ms.min())
        """The character walks this many cells in a tick."""
        self.brief = max(_BRIEF_MS, 1.5 * self.units_ms.max() * stage.tiles) / tick_ms
        """A character that is walking may seem to stand for so many ticks."""
        early_ms = _SMOOTHING_MS * stage.tiles  # a step that shows all at once must not seem to come before its press
        times = tape.changes[0][0] + stage.latency_ms() - early_ms + tick_ms * np.arange(len(steered))
        self.is_known, points = _sampled(tape, times)
        usual = median_filter(points, (round(_SMOOTHING_MS / tick_ms) // 2 * 2 + 1, 1), mode="nearest")
        is_a_slip = np.hypot(*(points - usual).T) > _LEAST_JUMP_MS / tick_ms * self.step
        self.points: NDArray[np.float64] = np.where(is_a_slip[:, None], usual, points)
        self.steered = steered
        self._moves = np.hypot(*np.diff(self.points, axis=0, append=self.points[-1:]).T)
        self.jitter = self._jitter()
        moves = self._moves[self._moves > 0]
        stride = min(float(np.median(moves)) if len(moves) else 0, self.brief * self.step)  # a coarse sensor's is long
        self._least_jump = max(_LEAST_JUMP_MS / tick_ms * self.step, 2.5 * stride) + 4 * self.jitter
        self.jumps = self._joined(self._jumps())

    def at(self, tick: int) -> Point:
        x, y = self.points[min(max(tick, 0), len(self.points) - 1)].tolist()
        return x, y

    def _jitter(self) -> float:
        """Tell how far the readings of a character at rest lie from their middle.

        Jitter goes to and fro. A jump, a slide or a shove during a rest goes one way.
        """
        span, spreads = max(1, round(self.brief)), []
        for end in (end for start, end in stretches(~self.steered) if end - start > 1.5 * span):
            rest, moves = self.points[end - span : end], self._moves[end - span : end - 1]
            spread = float(np.hypot(*(rest - np.median(rest, axis=0)).T).max())
            spreads.append(spread if moves.sum() > _TO_AND_FRO * spread else 0)
        return float(np.median(spreads)) if spreads else 0

    def _jumps(self) -> Iterator[Jump]:
        """A walk cannot be guided where the position is unknown, so a long way out of sight counts as a jump too."""
        for tick in np.flatnonzero(self._moves > self._least_jump).tolist():
            lost = tick
            while lost > 0 and not self.is_known[lost]:
                lost -= 1
            while lost > 0 and math.dist(self.at(lost - 1), self.at(tick)) <= 2 * self.jitter:
                lost -= 1
            yield Jump(lost, tick + 1)

    def _joined(self, jumps: Iterator[Jump]) -> list[Jump]:
        """A place that the character only passes through, such as (0, 0) while a room loads, is left out."""
        joined: list[Jump] = []
        for jump in jumps:
            is_passing = joined and jump.left <= joined[-1].arrived
            joined.append(Jump(joined.pop().left, jump.arrived) if is_passing else jump)
        return [jump for jump in joined if math.dist(self.at(jump.left), self.at(jump.arrived)) > self._least_jump]

    def moving(self) -> Flags:
        """Tell in which ticks the character is on the move."""
        span = math.ceil(self.brief / 2) if self.jitter else 1
        ahead = self.points[np.minimum(np.arange(len(self.points)) + span, len(self.points) - 1)]
        moving: Flags = np.hypot(*(ahead - self.points).T) > 2 * self.jitter
        for jump in self.jumps:
            moving[jump.left : jump.arrived] = False
        return moving


def _sampled(tape: Tape, times: NDArray[np.float64]) -> tuple[Flags, NDArray[np.float64]]:
    """Give, for each time, whether the position was known, and the last that was."""

    def last_by(moments: list[float]) -> NDArray[np.intp]:
        return np.maximum(0, np.searchsorted(moments, times, side="right") - 1)

    known = [(at_ms, point) for at_ms, point in tape.positions if point]
    is_known = np.array([bool(point) for _, point in tape.positions])[last_by([ms for ms, _ in tape.positions])]
    return is_known, np.array([point for _, point in known], float)[last_by([at_ms for at_ms, _ in known])]
