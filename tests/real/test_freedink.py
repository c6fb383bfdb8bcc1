"""The FreeDink example is played by its pixels, with the command that the README gives."""

import math
import re

import pytest

from tests.helpers import waypad, write
from tests.rigs import ROOT
from tests.rigs.freedink import PAD, QUEST, TROUGH, freedink


def test_the_pigs_are_fed_from_the_title_screen(tmp_path):
    with freedink(tmp_path) as game:
        assert not game.has_fed_the_pigs()
        done = game.play(QUEST, "--sensor", "screen")
        assert done.returncode == 0, f"Dink is at {game.position}.\n{done.stderr}"
        assert not game.screen.keys_down()
        assert math.dist(game.position, TROUGH) < 25
        assert game.has_fed_the_pigs()


@pytest.mark.long
def test_it_is_read_rightly_with_another_window_wholly_over_it(tmp_path):
    steps = """
    - {until: title and not on_start, timeout: 1min}
    - {hold: [down, right], for: 250ms}
    - {until: on_start, timeout: 3s}
    - {tap: cross, gap: 1s, until: not title, timeout: 10s}
    - {until: can_move, timeout: 1min}
    - {warp: hearth}
    - {until: known(x), timeout: 10s}
    - finish: At $x $y"""
    path = write(tmp_path, f"stage: {QUEST.with_name('house.yaml')}\nsteps:{steps}")
    with freedink(tmp_path) as game:
        game.take_focus()
        game.screen.window("Mail", colour=0xFFFFFF, is_popup=True)
        done = game.play(path, "--sensor", "screen")
        assert done.returncode == 0, done.stderr
        assert math.dist(map(float, re.search(r"^At (\S+) (\S+)", done.stderr, re.M).groups()), game.position) < 12


def test_it_reaches_the_field_from_the_title_and_from_each_menu(tmp_path):
    steps = """
    - reach: inventory
    - say: On $screen
    - reach: field
    - tap: select
    - {until: screen == "escape_menu", timeout: 5s}
    - reach: field
    - {hold: left, for: 200ms}"""
    path = write(tmp_path, f"stage: {QUEST.with_name('house.yaml')}\nsteps:{steps}")
    with freedink(tmp_path) as game:
        done = game.play(path, "--sensor", "screen", "--pad", f"{PAD},select=escape")
        assert (done.returncode, "On inventory" in done.stderr) == (0, True), done.stderr
        assert game.position[0] < 325  # he began at 334, and walks only while no menu is open


def test_with_no_sensor_it_points_to_the_screen():
    outcome = waypad("run", QUEST)
    assert (outcome.status, "such as --sensor screen" in outcome.err) == (2, True)


def test_the_example_is_clean_and_the_readme_has_its_command():
    outcome = waypad("check", QUEST)
    assert (outcome.status, outcome.faults(warnings=True)) == (0, []), outcome.err
    command = f"waypad run examples/freedink/quest.yaml --pad {PAD} --sensor screen"
    assert command in (ROOT / "README.md").read_text(encoding="utf-8")
