"""Waiting for a deadline: sleep most of the way, then spin."""

from __future__ import annotations

import contextlib
import gc
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Protocol

_LONGEST_SLEEP_MS = 25  # the most that a request to stop or pause can go unnoticed
_SPIN_MS = 0.6
_LONGEST_SPIN_MS = 20


class Clock(Protocol):
    def now_ms(self) -> float: ...

    def sleep_ms(self, ms: float) -> None: ...


class WallClock:
    def now_ms(self) -> float:
        return time.perf_counter() * 1000  # time.monotonic ticks only every 15.6 ms on Windows before Python 3.13

    def sleep_ms(self, ms: float) -> None:
        time.sleep(ms / 1000)


class Recent:
    """The last few measurements of a delay. A rank among them ignores the odd stall."""

    def __init__(self) -> None:
        self._values: deque[float] = deque(maxlen=16)
        self.add = self._values.append

    def usual_most(self) -> float:
        """The value that three in four stay within."""
        return sorted(self._values)[(len(self._values) - 1) * 3 // 4] if len(self._values) > 1 else 0


class Waiter:
    """Spins for a little longer than this machine's sleeps usually overshoot."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._overshoot = Recent()

    def until(self, deadline: float, awake: Callable[[float], bool]) -> bool:
        """Wait, calling `awake` with the time left before each sleep. Gives False as soon as that gives True."""
        clock = self._clock
        spin = min(_LONGEST_SPIN_MS, _SPIN_MS + 1.5 * self._overshoot.usual_most())
        slept = False
        while (left := deadline - clock.now_ms()) > spin:
            if awake(left):
                return False
            before = clock.now_ms()
            nap = min(_LONGEST_SLEEP_MS, deadline - spin - before)
            if nap > 0:
                clock.sleep_ms(nap)
                self._overshoot.add(clock.now_ms() - before - nap)
                slept = True
        if not slept:
            self._overshoot.add(0)  # or a spin that has grown longer than the holds would never shrink again
        while clock.now_ms() < deadline:
            pass
        return True


@contextlib.contextmanager
def undisturbed(*, realtime: bool) -> Iterator[None]:
    """Keep the interpreter and the scheduler from delaying this thread."""
    with contextlib.ExitStack() as undo:
        if not gc.get_freeze_count():
            gc.freeze()  # a full collection over a large plan takes up to a second
            undo.callback(gc.unfreeze)
        undo.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(0.0002)  # how long another thread may keep the interpreter from this one
        if realtime:
            _raise_priority(undo)
        yield


def _raise_priority(undo: contextlib.ExitStack) -> None:
    """Where the system allows it."""
    if sys.platform == "linux":
        try:
            before = os.sched_getscheduler(0), os.sched_getparam(0)
            os.sched_setscheduler(0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(1))
        except OSError:
            return
        # Without privilege, Linux refuses to clear the flag that keeps new threads at normal priority.
        undo.callback(os.sched_setscheduler, 0, before[0] | os.SCHED_RESET_ON_FORK, before[1])
    elif sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32
        this_thread, time_critical = ctypes.c_void_p(-2), 15
        undo.callback(kernel.SetThreadPriority, this_thread, kernel.GetThreadPriority(this_thread))
        kernel.SetThreadPriority(this_thread, time_critical)
