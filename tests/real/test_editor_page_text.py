"""The text's editor completes, takes an input method, and keeps what matters in view."""

import pytest

from tests.rigs.browser_plugin import ROUTE, both_browsers, eventually, expect

LONG = ROUTE + "  - tap: cross\n" * 200 + "  - [3, 3]"


def offered(editor):
    expect(editor[".cm-tooltip-autocomplete"]).to_be_visible()
    return editor[".cm-completionLabel"].all_inner_texts()


def is_on_top(locator):
    return locator.evaluate(
        """each => {
            const {left, bottom} = each.getBoundingClientRect();
            return each.contains(document.elementFromPoint(left + 2, bottom - 2));
        }"""
    )


@both_browsers
def test_a_step_is_written_by_completion(edit):
    editor = edit(ROUTE)
    editor.click_line(10)
    editor.press("Enter")
    for typed in ("- ta", "tri"):
        editor.type(typed)
        expect(editor[".cm-completionLabel"].first).to_contain_text(typed.strip("- "))
        assert is_on_top(editor[".cm-completionLabel"].first)
        editor.press("Tab")
        editor.await_plan()
    assert editor.text == ROUTE + "  - tap: triangle\n"


def test_what_is_offered_depends_on_the_place(edit):
    editor = edit()
    for text, wanted, unwanted in [
        ("", "steps", "tap"),
        ("stage:\n  unit: 1s\n  ", "origin", "unit"),
        ("stage: {origin: ", "top-left", "unit"),
        ("stage:\n  screen:\n    values:\n      life: {colour: b00000, ", "tolerance", "likeness"),
        ("steps:\n- tap: x\n  ", "gap", "within"),
        ("steps:\n  - {to: [1, 1], during: [{hold: [l1, ", "square", "for"),
        ("steps:\n  - if: a\n    then:\n      - tap: x\n    ", "else", "gap"),
        ("hooks:\n  - collision: {then: ", "avoid", "with"),
        ("places: {door: [1, 1]}\nsteps:\n  - to: ", "door", "cross"),
        ("vars: {tries: 0}\nsteps:\n  - until: ", "tries", "cross"),
        ("vars: {tries: 0}\nsteps:\n  - add: ", "tries", "cross"),
        ("vars: {tries: 0}\nsteps:\n  - set:\n      ", "tries", "cross"),
        ("vars: {tries: 0}\nsteps:\n  - say: Try $", "tries", "cross"),
        ("routines: {heal: [tap: x]}\nsteps:\n  - do: ", "heal", "cross"),
        ("screens: {bag: {when: open}}\nsteps:\n  - reach: ", "bag", "cross"),
        ("stage: {screen: {values: {wind: {change: [0, 0, 9, 9]}}}}\nsteps:\n  - if: 1 < ", "wind", "cross"),
    ]:
        editor.fill(text or " ")
        editor.press(*["Backspace"] * (not text), "Control+Space")
        labels = offered(editor)
        assert (wanted in labels, unwanted in labels) == (True, False), text
        editor.press("Escape")


def test_an_input_method_is_not_disturbed(edit):
    editor = edit(ROUTE)
    editor.click_line(7)
    chrome = editor.page.context.new_cdp_session(editor.page)
    for typed in ("い", "いど"):
        chrome.send(
            "Input.imeSetComposition", {"text": typed, "selectionStart": len(typed), "selectionEnd": len(typed)}
        )
        editor.await_plan()
    chrome.send("Input.insertText", {"text": "井戸"})
    editor.await_plan()
    editor.save()
    assert editor.path.read_text(encoding="utf-8") == ROUTE.replace("the well", "the well井戸")


def is_in_view(editor, locator):
    box, panel = locator.bounding_box(), editor["#text"].bounding_box()
    return panel["y"] <= box["y"] and box["y"] + box["height"] <= panel["y"] + panel["height"] + 1


def test_the_list_of_faults_does_not_cover_the_line_being_typed(edit):
    editor = edit(LONG)
    editor.click_line(1)
    editor.press("Control+End")
    editor.type("x")
    expect(editor["#faults"]).to_be_visible()
    editor.settle()
    assert is_in_view(editor, editor[".cm-line.error"])


@pytest.mark.parametrize("focus", [".cm-content", "#stage"])
def test_an_undo_off_screen_scrolls_there(edit, focus):
    editor = edit(LONG)
    editor.click_line(1)
    editor.press("Control+End")
    editor.type(" # end")
    editor.press("Control+Home")
    editor[focus].focus()
    editor.press("Control+z")
    assert (editor.text, is_in_view(editor, editor[".cm-line:has-text('[3, 3]')"])) == (LONG, True)


CUT_OFF = """() => [...document.querySelectorAll("main :is(button, select, input), header button")].filter(each => {
    const [box, room] = [each, each.closest(".bar, header, #side, .panel")].map(one => one.getBoundingClientRect());
    const isBelow = !each.closest("#side") && box.bottom > Math.min(room.bottom, innerHeight);
    const isAside = box.right > Math.min(room.right, innerWidth) || box.left < room.left;
    return each.checkVisibility({visibilityProperty: true}) && (isAside || isBelow);
}).map(each => each.id)"""


def test_every_control_is_in_view(edit):
    text = (
        ROUTE.replace("[12, 8]", "far") + "  - {warp: [1, 1], stage: {name: The long dark cave of words, unit: 1s}}\n"
    )
    editor = edit(text + "places: {far: [12, 8]}\nbodies: {rock: {at: [15, 3], radius: 1}}", name="a long name.yaml")
    shown = (
        "for (const id of ['line-up', 'remove-picture', 'enter', 'freeze']) document.getElementById(id).hidden = false"
    )
    for width, height in (1280, 720), (1010, 720), (800, 600):
        editor.page.set_viewport_size({"width": width, "height": height})
        editor["#view-stage"].click()
        editor.press("0")
        for point in (12, 8), (15, 3), None:
            editor.click(point) if point else editor["#view-game"].click()
            editor.page.evaluate(shown)
            assert editor.page.evaluate(CUT_OFF) == [], (width, point)


def test_a_figure_out_of_range_is_refused_in_plain_words(edit):
    editor = edit(ROUTE + "bodies: {rock: {at: [15, 3], radius: 1}}")
    editor.click((15, 3))
    editor["#radius"].fill("-1")
    editor.press("Enter")
    expect(editor["#toast"]).to_have_text("The radius must be 0 or more.")
    expect(editor["#radius"]).to_have_value("1")


def test_completion_takes_the_place_of_the_whole_word(edit):
    editor = edit()
    for before, back, after in [
        ("{tap: cross, gop: 1s}", 7, "{tap: cross, gap: 1s}"),
        ("tap: triXngle", 5, "tap: triangle"),
    ]:
        editor.fill(f"steps:\n  - {before}")
        editor.press(*["ArrowLeft"] * back, "Control+Space")
        offered(editor)
        editor.press("Tab")
        assert editor.text == f"steps:\n  - {after}"


def test_text_is_found_and_replaced(edit):
    editor = edit(LONG + " # goal")
    editor["#stage"].focus()
    editor.press("Control+f")
    editor.page.keyboard.type("goal")
    editor.press("Enter")
    assert is_in_view(editor, editor[".cm-searchMatch-selected"])
    editor[".cm-search [name=search]"].fill("")
    editor.page.keyboard.type("cross")
    editor[".cm-search [name=replace]"].first.press_sequentially("circle")
    editor[".cm-search [name=replaceAll]"].click()
    editor.await_plan()
    assert editor.text == LONG.replace("cross", "circle") + " # goal"
    editor[".cm-search [name=search]"].press("Escape")
    expect(editor[".cm-search"]).to_have_count(0)
    editor.press("Control+z")
    assert editor.text == LONG + " # goal"


def test_the_caret_stays_when_another_program_changes_two_places(edit):
    editor = edit(ROUTE)
    editor.click_line(7)
    editor.path.write_text(theirs := "# one\n# two\n" + ROUTE.replace("[12, 8]", "[13, 8]\n  - [5, 1]"))
    eventually(lambda: editor.text == theirs)
    editor.type("!")
    assert editor.text == theirs.replace("the well", "the well!")


@both_browsers
def test_the_text_follows_a_run_and_gets_none_of_its_keys(edit):
    editor = edit(text := "steps:\n  - wait: 1s\n" + "  # far\n" * 200 + "  - wait: enter\n")
    editor.click_line(2)
    editor.page.keyboard.press("Control+Enter")
    editor.page.keyboard.press("Enter")  # too early
    expect(editor["#enter"]).to_be_visible()
    expect(editor[".cm-line.now"]).to_contain_text("wait: enter")
    eventually(lambda: is_in_view(editor, editor[".cm-line.now"]))
    editor.page.keyboard.down("Enter")
    expect(editor["#report"]).to_contain_text("Played 2 steps")
    editor.page.keyboard.down("Enter")  # it repeats
    editor.page.keyboard.up("Enter")
    assert editor.text == text
    editor.press("Enter")
    assert editor.text.count("\n") == text.count("\n") + 1
