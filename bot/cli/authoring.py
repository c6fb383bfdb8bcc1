"""For people who write in their own editor: `waypad schema` and `waypad new`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from bot.cli.messages import say
from bot.cli.options import PATH, file_argument, force_option, plugin_option
from bot.errors import UsageError
from bot.files import refuse_existing, replacing
from bot.recipes import RECIPES, Recipe

_SCHEMA_FILE = "waypad.schema.json"
_SCHEMA_LINE = f"# yaml-language-server: $schema={_SCHEMA_FILE}\n"
_STARTER = """\
# With the line above, VS Code's YAML extension completes and checks this file as you type.
version: 1
name: My route

stage:
  unit: 100ms       # the time that the character takes to cross one cell; `waypad calibrate` measures it
  size: [20, 20]    # waypoints run from [0, 0], at the bottom left, to here
  rate: ntsc        # plan in whole frames; pal for a 50 Hz game

places:
  door: [15, 12]

start: [4, 10]      # where the character stands as the run begins

steps:
  - [8, 2]          # walk to a point
  - tap: cross      # press and release a button
  - wait: 500ms     # also 1.5s, or 30f for frames
  - to: door        # walk to a place
    hold: square    # with a button held all the way
  - repeat: 3
    steps:
      - {tap: circle, gap: 200ms}
"""


def _schema_text() -> str:
    from bot.sequence.schema import json_schema

    return json.dumps(json_schema(), indent=1) + "\n"


@click.command("schema")
@plugin_option
def schema() -> None:
    """Print the file format as a JSON Schema."""
    print(_schema_text(), end="")


@click.command("new")
@file_argument
@click.option("--recipe", type=click.Choice(list(RECIPES)), help="Start from a ready sequence for this job.")
@click.option("--lap", metavar="RECORDING", type=PATH, help="The lap that --recipe route repeats.")
@force_option
def new(file: Path, recipe: str | None, lap: Path | None, force: bool) -> None:
    """Write a commented first sequence, and the schema that editors check it by."""
    refuse_existing(file, force=force)
    if bool(lap) != (recipe == "route"):
        raise UsageError("--recipe route and --lap go together. Make the lap with `waypad record`, and give both.")
    text = _with_lap(file, lap) if lap else RECIPES[recipe].text() if recipe else _STARTER
    with replacing(file) as starter:
        starter.write((_SCHEMA_LINE + text).encode())
    beside = file.with_name(_SCHEMA_FILE)
    if not beside.exists():  # one that is there may hold the person's own plug-ins
        with replacing(beside) as output:
            output.write(_schema_text().encode())
    if recipe and RECIPES[recipe].sights:
        say(_pointing_advice(file, RECIPES[recipe]))
    else:
        say(f"Wrote {file}. Try `waypad run {file}`, or `waypad edit {file}`.")


def _with_lap(file: Path, lap: Path) -> str:
    from bot.api import load
    from bot.recipes.laps import with_lap

    recording = load(lap).source.text
    if file.resolve().parent != lap.resolve().parent or file.resolve() == lap.resolve():
        raise UsageError(
            f"{file} must be another file in the folder of {lap}, to find its stage files. Name one there."
        )
    return with_lap(RECIPES["route"].text(), recording)


def _pointing_advice(file: Path, recipe: Recipe) -> str:
    lines = [f"  {sight.name}, as a {sight.kind}: {sight.ask}" for sight in recipe.sights]
    return "\n".join([f"Wrote {file}. Run `waypad edit {file} --game NAME`, press Game, and add:", *lines])
