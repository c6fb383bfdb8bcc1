import hashlib
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from bot.gamepad import Direction
from bot.geometry.turning import check_lr

ORIGINAL = json.loads((Path(__file__).parents[1] / "vectors/steering.json").read_text(encoding="utf-8"))["headings"]
BYTE = range(-128, 128)
NEAR = range(-3, 4)
offsets = st.integers() | st.floats(allow_nan=False, allow_infinity=False)


def letter(*args, **options):
    return "LAR"[check_lr(*args, **options) + 1]


@pytest.mark.parametrize("heading", range(8))
def test_wrap_gives_the_z80s_answer_on_every_input(heading):
    letters = "".join(letter(heading, dx, dy, wrap=True) for dx in BYTE for dy in BYTE)
    assert hashlib.sha256(letters.encode()).hexdigest() == ORIGINAL[heading]["sha256"]


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("direction", Direction)
def test_near_targets_by_direction(direction, wrap):
    (original,) = (entry for entry in ORIGINAL if entry["name"] == direction)
    assert ["".join(letter(direction, dx, dy, wrap) for dx in NEAR) for dy in NEAR] == original["near"]


@given(offsets, offsets)
@example(100, -100)
@example(1.7e308, 1.7e308)
@example(5e-324, 0)
@example(2**53 + 1, 2.0**53)
@example(10**400, -0.5)
def test_true_geometry_at_any_distance(dx, dy):
    for direction in Direction if dx or dy else ():
        x, y = direction.x, -direction.y
        cross, dot = x * Fraction(dy) - y * Fraction(dx), x * Fraction(dx) + y * Fraction(dy)
        assert letter(direction, dx, dy) == ("L" if cross < 0 else "A" if cross == 0 and dot > 0 else "R")


@given(st.sampled_from(Direction), offsets.map(abs).filter(bool))
def test_ahead_and_directly_behind_at_any_distance(direction, distance):
    dx, dy = direction.x * distance, -direction.y * distance
    assert (letter(direction, dx, dy), letter(direction, -dx, -dy)) == ("A", "R")


@given(st.integers(0, 7), st.integers(-128, 127), st.integers(-128, 127), st.integers(), st.integers())
def test_wrap_keeps_only_the_low_byte(heading, dx, dy, high_x, high_y):
    assert check_lr(heading, dx + 256 * high_x, dy + 256 * high_y, wrap=True) == check_lr(heading, dx, dy, wrap=True)


def test_wrap_takes_whole_floats_and_refuses_fractions():
    assert check_lr(0, 0.0, 200.0, wrap=True) == -1
    with pytest.raises(ValueError, match="whole numbers"):
        check_lr(0, 0.5, 1, wrap=True)


def test_numpy_bytes_do_not_wrap_unasked():
    assert check_lr(np.int8(0), np.int8(0), np.int8(-128)) == -1


@pytest.mark.parametrize("heading", [-1, 8, 1.0, True, "north", None, [0]])
def test_bad_heading(heading):
    with pytest.raises(ValueError, match="heading must be"):
        check_lr(heading, 1, 1)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf, "1", None, 1j])
def test_bad_offset(bad, wrap):
    for dx, dy in ((bad, 1), (1, bad)):
        with pytest.raises(ValueError, match="finite numbers"):
            check_lr(0, dx, dy, wrap)
