"""The keyboard pad and the screen sensor on Windows's own calls, judged by what real windows are sent and show."""

import contextlib

import pytest

from bot.capture.screen import ScreenSource
from bot.desktop.finding import connect
from bot.desktop.keys import KEYS
from bot.errors import SensorError
from tests.rigs.adapter import wait_for
from tests.rigs.playing import Playing
from tests.rigs.windows_game import Game

TITLE = "ゲーム"
ENDLESS = "steps: [press: [cross, right], wait: 10min]"
HELD, LET_GO = {"+k", "+right"}, {"-k", "-right"}


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def game(stack, tmp_path):
    return Game(stack, tmp_path, TITLE)


@pytest.fixture
def play(stack, tmp_path, game):
    return lambda text, *options: Playing(stack, tmp_path, text, "--pad", f"keyboard:pcsx2,window={TITLE}", *options)


def test_every_named_key_is_a_key_of_its_own(game):
    with contextlib.closing(connect("keyboard")) as keys:
        for count, key in enumerate(KEYS, 1):
            keys.press([], [key])
            assert key in keys.keys_down() or key == "rshift"  # Wine notes that as the left one, though SDL does not
            keys.press([key], [])
            wait_for(lambda count=count: len(game.events) >= 2 * count)
        assert keys.keys_down() == []
    names = [event[1:] for event in game.events[::2]]
    assert game.events == [sign + name for name in names for sign in "+-"]
    assert len(set(names)) == len(KEYS), names


def test_taps_reach_the_game_in_order(game, play):
    play("steps: [{tap: cross, times: 2}, tap: up, tap: start]").finish()
    wait_for(lambda: "-return" in game.events)
    assert game.events == ["+k", "-k", "+k", "-k", "+up", "-up", "+return", "-return"]


def test_it_pauses_without_the_focus_resumes_with_it_and_lets_go_when_killed(stack, tmp_path, game, play):
    playing = play(ENDLESS)
    with contextlib.closing(connect("keyboard")) as keys:
        playing.until(lambda: set(game.events) == HELD)
        other = Game(stack, tmp_path, "Letter", (300, 40, 100, 100))
        playing.until_it_says("lacks the focus")
        wait_for(lambda: not keys.keys_down())
        before = len(game.events)
        game.take_focus()
        playing.until(lambda: set(game.events[before:]) >= HELD)
        playing.process.kill()
        wait_for(lambda: set(game.events[-2:]) == LET_GO and not keys.keys_down())
    assert not HELD & set(other.events)


def test_f12_stops_it(game, play):
    playing = play(ENDLESS)
    with contextlib.closing(connect("keyboard")) as keys:
        playing.until(lambda: set(game.events) == HELD)
        keys.press([], ["f12"])
        try:
            wait_for(lambda: playing.process.poll() is not None)
        finally:
            keys.press(["f12"], [])
        assert (playing.process.returncode, keys.keys_down()) == (130, [])


def test_a_run_sees_what_its_keys_do(game, play):
    stage = "stage: {screen: {size: [200, 100], values: {red: {colour: ff0000, in: [0, 0, 200, 100]}}}}"
    steps = "steps: [until: red < 0.1, press: cross, until: red > 0.9, release: all, until: red < 0.1]"
    play(f"{stage}\n{steps}", "--sensor", f"screen:{TITLE}").finish()
    assert game.events == ["+k", "-k"]


def test_a_window_gives_its_client_area_until_it_is_covered_minimised_or_closed(stack, tmp_path, game):
    source = stack.enter_context(contextlib.closing(ScreenSource(TITLE)))
    source.open()

    def seen():
        try:
            return source.newest().pixels.tolist()
        except SensorError as error:
            return str(error)

    blue = [[[0xFF, 0, 0]] * 200] * 100
    wait_for(lambda: seen() == blue)
    cover = Game(stack, tmp_path, "Mail", (100, 60, 100, 100))
    wait_for(lambda: "is covered by 'Mail'" in seen())
    cover.close()
    wait_for(lambda: seen() == blue)
    game.minimise()
    wait_for(lambda: "is minimised" in seen())
    game.close()
    wait_for(lambda: "has been closed" in seen())
