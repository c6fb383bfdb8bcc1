"""A plan as a table, a row for each step that takes time and each wait for an `at`. Any length will do."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from bot.gamepad import Button
from bot.geometry import show_point
from bot.planner.records import PlannedHold, Purpose
from bot.player.report import show_ms
from bot.views.wording import describe_step

_HEADINGS = ("line", "starts", "lasts", "step", "LR", "UD", "ends at", "also held")
_WIDTHS = (5, 9, 16, 22, 17, 16, 16, 0)
_RIGHT_ALIGNED = 3


def table_lines(holds: Iterable[PlannedHold]) -> Iterator[str]:
    yield _line(_HEADINGS)
    for _, group in itertools.groupby(holds, key=lambda hold: (hold.cue, hold.purpose is Purpose.SLACK)):
        yield _line(_row(group))


def _line(cells: tuple[str, ...]) -> str:
    padded = []
    for index, (cell, width) in enumerate(zip(cells, _WIDTHS, strict=True)):
        padding = " " * (width - (len(cell) if cell.isascii() else cell_len(cell)))
        padded.append(padding + cell if index < _RIGHT_ALIGNED else cell + padding)
    return "  ".join(padded).rstrip()


def _row(holds: Iterator[PlannedHold]) -> tuple[str, ...]:
    first = last = next(holds)
    frames = 0
    walked: dict[Button, float] = {}
    held: set[Button] = set()
    for last in itertools.chain([first], holds):
        frames += last.frames or 0
        way = last.direction.buttons if last.direction else frozenset()
        held |= last.state.buttons - way
        for button in way:
            walked[button] = walked.get(button, 0) + last.ms
    step = first.cue.step
    if first.purpose is Purpose.SLACK:
        words = f"wait until {step.at}"
    else:
        words = describe_step(first.cue)
        held -= getattr(step, "tap", set()) if walked else getattr(step, "tap", None) or getattr(step, "hold", set())
    lr, ud = (
        ", ".join(f"{button} {walked[button]:.3f} ms" for button in pair if button in walked)
        for pair in ((Button.LEFT, Button.RIGHT), (Button.UP, Button.DOWN))
    )
    lasts = f"{last.at_ms + last.ms - first.at_ms:.1f} ms" + ("" if first.frames is None else f" {frames:3}f")
    ends = show_point(last.end) if walked else ""
    return str(first.line), show_ms(first.at_ms), lasts, words, lr, ud, ends, " ".join(sorted(held))
