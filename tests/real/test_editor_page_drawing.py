"""Walls, what a body means, and presses on the timeline are changed by pointer."""

import pytest

from tests.helpers import plan_json, timeline, write
from tests.rigs.browser_plugin import ROUTE, both_browsers, expect


def walls(text):
    return [
        line.strip(" -")
        for line in text.splitlines()
        if any(f"- {kind}:" in line for kind in ("box", "line", "polygon"))
    ]


@both_browsers
def test_walls_are_drawn_moved_reshaped_and_walked_round(edit):
    editor = edit(ROUTE)
    straight = editor["#clock"].inner_text()
    editor["#tool-wall"].click()
    editor.drag((8, 6), (9, 10))
    assert editor["#clock"].inner_text() != straight
    for point in (14, 2), (18, 2):
        editor.click(point)
    editor.page.mouse.dblclick(*editor.pixel((18, 6)))
    for point in (14, 9), (18, 9), (16, 11), (14, 9):
        editor.click(point)
    assert walls(editor.text) == [
        "box: [[8, 6], [9, 10]]",
        "line: [[14, 2], [18, 2], [18, 6]]",
        "polygon: [[14, 9], [18, 9], [16, 11]]",
    ]
    editor.press("Escape")
    editor.drag((8.5, 7), (9.5, 6))
    editor.drag((10, 5), (11, 3))
    editor.click((15, 2))
    editor.drag((16, 2), (16, 4))
    editor.click((18, 6))
    editor.press("Delete", "ArrowUp")
    editor["#radius"].fill("0.5")
    editor.press("Enter")
    editor.click((16, 9.7))
    editor.press("Delete")
    assert walls(editor.text) == ["box: [[9, 3], [11, 9]]", "line: [[14, 3], [16, 5], [18, 3]]"]
    assert "      radius: 0.5\n" in editor.text
    expect(editor["#verdict"]).to_have_text("✓ No faults")


def test_a_wall_in_a_stage_file_is_saved_there_and_can_be_undone(edit, tmp_path):
    before = "# 洞窟\r\nunit: 1s\r\nsize: [20, 12]\r\nwalls:\r\n  - box: [[8, 6], [9, 10]] # 岩\r\n".encode("cp932")
    (stage := tmp_path / "cave.yaml").write_bytes(before)
    editor = edit(text := "stage: cave.yaml\nsteps: [[1, 1]]\n")
    editor.drag((8.5, 7), (10.5, 7))
    assert (stage.read_bytes(), editor.text) == (before.replace(b"[[8, 6], [9, 10]]", b"[[10, 6], [11, 10]]"), text)
    editor.press("Control+z")
    assert stage.read_bytes() == before
    stage.write_bytes(theirs := before.replace(b"[8, 6]", b"[7, 6]"))
    editor.press("Control+Shift+z")
    expect(editor["#toast"]).to_contain_text("Another program has changed")
    assert stage.read_bytes() == theirs


def test_a_stage_file_in_another_folder_is_left_alone(edit, tmp_path):
    stage = write(tmp_path, "unit: 1s\nsize: [20, 12]\n", "cave.yaml")
    (tmp_path / "routes").mkdir()
    editor = edit("stage: ../cave.yaml\nsteps: []\n", name="routes/route.yaml")
    editor["#tool-wall"].click()
    editor.drag((8, 6), (9, 10))
    expect(editor["#toast"]).to_contain_text("outside the folder")
    assert "walls" not in stage.read_text()


@both_browsers
def test_a_body_is_told_to_be_gone_round(edit):
    editor = edit(ROUTE)
    straight = editor["#clock"].inner_text().partition("/")[2]
    editor["#tool-body"].click()
    editor.click((9, 8))
    expect(editor["#touch"]).to_have_value("nothing")
    editor["#touch"].select_option(label="go round it")
    editor.settle()
    assert "hooks:\n  - collision: {with: rock1, then: avoid}\n" in editor.text
    expect(editor["#touch"]).to_have_value("avoid")
    expect(editor["#clock"]).not_to_contain_text(straight)
    editor.press("Delete")
    expect(editor["#verdict"]).to_have_text("✓ No faults")
    assert "rock1" not in editor.text


PRESSES = """\
stage: {rate: pal}
steps:
  - wait: 1s
  - {hold: cross, for: 25f}
  - wait: 1s
  - tap: circle
  - wait: 1s
"""


@both_browsers
def test_a_press_is_moved_and_lengthened_and_later_ones_stay(edit):
    editor = edit(PRESSES)
    editor.drag_time("cross", 1200, 1600)
    editor.drag_time("cross", 1895, 2095)
    editor.drag_time("circle", 2520, 2720)
    editor.press("]", ",")
    editor.save()
    assert timeline(plan_json(editor.path)) == [("", 1400), ("cross", 700), ("", 580), ("circle", 80), ("", 860)]
    assert "{hold: cross, for: 35f}" in editor.text


def test_a_press_and_its_release_move_together_and_a_walk_does_not(edit):
    text = "stage: {unit: 1s}\nsteps: [wait: 1s, press: l1, wait: 1s, release: all, wait: 1s, [1, 0]]\n"
    editor = edit(text)
    editor.drag_time("right", 3500, 3000)
    assert editor.text == text
    editor.drag_time("l1", 1500, 2000)
    editor.drag_time("l1", 2495, 2295)
    editor.save()
    assert timeline(plan_json(editor.path)) == [("", 1500), ("l1", 800), ("", 700), ("right", 1000)]


@pytest.mark.parametrize(("lane", "ms"), [("branches", 1500), ("variables", 500), ("decisions", 1000), ("steps", 2000)])
def test_branches_variables_decisions_and_enter_are_drawn(edit, lane, ms):
    editor = edit("vars: {n: 1}\nsteps: [wait: 1s, {if: n == 1, then: [wait: 1s]}, wait: enter, wait: 1s]")
    colour = editor.page.evaluate(
        """async ([name, ms]) => {
            const [{toLeft}, {rowsIn}] = [await import("./time-axis.js"), await import("./timeline-drawing.js")];
            const canvas = document.getElementById("timeline");
            const [, top, tall] = rowsIn(canvas.clientHeight).find(([lane]) => lane.name === name);
            return [...canvas.getContext("2d").getImageData(toLeft(ms), top + tall / 2, 1, 1).data].slice(0, 3);
        }""",
        [lane, ms],
    )
    purple, grey, red = [156, 54, 181], [100, 109, 132], [201, 42, 42]
    assert colour == {"variables": grey, "steps": red}.get(lane, purple)


def test_a_drag_keeps_the_later_presses_of_a_tap_and_the_unit_that_is_written(edit):
    text = "stage: {rate: pal}\ntempo: 120\nsteps:\n  - {tap: cross, times: 3, for: 1beat, gap: 1beat}\n"
    editor = edit(text + "  - {at: 7 beats, hold: circle, for: 1/3 beats}\n  - wait: 1s\n")
    editor.drag_time("cross", 497, 597)
    editor.drag_time("circle", 3550, 3610)
    assert "for: 1.2beat, gap: 0.8beat}\n  - {at: 7.12 beats, hold: circle, for: 1/3 beats}" in editor.text
    editor.save()
    assert timeline(plan_json(editor.path))[:7] == [
        *[("cross", 600), ("", 400)] * 2,
        ("cross", 600),
        ("", 960),
        ("circle", 160),
    ]


def test_a_wall_begins_on_the_corner_of_another(edit):
    editor = edit(ROUTE.replace("start:", "  walls:\n    - box: [[8, 2], [10.05, 4]]\nstart:"))
    editor.click((9, 3))
    editor["#tool-wall"].click()
    for point in (10, 4), (14, 4):
        editor.click(point)
    editor.press("Enter")
    editor.drag((14, 4), (16, 6))
    assert walls(editor.text) == ["box: [[8, 2], [10.05, 4]]", "line: [[10.05, 4], [14, 4]]", "box: [[14, 4], [16, 6]]"]


def test_a_patrol_loses_one_corner_or_is_moved_or_deleted_whole(edit):
    editor = edit(ROUTE + "bodies:\n  bat: {patrol: [[14, 2], [18, 2], [18, 6]], radius: 0.2}\n")
    editor.click((18, 6))
    editor.press("Delete")
    editor.click((18, 2))
    editor.press("Delete")
    expect(editor["#toast"]).to_contain_text("needs two corners")
    editor.drag((16, 2), (15, 4))
    assert editor.text.endswith("bat: {patrol: [[13, 4], [17, 4]], radius: 0.2}\n")
    editor.press("Delete")
    assert "bat" not in editor.text


def test_a_trail_is_reshaped_and_deleted(edit):
    editor = edit(text := ROUTE.replace("start:", "  trails:\n    - [[14, 2], [18, 2], [18, 6]]\nstart:"))
    editor.click((15, 2))
    editor.drag((18, 6), (17, 7))
    assert editor.text == text.replace("[18, 6]", "[17, 7]")
    editor.click((15, 2))
    editor.press("Delete")
    assert "  trails: []\n" in editor.text
