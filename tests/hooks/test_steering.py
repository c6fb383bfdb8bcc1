"""The steering hook, and walks that follow a body."""

import itertools
import math
import random

import pytest

from tests.helpers import plan_json, track, way, waypad, write

COMPASS = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
GUARD = "guard: {patrol: [[10, 0], [10, 40]], speed: 0.5, radius: 1}"


@pytest.fixture
def route(tmp_path):
    """A file whose steps are on line 4."""

    def make(steps, hooks="steering", stage="rate: 50", bodies=""):
        text = f"stage: {{unit: 100ms, {stage}}}\nbodies: {{{bodies}}}\nhooks: [{hooks}]\nsteps: {steps}"
        return write(tmp_path, text)

    return make


def turns(plan, until_ms=math.inf):
    """When the direction changes, and by how many eighths of a circle, anticlockwise."""
    return [
        (after["at_ms"], (COMPASS.index(way(after)) - COMPASS.index(way(before)) + 4) % 8 - 4)
        for before, after in itertools.pairwise(plan["holds"])
        if way(before) != way(after) and after["at_ms"] < until_ms
    ]


@pytest.mark.parametrize("every", [100, 240])
@pytest.mark.parametrize("stage", ["rate: 50", "rate: 50, origin: top-left", "", "origin: top-left"])
def test_it_turns_at_most_45_degrees_a_period(route, stage, every):
    plan = plan_json(route("[[1, 0], [-40, 13]]", f"steering: {{every: {every}ms}}", stage))
    moments = track(plan, up=-1 if "top" in stage else 1)
    circle = next(ms for ms, point in moments if math.dist(point, (-40, 13)) < 1.5 * every / 100 + 0.3)
    found = turns(plan, circle)
    assert len(found) >= 4
    assert {abs(turn) for _, turn in found} == {1}
    assert min(b - a for (a, _), (b, _) in itertools.pairwise(found)) >= every - 0.01
    assert moments[-1][1] == pytest.approx((-40, 13), abs=0.101)


@pytest.mark.parametrize(("origin", "turn"), [("bottom-left", 1), ("top-left", -1)])
def test_it_turns_the_short_way_on_either_origin(route, origin, turn):
    assert turns(plan_json(route("[[1, 0], [1, 20]]", stage=f"origin: {origin}")))[0][1] == turn


def test_it_is_silent_within_its_turning_circle(route):
    assert plan_json(route("[[1, 0], [0.4, 0.6]]")) == plan_json(route("[[1, 0], [0.4, 0.6]]", hooks=""))


@pytest.mark.parametrize("seed", range(24))
def test_it_always_arrives(tmp_path, seed):
    rng = random.Random(seed)
    stage = [
        f"unit: {{x: 100ms, y: {rng.choice([60, 100, 170])}ms}}",
        f"diagonal: {rng.choice(['sqrt2', 'sqrt2', 1, 2, 'none'])}",
        f"origin: {rng.choice(['bottom-left', 'top-left'])}",
        *rng.choice([[], ["rate: ntsc"], ["rate: 30"]]),
        *rng.choice([[], ["size: [12, 12]"]]),
    ]
    points = [[round(rng.uniform(0, 12), 2) for _ in "xy"] for _ in range(8)]
    every = rng.choice([10, 50, 100, 300])
    text = f"stage: {{{', '.join(stage)}}}\nhooks: [steering: {{every: {every}ms}}]\nsteps: {points}"
    plan = plan_json(write(tmp_path, text))
    assert plan["end"] == pytest.approx(points[-1], abs=0.28 if "rate" in text else 1e-5)
    assert plan["duration_ms"] < 8 * (4000 + 12 * every)


def test_it_does_not_turn_off_the_stage(route):
    moments = track(plan_json(route("[[10, 0], [0, 0], [0, 10], [9, 10]]", stage="size: [10, 10]")))
    assert all(-0.01 <= value <= 10.01 for _, point in moments for value in point)


def test_with_wrap_a_far_target_seems_to_be_on_the_other_side(route):
    def first_turn(wrap, y):
        return turns(plan_json(route(f"[[1, 0], [1, {y}]]", f"steering: {{wrap: {wrap}}}"), "--max-time", "1s"))[0][1]

    assert [first_turn("false", 200), first_turn("true", 100), first_turn("true", 200)] == [1, 1, -1]


def test_with_wrap_a_near_target_is_reached_and_a_far_one_fails_by_line(route):
    assert plan_json(route("[[30, 11]]", "steering: {wrap: true}"))["end"] == pytest.approx([30, 11], abs=0.101)
    outcome = waypad("check", route("[{to: [200, 3], timeout: 40s}]", "steering: {wrap: true}"))
    assert (outcome.status, outcome.faults()[0][0]) == (1, 4)


def test_it_flees_from_a_body_that_comes_near(route):
    wolf = "wolf: {patrol: [[8, 0.5], [-80, 0.5]], speed: 0.5, radius: 1}"
    plan = plan_json(route("[wait: 4s]", "steering: {flee: wolf, within: 3}", bodies=wolf))
    assert plan["duration_ms"] == 4000
    assert plan["events"][0]["at_ms"] == pytest.approx(800, abs=21)
    assert min(math.dist(point, (8 - ms / 200, 0.5)) for ms, point in track(plan)) > 3


def test_within_needs_flee(route):
    [(line, _, message)] = waypad("check", route("[]", "steering: {within: 2}")).faults()
    assert (line, "needs `flee`" in message) == (3, True)


@pytest.mark.parametrize("hooks", ["", "steering"])
@pytest.mark.parametrize("stage", ["rate: 50", ""])
def test_a_walk_follows_a_body_until_it_is_within_reach(route, hooks, stage):
    plan = plan_json(route("[{to: guard, within: 2, timeout: 10s}]", hooks, stage, GUARD))
    ms, point = track(plan)[-1]
    assert 1.7 < math.dist(point, (10, ms / 200)) <= 2.001


def test_without_within_it_follows_until_it_touches(route):
    ms, point = track(plan_json(route("[to: guard]", stage="radius: 0.5", bodies=GUARD)))[-1]
    assert 1.2 < math.dist(point, (10, ms / 200)) <= 1.501


@pytest.mark.parametrize(("timeout", "words"), [(", timeout: 2s", "after 2s"), ("", "has not arrived")])
@pytest.mark.parametrize("hooks", ["", "steering"])
def test_a_body_that_is_too_fast_ends_the_run_by_name_and_line(route, hooks, timeout, words):
    hare = "hare: {patrol: [[5, 0], [100000, 0]], speed: 2, radius: 0.1}"
    outcome = waypad("run", route(f"[{{to: hare{timeout}}}]", hooks, "rate: 20", hare))
    [(line, _, message)] = outcome.faults()
    assert (outcome.status, line, "'hare'" in message, words in message) == (1, 4, True, True)
