"""Showing a sensor's readings: as a table that redraws itself, as lines, or as JSON."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from bot.errors import printable

Values = Mapping[str, float | str | None]
Reasons = Mapping[str, str]
_NOTHING = "The sensor gives no values. List some under the stage's `screen` or `memory`."


def show_json(readings: Iterable[Values]) -> None:
    for values in readings:
        print(json.dumps({str(name): _plain(value) for name, value in values.items()}), flush=True)


def show_values(readings: Iterable[tuple[Values, Reasons]]) -> None:
    """Outside a terminal, print a line for each reading that differs from the last."""
    if sys.stdout.isatty():
        with Live(console=Console(), refresh_per_second=10) as live:
            for values, reasons in readings:
                live.update(_table(values, reasons) if values else Text(_NOTHING))
        return
    last = None
    for values, reasons in readings:
        if (line := "  ".join(_in_a_line(*row) for row in _rows(values, reasons)) or _NOTHING) != last:
            print(last := line, flush=True)


def _in_a_line(name: str, value: str, score: str, reason: str) -> str:
    remarks = "; ".join(filter(None, (score and f"score {score}", reason)))
    return f"{name}={value}" + (f" ({remarks})" if remarks else "")


def _table(values: Values, reasons: Reasons) -> Table:
    table = Table("Name", box=None, pad_edge=False)
    for heading in ("Value", "Score"):
        table.add_column(heading, justify="right", min_width=10)
    table.add_column("Why" if reasons else "")
    for row in _rows(values, reasons):
        table.add_row(*map(Text, row))
    return table


def _rows(values: Values, reasons: Reasons) -> list[tuple[str, str, str, str]]:
    """Return each name with its value, and its score and its reason if it has them."""
    scores = {name: f"{name}_score" for name in values if f"{name}_score" in values}
    if {"x", "y", "position_score"} <= values.keys():
        scores = dict.fromkeys("xy", "position_score") | scores
    beside = set(scores.values())
    return [
        (
            printable(str(name)),
            _shown(value),
            _shown(values[scores[name]]) if name in scores else "",
            reasons.get(name, ""),
        )
        for name, value in values.items()
        if name not in beside
    ]


def _plain(value: float | str | None) -> float | str | None:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _shown(value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return "unknown" if value is None else f"'{printable(value.replace(chr(9), ' | ').replace(chr(10), ' / '))}'"
    return str(_plain(round(value, 3)) or _plain(float(f"{value:.3g}")))
