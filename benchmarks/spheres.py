"""Sphere collision beside a plain C loop, which is built with `cc -O2`. Needs a C compiler.

Both sides get the same float32 spheres and must give the same indices. They are timed in turns, and the best run of
each counts. One against many is the mean of 200 different spheres against a set that is built once; building it is
shown apart. The C side is called through ctypes with its pointers and output made beforehand.
"""

from __future__ import annotations

import argparse
import ctypes
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.common import best_seconds, machine, print_table
from bot.geometry.sphere_sets import SphereSet, touching_pairs

COUNT = 10_000
PROBES = 200
Rows = NDArray[np.float32]


def layouts() -> Iterator[tuple[str, Rows]]:
    random = np.random.default_rng(1)

    def box(x: float, y: float, z: float) -> Rows:
        return random.uniform((0, 0, 0, 0.25), (x, y, z, 1), (COUNT, 4)).astype(np.float32)

    yield "scattered", box(60, 60, 60)
    yield "flat", box(200, 200, 0)
    # 100 × 100 at one x, each in exact contact with its neighbours.
    wall = [(0, i // 100, i % 100, 0.5) for i in random.permutation(COUNT)]
    yield "wall", np.array(wall, np.float32)
    huge = box(60, 60, 60)
    huge[COUNT // 2] = (30, 30, 30, 30)
    yield "one huge body", huge


def build_baseline(folder: Path) -> ctypes.CDLL:
    source, built = Path(__file__).with_suffix(".c"), folder / "spheres.so"
    # A fused multiply-add would skip a rounding, and so change answers on the boundary.
    subprocess.run(["cc", "-O2", "-ffp-contract=off", "-shared", "-fPIC", "-o", built, source], check=True)
    library = ctypes.CDLL(str(built))
    pointer, number = ctypes.c_void_p, ctypes.c_int64
    library.one_against_many.argtypes = [pointer, pointer, number, pointer]
    library.all_pairs.argtypes = [pointer, number, pointer, number]
    library.one_against_many.restype = library.all_pairs.restype = number
    return library


def race(ours: Callable[[], object], baseline: Callable[[], object], runs: int) -> tuple[float, float]:
    times = [(best_seconds(ours, 1), best_seconds(baseline, 1)) for _ in range(runs)]
    return min(time for time, _ in times), min(time for _, time in times)


def one_against_many(name: str, spheres: Rows, library: ctypes.CDLL, runs: int) -> list[str]:
    probes = spheres[:: COUNT // PROBES]
    values, pointers = probes.tolist(), [probe.ctypes.data for probe in probes]
    out = np.empty(COUNT, np.int64)
    rest = (spheres.ctypes.data, COUNT, out.ctypes.data)
    many = SphereSet(spheres)
    for value, pointer in zip(values, pointers, strict=True):
        if not np.array_equal(many.touching(value), out[: library.one_against_many(pointer, *rest)]):
            raise SystemExit(f"{name}: the C loop disagrees about {value}")
    ours, baseline = race(
        lambda: [many.touching(value) for value in values],
        lambda: [library.one_against_many(pointer, *rest) for pointer in pointers],
        runs,
    )
    building = best_seconds(lambda: SphereSet(spheres), runs)
    microseconds = [f"{seconds * 1e6:.1f}" for seconds in (building, ours / PROBES, baseline / PROBES)]
    return [name, *microseconds, f"{ours / baseline:.2f}"]


def all_pairs(name: str, spheres: Rows, library: ctypes.CDLL, runs: int) -> list[str]:
    pairs = touching_pairs(spheres)
    out = np.empty(pairs.shape, np.int64)
    arguments = (spheres.ctypes.data, COUNT, out.ctypes.data, len(out))
    if library.all_pairs(*arguments) != len(pairs) or not np.array_equal(pairs, out):
        raise SystemExit(f"{name}: the C loop finds other pairs")
    ours, baseline = race(lambda: touching_pairs(spheres), lambda: library.all_pairs(*arguments), runs)
    return [name, f"{len(pairs):,}", f"{ours * 1e3:.1f}", f"{baseline * 1e3:.1f}", f"{baseline / ours:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        library = build_baseline(Path(folder))
        print(f"{machine()}, NumPy {np.__version__}. Best of {runs}.\n\nOne against {COUNT:,}:\n")
        print_table(
            ["Layout", "Building the set, µs", "Waypad, µs", "C loop, µs", "Waypad ÷ C"],
            (one_against_many(name, spheres, library, runs) for name, spheres in layouts()),
        )
        print(f"All pairs of {COUNT:,}:\n")
        print_table(
            ["Layout", "Pairs", "Waypad, ms", "C loop, ms", "C ÷ Waypad"],
            (all_pairs(name, spheres, library, runs) for name, spheres in layouts()),
        )


if __name__ == "__main__":
    main()
