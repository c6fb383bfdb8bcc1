"""`waypad find`."""

from __future__ import annotations

import contextlib
from pathlib import Path

import click

from bot.cli.messages import ask, say
from bot.cli.options import PATH, countdown_option, force_option, game_option, pad_option, plugin_option, sensor_option
from bot.errors import UsageError, printable_lines
from bot.plugins import make_pad


@click.command("find")
@click.argument("out", metavar="[OUT.yaml]", type=PATH, required=False)
@game_option
@pad_option()
@sensor_option
@click.option("--stage", "base", metavar="BASE.yaml", type=PATH, help="Add what is found to a copy of this stage file.")
@click.option("--walk", metavar="TIME", help="How long the shorter walks last. The default is 300ms.")
@countdown_option
@force_option
@plugin_option
def find(
    out: Path | None,
    game: str | None,
    pad: str | None,
    sensors: tuple[str, ...],
    base: Path | None,
    walk: str | None,
    countdown: str,
    force: bool,
) -> None:
    """Find an address in the game's RAM, and give it as a stage file.

    With --pad it walks, and finds x and y. With no pad, or --pad none, it follows a value that you read.
    """
    from bot.cli.games import NamedGame
    from bot.cli.walks import walking
    from bot.devices import Pad
    from bot.finding.ram import Ram
    from bot.finding.stage_file import StageFile
    from bot.finding.values import follow_a_value
    from bot.finding.walking import find_position
    from bot.gamepad import PadState
    from bot.plugins import call
    from bot.sensing.group import Sensors

    named = NamedGame(game)
    pad, sensors = None if pad == "none" else named.pad(pad), named.sensors(sensors, lambda sensor: sensor.reads_ram)
    if len(sensors) != 1:
        raise UsageError("`find` needs one sensor that reads memory. Give --sensor pine or --sensor retroarch.")
    if pad == "sim":
        raise UsageError("no game sees the pad `sim`. Choose another; `waypad doctor` lists them.")
    if not pad and (walk or countdown != "0"):
        raise UsageError("--walk and --countdown do nothing without --pad. Add a pad, or leave them out.")
    file = StageFile(out, base, force=force, has_position=bool(pad))
    device, group = make_pad(pad or "sim"), Sensors(sensors)
    ram = Ram(group[0])
    named.start(device, group)
    with contextlib.ExitStack() as stack:
        stack.enter_context(ram.opened())
        if pad:
            walker = stack.enter_context(walking(device, file.stage, walk or "300ms", countdown, Sensors()))
            has_stick = not any(call(device, Pad.cannot_show, PadState(left=(way, way))) for way in (1, -1))
            found = find_position(walker, ram, may_use_stick=has_stick)
        else:
            found = follow_a_value(ram, ask, say, file.fault_in_name)
    say("\n".join([*(f"{name}: {value}" for name, (value, _) in found.memory.items()), *found.notes]))
    if not out:
        print(printable_lines(file.text(found)), end="")
        return
    file.write(found)
    say(f"Wrote {out}." + " Next, give it to `waypad calibrate` as its --stage." * bool(pad))
