import itertools
import json
import subprocess
import sys
import tracemalloc
from math import inf, nan
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.geometry import sphere_grid, sphere_sets
from bot.geometry.sphere_sets import SphereSet, touching_pairs
from bot.geometry.spheres import spheres_touch

pytestmark = pytest.mark.filterwarnings("error")

CASES = json.loads((Path(__file__).parents[1] / "vectors/spheres.json").read_text(encoding="utf-8"))["cases"]
AWKWARD = [
    0.0,
    -0.0,
    0.5,
    1,
    -1,
    2,
    1e-45,
    2e-23,
    1e-19,
    2**24 + 1,
    1e18,
    1e19,
    2e19,
    3e38,
    -3e38,
    1e39,
    inf,
    -inf,
    nan,
]
numbers = st.sampled_from(AWKWARD) | st.integers(-3, 3) | st.floats(width=32) | st.floats()
spheres = st.tuples(numbers, numbers, numbers, numbers)


def float32_model(rows):
    """Whether each sphere touches each other, by the processor's own float32 arithmetic."""
    with np.errstate(all="ignore"):
        x, y, z, radius = np.array(rows, np.float64).astype(np.float32).T
        dx, dy, dz, reach = x[:, None] - x, y[:, None] - y, z[:, None] - z, radius[:, None] + radius
        return ~((dx * dx + dy * dy) + dz * dz > reach * reach)


def always_a_grid():
    return mock.patch.object(sphere_sets, "_FEW", 0)


def assert_agrees(rows):
    model = float32_model(rows)
    expected = np.argwhere(np.triu(model, 1))
    with np.errstate(all="raise"):
        assert np.array_equal(touching_pairs(rows), expected)
        with always_a_grid():
            assert np.array_equal(touching_pairs(rows), expected)
        many = SphereSet(rows)
        for i in range(0, len(rows), 7):
            assert np.array_equal(many.touching(rows[i]), np.flatnonzero(model[i]))


def test_the_processors_answers():
    for a, b, touching in CASES:
        assert spheres_touch(a, b) is spheres_touch(b, a) is touching
        assert len(SphereSet([a]).touching(b)) == len(touching_pairs([a, b])) == touching
    assert_agrees([sphere for a, b, _ in CASES for sphere in (a, b)])


@pytest.mark.parametrize(
    ("a", "b", "touching"),
    [
        pytest.param((0, 0, 0, 2), (3, 4, 0, 3), True, id="exact contact"),
        pytest.param((0, 0, 0, 1), (2 + 2**-22, 0, 0, 1), False, id="one float32 further"),
        pytest.param((0, 0, 0, 1), (2 + 2**-24, 0, 0, 1), True, id="input is rounded"),
        pytest.param((-1e-9, 0, 0, 1), (2, 0, 0, 1), True, id="difference is rounded"),
        pytest.param((0, 0, 0, -1), (2, 0, 0, -1), True, id="negative radii"),
        pytest.param((0, 0, 0, -1), (1, 0, 0, 1), False, id="radii cancel"),
        pytest.param((-1e-23, 0, 0, 0), (1e-23, 0, 0, 0), True, id="distance underflows"),
        pytest.param((0, 0, 0, 1), (1e30, 0, 0, 1), False, id="distance overflows"),
        pytest.param((0, 0, 0, 1e19), (1e30, 0, 0, 1e19), True, id="both sides overflow"),
        pytest.param((1e39, 0, 0, 0), (1e40, 9, 0, 0), True, id="infinity less infinity"),
        pytest.param((inf, 0, 0, 1), (-inf, 0, 0, 1), False, id="opposite infinities"),
        pytest.param((nan, 0, 0, 0), (9, 9, 9, 0), True, id="NaN centre"),
        pytest.param((0, 0, 0, nan), (9, 9, 9, 0), True, id="NaN radius"),
        pytest.param((2**60 + 2**36 + 1, 0, 0, 0), (2**60, 0, 0, 0), True, id="integers round through float64"),
    ],
)
def test_edges_of_float32(a, b, touching):
    assert spheres_touch(a, b) is touching
    assert_agrees([a, b])


@given(st.lists(spheres, min_size=1, max_size=12))
def test_any_numbers(rows):
    assert [[spheres_touch(a, b) for b in rows] for a in rows] == float32_model(rows).tolist()
    assert_agrees(rows)


@pytest.mark.parametrize("scale", [1e-44, 1e-23, 1e-19, 0.1, 1, 1e17, 1e19, 1e37])
@pytest.mark.parametrize("axes", [(1, 1, 1), (1, 1, 0), (0, 1, 1), (0, 1, 0), (0, 0, 0)], ids=str)
def test_fields_at_every_scale(scale, axes):
    random = np.random.default_rng(1)
    scattered = random.uniform((-8, -8, -8, -1), (8, 8, 8, 1), (300, 4))
    in_contact = np.column_stack([random.integers(-4, 4, (300, 3)), np.full(300, 0.5)])
    all_sizes = scattered * np.column_stack([np.ones((300, 3)), 10 ** random.uniform(-4, 2, 300)])
    far_away = in_contact + random.choice([0, 2**23, -1e30], (300, 1)) * (1, 1, 1, 0)
    spoilt = np.where(random.random((300, 4)) < 0.05, random.choice(AWKWARD, (300, 4)), scattered)
    for rows in (scattered, in_contact, all_sizes, far_away, spoilt):
        assert_agrees(np.where((*axes, 1), rows * scale, 0))


def test_small_batches_and_merged_cells():
    rows = np.random.default_rng(2).uniform(0, (20, 20, 20, 1), (500, 4))
    with mock.patch.multiple(sphere_grid, _BATCH=3, _AXIS_CELLS=4):
        assert_agrees(rows)


def test_duplicates():
    assert touching_pairs([(1, 2, 3, 0)] * 200).tolist() == list(map(list, itertools.combinations(range(200), 2)))


@pytest.mark.parametrize("empty", [[], (), np.empty((0, 4))])
def test_no_spheres(empty):
    pairs, indices = touching_pairs(empty), SphereSet(empty).touching((0, 0, 0, 1))
    assert (pairs.shape, pairs.dtype, indices.shape, indices.dtype) == ((0, 2), np.intp, (0,), np.intp)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, ">f8", np.int8, np.uint64, object])
@pytest.mark.parametrize("order", "CF")
def test_any_array_is_read_and_never_shared(dtype, order):
    values = [[0, 0, 0, 1], [100, 0, 0, 1], [2, 0, 0, 1]]
    rows = np.array(values, dtype, order=order)
    many = SphereSet(rows)
    assert touching_pairs(rows).tolist() == [[0, 2]]
    assert rows.tolist() == values
    rows[:] = 0
    assert (len(many), many.touching(values[0]).tolist()) == (3, [0, 2])


@pytest.mark.parametrize("bad", [(), (1, 2, 3), (1, 2, 3, 4, 5), (1, 2, 3, None), (1, 2, 3, "4"), (1, 2, 3, 4j), 5])
def test_bad_sphere(bad):
    good = (0, 0, 0, 1)
    for call in (
        lambda: spheres_touch(good, bad),
        lambda: SphereSet([good]).touching(bad),
        lambda: SphereSet([bad]),
        lambda: touching_pairs([good, bad]),
    ):
        with pytest.raises(ValueError, match="four numbers"):
            call()


def test_memory_stays_small_when_the_grid_cannot_help():
    # These points are so close that they share one cell, yet none of their 8 million pairs touch.
    crowd = np.array([(i % 64, i // 64, 0, 0) for i in range(4096)]) * 1e-20
    tracemalloc.start()
    try:
        pairs = touching_pairs(crowd)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(pairs) == 0
    assert peak < 8e6


def test_numpy_is_imported_only_for_many_spheres():
    code = (
        "import sys, bot.geometry.sphere_sets, bot.geometry.spheres as s;"
        "assert s.spheres_touch((0, 0, 0, 1), (1, 0, 0, 1)) and 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
