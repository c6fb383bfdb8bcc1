"""What every pad must do, judged by what the far side sees. The rigs are in tests/rigs/pads.py."""

import pkgutil

import pytest

import bot.pads
from bot.gamepad import NEUTRAL, Button, Direction, PadState
from tests.rigs.pads import RIGS

BUSY = PadState(frozenset(Button) - {Button.DOWN, Button.LEFT, Button.HOME}, left=(-1, 0.5), right=(0.25, -1))


@pytest.fixture(params=RIGS)
def rig(request):
    with request.param() as rig:
        call(rig.pad, "open")
        yield rig
        call(rig.pad, "close")


def call(pad, optional_method):
    if hasattr(pad, optional_method):
        getattr(pad, optional_method)()


def assert_shows(rig, state):
    seen = rig.seen()
    assert seen is not None, "the far side sees no pad"
    assert seen.buttons == state.buttons
    assert (*seen.left, *seen.right) == pytest.approx((*state.left, *state.right), abs=rig.stick_error)


def assert_arrive(rig, *states):
    for state in states:
        rig.pad.send(state)
        assert_shows(rig, state)


def test_every_built_in_pad_has_a_rig():
    pads = {module.name for module in pkgutil.iter_modules(bot.pads.__path__)}
    assert {rig.id.partition(":")[0] for rig in RIGS} == pads


def test_an_open_pad_starts_neutral(rig):
    assert_shows(rig, NEUTRAL)


def test_each_button_goes_down_alone_and_comes_up(rig):
    for state in (PadState(frozenset({button})) for button in Button):
        if rig.has_home or Button.HOME not in state.buttons:
            assert_arrive(rig, state, NEUTRAL)
        else:
            assert "has no home button" in rig.pad.cannot_show(state)


def test_each_direction_follows_each_other(rig):
    for before in Direction:
        for after in Direction:
            assert_arrive(rig, PadState(before.buttons), PadState(after.buttons))


def test_each_stick_tilts_every_way_and_centres(rig):
    for tilt in [(way.x * reach, way.y * reach) for way in Direction for reach in (1, 0.4)]:
        assert_arrive(rig, PadState(left=tilt), PadState(right=tilt), NEUTRAL)


def test_a_state_replaces_the_whole_of_the_last(rig):
    assert_arrive(rig, BUSY, BUSY, PadState(frozenset({Button.CROSS, Button.DOWN}), right=(1, 0)), NEUTRAL)


def test_a_pad_closes_twice_and_opens_again(rig):
    assert_arrive(rig, BUSY, NEUTRAL)
    call(rig.pad, "close")
    call(rig.pad, "close")
    if rig.seen() is not None:
        assert_shows(rig, NEUTRAL)
    call(rig.pad, "open")
    assert_shows(rig, NEUTRAL)
    assert_arrive(rig, BUSY, NEUTRAL)
