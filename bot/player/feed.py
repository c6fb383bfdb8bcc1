"""The feed brings the planner's messages to the player, and takes readings back to it."""

from __future__ import annotations

import threading
from collections import deque
from queue import SimpleQueue

from bot.planner.readings import Reading
from bot.planner.records import Message, PlannedHold, ReadingWanted
from bot.planner.scheduler import Planning
from bot.player.clock import Bell

_MOST_MESSAGES = 1024
_HEAD_START_MS = 10_000
_NAP_MS = 50


class Feed:
    """The planner runs ahead in a thread of its own, in bounded memory, until it needs a reading.

    With `threaded` off it runs whenever a message is wanted, which suits holds that are already planned.
    """

    def __init__(self, messages: Planning[None], *, threaded: bool) -> None:
        self._messages = messages
        self._ready: deque[Message | BaseException | None] = deque()  # None is the end
        self._answers: SimpleQueue[Reading | None] = SimpleQueue()
        self._news, self._room = Bell(), Bell()
        self._threaded, self._closed = threaded, False
        self.is_ahead = not threaded
        """Whether the planner has had its head start."""
        if threaded:
            threading.Thread(target=self._work, name="waypad planner", daemon=True).start()

    def wait(self, ms: float) -> bool:
        """Wait at most this long for a message, and tell whether there is one."""
        if not self._ready and not self._threaded:
            self._plan(None if self._answers.empty() else self._answers.get())
        elif not self._ready and ms > 0:
            self._room.ring()
            self._news.wait(ms)
        return bool(self._ready)

    def peek(self) -> Message | BaseException | None:
        return self._ready[0]

    def take(self) -> Message | None:
        """Give the message that `wait` found, or None at the end. A failure of the planner is raised here."""
        if isinstance(message := self._ready.popleft(), BaseException):
            raise message
        return message

    def answer(self, reading: Reading) -> None:
        self._answers.put(reading)

    def close(self) -> None:
        self._closed = True
        self._answers.put(None)
        self._room.ring()

    def _plan(self, answer: Reading | None) -> Message | None:
        try:
            message = self._messages.send(answer)
        except StopIteration:
            self._ready.append(None)
            return None
        except BaseException as error:
            self._ready.append(error)
            return None
        self._ready.append(message)
        return message

    def _work(self) -> None:
        answer = None
        while not self._closed and (message := self._plan(answer)):
            self._news.ring()
            is_request, is_full = isinstance(message, ReadingWanted), len(self._ready) >= _MOST_MESSAGES
            if is_request or is_full or (isinstance(message, PlannedHold) and message.end_ms >= _HEAD_START_MS):
                self.is_ahead = True
            answer = self._answers.get() if is_request else None
            while len(self._ready) >= _MOST_MESSAGES and not self._closed:
                self._room.wait(_NAP_MS)
        self.is_ahead = True
        self._news.ring()
