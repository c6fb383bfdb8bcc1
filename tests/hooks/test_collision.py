"""The collision hook. test_avoiding_properties.py tries avoiding on random fields."""

import json
import math

import pytest

from tests.helpers import answers, plan_json, timeline, track, way, waypad, write

COIN = "coin: {at: [5, 0], radius: 1}"
PICK = "[{hold: cross, for: 2f}]"


@pytest.fixture
def route(tmp_path):
    """A file whose steps are on line 4. A tick is 20 ms, and a cell five ticks."""

    def make(settings, steps="[[10, 0]]", bodies=COIN, stage="rate: 50", before=""):
        text = f"stage: {{unit: 100ms, {stage}}}\nbodies: {{{bodies}}}\nhooks: [{before}collision: {{{settings}}}]"
        return write(tmp_path, f"{text}\nsteps: {steps}")

    return make


def picks(plan):
    return sum(hold["frames"] for hold in plan["holds"] if "cross" in hold["buttons"]) / 2


def rocks(points, radius):
    return ", ".join(f"rock{i}: {{at: [{x:.6f}, {y:.6f}], radius: {radius}}}" for i, (x, y) in enumerate(points))


def clearance(plan, points):
    return min(math.dist(point, rock) for _, point in track(plan) for rock in points)


@pytest.mark.parametrize("settings", ["", "then: stop", "with: coin, then: stop"])
@pytest.mark.parametrize(("radius", "x"), [(0, 4), (1, 3)])
def test_stop_ends_the_run_at_exact_contact(route, settings, radius, x):
    outcome = waypad("plan", route(settings, stage=f"rate: 50, radius: {radius}"), "--json")
    assert (outcome.status, json.loads(outcome.out)["end"]) == (1, [x, 0])
    assert [(line, "'coin'" in message) for line, _, message in outcome.faults()] == [(4, True)]


def test_skip_goes_on_to_the_next_step(route):
    plan = plan_json(route("then: skip", "[[10, 0], {hold: l1, for: 3f}]"))
    assert timeline(plan, "frames") == [("right", 20), ("l1", 3)]


def test_a_contact_as_a_walk_ends_does_not_skip_the_next_step(route):
    plan = plan_json(route("then: skip", "[[4, 0], {hold: l1, for: 3f}]"))
    assert timeline(plan, "frames") == [("right", 20), ("l1", 3)]


def test_skip_can_collect_too(route):
    plan = plan_json(route("then: skip, collect: true", "[[10, 0], {hold: l1, for: 3f}]"))
    assert (timeline(plan, "frames"), answers(plan)) == ([("right", 20), ("l1", 3)], ["do, remove coin", "skip"])


def test_steps_run_and_the_walk_goes_on(route):
    assert timeline(plan_json(route(f"then: {PICK}")), "frames") == [("right", 20), ("cross", 2), ("right", 30)]


@pytest.mark.parametrize(
    ("steps", "count"),
    [
        ("[[5, 0], wait: 1s, [5.5, 0]]", 1),
        ("[[10, 0], [0, 0]]", 2),
        ("[[4, 0]]", 1),
        ("[warp: [5, 0], wait: 1s]", 1),
        ("[[1, 0], warp: [9, 0], [10, 0]]", 0),
    ],
)
def test_steps_run_once_per_contact(route, steps, count):
    assert picks(plan_json(route(f"then: {PICK}", steps))) == count


def test_two_bodies_touched_at_once_are_two_contacts(route):
    assert picks(plan_json(route(f"then: {PICK}, collect: true", bodies=rocks([(5, 0.5), (5, -0.5)], 1)))) == 2


def test_with_chooses_the_bodies(route):
    plan = plan_json(route("with: [rock0, rock2], collect: true", bodies=rocks([(2, 0), (5, 0), (8, 0)], 0.5)))
    assert answers(plan) == ["do, remove rock0", "do, remove rock2"]
    assert timeline(plan, "frames") == [("right", 50)]


@pytest.mark.parametrize(("between", "count"), [("wait: 0", 1), ("restore: coin", 2), ("restore: all", 2)])
def test_a_collected_body_is_gone_until_restored(route, between, count):
    assert picks(plan_json(route(f"then: {PICK}, collect: true", f"[[10, 0], {between}, [0, 0]]"))) == count


def test_a_body_restored_under_the_character_is_collected_again(route):
    assert picks(plan_json(route(f"then: {PICK}, collect: true", "[[5, 0], restore: coin, wait: 1s]"))) == 2


@pytest.mark.parametrize("stage", ["rate: 50", ""])
@pytest.mark.parametrize(("y", "count"), [(0, 1), (0.0009, 1), (0.0011, 0)])
def test_a_tiny_body_is_not_jumped_over(route, stage, y, count):
    path = route("collect: true", "[{to: [10, 0], speed: 5}]", rocks([(5.37, y)], 0.001), stage)
    assert len(answers(plan_json(path))) == count


def test_a_fast_patrol_does_not_jump_over_a_character_that_stands_still(route):
    dart = "dart: {patrol: [[-50.7, 0], [500, 0]], speed: 20, radius: 0.01}"
    assert answers(plan_json(route("collect: true", "[wait: 1s]", dart))) == ["do, remove dart"]


@pytest.mark.parametrize(("z", "count"), [(0.9, 1), (-0.9, 1), (1.1, 0)])
def test_z_counts(route, z, count):
    bird = f"bird: {{at: [5, 0, {z}], radius: 1}}"
    assert picks(plan_json(route(f"then: {PICK}", bodies=bird))) == count
    assert bool(answers(plan_json(route("then: avoid", bodies=bird)))) == bool(count)


@pytest.mark.parametrize(
    ("settings", "words"),
    [("with: cion", "'coin'"), ("then: avoyd", "'avoid'"), ("then: avoid, collect: true", "never collected")],
)
def test_wrong_settings_are_faults_of_the_file(route, settings, words):
    outcome = waypad("check", route(settings))
    assert (outcome.status, [(line, words in message) for line, _, message in outcome.faults()]) == (2, [(3, True)])


# Avoiding


@pytest.mark.parametrize("before", ["", "steering, "])
@pytest.mark.parametrize("stage", ["rate: 50", ""])
def test_it_gets_out_of_a_cup_of_rocks(route, stage, before):
    cup = [(4 * math.cos(angle / 4), 4 * math.sin(angle / 4)) for angle in range(-9, 10)]
    plan = plan_json(route("then: avoid", bodies=rocks(cup, 0.7), stage=stage, before=before))
    assert track(plan)[-1][1] == pytest.approx((10, 0), abs=0.101)
    assert clearance(plan, cup) > 0.699


def test_it_goes_round_on_the_side_that_is_on_the_stage(route):
    plan = plan_json(route("then: avoid", bodies=rocks([(5, 0.5)], 2), stage="rate: 50, size: [10, 10]"))
    assert min(y for _, (_, y) in track(plan)) > -0.101
    assert clearance(plan, [(5, 0.5)]) > 2


@pytest.mark.parametrize("stage", ["rate: 50", ""])
def test_it_waits_for_a_patrol_that_blocks_a_corridor(route, stage):
    guard = "guard: {patrol: [[5, -1], [5, 9]], speed: 0.1, radius: 1.5}"
    plan = plan_json(route("then: avoid", bodies=guard, stage=f"size: [10, 0.2], {stage}"))
    moments = track(plan)
    assert moments[-1][1] == pytest.approx((10, 0), abs=0.101)
    assert min(math.dist(point, (5, ms / 1000 - 1)) for ms, point in moments) > 1.5
    assert any(way(hold) == (0, 0) for hold in plan["holds"])
    assert plan["duration_ms"] < 4000


def test_it_follows_one_body_round_another(route):
    bodies = "guard: {patrol: [[12, 0], [12, 2]], speed: 0.1, radius: 1}, " + rocks([(5, 0)], 2)
    plan = plan_json(route("then: avoid", "[{to: guard, within: 1}]", bodies))
    assert plan["end"][0] > 10.9
    assert clearance(plan, [(5, 0)]) > 2


def test_check_names_the_body_that_each_waypoint_is_inside(route):
    outcome = waypad("check", route("then: avoid", "[[5, 0], [20, 0], [5, 0.5]]"))
    assert outcome.status == 2
    assert [(line, "inside 'coin'" in message) for line, _, message in outcome.faults()] == [(4, True)] * 2


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize("stage", ["rate: 50", "size: [20, 20]"])
def test_a_waypoint_that_is_walled_in_is_reported_with_a_name(route, stage, command):
    ring = [(10 + 3 * math.cos(angle / 2), 10 + 3 * math.sin(angle / 2)) for angle in range(13)]
    outcome = waypad(command, route("then: avoid", "[[10, 10]]", rocks(ring, 1), stage))
    [(line, _, message)] = outcome.faults()
    assert (outcome.status, line, "walled in" in message, "'rock" in message) == (2, 4, True, True)
    assert "Played" not in outcome.err


def test_a_skip_lets_go_of_what_during_had_pressed(tmp_path):
    text = """
        stage: {unit: 100ms, rate: pal}
        bodies: {c: {at: [2, 0], radius: 0.5}}
        hooks: [collision: {then: skip}]
        steps: [press: l1, {to: [5, 0], during: [press: r1, wait: 20f, release: r1]}, wait: 5f]
    """
    assert timeline(plan_json(write(tmp_path, text)), "frames") == [("l1+r1+right", 8), ("l1", 5)]
