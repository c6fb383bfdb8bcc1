from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from bot.api import load, rehearse
from bot.cli.common import Plugins, load_plugins, say, say_remarks
from bot.errors import UsageError, WaypadError
from bot.player.report import plural, show_ms


def check(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Sequence files.")], plugins: Plugins = None
) -> None:
    """Report every fault in sequence files, without pressing anything."""
    load_plugins(plugins)
    status = 0
    for file in files:
        try:
            plan = rehearse(load(file))
        except WaypadError as error:
            say(error)
            status = max(status, 2 if isinstance(error, UsageError) else 1)
        else:
            say_remarks(plan)
            if plan.stopped:
                say(replace(plan.stopped.fault, warning=True))
            say(f"{file}: ok, {plural(plan.steps, 'step')} in {show_ms(plan.duration_ms)}")
    raise typer.Exit(status)
