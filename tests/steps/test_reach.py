"""`screens`, `lost` and `reach`."""

import random

import pytest

from tests.helpers import plan_json, timeline, waypad, write
from tests.simulated_screens import BLANK, POPUP, ScreenGame

SCREENS = """\
screens:
  title: {when: is_title, to: {field: [{tap: start}]}}
  bag: {when: is_bag, to: {field: [{tap: square}], map: [{tap: r1}]}}
  map: {when: is_map, to: {field: [{tap: l1}]}}
  field: {when: is_field, to: {bag: [{tap: triangle}]}}
lost: [{tap: circle}]
"""
MOVES = {
    ("title", "start"): "field",
    ("bag", "square"): "field",
    ("bag", "r1"): "map",
    ("map", "l1"): "field",
    ("field", "triangle"): "bag",
}


def steps(*lines, screens=SCREENS):
    return screens + "steps:\n" + "".join(f"  - {line}\n" for line in lines)


def pressed(game):
    return [button for _, button in game.taps]


def failure(report):
    return str(report) if isinstance(report, Exception) else ""


def test_it_takes_the_shortest_way_through_lag_and_fades(tmp_path):
    game = ScreenGame(MOVES, "title", lag_ms=(1500, 1500), fade_ms=(2500, 2500))
    assert not failure(game.play(tmp_path, steps("reach: map", "reach: Field", "reach: field")))
    assert pressed(game) == ["start", "triangle", "r1", "l1"]


def test_it_goes_on_from_where_a_move_really_leads(tmp_path):
    game = ScreenGame(MOVES | {("title", "start"): "map"}, "title")
    assert not failure(game.play(tmp_path, steps("reach: field")))
    assert game.taps == [("title", "start"), ("map", "l1")]


def test_a_move_that_keeps_missing_gives_way_to_a_longer_one(tmp_path):
    game = ScreenGame(MOVES | {("bag", "square"): "bag"}, "bag")
    assert not failure(game.play(tmp_path, steps("reach: field")))
    assert pressed(game) == ["square", "square", "r1", "l1"]


def test_a_move_whose_step_fails_has_only_missed_and_holds_nothing_down(tmp_path):
    screens = SCREENS.replace("[{tap: square}]", "[{press: square}, {until: is_field, timeout: 1s}]")
    game = ScreenGame(MOVES | {("bag", "square"): "bag"}, "bag")
    assert not failure(game.play(tmp_path, steps("reach: field", screens=screens)))
    assert [held for held in game.buttons if held] == ["square", "square", "r1", "l1"]


@pytest.mark.parametrize(
    ("moves", "start", "presses", "reason"),
    [
        (MOVES, BLANK, ["circle"] * 5, "no screen is met, and `lost` did not help"),
        (MOVES | {("title", "start"): "title"}, "title", ["start"] * 6, "from 'title' to 'field' missed 6 times"),
    ],
)
def test_it_gives_up_and_says_why(tmp_path, moves, start, presses, reason):
    game = ScreenGame(moves, start)
    assert reason in failure(game.play(tmp_path, steps("reach: field", "tap: cross"))).replace('"', "'")
    assert pressed(game) == presses


def test_its_timeout_ends_it_and_try_catches_that(tmp_path):
    game = ScreenGame(MOVES, BLANK)
    game.play(tmp_path, steps("{try: [{reach: field, timeout: 5s}], else: [{tap: cross}]}"))
    assert pressed(game) == ["circle", "cross"]


def test_a_screen_with_no_moves_is_waited_out(tmp_path):
    game = ScreenGame(MOVES, "loading")
    game.show_at(12_000, "title")
    screens = SCREENS.replace("lost:", "  loading: {when: is_loading}\nlost:")
    assert not failure(game.play(tmp_path, steps("reach: field", screens=screens)))
    assert game.taps == [("title", "start")]


def test_a_goal_that_only_flashes_by_is_no_arrival(tmp_path):
    game = ScreenGame(MOVES, "field")
    game.show_at(150, "map")
    game.play(tmp_path, steps("reach: field"))
    assert game.taps == [("map", "l1")]


@pytest.mark.parametrize("later", ["not is_field", "is_map"])
def test_a_screen_that_is_still_being_read_holds_up_later_ones_and_lost(tmp_path, later):
    game = ScreenGame(MOVES, "title")
    game.unknown_until["is_title"] = 2500
    game.play(tmp_path, steps("reach: field", screens=SCREENS.replace("is_map", later)))
    assert game.taps == [("title", "start")]


def test_a_screen_that_can_never_be_told_counts_as_not_met_in_the_end(tmp_path):
    game = ScreenGame(MOVES, "bag")
    game.unknown_until["is_title"] = 1e9
    assert not failure(game.play(tmp_path, steps("reach: field")))
    assert pressed(game) == ["square"]
    assert game.times[game.buttons.index("square")] >= 3000


def test_the_screen_is_a_value_for_steps_and_hooks(tmp_path):
    game = ScreenGame(MOVES, "title")
    game.show_at(3000, "map")
    hook = """hooks: [{watch: {when: 'screen == "map"', then: [{reach: field}]}}]\n"""
    text = steps("""{if: 'screen == "title"', then: [{tap: start}]}""", """until: screen == "field\"""", "wait: 5s")
    assert not failure(game.play(tmp_path, hook + text))
    assert game.taps == [("title", "start"), ("map", "l1")]


@pytest.mark.parametrize("screens", ["", SCREENS])
def test_a_file_keeps_its_own_meaning_of_the_name_screen(tmp_path, screens):
    text = "vars: {screen: 3}\n" + steps("{if: screen == 3, then: [{tap: cross}]}", screens=screens)
    assert timeline(plan_json(write(tmp_path, text)))[0][0] == "cross"


def test_screens_that_nothing_asks_for_need_no_sensor(tmp_path):
    assert waypad("run", write(tmp_path, steps("tap: cross")), "--pad", "sim").status == 0
    refused = waypad("run", write(tmp_path, steps("reach: field")), "--pad", "sim")
    assert refused.status
    assert "only a sensor can tell" in refused.err


def test_a_stage_keeps_its_screens_until_another_brings_its_own(tmp_path):
    write(
        tmp_path,
        "screens: {title: {when: is_title, to: {field: [{tap: start}, {warp: [0, 0], stage: b.yaml}]}}}",
        "a.yaml",
    )
    write(tmp_path, SCREENS.replace("when: is_title", "when: is_title > 1"), "b.yaml")
    game = ScreenGame(MOVES, "title")
    text = steps("reach: bag", "{warp: [0, 0], stage: {unit: 1s}}", "reach: map", screens="stage: a.yaml\n")
    assert not failure(game.play(tmp_path, text))
    assert pressed(game) == ["start", "triangle", "r1"]


def test_a_plan_guesses_the_arrival_or_follows_what_is_assumed(tmp_path):
    path = write(tmp_path, steps("{reach: map, assume: 2s}", "tap: cross"))
    assert timeline(plan_json(path))[0] == ("", 2000)
    for assumed in ("screen=title", "is_title=1"):
        planned = [buttons for buttons, _ in timeline(plan_json(path, "--assume", assumed)) if buttons]
        assert planned == ["start", "triangle", "r1", "cross"]


def test_no_run_starts_inside_a_move(tmp_path):
    path = write(
        tmp_path,
        steps("reach: map", "{tap: cross, label: after}", screens=SCREENS.replace("tap: r1", "tap: r1, label: inside")),
    )
    assert timeline(plan_json(path, "--from", "after"))[0][0] == "cross"
    assert "never reaches that step" in waypad("plan", path, "--from", "inside", "--assume", "screen=bag").err


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("{bag: [", "{bga: [", 5, "unknown screen"),
        ("reach: field", "reach: feild", 8, "unknown screen"),
        ("reach: field", "reach: title", 8, "cannot be reached"),
        ("when: is_map", "when: is_bag", 4, "can never be reached"),
        ("when: is_map, ", "", 4, "`when` is missing"),
        ("{field: [{tap: l1}]}", "[{tap: l1}]", 4, "`to` names each screen"),
        ("[{tap: l1}]", "{tap: l1}", 4, "expected a list of steps"),
        ("{tap: l1}", "{reach: bag}", 4, "a move cannot itself `reach`"),
        ("{tap: l1}", "{tap: l9}", 4, "l9"),
        ("reach: field", """until: screen in ("", "bag", "feild")""", 8, "unknown screen"),
        ("reach: field", "until: screen == 2", 8, "cannot be compared"),
    ],
)
def test_check_refuses(tmp_path, old, new, line, words):
    [(found, _, message)] = waypad("check", write(tmp_path, steps("reach: field").replace(old, new))).faults()
    assert (found, words in message) == (line, True), message


def test_check_tries_the_steps_of_moves_and_warns_of_a_screen_with_no_way_back(tmp_path):
    screens = SCREENS.replace("{tap: l1}", "[1, 1]").replace(
        "lost:", "  a: {when: a, to: {b: []}}\n  b: {when: b}\nlost:"
    )
    warnings = waypad("check", write(tmp_path, steps("reach: field", screens=screens))).faults(warnings=True)
    assert [line for line, _, _ in warnings] == [4, 10]


BUTTONS = ["cross", "square", "triangle", "l1", "r1", "l2", "r2", "start", "select"]


def random_game(seed):
    """Return a game, its screens as a file tells them, and the screens from which the moves that work lead to s0."""
    rng = random.Random(seed)
    names = [f"s{index}" for index in range(rng.randint(2, 8))]
    told = {(rng.choice(names[1:]), "select"): "s0"}
    for name in names:
        others = [other for other in names if other != name and told.get((name, "select")) != other]
        targets = rng.sample(others, min(len(others), rng.randint(0, 3)))
        told |= {(name, button): to for button, to in zip(rng.sample(BUTTONS[:-1], 3), targets, strict=False)}
    real = {key: rng.choices([to, key[0], rng.choice(names)], [8, 1, 1])[0] for key, to in told.items()}
    good = {"s0"}
    for _ in names:
        good |= {name for (name, button), to in told.items() if to in good and real[name, button] == to}
    moves = {name: [f"{to}: [{{tap: {b}}}]" for (at, b), to in told.items() if at == name] for name in names}
    lines = [f"  {name}: {{when: is_{name}, to: {{{', '.join(moves[name])}}}}}\n" for name in names]
    noise = {"drops": 0.15, "popups": 0.15, "lag_ms": (20, 400), "fade_ms": (0, 400)}
    game = ScreenGame(real, rng.choice(names[1:]), names=names, seed=seed, **noise)
    return game, "stage: {rate: 10, patience: 1s}\nscreens:\n" + "".join(lines) + "lost: [{tap: circle}]\n", good


def test_on_random_graphs_it_arrives_or_no_way_is_left_and_presses_only_what_belongs(tmp_path):
    arrivals = failures = popups = 0
    for seed in range(150):
        game, screens, good = random_game(seed)
        reason = failure(game.play(tmp_path, steps("reach: s0", screens=screens)))
        assert all(tap in game.moves or tap == (POPUP, "circle") for tap in game.taps), seed
        assert sum(screen != POPUP for screen, _ in game.taps) <= 20 + 10 * len(game.names), seed
        if reason:
            assert "was not reached" in reason, seed
            assert game.screen not in {*good, POPUP}, (seed, reason)
        else:
            assert game.screen == "s0", seed
        arrivals, failures = arrivals + (not reason), failures + bool(reason)
        popups += (POPUP, "circle") in game.taps
    assert min(arrivals, failures, popups) >= 20
