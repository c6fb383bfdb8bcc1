from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bot.api import load, make_pad, perform
from bot.cli.common import File, From, MaxTime, Plugins, Until, excerpt, load_plugins, option_ms, say, say_remarks
from bot.planner.schedule import Schedule


def run(
    file: File,
    pad: Annotated[str, typer.Option("--pad", metavar="PAD", help="`waypad doctor` lists the pads.")] = "sim",
    log: Annotated[Path | None, typer.Option(metavar="OUT.jsonl", help="Write each change of state here.")] = None,
    countdown: Annotated[str, typer.Option(metavar="TIME", help="Wait this long once the pad is ready.")] = "0",
    max_late: Annotated[str | None, typer.Option(metavar="TIME", help="Fail if a change is later than this.")] = None,
    start: From = None,
    until: Until = None,
    max_time: MaxTime = None,
    plugins: Plugins = None,
) -> None:
    """Play a sequence. Space pauses and resumes; Q or Ctrl+C stops."""
    from bot.player.play import Options

    load_plugins(plugins)
    sequence = load(file)
    options = Options(
        countdown_ms=option_ms("--countdown", countdown, sequence) or 0,
        max_late_ms=option_ms("--max-late", max_late, sequence),
        log=log,
        keyboard=True,
    )
    device = make_pad(pad)
    schedule = Schedule(sequence, excerpt(sequence, start, until, max_time))
    say_remarks(schedule.plan, cut=False)
    say(perform(schedule, device, options, show=True))
