from __future__ import annotations

import platform
import textwrap
from collections.abc import Iterator

import click

from bot.devices import Diagnosis, Pad, Sensor
from bot.errors import UsageError, describe, printable_lines
from bot.formatting import joined, plural
from bot.ocr import models
from bot.plugins import find, names, own_method


@click.command("doctor")
def doctor() -> None:
    """Say which pads, sensors, capture cards, windows and games work here, and how to mend the rest."""
    print(f"Python {platform.python_version()} on {platform.system()} {platform.release()}\n")
    for kind, name in [(each, name) for each in ("pad", "sensor") for name in names(each)]:
        for diagnosis in _examine(kind, name):
            _show(f"--{kind} ", diagnosis)
    _show("", models.diagnose())
    for diagnosis in _examine_games():
        _show("--game ", diagnosis)


def _show(option: str, diagnosis: Diagnosis) -> None:
    head = f"{'ok' if diagnosis.works else 'no':4}{option}{diagnosis.spec}"
    print(printable_lines(f"{head}\n{textwrap.indent(diagnosis.detail, ' ' * 6)}"))


def _examine_games() -> Iterator[Diagnosis]:
    from bot.games.checking import check_game
    from bot.games.file import games_path, read_games

    try:
        games = read_games()
    except UsageError as error:
        yield Diagnosis("NAME", False, str(error))
        return
    if not games:
        yield Diagnosis("NAME", False, f"no game has a name yet. List each in {games_path()}")
    for game in games.values():
        try:
            check_game(game)
        except UsageError as error:
            yield Diagnosis(game.name, False, str(error))
        else:
            options = [f"--pad {game.pad.text}"] if game.pad else []
            options += (f"--sensor {sensor.text}" for sensor in game.sensor)
            more = ["a launch"] * bool(game.launch) + [plural(len(game.notify), "notify URL")] * bool(game.notify)
            stands_for = joined(list(filter(None, [" ".join(options), *more])) or ["nothing"])
            yield Diagnosis(game.name, True, f"stands for {stands_for}, in {games_path()}")


def _examine(kind: str, name: str) -> list[Diagnosis]:
    try:
        device = find(kind, name)
        if not own_method(device, Pad.diagnose if kind == "pad" else Sensor.diagnose):
            return [Diagnosis(name, True, "is installed, and has no self-test")]
        return [Diagnosis(*diagnosis) for diagnosis in device.diagnose()]
    except Exception as error:  # one broken plug-in must not hide the others
        return [Diagnosis(name, False, describe(error))]
