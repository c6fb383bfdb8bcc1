"""From an empty home folder to a shared package, in a real browser and a real game, with no command but `waypad app`.

Flare's pause menu stands for a battle: the test opens it as the game would start one, and only the right key ends it.
"""

import re

import pytest
from PIL import ImageGrab

from tests.rigs import app, flare
from tests.rigs.app import eventually, opened, press
from tests.rigs.browser_plugin import expect

pytestmark = pytest.mark.slow
KEYS = {"up": "w", "down": "s", "left": "a", "right": "d", "cross": "Enter", "circle": "Escape"}
PAUSED = 78, 44, 60, 20  # the word, on the menu


def shows_the_menu():
    red, green, _ = ImageGrab.grab().getpixel((60, 10))[:3]
    return not (red > 100 and red > 2 * green)  # it darkens the health bar


def add_flare(page):
    press(page, "Add a game", "link")
    press(page, "Flare")
    assert page.locator(".thumbnails img").evaluate("picture => picture.naturalWidth") == 320
    for control, key in KEYS.items():
        press(page, re.compile(f"Key for {control}:"))
        page.keyboard.press(key)
        expect(page.get_by_label(f"Key for {control}: {key.lower()}")).to_be_visible()


def try_the_menu_button(page):
    press(page, "Try circle")
    expect(page.get_by_text("Waypad pressed circle")).to_be_visible()
    eventually(shows_the_menu)


def point_at_the_menu(page):
    press(page, "New from a recipe", "link")
    press(page, re.compile("Pace and fight"), "link")
    press(page, "Next")
    page.wait_for_function("() => document.querySelector('[type=range]')?.max > 3")
    canvas = page.locator("canvas").bounding_box()
    scale = min(canvas["width"] / 640, canvas["height"] / 480)
    left, top = canvas["x"] + (canvas["width"] - 640 * scale) / 2, canvas["y"] + (canvas["height"] - 480 * scale) / 2
    x, y, width, height = PAUSED
    page.mouse.move(left + x * scale, top + y * scale)
    page.mouse.down()
    page.mouse.move(left + (x + width) * scale, top + (y + height) * scale, steps=3)
    page.mouse.up()


def prove_and_save(page, screen):
    press(page, "Use this box")
    expect(page.get_by_text("Seen now", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    flare.press(screen, "Escape")
    expect(page.get_by_text("Not seen now", exact=True)).to_be_visible()
    press(page, "Next")
    press(page, "Save")


def set_the_form(page, battles):
    page.get_by_label("How many battles?").fill(str(battles))
    page.get_by_label("For how many seconds each way?").fill("0.3")
    page.get_by_label("Which button fights?").select_option(label="circle (key escape)")


def win_a_battle(page, screen):
    expect(page.get_by_text(re.compile(r"Line \d+: hold"))).to_be_visible()
    flare.press(screen, "Escape")


def figure(page, name):
    return page.locator(f"dt:text-is('{name}') + dd")


def test_the_whole_journey(browser, tmp_path):
    with flare.in_town(tmp_path) as screen:
        with app.running(tmp_path / "mine") as client:
            with opened(browser, client.address) as page:
                add_flare(page)
                try_the_menu_button(page)
                press(page, "Save")
                point_at_the_menu(page)
                prove_and_save(page, screen)
                set_the_form(page, 50)
                press(page, "Start")
                win_a_battle(page, screen)
                expect(figure(page, "battles")).to_have_text("1")
                assert not shows_the_menu()

            with opened(browser, client.address) as page:  # it has gone on meanwhile, and is found again
                expect(page.get_by_alt_text("The game")).to_be_visible()
                win_a_battle(page, screen)
                expect(figure(page, "battles")).to_have_text("2")
                expect(figure(page, "Laps an hour")).to_be_visible()
                press(page, "Pause")
                expect(page.get_by_text("Paused, with everything released.")).to_be_visible()
                press(page, "Stop")
                expect(page.get_by_role("heading", name="The run was stopped.")).to_be_visible()
                assert screen.keys_down() == set()

                press(page, "Past runs", "link")
                expect(page.get_by_text(re.compile("Flare · .* · battles 2"))).to_be_visible()
                with page.expect_popup() as report:
                    press(page, "Report", "link")
                expect(report.value.get_by_text("The run was stopped.").first).to_be_visible()

                press(page, "Sequences", "link")
                press(page, re.compile("^Pace and fight in Flare"), "link")
                expect(page.get_by_label("How many battles?")).to_have_value("50")
                with page.expect_popup() as editor:
                    press(page, "Edit")
                expect(editor.value.locator(".cm-content")).to_contain_text("Pace and fight in Flare")
                press(page, "Pack to share")
                with page.expect_download() as download:
                    press(page, re.compile("Download"), "link")
                download.value.save_as(package := tmp_path / download.value.suggested_filename)

        with app.running(tmp_path / "theirs") as client, opened(browser, client.address) as page:
            add_flare(page)
            press(page, "Save")
            expect(page.get_by_text("No sequence yet")).to_be_visible()
            page.locator("[type=file]").set_input_files(package)
            set_the_form(page, 1)
            press(page, "Start")
            win_a_battle(page, screen)
            expect(page.get_by_role("heading", name="The run is done. Battles fought: 1")).to_be_visible()
            assert not shows_the_menu()
