"""`waypad pack`."""

from __future__ import annotations

from pathlib import Path

import click

from bot.cli.messages import say
from bot.cli.options import PATH, file_argument, force_option, plugin_option


@click.command("pack")
@file_argument
@click.argument("out", metavar="OUT.zip", type=PATH)
@force_option
@plugin_option
def pack(file: Path, out: Path, force: bool) -> None:
    """Gather a sequence with its stage files, maps and pictures, to share it."""
    from bot.packages import packing

    for warning in packing.pack(file, out, force=force):
        say(warning)
    say(f"Wrote {out}. `waypad run {out}` plays it.")
