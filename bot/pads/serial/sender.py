"""The sender keeps the link busy from a thread of its own, so that the player never waits for USB and the adapter
never goes without news.

Requests leave in the order in which they were posted. Entries wait for room in the adapter's queue, which is the
link's flow control. With nothing to send, the sender asks for the status.
"""

from __future__ import annotations

import itertools
import threading
from collections import deque

from bot.errors import PadError
from bot.pads.serial.frames import ENTRIES_PER_FRAME, Kind, Phase, Request, Status
from bot.pads.serial.ledger import Ledger
from bot.pads.serial.link import Link

_STATUS_EVERY_S = 0.008
_HEAD_START = 120  # polls in the adapter's queue before it starts, unless the queue is full or complete sooner
_FAULTS: dict[int, str] = {
    Phase.FRESH: "the adapter restarted, and let go of everything. Check its power and its USB cable.",
    Phase.UNDERRUN: "the adapter's queue ran dry (an underrun), so it let go of everything. "
    "Close busy programs, and check the USB cable.",
    Phase.ABANDONED: "the adapter heard nothing for 200 ms, so it let go of everything. "
    "Keep the computer from sleeping, close busy programs, and check the USB cable.",
}


class Sender:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.error: PadError | None = None
        self._paused = False
        self._lock = threading.Lock()
        self._outbox: deque[Request] = deque()
        self._in_flight: Request | None = None
        self._waiting_polls = 0  # in the adapter's queue, and not yet started
        self._complete = False
        self._starts_early = False
        self._closing = False
        self._news = threading.Event()
        status = link.exchange(Kind.STATUS)
        assert status
        self.status: Status = status
        self.ledger = Ledger(status)
        self._thread = threading.Thread(target=self._work, name="waypad link", daemon=True)
        self._thread.start()

    def post(self, request: Request) -> None:
        with self._lock:
            if request.kind is Kind.STATE:  # it empties the adapter's queue, so it need not wait behind entries
                self._outbox = deque(other for other in self._outbox if other.kind not in (Kind.QUEUE, Kind.END))
            if request.kind in (Kind.STATE, Kind.END):
                self._starts_early = False
            self._outbox.append(request)
        self._news.set()

    def pause(self, paused: bool) -> None:
        self._paused = paused
        self._news.set()

    def start_early(self) -> None:
        """Start the queue once what has been posted is in it, with no head start."""
        self._starts_early = True
        self._news.set()

    @property
    def backlog(self) -> int:
        """Count the requests that have not been answered yet."""
        with self._lock:
            return len(self._outbox) + bool(self._in_flight)

    @property
    def states_lost(self) -> int:
        """Count the states that were posted, and that a failure kept from being answered."""
        with self._lock:
            unanswered = [self._in_flight, *self._outbox] if self.error else []
        return sum(request.kind is Kind.STATE for request in unanswered if request)

    @property
    def is_idle(self) -> bool:
        """Tell whether all that was posted has been delivered, and the queue has been played out."""
        with self._lock:
            busy = self._outbox or self._in_flight or self._waiting_polls
            return not busy and self.status.phase == Phase.DIRECT

    def close(self) -> None:
        """Deliver the states that have been posted, and stop."""
        self._closing = True
        self._news.set()
        self._thread.join()

    def _work(self) -> None:
        try:
            while (request := self._next()) or not self._closing:
                if request or not self._news.wait(_STATUS_EVERY_S):
                    self._send(request or Request(Kind.STATUS))
        except PadError as error:
            self.error = error

    def _next(self) -> Request | None:
        with self._lock:
            self._news.clear()
            self._in_flight = self._choose()
            return self._in_flight

    def _choose(self) -> Request | None:
        phase, free, outbox = self.status.phase, self.status.free, self._outbox
        if outbox and outbox[0].kind is not Kind.QUEUE:
            return outbox.popleft()
        if self._closing:
            return None
        if phase == Phase.RUNNING and self._paused:
            return Request(Kind.PAUSE)
        if outbox and free:
            first = itertools.islice(outbox, min(free, ENTRIES_PER_FRAME))
            entries = list(itertools.takewhile(lambda request: request.kind is Kind.QUEUE, first))
            body = b"".join(outbox.popleft().body + entry.polls.to_bytes(2, "little") for entry in entries)
            return Request(Kind.QUEUE, body, sum(entry.polls for entry in entries), entries=tuple(entries))
        is_enough = self._complete or self._starts_early or not free or self._waiting_polls >= _HEAD_START
        ready = self._waiting_polls and is_enough
        if not self._paused and (phase == Phase.PAUSED or (phase == Phase.DIRECT and ready)):
            return Request(Kind.START)
        return None

    def _send(self, request: Request) -> None:
        kind = request.kind
        status = self.link.exchange(kind, request.body, lambda: kind is Kind.STATUS and self._state_is_waiting())
        if status is None:
            return
        self.ledger.note(request, status)
        self.status = status
        if status.phase in _FAULTS:
            raise PadError(_FAULTS[status.phase])
        if status.refused and kind not in (Kind.ANALOG, Kind.PAUSE):  # the queue may have just ended
            raise PadError(f"the adapter refused a {kind.name} request. Flash the firmware that came with this Waypad.")
        if kind is Kind.STATE or status.phase != Phase.DIRECT:
            self._waiting_polls, self._complete = 0, False
        else:
            self._waiting_polls += request.polls
            self._complete = self._complete or (kind is Kind.END and bool(self._waiting_polls))

    def _state_is_waiting(self) -> bool:
        with self._lock:
            return bool(self._outbox) and self._outbox[0].kind is Kind.STATE
