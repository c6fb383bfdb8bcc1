"""Options that several commands share."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from bot.errors import UsageError
from bot.planner.window import Excerpt
from bot.plugins import load_file
from bot.sequence.model import Sequence
from bot.sequence.quantities import parse_duration

File = Annotated[Path, typer.Argument(metavar="FILE", help="A sequence file.", show_default=False)]
From = Annotated[
    str | None,
    typer.Option("--from", metavar="STEP", help="Start at this label or line. STEP@3 is the third time it is reached."),
]
Until = Annotated[str | None, typer.Option(metavar="STEP", help="Stop before this label or line.")]
MaxTime = Annotated[str | None, typer.Option(metavar="TIME", help="Stop after this much game time, such as 8h.")]
PadName = Annotated[str, typer.Option("--pad", metavar="PAD", help="`waypad doctor` lists the pads.")]
Countdown = Annotated[str, typer.Option(metavar="TIME", help="Wait this long once the pad is ready.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]
SensorName = Annotated[
    str | None, typer.Option("--sensor", metavar="SENSOR", help="Read the game: pine, retroarch or a plug-in.")
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Add the classes that this file marks. May be repeated."),
]


def load_plugins(files: list[Path] | None) -> None:
    for file in files or ():
        load_file(file)


def duration_ms(option: str, text: str, rate: Fraction | None = None, tempo: Fraction | None = None) -> float:
    try:
        return float(parse_duration(text).in_ms(rate, tempo))
    except ValueError as error:
        raise UsageError(f"{option}: {error}") from None


def option_ms(option: str, text: str | None, sequence: Sequence) -> float | None:
    return None if text is None else duration_ms(option, text, sequence.stage.rate, sequence.tempo)


def excerpt(sequence: Sequence, start: str | None, until: str | None, max_time: str | None) -> Excerpt:
    return Excerpt(start, until, option_ms("--max-time", max_time, sequence))
