"""How much faster than it plays an hour of game time is planned, with both hooks and 100 bodies."""

from __future__ import annotations

import json
import math
import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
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


CASES: dict[str, Callable[[], dict[str, object]]] = {
    "100 bodies, a tap on contact": lambda: field(100, 0, 0, [{"tap": "cross"}]),
    "100 rocks to avoid": lambda: field(100, 0, 0, "avoid"),
    "65 rocks and 5 patrols to avoid, 30 coins to collect": lambda: field(65, 30, 5, "avoid"),
}


def load_case(name: str) -> bot.Sequence:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "field.yaml")
        file.write_text(json.dumps(CASES[name]()))
        return bot.load(file)


def plan_until(sequence: bot.Sequence, game_ms: float) -> None:
    assert any(hold.at_ms >= game_ms for hold in bot.plan(sequence)), f"the route is shorter than {game_ms:.0f} ms"


def rows() -> Iterator[list[str]]:
    for name in CASES:
        seconds = best_seconds(partial(plan_until, load_case(name), HOUR_MS), runs=1)
        yield [name, f"{seconds:.1f}", f"{HOUR_MS / 1000 / seconds:.0f}×"]


if __name__ == "__main__":
    print(f"{machine()}\n")
    print_table(["Steering, and", "Seconds to plan", "Faster than it plays"], rows())
