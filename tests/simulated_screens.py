"""A game that is nothing but screens. It lags, fades, drops presses and puts up messages, on a fake clock."""

import random

import bot
from tests.helpers import FakeClock, RecordingPad, play, write

BLANK, POPUP = "blank", "popup"


class ScreenGame(RecordingPad):
    """The pad and the sensor in one. `moves` maps a screen and a button to the screen that they lead to.

    The sensor gives a flag for each screen. `circle` closes a pop-up, which no flag tells.
    """

    def __init__(self, moves, start, *, names=(), seed=0, drops=0.0, popups=0.0, lag_ms=(50, 50), fade_ms=(0, 0)):
        super().__init__(FakeClock())
        self.moves, self._random, self._drops, self._popups = moves, random.Random(seed), drops, popups
        self.names = {*names, start, *(screen for screen, _ in moves), *moves.values()} - {BLANK, POPUP}
        self.screen, self._covered, self._lag_ms, self._fade_ms = start, None, lag_ms, fade_ms
        self.taps = []
        """Each press, with the screen that was showing."""
        self.unknown_until = {}

    def send(self, state):
        new = state.buttons - (self.states[-1].buttons if self.states else frozenset())
        super().send(state)
        for button in map(str, new):
            self.taps.append((self.screen, button))
            if self._random.random() >= self._drops:
                self._answer(button)

    def _answer(self, button):
        if self.screen == POPUP:
            target = self._covered if button == "circle" else None
        elif (target := self.moves.get((self.screen, button))) and self._random.random() < self._popups:
            target, self._covered = POPUP, target
        if target:
            begins = self.clock.elapsed + self._random.uniform(*self._lag_ms)
            self.show_at(begins, BLANK)
            self.show_at(begins + self._random.uniform(*self._fade_ms), target)

    def show_at(self, ms, screen):
        self.clock.at(ms, lambda: setattr(self, "screen", screen))

    def read(self):
        flags = {f"is_{name}": int(name == self.screen) for name in self.names}
        return flags | {name: None for name, ms in self.unknown_until.items() if self.clock.elapsed < ms}

    def play(self, folder, text, **options):
        """Return the report, or the error that ended the run."""
        try:
            return play(write(folder, text), self, sensors=[self], **options)
        except bot.WaypadError as error:
            return error
