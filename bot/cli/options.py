"""Several commands share these options."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TypeVar

import click

from bot.errors import UsageError, quoted
from bot.geometry import Point
from bot.planner.excerpt import Excerpt
from bot.plugins import load_file
from bot.sequence.faults import Misread, Source
from bot.sequence.model import Sequence
from bot.sequence.nodes import Text
from bot.sequence.parser import Parser
from bot.sequence.quantities import parse_duration
from bot.sequence.values import point

F = TypeVar("F", bound=Callable[..., None])
Pairs = dict[str, str]
PATH = click.Path(path_type=Path, readable=False)
"""Waypad's own message for a file that may not be read has a remedy, and `check` goes on to the next file."""

file_argument = click.argument("file", type=PATH)
pad_option = partial(click.option, "--pad", metavar="PAD", show_default=True, help="`waypad doctor` lists the pads.")
sensor_option = click.option(
    "--sensor",
    "sensors",
    metavar="SENSOR",
    multiple=True,
    help="Read the game: screen, camera, video:PATH, pine, retroarch or a plug-in. May be repeated.",
)
game_option = click.option(
    "--game", metavar="NAME", help="Take what is not given from this game in games.yaml, and start it if need be."
)
countdown_option = click.option(
    "--countdown", metavar="TIME", default="0", help="Wait this long once the pad is ready."
)
port_option = click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes any free one.")
no_browser_option = click.option("--no-browser", is_flag=True, help="Only print the address.")
force_option = click.option("--force", is_flag=True, help="Replace the file if it exists.")
overwrite_states_option = click.option(
    "--overwrite-states", is_flag=True, help="Let `save` steps replace the emulator's save states."
)


def _load_plugins(context: click.Context, option: click.Parameter, files: tuple[Path, ...]) -> None:
    for file in files:
        load_file(file)


plugin_option = click.option(
    "--plugin",
    metavar="FILE.py",
    type=PATH,
    multiple=True,
    expose_value=False,
    callback=_load_plugins,
    help="Add the classes that this file marks. May be repeated.",
)


def excerpt_options(command: F) -> F:
    """Add --from, --until and --max-time, which `excerpt` reads."""
    about_from = "Start at this label or line. STEP@3 is the third time it is reached."
    command = click.option("--max-time", metavar="TIME", help="Stop after this much game time, such as 8h.")(command)
    command = click.option("--until", metavar="STEP", help="Stop before this label or line.")(command)
    return click.option("--from", "start", metavar="STEP", help=about_from)(command)


def _pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Pairs:
    given = tuple(re.sub("[=＝]", "=", text, count=1) for text in given)
    for text in given:
        if "=" not in text:
            raise UsageError(f"{option.opts[0]} {quoted(text)} gives no value. Write NAME=VALUE, as in boxes=5.")
    return {name.strip(): value for name, _, value in (text.partition("=") for text in given)}


def value_options(command: F) -> F:
    """Add --set, --assume and --seed."""
    pairs = partial(click.option, metavar="NAME=VALUE", multiple=True, callback=_pairs)
    about_seed = "random() follows this. `run` picks one, and others take 0."
    command = click.option("--seed", metavar="N", type=int, help=about_seed)(command)
    command = pairs("--assume", "assumed", help="Stand in for a sensor's value. May be repeated.")(command)
    return pairs("--set", "variables", help="Start with this value of a variable. May be repeated.")(command)


def _near(context: click.Context, option: click.Parameter, text: str | None) -> Point | None:
    try:
        return None if text is None else point(Text(Source(Path("--near")), 1, 1, text), Parser())
    except Misread as misread:
        raise UsageError(f"--near: {misread}") from None


near_option = click.option(
    "--near", metavar="X,Y", callback=_near, help="Tell a sensor that sees where the character stands, in cells."
)


def duration_ms(option: str, text: str, rate: Fraction | None = None, tempo: Fraction | None = None) -> float:
    try:
        return float(parse_duration(text).in_ms(rate, tempo))
    except ValueError as error:
        raise UsageError(f"{option}: {error}") from None


def option_ms(option: str, text: str | None, sequence: Sequence) -> float | None:
    return None if text is None else duration_ms(option, text, sequence.stage.rate, sequence.tempo)


def excerpt(sequence: Sequence, start: str | None, until: str | None, max_time: str | None) -> Excerpt:
    return Excerpt(start, until, option_ms("--max-time", max_time, sequence))
