"""The editor's page, worked by mouse and keyboard in real Chromium against the real server."""

import contextlib
import re
import struct
import time
import zlib

import pytest

from tests.helpers import plan_json, timeline, write
from tests.rigs import browser as rig

ROUTE = """\
# A route with comments.
stage:
  unit: 100ms    # measured
  size: [20, 12]
start: [1, 1]
steps:
  - [5, 1]    # the well
  - tap: cross
  - {to: [5,  8], hold: square}    # run
  - [12, 8]
"""
NOTING_PAD = """
from pathlib import Path

import bot


@bot.pad("noting")
class NotingPad:
    def open(self):
        pass

    def send(self, state):
        with Path(__file__).with_name("sent.txt").open("a") as file:
            file.write("+".join(sorted(state.buttons)) + "\\n")

    def close(self):
        Path(__file__).with_name("closed.txt").touch()


@bot.sensor("ready")
class Ready:
    def read(self):
        return {"ready": int(Path(__file__).with_name("ready.txt").exists())}
"""


def expect(locator):
    from playwright.sync_api import expect  # Not at the top: the rig says what to do when it is missing.

    return expect(locator)


@pytest.fixture(scope="module")
def browser():
    with rig.chromium() as browser:
        yield browser


@pytest.fixture
def edit(browser, tmp_path):
    """Opens the editor on a file with this text, or on one that does not exist."""
    with contextlib.ExitStack() as stack:

        def edit(text=None, *options, name="route.yaml"):
            path = tmp_path / name
            if text is not None:
                path.write_bytes(text if isinstance(text, bytes) else text.encode())
            return stack.enter_context(rig.editing(browser, path, *options))

        yield edit


def eventually(condition):
    deadline = time.monotonic() + rig.PATIENCE_MS / 1000
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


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


def test_escape_cancels_a_drag_and_an_outside_change_ends_one(edit):
    editor = edit(ROUTE)
    outside = ROUTE.replace("steps:\n", "steps:\n  - [2, 2]\n")
    for interrupt, left in (
        (lambda: editor.press("Escape"), ROUTE),
        (lambda: write(editor.path.parent, outside), outside),
    ):
        editor.page.mouse.move(*editor.pixel((12, 8)))
        editor.page.mouse.down()
        if left == ROUTE:
            editor.page.mouse.move(*editor.pixel((14, 9)))
            expect(editor["#saved"]).to_have_text("Unsaved changes")
        interrupt()
        expect(editor["#text"]).to_have_value(left)
        editor.page.mouse.move(*editor.pixel((15, 3)))
        editor.page.mouse.up()
        editor.settle()
        assert editor.text == left
    editor.press("Delete")  # the line that was selected is now another step's
    assert editor.text == outside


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
    editor["#x"].click(click_count=3)
    editor.press("1", "3", "Control+s")
    assert editor.path.read_text() == ROUTE.replace("[12, 8]", "[13, 8]")


def test_the_text_outlives_its_file(edit):
    editor = edit(ROUTE)
    editor.path.unlink()
    expect(editor["#saved"]).to_have_text("Deleted or moved on disk")
    editor.save()
    assert editor.path.read_text() == ROUTE


def test_beats_count_from_the_last_sync(edit):
    editor = edit("tempo: 120\nsteps:\n- wait: 1.3s\n- sync: 0\n- at: 2beats\n- tap: x")
    editor["#units [value=beats]"].click()
    editor.click_line(6)
    expect(editor["#clock"]).to_have_text("2.00 beats / 2.400 s")


def test_a_typo_appears_on_its_line_and_goes_when_mended(edit):
    editor = edit(ROUTE)
    editor.click_line(8)
    editor.page.keyboard.type("s")
    expect(editor[".line.error .number"]).to_have_text("8")
    expect(editor[".line.error .blamed"]).to_have_text("crosss")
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


def test_an_outside_change_is_not_lost(edit):
    editor = edit(ROUTE)
    first, second = ROUTE + "  - [1, 11]\n", ROUTE + "  - tap: circle    # theirs\n"
    write(editor.path.parent, first)
    expect(editor["#text"]).to_have_value(first)
    editor.settle()

    editor.click((15, 3))
    mine = editor.text
    write(editor.path.parent, second)
    editor["#outside-keep"].click()
    editor["#save"].click()
    editor["#conflict button:text('Cancel')"].click()
    editor.settle()
    assert (editor.text, editor.path.read_text()) == (mine, second)

    editor["#save"].click()
    editor["#conflict [value=load]"].click()
    expect(editor["#text"]).to_have_value(second)
    editor.press("Control+z")
    assert editor.text == mine

    write(editor.path.parent, first)
    editor["#save"].click()
    editor["#conflict [value=overwrite]"].click()
    expect(editor["#saved"]).to_have_text("Saved")
    assert editor.path.read_text() == mine


def test_a_changed_stage_file_is_planned_again(edit, tmp_path):
    write(tmp_path, "unit: 100ms\n", "field.yaml")
    editor = edit("stage: field.yaml\nsteps: [[10, 0]]\n")
    expect(editor["#clock"]).to_contain_text("/ 1.000 s")
    write(tmp_path, "unit: 250ms    # slower\n", "field.yaml")
    expect(editor["#clock"]).to_contain_text("/ 2.500 s")


def test_a_request_without_the_token_is_refused(edit):
    editor = edit(ROUTE)
    assert editor.page.evaluate("fetch('api/file').then(answer => answer.status)") == 200
    saving = """async () => {
        const {revision} = await (await fetch("api/file")).json();
        const headers = {"Content-Type": "application/json"};
        return (await fetch("/api/save", {method: "POST", headers, body: JSON.stringify({text: "", revision})})).status;
    }"""
    assert editor.page.evaluate(saving) == 403
    for path in "", "api/file", "not-the-token/api/file":
        answer = editor.page.goto(editor.address.rsplit("/", 2)[0] + "/" + path)
        assert answer.status == 403
        assert "the well" not in answer.text()
    assert editor.path.read_text() == ROUTE


def test_a_step_selected_in_one_view_is_selected_in_the_others(edit):
    editor = edit(ROUTE)
    unselected = editor.colour((12.15, 8.1))

    def shows(line, clock):
        expect(editor[".line.chosen .number"]).to_have_text(str(line))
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


def quartered_png():
    """200 by 100 pixels: red and green above, blue and white below."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = (b"\0" + b"\xff\0\0" * 100 + b"\0\xff\0" * 100) * 50 + (b"\0" + b"\0\0\xff" * 100 + b"\xff" * 300) * 50
    header = struct.pack(">IIBBBBB", 200, 100, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def test_a_backdrop_is_lined_up_by_two_points_and_kept(edit):
    editor = edit(ROUTE)

    def corners():
        stored = editor.page.evaluate("fetch('api/backdrop').then(answer => answer.json())")
        return stored and [stored[name] for name in ("x0", "y0", "x1", "y1")]

    editor["#picture-file"].set_input_files({"name": "game.png", "mimeType": "image/png", "buffer": quartered_png()})
    expect(editor["#hint"]).to_contain_text("Click a point of the picture")
    x0, y0, x1, y1 = corners()
    for share, (x, y) in (0.25, (12, 5)), (0.75, (16, 3)):
        editor.click((x0 + (x1 - x0) * share, y0 + (y1 - y0) * share))
        editor["#where-x"].fill(str(x))
        editor["#where-y"].fill(str(y))
        editor.press("Enter")
    expect(editor["#hint"]).to_be_hidden()
    editor.settle()
    assert corners() == pytest.approx([10, 6, 18, 2], abs=0.1)

    editor.page.reload()
    editor.settle()
    colours = [editor.colour(point) for point in ((12.5, 5.5), (16.5, 5.5), (12.5, 2.5))]
    assert [colour.index(max(colour)) for colour in colours] == [0, 1, 2]
    assert editor.text == ROUTE
    editor["#remove-picture"].click()
    editor.settle()
    assert corners() is None
    editor.press("Control+z")
    assert corners() == pytest.approx([10, 6, 18, 2], abs=0.1)
    editor.press("Control+Shift+z")
    assert corners() is None


HAND_OVER = """([kind, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "game.png", {type: "image/png"}));
    const options = {bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data};
    document.getElementById("stage").dispatchEvent(new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, options));
}"""


@pytest.mark.parametrize("how", ["drop", "paste"])
def test_each_stage_has_its_own_picture(edit, tmp_path, how):
    (tmp_path / "rooms").mkdir()
    write(tmp_path, "unit: 1s\nsize: [8, 8]", "rooms/Deep cave.yaml")
    editor = edit(ROUTE + "  - {warp: [1, 1], stage: rooms/Deep cave.yaml}\n")
    editor["#stages"].select_option(index=1)
    editor.page.evaluate(HAND_OVER, [how, list(quartered_png())])
    expect(editor["#remove-picture"]).to_be_visible()
    assert [path.name for path in tmp_path.glob("*.svg")] == ["route.backdrop-rooms-deep-cave.svg"]
    editor.page.reload()
    editor.settle()
    expect(editor["#remove-picture"]).to_be_hidden()
    editor["#stages"].select_option(index=1)
    expect(editor["#remove-picture"]).to_be_visible()

    editor["#text"].fill("stage: rooms/Deep cave.yaml\nsteps: []")
    expect(editor["#stages"]).to_be_hidden()
    editor.settle()
    expect(editor["#remove-picture"]).to_be_visible()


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
    editor["#text"].fill(editor.text + "  - tap: <b class=planted>\n")
    expect(editor["#faults"]).to_contain_text("<b class=planted>")
    expect(editor[".line.error .message"]).to_contain_text("<b class=planted>")
    expect(editor[".planted"]).to_have_count(0)


@pytest.fixture
def player(edit, tmp_path):
    text = "steps:\n  - tap: circle\n  - wait: enter\n  - {hold: cross, for: 10min}\n"
    return edit(text, "--plugin", write(tmp_path, NOTING_PAD, "noting.py"), "--pad", "noting", "--countdown", "0")


def sent(folder):
    return (folder / "sent.txt").read_text().splitlines() if (folder / "sent.txt").exists() else []


def test_play_from_here_continue_and_stop(player, tmp_path):
    player.click_line(3)
    player["#play"].click()
    expect(player["#enter"]).to_be_focused()
    expect(player[".line.now .number"]).to_have_text("3")
    player.press("Enter")
    eventually(lambda: "cross" in sent(tmp_path))
    player["#stop"].click()
    expect(player["#report"]).to_contain_text("the stop button")
    expect(player["#play"]).to_be_visible()
    assert "circle" not in sent(tmp_path)
    assert sent(tmp_path)[-1] == ""


def test_closing_the_page_stops_the_run(player, tmp_path):
    player.click_line(4)
    player["#play"].click()
    eventually(lambda: "cross" in sent(tmp_path))
    player.page.close()
    eventually((tmp_path / "closed.txt").exists)
    assert sent(tmp_path)[-1] == ""


def test_a_run_waits_for_its_sensor(edit, tmp_path):
    plugin = write(tmp_path, NOTING_PAD, "noting.py")
    text = "steps: [tap: circle, wait: {ready: 1}, tap: cross]"
    editor = edit(text, "--plugin", plugin, "--pad", "noting", "--sensor", "ready")
    editor["#play"].click()
    eventually(lambda: sent(tmp_path)[-2:] == ["circle", ""])
    (tmp_path / "ready.txt").touch()
    expect(editor["#report"]).to_contain_text("Played 3 steps")
    assert [state for state in sent(tmp_path) if state] == ["circle", "cross"]


def test_play_starts_at_the_very_step_and_time_that_was_clicked(edit, tmp_path):
    text = "routines: {r: [tap: l1, wait: 300ms]}\nsteps: [do: r, tap: circle, do: r, tap: cross]"
    editor = edit(text, "--plugin", write(tmp_path, NOTING_PAD, "noting.py"), "--pad", "noting")
    editor.click_time(750)
    expect(editor["#play"]).to_have_text("Play from line 1 at 0.6 s")
    editor["#play"].click()
    expect(editor["#report"]).to_contain_text("Played 2 steps")
    assert [state for state in sent(tmp_path) if state] == ["cross"]
