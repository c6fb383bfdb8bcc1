"""A key or a click changes the thing that it was meant for, and no other."""

import pytest

from tests.rigs.browser_plugin import ROUTE, both_browsers, expect

SLOWLY = """() => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) { setTimeout(() => send.call(this, data), 300); };
}"""


def type_in(editor, field, text):
    editor[field].click()
    editor.press("Control+a")
    editor.page.keyboard.type(text)


@pytest.mark.parametrize("steps", ["\n- [5, 1]\n- [12, 8]\n- [3, 3]", " [[5, 1], [12, 8], [3, 3]]"], ids=ascii)
def test_a_figure_without_enter_goes_to_the_old_waypoint_and_the_click_selects_the_new(edit, steps):
    text = "stage: {unit: 1s, size: [20, 12]}\nsteps:" + steps
    editor = edit(text)
    editor.page.evaluate(SLOWLY)
    editor.click((5, 1))
    type_in(editor, "#x", "6.25")
    editor.page.mouse.click(*editor.pixel((12, 8)))
    editor.press("ArrowUp")
    assert editor.text == text.replace("[5, 1]", "[6.25, 1]").replace("[12, 8]", "[12, 9]")


@pytest.mark.parametrize("where", ["stage", "text", "timeline"])
def test_a_key_that_waits_its_turn_is_not_given_to_what_is_clicked_meanwhile(edit, where):
    editor = edit(ROUTE)
    editor.page.evaluate(SLOWLY)
    editor.click((5, 1))
    for _ in range(2):
        editor.page.keyboard.press("ArrowRight")
    {"stage": editor.click, "text": editor.click_line, "timeline": editor.click_time}[where](
        {"stage": (12, 8), "text": 10, "timeline": 1550}[where]
    )
    assert editor.text == ROUTE.replace("[5, 1]", "[7, 1]")
    expect(editor["#selected"]).to_contain_text("Line 10")


@pytest.mark.parametrize("how", ["key", "button"])
def test_after_play_the_keys_stay_in_the_text(edit, how):
    editor = edit(ROUTE)
    editor.click_line(7)
    editor.press("Control+Enter") if how == "key" else editor["#play"].click()
    editor.press("Backspace", "a")
    expect(editor["#report"]).to_contain_text("Played")
    assert editor.text == ROUTE.replace("the well", "the wela")


@both_browsers
def test_tab_and_shift_tab_indent_a_block(edit):
    editor = edit(ROUTE)
    editor.click_line(7)
    editor.press("Shift+ArrowDown", "Tab")
    assert editor.text == ROUTE.replace("  - [5, 1]", "    - [5, 1]").replace("  - tap", "    - tap")
    editor.press("Shift+Tab", "Shift+Tab", "Tab")
    assert editor.text == ROUTE
    expect(editor[".cm-content"]).to_be_focused()


@pytest.mark.parametrize("choice", ["0.5", "1"])
def test_a_menu_that_was_clicked_gives_the_keys_back(edit, choice):
    editor = edit(ROUTE)
    editor.click((12, 8))
    editor["#snap"].dispatch_event("pointerdown")  # a real click would open a list that no browser lets a test work
    editor["#snap"].focus()
    if choice != "1":
        editor["#snap"].select_option(choice)
    editor.press("ArrowUp")
    assert (editor.text, editor["#snap"].input_value()) == (
        ROUTE.replace("[12, 8]", f"[12, {8 + float(choice):g}]"),
        choice,
    )


@both_browsers
def test_figures_are_read_as_typed_or_refused(edit):
    editor = edit(ROUTE)
    editor.click((12, 8))
    for field, typed, point in [("#x", "1/3", "[1/3, 8]"), ("#y", "２．５", "[1/3, 2.5]"), ("#y", "2,5", "[1/3, 2.5]")]:
        type_in(editor, field, typed)
        editor.press("Enter")
        assert editor.text == ROUTE.replace("[12, 8]", point)
    expect(editor["#toast"]).to_contain_text("Write 2.5")
    editor.press("Escape", "ArrowUp")
    editor.drag((1 / 3, 3.5), (1 / 3, 6))
    assert editor.text == ROUTE.replace("[12, 8]", "[1/3, 6]")


DOOR = """\
stage: {unit: 1s, size: [20, 12]}
routines:
  leave: [{hold: up, for: 1s}, {warp: [0, 0], stage: {unit: 1s, size: [9, 9]}}]
steps:
  - to: [5, 5]
    during:
      - tap: cross
  - tap: circle
  - do: leave
  - [2, 2]
"""


@pytest.mark.parametrize("line", [None, 7, 9])
def test_a_click_adds_its_waypoint_where_it_is_walked_on_this_stage(edit, line):
    editor = edit(DOOR)
    if line:
        editor.click_line(line)
        editor["#stages"].select_option(index=0)
    editor.click((14, 9))
    assert editor.text == DOOR.replace("  - tap: circle", "  - [14, 9]\n  - tap: circle")


def test_a_double_click_with_the_body_tool_adds_only_a_body(edit):
    editor = edit(ROUTE)
    editor.page.evaluate(SLOWLY)
    editor["#tool-body"].click()
    editor.page.mouse.dblclick(*editor.pixel((15, 3)))
    editor.settle()
    assert editor.text == ROUTE.replace("steps:", "bodies:\n  rock1: {at: [15, 3], radius: 1}\nsteps:")


def test_nothing_on_another_stage_stays_selected_or_is_reached_by_j(edit):
    editor = edit(text := ROUTE + "  - {warp: [1, 1], stage: {unit: 1s}}\n  - [3, 3]\n")
    editor.click((12, 8))
    editor["#stages"].select_option(index=1)
    editor.press("Delete", "j")
    assert editor.text == text
    expect(editor["#selected"]).to_contain_text("Line 11: warp")
