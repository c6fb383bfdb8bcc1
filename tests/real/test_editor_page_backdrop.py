"""The picture behind the editor's grid, in real browsers."""

import base64
import struct
import zlib

import pytest

from tests.helpers import write
from tests.rigs.adapter import wait_for
from tests.rigs.browser_plugin import ROUTE, both_browsers, expect


def quartered_png():
    """200 by 100 pixels: red and green above, blue and white below."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = (b"\0" + b"\xff\0\0" * 100 + b"\0\xff\0" * 100) * 50 + (b"\0" + b"\0\0\xff" * 100 + b"\xff" * 300) * 50
    header = struct.pack(">IIBBBBB", 200, 100, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


@both_browsers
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
    const event = new Event(kind, {bubbles: true, cancelable: true});
    Object.assign(event, {dataTransfer: data, clipboardData: data});
    document.getElementById("stage").dispatchEvent(event);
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

    editor.fill("stage: rooms/Deep cave.yaml\nsteps: []")
    expect(editor["#stages"]).to_be_hidden()
    editor.settle()
    expect(editor["#remove-picture"]).to_be_visible()


def store(editor, key, corners=(0, 12, 20, 0), png=None):
    """Give a stage its picture as any release would have, and open the page again."""
    image = "data:image/png;base64," + base64.b64encode(png or quartered_png()).decode()
    editor.path.with_suffix(f".backdrop-{key}.svg" if key else ".backdrop.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" data-waypad-corners="{" ".join(map(str, corners))}">\n'
        f'<image width="100%" height="100%" href="{image}"/>\n</svg>\n'
    )
    editor.page.reload()
    editor.settle()


def pictures_by_stage(editor):
    lefts = []
    for index in range(len(editor.state("plan")["stages"])):
        editor["#stages"].select_option(index=index)
        editor.settle()
        lefts.append((editor.state("backdrop") or {}).get("x0"))
    return lefts


WARP = "  - {warp: [1, 1], stage: {unit: 1s}}\n"


@pytest.mark.parametrize("between", ["", "  - [2, 2]\n"], ids=["adjacent", "apart"])
def test_a_picture_stays_with_its_stage_when_a_warp_is_deleted(edit, tmp_path, between):
    editor = edit(ROUTE + WARP + between + WARP.replace("1s", "1s" if between else "2s") + WARP.replace("1s", "3s"))
    store(editor, "2", (2, 9, 9, 0))
    store(editor, "4", (4, 9, 9, 0))
    editor.click_line(11)
    editor["#delete"].click()
    editor.settle()
    assert pictures_by_stage(editor) == [None, None, 4]
    editor.save()
    assert {path.name for path in tmp_path.glob("*.svg")} == {"route.backdrop-3.svg", "route.backdrop-removed-1.svg"}
    editor.press("Control+z", "Control+s")
    editor.page.reload()
    editor.settle()
    assert pictures_by_stage(editor) == [None, 2, None, 4]


def test_a_picture_stays_with_its_stage_when_that_is_named(edit, tmp_path):
    editor = edit(ROUTE + WARP)
    store(editor, "2", (2, 9, 9, 0))
    editor.click_line(11)
    editor.press("ArrowLeft", "ArrowLeft")
    for typed in (", na", "me: ", "Cave"):
        editor.type(typed)
    assert pictures_by_stage(editor) == [None, 2]
    editor.save()
    assert [path.name for path in tmp_path.glob("*.svg")] == ["route.backdrop-cave.svg"]
    assert pictures_by_stage(editor) == [None, 2]


def test_an_undo_that_fails_can_be_tried_again(edit, tmp_path):
    editor = edit(ROUTE)
    store(editor, "")
    editor["#remove-picture"].click()
    editor.settle()
    in_the_way = write(tmp_path, "someone else's", "route.backdrop.svg")
    editor.press("Control+z")
    expect(editor["#toast"]).to_contain_text("left alone")
    in_the_way.unlink()
    editor.press("Control+z")
    assert "data-waypad-corners" in in_the_way.read_text()


def test_an_undo_that_fails_twice_does_not_bar_the_rest_of_the_history(edit, tmp_path):
    editor = edit(ROUTE)
    store(editor, "")
    editor.fill(ROUTE + "# later\n")
    editor["#remove-picture"].click()
    editor.settle()
    in_the_way = write(tmp_path, "someone else's", "route.backdrop.svg")
    for words in ("Try again", "left as it is"):
        editor.press("Control+z")
        expect(editor["#toast"]).to_contain_text(words)
    editor.press("Control+z")
    assert (editor.text, in_the_way.read_text()) == (ROUTE, "someone else's")


def test_a_picture_that_is_lined_up_far_off_and_upside_down_is_shown_and_explained(edit):
    editor = edit(ROUTE)
    store(editor, "")
    editor["#line-up"].click()
    for point, (x, y) in ((5, 9), (100, 100)), ((15, 3), (110, 106)):
        editor.click(point)
        editor["#where-x"].fill(str(x))
        editor["#where-y"].fill(str(y))
        editor.press("Enter")
    expect(editor["#toast"]).to_contain_text("origin: top-left")
    editor.press("+", "+", "+", "0")
    box, (left, top) = editor["#stage"].bounding_box(), editor.pixel((115, 109))
    assert box["x"] < left < box["x"] + box["width"] and box["y"] < top < box["y"] + box["height"]


def test_a_body_shows_on_a_light_picture_in_the_dark_theme(edit):
    editor = edit(ROUTE + "bodies: {rock: {at: [15, 3], radius: 2}}", scheme="dark")
    store(editor, "")
    rim = [sum(editor.colour((17 + aside / 50, 3.1))) / 3 for aside in range(-8, 9)]
    assert sum(editor.colour((18.5, 3.5))) / 3 - min(rim) > 100


def test_a_stages_map_is_its_backdrop_with_no_lining_up(edit, tmp_path):
    (tmp_path / "town.png").write_bytes(quartered_png())
    screen = "{size: [40, 30], position: {map: town.png, scale: 0.1, offset: [3, -2]}}"
    editor = edit(f"stage: {{unit: 100ms, origin: top-left, screen: {screen}}}\nsteps: [[5, 5]]")
    shown = "import('./state.js').then(({state: {backdrop: b}}) => b && [b.x0, b.y0, b.x1, b.y1, b.picture.width])"
    wait_for(lambda: editor.page.evaluate(shown))
    assert editor.page.evaluate(shown) == pytest.approx([3, -2, 23, 8, 200])
    expect(editor["#line-up"]).to_be_hidden()

    editor["#picture-file"].set_input_files({"name": "own.png", "mimeType": "image/png", "buffer": quartered_png()})
    expect(editor["#hint"]).to_contain_text("Click a point of the picture")
    assert len(list(tmp_path.glob("*.backdrop.svg"))) == 1


def test_lining_up_stretches_a_picture_only_if_it_is_told_to(edit):
    editor = edit(ROUTE)
    store(editor, "", (0, 10, 20, 0))
    for second, known, stretches, shape in ((15, 4.9), (15, 6), False, 2), ((15, 2), (15, -1), True, 1):
        editor["#line-up"].click()
        editor.click((5, 5))
        editor.enter("#where-x", "5")
        editor.click(second)
        editor["#where-stretch"].set_checked(stretches)
        editor["#where-x"].fill(str(known[0]))
        editor.enter("#where-y", str(known[1]))
        x0, y0, x1, y1 = map(editor.state("backdrop").get, ("x0", "y0", "x1", "y1"))
        assert (x1 - x0) / (y0 - y1) == pytest.approx(shape, rel=0.04)
        editor.press("Control+z")


@pytest.mark.parametrize("name", ["name: Cave, ", ""])
def test_a_picture_goes_with_a_stage_into_its_own_file(edit, tmp_path, name):
    stage = f"{{{name}unit: 1s, size: [9, 9]}}"
    editor = edit(text := ROUTE + f"  - {{warp: [1, 1], stage: {stage}}}\n")
    store(editor, "cave" if name else "2", (2, 9, 9, 0))
    write(tmp_path, stage, "rooms/deep.yaml")
    if name:  # in another program, while the editor is closed
        editor.page.goto("about:blank")
        editor.path.write_text(text.replace(stage, "rooms/deep.yaml"))
        editor.page.goto(editor.address)
    else:
        editor.fill(text.replace(stage, "rooms/deep.yaml"))
        editor.save()
        editor.page.reload()
    editor.settle()
    assert pictures_by_stage(editor) == [None, 2]
    assert edit(name="rooms/deep.yaml").state("backdrop")["x0"] == 2
