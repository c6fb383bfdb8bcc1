from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bot.api import load
from bot.cli.messages import say, say_remarks
from bot.cli.options import File, Force, From, MaxTime, Plugins, Until, excerpt, load_plugins
from bot.errors import UsageError
from bot.formatting import plural


def export(
    file: File,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A .p2m2 for PCSX2, or a .bk2 for BizHawk (PS1).")],
    savestate: Annotated[
        Path | None, typer.Option(metavar="F", help="Start a .p2m2 from this PCSX2 savestate.")
    ] = None,
    force: Force = False,
    start: From = None,
    until: Until = None,
    max_time: MaxTime = None,
    plugins: Plugins = None,
) -> None:
    """Write a sequence as an emulator's input movie."""
    from bot.movies.convert import export_movie

    load_plugins(plugins)
    sequence = load(file)
    part = excerpt(sequence, start, until, max_time)
    plan, movie, warnings = export_movie(sequence, part, out, savestate=savestate, force=force)
    say_remarks(plan)
    _report(file, warnings, out, movie.frames)


def import_(
    movie: Annotated[Path, typer.Argument(metavar="MOVIE", help="A .p2m2 or a .bk2.")],
    out: Annotated[Path, typer.Argument(metavar="OUT.yaml", help="The sequence file to write.")],
    rate: Annotated[str, typer.Option(metavar="ntsc|pal", help="The game's rate, which no movie stores.")] = "ntsc",
    force: Force = False,
) -> None:
    """Turn an emulator's input movie into a sequence."""
    from bot.movies.convert import import_movie

    if rate.lower() not in ("ntsc", "pal"):
        raise UsageError(f"--rate {rate} is not a choice. Write ntsc or pal.")
    read, warnings = import_movie(movie, out, rate=rate.lower(), force=force)
    _report(movie, warnings, out, read.frames)


def _report(source: Path, warnings: list[str], out: Path, frames: int) -> None:
    for warning in warnings:
        say(f"{source}: warning: {warning}")
    say(f"Wrote {out}: {plural(frames, 'frame')}.")
