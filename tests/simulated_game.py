"""A game that runs on a fake clock and does not behave quite as its stage file says. It is both pad and sensor."""

import itertools
import math
import random
from collections import deque
from dataclasses import dataclass

import bot
from bot.api import perform
from bot.planner.schedule import Schedule
from bot.player.performance import Options
from tests.helpers import NTSC_FRAME_MS, FakeClock

UNIT_MS = 100
STEP = NTSC_FRAME_MS / UNIT_MS


class Game:
    """Polls the pad in the middle of each frame, and acts on it `lag` frames later."""

    def __init__(self, start=(0, 0), *, speed=1.0, lag=2, drops=0.0, shoves=0.0, seed=0, slowdown=2**0.5):
        self.clock = FakeClock(tick_ms=0.05)
        self.position, self.speed, self.slowdown = start, speed, slowdown
        self.drops, self.shoves = drops, shoves
        self.rng = random.Random(seed)
        self.values = {}
        self.state = bot.PadState()
        self.sent = []
        self.path = []
        """For each frame: the position after it, the signs walked, and whether there was a shove."""
        self.each_frame = lambda game: None
        self.blocked = lambda point: False
        self._pipe = deque([self.state] * lag)
        self._origin = None

    def send(self, state):
        self.run()
        self._origin = self.clock.elapsed if self._origin is None else self._origin
        self.state = state
        self.sent.append(state)

    def read(self):
        self.run()
        return {"x": self.position[0], "y": self.position[1], **self.values}

    def run(self):
        while self._origin is not None and self.clock.elapsed - self._origin > (len(self.path) + 0.5) * NTSC_FRAME_MS:
            self._frame()

    def _frame(self):
        (x, y), dx, dy, shoved = self.position, 0, 0, False
        if self.rng.random() >= self.drops:  # a dropped frame neither polls nor moves
            self._pipe.append(self.state)
            down = self._pipe.popleft().buttons
            dx, dy = ("right" in down) - ("left" in down), ("up" in down) - ("down" in down)
            step = STEP * self.speed / (self.slowdown if dx and dy else 1)
            x, y = x + dx * step, y + dy * step
            if shoved := bool(dx or dy) and self.rng.random() < self.shoves:
                x, y = x + self.rng.uniform(-1.5, 1.5), y + self.rng.uniform(-1.5, 1.5)
        if not self.blocked((x, y)):
            self.position = x, y
        self.path.append((self.position, (dx, dy), shoved))
        self.each_frame(self)

    def play(self, sequence, *, sensed=True, latency=2, excerpt=None, **options):
        if sensed:
            options = {"sensors": [self], "sensor_thread": False, "latency_ms": latency * NTSC_FRAME_MS, **options}
        try:
            schedule = Schedule(sequence, excerpt, sensed=sensed)
            return perform(schedule, self, Options(clock=self.clock, realtime=False, **options), show=False)
        finally:
            self.clock.advance(200)
            self.run()


@dataclass
class Trial:
    misses: list
    """At each waypoint, in frames of travel."""
    swings: int
    """The most times that one axis turned back within one leg, with no shove to excuse it."""
    frames: int


def trial(folder, seed, *, sensed):
    """A random route in a random game. Each waypoint is followed by a tap, at which the miss is taken."""
    rng = random.Random(seed)
    start, *route = [(rng.randint(0, 12), rng.randint(0, 12)) for _ in range(4)]
    lag = rng.randint(0, 4)
    game = Game(start, speed=rng.uniform(0.8, 1.2), lag=lag, drops=0.02, shoves=0.01, seed=seed)
    steps = ", ".join(f"{list(point)}, {{tap: x, for: 5f, gap: 5f}}" for point in route)
    file = folder / "trial.yaml"
    file.write_text(f"stage: {{unit: {UNIT_MS}ms, rate: ntsc}}\nstart: {list(start)}\nsteps: [{steps}]")
    ends = []
    game.each_frame = lambda game: ends.append(len(game.path)) if tapped(game) > len(ends) else None

    def tapped(game):
        return sum("cross" in state.buttons for state in game.sent) - ("cross" in game.state.buttons)

    game.play(bot.load(file), sensed=sensed, latency=max(0, lag + rng.choice((-1, 0, 1))))
    misses = [math.dist(game.path[end - 1][0], point) / STEP for end, point in zip(ends, route, strict=True)]
    swings = max(turns(game.path[a:b], axis) for a, b in zip([0, *ends], ends, strict=False) for axis in (0, 1))
    return Trial(misses, swings, ends[-1])


def turns(frames, axis):
    """Each shove excuses one."""
    signs = [signs[axis] for _, signs, _ in frames if signs[axis]]
    return sum(a != b for a, b in itertools.pairwise(signs)) - sum(shoved for *_, shoved in frames)
