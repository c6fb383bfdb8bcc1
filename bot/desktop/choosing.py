"""Choosing the game's window. In any doubt the person is asked, or else the choice is refused.

Only the terminal is shown other windows' titles: in a question, or in an error's private advice.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from bot.desktop.connecting import WAYLAND_ADVICE, is_wayland
from bot.desktop.interface import Box, Desktop, DesktopError, Window
from bot.desktop.names import folded
from bot.desktop.programs import is_emulator, is_file_manager, is_workplace
from bot.errors import printable, quoted

Ask = Callable[[str], str | None]
"""Put a question to the person, and return the answer, or None at the end of the input."""

_MOST_LISTED = 40
_LONGEST_LISTED = 100


def open_windows(desktop: Desktop) -> list[Window]:
    """List the windows that could be the game: all but our own terminal, and a browser that shows the editor."""
    return [
        window for window in desktop.windows() if " – Waypad" not in window.title and not desktop.started_us(window)
    ]


def by_title(desktop: Desktop, title: str, ask: Ask | None = None) -> Window:
    return titled(open_windows(desktop), title, ask)


def titled(windows: Sequence[Window], title: str, ask: Ask | None = None) -> Window:
    """Return the one window that has this title, or else the one game whose title has it inside.

    A whole title may be a browser's, since games run there, but not a file manager's, which is a folder's name.
    """
    wanted = folded(title)
    matches = [window for window in windows if wanted in folded(window.title)]
    exact = [window for window in matches if folded(window.title) == wanted and not is_file_manager(window)]
    found = _games(exact) or exact or _games(matches)
    if len(found) == 1:
        return found[0]
    if found:
        remedy = "Give more of the title" if len({window.title for window in found}) > 1 else "Close all but one"
        return _settled(found, ask, f"{len(found)} windows have {quoted(title)} in their title.", f"{remedy}.")
    if matches:
        doubt = f"only an editor, a browser, a terminal or the like has {quoted(title)} in its title."
        return _settled(matches, ask, doubt, "Start the game first, or give the whole title if it runs in there.")
    raise _refusal(f"no window has {quoted(title)} in its title. Start the game first.", windows)


def for_keys(desktop: Desktop, emulator: str | None, ask: Ask | None = None) -> Window:
    """Return the emulator's window, or else the only window there is."""
    windows = open_windows(desktop)
    found = [window for window in windows if emulator and is_emulator(window, emulator)]
    if len(found) == 1:
        return found[0]
    if len(windows) == 1 and _games(windows) and not is_wayland():
        return windows[0]
    remedy = "Start the game, and add window=TITLE to --pad, with a part of its title."
    return _settled(found or windows, ask, "nothing says which window is to get the keys.", remedy)


def under(desktop: Desktop, places: Sequence[Box], ask: Ask | None = None) -> Window:
    """Return the one window that shows at these places of the desktop."""
    shown = {window: box for window in open_windows(desktop) if (box := desktop.client_area(window))}
    found: dict[Window, None] = {}
    for place in places:
        for window, box in shown.items():
            if box.intersection(place):
                found[window] = None
            if box.contains(place):
                break
    if len(found) == 1 and _games([*found]) and not is_wayland():
        return next(iter(found))
    remedy = "Bring the game to the front, or name it, as in --sensor screen:TITLE."
    return _settled([*shown], ask, "it is not clear which window is the game, from what lies under `screen`.", remedy)


def _games(windows: Sequence[Window]) -> list[Window]:
    return [window for window in windows if not is_workplace(window)]


def _settled(windows: Sequence[Window], ask: Ask | None, doubt: str, remedy: str) -> Window:
    """Have the person pick one of these windows, or else raise the doubt with its remedy."""
    if not (ask and windows):
        raise _refusal(f"{doubt} {remedy}", windows)
    choices = {str(number): window for number, window in enumerate(sorted(windows, key=is_workplace), 1)}
    lines = [f"{number:>3}  {_label(window)}" for number, window in choices.items()][:_MOST_LISTED]
    question = "\n".join(
        [doubt[0].upper() + doubt[1:], *lines, "Which is the game? Type its number, or Enter for none: "]
    )
    while answer := folded(ask(question) or ""):
        if answer in choices:
            return choices[answer]
        question = f"Type a number from 1 to {len(lines)}, or Enter for none: "
    raise _refusal(f"{doubt} {remedy}", [])


def _refusal(message: str, windows: Sequence[Window]) -> DesktopError:
    private = "\n".join(["The windows are:", *listed(windows)]) if windows else ""
    return DesktopError(f"{message} {WAYLAND_ADVICE}" if is_wayland() else message, private=private)


def listed(windows: Sequence[Window]) -> list[str]:
    return [f"  {_label(window)}" for window in windows[:_MOST_LISTED]]


def _label(window: Window) -> str:
    return printable(window.title[:_LONGEST_LISTED] or f"({window.program[:_LONGEST_LISTED] or 'no title'})")
