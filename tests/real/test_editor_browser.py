"""Editing on the stage, the timeline and the text, by mouse and keyboard in real browsers against the real server."""

import re

import pytest

from tests.helpers import plan_json, timeline
from tests.rigs.browser_plugin import ROUTE, both_browsers, expect

pytestmark = both_browsers


@pytest.mark.parametrize(("text", "status"), [("", "Saved"), (None, "New file")])
def test_a_route_drawn_in_an_empty_file_gives_the_expected_plan(edit, text, status):
    editor = edit(text)
    expect(editor["#hint"]).to_contain_text("first waypoint")
    expect(editor["#saved"]).to_have_text(status)
    for point in (4, 0), (4, 3), (6.2, 4.9):
        editor.click(point)
    expect(editor["#saved"]).to_have_text("Unsaved changes")
    editor.save()
    expect(editor["#saved"]).to_have_text("Saved")
    assert timeline(plan_json(editor.path)) == [
        ("right", pytest.approx(400)),
        ("up", pytest.approx(300)),
        ("right+up", pytest.approx(200 * 2**0.5, abs=0.001)),
    ]


def test_a_drag_changes_one_line_and_is_undone_in_one_go(edit):
    before = b"\xef\xbb\xbf" + ROUTE.replace("\n", "\r\n").encode()
    editor = edit(before)
    editor.drag((5, 8), (7, 10))
    editor.save()
    assert editor.path.read_bytes() == before.replace(b"[5,  8]", b"[7,  10]")

    dragged = editor.text
    editor.click_line(1)
    editor.page.keyboard.type("!")
    editor.press("Control+z")
    assert editor.text == dragged
    editor.press("Control+z")
    assert editor.text == ROUTE
    expect(editor["#undo"]).to_be_disabled()
    editor["#redo"].click()
    editor.press("Control+Shift+z")
    assert editor.text == dragged.replace("comments.", "comments.!")


def test_a_drag_gives_the_same_plan_over_the_socket_as_without_it(edit):
    editor = edit(ROUTE + "  - press: l1\n")
    plans, posts = [], []
    editor.page.on("request", lambda request: request.url.endswith("api/edit") and posts.append(request))
    for socket in True, False:
        editor.drag((5, 8), (7, 10))
        editor.drag((5, 1), (4, 2))
        plans.append(editor.page.evaluate("import('./state.js').then(({state}) => state.plan)"))
        assert bool(posts) != socket
        editor.press("Control+z", "Control+z")
        editor.page.evaluate("WebSocket.prototype.send = function () { this.close(); }; 0")
    assert plans[0] == plans[1]
    assert [step["point"] for step in plans[0]["steps"]] == [[4, 2], None, [7, 10], [12, 8], None]


@pytest.mark.parametrize(
    ("steps", "after"),
    [
        ("[[1, 1], {warp: [0, 0], stage: {unit: 1s}}, [2, 2]]", "[1, 1]"),
        ("[[1, 1], {repeat: forever, steps: [[2, 2], [3, 1]]}]", "[3, 1]"),
    ],
)
def test_a_double_click_adds_one_waypoint_where_this_stage_reaches_it(edit, steps, after):
    text = f"stage: {{unit: 1s, size: [20, 12]}}\nsteps: {steps}"
    editor = edit(text)
    editor.page.mouse.dblclick(*editor.pixel((14, 9)))
    editor.settle()
    assert editor.text == text.replace(after, f"{after}, [14, 9]")


def test_saving_takes_what_is_being_typed_in_a_field(edit):
    editor = edit(ROUTE)
    editor.click((12, 8))
    editor["#x"].click()
    editor.press("Control+a", "1", "3", "Control+s")
    assert editor.path.read_text() == ROUTE.replace("[12, 8]", "[13, 8]")


def test_beats_count_from_the_last_sync(edit):
    editor = edit("tempo: 120\nsteps:\n- wait: 1.3s\n- sync: 0\n- at: 2beats\n- tap: x")
    editor["#units [value=beats]"].click()
    editor.click_line(6)
    expect(editor["#clock"]).to_have_text("2.00 beats / 2.400 s")


def test_a_typo_appears_on_its_line_and_goes_when_mended(edit):
    editor = edit(ROUTE)
    editor.click_line(8)
    editor.page.keyboard.type("s")
    expect(editor.line("error")).to_have_text("8")
    expect(editor[".cm-line.error .blamed"]).to_have_text("crosss")
    expect(editor["#faults"]).to_contain_text("Line 8")
    expect(editor["#play"]).to_be_disabled()
    editor.press("Backspace")
    expect(editor["#faults"]).to_be_hidden()

    editor.page.keyboard.type(": [")
    expect(editor["#hint"]).to_contain_text("has a fault")
    broken = editor.text
    editor.click((15, 3))
    expect(editor["#toast"]).to_contain_text("Mend the fault")
    assert editor.text == broken


def test_a_step_selected_in_one_view_is_selected_in_the_others(edit):
    editor = edit(ROUTE)
    unselected = editor.colour((12.15, 8.1))

    def shows(line, clock):
        expect(editor.line("chosen")).to_have_text(str(line))
        expect(editor["#selected"]).to_contain_text(f"Line {line}:")
        expect(editor["#play"]).to_have_text(f"Play from line {line}")
        expect(editor["#clock"]).to_contain_text(re.compile(clock))

    editor.click((5, 8))
    shows(9, r"^0\.500")
    editor.click_line(8)
    shows(8, r"^0\.400")
    editor.click_time(1550)
    shows(10, r"^1\.5")
    assert editor.colour((12.15, 8.1)) != unselected
    assert editor.text == ROUTE


def test_the_timeline_counts_in_each_unit_and_moves_the_character(edit):
    editor = edit("stage: {unit: 100ms, rate: 50}\ntempo: 120\nsteps: [[10, 0]]\n")
    for unit, clock in ("frames", "0 f / 50 f"), ("beats", "0.00 beats / 2.00 beats"):
        editor[f"#units [value={unit}]"].click()
        expect(editor["#clock"]).to_have_text(clock)
    route = editor.colour((2, 0))
    editor["#timeline"].focus()
    editor.press("Shift+ArrowRight")
    expect(editor["#clock"]).to_contain_text("0.40 beats /")
    assert editor.colour((2, 0)) != route
    editor.press("Space")
    expect(editor["#clock"]).to_have_text("2.00 beats / 2.00 beats")


def test_a_route_is_made_by_keyboard_alone(edit):
    editor = edit()
    editor.press("a", "ArrowRight", "ArrowUp", "a", "ArrowUp", "a", "Shift+K", "k", "Delete", "Control+s")
    assert re.findall(r"\[\d+, \d+\]", editor.path.read_text()) == ["[4, 2]", "[3, 2]"]

    def cell():
        return editor.pixel((1, 0))[0] - editor.pixel((0, 0))[0]

    size, corner = cell(), editor.pixel((0, 0))
    editor.press("Shift+ArrowRight")
    assert editor.pixel((0, 0))[0] < corner[0]
    editor.press("+")
    assert cell() > size
    editor.press("?")
    expect(editor["#keys"]).to_contain_text("Add a waypoint")


def test_a_body_is_placed_moved_resized_and_avoided(edit):
    editor = edit(ROUTE + "hooks:\n  - collision: {then: avoid}\n")
    straight = editor["#clock"].inner_text()
    editor["#tool-body"].click()
    editor.drag((15, 3), (16.5, 3))
    assert "{at: [15, 3], radius: 1.5}" in editor.text
    editor.drag((15.5, 3.5), (9.5, 8.5))
    editor.drag((10.5, 8), (11, 8))
    assert "{at: [9, 8], radius: 2}" in editor.text
    assert editor["#clock"].inner_text() != straight
    editor["#radius"].fill("0.75")
    editor.press("Enter")
    assert "{at: [9, 8], radius: 0.75}" in editor.text
    editor["#delete"].click()
    editor.settle()
    assert "radius" not in editor.text
    expect(editor["#clock"]).to_have_text(straight)


def test_markup_in_names_stays_text(edit):
    markup = "<img src=x class=planted>"
    editor = edit(
        f"stage: {{unit: 100ms, size: [9, 9]}}\nplaces: {{'{markup}': [2, 2]}}\n"
        f"bodies: {{'<u class=planted>': {{at: [6, 6], radius: 1}}}}\nsteps:\n  - to: '{markup}'\n",
        name="a&amp;b.yaml",
    )
    expect(editor["#name"]).to_have_text("a&amp;b.yaml")
    editor.click((2, 2))
    expect(editor["#selected"]).to_contain_text(markup)
    editor.click((6, 6))
    expect(editor["#selected"]).to_contain_text("<u class=planted>")
    editor.fill(editor.text + "  - tap: <b class=planted>\n")
    expect(editor["#faults"]).to_contain_text("<b class=planted>")
    assert "<b class=planted>" in editor[".cm-line.error .message"].get_attribute("data-words")
    expect(editor[".planted"]).to_have_count(0)
