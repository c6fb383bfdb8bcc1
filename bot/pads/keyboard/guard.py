"""The system leaves a key down when the program that pressed it is killed, so a second process lets it go.

That process waits for a pipe to close, which the system does however this one ends. It is in a session of its own,
so neither Ctrl+C nor a closing terminal takes it along.
"""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Collection

from bot.desktop.finding import connect
from bot.errors import PadError, PadOpenError, describe

_READY, _STAND_DOWN = b"ready", b"stand down"
_STARTING_S = 60


class Guard:
    def __init__(self, keys: Collection[str]) -> None:
        """Return once the other process is ready to let these keys go."""
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import keep_watch; keep_watch()", *keys],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,
                creationflags=flags,
            )
        except OSError as error:
            raise _no_guard(describe(error)) from error
        assert self._process.stdout
        timer = threading.Timer(_STARTING_S, self._process.kill)
        timer.start()
        try:
            with self._process.stdout as words:
                if not any(line.strip() == _READY for line in words):
                    raise _no_guard(f"status {self._process.wait()}")
        except BaseException:
            self._process.kill()
            self.dismiss(has_let_go=True)
            raise
        finally:
            timer.cancel()

    def check(self) -> None:
        if self._process.poll() is not None:
            raise PadError("the process that would let the keys go if Waypad were killed has itself ended. Run again.")

    def dismiss(self, *, has_let_go: bool) -> None:
        """Unless the keys are known to be up, it has a try of its own."""
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as pipe:
            pipe.write(_STAND_DOWN if has_let_go else b"")
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)


def _no_guard(reason: str) -> PadOpenError:
    return PadOpenError(
        f"the process that lets the keys go if Waypad is killed did not start ({reason}). "
        "Allow Python to start programs, or install Waypad again."
    )


def keep_watch() -> None:
    """This is the other process. Its arguments are the keys."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # a service manager sends these to every process at once
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    desktop = connect("keyboard")
    print(_READY.decode(), flush=True)
    if sys.stdin.buffer.read() != _STAND_DOWN:
        for _ in range(2):  # the last press may still have been on its way
            desktop.press(sys.argv[1:], [])
            time.sleep(0.1)
    os._exit(0)  # the run's end waits for this, and there is nothing to tidy
