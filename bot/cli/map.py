"""`waypad map`."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.messages import ask_a_person, say
from bot.cli.options import PATH, game_option, near_option, plugin_option, sensor_option
from bot.errors import WaypadError
from bot.geometry import Point

if TYPE_CHECKING:
    from bot.mapping.survey import Survey
    from bot.sensing.adapter import SensorAdapter

_TELL_EVERY_MS = 10_000


@click.command("map")
@click.argument("out", metavar="STAGE.yaml", type=PATH)
@game_option
@sensor_option
@near_option
@plugin_option
def map_(out: Path, game: str | None, sensors: tuple[str, ...], near: Point | None) -> None:
    """Make or extend a map of the game while you walk about in it, until Ctrl+C."""
    from bot.capture.opencv import opencv

    opencv()
    from bot.cli.games import NamedGame
    from bot.mapping.outcome import map_of
    from bot.mapping.stage_file import MapFiles
    from bot.mapping.survey import Survey
    from bot.mapping.watching import one_that_sees
    from bot.pads.sim import SimPad
    from bot.player.controls import Controls, catching_signals
    from bot.runner.game_window import choose_game_window
    from bot.sensing.group import Sensors

    named = NamedGame(game)
    files, group, survey = MapFiles(out), Sensors(named.sensors(sensors, lambda each: each.seeing)), Survey()
    sensor = one_that_sees(group, "`map` needs")
    choose_game_window(SimPad(), group, files.screen, ask_a_person(), say, is_chosen=named.start(None, group))
    with group.opened({}, files.screen, None):
        failure = _watch(sensor, survey)
    if failure and not survey.scenes:
        raise failure
    with catching_signals(Controls(), lambda: None):  # it takes two more signals to cut this short
        say("Making the map.")
        made, warnings = map_of(survey, files.earlier, near)
        for warning in warnings:
            say(f"Warning: {warning}")
        files.write(made)
    height, width = made.picture.shape[:2]
    say(f"{'Extended' if files.earlier else 'Wrote'} {out} and its map {files.picture.name}, {width}×{height}.")
    if failure:
        raise failure


def _watch(sensor: SensorAdapter, survey: Survey) -> WaypadError | None:
    """Survey frames until they end or the person stops it, and return any failure that ended it."""
    from rich.console import Console

    from bot.clock import WallClock
    from bot.mapping.watching import surveying
    from bot.player.controls import Controls, catching_signals

    assert sensor.seeing
    clock, controls, console = WallClock(), Controls(), Console(stderr=True)
    told_ms, unseen = clock.now_ms(), None
    if not sensor.seeing.source.is_recording:
        say("Walk about in the game, out to each edge. Ctrl+C ends the walk, and keeps the map.")
    try:
        with (
            catching_signals(controls, lambda: None),
            console.status("") as status,
            contextlib.suppress(KeyboardInterrupt),
        ):
            for progress in surveying(sensor, survey, clock):
                if controls.stop:
                    break
                if unseen != (unseen := sensor.held_up()) and unseen:
                    say(unseen)
                status.update(progress)
                if (now_ms := clock.now_ms()) - told_ms > _TELL_EVERY_MS and not console.is_terminal:
                    told_ms = now_ms
                    say(progress)
    except WaypadError as error:
        return error
    return None
