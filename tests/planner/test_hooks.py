"""What hooks see, what their answers mean, and what happens when they are wrong."""

import json
import random

import pytest

import bot
from tests.helpers import NEUTRAL, RecordingPad, answers, plan_json, play, timeline, waypad, write

pytestmark = pytest.mark.usefixtures("own_plugins")
COIN = "bodies: {coin: {at: [9, 9], radius: 1}}"


def hook(name, decide):
    """Mark a hook that answers `decide(view)`. Gives the list of the views that it is shown."""
    views = []

    @bot.hook(name)
    class Hook:
        def decide(self, view):
            views.append(view)
            return decide(view)

    return views


def once(name, at_ms, answer):
    @bot.hook(name)
    class Hook:
        answered = False

        def decide(self, view):
            if view.time_ms < at_ms - 1e-6 or self.answered:
                return None
            self.answered = True
            return answer


@pytest.fixture
def route(tmp_path):
    """A file whose steps start on line 5. A tick is 20 ms, and a cell five ticks."""

    def make(hooks, *steps, stage="rate: 50", more=""):
        lines = [f"stage: {{unit: 100ms, {stage}}}", more or "name: Test", f"hooks: [{hooks}]", "steps:"]
        return write(tmp_path, "\n".join([*lines, *(f"  - {step}" for step in steps)]))

    return make


# Asking


@pytest.mark.parametrize(("stage", "tick"), [("rate: 50", 20), ("", 1000 / 60)])
def test_every_hook_is_asked_every_tick_in_order(route, stage, tick):
    asked = []
    for name in "ab":
        hook(name, lambda view, name=name: asked.append((name, round(view.time_ms / tick, 6))))
    plan_json(route("b, a", "[2, 0]", "wait: 100ms", "{tap: x, for: 100ms, gap: 100ms}", stage=stage))
    assert asked == [(name, index) for index in range(round(500 / tick)) for name in "ba"]


def test_a_steered_walk_is_asked_once_a_tick_too(route):
    views = hook("a", lambda view: bot.Steer("up" if view.time_ms < 100 else "right") if view.time_ms < 300 else None)
    plan = plan_json(route("a", "[9, 0]"))
    assert [view.time_ms for view in views] == list(range(0, plan["duration_ms"], 20))


def test_a_hook_is_built_afresh_for_each_plan_with_its_settings(route):
    built = []

    @bot.hook("a")
    class Hook:
        def __init__(self, with_, count, names):
            built.append((with_, count, list(names)))
            names.clear()

        def decide(self, view):
            return None

    sequence = bot.load(route("a: {with: rock, count: 3, names: [p, 1.5]}", "wait: 1s"))
    for _ in range(2):
        list(bot.plan(sequence))
    assert built == [("rock", 3, ["p", 1.5])] * 2


@pytest.mark.parametrize(("origin", "way"), [("bottom-left", "up"), ("top-left", "down")])
def test_the_view_is_in_stage_axes(route, origin, way):
    views = hook("a", lambda view: None)
    plan_json(route("a", "[0, 2]", "wait: 1f", stage=f"rate: 50, origin: {origin}", more=COIN))
    first, halfway, waiting = views[0], views[5], views[-1]
    assert (first.heading, first.intent, first.target, dict(first.values)) == (None, way, (0, 2), {})
    assert (halfway.time_ms, halfway.position, halfway.heading) == (100, pytest.approx((0, 1)), way)
    assert (waiting.heading, waiting.intent, waiting.target) == (way, None, None)
    assert (first.bodies["coin"].position, first.bodies["coin"].radius) == ((9, 9), 1)


@pytest.mark.parametrize(
    "meddle",
    [
        lambda view: setattr(view, "position", (1, 1)),
        lambda view: view.bodies.pop("coin"),
        lambda view: setattr(view.bodies["coin"], "radius", 0),
        lambda view: view.values.update(hp=1),
        lambda view: view.stage.velocities.clear(),
    ],
)
def test_the_view_is_read_only(route, meddle):
    hook("a", meddle)
    assert "raised AttributeError" in waypad("plan", route("a", "[1, 0]", more=COIN)).err


def test_a_patrol_walks_its_loop_at_its_share_of_the_characters_speed(route):
    seen = {}
    hook("a", lambda view: seen.update({view.time_ms: view.bodies["guard"].position}))
    plan_json(route("a", "wait: 5s", more="bodies: {guard: {patrol: [[2, 2], [2, 12]], speed: 0.5, radius: 1}}"))
    assert [seen[ms] for ms in (0, 1000, 2000, 3000, 4200)] == [(2, 2), (2, 7), (2, 12), (2, 7), (2, 3)]


def random_step(rng):
    ms = f"{rng.randint(20, 300)}ms"
    point = [round(rng.uniform(0, 6), 2) for _ in "xy"]
    return rng.choice(
        [
            point,
            {"to": point, "hold": "square", "speed": 1.7},
            {"to": point, "within": 0.5, "timeout": "9s"},
            {"to": "guard", "within": 1},
            {"move": [rng.randint(-2, 2), 1], "during": [{"wait": ms}, {"tap": "circle"}]},
            {"tap": "cross", "for": ms, "times": 2},
            {"hold": "l1", "for": ms},
            {"stick": {"right": [0, 1]}, "for": ms},
            {"wait": ms},
            {"warp": point},
        ]
    )


@pytest.mark.parametrize("rate", [None, "ntsc"])
@pytest.mark.parametrize("seed", range(12))
def test_silent_hooks_leave_the_schedule_exactly_as_it_was(tmp_path, seed, rate):
    rng = random.Random(seed)
    views = hook("quiet", lambda view: None)
    stage = {"unit": {"x": "70ms", "y": "110ms"}, "diagonal": rng.choice(["sqrt2", 1, "none"])}
    file = {
        "stage": stage | ({"rate": rate} if rate else {}),
        "bodies": {
            "guard": {"patrol": [[0, 0], [5, 3]], "speed": 0.3, "radius": 0},
            "far": {"at": [99, 9], "radius": 1},
        },
        "steps": [random_step(rng) for _ in range(15)],
    }
    hooks = ["quiet", {"collision": {"with": "far"}}, {"collision": {"with": "far", "then": "avoid"}}]
    plain, hooked = (
        [(h.state, h.at_ms, h.ms, h.frames) for h in bot.plan(bot.load(write(tmp_path, json.dumps(file | extra))))]
        for extra in ({}, {"hooks": hooks})
    )
    assert views
    assert hooked == plain


# Answers


def test_a_steer_lasts_one_tick_and_the_walk_still_arrives(route):
    once("a", 100, bot.Steer(bot.Direction.LEFT))
    plan = plan_json(route("a", "[2, 0]"))
    assert timeline(plan, "frames") == [("right", 5), ("left", 1), ("right", 6)]
    assert (plan["end"], plan["events"]) == ([2, 0], [{"at_ms": 100, "hook": "a", "answer": "steer left"}])


def test_the_last_steer_wins_and_later_hooks_see_it_as_the_intent(route):
    once("a", 0, bot.Steer("up"))
    views = hook("b", lambda view: None)
    once("c", 0, bot.Steer("left"))
    assert timeline(plan_json(route("a, b, c", "[1, 0]")), "frames") == [("left", 1), ("right", 6)]
    assert [view.intent for view in views[:2]] == ["up", "right"]


def test_a_steer_during_a_wait_moves_the_character_and_keeps_the_deadline(route):
    once("a", 40, bot.Steer("up"))
    plan = plan_json(route("a", "wait: 5f"))
    assert (timeline(plan, "frames"), plan["end"]) == ([("", 2), ("up", 1), ("", 2)], [0, 0.2])


@pytest.mark.parametrize(
    ("step", "buttons"),
    [
        ("[9, 0]", "right"),
        ("wait: 1s", ""),
        ("{hold: l1, for: 1s}", "l1"),
        ("{to: [9, 0], during: [{hold: l1, for: 2s}]}", "l1+right"),
    ],
)
def test_skip_ends_the_current_step_only(route, step, buttons):
    once("a", 100, bot.Skip())
    assert timeline(plan_json(route("a", step, "{hold: r1, for: 2f}")), "frames") == [(buttons, 5), ("r1", 2)]


def test_stop_beats_skip_and_dos_run_first_in_order(route):
    once("a", 100, bot.Stop("enough"))
    once("b", 100, bot.Do([{"hold": "l1", "for": "2f"}]))
    once("c", 100, bot.Skip())
    once("d", 100, bot.Do([{"hold": "r1", "for": "1f"}]))
    pad = RecordingPad()
    with pytest.raises(bot.RunError, match=r":5:\d+: the hook 'a' stopped the run: enough"):
        play(route("a, b, c, d", "[9, 0]", "tap: x"), pad)
    assert [buttons for buttons in pad.buttons if buttons] == ["right", "l1", "r1"]
    assert (pad.states[-1], pad.calls[-1]) == (NEUTRAL, "close")


def test_a_stop_is_a_warning_to_check_and_status_1_to_plan_and_run(route):
    once("a", 100, bot.Stop("enough"))
    outcomes = [waypad(command, route("a", "wait: 1s")) for command in ("check", "plan", "run")]
    assert [(outcome.status, "enough" in outcome.err) for outcome in outcomes] == [(0, True), (1, True), (1, True)]


def test_a_do_lifts_the_direction_and_hold_but_not_a_press(route):
    once("a", 100, bot.Do([{"hold": "cross", "for": "3f"}]))
    plan = plan_json(route("a", "press: r2", "{to: [2, 0], hold: square}"))
    assert timeline(plan, "frames") == [("r2+right+square", 5), ("cross+r2", 3), ("r2+right+square", 5)]


def test_no_hook_is_asked_during_a_do_and_time_goes_on(route):
    once("a", 40, bot.Do([{"wait": "100ms"}]))
    views = hook("b", lambda view: None)
    plan_json(route("a, b", "[1, 0]"))
    assert [view.time_ms for view in views] == [0, 20, 40, 140, 160, 180]


def test_after_a_do_the_walk_is_planned_again_from_where_the_character_is(route):
    once("a", 100, bot.Do([{"move": [0, 2]}]))
    plan = plan_json(route("a", "[5, 0]", "move: [1, 0]", stage="rate: 50, diagonal: 1"))
    assert timeline(plan, "frames") == [("right", 5), ("up", 10), ("down+right", 10), ("right", 15)]
    assert plan["end"] == [6, 0]


@pytest.mark.parametrize(("length", "after"), [(3, [("", 2)]), (9, [])])
@pytest.mark.parametrize("step", ["wait: 10f", "at: 10f"])
def test_a_wait_keeps_its_deadline(route, step, length, after):
    once("a", 100, bot.Do([{"hold": "cross", "for": f"{length}f"}]))
    assert timeline(plan_json(route("a", step)), "frames") == [("", 5), ("cross", length), *after]


@pytest.mark.parametrize(("wait", "warned"), [("5f", []), ("6f", [5])])
def test_a_do_that_runs_past_an_at_time_is_a_warning(route, wait, warned):
    once("a", 100, bot.Do([{"wait": wait}]))
    outcome = waypad("check", route("a", "{at: 10f, tap: x}"))
    assert (outcome.status, [line for line, _, _ in outcome.faults(warnings=True)]) == (0, warned)


def test_a_do_waits_for_a_tap_and_its_gap(route):
    once("a", 20, bot.Do([{"hold": "l1", "for": "1f"}]))
    plan = plan_json(route("a", "{tap: x, for: 3f, gap: 2f, times: 2}"))
    assert timeline(plan, "frames") == [("cross", 3), ("", 2), ("l1", 1), ("cross", 3), ("", 2)]


def test_one_hooks_do_is_accepted_once_per_instant(route):
    hook("a", lambda view: bot.Do([{"release": "all"}]))
    plan = plan_json(route("a", "wait: 2f", "move: [0.4, 0]"))
    assert ([event["at_ms"] for event in plan["events"]], plan["duration_ms"]) == ([0, 20, 40, 60], 80)


def test_a_do_removes_and_restores_bodies(route):
    once("a", 20, bot.Do([], remove=["coin"]))
    once("b", 60, bot.Do([], restore=["coin"]))
    views = hook("c", lambda view: None)
    assert answers(plan_json(route("a, b, c", "wait: 5f", more=COIN))) == ["do, remove coin", "do, restore coin"]
    assert {view.time_ms: "coin" in view.bodies for view in views} == {
        0: True,
        20: False,
        40: False,
        60: True,
        80: True,
    }


def test_arrive_is_asked_as_a_walk_ends(route):
    @bot.hook("a")
    class Hook:
        def decide(self, view):
            return None

        def arrive(self, view):
            return bot.Do([{"hold": "cross", "for": f"{view.target[0]}f"}])

    plan = plan_json(route("a", "[1, 0]", "[2, 0]"))
    assert timeline(plan, "frames") == [("right", 5), ("cross", 1), ("right", 5), ("cross", 2)]


def test_from_counts_events_from_its_step(route):
    once("a", 20, bot.Do())
    once("b", 140, bot.Do())
    plan = plan_json(route("a, b", "wait: 5f", "wait: 5f"), "--from", 6)
    assert plan["events"] == [{"at_ms": 40, "hook": "b", "answer": "do"}]


# Hooks that are wrong

WRONG = {
    "raises": lambda: 1 / 0,
    "exits": lambda: (_ for _ in ()).throw(SystemExit(0)),
    "a word": lambda: "left",
    "false": lambda: False,
    "a class": lambda: bot.Skip,
    "no direction": lambda: bot.Steer("sideways"),
    "a pair": lambda: bot.Steer([1, 0]),
    "bad steps": lambda: bot.Do([{"tap": "corss"}]),
    "no list": lambda: bot.Do(7),
    "no body": lambda: bot.Do([], remove=["ghost"]),
    "no routine": lambda: bot.Do([{"do": "nothing"}]),
}


@pytest.mark.parametrize("wrong", WRONG.values(), ids=WRONG)
@pytest.mark.parametrize("command", ["check", "plan", "run"])
def test_a_wrong_hook_is_named_with_the_steps_line_before_any_press(route, command, wrong):
    hook("oops", lambda view: wrong() if view.time_ms >= 300 else None)
    outcome = waypad(command, route("oops", "[1, 0]", "[9, 0]"))
    [(line, _, message)] = outcome.faults()
    assert (outcome.status, line, "'oops'" in message) == (1, 6, True)
    assert "Played" not in outcome.err


@pytest.mark.parametrize("wrong", ["raises", "a word"])
def test_a_hook_that_goes_wrong_late_in_an_endless_run_leaves_everything_released(route, wrong):
    hook("oops", lambda view: WRONG[wrong]() if view.time_ms >= 400_000 else None)
    path = route("oops", "press: r2", "{repeat: forever, steps: [[900, 0], [0, 0]]}", stage="rate: 2")
    pad = RecordingPad()
    with pytest.raises(bot.RunError, match=r":6:\d+: the hook 'oops'"):
        play(path, pad)
    assert "r2+right" in pad.buttons
    assert (pad.states[-1], pad.calls[-1]) == (NEUTRAL, "close")


def test_a_hook_that_cannot_be_built_is_named_with_its_own_line(route):
    @bot.hook("oops")
    class Hook:
        def __init__(self):
            raise OSError("no map")

        def decide(self, view):
            return None

    [(line, _, message)] = waypad("run", route("oops", "wait: 1s")).faults()
    assert (line, "'oops'" in message, "no map" in message) == (3, True, True)


@pytest.mark.parametrize(
    "answer",
    [
        bot.Steer("left"),
        bot.Steer(None),
        bot.Do([{"wait": "1f"}]),
        bot.Do([{"repeat": "forever", "steps": [{"wait": "1s"}]}]),
    ],
)
def test_a_hook_cannot_keep_a_walk_from_ending(route, answer):
    hook("a", lambda view: answer)
    outcome = waypad("check", route("a", "[1, 0]", stage="rate: 20"))
    assert (outcome.status > 0, [line for line, _, _ in outcome.faults()]) == (True, [5]), outcome.err
