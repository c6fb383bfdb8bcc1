"""The `waypad` command. Each file here parses one command's arguments, calls the API and prints.

Data goes to stdout and all else to stderr. Exit status: 0 done, 1 the run failed, 2 bad file or usage, 130 interrupted.
"""

from __future__ import annotations

import io
import os
import sys
from pathlib import Path

from bot.cli.check import check_files
from bot.cli.messages import say, say_error
from bot.errors import UsageError, WaypadError
from bot.player.report import RunError


def _dispatch(arguments: list[str]) -> None:
    command, *rest = arguments or [""]
    # Starting Typer takes longer than checking a file. A flag, or a pattern that it expands on Windows, needs it.
    if (
        command == "check"
        and rest
        and not any(word.startswith(("-", "~")) or "*" in word or "?" in word for word in rest)
    ):
        sys.exit(check_files([Path(word) for word in rest]))
    from bot.cli.app import app

    app(None if arguments == sys.argv[1:] else arguments, prog_name="waypad")


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a name in the file may not fit the terminal's encoding
    try:
        _dispatch(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        sys.exit(130)
    except WaypadError as error:
        say_error(error)
        interrupted = isinstance(error, RunError) and error.report.interrupted
        sys.exit(130 if interrupted else 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        say(f"waypad: {error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or a stdout that is full fails once more at exit
        sys.exit(1)
