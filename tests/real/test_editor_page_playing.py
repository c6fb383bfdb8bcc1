"""Playing on a pad from the editor's page, in real Chromium."""

import time

import pytest

from tests.helpers import write
from tests.rigs import browser as rig
from tests.rigs.browser_plugin import expect

NOTING_PAD = """
from pathlib import Path

import bot


@bot.pad("noting")
class NotingPad:
    def open(self):
        pass

    def send(self, state):
        with Path(__file__).with_name("sent.txt").open("a") as file:
            file.write("+".join(sorted(state.buttons)) + "\\n")

    def close(self):
        Path(__file__).with_name("closed.txt").touch()


@bot.sensor("ready")
class Ready:
    def read(self):
        return {"ready": int(Path(__file__).with_name("ready.txt").exists())}
"""


def eventually(condition):
    deadline = time.monotonic() + rig.PATIENCE_MS / 1000
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def player(edit, tmp_path):
    text = "steps:\n  - tap: circle\n  - wait: enter\n  - {hold: cross, for: 10min}\n"
    return edit(text, "--plugin", write(tmp_path, NOTING_PAD, "noting.py"), "--pad", "noting", "--countdown", "0")


def sent(folder):
    return (folder / "sent.txt").read_text().splitlines() if (folder / "sent.txt").exists() else []


def test_play_from_here_continue_and_stop(player, tmp_path):
    player.click_line(3)
    player["#play"].click()
    expect(player["#enter"]).to_be_focused()
    expect(player[".line.now .number"]).to_have_text("3")
    player.press("Enter")
    eventually(lambda: "cross" in sent(tmp_path))
    player["#stop"].click()
    expect(player["#report"]).to_contain_text("the stop button")
    expect(player["#play"]).to_be_visible()
    assert "circle" not in sent(tmp_path)
    assert sent(tmp_path)[-1] == ""


def test_closing_the_page_stops_the_run(player, tmp_path):
    player.click_line(4)
    player["#play"].click()
    eventually(lambda: "cross" in sent(tmp_path))
    player.page.close()
    eventually((tmp_path / "closed.txt").exists)
    assert sent(tmp_path)[-1] == ""


def test_a_run_waits_for_its_sensor(edit, tmp_path):
    plugin = write(tmp_path, NOTING_PAD, "noting.py")
    text = "steps: [tap: circle, wait: {ready: 1}, tap: cross]"
    editor = edit(text, "--plugin", plugin, "--pad", "noting", "--sensor", "ready")
    editor["#play"].click()
    eventually(lambda: sent(tmp_path)[-2:] == ["circle", ""])
    (tmp_path / "ready.txt").touch()
    expect(editor["#report"]).to_contain_text("Played 3 steps")
    assert [state for state in sent(tmp_path) if state] == ["circle", "cross"]


def test_play_starts_at_the_very_step_and_time_that_was_clicked(edit, tmp_path):
    text = "routines: {r: [tap: l1, wait: 300ms]}\nsteps: [do: r, tap: circle, do: r, tap: cross]"
    editor = edit(text, "--plugin", write(tmp_path, NOTING_PAD, "noting.py"), "--pad", "noting")
    editor.click_time(750)
    expect(editor["#play"]).to_have_text("Play from line 1 at 0.6 s")
    editor["#play"].click()
    expect(editor["#report"]).to_contain_text("Played 2 steps")
    assert [state for state in sent(tmp_path) if state] == ["cross"]
