"""These functions find this machine's desktop, and a window on it."""

from __future__ import annotations

import os
import sys
import unicodedata
from collections.abc import Sequence

from bot.desktop.interface import Desktop, DesktopError, Window
from bot.errors import UsageError, quoted

_LONGEST_TITLE = 1000
_MOST_LISTED = 12
_WAYLAND = (
    "this is a Wayland session, where no program may see or type into another's windows. Log out, and choose "
    "an X11 or Xorg session. For an X server of your own, such as Xvfb, unset WAYLAND_DISPLAY and XDG_SESSION_TYPE."
)


def check_session() -> None:
    """Raise a DesktopError if this is Linux, and X11 is not what it runs."""
    if sys.platform == "linux":
        if os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland":
            raise DesktopError(_WAYLAND)
        if not os.environ.get("DISPLAY"):
            raise DesktopError(
                "there is no desktop here, since DISPLAY is not set. Run it in a terminal on the desktop."
            )


def connect(extra: str) -> Desktop:
    """Reach the desktop. If a library is missing, the message names this extra."""
    check_session()
    if sys.platform == "win32":
        from bot.desktop.win32 import Win32

        return Win32()
    elif sys.platform == "linux":  # noqa: RET505 - mypy follows only this form
        from bot.desktop.x11 import X11

        return X11(extra)
    else:
        raise DesktopError(
            "windows and keys can be reached only on Windows and on Linux with X11. Play on one of those."
        )


def checked_title(title: str) -> str:
    if len(title) > _LONGEST_TITLE:
        raise UsageError(f"this window title is past the limit of {_LONGEST_TITLE:,} characters. Give a part of it.")
    if not title.strip():
        raise UsageError("the window's title is empty. Give a part of it. `waypad doctor` lists the windows.")
    return title.strip()


def find_window(desktop: Desktop, title: str) -> Window:
    """Give the one window that has this title, or else the one whose title has it inside.

    Our own terminal is passed over, since its title often shows the command, and so has the text in it too.
    """
    wanted, windows = folded(title), [window for window in desktop.windows() if window.title]
    windows = [window for window in windows if not is_ours(desktop, window)]
    exact = [window for window in windows if folded(window.title) == wanted]
    found = exact or [window for window in windows if wanted in folded(window.title)]
    if len(found) > 1:
        remedy = "Give more of the title" if len({window.title for window in found}) > 1 else "Close all but one"
        raise DesktopError(f"{len(found)} windows have {quoted(title)} in their title: {_listed(found)}. {remedy}.")
    if not found:
        others = f", or choose one of these: {_listed(windows)}" if windows else ""
        raise DesktopError(f"no window has {quoted(title)} in its title. Start the game first{others}.")
    return found[0]


def is_ours(desktop: Desktop, window: Window) -> bool:
    """Tell whether it is the terminal that started us, or a browser that shows the editor."""
    return " – Waypad" in window.title or desktop.started_us(window)


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip()


def _listed(windows: Sequence[Window]) -> str:
    more = ", and more" if len(windows) > _MOST_LISTED else ""
    return ", ".join(quoted(window.title) for window in windows[:_MOST_LISTED]) + more
