"""The FreeDink example is played by its pixels, with the command that the README gives."""

import math

from tests.helpers import waypad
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


def test_with_no_sensor_it_points_to_the_screen():
    outcome = waypad("run", QUEST)
    assert (outcome.status, "such as --sensor screen" in outcome.err) == (2, True)


def test_the_example_is_clean_and_the_readme_has_its_command():
    outcome = waypad("check", QUEST)
    assert (outcome.status, outcome.faults(warnings=True)) == (0, []), outcome.err
    command = f"waypad run examples/freedink/quest.yaml --pad {PAD} --sensor screen"
    assert command in (ROOT / "README.md").read_text(encoding="utf-8")
