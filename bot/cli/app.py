"""The commands, as Typer parses them.

Every command's file is imported at each start, so each imports what is heavy (Rich, pydantic, NumPy) only as it runs.
"""

from __future__ import annotations

from typing import Annotated

import typer

from bot.cli.authoring import new, schema
from bot.cli.calibrate import calibrate
from bot.cli.check import check
from bot.cli.doctor import doctor
from bot.cli.edit import edit
from bot.cli.movies import export, import_
from bot.cli.plan import plan
from bot.cli.release import release
from bot.cli.run import run

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (new, edit, check, plan, run, export, import_, calibrate, doctor, release, schema):
    app.command(command.__name__.rstrip("_"))(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"waypad {version('waypad')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Turn YAML waypoints into exactly timed gamepad presses."""
