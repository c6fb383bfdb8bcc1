"""Starting a function of Waypad's in a second process."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable

APART_FLAGS = 0
"""The `creationflags` that do on Windows what `start_new_session` does elsewhere."""
if sys.platform == "win32":
    APART_FLAGS = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP


def start_apart(function: Callable[[], object], *arguments: str, stderr: int | None = None) -> subprocess.Popen[bytes]:
    """Start a module-level function, with pipes to its standard input and output.

    It is in a session of its own, so neither Ctrl+C nor a closing terminal takes it along.
    """
    program = f"from {function.__module__} import {function.__name__} as main; main()"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
        creationflags=APART_FLAGS,
    )
