"""Checking an entry of games.yaml as far as that can be done with no device opened and nothing started."""

from __future__ import annotations

from bot.games.file import Game
from bot.games.process import GameProcess
from bot.sequence.faults import SequenceError


def check_game(game: Game) -> None:
    """Raise UsageError for a fault in its text, a pad or a sensor that does not exist, or a missing program."""
    if game.faults:
        raise SequenceError(game.faults)
    game.pad_spec()
    game.sensor_specs()
    if game.launch:
        GameProcess(game).check()
