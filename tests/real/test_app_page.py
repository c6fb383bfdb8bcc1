"""What the journey leaves out: a stranger's package, changing a game, pointing by keyboard, a lap and Quit."""

import io
import re
import zipfile

import pytest

from bot.pads import virtual
from tests.night.server import SECRET
from tests.rigs import app, arcade, flare
from tests.rigs.app import eventually, opened, press
from tests.rigs.browser_plugin import both_browsers, expect
from tests.rigs.desktop import desktop

pytestmark = pytest.mark.slow
GAMES = f"""\
Game:  # mine
  pad: keyboard:pcsx2,cross=z,window={arcade.TITLE}
  sensor: screen:{arcade.TITLE}
  notify: json://127.0.0.1:9/{SECRET}
"""
MARKUP = "<img src=x onerror=alert(1)>"
DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture(scope="module")
def screen():
    with desktop(managed=True) as screen:
        yield screen


@pytest.fixture(scope="module")
def client(screen, tmp_path_factory):
    with app.running(tmp_path_factory.mktemp("home")) as client:
        yield client


@pytest.fixture
def page(browser, client):
    (client.home / "games.yaml").write_text(GAMES)
    with opened(browser, client.address) as page:
        yield page


@both_browsers
def test_a_dropped_package_opens_and_its_words_stay_text(page):
    text = (
        f"name: {MARKUP}\nabout: {MARKUP}\nsettings: {{n: {{ask: {MARKUP}, default: {MARKUP}, options: [{MARKUP}]}}}}"
    )
    with zipfile.ZipFile(data := io.BytesIO(), "w") as package:
        package.writestr("a.yaml", f"{text}\nsteps: []")
    page.locator("h1").wait_for()
    page.evaluate(DROP, ["notes.zip", list(b"notes")])
    expect(page.get_by_text(re.compile("That was not added"))).to_be_visible()
    page.evaluate(DROP, ["theirs.zip", list(data.getvalue())])
    expect(page.locator("main").get_by_text(MARKUP, exact=True)).to_have_count(4)
    assert page.locator("main img").count() == 0


def test_a_long_list_is_searched_and_shown_a_page_at_a_time(page, client):
    for number in range(60):
        (client.home / f"sequences/many-{number}.yaml").write_text("steps: []")
    page.reload()
    press(page, re.compile("Show more"))
    expect(page.get_by_text(re.compile(r"^many-\d+$"))).to_have_count(60)
    expect(page.locator("main li a").nth(50)).to_be_focused()
    page.get_by_label("Search").fill("many-59")
    expect(page.locator("main li")).to_have_count(1)


def test_changing_one_key_keeps_the_rest_of_the_game(page, client):
    press(page, "Games", "link")
    press(page, "Change Game", "link")
    page.get_by_label("Key for square: j").press("Space")
    page.keyboard.press("Space")
    expect(page.get_by_label("Key for square: space")).to_have_text("space")
    assert SECRET not in page.content()
    press(page, "Save")
    expect(page.get_by_text("Sends notices")).to_be_visible()
    pad = f"keyboard:pcsx2,cross=z,window={arcade.TITLE}"
    new = (client.home / "games.yaml").read_text()
    assert new == GAMES.replace(pad, f'"{pad.replace("window", "square=space,window")}"')


def test_a_flash_that_is_over_is_pointed_at_by_keyboard(page, client, screen):
    with arcade.Storm().on(screen) as game:
        page.goto(f"{client.address}#/recipes/flash")
        press(page, "Next")
        slider = page.get_by_label("Go back in time")
        eventually(lambda: int(slider.get_attribute("max")) > 6)
        during, game.is_posing = int(slider.get_attribute("max")) - 1, False
        eventually(lambda: int(slider.get_attribute("max")) > during + 4)
        slider.fill(str(during))
        page.locator("canvas").focus()
        for key in ("Enter", *["Shift+ArrowLeft"] * 2, *["ArrowLeft"] * 8, *["ArrowUp"] * 3):
            page.keyboard.press(key)
        press(page, "Use this box")
        expect(page.get_by_text("Not seen now", exact=True)).to_be_visible()
        press(page, "Next")
        press(page, "Save")
        expect(page.get_by_label("How many flashes?")).to_be_visible()
    assert 'colour: "#fafafa", in: [32, 54, 32, 24]' in next(client.home.glob("sequences/react*/*.yaml")).read_text()


def test_a_lap_is_recorded_from_the_page(page, client, screen):
    with arcade.Storm().on(screen):
        page.goto(f"{client.address}#/recipes/route")
        press(page, "Next")
        page.get_by_label("Make a map").uncheck()
        press(page, "Record")
        expect(page.get_by_text(re.compile("^Recording"))).to_be_visible()
        flare.press(screen, "z", seconds=0.5, then=0.2)
        press(page, "Stop")
        press(page, "Next")
        press(page, "Save")
        expect(page.get_by_label("How many laps?")).to_be_visible()
    assert re.search(r"label: lap\n.*cross", next(client.home.glob("sequences/repeat*/*.yaml")).read_text())


def test_quit_asks_first(browser, tmp_path):
    with app.running(tmp_path) as client, opened(browser, client.address) as page:
        press(page, "Quit")
        assert (tmp_path / "app.address").exists()
        page.locator("dialog").get_by_role("button", name="Quit").click()
        expect(page.get_by_role("heading", name="Waypad has quit")).to_be_visible()
        eventually(lambda: not (tmp_path / "app.address").exists())


def test_the_driver_is_offered_only_for_a_virtual_pad_that_lacks_it(page):
    def as_on_windows(route):
        lacks_it = route.request.post_data_json["name"] == "virtual"
        route.fulfill(json=[["", not lacks_it, virtual._NO_VIGEMBUS]])

    page.route("**/api/diagnose", as_on_windows)
    press(page, "Games", "link")
    press(page, "Change Game", "link")
    for pad, count in (("virtual", 1), ("keyboard", 0)):
        page.get_by_label("Press them with").select_option(pad)
        expect(page.get_by_role("link", name="Get the driver")).to_have_count(count)
