"""`about` and `settings`."""

import pytest

import bot
from tests.helpers import FakeClock, RecordingPad, Timed, answers, plan_json, presses, waypad, write
from tests.night.nights import run

FILE = """
about: |
  Fights <b>until</b> done.
settings:
  goal: {ask: "How many?", default: 3, min: 1, max: 9}
  move: {default: Ram, options: [Ram, Sting]}
  heal: {default: false}
steps:
  - say: $goal $move $heal
"""


def test_they_are_variables_that_set_gives(tmp_path):
    sequence = bot.load(path := write(tmp_path, FILE))
    assert sequence.about == "Fights <b>until</b> done."
    asked = [(each.ask, each.is_flag) for each in sequence.settings.values()]
    assert asked == [("How many?", False), ("move", False), ("heal", True)]
    assert answers(plan_json(path)) == ["3 Ram 0"]
    assert answers(plan_json(path, "--set", "goal=9", "--set", "move=STING", "--set", "heal=true")) == ["9 Sting 1"]


@pytest.mark.parametrize(
    ("given", "remedy"),
    [
        ("goal=0", "1 or more"),
        ("goal=10", "9 or less"),
        ("goal=x", "holds a number"),
        ("move=Roc", "'Ram' and 'Sting'"),
    ],
)
def test_a_value_that_it_cannot_have_is_refused(tmp_path, given, remedy):
    outcome = waypad("run", write(tmp_path, FILE), "--set", given)
    assert (outcome.status, remedy in outcome.err) == (2, True), outcome.err


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ("{a: 5}", "a setting is written as"),
        ("{a: {ask: Why}}", "`default` is missing"),
        ("{a: {default: 0, min: 1}}", "1 or more"),
        ("{a: {default: x, max: 1}}", "`max` is for a number"),
        ("{a: {default: 1, options: [1, x]}}", "holds a number"),
        ("{a: {default: x, options: [y]}}", "Its options are 'y'"),
        ("{a: {default: 1, options: []}}", "expected a list"),
        ("{a: {default: 1}}\nvars: {a: 1}", "both `settings` and `vars`"),
        ("{" + ", ".join(f"a{n}: {{default: 1}}" for n in range(101)) + "}", "limit of 100"),
    ],
)
def test_faults(tmp_path, settings, fault):
    outcome = waypad("check", write(tmp_path, f"settings: {settings}\nsteps: [tap: cross]"))
    assert (outcome.status, len(outcome.faults()), fault in outcome.err) == (2, 1, True), outcome.err


def test_a_run_carries_on_with_a_setting_that_steps_took_out_of_its_range(tmp_path):
    text = "settings: {left: {default: 1, min: 1}}\nsteps: [add: {left: -1}, {wait: 5s, label: a}, tap: cross]"
    path, night, games = write(tmp_path, text), tmp_path / "night", [RecordingPad(FakeClock()) for _ in range(3)]
    for game in games:
        game.sensor = Timed(game.clock)
    run(games[0], path, "--journal", night, "--max-time", "2s")
    assert (run(games[1], path, "--resume", night).status, len(presses(games[1].states))) == (0, 1)
    assert run(games[2], path, "--resume", night, "--set", "left=0").status == 2
