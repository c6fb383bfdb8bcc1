"""The table, the JSON, the picture, the plain lines and the live view, which test_signals.py runs in a terminal."""

import io
import re
from unittest import mock
from xml.etree import ElementTree

import pytest
from rich.console import Console

import bot
from bot.planner.excerpt import Excerpt
from bot.planner.schedule import Schedule
from bot.views.live import LiveView
from tests.helpers import ROOT, SEQUENCES, FakeClock, RecordingPad, plan_json, play, waypad, write

FIRST_STEPS = SEQUENCES / "first-steps.yaml"


def rows(path):
    """The table's rows, as their cells that are not empty."""
    return [re.split(r" {2,}", line.strip()) for line in waypad("plan", path).out.splitlines()[1:-2]]


def picture(path, folder):
    outcome = waypad("plan", path, "--svg", folder / "out.svg")
    assert (outcome.status, outcome.out) == (0, ""), outcome.err
    return ElementTree.parse(folder / "out.svg").getroot()


def shapes(svg, style):
    return [element for element in svg.iter() if element.get("class") == style]


def test_the_json_has_the_documented_shape():
    centred = {"left": [0, 0], "right": [0, 0]}
    assert plan_json(FIRST_STEPS) == {
        "duration_ms": 965.685,
        "end": [8, 2],
        "truncated": False,
        "events": [],
        "holds": [
            {"at_ms": 0, "ms": 565.685, "frames": None, "buttons": ["down", "right"], "sticks": centred, "line": 6},
            {"at_ms": 565.685, "ms": 400, "frames": None, "buttons": ["down"], "sticks": centred, "line": 6},
        ],
    }


def test_the_json_marks_a_wait_for_enter(tmp_path):
    holds = plan_json(write(tmp_path, "steps: [wait: enter, wait: 1s]"))["holds"]
    assert [(hold["ms"], hold.get("wait")) for hold in holds] == [(0, "enter"), (1000, None)]


def test_the_table_gives_lr_and_ud_times_for_each_leg():
    assert rows(FIRST_STEPS) == [
        ["6", "0.000 s", "965.7 ms", "to (8, 2)", "right 565.685 ms", "down 965.685 ms", "(8, 2)"]
    ]


def test_the_table_has_a_row_for_each_pass_and_names_what_else_is_held(tmp_path):
    text = "stage: {unit: 1s}\nsteps:\n- press: r2\n- {repeat: 2, steps: [{move: [1, 0], hold: l1}, tap: x]}"
    table = rows(write(tmp_path, text))
    assert [(row[3], row[-1]) for row in table] == [("move (1, 0)", "l1 r2"), ("tap cross", "r2")] * 2


def test_the_table_starts_a_step_at_its_at_time(tmp_path):
    assert rows(write(tmp_path, "steps: [{at: 2s, tap: x}]")) == [
        ["1", "0.000 s", "2000.0 ms", "wait until 2s"],
        ["1", "2.000 s", "100.0 ms", "at 2s tap cross"],
    ]


def test_the_table_gives_leg_times_for_a_stick_too(tmp_path):
    [row] = rows(write(tmp_path, "stage: {unit: 1s, walk: left-stick}\nsteps: [[0, 2]]"))
    assert "up 2000.000 ms" in row


@pytest.mark.parametrize(("origin", "sign"), [("bottom-left", -1), ("top-left", 1)])
def test_the_picture_is_the_same_way_up_as_the_game(tmp_path, origin, sign):
    svg = picture(write(tmp_path, f"stage: {{unit: 1s, origin: {origin}}}\nsteps: [[4, 2]]"), tmp_path)
    [start], [end] = shapes(svg, "start"), shapes(svg, "waypoint")
    dx, dy = (float(end.get(axis)) - float(start.get(axis)) for axis in ("cx", "cy"))
    assert dx > 0
    assert dy == pytest.approx(sign * dx / 2, abs=0.2)


def test_the_picture_has_a_bar_for_each_press(tmp_path):
    svg = picture(write(tmp_path, "steps: [press: r2, {tap: x, times: 3}]"), tmp_path)
    widths = sorted(float(bar.get("width")) for bar in shapes(svg, "press"))
    assert [width / widths[-1] for width in widths] == pytest.approx([1 / 6, 1 / 6, 1 / 6, 1], abs=0.01)


def test_the_picture_has_a_route_for_each_stage(tmp_path):
    text = "stage: {unit: 1s}\nsteps: [[1, 1], {warp: [0, 0], stage: {unit: 2s}}, [2, 0]]"
    assert len(shapes(picture(write(tmp_path, text), tmp_path), "route")) == 2


def test_names_stay_text_in_the_picture(tmp_path):
    text = "name: <b> & co\nstage: {unit: 1s}\nplaces: {'</text>': [1, 1]}\nsteps: [[1, 1]]"
    assert {"<b> & co", "</text>"} <= set(picture(write(tmp_path, text), tmp_path).itertext())


def test_an_empty_plan_can_be_shown_in_every_way(tmp_path):
    path = write(tmp_path, "steps: []")
    assert (rows(path), plan_json(path)["holds"], shapes(picture(path, tmp_path), "press")) == ([], [], [])


@pytest.mark.parametrize("name", ["tour", "rock-field"])
def test_the_manuals_pictures_are_what_the_product_draws(tmp_path, name):
    picture(SEQUENCES / f"{name}.yaml", tmp_path)
    same = (tmp_path / "out.svg").read_text("utf-8") == (ROOT / "docs" / f"{name}.svg").read_text("utf-8")
    assert same, f"redraw it: waypad plan sequences/{name}.yaml --svg docs/{name}.svg"


def test_without_a_terminal_the_sim_pad_prints_plain_lines():
    outcome = waypad("run", FIRST_STEPS)
    assert [line.strip() for line in outcome.err.splitlines()[1:3]] == [
        "0.000 s  line 6 at (4, 10): down + right",
        "0.566 s  line 6 at (8, 6): down",
    ]
    assert "\x1b" not in outcome.err


# Bodies and hooks

FIELD = """
stage: {unit: 100ms, size: [20, 10]}
start: [0, 2]
bodies:
  rock: {at: [5, 2], radius: 1}
  zecchin: {at: [15, 2], radius: 0.5}
  queen: {patrol: [[2, 8], [18, 8]], radius: 0.5}
hooks:
  - collision: {with: rock, then: avoid}
  - collision: {with: zecchin, collect: true}
steps:
  - [10, 2]
  - {to: [20, 2], label: home}
"""


def test_the_table_lists_bodies_detours_and_decisions(tmp_path):
    out = waypad("plan", write(tmp_path, FIELD)).out
    assert re.search(r"^rock +1  \(5, 2\)$", out, re.MULTILINE)
    assert "patrols (2, 8), (18, 8)" in out
    assert re.findall(r"> collision: (steer|do, remove zecchin)", out) == ["steer", "do, remove zecchin"]


def test_a_steered_walk_takes_a_few_lines_of_the_table(tmp_path):
    path = write(tmp_path, "stage: {unit: 100ms}\nhooks: [steering]\nsteps: [[300, 70]]")
    assert len(plan_json(path)["events"]) > 100
    table = rows(path)
    assert len(table) <= 3
    assert table[-1][-1].endswith("more turns")


def test_the_picture_shows_bodies_detours_and_decisions(tmp_path):
    svg = picture(write(tmp_path, FIELD), tmp_path)
    counts = {style: len(shapes(svg, style)) for style in ("body", "collected", "patrol", "steered", "decision")}
    assert counts == {"body": 1, "collected": 1, "patrol": 2, "steered": 1, "decision": 2}
    assert {"rock", "zecchin", "queen", "collision"} <= set(svg.itertext())


def test_the_picture_makes_room_for_near_bodies_but_not_for_far_or_huge_ones(tmp_path):
    def draw(body):
        svg = picture(
            write(tmp_path, f"stage: {{unit: 1s}}\nbodies: {{b: {body}}}\nsteps: [[8, 0]]"),
            tmp_path,
        )
        [start], [end], [circle] = (shapes(svg, style) for style in ("start", "waypoint", "body"))
        return float(end.get("cx")) - float(start.get("cx")), float(circle.get("cy")) - float(circle.get("r"))

    assert draw("{at: [4, 6], radius: 2}")[1] > 0
    assert draw("{at: [4, 1000000], radius: 1}")[0] > 100
    assert draw("{at: [4, 1001], radius: 1000}")[0] > 100


def test_a_stop_before_any_hold_can_be_shown_in_every_way(tmp_path):
    text = "stage: {unit: 1s}\nbodies: {pit: {at: [0, 0], radius: 1}}\nhooks: [collision]\nsteps: [[4, 0]]"
    path, out = write(tmp_path, text), tmp_path / "out.svg"
    table, data, drawn = (waypad("plan", path, *options) for options in ([], ["--json"], ["--svg", out]))
    played = waypad("run", path)
    assert [outcome.status for outcome in (table, data, drawn, played)] == [1] * 4
    assert all("stop: touched" in text for text in (table.out, data.out, out.read_text("utf-8"), played.err))
    assert len(shapes(ElementTree.parse(out).getroot(), "body")) == 1


def test_the_plain_lines_tell_what_hooks_decided(tmp_path):
    err = waypad("run", write(tmp_path, FIELD)).err
    assert "(steered by collision)" in err
    assert err.count("> collision: do, remove zecchin") == 1


def live_frames(path, excerpt=None):
    """The live view's stage as each hold begins, and all of its last frame."""
    console, clock = Console(file=io.StringIO(), width=80, height=24, force_terminal=True), FakeClock()
    schedule = Schedule(bot.load(path), excerpt)
    view, frames = LiveView(console, clock, schedule, keys=False), []
    with mock.patch("rich.live.Live.update") as drawn:
        for hold in schedule.holds:
            view.happened(hold.events)
            view.hold_began(hold, clock.now_ms())
            view.draw()
            frames.append(["".join(part.text for part in line) for line in drawn.call_args.args[0].lines])
    return ["\n".join(frame[1:-5]) for frame in frames], "\n".join(frames[-1])


def test_in_the_live_view_patrols_move_and_collected_bodies_vanish(tmp_path):
    path = write(tmp_path, FIELD)
    stages, last = live_frames(path)
    assert stages[0].index("q") < stages[-1].index("q")
    assert ("z" in stages[0], "z" in stages[-1], "r" in stages[-1]) == (True, False, True)
    assert "collision: do, remove zecchin" in last
    assert live_frames(path, Excerpt(start="home"))[0][-1].index("q") == stages[-1].index("q")


def test_the_live_view_draws_a_body_with_no_name(tmp_path):
    path = write(tmp_path, 'stage: {unit: 50ms}\nbodies: {"": {at: [1, 2], radius: 1}}\nsteps: [[2, 2]]')
    console = Console(file=io.StringIO(), force_terminal=True, width=80, height=30)
    with LiveView(console, FakeClock(), Schedule(bot.load(path)), keys=False).showing():
        pass
    assert "#" in console.file.getvalue()


def test_the_view_is_given_time_to_draw_while_the_pad_opens():
    watcher, pad, told = mock.Mock(), RecordingPad(), []
    pad.open = lambda: told.extend(watcher.mock_calls)
    play(FIRST_STEPS, pad, watcher=watcher)
    assert told == [mock.call.status("Opening the pad"), mock.call.idle(float("inf"))]
