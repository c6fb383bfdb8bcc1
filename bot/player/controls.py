"""Requests to stop, pause and go on: from signals, the keyboard, a closing console or another thread.

A request only sets a flag, which the player reads between sleeps. Nothing is raised into the middle of a press or of
the final release.
"""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from types import FrameType

_STOPPING = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")


class Controls:
    def __init__(self) -> None:
        self.stop: str | None = None
        """Why the run should stop."""
        self.signal: int | None = None
        self.paused = False
        self.enters = 0
        """Presses of Enter that no wait has used yet."""
        self.typed_ahead = False
        """Whether an Enter that came before its wait counts. It does from a pipe, and not from a person."""
        self.no_more_keys = False
        self._blocking = False
        self.releasing = False
        self.released = threading.Event()
        self.poll: Callable[[], None] = lambda: None
        """Reads the keyboard without blocking."""

    def on_signal(self, number: int, frame: FrameType | None) -> None:
        stuck = (self._blocking or self.signal is not None) and not self.releasing
        self.signal, self.stop = number, signal.Signals(number).name
        if stuck:  # in a pad's call that blocks, or one that kept the first request from being answered
            self._blocking = False
            raise KeyboardInterrupt

    @contextlib.contextmanager
    def interruptible(self) -> Iterator[None]:
        """Round a call that may block for long. A signal raises KeyboardInterrupt in it."""
        self._blocking = True
        try:
            yield
        finally:
            self._blocking = False

    def toggle_pause(self, *_: object) -> None:
        self.paused = not self.paused


@contextlib.contextmanager
def catching_signals(controls: Controls, release: Callable[[], None]) -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            # Ctrl+Z would freeze the process with its buttons down, so it pauses instead.
            handlers = dict.fromkeys(_STOPPING, controls.on_signal) | {"SIGTSTP": controls.toggle_pause}
            for name, handler in handlers.items():
                number = getattr(signal, name, None)
                if number is None or (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):  # nohup
                    continue
                undo.callback(signal.signal, number, signal.signal(number, handler) or signal.SIG_DFL)
        if sys.platform == "win32":
            import ctypes

            routine = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(lambda e: on_console_event(e, controls, release))
            ctypes.windll.kernel32.SetConsoleCtrlHandler(routine, True)
            undo.callback(ctypes.windll.kernel32.SetConsoleCtrlHandler, routine, False)
        yield


def on_console_event(event: int, controls: Controls, release: Callable[[], None], patience: float = 2) -> bool:
    """Windows calls this on a new thread, and ends the process as soon as it returns."""
    if event < 2:  # Ctrl+C and Ctrl+Break arrive as signals
        return False
    controls.stop = "the console closing"
    if not controls.released.wait(patience):
        release()
    return True
