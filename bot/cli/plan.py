from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.api import load
from bot.cli.messages import say, say_remarks
from bot.cli.options import File, From, MaxTime, Plugins, Until, excerpt, load_plugins
from bot.cli.watching import redraw_on_save
from bot.errors import UsageError
from bot.files import replacing
from bot.formatting import plural, show_ms
from bot.geometry import show_point
from bot.planner.plan import Plan
from bot.planner.window import HOUR_MS, Excerpt
from bot.sequence.loader import collector_paused
from bot.sequence.model import Sequence


def plan(
    file: File,
    as_json: Annotated[bool, typer.Option("--json", help="Print every hold as JSON.")] = False,
    svg: Annotated[Path | None, typer.Option(metavar="OUT", help="Draw the route and presses in an .svg file.")] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Show it again at every save, until Ctrl+C.")] = False,
    start: From = None,
    until: Until = None,
    max_time: MaxTime = None,
    plugins: Plugins = None,
) -> None:
    """Show the schedule, with the left/right and up/down times of each leg."""
    if svg and svg.suffix.lower() != ".svg" and svg.exists():
        raise UsageError(f"--svg {svg} would overwrite a file that is no picture. Choose a name that ends in .svg.")
    load_plugins(plugins)

    def draw(sequence: Sequence) -> None:
        _show(sequence, excerpt(sequence, start, until, max_time), as_json=as_json, svg=svg)

    if watch:
        redraw_on_save(file, draw)
    else:
        draw(load(file))


def _show(sequence: Sequence, part: Excerpt, *, as_json: bool, svg: Path | None) -> None:
    from bot.views.plan_json import json_lines
    from bot.views.svg import draw_svg
    from bot.views.table import table_lines

    planned = Plan(sequence, part, cut_ms=HOUR_MS, keep_going=True)
    with collector_paused():
        holds = list(planned)
        if svg:
            with replacing(svg) as picture:
                picture.write(draw_svg(planned, holds).encode())
            say(f"Wrote {svg}.")
        if as_json:
            sys.stdout.writelines(line + "\n" for line in json_lines(planned, holds))
        elif not svg:
            sys.stdout.writelines(line + "\n" for line in table_lines(planned, holds))
            end = f", ending at {show_point(planned.end)}" if sequence.stage.unit else ""
            print(f"\n{plural(planned.steps, 'step')} in {show_ms(planned.duration_ms)}{end}.")
    sys.stdout.flush()
    say_remarks(planned)
    if planned.stopped:
        raise planned.stopped
