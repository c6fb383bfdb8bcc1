"""The app runs once. Starting it again leads to the one that is running, and so to its run."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from bot.app.library import Library, library_path
from bot.app.routes import App
from bot.editor.server import serve_routes
from bot.errors import UsageError
from bot.files import writing
from bot.games.file import games_path

_STARTING_S = 30


def serve(*, port: int, announce: Callable[[str, bool], None]) -> bool:
    """Serve the app until it is stopped, and tell whether a signal did that.

    `announce` is given its address, and whether that is of an app that was running already.
    """
    note = games_path().with_name("app.address")
    lock = FileLock(note.with_suffix(".lock"))
    if address := _running_app(lock, note):
        announce(address, True)
        return False

    def tell(address: str) -> None:
        with writing(note):
            note.touch(0o600)  # the address is the key to the app
            note.write_text(f"{address}\n", "utf-8")
        announce(address, False)

    with contextlib.ExitStack() as stack:
        stack.callback(lock.release)
        with writing(note):
            note.unlink(missing_ok=True)
        stack.callback(note.unlink, missing_ok=True)
        app = App(Library(library_path()))
        serve_routes(app.routes(), app.close, app.controls, port=port, announce=tell)
    return app.controls.signal is not None


def _running_app(lock: FileLock, note: Path) -> str | None:
    """Take the lock, or else return the address of the app that has it."""
    deadline = time.monotonic() + _STARTING_S
    while time.monotonic() < deadline:
        with writing(note):
            note.parent.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(Timeout):
                lock.acquire(timeout=0.2)
                return None
        with contextlib.suppress(OSError):
            if (text := note.read_text("utf-8")).endswith("\n"):
                return text.strip()
    raise UsageError("another `waypad app` is running, but gives no address. End that one, and try again.")
