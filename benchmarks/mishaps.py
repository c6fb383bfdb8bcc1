"""An hour of laps in Flare, with a random fault every two minutes. The game's own save file counts the laps too.

A fault is recovered if the run counts a lap within 90 s of its end. A covering window and a lost focus last 15 s.
"""

from __future__ import annotations

import argparse
import contextlib
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.common import machine, print_table
from bot.desktop.choosing import by_title
from bot.desktop.connecting import connect
from tests.night.server import serving
from tests.rigs import flare
from tests.rigs.flare_laps import Laps, running_laps

LASTS_S, RECOVERY_S = 15, 90


def kill(laps: Laps) -> bool:
    """Each fault returns whether it found a key down at a time when none may be."""
    (game := laps.game()).kill()
    return _keys_down_between_games(laps, game)


def freeze(laps: Laps) -> bool:
    (game := laps.game()).suspend()
    return _keys_down_between_games(laps, game)


def _keys_down_between_games(laps: Laps, old: psutil.Process) -> bool:
    deadline = time.monotonic() + RECOVERY_S
    while laps.game() in (old, None) and time.monotonic() < deadline:
        time.sleep(0.05)
    return bool(laps.screen.keys_down())


def escape(laps: Laps) -> bool:
    flare.press(laps.screen, "Escape")
    return False


def cover(laps: Laps) -> bool:
    window = laps.screen.window("Pop-up", (200, 150, 400, 300), is_popup=True)
    time.sleep(LASTS_S)
    window.close()
    return False


def take_focus(laps: Laps) -> bool:
    """A key that reaches the other window after its first second counts as one left down."""
    (window := laps.screen.window("Chat", (0, 0, 60, 40))).take_focus()
    time.sleep(1)
    before = len(window.presses)
    time.sleep(LASTS_S - 1)
    is_down = bool(laps.screen.keys_down()) or len(window.presses) > before
    window.close()
    with contextlib.closing(connect("keyboard")) as desktop:
        desktop.activate(by_title(desktop, "Flare"))
    return is_down


FAULTS: dict[str, Callable[[Laps], bool]] = {
    "Killed": kill,
    "Frozen by SIGSTOP": freeze,
    "A stray Escape": escape,
    "A window over it": cover,
    "The focus lost": take_focus,
}


class Outcome(NamedTuple):
    is_recovered: bool
    seconds: float
    """From the fault until the next lap was counted."""
    was_noticed: bool
    had_keys_down: bool


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=30)
    parser.add_argument("--every", type=float, default=120, metavar="SECONDS")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the journal in this new folder")
    arguments = parser.parse_args()
    draw, outcomes, sizes = random.Random(arguments.seed), defaultdict[str, list[Outcome]](list), []
    names = (list(FAULTS) * arguments.faults)[: arguments.faults]
    draw.shuffle(names)
    with contextlib.ExitStack() as stack:
        home = arguments.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(serving())
        laps = stack.enter_context(running_laps(home.absolute(), server.address, "--set", "goal=1000000"))
        if not laps.await_a_lap(RECOVERY_S):
            sys.exit(laps.said())
        process, began = psutil.Process(laps.run.pid), time.monotonic()
        for number, name in enumerate([*names, None]):
            due = began + (number + (draw.uniform(0.3, 0.5) if name else 0)) * arguments.every
            time.sleep(max(0, due - time.monotonic()))
            if laps.run.poll() is not None:
                break
            sizes.append((process.memory_info().rss / 1e6, process.num_threads(), process.num_fds()))
            if name:
                notices, at = len(server.taken), time.monotonic()
                had_keys_down, is_recovered = FAULTS[name](laps), laps.await_a_lap(RECOVERY_S)
                outcome = Outcome(is_recovered, time.monotonic() - at, len(server.taken) > notices, had_keys_down)
                outcomes[name].append(outcome)
                print(number, name, outcome, sizes[-1], laps.counted(), laps.paid(), file=sys.stderr)
        laps.await_a_lap(RECOVERY_S)  # so that it is not stopped between the game's count and its own
        laps.run.terminate()
        laps.run.wait()
        minutes, keys = (time.monotonic() - began) / 60, laps.screen.keys_down()
        print(laps.said(), file=sys.stderr)
        print(f"{machine()}, {minutes:.1f} minutes\n")
        print_table(
            ["Fault", "Recovered", "Sent as a notice", "Next lap after: median, worst", "Keys left down"],
            [_row(name, outcomes[name]) for name in FAULTS if outcomes[name]],
        )
        print(f"Laps: {laps.counted()} by the run, {laps.paid()} by the game. Keys down at the end: {len(keys)}.")
        third = max(1, len(sizes) // 3)
        for part, some in (("First", sizes[:third]), ("Middle", sizes[third:-third]), ("Last", sizes[-third:])):
            medians = [statistics.median(each) for each in zip(*some, strict=True)]
            print("{} third, median: {:.0f} MB, {:.0f} threads, {:.0f} open files".format(part, *medians))
        print(laps.replay(), end="")


def _row(name: str, outcomes: list[Outcome]) -> list[str]:
    recovered, seconds, noticed, keys_down = zip(*outcomes, strict=True)
    times = f"{statistics.median(seconds):.0f} s, {max(seconds):.0f} s"
    return [name, f"{sum(recovered)} of {len(outcomes)}", str(sum(noticed)), times, str(sum(keys_down))]


if __name__ == "__main__":
    main()
