"""`screen` is the main monitor, `screen:TITLE` a window's client area, and `screen:X,Y,W,H` a part of the desktop."""

from __future__ import annotations

import contextlib
import re
import threading
from collections.abc import Iterator
from typing import Any

from bot.capture.frames import Frame, Source
from bot.capture.opencv import opencv
from bot.desktop.finding import check_session, checked_title, connect, find_window, folded, is_ours
from bot.desktop.interface import Box, Desktop, DesktopError, Window
from bot.devices import Finding
from bot.errors import SensorError, UsageError, WaypadError, describe, printable, quoted
from bot.extras import need

_FARTHEST = 32_767
_MAY_BE_COVERED = 0.01  # a neighbour's border or a tool tip
_MOST_LISTED = 40


class OutOfSight(SensorError):
    """The window is still there, and may show again."""


class ScreenSource(Source):
    """Each call of `newest` takes a new frame."""

    def __init__(self, text: str = "") -> None:
        text = checked_title(text) if text else ""
        self._box = _area(text)
        self._title = "" if self._box else text
        self._window: tuple[Desktop, Window] | None = None
        self._grabber: Any = None
        self._grabbing_thread = self._number = 0
        self._turn = threading.RLock()

    def open(self) -> None:
        self.close()
        self._cv2 = opencv()
        try:
            with _explained():
                check_session()
                self._grabber = _new_grabber()  # on Windows this makes sizes true pixels, so it comes before any window
                self._grabbing_thread = threading.get_ident()
                if self._title:
                    self._find(self._title)
            self.newest()
        except BaseException:
            self.close()
            raise

    def _find(self, title: str) -> None:
        with contextlib.ExitStack() as undo:
            desktop = undo.enter_context(contextlib.closing(connect("vision")))
            self._window = desktop, find_window(desktop, title)
            undo.pop_all()

    def newest(self) -> Frame:
        import numpy as np

        with self._turn, _explained():
            if self._grabber is None:
                raise SensorError("the screen is not open. Call open() first.")
            if self._grabbing_thread != threading.get_ident():  # on Windows, a grabber serves the thread that made it
                self._grabber.close()
                self._grabber, self._grabbing_thread = _new_grabber(), threading.get_ident()
            x, y, width, height = self._place()
            shot = self._grabber.grab({"left": x, "top": y, "width": width, "height": height})
            if self._window:
                self._place()  # it may have been covered or closed just now
            self._number += 1
            return Frame(self._cv2.cvtColor(np.asarray(shot), self._cv2.COLOR_BGRA2BGR), 0, self._number)

    def _place(self) -> Box:
        monitors = self._grabber.monitors
        whole = _box_of(monitors[0])
        if self._window:
            return _client_area(*self._window, whole)
        if self._box and whole.overlap(self._box) < self._box.width * self._box.height:
            raise SensorError(f"the area {self._box} reaches off the desktop, which is {whole}. Give one inside that.")
        return self._box or _main_monitor(monitors)

    def close(self) -> None:
        is_free = self._turn.acquire(timeout=0.5)  # a reading that hangs keeps what it is using
        if not is_free:
            return
        grabber, window, self._grabber, self._window = self._grabber, self._window, None, None
        self._turn.release()
        if window:
            window[0].close()
        if grabber:
            with contextlib.suppress(Exception):
                grabber.close()


def diagnose() -> list[Finding]:
    """Tell whether the screen can be seen, and list the windows."""
    source = ScreenSource()
    try:
        with contextlib.closing(source):
            source.open()
            height, width, _ = source.newest().pixels.shape
    except WaypadError as error:
        return [Finding("screen", False, str(error))]
    return [Finding("screen", True, f"the main monitor, {width}x{height}"), _list_windows()]


def _list_windows() -> Finding:
    try:
        with contextlib.closing(connect("vision")) as desktop:
            windows = [window for window in desktop.windows() if window.title and not is_ours(desktop, window)]
    except WaypadError as error:
        return Finding("screen:TITLE", False, str(error))
    if not windows:
        return Finding("screen:TITLE", False, "no window is open. Start the game.")
    titles = [f"  {printable(window.title[:100])}" for window in windows[:_MOST_LISTED]]
    return Finding("screen:TITLE", True, "\n".join(["give a part of one of these titles:", *titles]))


def _area(text: str) -> Box | None:
    """Read X,Y,W,H. Any text but numbers between commas is a title."""
    parts = [part.strip() for part in folded(text).split(",")]
    if len(parts) < 2 or not all(re.fullmatch(r"[-+]?[0-9.]*", part) for part in parts):
        return None
    if len(parts) != 4 or not all(re.fullmatch(r"[-+]?[0-9]+", part) for part in parts):
        raise UsageError(f"{quoted(text)} is no area. Give four whole numbers, X,Y,W,H, as in screen:0,0,640,480.")
    box = Box(*map(int, parts))
    if min(box.width, box.height) < 1 or max(map(abs, box)) > _FARTHEST:
        raise UsageError(f"{quoted(text)} is no area. Its width and height start at 1, and the limit is {_FARTHEST:,}.")
    return box


def _client_area(desktop: Desktop, window: Window, whole: Box) -> Box:
    view, name = desktop.view(window), f"the window {quoted(window.title)}"
    if not view:
        raise SensorError(f"{name} has been closed. Start the game again.")
    box = view.box
    if not box or not (pixels := box.width * box.height):
        raise OutOfSight(f"{name} is minimised, or on another workspace. Bring it back, and leave it in view.")
    if whole.overlap(box) < pixels:
        raise OutOfSight(f"{name} is partly off the screen. Move it, or make it smaller.")
    for other, place in view.above:
        if box.overlap(place) > _MAY_BE_COVERED * pixels:
            cover = quoted(other.title) if other.title else "another window"
            raise OutOfSight(f"{name} is covered by {cover}. Move that aside, or bring the game to the front.")
    return box


def _box_of(monitor: dict[str, int]) -> Box:
    return Box(monitor["left"], monitor["top"], monitor["width"], monitor["height"])


def _main_monitor(monitors: list[dict[str, int]]) -> Box:
    """The first in the list is all of them together. Where none is marked, the main one has the origin."""
    each = monitors[1:] or monitors
    return _box_of(max(each, key=lambda one: (bool(one.get("is_primary")), one["left"] == one["top"] == 0)))


def _new_grabber() -> Any:
    mss = need("mss", "vision")
    return mss.MSS() if hasattr(mss, "MSS") else mss.mss()


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except DesktopError as error:
        raise SensorError(str(error)) from error
    except WaypadError:
        raise
    except Exception as error:  # mss has errors of many kinds
        raise SensorError(
            f"the screen cannot be read ({printable(describe(error))[:200]}). "
            "Check that the desktop is running and unlocked, and that its size has not changed."
        ) from error
