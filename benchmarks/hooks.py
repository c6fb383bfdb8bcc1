"""How much faster than it plays an hour of game time is planned, with both hooks and 100 bodies."""

from __future__ import annotations

import json
import math
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import bot
from benchmarks.common import best_seconds, machine, print_table

HOUR_MS = 3_600_000
SIZE = 40


def field(rocks: int, coins: int, guards: int, then: object) -> dict[str, object]:
    """Random waypoints that never repeat, so no search can be reused."""
    rng = random.Random(1)

    def anywhere() -> list[float]:
        return [round(rng.uniform(0, SIZE), 2), round(rng.uniform(0, SIZE), 2)]

    stones = [(anywhere(), round(rng.uniform(0.3, 0.9), 2)) for _ in range(rocks)]
    bodies: dict[str, object] = {f"rock{n}": {"at": at, "radius": radius} for n, (at, radius) in enumerate(stones)}
    bodies |= {f"guard{n}": {"patrol": [anywhere(), anywhere()], "speed": 0.5, "radius": 0.5} for n in range(guards)}
    hooks: list[object] = [{"steering": {"every": "100ms"}}, {"collision": {"with": list(bodies), "then": then}}]
    if coins:
        bodies |= {f"coin{n}": {"at": anywhere(), "radius": 0.4} for n in range(coins)}
        hooks.append({"collision": {"with": list(bodies)[-coins:], "then": [{"tap": "cross"}], "collect": True}})
    points = [p for p in (anywhere() for _ in range(4000)) if all(math.dist(p, at) > r + 0.8 for at, r in stones)]
    steps = [
        step for n, point in enumerate(points[1:]) for step in ([point] if n % 20 else [point, {"restore": "all"}])
    ]
    stage = {"unit": "100ms", "size": [SIZE, SIZE], "rate": "ntsc", "radius": 0.25}
    return {"stage": stage, "start": points[0], "bodies": bodies, "hooks": hooks, "steps": steps}


def plan_an_hour(sequence: bot.Sequence) -> None:
    assert any(hold.at_ms >= HOUR_MS for hold in bot.plan(sequence)), "the route is shorter than an hour"


def rows() -> Iterator[list[str]]:
    cases = {
        "100 bodies, a tap on contact": field(100, 0, 0, [{"tap": "cross"}]),
        "100 rocks to avoid": field(100, 0, 0, "avoid"),
        "65 rocks and 5 patrols to avoid, 30 coins to collect": field(65, 30, 5, "avoid"),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, document in cases.items():
            file = Path(folder, "field.yaml")
            file.write_text(json.dumps(document))
            sequence = bot.load(file)
            seconds = best_seconds(lambda sequence=sequence: plan_an_hour(sequence), runs=1)
            yield [name, f"{seconds:.1f}", f"{HOUR_MS / 1000 / seconds:.0f}×"]


if __name__ == "__main__":
    print(f"{machine()}\n")
    print_table(["Steering, and", "Seconds to plan", "Faster than it plays"], rows())
