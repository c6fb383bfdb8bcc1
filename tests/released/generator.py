"""Seeded sequences that use every feature of format 1. Changing what a seed gives means recording the presses again."""

import json
import random

import bot

BUTTONS = ["cross", "circle", "l1", "r2", ["l1", "r1"], "left", "up"]
PLACES = {"door": [9, 2], "well": [1.5, 7]}
BODIES = {
    "rock": {"at": [4.5, 4.5], "radius": 0.4},
    "coin": {"at": [3, 2], "radius": 1.5},
    "gem": {"at": [7, 6, 0.5], "radius": 1.5},
    "guard": {"patrol": [[0, 0], [8, 3], [2, 8]], "speed": 0.3, "radius": 0.4},
}


class Scripted:
    """A plug-in hook that gives each kind of answer, at times that follow from its seed."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.next_ms = self.rng.randint(0, 900)

    def decide(self, view):
        if view.time_ms < self.next_ms + 0.5:
            return None
        self.next_ms = view.time_ms + self.rng.randint(0, 1500)
        steers = [bot.Steer(way) for way in ("up", "left", None)]
        steps = [
            [],
            [{"tap": "start"}],
            [{"wait": "70ms"}, {"release": "all"}],
            [{"move": [0.5, 0]}],
            [{"press": "l2"}],
        ]
        answers = [*steers, *map(bot.Do, steps), bot.Do(remove=["coin"]), bot.Do(restore=["coin"]), bot.Skip()]
        return bot.Stop("enough") if self.rng.random() < 0.02 else self.rng.choice(answers)

    def arrive(self, view):
        return bot.Do([{"hold": "select", "for": "40ms"}]) if self.rng.random() < 0.2 else None


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.rate = self.rng.choice([None, "ntsc", "ntsc", "pal", 30])
        self.labels = []

    def maybe(self, share, **keys):
        return keys if self.rng.random() < share else {}

    def time(self):
        rng = self.rng
        forms = [f"{rng.randint(5, 400)}ms", f"{rng.randint(1, 3)}/4 beat"]
        return rng.choice([*forms, f"{rng.randint(1, 20)}f"] if self.rate else forms)

    def point(self):
        return [round(self.rng.uniform(0, 10), self.rng.choice([0, 2])) for _ in "xy"]

    def stage(self):
        rng = self.rng
        return {
            "unit": rng.choice(["100ms", "47ms", {"x": "70ms", "y": "110ms"}]),
            "diagonal": rng.choice(["sqrt2", "sqrt2", 1, 1.3, "none"]),
            **self.maybe(0.3, origin="top-left"),
            **self.maybe(0.2, walk="left-stick"),
            **self.maybe(0.3, size=[10, 10]),
            **self.maybe(0.4, radius=0.2),
        }

    def press(self, depth):
        """Give a step that may also stand under `during`."""
        rng, button = self.rng, self.rng.choice(BUTTONS)
        return rng.choice(
            [
                lambda: {"tap": button},
                lambda: {"tap": button, "for": self.time(), "gap": rng.choice([self.time(), 0]), "times": 2},
                lambda: {"hold": button, "for": self.time()},
                lambda: {"press": button},
                lambda: {"release": rng.choice([button, "all"])},
                lambda: {
                    "stick": {rng.choice(["left", "right"]): [0.5, -1]},
                    **self.maybe(0.6, **{"for": self.time()}),
                },
                lambda: {"wait": self.time()},
                lambda: {"wait": {"hp": {"below": 5}}, **self.maybe(0.7, assume=self.time())},
                lambda: {"do": "confirm"},
                lambda: self.loop(self.press, depth) if depth < 2 else {"sync": 0},
            ]
        )()

    def loop(self, make, depth):
        body = [*(make(depth + 1) for _ in range(self.rng.randint(0, 2))), {"wait": self.time()}]
        if self.rng.random() < 0.3:
            body = [{"sync": self.rng.choice([0, "10ms"])}, {"at": "130ms", "tap": "r3"}, {"at": "1/2 beat + 200ms"}]
        if self.rng.random() < 0.6:
            return {"repeat": self.rng.randint(0, 3), "steps": body}
        count = self.rng.choice([3, "forever"])
        return {"repeat": count, "until": {"hp": 0}, **self.maybe(0.6, assume="900ms"), "steps": body}

    def walk(self, depth):
        rng = self.rng
        during = [self.press(depth + 1) for _ in range(rng.randint(1, 3))]
        during += [{"repeat": "forever", "steps": [{"tap": "triangle"}]}] * (rng.random() < 0.3)
        return {
            **rng.choice(
                [{"to": self.point()}, {"to": rng.choice([*PLACES, "guard"])}, {"move": [rng.randint(-2, 2), 1]}]
            ),
            **self.maybe(0.2, hold="square", speed=1.7),
            **self.maybe(0.3, during=during),
            **self.maybe(0.2, within=0.8),
            **self.maybe(0.1, timeout="9s"),
        }

    def step(self, depth=0):
        rng = self.rng
        step = rng.choice(
            [
                *[self.point, lambda: self.walk(depth), lambda: self.press(depth)] * 3,
                lambda: {"warp": self.point(), **self.maybe(0.5, stage=self.stage())},
                lambda: {"wait": "enter", **self.maybe(0.5, assume=self.time())},
                lambda: {"restore": rng.choice(["all", "coin"])},
                lambda: self.loop(self.step, depth) if depth < 2 else "door",
            ]
        )()
        if isinstance(step, dict) and not depth and rng.random() < 0.3:
            self.labels.append(f"s{len(self.labels)}")
            step["label"] = self.labels[-1]
        return step

    def hooks(self):
        rng = self.rng
        reaction = rng.choice(["skip", "stop", [{"tap": "start"}], [{"move": [1, 0], "hold": "r1"}], [{"press": "l2"}]])
        choices = [
            {"steering": {"every": rng.choice(["100ms", "40ms"]), **self.maybe(0.2, flee="guard", within=0.7)}},
            {"scripted": {"seed": rng.randint(0, 9999)}},
            {"collision": {"with": ["coin", "gem"], "then": reaction, "collect": rng.random() < 0.5}},
            {"collision": {"with": "rock", "then": "avoid"}},
            {"watch": {"when": {"hp": 1}, "then": [{"tap": "circle"}]}},
        ]
        return [hook for hook in choices if rng.random() < 0.4] if rng.random() < 0.7 else []


def random_case(seed):
    """Give the text of a sequence file, and options for `waypad plan`."""
    writer = Writer(seed)
    rng = writer.rng
    head = {
        "stage": writer.stage() | ({"rate": writer.rate} if writer.rate else {}),
        "tempo": 133,
        "places": PLACES,
        "bodies": BODIES,
        "routines": {"confirm": [{"tap": "cross", "for": writer.time()}, {"wait": writer.time()}]},
        "hooks": writer.hooks(),
        **writer.maybe(0.7, start=writer.point()),
    }
    steps = [writer.step() for _ in range(rng.randint(3, 12))]
    options = []
    if rng.random() < 0.15:
        steps.append({"repeat": "forever", "steps": [writer.step(1), {"wait": "200ms"}]})
        options += ["--max-time", f"{rng.randint(1000, 15_000)}ms"]
    if writer.labels and rng.random() < 0.3:
        options += ["--from", writer.labels[0]]
    if writer.labels[1:] and rng.random() < 0.3:
        options += ["--until", writer.labels[-1]]
    lines = [*(f"{key}: {json.dumps(value)}" for key, value in head.items()), "steps:"]
    return "\n".join([*lines, *(f"- {json.dumps(step)}" for step in steps)]), options
