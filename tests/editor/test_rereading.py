"""What is mended after a change of numbers plans just as a fresh one does."""

import random
import re

import pytest

from bot.editor.planview import Planner
from bot.editor.rereading import Rereader
from tests.helpers import SEQUENCES, write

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
FAULTLESS = """\
stage: {unit: 100ms, size: [30, 30], rate: 60}
places: {gate: [3, 4]}
routines:
  r:
    - [5, 5]
    - move: [1, 1]
steps:
  - [1, 2]
  - move: [1, 0]
  - {to: [2, 2], speed: 2, during: [wait: 1f]}
  - speed: 2
    to: [4, 4]
  - To: [6, 6]
    speed: 3
  - {x: 1, y: 1}
  - {repeat: 2, steps: [[7, 7]]}
  - do: r
  - {warp: [1, 1], stage: {unit: 1s, size: [9, 9]}}
  - to: gate
"""
TEXTS = {"faultless": FAULTLESS, "aliased": FAULTLESS.replace("- [5, 5]", "- &a [5, 5]") + "start: *a\n"}
TEXTS |= {"awkward": AWKWARD, "wide": AWKWARD.replace("  rock", "\u3000rock")}
TEXTS |= {name: (SEQUENCES / f"{name}.yaml").read_text("utf-8") for name in ("tour", "menu-macro")}


@pytest.mark.parametrize("name", TEXTS)
def test_each_change_of_numbers_gives_the_view_of_a_fresh_reading(name):
    rng, path, base = random.Random(name), SEQUENCES / "unsaved.yaml", TEXTS[name]
    planner = Planner(path)
    for number in re.finditer(r"-?[0-9]+(\.[0-9]+)?", base):
        for new in *rng.sample(["0", "2", "-3", "12.25", "007", "9" * 12], 3), number[0]:
            text = base[: number.start()] + new + base[number.end() :]
            assert planner.view(text) == Planner(path).view(text), text


@pytest.mark.parametrize(
    ("before", "after", "same_tree", "same_sequence"),
    [
        ("[1, 2]", "[10.5, -2]", True, True),
        ("{to: [1, 2], speed: 2}", "{to: [1, 22], speed: 2}", True, True),
        ("{to: [1, 2], speed: 2}", "{to: [1, 2], speed: 3}", True, False),
        ("[1, 2]", "[1, 1/2]", False, False),
    ],
)
def test_as_much_is_kept_as_can_be(tmp_path, before, after, same_tree, same_sequence):
    rereader = Rereader(tmp_path / "a.yaml")
    first, second = (rereader.read(f"steps:\n- {step}\n")[0] for step in (before, after))
    assert (first.source is second.source, first is second) == (same_tree, same_sequence)


def test_a_stage_file_that_changes_in_a_drag_is_read_again(tmp_path):
    planner, lengths = Planner(tmp_path / "a.yaml"), []
    for x, unit in (1, "1s"), (2, "10s"):
        write(tmp_path, f"unit: {unit}", "field.yaml")
        lengths.append(planner.view(f"stage: field.yaml\nsteps:\n- [{x}, 0]")[0]["plan"]["duration_ms"])
    assert lengths == [1000, 20_000]
