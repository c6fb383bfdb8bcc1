from __future__ import annotations

from pathlib import Path

import click

from bot.cli.messages import ask, say
from bot.cli.options import (
    PATH,
    countdown_option,
    force_option,
    game_option,
    near_option,
    pad_option,
    plugin_option,
    sensor_option,
)
from bot.geometry import Point
from bot.plugins import make_pad


@click.command("calibrate")
@click.argument("out", metavar="FILE.yaml", type=PATH)
@game_option
@pad_option(show_default="sim")
@sensor_option
@click.option(
    "--stage", "base", metavar="BASE.yaml", type=PATH, help="Keep `memory`, `screen` and the rest of this stage file."
)
@click.option("--rate", metavar="RATE", help="ntsc, pal or frames a second.")
@click.option("--walk", metavar="TIME", help="How long each walk lasts: 500ms with a sensor, 1s without.")
@near_option
@countdown_option
@force_option
@plugin_option
def calibrate(
    out: Path,
    game: str | None,
    pad: str | None,
    sensors: tuple[str, ...],
    base: Path | None,
    rate: str | None,
    walk: str | None,
    near: Point | None,
    countdown: str,
    force: bool,
) -> None:
    """Measure how the character moves, and write that into a stage file, or into the stage of a sequence.

    Without a sensor, it asks how far each walk went.
    """
    from bot.calibration import asked, sensed
    from bot.calibration.merging import spell
    from bot.calibration.target import target_of
    from bot.cli.games import NamedGame
    from bot.cli.walks import walking
    from bot.sensing.group import Sensors

    file = target_of(out, base, rate, force=force)
    named = NamedGame(game)
    pad, sensors = named.needed_pad(pad, "sim"), named.sensors(sensors)
    named.start(device := make_pad(pad), devices := Sensors(sensors))
    with walking(device, file.stage, walk or ("500ms" if sensors else "1s"), countdown, devices) as walker:
        if pad == "sim":
            say("The pad is `sim`, which no game sees. Choose another with --pad.")
        say(f"Walking right, left, up, down and along a diagonal, for {walker.walk_ms:.0f} ms each.")
        measured = (
            sensed.measure(walker, devices, near, may_lengthen=not walk) if devices else asked.measure(walker, ask)
        )
    say("\n".join([*spell(measured.settings), *measured.notes]))
    say(file.write(measured.settings))
