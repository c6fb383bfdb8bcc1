"""The steps of a sequence: one dataclass for each kind, named in the file by its first key."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from bot.errors import quoted
from bot.gamepad import Button, Stick
from bot.geometry import Point
from bot.sequence import limits, values
from bot.sequence.faults import Misread, Place
from bot.sequence.memory import Test, condition
from bot.sequence.nodes import Items, Node, Pairs, Text, is_empty, place_of, show
from bot.sequence.quantities import Duration, parse_duration
from bot.sequence.reading import Entries, Reading, key, keys_of, unknown_key
from bot.sequence.spelling import fold

if TYPE_CHECKING:
    from bot.sequence.stage import Stage

SHORT_PRESS = parse_duration("50ms")
FOREVER = math.inf


def read_steps(node: Node, reading: Reading) -> list[Step]:
    if not isinstance(node, Items):
        raise Misread(
            node, f"expected a list of steps, but found {show(node)}. Start each step with a dash: `- [8, 2]`."
        )
    return [reading.attempt(_step, item) or Broken(where=place_of(item)) for item in node.items]


def target(node: Node, reading: Reading, kind: str = "place") -> Point | str:
    if type(node) is Items or values.looks_like_point(node):
        return values.point(node, reading)
    return values.Mention(kind)(node, reading)


def destination(node: Node, reading: Reading) -> Point | str:
    return target(node, reading, "place or body")


def to_restore(node: Node, reading: Reading) -> list[str] | Literal["all"]:
    return "all" if values.is_word(node, "all") else values.body_names(node, reading)


def label(node: Node, reading: Reading) -> str:
    text = values.name(node, reading)
    if text.isdigit():
        raise Misread(node, f"--from would take the label {quoted(text)} for a line number. Put a letter in it.")
    return text


def to_release(node: Node, reading: Reading) -> frozenset[Button] | Literal["all"]:
    return "all" if values.is_word(node, "all") else values.buttons(node, reading)


def awaited(node: Node, reading: Reading) -> Duration | Test | Literal["enter"]:
    if isinstance(node, Pairs):
        return condition(node, reading)
    return "enter" if values.is_word(node, "enter") else values.duration(node, reading)


def passes(node: Node, reading: Reading) -> float:
    if isinstance(node, Text) and fold(node.text)[:1].isalpha():
        return values.OneOf({"forever": FOREVER})(node, reading)
    return values.count(node, reading)


@dataclass(frozen=True, slots=True)
class Sticks:
    left: Stick | None = key(values.tilt, "The left stick as [x, y], each from -1 to 1. Up is positive.", None)
    right: Stick | None = key(values.tilt, "The right stick as [x, y], each from -1 to 1. Up is positive.", None)


def sticks(node: Node, reading: Reading) -> Sticks:
    value = reading.record(Sticks, node, "`left` or `right` with a tilt")
    if value == Sticks():
        raise Misread(node, "this names no stick. Write `stick: {left: [0, 1]}`.")
    return value


def next_stage(node: Node, reading: Reading) -> Stage:
    from bot.sequence.stage import read_stage  # stages hold routines, and routines may change the stage

    return read_stage(node, reading)


@dataclass(slots=True, kw_only=True, eq=False)
class Step:
    """Alone, it only waits for `at` or carries a label."""

    where: Place
    at: Duration | None = key(values.duration, "When this step starts, counted from the last `sync`.", None)
    label: str | None = key(label, "A unique name for --from and --until.", None)

    def inner(self) -> list[Step]:
        """The steps written inside this one."""
        return []


@dataclass(slots=True, kw_only=True, eq=False)
class Broken(Step):
    """Stands in for a step with a fault, so that `check` can go on to the steps after it."""

    kind: type[Step] | None = None
    """What it was meant to be, if that much could be read."""


@dataclass(slots=True, kw_only=True, eq=False)
class Walk(Step):
    hold: frozenset[Button] = key(values.buttons, "Buttons held for the whole walk.", frozenset())
    speed: float = key(values.Between(0.001, 1000), "How many times faster than `unit` this walk goes.", 1.0)
    during: list[Step] | None = key(read_steps, "Presses made alongside the walk.", None)
    within: float | None = key(values.Between(0, limits.NUMBER), "End the walk this many cells from its goal.", None)
    timeout: Duration | None = key(values.nonzero_duration, "Fail if the walk has not ended by then.", None)

    def inner(self) -> list[Step]:
        return self.during or []


@dataclass(slots=True, kw_only=True, eq=False)
class To(Walk):
    to: Point | str = key(destination, "Walk to a point [x, y] or a named place, or follow a body.")


@dataclass(slots=True, kw_only=True, eq=False)
class Move(Walk):
    move: Point = key(values.point, "Walk [dx, dy] from the last waypoint.")


@dataclass(slots=True, kw_only=True, eq=False)
class Tap(Step):
    tap: frozenset[Button] = key(values.buttons, "Press and release a button, or a list of them together.")
    for_: Duration = key(values.duration, "How long it stays down. The default is 50ms.", SHORT_PRESS)
    gap: Duration = key(values.duration, "How long it stays up afterwards. The default is 50ms.", SHORT_PRESS)
    times: int = key(values.count, "How many taps.", 1)


@dataclass(slots=True, kw_only=True, eq=False)
class HoldDown(Step):
    hold: frozenset[Button] = key(values.buttons, "Hold buttons for a time, with no gap after it.")
    for_: Duration = key(values.duration, "How long to hold, such as 500ms. To leave a button down, use `press`.")


@dataclass(slots=True, kw_only=True, eq=False)
class Press(Step):
    press: frozenset[Button] = key(values.buttons, "Put buttons down, and leave them down over later steps.")


@dataclass(slots=True, kw_only=True, eq=False)
class Release(Step):
    release: frozenset[Button] | Literal["all"] = key(to_release, "Let go of buttons. `all` also centres the sticks.")


@dataclass(slots=True, kw_only=True, eq=False)
class Tilt(Step):
    stick: Sticks = key(sticks, "Tilt the sticks. They stay until changed, or for `for`.")
    for_: Duration | None = key(values.duration, "How long, before the sticks go back.", None)


@dataclass(slots=True, kw_only=True, eq=False)
class Wait(Step):
    wait: Duration | Test | Literal["enter"] = key(awaited, "Wait for a duration, for `enter`, or for a condition.")
    timeout: Duration | None = key(values.nonzero_duration, "Fail if the condition is not met by then.", None)
    assume: Duration | None = key(values.duration, "The time that a plan takes an open-ended wait to last.", None)

    @property
    def condition(self) -> Test | None:
        return self.wait if isinstance(self.wait, Test) else None


@dataclass(slots=True, kw_only=True, eq=False)
class Sync(Step):
    sync: Duration = key(values.duration, "Set the clock that later `at` times are read on, usually to 0.")


@dataclass(slots=True, kw_only=True, eq=False)
class Warp(Step):
    warp: Point | str = key(target, "The game moved the character here. Presses nothing.")
    stage: Stage | None = key(next_stage, "The stage from here on.", None)


@dataclass(slots=True, kw_only=True, eq=False)
class Repeat(Step):
    repeat: float = key(passes, "Run `steps` this many times, or `forever`.")
    steps: list[Step] = key(read_steps, "List the steps to repeat under `steps`.")
    until: Test | None = key(condition, "Start no further pass once this condition is met.", None)
    timeout: Duration | None = key(values.nonzero_duration, "Fail if `until` is not met by then.", None)
    assume: Duration | None = key(values.duration, "The time after which a plan takes `until` to be met.", None)

    @property
    def condition(self) -> Test | None:
        return self.until

    @property
    def never_ends(self) -> bool:
        return self.repeat == FOREVER and not self.until

    def inner(self) -> list[Step]:
        return self.steps


@dataclass(slots=True, kw_only=True, eq=False)
class Call(Step):
    do: str = key(values.Mention("routine"), "Run a routine.")


@dataclass(slots=True, kw_only=True, eq=False)
class Restore(Step):
    restore: list[str] | Literal["all"] = key(to_restore, "Bring back a collected body, a list of them, or `all`.")


ACTIONS: dict[str, type[Step]] = {
    "to": To,
    "move": Move,
    "tap": Tap,
    "hold": HoldDown,
    "press": Press,
    "release": Release,
    "stick": Tilt,
    "wait": Wait,
    "sync": Sync,
    "warp": Warp,
    "repeat": Repeat,
    "do": Call,
    "restore": Restore,
}
_STEP_KEYS = dict.fromkeys([*ACTIONS, *(word for kind in ACTIONS.values() for word in keys_of(kind))])


def _step(node: Node, reading: Reading) -> Step:
    where = place_of(node)
    if type(node) is Items:
        return To(where=where, to=values.point(node, reading))
    if is_empty(node):
        raise Misread(node, "this step is empty. Write a step after the dash, or remove the line.")
    if isinstance(node, Text) and (word := fold(node.text).partition(" ")[0]) in ACTIONS:
        raise Misread(node, f"a colon and a value must follow `{word}`, as in `tap: cross` or `wait: 1s`.")
    if not isinstance(node, Pairs):
        return To(where=where, to=destination(node, reading))
    entries = reading.entries(node, "a step")
    if entries.keys() == {"x", "y"}:
        return To(where=where, to=values.point(node, reading))
    kind = _kind(node, entries)
    fields, whole = reading.fields(kind, entries, node)
    if not whole:
        return Broken(where=where, kind=kind)
    step = kind(where=where, **fields)
    if isinstance(step, Wait | Repeat) and not step.condition:
        for word in ("timeout", "assume"):
            if word in entries and not (word == "assume" and getattr(step, "wait", None) == "enter"):
                raise Misread(entries[word][0], f"`{word}` does nothing in a step with no condition. Remove it.")
    return step


def _kind(node: Node, entries: Entries) -> type[Step]:
    """The kind of step that takes all of these keys."""
    actions = [word for word in entries if word in ACTIONS]
    if "hold" in actions and ("to" in actions or "move" in actions):
        actions.remove("hold")
    kind = ACTIONS[actions[0]] if actions else Step
    stray = [word for word in entries if word not in keys_of(kind)]
    if not entries:
        raise Misread(node, "this step is empty. Write one such as `tap: cross`, or remove it.")
    for word in stray if not actions else ():
        if word not in _STEP_KEYS:
            raise Misread(entries[word][0], unknown_key(entries[word][0].text, _STEP_KEYS))
    if len(actions) > 1:
        remedy = "Write `times` to repeat a tap." if {"tap", "repeat"} == set(actions) else "Give each its own dash."
        raise Misread(entries[actions[1]][0], f"one step cannot both `{actions[0]}` and `{actions[1]}`. {remedy}")
    for word in stray:
        if word in _STEP_KEYS:
            owners = " or ".join(f"`{action}`" for action, other in ACTIONS.items() if word in keys_of(other))
            here = f"not with `{actions[0]}`" if actions else "and this step has no action"
            raise Misread(entries[word][0], f"`{word}` goes with {owners}, {here}.")
    return kind
