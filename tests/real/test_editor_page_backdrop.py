"""The picture behind the editor's grid, in real Chromium."""

import struct
import zlib

import pytest

from tests.helpers import write
from tests.rigs.browser_plugin import ROUTE, expect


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
