"""Frames from a real X server, with and without a window manager."""

import contextlib
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.capture.screen import ScreenSource
from bot.errors import SensorError
from tests.helpers import waypad
from tests.rigs.adapter import wait_for
from tests.rigs.desktop import desktop

BLUE, RED = [0x80, 0x40, 0x20], [0, 0, 0xFF]
on_both = pytest.mark.parametrize("screen", ["bare", "openbox"], indirect=True)


@pytest.fixture
def screen(request):
    with desktop(managed=getattr(request, "param", "") == "openbox") as screen:
        yield screen


@contextlib.contextmanager
def opened(text):
    with contextlib.closing(ScreenSource(text)) as source:
        source.open()
        yield source


def fault(source):
    try:
        source.newest()
    except SensorError as error:
        return str(error)
    return ""


def test_the_monitor_and_an_area_show_what_is_drawn_now_on_any_thread(screen):
    game = screen.window("Game")
    with opened("") as whole, opened("１００, 50,30,20") as part, ThreadPoolExecutor(1) as other_thread:
        before = whole.newest()
        game.paint(0xFF0000, (100, 50, 30, 20))
        after = other_thread.submit(whole.newest).result()
        assert part.newest().pixels.tolist() == [[RED] * 30] * 20
    assert (after.pixels.shape, after.number > before.number) == ((480, 640, 3), True)
    assert (before.pixels[50, 100].tolist(), after.pixels[50, 99:101].tolist()) == (BLUE, [BLUE, RED])


@on_both
def test_a_window_gives_just_its_client_area_wherever_it_moves(screen):
    game = screen.window("ドラクエ VIII | 60 fps", (40, 40, 200, 100))
    with opened("ドラクエ viii") as source:
        assert source.newest().pixels.tolist() == [[BLUE] * 200] * 100
        game.move(300, 200)
        game.paint(0xFF0000, (0, 0, 200, 100))
        assert source.newest().pixels.tolist() == [[RED] * 200] * 100


@on_both
def test_each_way_of_losing_a_window_has_its_own_message(screen):
    game = screen.window("Game", (40, 40, 200, 100))
    with opened("Game") as source:
        screen.window("Beside", (300, 40, 100, 100))
        assert not fault(source)
        cover = screen.window("Mail\x1b[2J", (100, 60, 100, 100))
        assert "'Game' is covered by 'Mail?[2J'. Move that aside" in fault(source)
        cover.close()
        wait_for(lambda: not fault(source))
        game.minimise()
        wait_for(lambda: "is minimised" in fault(source))
        with pytest.raises(SensorError, match="is minimised"), opened("Game"):
            pass
        game.show()
        wait_for(lambda: not fault(source))
        game.move(500, 300)
        assert "partly off the screen" in fault(source)
        game.close()
        assert "has been closed. Start the game again." in fault(source)


@on_both
def test_a_title_must_tell_one_window(screen):
    screen.window("Game One", (0, 30, 50, 50))
    screen.window("Game One Settings", (100, 30, 60, 60))
    screen.window("waypad look --sensor screen:Settings", (200, 30, 70, 70), process=os.getppid())
    for title, side in (("game one", 50), ("Settings", 60)):
        with opened(title) as source:
            assert source.newest().pixels.shape == (side, side, 3)
    with pytest.raises(SensorError, match=r"2 windows have 'Game' in their title: .*Give more"), opened("Game"):
        pass
    with pytest.raises(SensorError, match=r"no window has 'Doom'.*'Game One'"), opened("Doom"):
        pass


def test_an_area_off_the_desktop_and_a_server_that_ends_are_named(screen):
    with pytest.raises(SensorError, match="reaches off the desktop, which is 0,0,640,480"), opened("600,0,41,10"):
        pass
    with opened("") as source:
        screen.server.terminate()
        screen.server.wait()
        assert "the screen cannot be read" in fault(source)


def test_doctor_lists_windows_as_plain_text(screen, no_pcsx2):
    screen.window("Game\x1b]0;x\x07\nok")
    out = waypad("doctor").out
    assert "ok  --pad keyboard\n" in out
    assert "ok  --sensor screen\n      the main monitor, 640x480\n" in out
    assert "        Game?]0;x? ok\n" in out
    assert "--sensor camera" in out
