"""Chooses the next move toward a screen, and learns from how each move went. It neither looks nor presses."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bot.sequence.game_screens import GameScreen, Move
from bot.sequence.spelling import Names

MISSES = 6
"""A move that misses this often in a row is given up."""
_MISSES_FOR_A_DETOUR = 2
_MOVES, _MOVES_PER_SCREEN = 20, 10


class Edge(NamedTuple):
    source: str
    target: str
    move: Move


def edges_of(screens: Iterable[GameScreen]) -> list[Edge]:
    """List the moves, each with its target as that screen spells it. Of two screens with one name, the first counts."""
    first: Names[GameScreen] = Names()
    for screen in screens:
        first.setdefault(screen.name, screen)
    return [
        Edge(name, first.spelling(target) or target, move)
        for name, screen in first.items()
        for target, move in screen.to.items()
    ]


def costs_to(goal: str, edges: Mapping[Edge, int]) -> dict[str, int]:
    """Return the cost of the cheapest way to `goal` from each screen that has one."""
    arriving = defaultdict(list)
    for edge in edges:
        arriving[edge.target].append(edge)
    costs: dict[str, int] = {}
    frontier = [(0, goal)]
    while frontier:
        cost, name = heapq.heappop(frontier)
        if name not in costs:
            costs[name] = cost
            for edge in arriving[name]:
                heapq.heappush(frontier, (cost + edges[edge], edge.source))
    return costs


class Wayfinder:
    """One search for a screen."""

    def __init__(self, goal: str) -> None:
        self._goal = goal
        self._misses: Counter[Move] = Counter()
        self._costs: dict[str, int] = {}
        self.moves = 0
        """How many it has chosen."""

    def is_worn_out(self, screens: int) -> bool:
        """Tell whether it has made more moves than any way among so many screens could need."""
        return self.moves >= _MOVES + _MOVES_PER_SCREEN * screens

    def next_move(self, screen: str, edges: list[Edge]) -> Edge | None:
        """Return the first move of the shortest way that has missed the least, or None if no way is left."""
        usable = {
            edge: 1 + len(edges) * (misses // _MISSES_FOR_A_DETOUR)
            for edge in edges
            if (misses := self._misses[edge.move]) < MISSES
        }
        self._costs = costs = costs_to(self._goal, usable)
        onward = (edge for edge in usable if edge.source == screen != edge.target and edge.target in costs)
        chosen = min(onward, key=lambda edge: usable[edge] + costs[edge.target], default=None)
        self.moves += chosen is not None
        return chosen

    def landed(self, edge: Edge, screen: str) -> None:
        """Note where the last move led. Somewhere else that is nearer to the goal is no miss."""
        if screen == edge.target:
            del self._misses[edge.move]
        elif screen not in self._costs or self._costs[screen] >= self._costs[edge.source]:
            self._misses[edge.move] += 1

    def given_up(self, edges: list[Edge]) -> list[Edge]:
        return [edge for edge in edges if self._misses[edge.move] >= MISSES]
