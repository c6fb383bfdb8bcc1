"""How many of a console's polls see the wrong buttons, by who keeps time. Needs what firmware_notes/simulate needs.

Each row plays the same random holds of 1 to 8 frames on the real firmware, against a simulated NTSC console, in
simulated time. The first row is `waypad run` itself, through pyserial. In the others a scripted host sends each state
when it wakes, and its sleeps overshoot as this machine's did at the start of the run. That host is flattered: it starts
half-way between two polls, its clock is exactly the console's, and USB takes no time.

A poll is wrong if it differs from the plan's frame of the same number, so drift makes most of them wrong. A hold is
wrong if it lasted for the wrong number of polls, wherever it began.
"""

from __future__ import annotations

import argparse
import contextlib
import itertools
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.common import machine, print_table
from bot.dualshock import BITS
from bot.pads.serial.frames import Kind
from tests.rigs import run
from tests.rigs.adapter import NEUTRAL, Simulator, pressing, read_polls

FRAME_MS = 1001 / 60
Plan = list[tuple[str, int]]


def make_plan(polls: int) -> Plan:
    """Every button comes round in turn, so that a hold which is lost altogether can be told from its neighbours."""
    chance, plan = random.Random(1), []
    for button in itertools.cycle(BITS):
        if not polls:
            break
        plan.append((str(button), frames := min(polls, chance.randint(1, 8))))
        polls -= frames
    return plan


def measure_overshoots(count: int) -> list[float]:
    def overshoot() -> float:
        began = time.perf_counter()
        time.sleep(FRAME_MS / 1000)
        return (time.perf_counter() - began) * 1000 - FRAME_MS

    return [overshoot() for _ in range(count)]


def waypad(simulator: Simulator, plan: Plan, log: Path) -> None:
    route = log.with_name("route.yaml")
    steps = "".join(f"  - {{hold: {button}, for: {frames}f}}\n" for button, frames in plan)
    route.write_text(f"stage: {{rate: ntsc}}\nsteps:\n{steps}")
    port = simulator.go_live(f"log {log}", "after 1 hurry", patience_ms=100)
    command = [sys.executable, "-m", "bot", "run", str(route), "--pad", f"serial:{port}"]
    run(*command, stdin=subprocess.DEVNULL)
    simulator.tell("halt", "patience 0")


def sleeping_host(simulator: Simulator, plan: Plan, log: Path, *, overshoots: list[float], relative: bool) -> None:
    chance = random.Random(2)
    due = simulator.figures["ms"] + 40.5 * FRAME_MS
    simulator.tell("console ntsc", "run 600000", f"log {log}")
    simulator.ask(Kind.HELLO)
    woke = due
    for state, frames in [*((pressing(button), frames) for button, frames in plan), (NEUTRAL, 0)]:
        simulator.run(max(0, woke - simulator.figures["ms"]))
        simulator.post(Kind.STATE, state)
        simulator.answers()
        due = (woke if relative else due) + frames * FRAME_MS
        woke = due + chance.choice(overshoots)


def count_wrong(plan: Plan, seen: list[str]) -> tuple[int, int]:
    seen = list(itertools.dropwhile(lambda buttons: not buttons, seen))
    frames = [button for button, count in plan for _ in range(count)]
    polls = sum(a != b for a, b in itertools.zip_longest(frames, seen[: len(frames)]))
    stretches = [(buttons, len(list(same))) for buttons, same in itertools.groupby(seen) if buttons]
    holds = at = 0
    for hold in plan:
        holds += stretches[at : at + 1] != [hold]
        at += at < len(stretches) and stretches[at][0] == hold[0]
    return polls, holds


def rows(plan: Plan, hosts: dict[str, Callable[[Simulator, Plan, Path], None]]) -> Iterator[list[str]]:
    for name, host in hosts.items():
        with contextlib.ExitStack() as stack:
            log = Path(stack.enter_context(tempfile.TemporaryDirectory()), "polls.jsonl")
            simulator = stack.enter_context(Simulator())
            host(simulator, plan, log)
            simulator.run(100)
            polls, holds = count_wrong(plan, ["+".join(poll["buttons"]) for poll in read_polls(log)])
            yield [name, f"{polls:,}", f"{holds:,}", "{:.1f} to {:.1f}".format(*simulator.figures["ack_delay_us"])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--polls", type=int, default=100_000)
    parser.add_argument("--sleeps", type=int, default=600, help="how many real sleeps to measure")
    options = parser.parse_args()
    plan, overshoots = make_plan(options.polls), measure_overshoots(options.sleeps)
    print(
        f"{machine()}. {options.polls:,} polls in {len(plan):,} holds. {options.sleeps:,} sleeps overshot by "
        f"{statistics.mean(overshoots):.3f} ms on average, and {max(overshoots):.3f} ms at worst.\n"
    )
    hosts = {
        "The adapter's queue (Waypad)": waypad,
        "The host, with relative sleeps": partial(sleeping_host, overshoots=overshoots, relative=True),
        "The host, with absolute deadlines": partial(sleeping_host, overshoots=overshoots, relative=False),
    }
    print_table(["Who keeps time", "Wrong polls", "Holds of the wrong length", "Byte to ACK, µs"], rows(plan, hosts))


if __name__ == "__main__":
    main()
