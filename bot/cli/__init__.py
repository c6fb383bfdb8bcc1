"""The `waypad` command. Each file here parses one command's arguments, calls the API and prints.

Data goes to stdout and all else to stderr. Exit status: 0 done, 1 the run failed, 2 bad file or usage, 130 interrupted.
"""

from __future__ import annotations

import io
import os
import sys
from typing import Annotated

import typer

from bot.cli.calibrate import calibrate
from bot.cli.check import check
from bot.cli.common import say
from bot.cli.doctor import doctor
from bot.cli.movies import export, import_
from bot.cli.plan import plan
from bot.cli.release import release
from bot.cli.run import run
from bot.errors import UsageError, WaypadError
from bot.planner.records import PlanFailure
from bot.player.report import RunError
from bot.sequence.faults import SequenceError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (check, plan, run, release, export, calibrate, doctor):
    app.command()(command)
app.command("import")(import_)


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


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a name in the file may not fit the terminal's encoding
    try:
        app(arguments, prog_name="waypad")
    except RunError as error:
        say(error)
        sys.exit(130 if error.report.interrupted else 1)
    except WaypadError as error:
        say(error if isinstance(error, SequenceError | PlanFailure) else f"waypad: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        say(f"waypad: {error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or a stdout that is full fails once more at exit
        sys.exit(1)
