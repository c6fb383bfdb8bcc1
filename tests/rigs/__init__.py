"""Rigs: the real things that tests run against, and what they share."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
IN_GUEST = "WAYPAD_GUEST" in os.environ


def unavailable(reason):
    """A rig cannot start. That skips the test on a user's machine, and fails it in CI."""
    if os.environ.get("CI"):
        pytest.fail(f"{reason} (CI is set, so every rig must run)", pytrace=False)
    pytest.skip(reason)


def on_request(name):
    """Mark the tests of a rig that downloads a lot. They run only in CI or if WAYPAD_NAME is set, and in one worker."""
    variable = f"WAYPAD_{name.upper()}"
    is_wanted = os.environ.get("CI") or os.environ.get(variable)
    return [pytest.mark.skipif(not is_wanted, reason=f"set {variable}=1 for {name}"), pytest.mark.xdist_group(name)]


def run(*command, **options):
    """Run a command that must succeed. A failure shows all that it printed."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=900, **options)
    if done.returncode:
        raise CommandError(f"{' '.join(map(str, command))} gave status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


class CommandError(Exception):
    pass


def run_folder(tmp_path_factory):
    """A temporary folder that all of this run's xdist workers share."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@contextlib.contextmanager
def locked(path):
    """Let one process at a time into the block. For the rigs that need Linux."""
    if sys.platform != "linux":
        unavailable("this rig needs Linux")
    import fcntl

    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
