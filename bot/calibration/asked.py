"""Calibration by eye: walk, and ask the person how far the character went."""

from __future__ import annotations

from collections.abc import Callable

from bot.calibration.findings import CalibrationError, Findings
from bot.calibration.walks import WAYS, Walker
from bot.gamepad import Direction
from bot.sequence.quantities import parse_number

Ask = Callable[[str], str | None]
"""Puts a question, and gives the answer, or None at the end of input."""

_HOW = "Answer with a number of cells such as 7.5, or with `wall` if something stopped it."


def measure(walker: Walker, ask: Ask) -> Findings:
    def speed(question: str) -> float | None:
        return _cells(ask, question) / walker.walk_ms or None

    def straight(there: Direction, back: Direction) -> float | None:
        walker.walk([there])
        found = speed(f"How many cells did it go {there}? (a number, or `wall`) ")
        walker.walk([back])
        return found or speed(f"How many cells did it go {back}? (a number, or `wall`) ")

    x, y = straight(*WAYS[0:2]), straight(*WAYS[2:4])
    if not (x or y):
        raise CalibrationError(
            "nothing moved freely in any direction. Check that the game is in play and listens to this --pad. "
            "In a small room, give a shorter --walk."
        )
    across = along = None
    if x and y:
        walker.walk(WAYS[4:5])
        across = speed("That was a diagonal. How many cells did it go right? ")
        along = speed("And how many up? ")
        walker.walk(WAYS[5:])
    findings = Findings()
    findings.set_speeds((x, y), (across, along), tolerance=0.05)
    return findings


def _cells(ask: Ask, question: str) -> float:
    """0 for a walk that was stopped."""
    complaint = ""
    while (answer := ask(complaint + question)) is not None:
        if answer.strip().lower() == "wall":
            return 0
        try:
            if (cells := parse_number(answer.strip())) == 0 or cells >= 0.001:
                return float(cells)
            complaint = f"A distance is 0, or at least 0.001. {_HOW}\n"
        except ValueError:
            complaint = f"That is not a distance. {_HOW}\n"
    raise CalibrationError(
        "the input ended before every question was answered, so nothing was written. "
        "Give one answer a line, run in a terminal, or use --sensor."
    )
