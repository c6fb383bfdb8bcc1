"""Measure how soon the app answers with a large library, and what its live view does to the presses' lateness."""

from __future__ import annotations

import argparse
import contextlib
import json
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from benchmarks.common import machine, print_table
from bot.night.format import read_summary
from bot.recipes import RECIPES
from tests.rigs import app, browser, flare

COUNT = 500
TAPS = """
stage: {screen: {size: [640, 480], values: {health: {colour: b00000, in: [20, 5, 80, 10]}}}, frozen: never}
hooks: [watch: {when: health > 2, then: [tap: up]}]
steps: [{repeat: %d, steps: [{label: lap, tap: left}, {tap: right}]}]
"""


def fill_library(home: Path) -> None:
    """Make one real journal, and then a folder with a picture, a sequence and a copy of that journal for each."""
    with app.running(home) as client:
        client.call("save-game", name="Game", is_new=True, pad="sim")
        (home / "sequences/first.yaml").write_text("vars: {n: 0}\nsteps: [{label: lap, tap: cross}, add: n]")
        client.call("start", id="first.yaml", game="Game")
        journal = home / "journals" / client.ending()["outcome"]["id"]
    for number in range(COUNT):
        (folder := home / f"sequences/night-{number}").joinpath("pictures").mkdir(parents=True)
        (folder / "pictures/battle.png").touch()
        (folder / "night.yaml").write_text(RECIPES["fight"].text())
        shutil.copytree(journal, home / f"journals/night-{number}/night.yaml/2026-01-01_{number:06}")


def answers(home: Path) -> Iterator[list[str]]:
    fill_library(home)
    one = "night-7/night.yaml"
    pages: dict[str, list[tuple[str, dict[str, Any]]]] = {
        "Sequences": [("games", {}), ("sequences", {})],
        "A search": [("sequences", {"search": "night-49"})],
        "One sequence's form": [("sequence", {"id": one}), ("games", {}), ("history", {"sequence": one, "count": 5})],
        "Past runs": [("history", {})],
        "Baseline: a call that reads nothing": [("run", {})],
    }
    with app.running(home) as client:
        client.call("run")
        (server,) = psutil.Process().children()
        for page, calls in pages.items():
            times, used_s = [], sum(server.cpu_times()[:2])
            for _ in range(21):
                began = time.perf_counter()
                for name, body in calls:
                    client.call(name, **body)
                times.append(1000 * (time.perf_counter() - began))
            cpu_ms = 1000 * (sum(server.cpu_times()[:2]) - used_s) / len(times)
            yield [page, *(f"{ms:.0f}" for ms in (times[0], statistics.median(times[1:]), max(times[1:]), cpu_ms))]


def lateness(home: Path, seconds: float, runs: int) -> Iterator[list[str]]:
    """Take turns with the page closed and open, so that a change in the machine's load falls on both."""
    found: dict[str, list[tuple[float, float, float]]] = {"Page closed": [], "Its requests alone": [], "Live view": []}
    with flare.in_town(home), app.running(home / "live") as client, browser.launched() as chromium:
        client.call("save-game", name="Flare", is_new=True, pad=flare.DEVICE, sensors=["screen:Flare"])
        (client.home / "sequences/taps.yaml").write_text(TAPS % (5 * seconds))
        for name in [*found] * runs:
            with contextlib.closing(chromium.new_page()) as page:
                if name == "Live view":
                    page.goto(f"{client.address}#/history")
                client.call("start", id="taps.yaml", game="Flare")
                if name == "Live view":
                    page.goto(f"{client.address}#/run")
                    page.get_by_alt_text("The game").wait_for()
                for _ in range(round(5 * (seconds + 2))):
                    time.sleep(0.2)
                    if name == "Its requests alone":  # which tells the app's share from the browser's
                        client.call("run", with_picture=True)
                end = read_summary(client.home / "journals" / client.ending()["outcome"]["id"]).end
            assert end and end.late_ms and not end.status, json.dumps(end and end.text)
            found[name].append(end.late_ms)
    for name, figures in found.items():
        columns = [sorted(column) for column in zip(*figures, strict=True)]
        yield [name, *(f"{statistics.median(ms):.2f} ({ms[0]:.2f} to {ms[-1]:.2f})" for ms in columns)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["pages", "lateness"])
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    print(machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        if arguments.part != "lateness":
            print_table(
                ["Page", "First, ms", "Median, ms", "Worst, ms", "Its CPU, ms"], answers(Path(folder, "library"))
            )
        if arguments.part != "pages":
            rows = lateness(Path(folder), arguments.seconds, arguments.runs)
            print_table(["Played with", "Median, ms", "p99, ms", "Worst, ms"], rows)


if __name__ == "__main__":
    main()
