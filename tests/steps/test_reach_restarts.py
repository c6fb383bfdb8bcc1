"""When `reach` asks for a restart. The readings are handed straight to the planner, so no game is started."""

from dataclasses import replace

import pytest

import bot
from bot.planner.plan import Plan
from bot.planner.readings import Reading
from bot.planner.records import StepFailure
from tests.helpers import write
from tests.steps.test_reach import steps

FLAGS = frozenset({"is_title", "is_bag", "is_map", "is_field"})


def restarts_in(folder, text, *lives):
    """Return the times of the restarts. Each life tells the screen from its own age, or None once the game is gone."""
    restarts = []

    def read(request):
        restarts.extend([request.at_ms] * bool(request.order))
        screen = lives[len(restarts)](request.at_ms - max(restarts, default=0))
        if screen is None:
            return Reading({}, FLAGS, request.at_ms, request.at_ms, game_failure="the game has closed.")
        return Reading({flag: flag == f"is_{screen}" for flag in FLAGS}, frozenset(), request.at_ms, request.at_ms)

    list(Plan(replace(bot.load(write(folder, text)), can_restart=True), sensed=True, recorded=read))
    return restarts


def slow_start(ms):
    return "logo" if ms < 45_000 else "field"


def test_it_restarts_when_lost_for_good_and_bears_with_the_logos(tmp_path):
    text = steps("reach: field", "wait: 2s", "reach: field")
    [at_ms] = restarts_in(tmp_path, text, lambda ms: "field" if ms < 1000 else "error", slow_start)
    assert at_ms == pytest.approx(21_000, abs=500)


def test_it_bears_with_the_logos_of_a_game_that_the_run_or_a_step_has_started(tmp_path):
    text = steps("reach: field", "restart: game", "reach: field")
    assert len(restarts_in(tmp_path, text, slow_start, slow_start)) == 1


@pytest.mark.parametrize("step", ["reach: field", "{try: [wait: 1min], else: [reach: field]}"])
def test_it_restarts_at_once_when_the_game_goes_even_in_a_move(tmp_path, step):
    [at_ms] = restarts_in(tmp_path, steps(step, "tap: cross"), lambda ms: "title" if ms < 300 else None, slow_start)
    assert at_ms < 1000


@pytest.mark.parametrize(("screen", "reason"), [("error", "no screen is met"), (None, "has closed")])
def test_it_restarts_only_once(tmp_path, screen, reason):
    with pytest.raises(StepFailure, match=reason):
        restarts_in(tmp_path, steps("reach: field"), *[lambda ms: screen if ms else "error"] * 2)
