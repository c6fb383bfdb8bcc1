"""The picture of one window, with nothing of any other in it."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from bot.capture.frames import OutOfSight
from bot.capture.opencv import opencv
from bot.desktop.interface import Box, Desktop, DesktopError, Grabber, Shot, Window
from bot.errors import SensorError, quoted

if TYPE_CHECKING:
    from bot.capture.frames import Pixels

_LINGER_S = 0.3  # a window that has gone may still show: it fades out, or the game has yet to draw over it
_LOCKED = "the screen is locked, or shows a prompt. Unlock it or answer that to go on."


class WindowReader:
    """A reader of a window's own pixels where the system gives them, and otherwise of its part of the screen."""

    def __init__(self, desktop: Desktop, grabber: Grabber, window: Window) -> None:
        self._desktop, self._grabber, self._window, self._cv2 = desktop, grabber, window, opencv()
        self._name = f"the game's window {quoted(window.title)}"
        self._has_own_pixels = False
        self._covered_at: dict[Box, float] = {}

    def place(self) -> Box:
        """Return the client area. Raise OutOfSight while there is none to see, and a SensorError once it is closed."""
        box = self._desktop.client_area(self._window)
        if not box and not self._desktop.exists(self._window):
            raise SensorError(f"{self._name} has been closed. Start the game again.", is_game_lost=True)
        if self._desktop.is_locked(self._window):
            raise OutOfSight(_LOCKED)
        if not box:
            raise OutOfSight(f"{self._name} is minimised, or on another workspace. Bring it back to go on.")
        return box

    def read(self) -> tuple[Pixels, list[Box]]:
        """Return the client area's pixels, and the parts of it that cannot be seen, which are black."""
        box = self.place()
        try:
            pixels, hidden = self._picture(box)
        except DesktopError:
            self.place()  # the screen may have been locked just now
            raise
        if self.place().size != box.size:
            hidden = [Box(0, 0, *box.size)]
        for part in hidden:
            pixels[part.slices] = 0
        return pixels, hidden

    def _picture(self, box: Box) -> tuple[Pixels, list[Box]]:
        if not (shot := self._grabber.of_window(self._window, box)):
            return self._from_screen(box)
        pixels = self._colours(shot, box)
        if shot.hidden or pixels[::8, ::8].any() or pixels.any():
            self._has_own_pixels = True
            return pixels, list(shot.hidden)
        # Black may be the game's own, or all that the system gives of it. What shows on the screen tells which.
        try:
            shown, hidden = self._from_screen(box)
        except DesktopError:
            return pixels, []  # XWayland has no screen to read
        for part in hidden:
            shown[part.slices] = 0
        self._has_own_pixels = self._has_own_pixels and not shown.any()
        return shown, [] if self._has_own_pixels else hidden

    def _colours(self, shot: Shot, box: Box) -> Pixels:
        pixels: Pixels = self._cv2.cvtColor(shot.pixels, self._cv2.COLOR_BGRA2BGR)
        return pixels if pixels.shape[1::-1] == box.size else self._cv2.resize(pixels, box.size)

    def _from_screen(self, box: Box) -> tuple[Pixels, list[Box]]:
        import numpy as np

        pixels, bounds = np.zeros((box.height, box.width, 3), np.uint8), self._desktop.bounds()
        covers = self._desktop.covers(self._window)
        if shown := box.intersection(bounds):
            pixels[shown.relative_to(box).slices] = self._colours(Shot(self._grabber.of_screen(shown)), shown)
        covers, now = [*covers, *self._desktop.covers(self._window)], time.perf_counter()
        if self._desktop.client_area(self._window) != box:
            covers.append(box)  # it moved as it was read
        parts = [part.relative_to(box) for part in map(box.intersection, covers) if part]
        lingering = {part: at for part, at in self._covered_at.items() if now - at < _LINGER_S}
        self._covered_at = lingering | dict.fromkeys(parts, now)
        return pixels, [*self._covered_at, *(part.relative_to(box) for part in box.without(bounds))]
