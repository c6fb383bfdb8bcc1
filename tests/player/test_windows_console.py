"""A run at a Windows console is paused, continued and stopped by real keys and console events."""

import json
import subprocess
import sys

import pytest

from tests.helpers import ROOT, read_log, write

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
CTRL_C, CTRL_BREAK, CLOSE = range(3)
LONG_HOLD = "steps: [{hold: cross, for: 10min}]"


def at_a_console(folder, route, *actions, options=()):
    """Give the status, what was printed, and the buttons of each change."""
    log, python = folder / "log.jsonl", sys._base_executable  # a venv's launcher would take the events itself
    run = [python, "-c", f"import sys; sys.path[:] = {sys.path}; from bot.cli import main; main()"]
    person = [sys.executable, ROOT / "tests" / "rigs" / "windows_console.py", log, json.dumps(actions)]
    done = subprocess.run(
        [*person, *run, "run", write(folder, route), "--log", log, *options],
        creationflags=subprocess.CREATE_NO_WINDOW,
        input="",
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stderr, [change["buttons"] for change in read_log(log)]


def test_space_pauses_and_resumes_and_q_stops(tmp_path):
    status, said, changes = at_a_console(tmp_path, LONG_HOLD, (1, " "), (2, " "), (3, "q"))
    assert (status, "the Q key" in said, changes) == (130, True, [["cross"], [], ["cross"], []])


def test_enter_ends_a_wait(tmp_path):
    route = "steps: [{press: r2}, {wait: enter}, {release: all}, {tap: cross}]"
    status, _, changes = at_a_console(tmp_path, route, (1, "\r"))
    assert (status, changes) == (0, [["r2"], ["cross"], []])


@pytest.mark.parametrize(("event", "name"), [(CTRL_C, "SIGINT"), (CTRL_BREAK, "SIGBREAK")])
def test_a_signal_releases_everything(tmp_path, event, name):
    status, said, changes = at_a_console(tmp_path, LONG_HOLD, (1, event))
    assert (status, name in said, changes) == (130, True, [["cross"], []])


def test_closing_the_console_releases_everything(tmp_path):
    """The process is ended as soon as the pad has been released, so the log may not show that."""
    pad = f"""
        import bot

        @bot.pad("sim")
        class Noting:
            def send(self, state):
                with open({str(tmp_path / "sent")!r}, "a") as file:
                    print(len(state.buttons), file=file)
        """
    at_a_console(tmp_path, LONG_HOLD, (1, CLOSE), options=["--plugin", write(tmp_path, pad, "pad.py")])
    assert (tmp_path / "sent").read_text().split() == ["1", "0"]
