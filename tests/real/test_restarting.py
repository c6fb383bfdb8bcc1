"""Real games are killed and frozen in the middle of a loop, and the run starts them again and goes on counting."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.helpers import waypad, write
from tests.night.server import SECRET, serving
from tests.rigs import retroarch
from tests.rigs.adapter import wait_for
from tests.rigs.flare_laps import running_laps

pytestmark = pytest.mark.slow


def test_flare_is_killed_and_then_frozen_and_the_laps_are_true(tmp_path):
    with serving() as server, running_laps(tmp_path, server.address, "--set", "goal=3", frozen="6s") as laps:
        assert laps.await_a_lap(90), laps.said()
        (first := laps.game()).kill()
        assert (tmp_path / ".config/flare/flare_lock").exists()
        assert laps.await_a_lap(90), laps.said()
        (second := laps.game()).suspend()
        assert (laps.run.wait(120), laps.counted(), laps.paid()) == (0, 3, 3), laps.said()
        assert (laps.screen.keys_down(), first.is_running(), second.is_running()) == (set(), False, False)
    crash, freeze, end = server.taken
    assert ("number 1" in crash and "signal 9" in crash, "number 2" in freeze and "frozen" in freeze) == (True, True)
    assert "It restarted the game 2 times." in end
    assert "The replay has the presses of the run" in laps.replay()
    kept = laps.said() + "".join(server.taken) + (laps.journal / "report.html").read_text() + str(laps.summary())
    assert ("Restarts of the game" in kept, SECRET in kept, "--no-audio" in kept) == (True, False, False)


TAPS = f"""
    stage: {{rate: ntsc, memory: {{presses: {{address: {retroarch.PRESSES}, type: u16}}}}}}
    vars: {{laps: 0, before: 0}}
    steps:
      - repeat: 30
        steps:
          - try:
              - set: {{before: $presses}}
              - {{tap: cross, for: 4f, gap: 8f}}
              - until: presses == before + 1
            retries: 1
            else: [{{restart: game}}]
          - add: laps
      - press: square
      - wait: 10f
      - restart: game
      - tap: cross
      - wait: 10f
"""


def test_retroarch_is_started_killed_and_frozen_and_its_sockets_are_found_again(tmp_path):
    route, journal, games = write(tmp_path, TAPS), tmp_path / "night", []
    command = [sys.executable, "-m", "bot", "run", route, "--game", "mirror", "--journal", journal]

    def after_laps(count):
        """Return the game, once the run has counted so many laps."""
        summary = journal / "journal.json"
        wait_for(lambda: summary.exists() and int(json.loads(summary.read_text())["variables"]["laps"]) >= count)
        games.extend(child for child in psutil.Process(run.pid).children() if child.name() == "retroarch")
        return games[-1]

    with retroarch.mirror_to_start() as (launch, game), contextlib.ExitStack() as stack:
        entry = {"pad": "retroarch", "sensor": "retroarch", "launch": launch, "settle": "200ms"}
        write(tmp_path, json.dumps({"mirror": entry}, indent=1), "games.yaml")
        env = {"PATH": os.environ["PATH"], "PYTHONPATH": os.pathsep.join(sys.path)}
        env |= dict.fromkeys(["HOME", "WAYPAD_HOME"], str(tmp_path))
        run = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        stack.callback(run.kill)
        stack.callback(_end_what_was_started, tmp_path)
        after_laps(3).kill()
        after_laps(15).send_signal(signal.SIGSTOP)
        said = run.communicate(timeout=90)[1]
        assert (run.returncode, "laps = 30" in said, "restarted the game 3 times" in said) == (0, True, True), said
        assert [each.is_running() for each in games] == [False, False]
        assert (game.peek(retroarch.PRESSES, 2), game.seen().buttons) == (b"\1\0", frozenset())
    assert "The replay has the presses of the run" in waypad("plan", route, "--replay", journal).err


def _end_what_was_started(home):
    for note in home.glob(".local/state/waypad/started/*"):
        with contextlib.suppress(psutil.Error):
            process_id, began = note.read_text().split()
            if f"{(process := psutil.Process(int(process_id))).create_time():.2f}" == began:
                process.kill()
