"""The port of CCalcPosition, and the planner's agreement with it."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bot
from bot import Button
from tests.helpers import write

ROOT2 = math.sqrt(2)
points = st.tuples(st.integers(-500, 500), st.integers(-500, 500))


def test_the_worked_example():
    times = bot.CalcPosition(4, 10, unit_ms=100).calc_next_time(8, 2)
    assert (times.lr, times.ud) == (Button.RIGHT, Button.DOWN)
    assert (times.lr_ms, times.ud_ms) == pytest.approx((565.685, 965.685), abs=0.0005)


@pytest.mark.parametrize(
    ("target", "lr", "lr_ms", "ud", "ud_ms"),
    [
        ((0, 0), "left", 0, "down", 0),
        ((3, 0), "right", 30, "down", 0),
        ((-3, 0), "left", 30, "down", 0),
        ((0, 3), "left", 0, "up", 30),
        ((0, -3), "left", 0, "down", 30),
        ((2, 2), "right", 20 * ROOT2, "up", 20 * ROOT2),
        ((-5, 2), "left", 20 * ROOT2 + 30, "up", 20 * ROOT2),
        ((-1, -4), "left", 10 * ROOT2, "down", 10 * ROOT2 + 30),
        ((0.5, -0.25), "right", 2.5 * ROOT2 + 2.5, "down", 2.5 * ROOT2),
    ],
)
def test_each_way_from_the_origin(target, lr, lr_ms, ud, ud_ms):
    times = bot.CalcPosition(0, 0, unit_ms=10).calc_next_time(*target)
    assert (times.lr, times.ud) == (lr, ud)
    assert (times.lr_ms, times.ud_ms) == pytest.approx((lr_ms, ud_ms))


def test_it_remembers_where_it_went():
    calc = bot.CalcPosition(4, 10, unit_ms=100)
    calc.calc_next_time(8, 2)
    times = calc.calc_next_time(8, 5)
    assert (times.lr_ms, times.ud, times.ud_ms) == (0, Button.UP, 300)


@given(points, points, st.integers(1, 1000))
def test_the_presses_lead_to_the_target(start, end, unit):
    times = bot.CalcPosition(*start, unit_ms=unit).calc_next_time(*end)
    both = min(times.lr_ms, times.ud_ms)
    dx = (both / ROOT2 + times.lr_ms - both) / unit * (1 if times.lr == "right" else -1)
    dy = (both / ROOT2 + times.ud_ms - both) / unit * (1 if times.ud == "up" else -1)
    assert (start[0] + dx, start[1] + dy) == pytest.approx(end, abs=1e-9)


@pytest.mark.parametrize("arguments", [(0, 0, 0), (0, 0, -1), (0, 0, math.inf), (0, 0, math.nan), (math.nan, 0, 1)])
def test_nonsense_is_refused(arguments):
    with pytest.raises(ValueError, match=r"unit_ms|no point"):
        bot.CalcPosition(*arguments)


def test_a_refused_target_is_not_remembered():
    calc = bot.CalcPosition(1, 1, unit_ms=100)
    with pytest.raises(ValueError, match="no point"):
        calc.calc_next_time(5, math.inf)
    assert calc.calc_next_time(2, 1).lr_ms == 100


def test_the_planner_presses_the_same_times(tmp_path):
    rng = random.Random(1)
    route = [[rng.randint(0, 6), rng.randint(0, 6)] for _ in range(300)]
    path = write(tmp_path, "stage: {unit: 93ms}\nsteps:\n" + "".join(f"- {point}\n" for point in route))
    pressed = [{} for _ in route]
    for hold in bot.plan(bot.load(path)):
        for button in hold.state.buttons:
            pressed[hold.line - 3][button] = pressed[hold.line - 3].get(button, 0) + hold.ms
    calc = bot.CalcPosition(0, 0, unit_ms=93)
    for point, leg in zip(route, pressed, strict=True):
        times = calc.calc_next_time(*point)
        both = (times.lr, times.lr_ms), (times.ud, times.ud_ms)
        assert leg == pytest.approx({button: ms for button, ms in both if ms})
