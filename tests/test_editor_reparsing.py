"""A tree that is mended after a change of numbers plans just as a fresh one does."""

import random
import re

import pytest

from bot.editor.planview import Planner
from bot.editor.reparsing import Reparser
from tests.helpers import SEQUENCES

AWKWARD = """\
stage: {unit: 100ms, size: [30, 30], rate: 60}   # 2 stages
name: "7"
places: {gate 2: &gate [3, 4], 5: (6, 7), far: [&x 8, *x]}
bodies:
  rock: {at: [9, 9], radius: 1}
start: {x:1,y:2}
steps:
  - [1,
     2]
  - {repeat: 2, steps: [[1, 2], [3.5, 4], *gate, {move: [-1, 0]}, [5, 6]]}
  - ［１，２］
  - {tap: l1, times: 3, for: 2f, label: a1}
  - to: gate 2
  - [[2, 2], [3, 3]]
  - wait: 1:30
"""
TEXTS = {"awkward": AWKWARD, "wide": AWKWARD.replace("  rock", "\u3000rock")}
TEXTS |= {name: (SEQUENCES / f"{name}.yaml").read_text("utf-8") for name in ("tour", "menu-macro")}


@pytest.mark.parametrize("name", TEXTS)
def test_each_change_of_numbers_gives_the_view_of_a_fresh_reading(name):
    rng, path, base = random.Random(name), SEQUENCES / "unsaved.yaml", TEXTS[name]
    planner = Planner(path)
    for number in re.finditer(r"-?[0-9]+(\.[0-9]+)?", base):
        for new in *rng.sample(["0", "2", "-3", "12.25", "007"], 2), number[0]:
            text = base[: number.start()] + new + base[number.end() :]
            assert planner.view(text) == Planner(path).view(text), text


@pytest.mark.parametrize(
    ("after", "kept"),
    [("[[10.5, -2], [3, 4]]", True), ("[[1, 2], [3, 44]]", True), ("[[1, 2], [3, x]]", False), ("[[1, 2]]", False)],
)
def test_the_tree_is_kept_when_only_numbers_change(tmp_path, after, kept):
    reparser = Reparser(tmp_path / "a.yaml")
    first = reparser.parse(reparser.source("steps: [[1, 2], [3, 4]]\n"))
    assert (reparser.parse(reparser.source(f"steps: {after}\n")) is first) == kept
