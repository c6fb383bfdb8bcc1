"""`waypad new --recipe`. tests/real/test_recipes.py plays each recipe against a game."""

import shutil

import pytest

import bot
from bot.recipes import RECIPES
from tests.helpers import ROOT, plan_json, presses, waypad, write

WATCHING = [recipe for recipe in RECIPES.values() if recipe.sights]


@pytest.mark.parametrize("recipe", WATCHING, ids=lambda recipe: recipe.name)
def test_a_recipe_is_a_sound_sequence_that_needs_only_what_it_asks_for(recipe, tmp_path):
    made = waypad("new", path := tmp_path / "night.yaml", "--recipe", recipe.name)
    assert [sight.name for sight in recipe.sights if f"  {sight.name}, as a {sight.kind}: " not in made.err] == []
    checked, sequence = waypad("check", path), bot.load(path)
    assert (checked.status, checked.faults(warnings=True)) == (0, [])
    assert set(sequence.sensed) == {sight.name for sight in recipe.sights}
    assert sequence.title == recipe.title
    assert sequence.about
    assert sequence.settings


def test_a_route_repeats_its_lap(tmp_path):
    lap = write(
        tmp_path, "version: 1\nsteps:\n  - tap: cross  # the door\n  - repeat: 2\n    steps:\n      - tap: l1\n"
    )
    waypad("new", path := tmp_path / "laps.yaml", "--recipe", "route", "--lap", lap)
    states = [hold.state for hold in bot.plan(bot.load(path), variables={"goal": 3})]
    assert (len(presses(states)), len(presses(states, "l1"))) == (3, 6)
    assert "# the door" in path.read_text()


def test_a_lap_of_waypoints_is_closed(tmp_path):
    lap = write(tmp_path, "stage: {unit: 100ms}\nstart: [1, 1]\nsteps:\n  - [5, 1]\n  - [2, 1]\n")
    waypad("new", path := tmp_path / "laps.yaml", "--recipe", "route", "--lap", lap)
    assert plan_json(path, "--set", "goal=2")["duration_ms"] == 2 * 800


def test_a_walk_that_ends_in_another_scene_is_no_lap(tmp_path):
    shutil.copytree(ROOT / "examples/flare", tmp_path, dirs_exist_ok=True)
    made = waypad("new", tmp_path / "new.yaml", "--recipe", "route", "--lap", tmp_path / "route.yaml")
    assert (made.status, "another scene" in made.err, (tmp_path / "new.yaml").exists()) == (2, True, False)


def test_a_route_needs_a_lap(tmp_path):
    made = waypad("new", tmp_path / "new.yaml", "--recipe", "route")
    assert (made.status, "waypad record" in made.err) == (2, True)
