"""These read one of SDL's own virtual pads, through the real SDL."""

import contextlib
import warnings

import pytest

import bot
from bot.recording.controller import Controller
from tests.helpers import NEUTRAL
from tests.recording.person import state

CROSS, GUIDE, UP, L2 = 0, 5, 11, 4


class Hands:
    def __init__(self, sdl):
        self.sdl, self.index = sdl, sdl.SDL_JoystickAttachVirtual(sdl.SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15, 0)
        self._stick = sdl.SDL_JoystickOpen(self.index)
        for trigger in (4, 5):
            self.move(trigger, -1)

    def press(self, button, is_down):
        self.sdl.SDL_JoystickSetVirtualButton(self._stick, button, is_down)
        self.sdl.SDL_JoystickUpdate()

    def move(self, axis, tilt):
        self.sdl.SDL_JoystickSetVirtualAxis(self._stick, axis, round(tilt * 32767))
        self.sdl.SDL_JoystickUpdate()


@pytest.fixture
def hands():
    with warnings.catch_warnings(action="ignore"):
        sdl = pytest.importorskip("sdl2")
    sdl.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")
    with contextlib.ExitStack() as stack:
        assert sdl.SDL_Init(sdl.SDL_INIT_GAMECONTROLLER) == 0
        stack.callback(sdl.SDL_Quit)
        yield Hands(sdl)


def test_presses_between_two_polls_are_all_given(hands):
    pad = Controller(hands.sdl, hands.index)
    for button, is_down in [(CROSS, 1), (UP, 1), (GUIDE, 1), (CROSS, 0), (CROSS, 1)]:
        hands.press(button, is_down)
    assert pad.poll() == [state("cross up home"), state("up home"), state("cross up home")]


def test_a_trembling_trigger_is_one_press(hands):
    pad, seen = Controller(hands.sdl, hands.index), []
    for pull in (0.1, 0.28, 0.32, 0.27, 0.33, 0.1):
        hands.move(L2, 2 * pull - 1)
        seen += [bool(each.buttons) for each in pad.poll()]
    assert seen == [False, False, True, True, True, False]


def test_a_stick_that_rests_off_centre_shows_from_the_start(hands):
    hands.move(1, 0.25)
    assert Controller(hands.sdl, hands.index).poll()[-1].left == pytest.approx((0, -0.25), abs=0.001)


def test_a_press_just_before_the_pad_is_unplugged_is_still_given(hands):
    pad = Controller(hands.sdl, hands.index)
    hands.press(CROSS, 1)
    hands.sdl.SDL_JoystickDetachVirtual(hands.index)
    assert pad.poll() == [state("cross"), NEUTRAL]
    with pytest.raises(bot.PadError, match="was unplugged"):
        pad.poll()
