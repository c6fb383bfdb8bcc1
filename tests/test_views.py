"""The table, the JSON, the picture and the plain lines. The live view needs a terminal: see test_signals.py."""

import re
from xml.etree import ElementTree

import pytest

from tests.helpers import ROOT, SEQUENCES, plan_json, waypad, write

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


def test_the_readmes_picture_is_what_the_product_draws(tmp_path):
    picture(SEQUENCES / "tour.yaml", tmp_path)
    assert (tmp_path / "out.svg").read_text("utf-8") == (ROOT / "docs" / "tour.svg").read_text("utf-8")


def test_without_a_terminal_the_sim_pad_prints_plain_lines():
    outcome = waypad("run", FIRST_STEPS)
    assert [line.strip() for line in outcome.err.splitlines()[1:3]] == [
        "0.000 s  line 6 at (4, 10): down + right",
        "0.566 s  line 6 at (8, 6): down",
    ]
    assert "\x1b" not in outcome.err
