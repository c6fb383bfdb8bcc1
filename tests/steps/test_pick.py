"""`pick`, against a sensor that tells the menu as it is. tests/ocr/test_menus.py reads it from pixels."""

from collections import Counter

import pytest

from tests.helpers import plan_json, timeline, waypad, write
from tests.simulated_menus import Layout, MenuGame, trial

BAG = ["Super Potion", "Ether", "Bomb 20", "Bomb 30", "Fire+", "Tent", "Potion", "Fire Sword"]
MENU = "stage: {screen: {menus: {items: {in: [0, 0, 200, 200], confirm: circle, for: 80ms}}}}\n"


def picked(folder, wanted, names=BAG, more="", **layout):
    game = MenuGame(Layout(names, **{"window": (3, 3), **layout}))
    return game.play(folder, f"{{pick: {wanted}, menu: items{more}}}") or game.chosen


@pytest.mark.slow
def test_random_menus_with_dropped_and_doubled_presses(tmp_path):
    """benchmarks/text.py makes a thousand such picks, and more from pixels."""
    outcomes = Counter(trial(seed, tmp_path) for seed in range(200))
    assert (outcomes["wrong"], outcomes["right"] >= 198) == (0, True), outcomes


@pytest.mark.parametrize("wraps", [False, True])
@pytest.mark.parametrize(
    ("wanted", "entry"),
    [("Potion", "Potion"), ("SUPER-potion", "Super Potion"), ("sword", "Fire Sword"), ("Fire+", "Fire+")],
)
def test_the_very_text_goes_before_an_entry_that_has_it_even_out_of_view(tmp_path, wanted, entry, wraps):
    assert picked(tmp_path, wanted, wraps=wraps, has_counts=True, start=1) == [entry]


@pytest.mark.parametrize(
    ("wanted", "names", "reason"),
    [
        ("Bomb 40", BAG, "is not there"),
        ("Bomb 2", BAG, "is not there"),
        ("Pot", BAG, "is not there"),
        ("Bomb", BAG, "could be 'Bomb 20' or 'Bomb 30'"),
        ("Fire", ["Ice", "Fire+"], "is not there"),
        ("Restore Magic II", ["Restore Magic I", "Tent"], "is not there"),
        ("Potion", ["Potlon", "Super Potion"], "is not there"),
    ],
)
def test_a_near_miss_is_never_confirmed_and_the_failure_lists_what_was_seen(tmp_path, wanted, names, reason):
    game = MenuGame(Layout(names, window=(3, 3)))
    failure = game.play(tmp_path, f"{{pick: {wanted}, menu: items}}")
    assert (reason in failure, "cross" in game.taps) == (True, False), failure
    assert all(f"'{name}'" in failure for name in names)


def test_it_takes_the_straight_way_through_a_grid_with_a_short_last_row(tmp_path):
    game = MenuGame(Layout(BAG, columns=3, start=2))
    assert not game.play(tmp_path, "{pick: Potion, menu: items}")
    assert game.taps == ["left", "left", "down", "down", "cross"]


@pytest.mark.parametrize("wraps", [False, True])
def test_it_finds_a_short_last_row_that_is_out_of_view(tmp_path, wraps):
    assert picked(tmp_path, "Potion", BAG[:7], columns=3, start=2, window=(2, 3), wraps=wraps) == ["Potion"]


def test_presses_that_arrive_very_late_are_waited_out(tmp_path):
    game = MenuGame(Layout(BAG), lag_ms=(900, 900))
    game.play(tmp_path, "{pick: Ether, menu: items}", "wait: 2s")
    assert game.chosen in ([], ["Ether"])
    assert game.taps.count("down") > 1, "no press was late"


def test_a_menu_that_stays_open_is_confirmed_once(tmp_path):
    game = MenuGame(Layout(BAG), closes=False)
    assert not game.play(tmp_path, "{pick: Ether, menu: items}", "{pick: $items, menu: items, until: done == 2}")
    assert game.chosen == ["Ether", "Ether"]


def test_confirming_is_bounded(tmp_path):
    game = MenuGame(Layout(BAG), drops=1)
    assert "was confirmed 6 times, but done is 0" in game.play(
        tmp_path, "{pick: Super Potion, menu: items, until: done}"
    )


def test_nothing_is_pressed_while_the_menu_does_not_show(tmp_path):
    (game := MenuGame(Layout(BAG))).is_open = False
    assert "the menu does not show" in game.play(tmp_path, "{pick: Ether, menu: items}")
    assert game.taps == []


def test_a_cursor_that_will_not_move_fails_and_try_catches_that(tmp_path):
    game = MenuGame(Layout(BAG), drops=1)
    assert "does not go there" in game.play(tmp_path, "{pick: Ether, menu: items}")
    game = MenuGame(Layout(BAG), drops=1)
    assert not game.play(tmp_path, "{try: [{pick: Ether, menu: items, timeout: 2s}], else: [{tap: circle}]}")
    assert (game.taps[-1], len(game.taps) < 7) == ("circle", True)


def test_a_plan_guesses_that_it_is_found_and_confirms(tmp_path):
    plan = plan_json(write(tmp_path, MENU + "steps: [{pick: Ether, menu: items, assume: 1s}]"))
    assert timeline(plan) == [("", 1000), ("circle", 80), ("", 50)]
    assert [event["answer"] for event in plan["events"]] == ["finds Ether (a guess)"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (MENU + "steps: [{pick: Ether, menu: itens}]", "unknown menu 'itens'. Did you mean 'items'?"),
        ("steps: [{pick: Ether, menu: items}]", "Add it under the stage's `screen`"),
        (MENU + "steps: [{pick: Ether}]", "`menu` is missing"),
        (MENU + "steps: [{pick: '->', menu: items}]", "has no letter or digit"),
        (MENU.replace("for: 80ms", "cursor: red") + "steps: [{pick: a, menu: items}]", "is not a colour"),
        (MENU.replace("200, 200", "200, 2") + "steps: [{pick: a, menu: items}]", "too small for any letter"),
        (MENU.replace("menus:", "values: {items: {change: [0, 0, 9, 9]}}, menus:") + "steps: []", "Rename"),
    ],
)
def test_faults(tmp_path, text, fault):
    outcome = waypad("check", write(tmp_path, text))
    assert (outcome.status, len(outcome.faults()), fault in outcome.err) == (2, 1, True), outcome.err


def test_a_run_without_a_sensor_is_refused(tmp_path):
    outcome = waypad("run", write(tmp_path, MENU + "steps: [{pick: Ether, menu: items}]"), "--pad", "keyboard")
    assert (outcome.status != 0, "--sensor" in outcome.err) == (True, True), outcome.err
