"""Keys typed in the terminal control a run: Space or P pauses and resumes, Q stops, and Enter ends `wait: enter`."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial

from bot.player.controls import Controls

Read = Callable[[], bytes | None]
"""A reader gives what has been typed, without blocking, or None at the end of input."""


@contextlib.contextmanager
def listening(controls: Controls, *, for_keys: bool) -> Iterator[None]:
    """Let the controls read the keyboard during the block.

    With `for_keys`, a terminal is read from the start. Otherwise input is left alone until Enter is awaited.
    Each line of a pipe counts as Enter.
    """
    with contextlib.ExitStack() as undo:

        def listen(*, to_a_pipe: bool) -> None:
            read, terminal = None, False
            with contextlib.suppress(AttributeError, OSError, ValueError):  # there is no standard input at all
                terminal = sys.stdin.isatty()
                if not (terminal or to_a_pipe):
                    return
                read = _reader(sys.stdin.fileno(), terminal, undo)
            controls.listen_for_enter, controls.no_more_keys = lambda: None, read is None
            if read:
                controls.poll, controls.typed_ahead = partial(_poll, controls, read, terminal=terminal), not terminal

        controls.listen_for_enter = partial(listen, to_a_pipe=True)
        if for_keys:
            listen(to_a_pipe=False)
        yield


def _poll(controls: Controls, read: Read, *, terminal: bool) -> None:
    if controls.no_more_keys:
        return
    try:
        typed = read()
    except OSError:
        typed = None
    controls.no_more_keys = typed is None
    for key in (typed or b"").lower():
        if key == ord("\n") or (terminal and key == ord("\r")):
            controls.enters = 1 if terminal else controls.enters + 1
        elif terminal and key in b" p":
            controls.toggle_pause()
        elif terminal and key == ord("q"):
            controls.stop = "the Q key"


if sys.platform == "win32":

    def _reader(descriptor: int, terminal: bool, undo: contextlib.ExitStack) -> Read | None:
        import ctypes
        import msvcrt
        import queue
        import threading

        if terminal:
            # NUL claims to be a terminal too.
            handle, mode = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor)), ctypes.c_uint()
            if not ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(mode)):
                return None

            def read_key() -> bytes:
                key = msvcrt.getch() if msvcrt.kbhit() else b""
                # An arrow or function key has a second byte that looks like a letter. In some code pages, 0xE0 is
                # also a letter of its own, with none.
                if key in (b"\0", b"\xe0") and msvcrt.kbhit():
                    msvcrt.getch()
                return key

            return read_key
        chunks: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()

        def read_chunks() -> None:
            with contextlib.suppress(OSError):
                while chunk := os.read(descriptor, 256):
                    chunks.put(chunk)
            chunks.put(None)

        threading.Thread(target=read_chunks, daemon=True).start()
        return lambda: b"" if chunks.empty() else chunks.get()

else:

    def _reader(descriptor: int, terminal: bool, undo: contextlib.ExitStack) -> Read | None:
        import select
        import termios
        import tty

        def in_front() -> bool:
            """Tell whether this job is in front. The system freezes a background job that touches its terminal."""
            try:
                return os.tcgetpgrp(descriptor) == os.getpgrp()
            except OSError:  # not this process's controlling terminal, so there is no such rule
                return True

        def restore(settings: list[int]) -> None:
            with contextlib.suppress(termios.error):  # the terminal may have gone
                termios.tcsetattr(descriptor, termios.TCSANOW, settings)  # type: ignore[arg-type, unused-ignore]

        def read() -> bytes | None:
            if select.select([descriptor], [], [], 0)[0] and (not terminal or in_front()):
                return os.read(descriptor, 256) or None
            return b""

        if terminal and in_front():
            undo.callback(restore, termios.tcgetattr(descriptor))
            tty.setcbreak(descriptor)
        return read
