"""`keyboard:pcsx2`, `keyboard:retroarch` and `keyboard:cross=z,...` play any game that takes keys, with no driver."""

from __future__ import annotations

import contextlib

from bot.desktop.finding import connect
from bot.desktop.interface import DesktopError
from bot.devices import Finding
from bot.errors import PadError, PadUnavailableError, UsageError, WaypadError
from bot.gamepad import NEUTRAL, PadState
from bot.pads.keyboard.bindings import is_rounded, read_bindings
from bot.pads.keyboard.game_window import GameWindow
from bot.pads.keyboard.guard import Guard
from bot.pads.keyboard.typist import Tally, Typist

_ROUNDED = "Warning: keys tilt a stick fully and in one of eight ways, so some tilts were rounded to that."


class KeyboardPad:
    def __init__(self, text: str = "") -> None:
        self._bindings = read_bindings(text)
        self._open: tuple[Typist, Guard] | None = None
        self._tally, self._has_rounded = Tally(), False

    @property
    def keys(self) -> list[str]:
        return list(self._bindings.keys.values())

    def cannot_show(self, state: PadState) -> str | None:
        return self._bindings.lack(state)

    def open(self) -> None:
        """This lets go of any key that an earlier run left down, and needs no game for that."""
        if self._open:
            return
        keys, self._tally, self._has_rounded = self.keys, Tally(), False
        try:
            with contextlib.ExitStack() as undo:
                desktop = undo.enter_context(contextlib.closing(connect("keyboard")))
                desktop.check_keys(keys)
                window = GameWindow(desktop, self._bindings.title)
                desktop.press(desktop.keys_down(), [])
                guard = Guard(keys)
                self._open = Typist(desktop, window, self._tally), guard
                undo.pop_all()
        except (DesktopError, UsageError) as error:
            raise PadUnavailableError(str(error)) from error

    def held_up(self) -> str | None:
        return self._open[0].held_up() if self._open else None

    def send(self, state: PadState) -> None:
        if not self._open:
            if state == NEUTRAL:
                return
            raise PadError("the keyboard pad is not open. Call open() first.")
        if lack := self._bindings.lack(state):
            raise PadError(lack)
        self._open[0].show(self._bindings.keys_for(state))
        self._has_rounded = self._has_rounded or is_rounded(state.left) or is_rounded(state.right)

    def check(self) -> None:
        for part in self._open or ():
            part.check()

    def close(self) -> None:
        if not self._open:
            return
        (typist, guard), self._open, has_let_go = self._open, None, False
        try:
            has_let_go = typist.finish()
        finally:
            guard.dismiss(has_let_go=has_let_go)
        if not has_let_go:
            raise PadError("the desktop did not confirm that the keys are up. Run `waypad release --pad keyboard`.")

    def notes(self, rate: float | None) -> list[str]:
        return self._tally.notes() + [_ROUNDED] * self._has_rounded

    @staticmethod
    def diagnose() -> list[Finding]:
        try:
            with contextlib.closing(connect("keyboard")) as desktop:
                desktop.check_keys([])
        except WaypadError as error:
            return [Finding("keyboard", False, str(error))]
        return [
            Finding("keyboard", True, "presses keys: add :pcsx2, :retroarch, or your own as in :cross=z,start=enter")
        ]
