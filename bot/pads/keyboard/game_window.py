"""This decides which window is the game's, and whether a key would reach it now."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Collection

from bot.desktop.finding import find_window, is_ours
from bot.desktop.interface import Desktop, Window
from bot.errors import PadError, quoted

_SETTLE_S = 0.3  # for the game to notice the focus, and for the person to let go of Alt and Tab


class GameWindow:
    """Without a title, it is the first window to have the focus from `seek` on, other than our own."""

    def __init__(self, desktop: Desktop, title: str | None) -> None:
        self._desktop, self._title = desktop, title
        self._window: Window | None = None
        self._focus, self._since = desktop.focus(), -math.inf
        self._is_sought = False
        self._not_the_game: set[int] = set()
        self._invitation = "Waiting for the focus: click on the game, or add window=TITLE to --pad."
        # Under tmux or ssh, nothing links a terminal to its process. But a person has just typed the command in it.
        if not title and any(map(_is_terminal, range(3))):
            windows = desktop.windows()
            for window in windows if desktop.is_managed or len(windows) > 1 else []:
                if window.handle == self._focus:
                    self._not_the_game.add(window.handle)

    def seek(self) -> None:
        """Keys are about to be pressed. Until now, there need not have been any game."""
        if self._title:
            self._take(find_window(self._desktop, self._title))
        self._is_sought = True

    def away(self) -> str | None:
        """Give None if a key would reach the game. Otherwise, tell the person what to do."""
        if (focus := self._desktop.focus()) != self._focus:
            self._focus, self._since = focus, time.perf_counter()
        is_settled = time.perf_counter() - self._since >= _SETTLE_S
        if self._is_sought and is_settled and focus and not self._window and focus not in self._not_the_game:
            self._consider(focus)
        if not (window := self._window):
            return self._invitation
        if focus == window.handle and is_settled:
            return None
        if not self._desktop.exists(window):
            raise PadError(f"the game's window {quoted(window.title)} has been closed. Start the game again.")
        return f"Paused: the game lacks the focus. Click on {quoted(window.title)} to go on."

    def press(self, up: Collection[str], down: Collection[str]) -> bool:
        """Tell whether the keys went to the game. If they would not have, nothing is pressed."""
        if self._window and self._desktop.press_into(self._window, up, down):
            return True
        self._focus = None  # it has to settle again, however soon it is back
        return False

    def _consider(self, handle: int) -> None:
        window = next((window for window in self._desktop.windows() if window.handle == handle), None)
        if not window:
            self._since = time.perf_counter()  # it may be a task switcher, or a game that has yet to get its title
        elif is_ours(self._desktop, window):
            self._not_the_game.add(handle)
        else:
            self._take(window)

    def _take(self, window: Window) -> None:
        self._desktop.check_keys([], window)
        self._window = window


def _is_terminal(descriptor: int) -> bool:
    """On Windows, `isatty` would say so of NUL too."""
    try:
        os.get_terminal_size(descriptor)
    except OSError:
        return False
    return True
