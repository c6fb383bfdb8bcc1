"""Real processes with real windows: which of them a restart ends, and what a start that fails says."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.helpers import write
from tests.rigs.desktop import desktop, running

pytestmark = pytest.mark.slow

WINDOW = """
import os, sys
from Xlib.display import Display

display = Display()
window = display.screen().root.create_window(0, 0, 200, 200, 0, 0, event_mask=1)
window.set_wm_name(sys.argv[1])
window.map()
if "FOCUS" in os.environ:
    window.set_input_focus(1, 0)
display.sync()
with open("diary", "a") as diary:
    print(os.getpid(), "start", sys.argv[1:], file=diary, flush=True)
    print(flush=True)
    while True:
        if display.next_event().type == 2:
            print(os.getpid(), "key", file=diary, flush=True)
"""
TWICE = "steps: [tap: cross, restart: game, tap: cross, wait: 100ms]"


@pytest.fixture
def home(tmp_path):
    """A desktop, and a folder with two programs that show a window. Those end with the desktop."""
    write(tmp_path, WINDOW, "game.py"), write(tmp_path, WINDOW, "other.py")
    with desktop():
        yield tmp_path


def play(home, launch, text=TWICE, **keys):
    entry = {"pad": "keyboard:cross=z,window=Quest", "launch": list(map(str, launch)), "settle": "100ms", **keys}
    write(home, json.dumps({"g": entry | {"folder": "."}}, indent=1), "games.yaml")
    command = [sys.executable, "-m", "bot", "run", write(home, text), "--game", "g"]
    env = os.environ | dict.fromkeys(["WAYPAD_HOME", "XDG_STATE_HOME"], str(home))
    return subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)


@contextlib.contextmanager
def shown(home, program, title):
    env = os.environ | {"FOCUS": "yes"}
    with running([sys.executable, program, title], cwd=home, env=env, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


def diary(home):
    """Return the process of each start, and of each key."""
    lines = [line.split() for line in (home / "diary").read_text().splitlines()]
    return [[int(words[0]) for words in lines if words[1] == kind] for kind in ("start", "key")]


def test_a_guide_with_the_games_name_gets_no_key_and_is_not_ended_and_no_shell_is_used(home):
    (home / "lock").touch()
    with shown(home, "other.py", "Quest, a guide") as guide:
        played = play(home, [sys.executable, "game.py", "Quest 2", "; touch x $HOME"], lock_files="lock")
        (_, first, second), keys = diary(home)
        assert (played.returncode, guide.poll(), keys) == (0, None, [first, second]), played.stderr
    assert (psutil.pid_exists(first), psutil.pid_exists(second), (home / "lock").exists()) == (False, True, False)
    assert "'; touch x $HOME'" in (home / "diary").read_text()


def test_a_game_that_runs_already_is_played_and_its_windows_process_is_ended(home):
    with shown(home, "game.py", "Quest 2") as game:
        played = play(home, [sys.executable, "game.py", "Quest 2"])
        starts, keys = diary(home)
        assert (played.returncode, game.poll() is not None, len(starts), keys) == (0, True, 2, starts), played.stderr


def test_a_shop_that_starts_the_game_is_left_running(home):
    shop = write(home, f'#!/bin/sh\necho $$ >> shops\n"{sys.executable}" game.py "Quest 2"\nread x < gate', "steam")
    shop.chmod(0o755), os.mkfifo(home / "gate")
    try:
        played = play(home, [shop])
        shops = [psutil.Process(int(word)) for word in (home / "shops").read_text().split()]
        starts, keys = diary(home)
        assert (played.returncode, len(starts), keys) == (0, 2, starts), played.stderr
        assert [each.status() for each in shops] == [psutil.STATUS_SLEEPING] * 2
    finally:
        for word in (home / "shops").read_text().split():
            with contextlib.suppress(psutil.Error):
                if Path((process := psutil.Process(int(word))).cwd()) == home:
                    process.kill()


@pytest.mark.parametrize(
    ("launch", "keys", "status", "words"),
    [
        (["no-such-s3cr3t"], {}, 2, "cannot be found"),
        ([shutil.which("false"), "s3cr3t"], {}, 1, "ended with status 1"),
        ([sys.executable, "game.py", "s3cr3t"], {"timeout": "500ms"}, 1, "no new window"),
        ([sys.executable, "game.py", "Quest"], {"lock_files": "save"}, 2, "is no lock file"),
    ],
)
def test_a_start_that_fails_says_why_and_no_more(home, launch, keys, status, words):
    (home / "save").write_bytes(bytes(2000))
    played = play(home, launch, **keys)
    assert (played.returncode, words in played.stderr, "s3cr3t" in played.stderr) == (status, True, False), (
        played.stderr
    )
    assert (home / "save").exists()
