from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bot.api import load, make_pad, make_sensor, perform
from bot.cli.messages import say, say_remarks
from bot.cli.options import (
    Countdown,
    File,
    From,
    MaxTime,
    PadName,
    Plugins,
    SensorName,
    Until,
    excerpt,
    load_plugins,
    option_ms,
)
from bot.errors import UsageError
from bot.planner.schedule import Schedule


def run(
    file: File,
    pad: PadName = "sim",
    sensor: SensorName = None,
    latency: Annotated[
        str | None, typer.Option(metavar="TIME", help="From a press until the sensor shows it. The default is 2f.")
    ] = None,
    log: Annotated[Path | None, typer.Option(metavar="OUT.jsonl", help="Write each change of state here.")] = None,
    countdown: Countdown = "0",
    max_late: Annotated[str | None, typer.Option(metavar="TIME", help="Fail if a change is later than this.")] = None,
    start: From = None,
    until: Until = None,
    max_time: MaxTime = None,
    plugins: Plugins = None,
) -> None:
    """Play a sequence. Space pauses and resumes; Q or Ctrl+C stops."""
    from bot.player.play import Options

    if latency and sensor is None:
        raise UsageError("--latency does nothing without --sensor. Add a sensor, or leave it out.")
    load_plugins(plugins)
    sequence = load(file)
    options = Options(
        countdown_ms=option_ms("--countdown", countdown, sequence) or 0,
        max_late_ms=option_ms("--max-late", max_late, sequence),
        log=log,
        keyboard=True,
        sensor=make_sensor(sensor),
        latency_ms=option_ms("--latency", latency, sequence),
    )
    device = make_pad(pad)
    schedule = Schedule(sequence, excerpt(sequence, start, until, max_time), sensed=sensor is not None)
    say_remarks(schedule.plan, cut=False)
    say(perform(schedule, device, options, show=True))
