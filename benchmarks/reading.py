"""Loading, checking and planning at size, start-up, and refusals. Needs Linux. Each figure is a process of its own."""

from __future__ import annotations

import compileall
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.common import machine, print_table

PAST_A_LIMIT: dict[str, Callable[[], str]] = {
    "file size": lambda: "# " + "x" * 49 * 2**20,
    "values": lambda: "steps: [" + "1," * 20_000_000 + "]",
    "nesting": lambda: "steps: " + "[" * 1_000_000,
    "aliases": lambda: "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30)),
    "bodies": lambda: "bodies:\n" + "".join(f"  b{n}: {{at: [1, 1], radius: 1}}\n" for n in range(500_000)),
    "routine depth": lambda: (
        "steps: [do: r0]\nroutines:\n" + "".join(f"  r{n}: [do: r{n + 1}]\n" for n in range(5000)) + "  r5000: []"
    ),
}
TIMED = "import sys, time, {0}; began = time.perf_counter(); {1}; print(time.perf_counter() - began, file=sys.stderr)"


def cap_memory() -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


def cost(*arguments: object, runs: int = 3, status: int = 0) -> tuple[float, float]:
    """The least seconds and peak megabytes. A process that prints a number last has timed itself."""
    results = []
    for _ in range(runs):
        began = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            preexec_fn=cap_memory if status else None,
        )
        assert child.stderr
        said = child.stderr.read()
        _, code, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        assert os.waitstatus_to_exitcode(code) == status, said
        results.append((float(said) if said.strip().replace(b".", b"").isdigit() else seconds, usage.ru_maxrss / 1024))
    return min(results)


def waypoints(folder: Path, count: int) -> Path:
    rng = random.Random(1)
    path = folder / f"{count}.yaml"
    with path.open("w") as file:
        file.write("stage:\n  unit: 100ms\n  size: [99, 99]\n  rate: ntsc\nsteps:\n")
        file.writelines(f"  - [{rng.randint(0, 99)}, {rng.randint(0, 99)}]\n" for _ in range(count))
    return path


def at_size(folder: Path) -> Iterator[list[str]]:
    small, large = waypoints(folder, 100_000), waypoints(folder, 1_000_000)
    baseline, megabytes = cost("-c", TIMED.format("yaml", "yaml.safe_load(open(sys.argv[1]))"), small, runs=2)
    yield ["`yaml.safe_load`", f"{baseline:.2f}", "1", f"{megabytes:.0f}", "", ""]
    jobs = {
        "`bot.load`": ("-c", TIMED.format("bot", "kept = bot.load(sys.argv[1])")),
        "`waypad check`": ("-m", "bot", "check"),
        "`waypad plan`": ("-m", "bot", "plan"),
        "`waypad plan --json`": ("-m", "bot", "plan", "--json"),
    }
    for name, command in jobs.items():
        # The same work on both sides, so that a change in the machine's speed bears on both alike.
        before = [cost(*command, small, runs=1) for _ in range(5)]
        more_seconds, more_megabytes = cost(*command, large, runs=1)
        runs = before + [cost(*command, small, runs=1) for _ in range(5)]
        seconds, megabytes = min(runs)
        ratios = f"{more_seconds / statistics.mean(run[0] for run in runs):.1f}×", f"{more_megabytes / megabytes:.1f}×"
        yield [name, f"{seconds:.2f}", f"{baseline / seconds:.1f}×", f"{megabytes:.0f}", *ratios]


def start_up() -> Iterator[list[str]]:
    commands = {
        "`import yaml, pydantic, click`": ("-c", "import yaml, pydantic, click"),
        "The same, with `pydantic.BaseModel`": ("-c", "import yaml, click; from pydantic import BaseModel"),
        "`waypad check sequences/tour.yaml`": ("-m", "bot", "check", "sequences/tour.yaml"),
    }
    rounds = [[cost(*command, runs=1)[0] for command in commands.values()] for _ in range(20)]
    best = list(map(min, zip(*rounds, strict=True)))
    for name, seconds in zip(commands, best, strict=True):
        yield [name, f"{seconds * 1000:.0f}", f"{seconds / best[0]:.2f}"]


def refusals(folder: Path) -> Iterator[list[str]]:
    for name, text in PAST_A_LIMIT.items():
        (folder / "past.yaml").write_text(text())
        yield [name, f"{cost('-m', 'bot', 'check', folder / 'past.yaml', status=2)[0]:.2f}"]


if __name__ == "__main__":
    print(f"{machine()}\n")
    compileall.compile_dir("bot", quiet=1)  # as pip does on installing
    with tempfile.TemporaryDirectory() as scratch:
        headings = ["100,000 waypoints", "Seconds", "Speed", "Peak MB", "A million: time", "A million: memory"]
        print_table(headings, at_size(Path(scratch)))
        print_table(["Start-up", "ms", "Ratio"], start_up())
        print_table(["Past the limit on", "Seconds to refuse, under 1 GB"], refusals(Path(scratch)))
