"""`waypad check`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from bot.api import load, rehearse
from bot.cli.messages import say, say_remarks
from bot.cli.options import Plugins, load_plugins
from bot.errors import UsageError, WaypadError
from bot.formatting import plural, show_ms
from bot.planner.plan import Plan
from bot.sequence.faults import SequenceError
from bot.sequence.lone_stage import is_stage_file, read_stage_file
from bot.sequence.source import read_source


def check(
    # With `readable`, Typer would stop at a file that it may not read, and leave the others unchecked.
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Sequence or stage files.", readable=False)],
    plugins: Plugins = None,
) -> None:
    """Report every fault in sequence files, without pressing anything."""
    load_plugins(plugins)
    status = 0
    for file in files:
        try:
            plan = _rehearse(file)
        except WaypadError as error:
            say(error)
            status = max(status, 2 if isinstance(error, UsageError) else 1)
        else:
            if not plan:
                say(f"{file}: ok, a stage file")
                continue
            say_remarks(plan)
            if plan.stopped:
                say(replace(plan.stopped.fault, warning=True))
            say(f"{file}: ok, {plural(plan.steps, 'step')} in {show_ms(plan.duration_ms)}")
    raise typer.Exit(status)


def _rehearse(file: Path) -> Plan | None:
    """None for a sound stage file, which has nothing to plan."""
    try:
        return rehearse(load(file))
    except SequenceError:
        if not is_stage_file(source := read_source(file)):
            raise
    read_stage_file(source)
    return None
