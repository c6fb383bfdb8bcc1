"""No value is wrong on pictures that fool a correlation, and next to none is needlessly unknown."""

import json
from collections import Counter

import numpy as np
import pytest

from bot.vision.images import Pyramid, grey
from bot.vision.pictures import Picture
from tests.helpers import CASES, waypad
from tests.vision import near_misses
from tests.vision.near_misses import KINDS, sprite_on_other_ground, verdicts
from tests.vision.scenes import small_card

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("through", [None, small_card], ids=["clean", "card"])
@pytest.mark.parametrize("kind", KINDS)
def test_drawn_pictures(kind, through, tmp_path):
    found = [
        (seed, index, *each)
        for seed in range(1000, 1005)
        for index, each in enumerate(verdicts(kind(np.random.default_rng(seed)), tmp_path, through))
    ]
    misses, counts = [each for each in found if each[2] != "right"], Counter(each[2] for each in found)
    assert not counts["wrong"], misses
    assert counts["unknown"] <= len(found) / 100, misses


@pytest.mark.parametrize("through", [None, small_card], ids=["clean", "card"])
@pytest.mark.parametrize(
    ("kind", "seed"),
    [
        *(("bar_under_text", seed) for seed in (43, 49, 56, 80)),
        *(("washed_out_bar", seed) for seed in (112, 3003, 3018, 3038, 3111)),
        ("see_through_text", 1008),
    ],
)
def test_drawn_pictures_that_once_went_wrong(kind, seed, through, tmp_path):
    case = getattr(near_misses, kind)(np.random.default_rng(seed))
    assert not [result for verdict, result in verdicts(case, tmp_path, through) if verdict == "wrong"]


def test_a_sprite_that_was_cut_with_its_ground_is_nearly_always_found_on_other_ground(tmp_path):
    cases = [sprite_on_other_ground(np.random.default_rng(seed)) for seed in range(1000, 1010)]
    assert [verdict for case in cases for verdict, _ in verdicts(case, tmp_path)].count("right") >= 38  # of 40


@pytest.mark.parametrize("folder", sorted((CASES / "seeing").iterdir()), ids=lambda folder: folder.name)
def test_pictures_that_once_went_wrong(folder):
    outcome = waypad("look", folder / "case.yaml", "--sensor", f"video:{folder / 'frames'}", "--json")
    frames = json.loads((folder / "truth.json").read_text())["frames"]
    for frame, line in zip(frames, outcome.out.splitlines(), strict=True):
        for name, answer in frame["values"].items():
            value = json.loads(line)[name]
            if value is not None or not answer["unknown_ok"]:
                assert value == pytest.approx(answer["right"], abs=answer["within"] + 1e-9), (name, frame["note"])


@pytest.mark.parametrize(("gain", "lift", "saturation", "matches"), [(0.85, 24, 0.82, True), (0.7, 0, 1, False)])
def test_a_vivid_picture_may_be_washed_out_but_not_faded(gain, lift, saturation, matches):
    frame = np.zeros((60, 90, 3), np.uint8)
    frame[15:30, 15:70:2, 0] = frame[15:30, 30:50, 0] = 240
    pale = frame * saturation + grey(frame)[..., None] * (1 - saturation)
    picture, seen = Picture(frame[10:50, 10:80].copy()), Pyramid((pale * gain + lift).astype(np.uint8))
    assert (picture.find(seen, picture.around(10, 10), 0.8).score >= 0.8) == matches
