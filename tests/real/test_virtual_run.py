"""The installed `waypad` command, from a file to the events of a real kernel device."""

import contextlib
import itertools
import json
import os
import signal
import subprocess

import pytest

from bot.gamepad import NEUTRAL, Button, PadState
from tests.rigs import ROOT, evdev, run

pytestmark = pytest.mark.guest


@pytest.fixture
def waypad():
    """The command, installed from a wheel before the guest booted."""
    return os.environ["WAYPAD_COMMAND"]


@contextlib.contextmanager
def playing(waypad, file, folder):
    with subprocess.Popen([waypad, "run", file, "--pad", "virtual"], cwd=folder, stdin=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def as_a_dualshock_shows_it(hold):
    left, right = (tuple(round(tilt * 127) / 127 for tilt in hold["sticks"][side]) for side in ("left", "right"))
    return PadState(frozenset(map(Button, hold["buttons"])), left, right)


def test_a_route_reaches_the_kernel_as_planned(waypad, tmp_path):
    file = ROOT / "sequences/first-steps.yaml"
    holds = json.loads(run(waypad, "plan", file, "--json", cwd=tmp_path).stdout)["holds"]
    planned = [state for state, _ in itertools.groupby([NEUTRAL, *map(as_a_dualshock_shows_it, holds), NEUTRAL])]
    with playing(waypad, file, tmp_path) as process:
        seen = [NEUTRAL, *evdev.states(process)]
        assert process.wait() == 0
    assert len(planned) > 3
    assert seen == planned


def test_sigterm_in_mid_hold_releases_everything(waypad, tmp_path):
    # The kernel lifts keys by itself when a device goes, but only Waypad can centre a D-pad, trigger or stick.
    held = PadState(frozenset({Button.UP, Button.CROSS, Button.R2}), left=(1, 0))
    file = tmp_path / "long.yaml"
    file.write_text("steps:\n  - press: [up, cross, r2]\n  - stick: {left: [1, 0]}\n  - wait: 2min\n  - tap: start\n")
    seen = []
    with playing(waypad, file, tmp_path) as process:
        for state in evdev.states(process):
            seen.append(state)
            if state == held:
                process.send_signal(signal.SIGTERM)
        assert process.wait() > 0
    assert seen[-2:] == [held, NEUTRAL]
