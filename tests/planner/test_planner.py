"""What each step means, as `waypad plan --json` and `bot.plan` show it."""

import itertools

import pytest

import bot
from bot.planner.excerpt import Excerpt
from bot.planner.plan import Plan
from tests.helpers import NTSC_FRAME_MS, plan_json, spell, timeline, waypad, write


@pytest.fixture
def route(tmp_path):
    """Writes a file with one step a line, from line 3, on a stage whose unit is 100 ms unless `stage` gives one."""

    def make(*steps, stage="", top=""):
        settings = stage if "unit" in stage else f"unit: 100ms, {stage}"
        return write(tmp_path, f"stage: {{{settings}}}\nsteps:\n" + "".join(f"- {step}\n" for step in steps) + top)

    return make


def ms(path, *options):
    return timeline(plan_json(path, *options))


def frames(path, *options):
    return timeline(plan_json(path, *options), "frames")


def sticks(path):
    return [(hold["sticks"]["left"], hold["sticks"]["right"], hold["ms"]) for hold in plan_json(path)["holds"]]


class TestWalking:
    def test_the_diagonal_comes_first(self, route):
        assert ms(route("[8, 2]", top="start: [4, 10]")) == [("down+right", 565.685), ("down", 400)]

    @pytest.mark.parametrize(
        ("stage", "expected"),
        [
            ("diagonal: sqrt2", [("right+up", 141.421), ("right", 200)]),
            ("diagonal: 1", [("right+up", 100), ("right", 200)]),
            ("diagonal: 1.5", [("right+up", 150), ("right", 200)]),
            ("diagonal: 2", [("right+up", 200), ("right", 200)]),
            ("diagonal: none", [("right", 300), ("up", 100)]),
            ("origin: bottom-left, walk: dpad, radius: 0.25", [("right+up", 141.421), ("right", 200)]),
            ("origin: top-left", [("down+right", 141.421), ("right", 200)]),
            ("unit: {x: 100ms, y: 500ms}", [("right+up", 424.264), ("up", 200)]),
            ("size: [3, 1]", [("right+up", 141.421), ("right", 200)]),
        ],
    )
    def test_stage_settings(self, route, stage, expected):
        plan = plan_json(route("[3, 1]", stage=stage))
        assert (timeline(plan), plan["end"]) == (expected, [3, 1])

    @pytest.mark.parametrize(("origin", "y"), [("bottom-left", 1), ("top-left", -1)])
    def test_walking_with_the_left_stick(self, route, origin, y):
        path = route("[-1, 2]", stage=f"walk: left-stick, origin: {origin}")
        assert sticks(path) == [([-1, y], [0, 0], 141.421), ([0, y], [0, 0], 100)]
        assert ms(path) == [("", 241.421)]

    def test_an_axis_that_does_not_move_is_not_pressed(self, route):
        assert ms(route("[0, 0]", "[2, 0]", "[2, 0]", "[2, 0.5]")) == [("right", 200), ("up", 50)]

    def test_places_serve_for_start_to_and_warp(self, route):
        path = route("to: b", "warp: a", "[1, 0]", top="places: {a: [1, 1], b: [4, 1]}\nstart: a")
        assert ms(path) == [("right", 300), ("down", 100)]

    def test_hold_and_speed_last_for_one_walk(self, route):
        assert ms(route("{to: [4, 0], hold: square, speed: 2}", "[5, 0]")) == [("right+square", 200), ("right", 100)]

    def test_move_is_relative_to_the_waypoint_and_not_to_the_rounded_position(self, route):
        path = route("{repeat: 100, steps: [move: [1, 0]]}", stage="unit: 28ms, rate: pal")
        assert frames(path) == [("right", 140)]

    def test_dpad_presses_by_hand_do_not_move_the_character(self, route):
        plan = plan_json(route("{hold: right, for: 1s}", "tap: up", "move: [0, -1]"))
        assert (timeline(plan)[-1], plan["end"]) == (("down", 100), [0, -1])

    def test_warp_presses_nothing_and_may_change_the_stage(self, route, tmp_path):
        write(tmp_path, "unit: 10ms\norigin: top-left", "cave.yaml")
        plan = plan_json(route("warp: [5, 5]", "move: [1, 0]", "{warp: [0, 5], stage: cave.yaml}", "[0, 7]"))
        assert (timeline(plan), plan["end"]) == ([("right", 100), ("down", 20)], [0, 7])


class TestDuring:
    def test_presses_lie_over_the_walk(self, route):
        plan = plan_json(route("{to: [3, 0], during: [wait: 100ms, tap: cross]}"))
        assert (timeline(plan), plan["end"]) == ([("right", 100), ("cross+right", 50), ("right", 150)], [3, 0])

    def test_a_press_may_span_the_turn(self, route):
        path = route("{to: [2, 1], during: [wait: 80ms, tap: cross]}", stage="diagonal: 1")
        assert ms(path) == [("right+up", 80), ("cross+right+up", 20), ("cross+right", 30), ("right", 70)]

    def test_presses_that_outlast_the_walk_are_finished_standing(self, route):
        plan = plan_json(route("{to: [1, 0], hold: l1, during: [{hold: cross, for: 250ms}]}", "[1, 1]"))
        assert (timeline(plan), plan["end"]) == ([("cross+l1+right", 100), ("cross", 150), ("up", 100)], [1, 1])

    def test_an_endless_loop_finishes_its_pass_when_the_walk_ends(self, route):
        plan = plan_json(route("{to: [1.2, 0], during: [{repeat: forever, steps: [tap: x]}]}"))
        assert timeline(plan) == [("cross+right", 50), ("right", 50), ("cross+right", 20), ("cross", 30), ("", 50)]
        assert not plan["truncated"]

    def test_press_stays_down_after_the_walk(self, route):
        path = route("{to: [1, 0], during: [wait: 40ms, press: r2]}", "wait: 10ms")
        assert ms(path) == [("right", 40), ("r2+right", 60), ("r2", 10)]

    def test_at_reads_the_sequences_clock(self, route):
        path = route("wait: 1s", "{to: [2, 0], during: [{at: 1.1s, tap: x}]}")
        assert ms(path) == [("", 1000), ("right", 100), ("cross+right", 50), ("right", 50)]


class TestPresses:
    @pytest.mark.parametrize(
        ("steps", "expected"),
        [
            (["tap: cross"], [("cross", 50), ("", 50)]),
            (["{tap: [l1, r1], for: 20ms, gap: 30ms, times: 2}"], [("l1+r1", 20), ("", 30)] * 2),
            (["{tap: l1, gap: 0}", "tap: r1"], [("l1", 50), ("r1", 50), ("", 50)]),
            (["{tap: cross, times: 0}"], []),
            (["{hold: [down, right], for: 7ms}", "{hold: x, for: 8ms}"], [("down+right", 7), ("cross", 8)]),
            (["press: r2", "[1, 0]", "release: r2", "wait: 1s"], [("r2+right", 100), ("", 1000)]),
            (["press: r2", "tap: r2", "{hold: r2, for: 1s}", "wait: 1s"], [("r2", 2100)]),
            (["press: [l1, l2, r1]", "wait: 1ms", "release: [l1, l2]", "wait: 2ms"], [("l1+l2+r1", 1), ("r1", 2)]),
            (["press: [l1, r1]", "wait: 1ms", "release: all", "wait: 2ms"], [("l1+r1", 1), ("", 2)]),
            (["{repeat: 2, steps: [{repeat: 2, steps: [tap: x]}]}"], [("cross", 50), ("", 50)] * 4),
            (["{repeat: 0, steps: [tap: x]}", "label: only"], []),
            (["{wait: enter, assume: 2s}"], [("", 2000)]),
        ],
    )
    def test_steps(self, route, steps, expected):
        assert ms(route(*steps)) == expected

    def test_routines_call_routines(self, route):
        path = route("do: twice", top="routines: {once: [tap: x, wait: 1s], twice: [do: once, do: once]}")
        assert ms(path) == [("cross", 50), ("", 1050)] * 2

    def test_a_stick_stays_until_it_is_changed_or_all_is_released(self, route):
        steps = "stick: {right: [0, 1]}", "stick: {left: [-0.5, 0]}", "stick: {right: [0, 0]}", "release: all"
        assert sticks(route(*itertools.chain(*((step, "wait: 1ms") for step in steps)))) == [
            ([0, 0], [0, 1], 1),
            ([-0.5, 0], [0, 1], 1),
            ([-0.5, 0], [0, 0], 1),
            ([0, 0], [0, 0], 1),
        ]

    def test_a_timed_stick_goes_back_to_what_it_was(self, route):
        path = route("stick: {right: [0, 1]}", "{stick: {right: [0, 0]}, for: 5ms}", "wait: 1ms")
        assert sticks(path) == [([0, 0], [0, 0], 5), ([0, 0], [0, 1], 1)]

    @pytest.mark.parametrize(
        ("steps", "line", "words"),
        [
            (["{hold: [left, right], for: 1s}"], 3, "left and right"),
            (["press: down", "{repeat: 5, steps: [move: [0, 1]]}"], 4, "down and up"),
            (["{hold: cross, for: 1s}", "tap: cross"], 4, "still down"),
            (["{tap: cross, gap: 0, times: 2}"], 3, "still down"),
            (["press: cross", "release: cross"], 3, "never sees"),
            (["wait: 1s", "press: cross"], 4, "never sees"),
        ],
    )
    def test_a_warning_comes_once_and_does_not_fail_the_check(self, route, steps, line, words):
        outcome = waypad("check", route(*steps))
        [(found, _, message)] = outcome.faults(warnings=True)
        assert (outcome.status, found) == (0, line)
        assert words in message


class TestAt:
    def test_it_counts_from_the_start_until_there_is_a_sync(self, route):
        path = route("{at: 1s, tap: x}", "sync: 0", "{at: 2beats, tap: o}", "at: 2s", top="tempo: 120")
        assert ms(path) == [("", 1000), ("cross", 50), ("", 1050), ("circle", 50), ("", 950)]

    def test_sync_sets_the_clock_to_its_value(self, route):
        assert ms(route("sync: 1:00", "{at: 1:00.25, to: [1, 0]}")) == [("", 250), ("right", 100)]

    def test_a_time_that_is_met_exactly_is_no_error(self, route):
        path = route("{repeat: 10, steps: [wait: 0.1ms]}", "{at: 1ms, hold: x, for: 1ms}")
        assert ms(path) == [("", 1), ("cross", 1)]

    def test_check_lists_every_missed_time_and_by_how_much(self, route):
        outcome = waypad("check", route("[3, 0]", "{at: 250ms, tap: x}", "at: 1s", "[0, 0]", "at: 1.1s"))
        (first, _, early), (second, _, later) = outcome.faults()
        assert (outcome.status, first, second) == (2, 4, 7)
        assert " 50 ms late" in early
        assert " 200 ms late" in later

    def test_a_missed_time_is_told_in_frames_too(self, route):
        [(_, _, message)] = waypad("check", route("wait: 5f", "at: 2f", stage="rate: pal")).faults()
        assert "60 ms (3 frames) late" in message

    @pytest.mark.parametrize("ending", ["at: 1beat", "at: 1/2 beat, wait: 1/2 beat"])
    def test_a_loop_that_syncs_does_not_drift_from_the_song(self, route, ending):
        loop = f"{{repeat: 500, steps: [sync: 0, tap: x, {{{ending}}}]}}"
        holds = bot.plan(bot.load(route(loop, stage="rate: ntsc", top="tempo: 140")))
        hits = [hold.at_ms for hold in holds if hold.state.buttons]
        assert hits == pytest.approx([beat * 60_000 / 140 for beat in range(500)], abs=NTSC_FRAME_MS / 2 + 1e-6)


class TestFrames:
    @pytest.mark.parametrize(("time", "count"), [("1ms", 1), ("29ms", 1), ("30ms", 2), ("50ms", 3), ("2.5f", 3)])
    def test_for_and_gap_round_to_the_nearest_with_ties_up_and_at_least_one(self, route, time, count):
        path = route(f"{{tap: x, for: {time}, gap: {time}, times: 2}}", stage="rate: pal")
        assert frames(path) == [("cross", count), ("", count)] * 2

    def test_waits_carry_their_remainder_past_other_steps(self, route):
        plan = plan_json(route("{repeat: 100, steps: [wait: 7ms, {hold: x, for: 1f}]}", stage="rate: pal"))
        assert sum(hold["frames"] for hold in plan["holds"] if not hold["buttons"]) == 35

    @pytest.mark.parametrize(
        ("target", "diagonal", "expected"),
        [
            ("[0.5, 0]", "sqrt2", []),
            ("[0.51, 0]", "sqrt2", [("right", 1)]),
            ("[2.5, 0]", "sqrt2", [("right", 2)]),
            ("[4, 0.5]", "sqrt2", [("right", 4)]),
            ("[10, 4]", "sqrt2", [("right+up", 6), ("right", 6)]),
            ("[1.25, 1.25]", "2", [("right+up", 2)]),
            ("[1, 3.5]", "1", [("right+up", 1), ("up", 2)]),
            ("[1.5, 2.6]", "none", [("right", 1), ("up", 3)]),
        ],
    )
    def test_legs_round_with_ties_down(self, route, target, diagonal, expected):
        assert frames(route(target, stage=f"unit: 1f, rate: ntsc, diagonal: {diagonal}")) == expected

    def test_the_end_is_the_position_after_rounding(self, route):
        assert plan_json(route("[2.4, 0]", stage="unit: 1f, rate: pal"))["end"] == [2, 0]

    def test_60000_ntsc_frames_last_exactly_1001_seconds(self, route):
        path = route("{tap: x, for: 1f, gap: 1f, times: 30000}", "tap: o", stage="rate: ntsc")
        hold = next(itertools.islice(bot.plan(bot.load(path)), 60_000, None))
        assert (spell(hold.state), hold.at_ms) == ("circle", 1_001_000)


class TestExcerpts:
    @pytest.fixture
    def song(self, route):
        return route(
            "press: r2",
            "[2, 0]",
            "{to: [2, 3], label: climb}",
            "{at: 1s, tap: x}",
            "{to: [0, 3], label: back}",
        )

    @pytest.fixture
    def laps(self, route):
        return route("repeat: forever\n  steps:\n  - {move: [1, 0], label: lap}\n  - wait: 900ms")

    @pytest.mark.parametrize("step", ["climb", 5])
    def test_from_keeps_position_buttons_and_at_times(self, song, step):
        assert ms(song, "--from", step) == [
            ("r2+up", 300),
            ("r2", 500),
            ("cross+r2", 50),
            ("r2", 50),
            ("left+r2", 200),
        ]
        assert "must stand at (2, 0)" in waypad("plan", song, "--from", step).err

    @pytest.mark.parametrize("step", ["climb", 5])
    def test_until_stops_before_its_step(self, song, step):
        plan = plan_json(song, "--until", step)
        assert (timeline(plan), plan["end"], plan["truncated"]) == ([("r2+right", 200)], [2, 0], False)

    def test_max_time_cuts_a_hold_and_counts_from_the_first_step_played(self, song):
        plan = plan_json(song, "--from", "climb", "--max-time", "150ms")
        assert (timeline(plan), plan["end"], plan["truncated"]) == ([("r2+up", 150)], [2, 1.5], True)
        assert (plan["holds"][0]["at_ms"], plan["duration_ms"]) == (0, 150)

    @pytest.mark.parametrize("limit", ["1.3s", "1h"])
    def test_a_max_time_that_cuts_nothing_truncates_nothing(self, song, limit):
        assert plan_json(song, "--max-time", limit) == plan_json(song)

    def test_a_visit_is_chosen_with_an_at_sign(self, laps):
        plan = plan_json(laps, "--from", "lap@3", "--until", "5@5")
        assert (plan["duration_ms"], plan["end"]) == (2000, [4, 0])

    def test_the_same_step_at_both_ends_gives_one_pass(self, laps):
        assert ms(laps, "--from", "lap", "--until", "lap") == [("right", 100), ("", 900)]

    @pytest.mark.parametrize(
        ("options", "words"),
        [
            (["--from", "clmib"], "Did you mean 'climb'"),
            (["--until", "99"], "no step starts on that line"),
            (["--from", "climb@2"], "never reaches"),
            (["--from", "back", "--until", "climb"], "never reaches"),
        ],
    )
    def test_a_step_that_is_not_there_is_a_usage_error(self, song, options, words):
        outcome = waypad("plan", song, *options)
        assert (outcome.status, outcome.out) == (2, "")
        assert words in outcome.err

    def test_an_endless_sequence_is_cut_at_one_hour(self, laps):
        plan = plan_json(laps)
        assert (plan["duration_ms"], plan["truncated"]) == (3_600_000, True)
        assert "cut at one hour" in waypad("check", laps).err

    def test_a_long_finite_sequence_is_not_cut(self, route):
        plan = plan_json(route("{repeat: 3, steps: [wait: 1h]}"))
        assert (plan["duration_ms"], plan["truncated"]) == (10_800_000, False)

    def test_the_python_plan_is_lazy_and_goes_past_the_hour(self, laps):
        assert next(itertools.islice(bot.plan(bot.load(laps)), 8000, None)).at_ms == pytest.approx(4_000_000)


def test_a_release_that_is_undone_at_once_gets_a_warning(tmp_path):
    outcome = waypad("check", write(tmp_path, "steps:\n- press: x\n- wait: 1s\n- release: x\n- press: x\n- wait: 1s"))
    assert [(line, "no new press" in text) for line, _, text in outcome.faults(warnings=True)] == [(5, True)]


def test_a_step_after_an_endless_loop_is_named_and_cannot_be_started_from(tmp_path):
    path = write(tmp_path, "steps:\n- {repeat: forever, steps: [wait: 1min]}\n- tap: x\n- tap: o")
    checked = waypad("check", path)
    assert (checked.status, checked.err.count("never reached")) == (0, 1)
    assert ":3:3: warning" in checked.err
    with pytest.raises(bot.UsageError, match="never reaches"):
        Plan(bot.load(path), Excerpt(start=4))
