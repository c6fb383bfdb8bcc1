"""Transcribing turns a movie into the sequence file that a person would have written.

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

_LONGEST_TAP, _LONGEST_GAP, _USUAL_GAP = 12, 30, 3  # frames
_LONGEST_PASS, _TRIES = 200, 12  # steps, and the lengths of pass tried from each step
Run = tuple[PadState, int]


class _Loop(NamedTuple):
    times: int
    steps: list[str | _Loop]


def transcribe(movie: Movie, rate: str, remarks: list[str]) -> str:
    steps = list(_lines(_folded(list(_steps(movie.runs))), "  "))
    head = [*(f"# {printable(remark)}" for remark in remarks), "version: 1"]
    if movie.title.strip():
        head.append(f"name: {json.dumps(printable(movie.title), ensure_ascii=False)}")
    return "\n".join([*head, "stage:", f"  rate: {rate}", "steps:" if steps else "steps: []", *steps, ""])


def _lasting(runs: list[Run]) -> list[PadState]:
    """Give, for each run, the part of its state that is better written as staying down."""
    states = [NEUTRAL, NEUTRAL, *(state for state, _ in runs), NEUTRAL, NEUTRAL]
    threes = [a.buttons & b.buttons & c.buttons for a, b, c in zip(states, states[1:], states[2:], strict=False)]
    lasting = []
    for index, (before, state, after) in enumerate(zip(states[1:], states[2:-2], states[3:], strict=False)):
        buttons = threes[index] | threes[index + 1] | threes[index + 2]
        pressing = buttons != state.buttons  # a step can tilt for a time or press for a time, but not both
        left = state.left if pressing or state.left in (before.left, after.left) else CENTRE
        right = state.right if pressing or state.right in (before.right, after.right) else CENTRE
        lasting.append(PadState(buttons, left, right))
    return lasting


def _steps(runs: list[Run]) -> Iterator[str]:
    lasting = _lasting(runs)
    down, index = NEUTRAL, 0
    while index < len(runs):
        (state, frames), last = runs[index], runs[index - 1][0] if index else NEUTRAL
        yield from _changes(down, lasting[index])
        down, index = lasting[index], index + 1
        if not (buttons := state.buttons - down.buttons):
            yield f"{{stick: {_sticks(down, state)}, for: {frames}f}}" if state != down else f"wait: {frames}f"
        elif frames <= _LONGEST_TAP and index < len(runs) and runs[index][0] == down and not buttons & last.buttons:
            rest, index = runs[index][1], index + 1
            gap = rest if rest <= _LONGEST_GAP else _USUAL_GAP
            yield f"{{tap: {_buttons(buttons)}, for: {frames}f, gap: {gap}f}}"
            if rest > gap:
                yield f"wait: {rest - gap}f"
        else:
            yield f"{{hold: {_buttons(buttons)}, for: {frames}f}}"
    if down != NEUTRAL:
        yield "release: all"


def _changes(old: PadState, new: PadState) -> Iterator[str]:
    if released := old.buttons - new.buttons:
        yield f"release: {_buttons(released)}"
    if pressed := new.buttons - old.buttons:
        yield f"press: {_buttons(pressed)}"
    if (old.left, old.right) != (new.left, new.right):
        yield f"stick: {_sticks(old, new)}"


@lru_cache(maxsize=4096)
def _buttons(buttons: frozenset[Button]) -> str:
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
            yield f"{indent}- {step}"
        else:
            yield f"{indent}- repeat: {step.times}"
            yield f"{indent}  steps:"
            yield from _lines(step.steps, indent + "    ")
