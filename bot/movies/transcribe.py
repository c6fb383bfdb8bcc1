"""Transcribing turns a movie or a recording into the sequence file that a person would have written.

It takes three passes. What stays down across several changes becomes `press` and `release`, or a lasting `stick`. The
rest becomes taps, holds and waits. Then steps that recur back to back are folded into `times` and `repeat`.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from bot.errors import printable
from bot.gamepad import CENTRE, NEUTRAL, Button, PadState
from bot.movies.movie import Movie

_LONGEST_TAP_MS, _LONGEST_GAP_MS, _USUAL_GAP_MS = 200, 500, 50
_LONGEST_PASS, _TRIES = 200, 12  # steps, and the lengths of pass tried from each step
Run = tuple[PadState, int]


class Ticks(NamedTuple):
    """A run's length is counted in ticks, which are written as frames or else as milliseconds."""

    ms: float
    are_frames: bool

    def of(self, ms: float) -> int:
        return max(1, round(ms / self.ms))

    def spell(self, count: int) -> str:
        return f"{count}f" if self.are_frames else f"{count * self.ms:.12g}ms"


class _Loop(NamedTuple):
    times: int
    steps: list[str | _Loop]


def transcribe(movie: Movie, rate: str, remarks: list[str]) -> str:
    head = [*(f"# {printable(remark)}" for remark in remarks), "version: 1"]
    if movie.title.strip():
        head.append(f"name: {json.dumps(printable(movie.title), ensure_ascii=False)}")
    steps = Transcriber(Ticks(1000 / 60, True)).whole(movie.runs)
    return "\n".join([*head, "stage:", f"  rate: {rate}", *spell_steps(steps), ""])


def spell_steps(steps: list[str]) -> list[str]:
    """Give the lines of `steps`, with repeats folded. A step may itself have several lines."""
    return ["steps:", *_lines(_folded(steps), "  ")] if steps else ["steps: []"]


class Transcriber:
    """A transcriber turns runs into steps, a stretch at a time, and remembers what it has left down."""

    def __init__(self, ticks: Ticks) -> None:
        self._ticks, self._down = ticks, NEUTRAL

    def whole(self, runs: list[Run]) -> list[str]:
        return self.steps(runs, NEUTRAL, NEUTRAL) + self.finish()

    def finish(self) -> list[str]:
        return ["release: all"] * (self._down != NEUTRAL)

    def steps(self, runs: list[Run], before: PadState, after: PadState, *, is_beside: bool = False) -> list[str]:
        """Give the steps for a stretch between two states. What goes on into `after` is left down.

        With `is_beside`, something else decides how long the stretch lasts, so its last wait is cut to a gap.
        """
        (last, length), gap = runs[-1] if runs else (NEUTRAL, 0), self._ticks.of(_USUAL_GAP_MS)
        lasting = _lasting(runs, before, after)
        if is_beside and runs and last == lasting[-1]:
            if len(runs) == 1 and last == self._down and before.buttons & after.buttons <= last.buttons:
                return []
            runs = [*runs[:-1], (last, min(length, gap))]
        return list(self._steps(runs, lasting, before))

    def _steps(self, runs: list[Run], lasting: list[PadState], before: PadState) -> Iterator[str]:
        longest_tap, longest_gap, usual_gap = map(self._ticks.of, (_LONGEST_TAP_MS, _LONGEST_GAP_MS, _USUAL_GAP_MS))
        spell, index = self._ticks.spell, 0
        while index < len(runs):
            (state, length), last = runs[index], runs[index - 1][0] if index else before
            yield from changes(self._down, down := lasting[index])
            self._down, index = down, index + 1
            if not (buttons := state.buttons - down.buttons):
                time = spell(length)
                yield f"{{stick: {_sticks(down, state)}, for: {time}}}" if state != down else f"wait: {time}"
            elif length <= longest_tap and index < len(runs) and runs[index][0] == down and not buttons & last.buttons:
                rest, index = runs[index][1], index + 1
                gap = rest if rest <= longest_gap else usual_gap
                yield f"{{tap: {spell_buttons(buttons)}, for: {spell(length)}, gap: {spell(gap)}}}"
                if rest > gap:
                    yield f"wait: {spell(rest - gap)}"
            else:
                yield f"{{hold: {spell_buttons(buttons)}, for: {spell(length)}}}"


def _lasting(runs: list[Run], first: PadState, last: PadState) -> list[PadState]:
    """Give, for each run between two states, the part of its own that is better written as staying down."""
    states = [first, first, *(state for state, _ in runs), last, last]
    threes = [a.buttons & b.buttons & c.buttons for a, b, c in zip(states, states[1:], states[2:], strict=False)]
    lasting = []
    for index, (before, state, after) in enumerate(zip(states[1:], states[2:-2], states[3:], strict=False)):
        buttons = threes[index] | threes[index + 1] | threes[index + 2]
        pressing = buttons != state.buttons  # a step can tilt for a time or press for a time, but not both
        left = state.left if pressing or state.left in (before.left, after.left) else CENTRE
        right = state.right if pressing or state.right in (before.right, after.right) else CENTRE
        lasting.append(PadState(buttons, left, right))
    return lasting


def changes(old: PadState, new: PadState) -> Iterator[str]:
    """Give the steps that lead from one state to another, and take no time."""
    if released := old.buttons - new.buttons:
        yield f"release: {spell_buttons(released)}"
    if pressed := new.buttons - old.buttons:
        yield f"press: {spell_buttons(pressed)}"
    if (old.left, old.right) != (new.left, new.right):
        yield f"stick: {_sticks(old, new)}"


@lru_cache(maxsize=4096)
def spell_buttons(buttons: frozenset[Button]) -> str:
    names = [str(button) for button in Button if button in buttons]
    return names[0] if len(names) == 1 else f"[{', '.join(names)}]"


def _sticks(old: PadState, new: PadState) -> str:
    sides = (("left", old.left, new.left), ("right", old.right, new.right))
    return "{" + ", ".join(f"{side}: [{now[0]:g}, {now[1]:g}]" for side, was, now in sides if was != now) + "}"


def _folded(steps: list[str]) -> list[str | _Loop]:
    """Fold repeats into loops greedily: at each step, take the pass length that saves the most lines.

    Only a length at which that step recurs can save any.
    """
    seen: dict[str, int] = {}
    recurs_at = [len(steps)] * len(steps)
    for index in reversed(range(len(steps))):
        recurs_at[index], seen[steps[index]] = seen.get(steps[index], len(steps)), index
    folded: list[str | _Loop] = []
    start = 0
    while start < len(steps):
        saved, length, times = _best_loop(steps, start, recurs_at)
        if saved <= 0:
            folded.append(steps[start])
        elif length == 1 and steps[start].startswith("{tap"):
            folded.append(f"{steps[start][:-1]}, times: {times}}}")
        else:
            folded.append(_Loop(times, _folded(steps[start : start + length])))
        start += length * times
    return folded


def _best_loop(steps: list[str], start: int, recurs_at: list[int]) -> tuple[int, int, int]:
    """Find the best loop from `start`, and give the lines saved, the length of a pass and the number of passes."""
    best, end = (0, 1, 1), start
    for _ in range(_TRIES):
        end = recurs_at[end]
        length = end - start
        if length > _LONGEST_PASS or end + length > len(steps):
            break
        if steps[end + length - 1] != steps[end - 1] or (
            best[0] and length % best[1] == 0 and length <= best[1] * best[2] // 2
        ):
            continue
        body, times = steps[start:end], 1
        while steps[start + length * times : end + length * times] == body:
            times += 1
        saved = length * (times - 1) - (0 if length == 1 and body[0].startswith("{tap") else 2)
        if saved > best[0]:
            best = saved, length, times
    return best


def _lines(steps: list[str | _Loop], indent: str) -> Iterator[str]:
    for step in steps:
        if isinstance(step, str):
            yield f"{indent}- {step}".replace("\n", f"\n{indent}  ")
        else:
            yield f"{indent}- repeat: {step.times}"
            yield f"{indent}  steps:"
            yield from _lines(step.steps, indent + "    ")
