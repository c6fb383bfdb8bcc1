"""A desktop tells of its windows, and presses keys. One thread at a time may use it."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from bot.errors import WaypadError

_GLANCE_S = 0.01


class DesktopError(WaypadError):
    """The desktop cannot do what was asked. A pad or a source passes the message on, as its own kind of error."""


class Window(NamedTuple):
    handle: int
    title: str


class Box(NamedTuple):
    """A box is a part of the desktop, in pixels from the top left."""

    x: int
    y: int
    width: int
    height: int

    def overlap(self, other: Box) -> int:
        """Count the pixels that are in both."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(0, width) * max(0, height)

    def __str__(self) -> str:
        return ",".join(map(str, self))


class View(NamedTuple):
    """A view is how a window shows at the moment."""

    box: Box | None
    """This is its client area, or None if it is minimised or on another workspace."""
    above: tuple[tuple[Window, Box], ...] = ()
    """These windows lie over a part of that."""


class Desktop:
    is_managed = True
    """Whether a window manager runs, as it does wherever a person sits."""

    def windows(self) -> list[Window]:
        """List the programs' own windows, minimised ones too."""
        raise NotImplementedError

    def exists(self, window: Window) -> bool:
        raise NotImplementedError

    def view(self, window: Window) -> View | None:
        """Give None if the window has been closed."""
        raise NotImplementedError

    def focus(self) -> int | None:
        """Give the handle of the window that would get a key now."""
        raise NotImplementedError

    def started_us(self, window: Window) -> bool:
        """Tell whether it is known to be the terminal, or another program, from which this process was started."""
        raise NotImplementedError

    def check_keys(self, keys: Iterable[str], window: Window | None = None) -> None:
        """Raise a DesktopError if one of these keys cannot be pressed, or would not reach that window."""
        raise NotImplementedError

    def press(self, up: Collection[str], down: Collection[str]) -> None:
        """Let some keys up, and then put others down. They have the names of `keys.KEYS`, and do not repeat."""
        raise NotImplementedError

    def press_into(self, window: Window, up: Collection[str], down: Collection[str]) -> bool:
        """Do as `press` does, but only if this window has the focus at that very moment. Tell whether it had."""
        if has_focus := self.focus() == window.handle:
            self.press(up, down)
        return has_focus

    def keys_down(self) -> list[str]:
        """List the keys that may be down. Windows cannot tell an arrow from its twin on the number pad."""
        raise NotImplementedError

    @contextlib.contextmanager
    def hearing(self, key: str, on_press: Callable[[], None]) -> Iterator[None]:
        """During the block, another thread uses this desktop, and tells when that key is down in any window."""
        self.check_keys([key])
        is_over = threading.Event()

        def look() -> None:
            while not is_over.wait(_GLANCE_S):
                if self.is_down(key):
                    on_press()

        thread = threading.Thread(target=look, name="waypad stop key", daemon=True)
        thread.start()
        try:
            yield
        finally:
            is_over.set()
            thread.join()

    def is_down(self, key: str) -> bool:
        return key in self.keys_down()

    def close(self) -> None:
        """This may be called twice."""
