"""`waypad record`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.api import load, rehearse
from bot.cli.messages import ask_a_person, say
from bot.cli.options import (
    PATH,
    countdown_option,
    duration_ms,
    force_option,
    game_option,
    near_option,
    pad_option,
    plugin_option,
    sensor_option,
)
from bot.errors import UsageError, WaypadError, printable_lines
from bot.geometry import Point
from bot.planner.records import PlanFailure
from bot.sequence import limits
from bot.sequence.faults import SequenceError

if TYPE_CHECKING:
    from bot.recording.sequence_file import SequenceFile


@click.command("record")
@click.argument("out", metavar="OUT.yaml", type=PATH)
@click.option("--device", metavar="DEVICE", help="keyboard:KEYS, or a physical pad's number or a part of its name.")
@click.option("--rate", metavar="RATE", help="Write times in frames: ntsc, pal or frames a second.")
@game_option
@pad_option(help="Pass the presses on to this pad.")
@click.option(
    "--stage",
    "base",
    metavar="STAGE.yaml",
    type=PATH,
    help="The stage to walk on. Without it, a sensor that sees makes maps.",
)
@sensor_option
@click.option("--tolerance", metavar="CELLS", type=float, help="How far the legs may lie from the walk.")
@near_option
@countdown_option
@click.option("--stop-key", metavar="KEY", help="Stop from any window. The default is f11; or none.")
@force_option
@plugin_option
def record(
    out: Path,
    device: str | None,
    rate: str | None,
    game: str | None,
    pad: str | None,
    base: Path | None,
    sensors: tuple[str, ...],
    tolerance: float | None,
    near: Point | None,
    countdown: str,
    stop_key: str | None,
    force: bool,
) -> None:
    """Write a sequence from what you play on a pad or the keyboard, until Ctrl+C or F11."""
    from bot.cli.games import NamedGame
    from bot.cli.walks import Announcer
    from bot.player.controls import Controls, catching_signals
    from bot.player.keyboard import listening
    from bot.player.performance import Options
    from bot.recording.recorder import Recorder, is_keyboard
    from bot.recording.sequence_file import SequenceFile
    from bot.sensing.group import Sensors

    named = NamedGame(game)
    sensors = named.sensors(sensors, lambda sensor: base or sensor.seeing)
    if not pad and (pad := named.pad(None)) and is_keyboard(device or pad):  # the game hears the keys themselves
        device, pad = device or pad, None
    file, group = SequenceFile(out, base, rate, force=force), Sensors(sensors)
    makes_maps = not base and any(sensor.seeing for sensor in group)
    if sensors and not (file.stage.unit or makes_maps):
        raise UsageError("waypoints need a --stage with a `unit`. Make one with `waypad calibrate`.")
    if near and makes_maps:
        raise UsageError("--near needs a --stage. Leave it out, and the character is told by how you steer it.")
    if not sensors and (near or tolerance is not None):
        raise UsageError("--tolerance and --near do nothing without --sensor. Add a sensor, or leave them out.")
    if tolerance is not None and not 0 < tolerance <= limits.NUMBER:
        raise UsageError("--tolerance: give a number of cells above 0, such as 0.5.")
    options = Options(countdown_ms=duration_ms("--countdown", countdown, file.stage.rate), watcher=Announcer())
    options.sensors = group
    recorder = Recorder(file=file, options=options, say=say, device=device, pad=pad, makes_maps=makes_maps)
    recorder.near, recorder.tolerance, recorder.stop_key, recorder.ask = near, tolerance, stop_key, ask_a_person()
    recorder.start_game = lambda device: named.start(device, group)
    with (
        recorder.opened() as session,
        listening(options.controls, for_keys=True),
        catching_signals(options.controls, session.run.release),
    ):
        failure = recorder.record("Ctrl+C")
        with catching_signals(Controls(), lambda: None):  # it takes two more signals to cut this short
            _keep(file, *recorder.compose())
    if failure:
        raise failure


def _keep(file: SequenceFile, text: str, summary: str) -> None:
    try:
        file.write(text)
    except UsageError as error:
        print(printable_lines(text), end="")
        draft = f", and {file.draft} has its presses" * file.draft.exists()
        raise WaypadError(f"{error} The sequence is printed above{draft}.") from error
    say(f"Wrote {file.path}: {summary}.")
    try:
        warnings = rehearse(load(file.path)).warnings
    except (SequenceError, PlanFailure) as error:  # the person may have walked where the stage has a wall
        say(f"Mend this before you play it:\n{error}")
    else:
        for warning in warnings:
            say(warning)
