"""Waypad on Python for Windows, under Wine. These take minutes, so they run only if CI or WAYPAD_WINE is set.

WAYPAD_WINE=all runs every quick test there, and not only those that meet the operating system.
"""

import os
import re

import pytest

from tests.helpers import write
from tests.rigs import on_request, wine
from tests.rigs.adapter import Simulator, read_polls
from tests.rigs.bench import planned, state_of, trimmed

pytestmark = on_request("Wine")
PYTEST = ["-m", "pytest", "-q", "-rfEs", "-p", "no:cacheprovider"]
CONSOLE_AND_FILES = [
    *(f"tests/player/test_{name}.py" for name in ("log", "signals", "windows_console")),
    *(f"tests/{name}.py" for name in ("cli/test_windows", "test_files", "night/test_journal")),
]
MEET_THE_SYSTEM = [
    *(f"tests/{folder}" for folder in ("capture", "cli", "editor", "games", "pads", "sensors")),
    "tests/night/test_notices.py",
    *(f"tests/recording/test_{name}.py" for name in ("controller", "presses")),
    *(f"tests/test_{name}.py" for name in ("plugins", "watching")),
]


@pytest.fixture
def windows():
    with wine.windows() as machine:
        yield machine


@pytest.mark.parametrize("tests", [CONSOLE_AND_FILES, pytest.param(MEET_THE_SYSTEM, marks=pytest.mark.long)])
def test_the_quick_tests_pass_and_so_do_those_of_the_console(windows, tests):
    if tests is MEET_THE_SYSTEM and os.environ.get("WAYPAD_WINE") == "all":
        tests = ["--ignore", "tests/real"]
    status, printed = windows.python(*PYTEST, *tests)
    assert status == 0, printed
    assert not re.search(r"needs Windows\s*$", printed, re.MULTILINE), printed


def test_the_keyboard_pad_the_screen_sensor_and_the_virtual_pad_work(windows):
    status, printed = windows.python(*PYTEST, "tests/real/under_wine")
    assert (status, "skipped" in printed) == (0, False), printed


def test_the_serial_pad_on_a_com_port_is_exact(windows, tmp_path):
    steps = "[[5, 2], {stick: {left: [1, -1]}, for: 3f}, {tap: cross, for: 1f, gap: 1f, times: 100}]"
    route, log = write(tmp_path, f"stage: {{unit: 50ms, rate: ntsc}}\nsteps: {steps}"), tmp_path / "polls.jsonl"
    with Simulator() as simulator:
        port = windows.prefix / "dosdevices" / "com55"
        port.unlink(missing_ok=True)
        port.symlink_to(simulator.go_live(f"log {log}"))
        try:
            status, printed = windows.python("-m", "bot", "run", wine.windows_path(route), "--pad", "serial:COM55")
        finally:
            port.unlink()
    assert (status, "Warning" in printed) == (0, False), printed
    assert trimmed([state_of(poll) for poll in read_polls(log)]) == planned(route)
