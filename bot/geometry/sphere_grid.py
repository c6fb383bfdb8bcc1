"""The grid picks the pairs of spheres worth testing. It may offer some that do not touch, but misses none that do.

Spheres that touch lie in the same or neighbouring cells of a grid whose cells are as wide as the largest sphere. One
huge sphere would put all the others into one cell, so the spheres are split into classes by size. Each class meets
itself and all the smaller spheres on a grid of its own.

Float32 bends that geometry in three ways. Rounding and underflow let spheres touch from slightly too far, so the cells
are a little wider. A negative radius is squared, so its magnitude is what counts. NaN, infinity and radii whose square
overflows can touch at any distance, so those spheres form a class with no grid.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import TypeAlias

    import numpy as np
    from numpy.typing import NDArray

    Columns: TypeAlias = NDArray[np.float32]
    """The array has the shape (4, n), with a row each for x, y, z and radius."""
    Indices: TypeAlias = NDArray[np.intp]

_ROUNDING = 1e-5  # relative; each float32 step adds at most 6e-8
_UNDERFLOW = 1e-18  # a shorter length's square may lose digits, or vanish
_OVERFLOW = 1e18  # the squared sum of two radii up to this is finite
_CLASS_RATIO = 4  # of the largest radius in a class to the smallest
_AXIS_CELLS = 1 << 20  # so that three cell numbers fit one 64-bit key
_BATCH = 1 << 14  # pairs at a time, which bounds the memory and keeps it in the cache


def size_classes(columns: Columns) -> tuple[Indices, list[tuple[int, int, float | None]]]:
    """Give the order from largest to smallest, and each class in it as (start, stop, cell width).

    The width is None for a class that has no grid.
    """
    import numpy as np

    with np.errstate(all="ignore"):
        reach = np.abs(columns[3], dtype=np.float64) * (1 + _ROUNDING) + _UNDERFLOW
    reach[(reach > _OVERFLOW) | ~np.isfinite(columns).all(axis=0)] = np.inf
    order = np.argsort(-reach)
    rising = -reach[order]
    classes = []
    start = 0
    while start < len(order):
        largest = -float(rising[start])
        stop = int(rising.searchsorted(-largest / _CLASS_RATIO, "right"))
        classes.append((start, stop, 2 * largest if largest < np.inf else None))
        start = stop
    return order, classes


def candidates(columns: Columns, start: int, stop: int, cell: float) -> Iterator[tuple[Indices, Indices]]:
    """Yield in batches the pairs start ≤ a < stop, a < b, that lie in the same or neighbouring cells, once each."""
    keys, rows = _cell_keys(columns[:3, start:], cell)
    by_cell = keys.argsort()
    keys = keys[by_cell]
    by_cell += start
    in_class = by_cell < stop
    members, member_keys = by_cell[in_class], keys[in_class]
    for row in rows:
        # Three cells in a row have consecutive keys, so their spheres are one slice of `by_cell`.
        first = keys.searchsorted(member_keys + (row - 1), "left")
        last = keys.searchsorted(member_keys + (row + 1), "right")
        for a, places in _expand(members, first, last):
            b = by_cell[places]
            once = (a < b).nonzero()[0]
            yield a[once], b[once]


def _cell_keys(centres: Columns, cell: float) -> tuple[NDArray[np.int64], list[int]]:
    """Give each centre's cell as one number, and what to add to it for the middle of each row of neighbouring cells."""
    import numpy as np

    # Numbering only the occupied cells of an axis keeps neighbours together, however far the coordinates spread.
    axes = [np.unique(cells, return_inverse=True) for cells in np.floor(centres.astype(np.float64) / cell)]
    keys = np.zeros(centres.shape[1], np.int64)
    stride = 1
    steps = []
    for occupied, numbers in sorted(axes, key=lambda axis: -len(axis[0])):
        merge = 1 + len(occupied) // _AXIS_CELLS
        keys += numbers // merge * stride
        steps.append((-stride, 0, stride) if len(occupied) > 1 else (0,))
        stride *= len(occupied) // merge + 3  # spare cells, so that the end of a row is no neighbour of the next row
    return keys, [sum(step) for step in itertools.product(*steps[1:])]


def _expand(owners: Indices, first: Indices, last: Indices) -> Iterator[tuple[Indices, Indices]]:
    """Yield each owner beside every number in its range(first, last), in batches."""
    import numpy as np

    counts = last - first
    ends = counts.cumsum()
    start = done = 0
    while start < len(owners):
        stop = max(start + 1, int(ends.searchsorted(done + _BATCH, "right")))
        batch, total = slice(start, stop), int(ends[stop - 1])
        shifts = (last[batch] - ends[batch]).repeat(counts[batch])
        yield owners[batch].repeat(counts[batch]), np.arange(done, total) + shifts
        start, done = stop, total
