"""Avoiding on random fields, judged by a model that shares no code with it and follows only the buttons planned."""

import heapq
import itertools
import json
import math
import random
from dataclasses import dataclass, field

import pytest

import bot

SIZE = 20


@dataclass
class Field:
    unit: tuple
    diagonal: object
    rate: object
    origin: str
    radius: float
    rocks: list
    guards: list = field(default_factory=list)
    route: list = field(default_factory=list)

    @property
    def slowdown(self):
        return {"sqrt2": math.sqrt(2), "none": None}.get(self.diagonal, self.diagonal)

    def gap(self, a, b):
        """The least room between the character and any rock on a straight walk."""
        dx, dy = b[0] - a[0], b[1] - a[1]

        def room(x, y, radius):
            share = min(1, max(0, ((x - a[0]) * dx + (y - a[1]) * dy) / (dx * dx + dy * dy or 1)))
            return math.hypot(a[0] + dx * share - x, a[1] + dy * share - y) - radius - self.radius

        return min(itertools.starmap(room, self.rocks), default=math.inf)

    def guard_gap(self, point, ms):
        gaps = [math.inf]
        for a, b, speed, radius in self.guards:
            way = math.hypot((b[0] - a[0]) * self.unit[0], (b[1] - a[1]) * self.unit[1]) / speed
            share = 1 - abs(ms / way % 2 - 1)
            place = a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share
            gaps.append(math.dist(point, place) - radius - self.radius)
        return min(gaps)

    def dijkstra(self, start, goal):
        """Milliseconds on the cell grid, by edges that touch nothing. None if there is no way."""
        heap, done = [(0, start)], set()
        while heap:
            ms, (x, y) = heapq.heappop(heap)
            if (x, y) == goal:
                return ms
            if (x, y) in done:
                continue
            done.add((x, y))
            for dx, dy in itertools.product((-1, 0, 1), repeat=2):
                to = x + dx, y + dy
                if to in done or not (0 <= min(to) <= max(to) <= SIZE) or (dx and dy and not self.slowdown):
                    continue
                x_ms, y_ms = abs(dx) * self.unit[0], abs(dy) * self.unit[1]
                short, long = sorted((x_ms, y_ms))
                cost = short * (self.slowdown or 0) + long - short
                if self.gap((x, y), to) > 0:
                    heapq.heappush(heap, (ms + cost, to))
        return None

    def load(self, folder, hooks):
        stage = {"unit": {"x": f"{self.unit[0]}ms", "y": f"{self.unit[1]}ms"}, "size": [SIZE, SIZE]}
        stage |= {"diagonal": self.diagonal, "origin": self.origin, "radius": self.radius}
        stage |= {"rate": self.rate} if self.rate else {}
        bodies = {f"rock{n}": {"at": [x, y], "radius": r} for n, (x, y, r) in enumerate(self.rocks)}
        for n, (a, b, speed, radius) in enumerate(self.guards):
            bodies[f"guard{n}"] = {"patrol": [a, b], "speed": speed, "radius": radius}
        document = {"stage": stage, "start": self.route[0], "bodies": bodies, "hooks": hooks, "steps": self.route[1:]}
        (folder / "field.yaml").write_text(json.dumps(document))
        return bot.load(folder / "field.yaml")

    def follow(self, holds):
        """Walk the planned buttons, checking all the way. Gives the time taken."""
        (x, y), ms = self.route[0], 0
        frame = {"ntsc": 1001 / 60, "pal": 20, None: 0}[self.rate]
        miss = [frame / 2 / unit + 1e-6 for unit in self.unit]
        waypoints = list(self.route[1:])
        for hold in holds:
            down = hold.state.buttons
            dx, dy = ("right" in down) - ("left" in down), ("up" in down) - ("down" in down)
            slow = self.slowdown if dx and dy else 1
            dx, dy = dx / self.unit[0] / slow, dy / self.unit[1] / slow * (1 if self.origin == "bottom-left" else -1)
            end = x + dx * hold.ms, y + dy * hold.ms
            assert self.gap((x, y), end) > 0, f"touches a rock at {ms} ms"
            for part in range(0, math.ceil(hold.ms), 4) if self.guards else ():
                assert self.guard_gap((x + dx * part, y + dy * part), ms + part) > 0, f"touches a guard at {ms} ms"
            (x, y), ms = end, ms + hold.ms
            assert -miss[0] <= x <= SIZE + miss[0] and -miss[1] <= y <= SIZE + miss[1], "leaves the stage"
            while waypoints and abs(x - waypoints[0][0]) <= miss[0] and abs(y - waypoints[0][1]) <= miss[1]:
                waypoints.pop(0)
        assert not waypoints, f"never reaches {waypoints[0]}"
        return ms


def random_field(seed, *, legs=1, guards=0):
    """A field, and Dijkstra's time for its route."""
    rng = random.Random(seed)

    def anywhere():
        return rng.uniform(0, SIZE), rng.uniform(0, SIZE)

    while True:
        made = Field(
            unit=rng.choice([(100, 100), (100, 100), (93, 93), (100, 140), (150, 80)]),
            diagonal=rng.choice(["sqrt2", "sqrt2", 1, 1.2, 2, "none"]),
            rate=rng.choice(["ntsc", "ntsc", "pal", None]),
            origin=rng.choice(["bottom-left", "top-left"]),
            radius=rng.choice([0, 0.25, 0.4]),
            rocks=[(*anywhere(), rng.uniform(0.3, 1.8)) for _ in range(rng.randint(4, 12 if guards else 30))],
            guards=[(anywhere(), anywhere(), rng.uniform(0.2, 0.9), rng.uniform(0.3, 1.2)) for _ in range(guards)],
            route=[(rng.randint(0, SIZE), rng.randint(0, SIZE)) for _ in range(legs + 1)],
        )
        pairs = list(itertools.pairwise(made.route))
        if made.guard_gap(made.route[0], 0) > 2 and all(
            min(made.gap(a, a), made.gap(b, b)) > 0.15 and math.dist(a, b) > 5 for a, b in pairs
        ):
            times = list(itertools.starmap(made.dijkstra, pairs))
            if None not in times:
                return made, sum(times)


AVOID = {"collision": {"then": "avoid"}}
STEER = {"steering": {"every": "100ms"}}


@pytest.mark.parametrize("seed", range(150))
def test_it_arrives_untouched_and_within_five_percent_of_dijkstra(tmp_path, seed):
    made, best = random_field(seed)
    assert made.follow(bot.plan(made.load(tmp_path, [AVOID]))) <= best * 1.05


@pytest.mark.parametrize("seed", range(1000, 1030))
@pytest.mark.parametrize("hooks", [[STEER, AVOID], [AVOID, STEER]], ids=["steering first", "avoiding first"])
def test_with_steering_it_arrives_untouched(tmp_path, seed, hooks):
    made, best = random_field(seed, legs=2)
    assert made.follow(bot.plan(made.load(tmp_path, hooks))) <= best * 3


@pytest.mark.parametrize("seed", range(2000, 2030))
@pytest.mark.parametrize("hooks", [[AVOID], [STEER, AVOID]], ids=["alone", "with steering"])
def test_among_patrols_it_arrives_untouched(tmp_path, seed, hooks):
    made, best = random_field(seed, guards=4)
    assert made.follow(bot.plan(made.load(tmp_path, hooks))) <= best * 3 + 5000


def test_the_model_notices_a_touch(tmp_path):
    made = Field((100, 100), "sqrt2", "ntsc", "bottom-left", 0, [(5, 5, 0.01)], route=[(0, 5), (10, 5)])
    with pytest.raises(AssertionError, match="touches a rock"):
        made.follow(bot.plan(made.load(tmp_path, [])))
