"""A second process that undoes what a killed run would leave behind, such as a key that is down.

The process waits for a pipe to close, which the system does however this one ends.
"""

from __future__ import annotations

import contextlib
import os
import pkgutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable

from bot.errors import WaypadError, describe
from bot.processes import start_apart

_READY, _STAND_DOWN = b"ready", b"stand down"
_STARTING_S = 60

Prepare = Callable[[list[str]], Callable[[], object]]
"""A module-level function that the process calls as it starts. It returns the clean-up."""


class CleanupProcess:
    def __init__(self, prepare: Prepare, arguments: Iterable[str], duty: str, failure: type[WaypadError]) -> None:
        """Return once the other process has called `prepare(arguments)`.

        `duty` completes "the process that would ...". `failure` is raised if it does not start, or ends early.
        """
        self._name, self._failure = f"the process that would {duty} if Waypad were killed", failure
        try:
            named = f"{prepare.__module__}:{prepare.__name__}"
            self._process = start_apart(keep_watch, named, *arguments, stderr=subprocess.DEVNULL)
        except OSError as error:
            raise self._did_not_start(describe(error)) from error
        assert self._process.stdout
        timer = threading.Timer(_STARTING_S, self._process.kill)
        timer.start()
        try:
            with self._process.stdout as words:
                if not any(line.strip() == _READY for line in words):
                    raise self._did_not_start(f"status {self._process.wait()}")
        except BaseException:
            self._process.kill()
            self.dismiss(has_let_go=True)
            raise
        finally:
            timer.cancel()

    def check(self) -> None:
        if self._process.poll() is not None:
            raise self._failure(f"{self._name} has itself ended. Run again.")

    def dismiss(self, *, has_let_go: bool) -> None:
        """End the process. Unless the run is known to have let go of everything, it does its clean-up first."""
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as pipe:
            pipe.write(_STAND_DOWN if has_let_go else b"")
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)

    def _did_not_start(self, reason: str) -> WaypadError:
        return self._failure(
            f"{self._name} did not start ({reason}). Allow Python to start programs, or install Waypad again."
        )


def keep_watch() -> None:
    """Run as the clean-up process. The command line has the name of a `Prepare`, and then its arguments."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # a service manager sends these to every process at once
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    clean_up = pkgutil.resolve_name(sys.argv[1])(sys.argv[2:])
    print(_READY.decode(), flush=True)
    if sys.stdin.buffer.read() != _STAND_DOWN:
        clean_up()
    os._exit(0)  # the run's end waits for this, and there is nothing to tidy
