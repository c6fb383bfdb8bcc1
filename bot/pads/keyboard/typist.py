"""The typist presses keys on a thread of its own, since any call to the desktop can hang.

It looks at the focus with each press, and every few milliseconds in between. Once the focus has gone with keys
down, it lets them go, and presses nothing until the player has answered with a state that has no keys. So even a loss
that is over before the player looks ends in a pause, and the plan never runs on with the keys up.

A press that finds the focus gone is handed back to the player, which pauses and sends it again. On a busy machine the
player may have stopped waiting by then. The press is then owed, and is made at its own length before the pause ends.
"""

from __future__ import annotations

import contextlib
import queue
import threading
import time
from collections import deque
from dataclasses import dataclass, field

from bot.desktop.interface import Desktop, DesktopError
from bot.devices import HeldUpError
from bot.errors import PadError, PadOpenError, describe
from bot.formatting import plural
from bot.pads.keyboard.focus import GameFocus

_GLANCE_S = 0.01
_ANSWER_S = 0.01  # the player waits no longer than this to hear that its keys are down
_LATE_S = 0.02
_SEEN_S = 0.025
_HUNG_S = 5.0
_LAST_WORDS_S = 2.0
_REPAYING = "Paused, to make a press that the game missed."
_HUNG = "the desktop has stopped answering, so keys may be down. Once it is back, run `waypad release --pad keyboard`."


@dataclass
class Tally:
    """Counts of the presses that did not go as planned."""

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
    claim: threading.Lock = field(default_factory=threading.Lock)
    """The player takes this as it stops waiting, and the typist as it hands the order back. Only one can."""


class Typist:
    def __init__(self, desktop: Desktop, focus: GameFocus, tally: Tally) -> None:
        self._desktop, self._focus, self._tally = desktop, focus, tally
        self._orders: queue.SimpleQueue[_Order | None] = queue.SimpleQueue()
        self._down: frozenset[str] = frozenset()
        self._away: str | None = None
        self._dropped: str | None = None
        """The player takes keys to be down, and for this reason they are not."""
        self._has_sought = self._was_cut = False
        self._error: PadError | None = None
        self._owed: deque[tuple[frozenset[str], float]] = deque()
        """States that have yet to be shown, each with the time when it came. One with no keys ends a run of them."""
        self._repaid_until: float | None = None
        """The first of those is being shown until this time."""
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
        return self._why_not()

    def _why_not(self) -> str | None:
        return self._away or self._dropped or (_REPAYING if self._owed else None)

    def show(self, keys: frozenset[str]) -> None:
        if keys:
            self.held_up()
        elif self._error:
            return  # they are let go as the thread ends
        order = self._give(keys, _ANSWER_S)
        if not order.claim.acquire(blocking=False):
            raise HeldUpError(order.refusal)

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
        self._tally.lost += sum(bool(keys) for keys, _ in self._owed)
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
                    self._repay()
                else:
                    self._carry_out(order)
                    order.done.set()
                    self._look()
        except Exception as error:
            kind = PadOpenError if order and order.keys is None and not order.done.is_set() else PadError
            failure = kind(describe(error), is_game_lost=isinstance(error, PadError) and error.is_game_lost)
            failure.__cause__, self._error = error, failure
        with contextlib.suppress(DesktopError), contextlib.closing(self._desktop):
            if order:
                order.done.set()
            self._has_let_go = self._press(frozenset())

    def _look(self) -> None:
        self._away = self._focus.away()
        if self._away and self._down:
            if not self._was_cut:
                self._dropped, self._was_cut = None if self._repaid_until else self._away, True
            self._press(frozenset())  # a locked screen refuses this, so it is tried at each look
        elif self._was_cut and not self._away:  # a loss that ends the run, as by the stop key, spoils no press
            self._tally.cut, self._was_cut = self._tally.cut + 1, False

    def _carry_out(self, order: _Order) -> None:
        if order.keys is None:
            self._focus.seek()
            self._look()
            return
        if self._last_done_at - self._last_given_at > _ANSWER_S:  # catching up must not squeeze a press to nothing
            least_s = min(_SEEN_S, 0.75 * (order.given_at - self._last_given_at))
            time.sleep(max(0, self._last_done_at + least_s - time.perf_counter()))
        if order.keys and (self._why_not() or not self._press(order.keys)):
            self._look()
            order.refusal = self._dropped = self._why_not()
            if not order.claim.acquire(blocking=False):
                self._owed.append((order.keys, order.given_at))
            return
        if not order.keys and not self._owed:
            self._press(order.keys)
        elif not order.keys and self._owed[-1][0]:
            self._owed.append((order.keys, order.given_at))
        self._dropped, self._last_given_at, self._last_done_at = None, order.given_at, time.perf_counter()
        self._tally.late += self._last_done_at - order.given_at > _LATE_S

    def _repay(self) -> None:
        owed, now = self._owed, time.perf_counter()
        if self._repaid_until and now >= self._repaid_until:
            self._repaid_until = None
            owed.popleft()
        if owed and not owed[-1][0] and not (self._away or self._repaid_until):
            keys, given_at = owed[0]
            if self._press(keys):
                self._repaid_until = time.perf_counter() + (owed[1][1] - given_at if keys else _SEEN_S)

    def _press(self, keys: frozenset[str]) -> bool:
        """Tell whether these keys, and no others, are down now."""
        before = self._down
        up, down = sorted(before - keys), sorted(keys - before)
        self._down = before | keys  # a call that fails may have done half of its work
        if (up or down) and not self._focus.press(up, down):
            self._down = before
            return False
        self._down = keys
        return True
