"""No gesture, key or undo spoils a file, or changes what is not shown."""

import contextlib

import cv2
import numpy as np
import pytest
import yaml

from bot.night.frames import as_jpeg
from tests.helpers import waypad, write
from tests.real.test_editor_page_backdrop import quartered_png
from tests.real.test_editor_page_game import Pointer, scene
from tests.rigs.browser import Editor, serving
from tests.rigs.browser_plugin import ROUTE, both_browsers, eventually, expect

ROOM = "unit: 1s\nsize: [20, 12]\n"
BOX = "walls:\n  - box: [[8, 6], [12, 10]]\n"
PNG = {"name": "game.png", "mimeType": "image/png", "buffer": quartered_png()}


def enter(editor, field, typed):
    editor[field].fill(typed)
    editor.press("Enter")


def on_a_frame(editor, frame, name="shot.png"):
    cv2.imwrite(str(path := editor.path.with_name(name)), frame)
    game = Pointer(editor)
    editor["#frame-files"].set_input_files(path)
    editor.settle()
    return game


# Stage files


@both_browsers
def test_a_stage_file_opens_as_a_stage(edit, freedink_copy):
    before = (freedink_copy / "pen.yaml").read_text()
    editor = edit(name="pen.yaml")
    assert editor["#verdict"].inner_text() == "✓ No faults"
    editor.click((60, 60))
    editor.drag((0, 0), (40, 40))  # where a sequence has its start
    editor.press("a", "j", "Escape", "Control+Enter", "0")
    editor.save()
    assert editor.path.read_text() == before

    editor.drag((250, 255), (300, 300))
    editor["#tool-wall"].click()
    editor.drag((20, 20), (60, 80))
    editor["#tool-body"].click()
    editor.click((400, 60))
    enter(editor, "#radius", "12")
    expect(editor["#touch"]).to_be_hidden()
    editor["#picture-file"].set_input_files(PNG)
    expect(editor["#remove-picture"]).to_be_visible()
    editor.save()
    stage = yaml.safe_load(editor.path.read_text())
    assert list(stage) == [*yaml.safe_load(before), "bodies"]
    assert stage["places"]["trough"] == pytest.approx([300, 300], abs=2)
    assert (len(stage["walls"]), stage["bodies"]["rock1"]["radius"]) == (2, 12)
    assert waypad("check", editor.path, freedink_copy / "quest.yaml").status == 0


def test_a_value_in_a_stage_file_does_not_end_those_that_it_is_handed(edit, freedink_copy):
    editor = edit(name="pen.yaml")
    before, game = editor.text, on_a_frame(editor, scene())
    game.mark((400, 40, 120, 60), "picture", "sign")
    expect(game.value("sign")).to_have_text("1")
    expect(game.value("fed")).to_have_text("0")
    assert editor.text == before
    assert "sign" in yaml.safe_load((freedink_copy / "house.yaml").read_text())["screen"]["values"]


@pytest.mark.parametrize(("text", "is_named"), [("places: {well: [3, 3]}\n", False), (None, True)])
def test_a_stage_file_that_could_be_a_sequence_gets_no_steps(edit, tmp_path, text, is_named):
    if is_named:
        write(tmp_path, "stage: cave.yaml\nsteps: []\n")
    editor = edit(text, name="cave.yaml")
    editor.click((9, 9))
    editor["#tool-wall"].click()
    editor.drag((5, 5), (7, 8))
    on_a_frame(editor, scene()).mark((200, 20, 60, 30), "picture", "sign")
    editor.save()
    assert yaml.safe_load(editor.text).keys() - {"places", "unit"} == {"walls", "screen"}
    assert waypad("check", editor.path).status == 0


def test_a_stage_file_is_offered_the_keys_of_a_stage(edit):
    editor = edit(ROOM, name="cave.yaml")
    editor[".cm-content"].focus()
    editor.press("Control+End", "Control+Space")
    expect(offers := editor[".cm-tooltip-autocomplete"]).to_contain_text("walls")
    assert "steps" not in offers.inner_text()


def test_a_place_is_moved_on_the_stage_that_is_shown(edit, tmp_path):
    cave = write(tmp_path, ROOM + "places: {door: [6, 6]}\n", "cave.yaml")
    text = (
        "stage: {unit: 1s, size: [20, 12], places: {door: [2, 2]}}\nsteps:\n"
        "  - {warp: [0, 0], stage: {unit: 1s, size: [20, 12], places: {door: [4, 4]}}}\n  - to: door\n"
        "  - {warp: [0, 0], stage: cave.yaml}\n  - to: door\n"
    )
    editor = edit(text)
    editor["#stages"].select_option(index=1)
    editor.settle()
    editor.drag((4, 4), (9, 5))
    text = text.replace("[4, 4]", "[9, 5]")
    assert editor.text == text
    editor["#stages"].select_option(index=2)
    editor.settle()
    editor.drag((6, 6), (9, 5))
    expect(editor["#toast"]).to_contain_text("Saved in cave.yaml")
    assert (editor.text, "[9, 5]" in cave.read_text()) == (text, True)


# Typed numbers


@both_browsers
def test_a_typed_fraction_moves_a_wall_or_just_one_corner(edit, tmp_path):
    stage = write(tmp_path, ROOM + BOX + "  - polygon: [[1, 1], [5, 1], [3, 5]]\n", "cave.yaml")
    editor = edit("stage: cave.yaml\nsteps: []\n")
    editor.click((10, 8))
    enter(editor, "#x", "19/2")
    enter(editor, "#y", "5 1/4")
    assert "box: [[19/2, 5 1/4], [13.5, 9.25]]" in stage.read_text()
    editor.click((13.5, 5.25))
    enter(editor, "#x", "43/3")
    assert "box: [[19/2, 5 1/4], [43/3, 9.25]]" in stage.read_text()
    editor.click((3, 2))
    editor.click((5, 1))
    enter(editor, "#y", "1/3")
    enter(editor, "#x", "5.123456")
    enter(editor, "#radius", "1/3")
    assert "polygon: [[1, 1], [5.123456, 1/3], [3, 5]]\n    radius: 1/3" in stage.read_text()


# Gestures that are half made


@both_browsers
@pytest.mark.parametrize("key", ["Backspace", "Control+z"])
def test_a_key_takes_back_the_last_corner(edit, key):
    editor = edit(ROUTE)
    editor["#tool-wall"].click()
    editor.drag((8, 2), (9, 4))
    with_a_box = editor.text
    editor.click((14, 2))
    for repeat in False, True, True:
        held = {"key": key.rpartition("+")[2], "ctrlKey": "+" in key, "repeat": repeat}
        editor["#stage"].dispatch_event("keydown", held)
    for point in (14, 3), (18, 3), (18, 6):
        editor.click(point)
    editor.press(key, "ArrowUp")
    assert editor.text == with_a_box
    editor.click((16, 6))
    editor.press("Enter")
    assert editor.text == with_a_box.replace("4]]\n", "4]]\n    - line: [[14, 3], [18, 3], [16, 6]]\n")


def test_a_key_takes_back_any_other_gesture_and_nothing_before_it(edit):
    editor = edit(ROUTE)
    editor["#tool-wall"].click()
    editor.drag((8, 2), (11, 5))
    editor.press("Escape")
    text, mouse = editor.text, editor.page.mouse
    for key in "Backspace", "Control+z":
        for held in (9.5, 3.5), (12, 8):
            mouse.move(*editor.pixel(held))
            mouse.down()
            mouse.move(*editor.pixel((15, 6)), steps=2)
            editor.press(key)
            mouse.up()
            editor.settle()
            assert editor.text == text
    editor["#x"].fill("oops")
    editor.press("Control+z")
    assert (editor.text, editor["#x"].input_value()) == (text, "12")

    editor["#picture-file"].set_input_files(PNG)
    expect(editor["#hint"]).to_contain_text("Click a point")
    for key, point in ("Backspace", (9, 6)), ("Control+z", (5, 6)):
        editor.click(point)
        editor.press("Enter")
        expect(editor["#hint"]).to_contain_text("second point")
        editor.press(key, "Backspace")
        assert (editor.text, editor.state("pins"), editor["#remove-picture"].is_visible()) == (text, [], True)


# Undo


@both_browsers
def test_undo_and_redo_show_the_room_that_changes(edit, tmp_path):
    hall, cave = (write(tmp_path, ROOM + BOX, name) for name in ("hall.yaml", "cave.yaml"))
    editor = edit("stage: hall.yaml\nsteps:\n  - {warp: [1, 1], stage: cave.yaml}\n")
    editor["#stages"].select_option(index=1)
    editor.settle()
    editor.drag((10, 8), (12, 8))
    moved = cave.read_text()
    for key, text in ("Control+z", ROOM + BOX), ("Control+Shift+z", moved):
        editor["#stages"].select_option(index=0)
        editor["#view-game"].click()
        editor.press(key)
        assert (editor.state("stage"), editor.state("view"), cave.read_text()) == (1, "stage", text)
        expect(editor["#toast"]).to_contain_text("cave.yaml")
    assert hall.read_text() == ROOM + BOX != moved


def test_undo_shows_the_room_that_was_changed_by_typing(edit):
    editor = edit(text := ROUTE + "  - {warp: [1, 1], stage: {unit: 1s, size: [9, 9]}}\n# the end")
    editor.fill(text.replace("[9, 9]", "[8, 8]"))
    editor["#stages"].select_option(index=0)
    editor.press("Control+z")
    assert (editor.text, editor.state("stage")) == (text, 1)


@both_browsers
def test_undo_does_not_drop_the_change_of_another_program_in_silence(edit):
    editor = edit(ROUTE)
    editor.click((15, 3))
    editor.save()
    editor.path.write_text(theirs := editor.text + "# theirs\n")
    eventually(lambda: editor.text == theirs)
    editor.press("Control+z")
    assert editor["#outside"].is_visible() and "another program's change" in editor["#toast"].inner_text()
    editor.press("Control+z", "Control+Shift+z", "Control+Shift+z")
    assert (editor.text, editor["#saved"].inner_text(), editor["#outside"].is_visible()) == (theirs, "Saved", False)
    editor.press("Control+z", "Control+z")
    editor["#save"].click()
    editor["#conflict button:text('Cancel')"].click()
    editor.settle()
    assert (editor.text, editor.path.read_text()) == (ROUTE, theirs)


def test_undo_leaves_a_backdrop_that_another_program_has_changed(edit, tmp_path):
    editor = edit(ROUTE)
    editor["#picture-file"].set_input_files(PNG)
    expect(editor["#remove-picture"]).to_be_visible()
    editor.settle()
    path = tmp_path / "route.backdrop.svg"
    path.write_text(theirs := path.read_text().replace('corners="', 'corners="1').replace('"1-', '"-1'))
    editor.press("Control+z")
    assert path.exists() and path.read_text() == theirs
    expect(editor["#toast"]).to_contain_text("Another program has changed")


def test_a_backdrop_stays_with_its_stage_through_an_edit_elsewhere(edit):
    warp = "  - {warp: [1, 1], stage: {unit: 1s}}\n"
    editor = edit(ROUTE + warp)
    editor["#stages"].select_option(index=1)
    editor["#picture-file"].set_input_files(PNG)
    expect(editor["#remove-picture"]).to_be_visible()
    editor.save()
    text = editor.text
    editor.page.goto("about:blank")
    editor.path.write_text(text.replace(ROUTE, ROUTE + warp))
    editor.page.goto(editor.address)
    for index in 1, 2:
        editor.settle()
        editor["#stages"].select_option(index=index)
        editor.settle()
        assert editor["#remove-picture"].is_visible() == (index == 2)


def test_unsaved_text_can_be_had_once_the_editor_has_stopped(browser, tmp_path):
    with contextlib.closing(browser.new_context()) as context:
        with serving(path := write(tmp_path, ROUTE)) as address:
            (editor := Editor(context.new_page(), path, address)).page.goto(address)
            editor.settle()
            editor.fill(ROUTE + "# 未保存\n")
        with editor.page.expect_download() as download:
            editor["#download"].click()
        assert download.value.path().read_text("utf-8") == ROUTE + "# 未保存\n"


# Values


def test_names_that_differ_in_case_are_two_values_with_two_pictures(edit, tmp_path):
    game = on_a_frame(editor := edit("steps: []\n"), scene())
    game.mark((200, 20, 60, 30), "picture", "HP")
    game.mark((88, 86, 24, 38), "picture", "hp")
    assert yaml.safe_load(editor.text)["stage"]["screen"]["values"] == {
        "HP": {"picture": "pictures/HP.png", "at": [200, 20]},
        "hp": {"picture": "pictures/hp.1.png", "at": [88, 86]},
    }
    for name in "GOLD", "gold":
        game.mark((194, 196, 110, 26), "digits", name, "01234")
    assert {path.parent.name for path in tmp_path.glob("pictures/*/0.png")} == {"GOLD", "gold.1"}


def test_a_value_is_replaced_knowingly_and_keeps_its_settings(edit):
    value = (
        "    values:\n      life:\n        colour: ff0000\n        in: [0, 0, 9, 9]\n        tolerance: 70 # tuned\n"
    )
    editor = edit(text := f"stage:\n  screen:\n    size: [320, 240]\n{value}steps: []\n")
    game = on_a_frame(editor, scene())
    game.mark((20, 200, 100, 12), "bar", "ｌｉｆｅ")
    assert editor.text == text.replace("ff0000", '"#c80000"').replace("0, 0, 9, 9", "20, 200, 100, 12")
    assert (editor["#mark [value=add]"].text_content(), editor["#mark-name"].input_value()) == ("Replace life", "")


def test_a_value_is_mended_from_a_journal_at_the_right_scale_or_not_at_all(edit, tmp_path):
    frame = np.repeat(np.repeat(scene(), 4, axis=0), 4, axis=1)
    (frames := tmp_path / "night/frames").mkdir(parents=True)
    (frames / "0000001.jpg").write_bytes(as_jpeg(frame))
    values = "    values:\n      life: {colour: c80000, in: [80, 800, 400, 48]}\n      sign: {change: [0, 0, 9, 9]}\n"
    game = Pointer(editor := edit(text := f"stage:\n  screen:\n{values}steps: []\n"))
    editor["#journal-files"].set_input_files(tmp_path / "night")
    game.mark((400, 40, 120, 60), "picture", "sign", fails=True)
    expect(editor["#mark-fault"]).to_contain_text("may be scaled down")
    editor.press("Escape")
    assert (editor.text, list(tmp_path.glob("pictures/*"))) == (text, [])

    editor.fill(text.replace("    values:", "    size: [1280, 960]\n    values:"))
    expect(game.value("life")).to_have_text("1")  # only then has the frame come at its new size
    game.mark((800, 80, 240, 120), "picture", "sign")
    on_a_frame(editor, frame)
    for name in "life", "sign":
        expect(game.value(name)).to_have_text("1")


def test_a_value_that_would_break_the_sequence_is_not_saved_in_its_stage_file(edit, tmp_path):
    stage = write(tmp_path, ROOM, "cave.yaml")
    write(tmp_path, "stage: cave.yaml\nvars: {laps: 0}\nsteps: []\n", "other.yaml")
    game = on_a_frame(editor := edit("stage: cave.yaml\nvars: {tries: 0}\nsteps: []\n"), scene())
    for name, words in ("tries", "both a variable"), ("laps", "would break 'other.yaml'"):
        game.mark((200, 20, 60, 30), "picture", name, fails=True)
        expect(editor["#mark-fault"]).to_contain_text(words)
        editor.press("Escape")
    assert stage.read_text() == ROOM
