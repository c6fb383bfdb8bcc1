"""This measures the working tree beside a released commit, in one run. It needs Linux and git.

Both trees are copied to a temporary folder and compiled. Each measurement is a process of its own, which uses only the
public interface and asserts that `bot` came from the right tree. A round measures every case once in each tree, back to
back, and the trees take turns to go first. A ratio is the quotient of two figures in the table.

timing: The method is that of benchmarks.timing, but a figure is the median over the rounds, so that a few disturbed
runs do not move it. The machine's own stalls may reach the p99 of most runs, and they only ever add to it, so the least
p99 of any round is given too. That one says what the code can do, and would hide a fault that spares some runs.

stall: The process is stopped with SIGSTOP for 100 ms, from the middle of a hold just after the first second of a 5 s
run. The worst lateness is the time that this cost, and the drift is what is never made up. Figures are medians.

walk: A sensor gives the position of a model character, two frames late, which walks laps. Figures are medians.

hooks: The figure is the least CPU time that planning a case of benchmarks.hooks took, without loading it.

check: The figures are the least wall time and peak memory of the whole command. Start-up gets four times the rounds.
"""

from __future__ import annotations

import argparse
import itertools
import json
import math
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import bot
from benchmarks import hooks, reading, timing
from benchmarks.common import print_table
from benchmarks.timing import STEP_S, Figures, Loop, Mark
from benchmarks.trees import CHECKOUT, Tree, released, working

RELEASE = "b308f80"
STALL_S = 0.1
STALL_AT_S = 22.5 * STEP_S  # Drift is measured from the first 20 changes.
STALLED_RUN_S = 5
UNIT_S = 0.1
LAG_S = 2 / 60
WAYPOINTS = 100_000

Trees = tuple[Tree, Tree]
"""The release comes first, and the working tree second."""


def sensed(changes: int, mark: Mark, *, hooks: str = "[]") -> None:
    @bot.sensor("health")
    class Health:
        def read(self) -> dict[str, float]:
            return {"hp": 100}

    timing.waypad(changes, mark, hooks=hooks, options=("--sensor", "health"))


def guided_walk(changes: int, mark: Mark) -> None:
    """Walk laps for as long as that many changes would take on the grid."""
    # Each course is a moment, the position at that moment, and the velocity from then on, with y as the imaginary part.
    courses = [(0.0, 0j, 0j)]

    def position(moment: float) -> complex:
        since, place, velocity = next(course for course in reversed(courses) if course[0] <= moment)
        return place + velocity * (moment - since)

    @bot.pad("character")
    class Pad:
        def send(self, state: bot.PadState) -> None:
            mark()
            now, down = time.perf_counter(), state.buttons
            heading = complex(("right" in down) - ("left" in down), ("up" in down) - ("down" in down))
            courses.append((now, position(now), heading / (abs(heading) or 1) / UNIT_S))

    @bot.sensor("character")
    class Sensor:
        def read(self) -> dict[str, float]:
            place = position(time.perf_counter() - LAG_S)
            return {"x": place.real, "y": place.imag}

    lap = {"repeat": "forever", "steps": [[8, 3], [10, 9], [2, 7], [1, 1]]}
    sequence = {"stage": {"unit": f"{UNIT_S}s", "size": [12, 12], "rate": "ntsc"}, "start": [0, 0], "steps": [lap]}
    options = "--pad", "character", "--sensor", "character", "--max-time", f"{changes * STEP_S:g}s"
    timing.waypad_run(json.dumps(sequence), *options)


BLIND, SENSED, WALK = "blind", "a sensor", "a guided walk"
ON_THE_GRID: dict[str, Loop] = {
    BLIND: timing.waypad,
    SENSED: sensed,
    "a sensor and `watch`": partial(sensed, hooks="[watch: {when: {hp: {below: 50}}, then: stop}]"),
}


def as_child(case: str, seconds: float) -> Figures:
    """Measure so many seconds of game time. A case that plays prints an empty line at its first change."""
    if case in hooks.CASES:
        sequence = hooks.load_case(case)
        began = time.process_time()
        hooks.plan_until(sequence, seconds * 1000)
        return {"seconds": time.process_time() - began}
    figures = timing.measure(guided_walk if case == WALK else ON_THE_GRID[case], seconds, partial(print, flush=True))
    if case in ON_THE_GRID:
        expected = round(seconds / STEP_S) // 4 * 4 + 1  # Laps have four changes, and a release follows the last.
        assert figures["changes"] == expected, f"{figures['changes']} changes do not fit a grid of {expected}"
    return figures


def stall(child: subprocess.Popen[bytes]) -> None:
    assert child.stdout
    if child.stdout.readline():
        time.sleep(STALL_AT_S)
        child.send_signal(signal.SIGSTOP)
        time.sleep(STALL_S)
        child.send_signal(signal.SIGCONT)


def in_child(tree: Tree, case: str, *, seconds: float, stalled: bool = False) -> Figures:
    child = tree.running("benchmarks.release", "--child", case, "--seconds", seconds)
    return timing.in_terminal(*child, meanwhile=stall) if stalled else timing.in_terminal(*child)


class Rounds:
    """Making this measures each case in each tree so many times, in turns."""

    def __init__(self, trees: Trees, cases: Iterable[str], runs: int, measure: Callable[[Tree, str], Figures]) -> None:
        self._results: dict[tuple[Tree, str], list[Figures]] = defaultdict(list)
        for number, case in itertools.product(range(runs), cases):
            for tree in reversed(trees) if number % 2 else trees:
                try:
                    self._results[tree, case].append(measure(tree, case))
                except (RuntimeError, AssertionError) as error:
                    sys.exit(f'"{case}" did not run ({tree.name}): {error}')

    def median(self, tree: Tree, case: str, figure: str) -> float:
        return statistics.median(result[figure] for result in self._results[tree, case])

    def least(self, tree: Tree, case: str, figure: str) -> float:
        return min(result[figure] for result in self._results[tree, case])


def ratio(figure: float, baseline: float) -> str:
    return f"{figure / baseline:.2f}" if baseline else ""


def print_comparison(heading: str, trees: Trees, rows: dict[str, list[float]], digits: int) -> None:
    print_table(
        [heading, *(tree.name for tree in trees), f"Ratio to {trees[0].name}"],
        ([name, f"{old:.{digits}f}", f"{new:.{digits}f}", ratio(new, old)] for name, (old, new) in rows.items()),
    )


def keeping_time(trees: Trees, options: argparse.Namespace) -> None:
    print(f"Keeping time, {options.seconds:g} s, median of {options.runs}:\n", flush=True)
    rounds = Rounds(trees, ON_THE_GRID, options.runs, partial(in_child, seconds=options.seconds))

    def lateness(tree: Tree, case: str) -> list[float]:
        return [rounds.median(tree, case, "median"), rounds.median(tree, case, "p99"), rounds.least(tree, case, "p99")]

    def rows() -> Iterator[list[str]]:
        for tree, case in itertools.product(trees, ON_THE_GRID):
            late, cpu = lateness(tree, case), rounds.median(tree, case, "cpu")
            figures = [f"{ms:.3f}" for ms in (*late, rounds.median(tree, case, "drift"))]
            ratios = [*map(ratio, late, lateness(tree, BLIND)), ratio(cpu, rounds.median(trees[0], case, "cpu"))]
            yield [tree.name, case, *figures, f"{cpu:.1f}%", *ratios]

    headings = ["Tree", "Play", "Median, ms", "p99, ms", "Least p99, ms", "Drift, ms", "CPU"]
    print_table([*headings, "Median ÷ blind", "p99 ÷ blind", "Least p99 ÷ blind", f"CPU ÷ {trees[0].name}"], rows())


def one_stall(trees: Trees, options: argparse.Namespace) -> None:
    print(f"One stall of {STALL_S * 1000:g} ms in {STALLED_RUN_S} s, median of {options.runs}:\n", flush=True)
    cases = BLIND, SENSED
    rounds = Rounds(trees, cases, options.runs, partial(in_child, seconds=STALLED_RUN_S, stalled=True))
    rows = (
        [tree.name, case, f"{rounds.median(tree, case, 'worst'):.1f}", f"{rounds.median(tree, case, 'drift'):.3f}"]
        for tree, case in itertools.product(trees, cases)
    )
    print_table(["Tree", "Play", "Worst lateness, ms", "Drift at the end, ms"], rows)


def walking(trees: Trees, options: argparse.Namespace) -> None:
    print(f"A walk that a sensor guides, {options.seconds:g} s, median of {options.runs}:\n", flush=True)
    rounds = Rounds(trees, [WALK], options.runs, partial(in_child, seconds=options.seconds))
    names = {"CPU, % of a core": "cpu", "Changes sent": "changes"}
    rows = {name: [rounds.median(tree, WALK, figure) for tree in trees] for name, figure in names.items()}
    print_comparison("Walk", trees, rows, digits=1)


def planning(trees: Trees, options: argparse.Namespace) -> None:
    print(f"CPU seconds to plan {options.minutes:g} min of game time, best of {options.runs}:\n", flush=True)
    rounds = Rounds(trees, hooks.CASES, options.runs, partial(in_child, seconds=options.minutes * 60))
    rows = {case: [rounds.least(tree, case, "seconds") for tree in trees] for case in hooks.CASES}
    print_comparison("Steering, and", trees, rows, digits=2)


def checking(trees: Trees, options: argparse.Namespace) -> None:
    def check(tree: Tree, file: str) -> Figures:
        seconds, megabytes = reading.cost(*tree.running("bot", "check", file), runs=1)
        return {"seconds": seconds, "megabytes": megabytes}

    print(f"Checking, best of {options.runs}, and of {options.runs * 4} for start-up:\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        large, tour = str(reading.waypoints(Path(folder), WAYPOINTS)), str(CHECKOUT / "sequences" / "tour.yaml")
        at_size = Rounds(trees, [large], options.runs, check)
    start_up = Rounds(trees, [tour], options.runs * 4, check)
    rows = {
        f"{WAYPOINTS:,} waypoints, seconds": [at_size.least(tree, large, "seconds") for tree in trees],
        f"{WAYPOINTS:,} waypoints, peak MB": [at_size.least(tree, large, "megabytes") for tree in trees],
        "`sequences/tour.yaml`, ms": [start_up.least(tree, tour, "seconds") * 1000 for tree in trees],
    }
    print_comparison("`waypad check`", trees, rows, digits=2)


PARTS: dict[str, Callable[[Trees, argparse.Namespace], None]] = {
    "timing": keeping_time,
    "stall": one_stall,
    "walk": walking,
    "hooks": planning,
    "check": checking,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--commit", default=RELEASE, help="the release to compare with (default: %(default)s)")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="the tables (default: all)")
    parser.add_argument("--seconds", type=float, default=10, help="of a timing run or a walk (default: %(default)s)")
    parser.add_argument("--minutes", type=float, default=10, help="of game time with hooks (default: %(default)s)")
    parser.add_argument("--runs", type=int, default=5, help="the number of rounds (default: %(default)s)")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(as_child(options.child, options.seconds)))
        return
    if not (2 <= options.seconds < math.inf and 0 < options.minutes <= 60 and options.runs >= 1):
        parser.error("--seconds must be at least 2, --minutes above 0 and at most 60, and --runs at least 1")
    with tempfile.TemporaryDirectory() as folder:
        trees = released(options.commit, Path(folder, "old")), working(Path(folder, "new"))
        print(f"{timing.machine_and_priority()}\n")
        for part in options.parts:
            PARTS[part](trees, options)


if __name__ == "__main__":
    main()
