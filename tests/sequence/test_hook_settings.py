"""A hook's `Settings` model: what its constructor gets, and the faults that it finds."""

import pytest
from pydantic import BaseModel, Field

import bot
from tests.helpers import plan_json, timeline, waypad, write

pytestmark = pytest.mark.usefixtures("own_plugins")


@pytest.fixture
def typed():
    built = []

    @bot.hook("typed")
    class Hook:
        class Settings(BaseModel):
            every: bot.Duration
            then: bot.Steps = Field([])
            with_: bot.BodyNames = Field([])
            count: int = Field(1, gt=0)

        def __init__(self, **settings):
            built.append(settings)
            self.steps = settings["then"]

        def decide(self, view):
            return bot.Do(self.steps) if view.time_ms == 0 else None

    return built


def test_settings_give_milliseconds_names_steps_and_defaults(tmp_path, typed):
    text = """
        stage: {unit: 100ms, rate: 50}
        bodies: {coin: {at: [9, 9], radius: 1}}
        hooks: [typed: {every: 3f, with: coin, then: [{hold: x, for: 1f}]}]
        steps: [wait: 2f]
    """
    plan = plan_json(write(tmp_path, text))
    assert (typed[0]["every"], typed[0]["with_"], typed[0]["count"]) == (60, ["coin"], 1)
    assert timeline(plan, "frames") == [("cross", 1), ("", 1)]


def test_faults_in_settings_have_line_numbers(tmp_path, typed):
    text = """
        hooks:
          - typed:
              every: 100
              then:
                - tap: corss
          - typed:
              every: 1s
              count: 0
          - typed:
              every: 1s
              with: nobody
          - typed: {evry: 1s}
          - typed
          - tyepd
        steps: []
    """
    outcome = waypad("check", write(tmp_path, text))
    expected = {
        3: "no unit",
        5: "'cross'",
        8: "greater than 0",
        11: "nobody",
        12: "'every'",
        13: "`every`",
        14: "'typed'",
    }
    assert (outcome.status, [line for line, _, _ in outcome.faults()]) == (2, list(expected))
    assert all(expected[line] in message for line, _, message in outcome.faults()), outcome.err


def test_a_hook_that_is_a_dict_takes_any_settings(tmp_path):
    @bot.hook("table")
    class Table(dict):
        def decide(self, view):
            return bot.Steer(self["way"])

    plan = plan_json(write(tmp_path, "stage: {unit: 1s}\nhooks: [table: {way: up}]\nsteps: [wait: 1s]"))
    assert plan["end"] == [0, 1]
