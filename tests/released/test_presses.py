"""A file that a release planned gives the same presses today. presses.json was recorded from commit b308f80."""

import json
from pathlib import Path

import pytest

from tests.released.record import EXAMPLES, SEEDS, presses

RELEASED = json.loads(Path(__file__).with_name("presses.json").read_text())


@pytest.mark.parametrize("case", [*EXAMPLES, *SEEDS])
def test_the_presses_are_those_of_the_release(case, tmp_path, own_plugins):
    assert presses(case, tmp_path) == RELEASED[str(case)]


def test_most_cases_get_as_far_as_pressing_something():
    assert sum(" 0 changes" not in recorded for recorded in RELEASED.values()) > 0.8 * len(RELEASED)
