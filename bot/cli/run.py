from __future__ import annotations

import sys
from pathlib import Path

import click

from bot.api import load
from bot.cli.messages import ask, say, say_remarks
from bot.cli.options import (
    PATH,
    Pairs,
    countdown_option,
    excerpt,
    excerpt_options,
    file_argument,
    game_option,
    option_ms,
    overwrite_states_option,
    pad_option,
    plugin_option,
    sensor_option,
    value_options,
)
from bot.errors import UsageError


@click.command("run", context_settings={"allow_extra_args": True})
@file_argument
@game_option
@pad_option(show_default="sim")
@sensor_option
@click.option("--latency", metavar="TIME", help="From a press until the sensor shows it. The default is 2f.")
@click.option("--log", metavar="OUT.jsonl", type=PATH, help="Write each change of state here.")
@countdown_option
@click.option("--max-late", metavar="TIME", help="Fail if a change is later than this.")
@excerpt_options
@overwrite_states_option
@click.option("--journal", metavar="DIR", type=PATH, help="Keep a journal of the run, and its report, in this folder.")
@click.option("--resume", metavar="DIR", type=PATH, help="Carry on from this journal's last labelled step.")
@click.option("--notify", metavar="URL", multiple=True, help="Send the end and each `notify` here. May be repeated.")
@click.option("--stop-key", metavar="KEY", help="Stop from any window. With the keyboard pad it is f11; or none.")
@value_options
@plugin_option
def run(
    file: Path,
    game: str | None,
    pad: str | None,
    sensors: tuple[str, ...],
    latency: str | None,
    log: Path | None,
    countdown: str,
    max_late: str | None,
    start: str | None,
    until: str | None,
    max_time: str | None,
    overwrite_states: bool,
    journal: Path | None,
    resume: Path | None,
    notify: tuple[str, ...],
    stop_key: str | None,
    variables: Pairs,
    assumed: Pairs,
    seed: int | None,
) -> None:
    """Play a sequence. Space pauses and resumes; Q or Ctrl+C stops."""
    from bot.player.performance import Options
    from bot.runner.options import RunOptions
    from bot.runner.run import Runner

    if click.get_current_context().args:  # Click would print them, and one may be a mistyped address
        raise UsageError("`run` plays one file, and was given more. Put a name with spaces in quotes.")
    if journal and log and log.resolve().is_relative_to(journal.resolve()):
        raise UsageError(
            "--log is inside the journal, which has the presses already. Put it elsewhere, or leave it out."
        )
    if latency and not (sensors or resume or game):
        raise UsageError("--latency does nothing without --sensor. Add a sensor, or leave it out.")
    if assumed and sensors:
        raise UsageError("--assume stands in for a sensor, and this run has one. Leave one of the two out.")
    sequence = load(file)
    player = Options(
        countdown_ms=option_ms("--countdown", countdown, sequence) or 0,
        max_late_ms=option_ms("--max-late", max_late, sequence),
        log=log,
        keyboard=True,
        overwrite_states=overwrite_states,
        latency_ms=option_ms("--latency", latency, sequence),
    )
    options = RunOptions(
        game=game,
        pad=pad,
        sensors=sensors,
        excerpt=excerpt(sequence, start, until, max_time),
        variables=variables,
        assumed=assumed,
        seed=seed,
        journal=journal,
        resume=resume,
        notify=notify or None,
        stop_key=stop_key,
        view="live",
        ask=ask if sys.stdin.isatty() else None,
        player=player,
    )
    runner = Runner(sequence, options)
    say_remarks(runner.schedule.plan, cut=False, start=not resume)
    say(runner.play())
