from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bot.api import load, rehearse
from bot.cli.common import say, say_remarks
from bot.errors import UsageError
from bot.player.report import plural, show_ms


def check(files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Sequence files.")]) -> None:
    """Report every fault in sequence files, without pressing anything."""
    failed = False
    for file in files:
        try:
            plan = rehearse(load(file))
        except UsageError as error:
            say(error)
            failed = True
        else:
            say_remarks(plan)
            say(f"{file}: ok, {plural(plan.steps, 'step')} in {show_ms(plan.duration_ms)}")
    if failed:
        raise typer.Exit(2)
