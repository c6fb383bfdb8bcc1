"""`waypad check`."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from bot.api import load, rehearse
from bot.cli.messages import say, say_remarks
from bot.cli.options import PATH, Pairs, plugin_option, value_options
from bot.errors import UsageError, WaypadError
from bot.formatting import plural, show_ms
from bot.planner.plan import Plan
from bot.sequence.faults import SequenceError
from bot.sequence.lone_stage import is_stage_file, read_stage_file
from bot.sequence.model import Sequence
from bot.sequence.source import read_source
from bot.sequence.start import started


@click.command("check")
@click.argument("files", metavar="FILE...", type=PATH, nargs=-1, required=True)
@value_options
@plugin_option
def check(files: tuple[Path, ...], variables: Pairs, assumed: Pairs, seed: int | None) -> None:
    """Report every fault in sequences, stage files or games.yaml, without pressing anything."""
    status = 0
    for file in files:
        if file.name.lower() == "games.yaml" and _is_the_games_file(file):
            status = max(status, _check_games(file))
            continue
        try:
            plan = _rehearse(file, lambda sequence: started(sequence, variables, assumed, seed or 0))
        except WaypadError as error:
            say(error)
            status = max(status, 2 if isinstance(error, UsageError) else 1)
        else:
            if not plan:
                say(f"{file}: ok, a stage file")
                continue
            say_remarks(plan)
            if plan.stopped:
                say(replace(plan.stopped.fault, warning=True))
            say(f"{file}: ok, {plural(plan.steps, 'step')} in {show_ms(plan.duration_ms)}")
    raise SystemExit(status)


def _is_the_games_file(file: Path) -> bool:
    from bot.games.file import games_path

    return os.path.realpath(file) == os.path.realpath(games_path()) and os.path.lexists(file)


def _check_games(file: Path) -> int:
    """Say what is wrong with each game, and return the exit status."""
    from bot.games.checking import check_game
    from bot.games.file import read_games

    errors = []
    try:
        games = read_games()
    except UsageError as error:
        say(error)
        return 2
    for game in games.values():
        try:
            check_game(game)
        except UsageError as error:
            errors.append(str(error))
    say("\n".join(errors) or f"{file}: ok, {plural(len(games), 'game')}")
    return 2 if errors else 0


def _rehearse(file: Path, start: Callable[[Sequence], Sequence]) -> Plan | None:
    """Give None for a sound stage file, which has nothing to plan."""
    try:
        return rehearse(start(load(file)))
    except SequenceError:
        if not is_stage_file(source := read_source(file)):
            raise
    read_stage_file(source)
    return None
