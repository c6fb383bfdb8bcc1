"""An adapter and its console on a fake clock. It keeps the rules of the firmware's queue, which tests/real checks."""

from collections import deque

from bot.errors import PadError
from tests.helpers import NEUTRAL, NTSC_FRAME_MS, FakeClock


class Adapter:
    def __init__(self, clock=None):
        self.clock = clock or FakeClock(tick_ms=0.05)
        self.polls = []
        """The console has read these states."""
        self.pauses = []
        """So many polls had been taken when each pause began and ended."""
        self._direct, self._queue, self._rest = NEUTRAL, deque(), None
        self._running = self._paused = self._ran_dry = False

    def _catch_up(self):
        while (len(self.polls) + 0.5) * NTSC_FRAME_MS < self.clock.elapsed:
            self._ran_dry |= self._running and not self._queue
            if self._paused or self._ran_dry:
                self.polls.append(NEUTRAL)
            else:
                self.polls.append(self._queue.popleft() if self._running else self._direct)
                self._end_if_played()

    def _end_if_played(self):
        if self._rest is not None and not self._queue:
            self._direct, self._rest, self._running = self._rest, None, False

    def check(self):
        self._catch_up()
        if self._ran_dry:
            raise PadError("the queue ran dry")

    def send(self, state):
        self._catch_up()
        self._queue.clear()
        self._direct, self._rest, self._running = state, None, False

    def queue(self, state, polls):
        self.check()
        assert self._rest is None, "the firmware refuses entries after END"
        self._queue.extend([state] * polls)
        self._running |= len(self._queue) >= 120

    def start_queue(self):
        self._catch_up()
        self._running = bool(self._queue)

    def end_queue(self, rest):
        self.start_queue()
        self._rest = rest
        self._end_if_played()

    def polls_left(self):
        self.check()
        return len(self._queue)

    def drain(self):
        while self.polls_left():
            self.clock.advance(1)

    def pause(self, paused):
        self._catch_up()
        self._paused = paused
        self.pauses.append(len(self.polls))

    def close(self):
        self.clock.advance(50)
        self._catch_up()

    @property
    def seen(self):
        """These are the polls from the first press to the last, without those of pauses."""
        polls = list(self.polls)
        for start, end in reversed(list(zip(self.pauses[::2], self.pauses[1::2], strict=True))):
            del polls[start:end]
        busy = [index for index, state in enumerate(polls) if state != NEUTRAL]
        return polls[busy[0] : busy[-1] + 1] if busy else []
