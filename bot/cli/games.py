"""What --game stands for, in the commands that do not play a sequence."""

from __future__ import annotations

from collections.abc import Callable

from bot.cli.messages import say
from bot.devices import AnyPad
from bot.games.file import find_game
from bot.sensing.adapter import SensorAdapter
from bot.sensing.group import Sensors


class NamedGame:
    """The game that --game names, if any. An option that is given wins."""

    def __init__(self, name: str | None) -> None:
        self._game = find_game(name) if name else None

    def pad(self, given: str | None) -> str | None:
        return given or (self._game.pad_spec() if self._game else None)

    def needed_pad(self, given: str | None, usual: str) -> str:
        """Return the pad of a command that needs one. Only without a game is that the `usual` one."""
        if not (pad := self.pad(given)) and self._game:
            raise self._game.fault("this game has no `pad`. Add one, or give --pad.")
        return pad or usual

    def sensors(
        self, given: tuple[str, ...], suits: Callable[[SensorAdapter], object] | None = None
    ) -> tuple[str, ...]:
        """Return the sensors that were given, or else those of the game's that suit the command."""
        if given or not self._game:
            return given
        return tuple(spec for spec in self._game.sensor_specs() if not suits or suits(SensorAdapter(spec)))

    def start(self, pad: AnyPad | None, sensors: Sensors) -> bool:
        """Start it if it has a `launch` and is not running, and tell whether it was. Its window is then chosen."""
        if not (self._game and self._game.launch):
            return False
        from bot.pads.sim import SimPad
        from bot.runner.launcher import start_game

        return start_game(self._game, pad or SimPad(), sensors, say)
