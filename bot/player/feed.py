"""Keeps the planner of an endless sequence ahead of the player, in a thread of its own and in bounded memory."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterable, Iterator

from bot.errors import WaypadError
from bot.gamepad import NEUTRAL
from bot.planner.records import PlannedHold
from bot.player.run import Run

_MOST_HOLDS = 1024
_HEAD_START_MS = 10_000
_NAP_S = 0.05
_GLANCE_S = 0.005
_PATIENCE_S = 2


class Feed:
    def __init__(self, holds: Iterable[PlannedHold], run: Run) -> None:
        self._run = run
        self._ready: deque[PlannedHold] = deque()
        self._planned_ms = 0.0
        self._error: BaseException | None = None
        self._wanted = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._produce, args=(holds,), name="waypad planner", daemon=True)
        self._thread.start()

    def _produce(self, holds: Iterable[PlannedHold]) -> None:
        try:
            for hold in holds:
                self._ready.append(hold)
                self._planned_ms = hold.at_ms + hold.ms
                while len(self._ready) >= _MOST_HOLDS and not self._closed:
                    self._wanted.wait(_NAP_S)
                    self._wanted.clear()
                if self._closed:
                    return
        except BaseException as error:
            self._error = error

    def get_ahead(self) -> None:
        while self._thread.is_alive() and len(self._ready) < _MOST_HOLDS and self._planned_ms < _HEAD_START_MS:
            self._run.check_stop()
            self._thread.join(_GLANCE_S)

    def __iter__(self) -> Iterator[PlannedHold]:
        starved = 0
        while self._thread.is_alive() or self._ready:
            if self._ready:
                starved = 0
                yield self._ready.popleft()
                continue
            self._run.check_stop()
            self._wanted.set()
            self._thread.join(_GLANCE_S)
            starved += 1
            if starved * _GLANCE_S > _PATIENCE_S and self._run.state not in (None, NEUTRAL):
                raise WaypadError("planning fell 2 s behind the run with buttons down. Make the hooks do less work.")
        if self._error:
            raise self._error

    def close(self) -> None:
        self._closed = True
        self._wanted.set()
