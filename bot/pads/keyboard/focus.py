"""Whether a key would reach the game's window now."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Collection

from bot.desktop.interface import Desktop, KeysRefused, Window
from bot.errors import PadError, quoted

_SETTLE_S = 0.3  # for the game to notice the focus, and for the person to let go of Alt and Tab


class GameFocus:
    def __init__(self, desktop: Desktop, choose: Callable[[Desktop], Window]) -> None:
        self._desktop, self._choose = desktop, choose
        self._window: Window | None = None
        self._focus, self._since = desktop.focus(), -math.inf

    def seek(self) -> None:
        """Find the window, as keys are about to be pressed. Letting go of keys needs none."""
        self._window = self._choose(self._desktop)

    def away(self) -> str | None:
        """Return None if a key would reach the game. Otherwise, tell the person what to do."""
        if (focus := self._desktop.focus()) != self._focus:
            self._focus, self._since = focus, time.perf_counter()
        if not (window := self._window):
            return "Waiting for the game's window."
        if focus == window.handle and time.perf_counter() - self._since >= _SETTLE_S:
            return None
        if not self._desktop.exists(window):
            message = f"the game's window {quoted(window.title)} has been closed. Start the game again."
            raise PadError(message, is_game_lost=True)
        return f"Paused: the game lacks the focus. Click on {quoted(window.title)} to go on."

    def press(self, up: Collection[str], down: Collection[str]) -> bool:
        """Tell whether the change was made. Keys go down only in the game, and come up anywhere."""
        try:
            if not down:
                self._desktop.press(up, [])
                return True
            if self._window and self._desktop.press_into(self._window, up, down):
                return True
        except KeysRefused:
            pass
        self._focus = None  # it has to settle again, however soon it is back
        return False
