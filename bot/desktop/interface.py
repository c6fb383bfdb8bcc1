"""What is asked of a desktop: its windows, their pixels, and keys. One thread at a time may use one."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

from bot.desktop.keys import Keymap, Stroke
from bot.errors import WaypadError, quoted

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

LONGEST_HELD_S = 2.0
"""A key that is heard stays grabbed until it comes up, lest it repeat into the game, but for no longer than this."""


class DesktopError(WaypadError):
    """The desktop cannot do what was asked. A pad or a source passes the message on, as its own kind of error."""


class KeysRefused(DesktopError):
    """The system takes no keys just now, as on the lock screen."""


class Window(NamedTuple):
    handle: int
    title: str
    program: str = ""
    """The window's class on X11, and the name of its executable on Windows."""


class Box(NamedTuple):
    """A rectangle, in pixels from the top left."""

    x: int
    y: int
    width: int
    height: int

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    def intersection(self, other: Box) -> Box | None:
        x, y = max(self.x, other.x), max(self.y, other.y)
        width = min(self.x + self.width, other.x + other.width) - x
        height = min(self.y + self.height, other.y + other.height) - y
        return Box(x, y, width, height) if width > 0 and height > 0 else None

    def contains(self, other: Box) -> bool:
        return self.intersection(other) == other

    def without(self, other: Box) -> list[Box]:
        """Return the strips of this box that lie outside the other."""
        if not (inner := self.intersection(other)):
            return [self]
        right, bottom = inner.x + inner.width, inner.y + inner.height
        strips = (
            Box(self.x, self.y, self.width, inner.y - self.y),
            Box(self.x, bottom, self.width, self.y + self.height - bottom),
            Box(self.x, inner.y, inner.x - self.x, inner.height),
            Box(right, inner.y, self.x + self.width - right, inner.height),
        )
        return [strip for strip in strips if strip.width and strip.height]

    def relative_to(self, other: Box) -> Box:
        return Box(self.x - other.x, self.y - other.y, self.width, self.height)

    def mapped(self, source: Box, target: Box) -> Box:
        """Return where this box lies once `source` is moved and scaled onto `target`, rounded outward."""
        x, y, width, height = self.relative_to(source)
        left, top = x * target.width // source.width, y * target.height // source.height
        right = -(-(x + width) * target.width // source.width)
        bottom = -(-(y + height) * target.height // source.height)
        return Box(target.x + left, target.y + top, right - left, bottom - top)

    @property
    def slices(self) -> tuple[slice, slice]:
        """The index of this box in an image."""
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    def __str__(self) -> str:
        return ",".join(map(str, self))


class Shot(NamedTuple):
    pixels: NDArray[np.uint8]
    """Rows of blue, green, red and a spare byte. They last only until the grabber's next call."""
    hidden: tuple[Box, ...] = ()
    """The parts that the window has yet to draw, from its top left."""


class Grabber:
    """A reader of pixels. Any thread may use it and close it, one at a time."""

    def of_screen(self, box: Box) -> NDArray[np.uint8]:
        """Return what shows in a box that lies on the desktop, in the form of `Shot.pixels`."""
        raise NotImplementedError

    def of_window(self, window: Window, box: Box) -> Shot | None:
        """Return a window's own pixels, whatever covers it, or None if the system does not give them.

        `box` is its client area. The picture is smaller than that if the system enlarges the window to show it.
        """
        raise NotImplementedError

    def close(self) -> None:
        pass


class Hearing(NamedTuple):
    """How well a key is heard."""

    is_kept: bool
    """Whether the window that has the focus is kept from getting it."""
    deaf: str = ""
    """When it is not heard, as in "while ...", if there is such a time."""


class Desktop:
    def __init__(self) -> None:
        self._strokes: dict[str, Stroke] = {}
        self._held: set[str] = set()
        self.is_latin = True
        """Whether the keyboard's layout has the Latin letters."""

    # Windows

    def windows(self) -> list[Window]:
        """List the programs' own windows from front to back, minimised ones too."""
        raise NotImplementedError

    def exists(self, window: Window) -> bool:
        raise NotImplementedError

    def client_area(self, window: Window) -> Box | None:
        """Return None if the window is minimised, on another workspace or closed."""
        raise NotImplementedError

    def covers(self, window: Window) -> list[Box]:
        """List the places of all that lies over a window's client area."""
        raise NotImplementedError

    def is_locked(self, window: Window) -> bool:
        """Tell whether the lock screen, or a prompt like it, has taken over from this window."""
        raise NotImplementedError

    def focus(self) -> int | None:
        """Return the handle of the window that would get a key now."""
        raise NotImplementedError

    def started_us(self, window: Window) -> bool:
        """Tell whether it is known to be the terminal, or another program, from which this process was started."""
        raise NotImplementedError

    def process_of(self, window: Window) -> int | None:
        """Return the id of the process that owns a window, if the system vouches for it."""
        raise NotImplementedError

    def is_hung(self, window: Window) -> bool:
        """Tell whether the system holds that a window's program does not respond. Any thread may ask."""
        return False

    def activate(self, window: Window) -> None:
        """Ask for a window to be raised and given the focus. The system may refuse."""
        raise NotImplementedError

    # Pixels

    def bounds(self) -> Box:
        """Return the box round all the monitors."""
        raise NotImplementedError

    def main_monitor(self) -> Box:
        raise NotImplementedError

    def grabber(self) -> Grabber:
        """Make a grabber, which is to be closed before the desktop is."""
        raise NotImplementedError

    # Keys

    def use_keymap(self, keymap: Keymap) -> None:
        """Look up each key afresh, in the keyboard's present layout."""
        raise NotImplementedError

    def check_keys(self, keys: Iterable[str], window: Window | None = None) -> None:
        """Raise a DesktopError if one of these keys cannot be pressed, or would not reach that window."""
        for key in keys:
            if key not in self._strokes:
                raise DesktopError(f"the keyboard's layout has no key {quoted(key)}. Choose another key or layout.")

    def press(self, up: Collection[str], down: Collection[str]) -> None:
        """Let some keys up, and then put others down. They have the names of `keys.KEYS`, and do not repeat."""
        changes, held = [], set(self._held)
        for key, is_down in (*((key, False) for key in up), *((key, True) for key in down)):
            stroke, shift = self._strokes[key], self._strokes["shift"].code
            if stroke.is_shifted and not held & {"shift", "rshift"}:  # a release, too, is named by what it would type
                changes += [(shift, True), (stroke.code, is_down), (shift, False)]
            else:
                changes.append((stroke.code, is_down))
            (held.add if is_down else held.discard)(key)
        self._send(changes)
        self._held = held

    def _send(self, changes: list[tuple[int, bool]]) -> None:
        """Make each change, which is a key's code and whether it goes down."""
        raise NotImplementedError

    def press_into(self, window: Window, up: Collection[str], down: Collection[str]) -> bool:
        """Do as `press` does, but only if this window has the focus at that very moment. Tell whether it had."""
        if has_focus := self.focus() == window.handle:
            self.press(up, down)
        return has_focus

    def keys_down(self) -> list[str]:
        """List the keys that may be down. Windows cannot tell an arrow from its twin on the number pad."""
        raise NotImplementedError

    def hearing(self, key: str, on_press: Callable[[], None]) -> contextlib.AbstractContextManager[Hearing]:
        """Report each press of a key in any window, from another thread, which has this desktop for the block."""
        raise NotImplementedError

    def close(self) -> None:
        """Let go of the desktop. It may be called twice."""
