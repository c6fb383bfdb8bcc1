"""The typist presses keys on a thread of its own, since any call to the desktop can hang.

It looks at the focus just before each press, and every few milliseconds in between. Once the focus has gone with keys
down, it lets them go, and presses nothing until the player has answered with a state that has no keys. So even a loss
that is over before the player looks ends in a pause, and the plan never runs on with the keys up.
"""

from __future__ import annotations

import contextlib
import queue
import threading
import time
from dataclasses import dataclass, field

from bot.desktop.interface import Desktop, DesktopError
from bot.devices import HeldUpError
from bot.errors import PadError, PadOpenError, describe
from bot.formatting import plural
from bot.pads.keyboard.game_window import GameWindow

_GLANCE_S = 0.01
_ANSWER_S = 0.01  # the player waits no longer than this to hear that its keys are down
_LATE_S = 0.02
_SEEN_S = 0.025
_HUNG_S = 5.0
_LAST_WORDS_S = 2.0
_HUNG = "the desktop has stopped answering, so keys may be down. Once it is back, run `waypad release --pad keyboard`."


@dataclass
class Tally:
    """These are the presses that did not go as planned."""

    cut: int = 0
    lost: int = 0
    late: int = 0

    def notes(self) -> list[str]:
        remarks = {
            "the game lost the focus {} with keys down, so a press may have been cut short or repeated": self.cut,
            "the focus went {} as keys were on their way, so the game never got them": self.lost,
            f"keys reached the desktop over {_LATE_S * 1000:.0f} ms late {{}}. Close other programs": self.late,
        }
        return [f"Warning: {text.format(plural(count, 'time'))}." for text, count in remarks.items() if count]


@dataclass
class _Order:
    keys: frozenset[str] | None
    """None asks for the game's window to be found."""
    given_at: float = field(default_factory=time.perf_counter)
    done: threading.Event = field(default_factory=threading.Event)
    refusal: str | None = None


class Typist:
    def __init__(self, desktop: Desktop, window: GameWindow, tally: Tally) -> None:
        self._desktop, self._window, self._tally = desktop, window, tally
        self._orders: queue.SimpleQueue[_Order | None] = queue.SimpleQueue()
        self._down: frozenset[str] = frozenset()
        self._away: str | None = None
        self._dropped: str | None = None
        """The player takes keys to be down, and for this reason they are not."""
        self._has_sought = False
        self._error: PadError | None = None
        self._refused = self._handed_back = 0
        self._last_given_at = self._last_done_at = self._unanswered_s = 0.0
        self._checked_at = time.perf_counter()
        self._has_let_go = False
        self._thread = threading.Thread(target=self._work, name="waypad keyboard", daemon=True)
        self._thread.start()

    # The player's thread

    def held_up(self) -> str | None:
        if not self._has_sought:  # the run's clock has not started yet
            self._has_sought = True
            self._give(None, _HUNG_S)
        self.check()
        return self._away or self._dropped

    def show(self, keys: frozenset[str]) -> None:
        if keys:
            self.held_up()
        elif self._error:
            return  # they are let go as the thread ends
        if refusal := self._give(keys, _ANSWER_S).refusal:
            self._handed_back += 1
            raise HeldUpError(refusal)

    def _give(self, keys: frozenset[str] | None, patience_s: float) -> _Order:
        self._orders.put(order := _Order(keys))
        order.done.wait(patience_s)
        return order

    def check(self) -> None:
        if self._error:
            raise self._error
        now = time.perf_counter()
        self._unanswered_s += min(now - self._checked_at, 0.1)  # a stall of the whole host counts for little
        self._checked_at = now
        if self._unanswered_s > _HUNG_S:
            raise PadError(_HUNG)

    def finish(self) -> bool:
        """Carry out what has been given, let go of every key, and tell whether that is known to have worked."""
        self._orders.put(None)
        self._thread.join(_LAST_WORDS_S)
        self._tally.lost += self._refused - self._handed_back
        return self._has_let_go

    # Its own thread

    def _work(self) -> None:
        order = None
        try:
            while True:
                self._unanswered_s = 0
                try:
                    if not (order := self._orders.get(timeout=_GLANCE_S)):
                        break
                except queue.Empty:
                    self._look()
                else:
                    self._carry_out(order)
                    order.done.set()
        except Exception as error:
            kind = PadOpenError if order and order.keys is None and not order.done.is_set() else PadError
            self._error = kind(describe(error))
        with contextlib.suppress(DesktopError), contextlib.closing(self._desktop):
            if order:
                order.done.set()
            self._press(frozenset())
            self._has_let_go = True

    def _look(self) -> None:
        self._away = self._window.away()
        if self._away and self._down:
            self._dropped = self._away
            self._tally.cut += 1
            self._press(frozenset())

    def _carry_out(self, order: _Order) -> None:
        if order.keys is None:
            self._window.seek()
            self._look()
            return
        if self._last_done_at - self._last_given_at > _ANSWER_S:  # catching up must not squeeze a press to nothing
            least_s = min(_SEEN_S, 0.75 * (order.given_at - self._last_given_at))
            time.sleep(max(0, self._last_done_at + least_s - time.perf_counter()))
        if order.keys:
            self._look()
            if refusal := self._away or self._dropped:
                self._refused += 1
                order.refusal = self._dropped = refusal
                return
        self._press(order.keys)
        self._dropped, self._last_given_at, self._last_done_at = None, order.given_at, time.perf_counter()
        self._tally.late += self._last_done_at - order.given_at > _LATE_S

    def _press(self, keys: frozenset[str]) -> None:
        if (before := self._down) != keys:
            self._down = before | keys  # a call that fails may have done half of its work
            self._desktop.press(sorted(before - keys), sorted(keys - before))
            self._down = keys
