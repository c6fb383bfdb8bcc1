"""`waypad look`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import click

from bot.api import load
from bot.cli.messages import say
from bot.cli.options import (
    PATH,
    duration_ms,
    file_argument,
    force_option,
    game_option,
    near_option,
    plugin_option,
    sensor_option,
)
from bot.devices import SensorValues
from bot.errors import UsageError
from bot.geometry import Point
from bot.sensing.group import Sensors
from bot.sequence.faults import SequenceError
from bot.sequence.lone_stage import is_stage_file, read_stage_file
from bot.sequence.source import read_source
from bot.sequence.stage import Stage


@click.command("look")
@file_argument
@game_option
@sensor_option
@click.option("--json", "as_json", is_flag=True, help="Print an object for each reading.")
@near_option
@click.option("--save", metavar="OUT.png", type=PATH, help="Keep the first frame, as the values see it.")
@click.option("--over", metavar="TIME", help="With --save: keep only what stays still this long, as the empty room.")
@force_option
@plugin_option
def look(
    file: Path,
    game: str | None,
    sensors: tuple[str, ...],
    as_json: bool,
    near: Point | None,
    save: Path | None,
    over: str | None,
    force: bool,
) -> None:
    """Show each value that a sensor gives, live, without pressing anything."""
    from bot.cli.games import NamedGame
    from bot.cli.looking import Snapshot, readings
    from bot.views.values import show_json, show_values

    named = NamedGame(game)
    if not (sensors := named.sensors(sensors)):
        raise UsageError("`look` needs a sensor. Add one, such as --sensor screen, --sensor camera or --sensor pine.")
    if over and not save:
        raise UsageError("--over says how long --save looks. Add --save room.png.")
    stage, start = _stage_and_start(file)
    devices = Sensors(sensors)
    snapshot = (
        Snapshot(save, devices, duration_ms("--over", over, stage.rate) if over else 0, force=force) if save else None
    )
    named.start(None, devices)
    with readings(devices, stage, near or start, snapshot) as each:
        told = _with_warnings(each, devices)
        show_json(told) if as_json else show_values((values, devices.reasons) for values in told)


def _with_warnings(readings: Iterator[SensorValues], sensors: Sensors) -> Iterator[SensorValues]:
    """Say once each what a run's report would warn of about the picture."""
    said: set[str] = set()
    for values in readings:
        for note in (note for sensor in sensors if sensor.seeing for note in sensor.notes() if note not in said):
            say(note)
            said.add(note)
        yield values


def _stage_and_start(file: Path) -> tuple[Stage, Point | None]:
    try:
        sequence = load(file)
    except SequenceError:
        if not is_stage_file(source := read_source(file)):
            raise
        return read_stage_file(source), None
    start, is_written = sequence.start
    point = sequence.place(start, sequence.stage) if isinstance(start, str) else start
    return sequence.stage, point if is_written else None
