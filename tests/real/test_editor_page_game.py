"""Values are made by pointing at the game, which is a drawn one or the real FreeDink."""

import re
import sys

import cv2
import numpy as np
import pytest
import yaml
from PIL import Image, ImageDraw, ImageFont

from tests.helpers import waypad, write
from tests.night import nights
from tests.night.pictured import PicturedGame
from tests.rigs import freedink, run
from tests.rigs.browser_plugin import both_browsers, eventually, expect

STAGE = "stage:\n  unit: 10ms\n  origin: top-left\nsteps: []\n"
CAMERA = """
from pathlib import Path

import cv2

import bot
from bot.capture.frames import Frame, Source
from bot.sensors.seeing import SeeingSensor

class Newest(Source):
    lock = Path(__file__).with_name("in-use")  # as with a capture card, a second user is refused

    def open(self):
        self.lock.touch(exist_ok=False)

    def close(self):
        self.lock.unlink(missing_ok=True)

    def newest(self):
        path = max(Path(__file__).parent.glob("frame-*.png"))
        return Frame(cv2.imread(str(path)), 0, int(path.stem[6:]))

@bot.sensor("card")
class Card(SeeingSensor):
    def __init__(self):
        super().__init__(Newest())
"""


def scene(*, sign=True, life=1.0, gold="01234", hero=(100, 120)):
    frame = np.full((240, 320, 3), (70, 110, 60), np.uint8)
    if sign:
        frame[20:50, 200:260] = cv2.resize(np.random.default_rng(1).integers(0, 256, (5, 10, 3), np.uint8), (60, 30))
    frame[200:212, 20:120] = 30
    frame[200:212, 20 : 20 + round(100 * life)] = 0, 0, 200
    for index, digit in enumerate(gold):
        cv2.putText(frame, digit, (200 + 16 * index, 215), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255), 2)
    frame[hero[1] - 30 : hero[1], hero[0] - 8 : hero[0] + 8] = 230, 80, 20
    return frame


class Pointer:
    def __init__(self, editor):
        self.editor, self._count = editor, 0
        editor["#view-game"].click()

    def show(self, frame=None, **changes):
        """The game goes on to another frame."""
        self._count += 1
        draft = self.editor.path.with_name("draft.png")
        cv2.imwrite(str(draft), scene(**changes) if frame is None else frame)
        draft.rename(draft.with_name(f"frame-{self._count:03}.png"))
        self.editor.page.wait_for_timeout(600)

    def on_canvas(self, *points):
        return self.editor.page.evaluate(
            """async points => {
                const {frameView} = await import("./marking.js");
                const {left, top} = frameView.canvas.getBoundingClientRect();
                return points.map(point => frameView.toCanvas(point)).map(([x, y]) => [left + x, top + y]);
            }""",
            list(map(list, points)),
        )

    def drag(self, box):
        x, y, width, height = box
        expect(self.editor["#use-frame"]).to_be_enabled()
        self.editor.drag_between(*self.on_canvas((x, y), (x + width, y + height)))

    def mark(self, box, kind, name="", reads="", *, fails=False, afresh=False):
        editor = self.editor
        self.drag(box)
        editor["#mark-kind"].select_option(kind)
        for field, text in (("#mark-name", name), ("#mark-reads", reads)):
            if text:
                editor[field].fill(text)
        if afresh:
            editor["#mark-afresh"].check()
        editor["#mark [value=add]"].click()
        editor.settle()
        assert editor["#mark"].is_visible() == fails, editor["#mark-fault"].inner_text()

    def value(self, name):
        return self.editor[f"#values li:has(b:text-is('{name}')) output"]

    def number(self, name):
        return [float(part) for part in re.findall(r"[\d.]+", self.value(name).inner_text())]


@pytest.fixture
def live(edit, tmp_path):
    def live(text=STAGE):
        cv2.imwrite(str(tmp_path / "frame-000.png"), scene())
        return Pointer(edit(text, "--plugin", write(tmp_path, CAMERA, "card.py"), "--sensor", "card"))

    return live


@both_browsers
def test_each_kind_of_value_is_made_by_a_box_and_follows_the_game(live):
    game = live()
    game.mark((200, 20, 60, 30), "picture", "sign")
    game.mark((20, 200, 100, 12), "bar", "life")
    game.mark((0, 0, 40, 40), "colour", "grass")
    game.mark((194, 196, 110, 26), "digits", "gold", "01234")
    expect(game.editor["#toast"]).to_contain_text("still lacks 5, 6, 7, 8, 9")
    toast, frame = (game.editor[part].bounding_box() for part in ("#toast", "#frame"))
    assert frame["x"] + frame["width"] < toast["x"]
    game.show(gold="56789")
    game.mark((194, 196, 110, 26), "digits", "gold", "56789")
    game.mark((91, 89, 18, 31), "by-colour")
    assert game.editor["#mark-kind"].input_value() == "picture", "the next box must not replace the position"
    expect(game.value("sign")).to_have_text("1")
    expect(game.editor["#values li:has(b:text-is('sign'))"]).to_contain_text("1.00, needs 0.8")
    expect(game.editor["#values li:has(b:text-is('grass'))"]).to_contain_text("average is off by 0 tolerance 8")
    game.show(sign=False, life=0.4, gold="907", hero=(115, 110))
    for name, shown in (("sign", "0"), ("gold", "907"), ("grass", "1"), ("position", "115, 110")):
        expect(game.value(name)).to_have_text(shown)
    expect(game.editor["#values li:has(b:text-is('sign')) .reason"]).to_have_text("nothing like it shows")
    assert game.number("life") == pytest.approx([0.4], abs=0.03)
    game.editor.save()
    assert waypad("check", game.editor.path).status == 0


@both_browsers
def test_one_click_makes_the_frame_the_backdrop_lined_up(live):
    game = live("stage: {unit: 10ms}\nsteps: []\n")
    game.mark((88, 86, 24, 38), "by-picture")
    eventually(lambda: game.number("position") == pytest.approx([100, 116], abs=1))  # y grows upward on this stage
    game.editor["#use-frame"].click()
    expect(game.editor["#remove-picture"]).to_be_visible()
    game.editor.settle()
    red, green, blue = game.editor.colour((102, 138))
    assert blue > red + 60 and blue > green + 40, "the character's picture stands on its position"
    assert game.editor.state("plan")["start"] == pytest.approx([100, 116], abs=1), "a route begins where it stands"


@pytest.mark.long
def test_the_empty_room_is_learnt_while_the_character_walks_about(live):
    game = live()
    game.mark((92, 90, 16, 30), "room", fails=True)
    expect(game.editor["#mark-fault"]).to_contain_text("Walk about")
    game.editor.press("Escape")
    for step in range(-3, 13):
        game.show(hero=(100 + 16 * step, 120))
    game.mark((284, 90, 16, 30), "room")
    game.show(hero=(280, 125))
    eventually(lambda: game.number("position") == pytest.approx([280, 125], abs=2))


@pytest.mark.long
def test_a_character_that_has_stood_for_long_leaves_no_ghost_in_the_room(live):
    game = live()
    for step in [*range(-4, 11), *[12] * 22]:
        game.show(hero=(100 + 16 * step, 120))
    game.mark((284, 90, 16, 30), "room")
    expect(game.editor["#toast"]).to_contain_text("pictures/room.png")
    game.show(hero=(280, 125))
    eventually(lambda: game.number("position") == pytest.approx([280, 125], abs=2))


def test_a_box_that_will_not_do_is_refused_and_leaves_nothing_behind(live, tmp_path):
    game = live(text := STAGE + "vars: {tries: 0}\n")
    for box, name, words in [
        ((0, 0, 40, 40), "grass", "is flat"),
        ((200, 20, 60, 30), "../up", "will not do as a name"),
        ((200, 20, 60, 30), "true", "will not do as a name"),
        ((200, 20, 60, 30), "tries", "both a variable"),
    ]:
        game.mark(box, "picture", name, fails=True)
        expect(game.editor["#mark-fault"]).to_contain_text(words)
        game.editor.press("Escape")
    assert (game.editor.text, list(tmp_path.glob("pictures/*"))) == (text, [])


def test_a_run_takes_the_device_over_and_the_view_goes_on(live):
    game = live(STAGE.replace("[]", "\n  - wait: 1ms"))
    game.mark((200, 20, 60, 30), "picture", "sign")
    game.editor.fill(game.editor.text.replace("wait: 1ms", "until: not sign"))
    game.editor["#play"].click()
    expect(game.editor["#stop"]).to_be_enabled()
    game.show(hero=(50, 50))
    expect(game.value("sign")).to_have_text("1")
    game.show(sign=False)
    expect(game.editor["#report"]).to_contain_text("Played 1 step")
    game.show()
    expect(game.value("sign")).to_have_text("1")


@both_browsers
def test_a_frame_from_a_file_and_a_value_for_a_stage_file(edit, tmp_path):
    stage = write(tmp_path, "unit: 10ms  # mine\n", "stages/hall.yaml")
    cv2.imwrite(str(shot := tmp_path / "shot.png"), scene())
    write(tmp_path, "mine", "pictures/sign.png")
    game = Pointer(edit(text := "stage: stages/hall.yaml\nsteps: []\n"))
    expect(game.editor["#game-hint"]).to_contain_text("Open a frame")
    game.editor["#frame-files"].set_input_files(shot)
    game.mark((200, 20, 60, 30), "anywhere", "sign")
    expect(game.value("sign")).to_have_text("1")
    written = "screen:\n  size: [320, 240]\n  values:\n    sign: {picture: ../pictures/sign.1.png}\n"
    assert (stage.read_text(), game.editor.text) == ("unit: 10ms  # mine\n" + written, text)
    game.editor.press("Control+z")
    assert stage.read_text() == "unit: 10ms  # mine\n"


def test_the_frames_of_a_journal(edit, tmp_path):
    cv2.imwrite(str(tmp_path / "shot.png"), scene(life=0.5))
    text = "stage: {screen: {values: {life: {colour: c80000, in: [20, 200, 100, 12]}}}}\nsteps: [wait: 1s, fail: no]"
    command = sys.executable, "-m", "bot", "run", write(tmp_path, text), "--journal", tmp_path / "night"
    with pytest.raises(Exception, match="status 1"):
        run(*command, "--sensor", f"video:{tmp_path / 'shot.png'}", input="")
    game = Pointer(edit(text))
    game.editor["#journal-files"].set_input_files(tmp_path / "night")
    expect(game.editor["#frames"]).to_be_visible()
    eventually(lambda: game.value("life").count() and game.number("life") == pytest.approx([0.5], abs=0.05))


def test_a_journal_leads_to_each_failure_with_its_step_and_what_the_run_read(edit, tmp_path):
    text = "stage: {screen: {values: {dark: {colour: 000000, tolerance: 8}}}}\nsteps:\n"
    text += "  - try:\n      - {until: dark > 1, timeout: 2s}\n"
    nights.run(PicturedGame(), write(tmp_path, text := text + "  - wait: 9s\n"), "--journal", tmp_path / "night")
    game = Pointer(editor := edit("# edited since\n" + text.replace("000000", "141414")))
    editor["#journal-files"].set_input_files(tmp_path / "night")
    expect(editor["#incidents option"]).to_have_text(["Failure 1: route.yaml:4", "The end: route.yaml:5"])
    editor["#incidents"].select_option(index=0)
    expect(editor["#incident-message"]).to_contain_text("timed out")
    expect(editor["#frame-name"]).to_have_text(re.compile(r"0\.[01] s before, line 4"))
    expect(editor.line("chosen")).to_have_text("5")
    expect(game.value("dark")).to_have_text("1")
    expect(editor["#values .recorded"]).to_have_text("the run read 0")
    editor["#frames"].fill("1")
    expect(editor["#frame-name"]).to_contain_text("1.")
    expect(editor["#values .recorded"]).to_have_text("the run read 1")


def test_a_small_sprite_is_boxed_exactly_with_nothing_over_the_game(live):
    game = live()
    editor, mouse = game.editor, game.editor.page.mouse
    editor.page.set_viewport_size({"width": 800, "height": 600})
    expect(editor["#use-frame"]).to_be_enabled()
    editor.press("f")
    game.show(hero=(200, 150))
    mouse.move(*game.on_canvas((100, 105))[0])
    mouse.wheel(0, -600)
    eventually(lambda: (corners := game.on_canvas((0, 0), (1, 1)))[1][0] - corners[0][0] > 3)
    before = game.on_canvas((100, 105))[0]
    editor.page.keyboard.down("Shift")
    editor.drag_between(before, (before[0] + 40, before[1] - 20))
    editor.page.keyboard.up("Shift")
    assert game.on_canvas((100, 105))[0] == pytest.approx([before[0] + 40, before[1] - 20], abs=1)

    game.drag((88, 90, 20, 30))
    editor.drag_between(*game.on_canvas((100, 120), (100, 122)))
    editor.press("ArrowRight", "ArrowUp", "ArrowUp", "Shift+ArrowRight", "Shift+ArrowDown")
    editor["#box-width"].press("ArrowUp")
    frame = editor["#frame"].bounding_box()
    for part in ("#mark", "#game-hint"):
        box = editor[part].bounding_box()
        assert box["x"] >= frame["x"] + frame["width"] or box["y"] >= frame["y"] + frame["height"]
    editor.enter("#mark-name", "hero")
    cut = cv2.imread(str(editor.path.with_name("pictures") / "hero.png"))
    assert np.array_equal(cut, scene()[88:121, 89:111]), "it is cut from the frame that was frozen"
    expect(game.value("hero")).to_have_text("1")
    editor.press("f")
    expect(game.value("hero")).to_have_text("0")

    game.show()
    editor["#values button:has-text('hero')"].click()
    editor.press("ArrowLeft", "Enter")
    assert "at: [88, 88]" in editor.text
    editor["#values button:has-text('hero')"].click()
    editor["#mark-delete"].click()
    expect(game.value("hero")).to_have_count(0)
    assert "hero" not in editor.text


def test_a_value_that_is_cut_from_the_real_freedink_ends_a_run(edit, tmp_path):
    with freedink.freedink(tmp_path):
        quest = f"stage: {freedink.QUEST.with_name('house.yaml')}\nsteps: [{{until: title, timeout: 1min}}]"
        run(sys.executable, "-m", "bot", "run", write(tmp_path, quest, "wait.yaml"), "--sensor", "screen", input="")
        game = Pointer(edit("steps: [tap: cross]\n", "--sensor", "screen"))
        game.mark((170, 140, 120, 60), "picture", "logo")
        expect(game.value("logo")).to_have_text("1")
        game.editor.fill(game.editor.text.replace("tap: cross", "{until: logo, timeout: 20s}"))
        game.editor["#play"].click()
        expect(game.editor["#report"]).to_contain_text("Played 1 step")


@pytest.mark.long
def test_freedinks_coins_are_learnt_from_boxes_and_learnt_again_after_a_slip(edit, tmp_path):
    coins = 295, 454, 92, 23
    with freedink.freedink(tmp_path) as dink:
        dink.begin()
        game = Pointer(edit("steps: []\n", "--sensor", "screen"))

        def teach(gold, typed, **options):
            dink.show(gold=gold)
            game.editor.page.wait_for_timeout(600)
            game.mark(coins, "digits", "gold", typed, **options)

        teach(1234, "01243")
        expect(game.editor["#toast .glyphs img"]).to_have_count(5)
        teach(33444, "33444", fails=True)
        expect(game.editor["#mark-fault"]).to_contain_text("reads back as 44333")
        game.editor.press("Escape")
        teach(1234, "01234", afresh=True)
        teach(56789, "56789")
        expect(game.editor["#toast"]).to_contain_text("It reads 56789 here")
        for gold in 55555, 90817, 26:
            dink.show(gold=gold)
            expect(game.value("gold")).to_have_text(str(gold))


SCREENS = """\
stage:
  screen:
    values:
      life: {colour: c80000, in: [20, 200, 100, 12], bar: false}
      ground: {colour: 3c6e46, in: [200, 20, 60, 30]}
screens:
  <b>shop</b>: {when: ground < 0.5, to: {field: [{tap: circle}]}}
  field: {when: life > 0.5, to: {<b>shop</b>: [{tap: cross}]}}
steps: [{reach: field}]
"""


@both_browsers
def test_the_screens_are_drawn_and_the_one_that_shows_is_lit(live):
    game = live(SCREENS)
    editor, lit = game.editor, game.editor[".screen[aria-current=true]"]
    expect(lit).to_have_text("<b>shop</b>")
    expect(editor["#moves .onward"]).to_have_text("<b>shop</b> → field: tap circle")
    boxes = sorted((box.bounding_box() for box in editor[".screen"].all()), key=lambda box: box["x"])
    for arrow in editor["#moves path"].all():
        left, width = (arrow.evaluate("path => path.getBBox()." + key) for key in ("x", "width"))
        left += editor["#screen-graph"].bounding_box()["x"]
        assert (left, left + width) == pytest.approx((boxes[0]["x"] + boxes[0]["width"], boxes[1]["x"]), abs=1.5)
    game.show(sign=False)
    expect(lit).to_have_text("field")
    game.show(sign=False, life=0.1)
    expect(editor["#showing"]).to_have_text("No screen is met")
    expect(lit).to_have_count(0)


def test_a_file_without_screens_has_no_graph(live):
    editor = live().editor
    expect(editor["#use-frame"]).to_be_enabled()
    expect(editor["#screens"]).to_be_hidden()


def add_step(editor, button, word, value, more=""):
    editor[button].click()
    editor["#step-word"].select_option(word)
    editor["#step-value"].fill(value)
    if more:
        editor["#step-more"].fill(more)
    editor["#step [value=add]"].click()
    editor.await_plan()


def test_screens_and_their_moves_are_made_and_changed_in_forms(live, tmp_path):
    stage = write(tmp_path, "unit: 10ms\nscreens:\n  field: {when: true}  # the usual\n", "town.yaml")
    game = live("stage: town.yaml\nsteps: []\n")
    editor = game.editor
    game.mark((200, 20, 60, 30), "picture", "sign")
    expect(game.value("sign")).to_have_text("1")
    expect(editor["#showing"]).to_have_text("Showing field")
    editor["#add-screen"].click()
    editor.enter("#screen-name", "Shop")
    expect(editor["#showing"]).to_have_text("Showing Shop")
    for values in ("tap", "circle"), ("hold", "up", "1s"), ("until", "not sign"):
        add_step(editor, "[aria-label='To field: add a step']", *values)
    add_step(editor, "[aria-label='When no screen is met: add a step']", "tap", "cirlce")
    expect(editor["#screen-fault"]).to_contain_text("Did you mean")
    add_step(editor, "[aria-label='When no screen is met: add a step']", "tap", "start")
    editor["#screen-moves li:has-text('hold') button"].click()
    editor[".screen:text-is('field')"].click()
    add_step(editor, "[aria-label='To Shop: add a step']", "tap", "cross", "sign")
    editor["#view-stage"].click()
    add_step(editor, "#add-step", "reach", "Shop")

    editor["#view-game"].click()
    editor[".screen:text-is('Shop')"].click()
    editor["#screen-and"].select_option("sign")
    editor.enter("#screen-name", "store")
    written = yaml.safe_load(stage.read_text())
    assert list(written["screens"].items()) == [
        ("store", {"when": "sign and sign", "to": {"field": [{"tap": "circle"}, {"until": "not sign"}]}}),
        ("field", {"when": True, "to": {"store": [{"tap": "cross", "until": "sign"}]}}),
    ]
    assert (written["lost"], yaml.safe_load(editor.path.read_text())["steps"]) == (
        [{"tap": "start"}],
        [{"reach": "store"}],
    )
    editor["#screen-delete"].click()
    expect(editor["#screen-fault"]).to_contain_text("store")
    editor["#screen-later"].click()
    expect(editor["#showing"]).to_have_text("Showing field")
    editor[".screen:text-is('field')"].click()
    editor["#screen-delete"].click()
    editor.settle()
    assert waypad("check", editor.path).status == 0


def shop(chosen, words="Welcome <b>in</b>", gold="85/440"):
    pen = ImageDraw.Draw(picture := Image.new("RGB", (320, 240), (64, 24, 16)))
    lines = {(40, 40 + 30 * row): name for row, name in enumerate(("Potion", "Ether", "Tent"))}
    for at, line in (lines | {(200, 40): gold, (20, 200): words}).items():
        pen.text(at, line, "white", ImageFont.load_default(18), "ls")
    pen.polygon([(x, y + 30 * chosen) for x, y in ((18, 27), (30, 34), (18, 41))], (32, 208, 255))
    return np.array(picture)


def test_a_number_a_text_and_a_menu_are_read_in_the_box_at_once_and_then_live(live):
    game = live()
    editor, reading = game.editor, game.editor["#mark-reading"]
    kinds = editor["#mark-kind option"].evaluate_all("all => all.map(each => each.value)")
    assert kinds.index("number") < kinds.index("digits")
    game.show(shop(1))
    game.drag((10, 130, 200, 30))
    editor["#mark-kind"].select_option("text")
    expect(reading).to_have_text("No text is read.")
    editor.enter("#mark-name", "words")
    expect(editor["#mark-fault"]).to_contain_text("no text")
    editor["#box-y"].fill("180")
    expect(reading).to_contain_text("<b>in")
    editor.enter("#mark-name", "words")
    game.drag((190, 20, 110, 28))
    editor["#mark-kind"].select_option("number")
    expect(reading).to_have_text("It reads 85 of 440")
    editor.enter("#mark-name", "hp")

    game.drag((10, 15, 140, 100))
    editor["#mark-kind"].select_option("menu")
    editor["#mark-cursor"].select_option("picture")
    expect(reading).to_contain_text("second box")
    game.drag((15, 54, 19, 21))
    expect(reading.locator("mark")).to_have_text("Ether")
    editor.enter("#mark-name", "items")
    game.show(shop(2, "Come again", "7/440"))
    for name, shown in ("items", "“Tent”"), ("words", "“Come again”"), ("hp", "7 of 440"):
        expect(game.value(name)).to_have_text(shown)

    editor["#values button:has-text('items')"].click()
    editor["#mark-confirm"].select_option("circle")
    editor["#mark-add"].click()
    editor["#view-stage"].click()
    add_step(editor, "#add-step", "pick", "Ether")
    add_step(editor, "#add-step", "until", 'words has "Thank you, sir"')
    written = yaml.safe_load(editor.text)
    menu = {"in": [10, 15, 140, 100], "cursor": "pictures/items.png", "confirm": "circle"}
    assert written["stage"]["screen"]["menus"] == {"items": menu}
    assert written["steps"] == [{"pick": "Ether", "menu": "items"}, {"until": 'words has "Thank you, sir"'}]
    expect(editor["#verdict"]).to_have_text("✓ No faults")


def test_options_are_changed_in_forms(live, tmp_path):
    cv2.imwrite(str(tmp_path / "map.png"), scene())
    stage = "stage:\n  unit: 10ms\n  screen:\n    size: [320, 240]\n    position: {map: map.png}\n"
    game = live(stage + "steps:\n  - {tap: cross, until: sign, timeout: 1s}\n")
    editor = game.editor

    def apply(**typed):
        for word, text in typed.items():
            editor[f"#options [name={word}]"].fill(text)
        editor["#options .primary"].click()
        editor.settle()

    game.mark((200, 20, 60, 30), "picture", "sign")
    game.mark((20, 200, 100, 12), "ignore")
    game.mark((92, 90, 16, 30), "at")
    editor["#values button:has(b:text-is('position'))"].click()
    editor["#mark-options"].click()
    apply(lag="3s")
    expect(editor["#options-fault"]).to_contain_text("up to 2s")
    apply(lag="100ms")
    editor["#values button:has(b:text-is('sign'))"].click()
    editor["#mark-options"].click()
    expect(editor["#options-title"]).to_have_text("sign")
    editor["#options-name"].fill("shop")
    apply(likeness="0.9")
    expect(editor["#values li:has(b:text-is('shop'))"]).to_contain_text("needs 0.9")
    editor["#view-stage"].click()
    editor.click_line(len(editor.text.splitlines()))
    editor["#step-options"].click()
    editor.settle()
    apply(tap="start", timeout="", gap="1s")
    expect(editor["#options-dialog"]).to_be_hidden()
    written = yaml.safe_load(editor.text)
    assert written["steps"] == [{"tap": "start", "until": "shop", "gap": "1s"}]
    assert written["stage"]["screen"]["position"] == {
        "map": "map.png",
        "ignore": [[20, 200, 100, 12]],
        "at": [100, 120],
        "lag": "100ms",
    }
    editor.press("Control+z", "Control+z")
    assert ("likeness" in editor.text, "shop" in editor.text, "lag" in editor.text) == (False, False, True)
