"""What every step has in common, and how a list of steps is read. The kinds themselves are in `bot/steps/`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Protocol, TypeVar, dataclass_transform

from bot.errors import printable, quoted
from bot.gamepad import Button, PadState
from bot.geometry import Point
from bot.sequence import values
from bot.sequence.conditions import Condition
from bot.sequence.faults import Misread, Place
from bot.sequence.nodes import Items, Node, Pairs, Text, is_empty, place_of, show
from bot.sequence.parser import Entries, Parser, accepts, key, keys_of, reads_dollars, unknown_key
from bot.sequence.quantities import Duration
from bot.sequence.spelling import fold

KINDS: dict[str, type[Step]] = {}
"""Every kind of step, by the key that names it in a file."""
_BARE: list[Callable[[Node, Parser], Step]] = []
_LATE: list[Callable[[type[Step], Node, Entries, Parser], Step | None]] = []
UNTOLD = 1e12
"""A stand-in for a number of steps that only planning can tell."""
Kind = TypeVar("Kind", bound="type[Step]")


class Routines(Protocol):
    """What a step needs of its sequence, to tell where it leads."""

    def routines_named(self, name: str) -> list[list[Step]]: ...

    def move_steps(self) -> list[list[Step]]: ...


class StepCounter(Protocol):
    """A step asks this how many steps its children or a routine come to."""

    def steps(self, steps: list[Step]) -> float: ...

    def routine(self, name: str, where: Place) -> float: ...

    def moves(self, where: Place) -> float: ...

    def passes_until(self, condition: Condition | None, otherwise: float) -> float:
        """Give UNTOLD if a plan works the condition out. One that only a sensor can tell is guessed, and so ends."""


@reads_dollars()
@accepts(values.name)
def label(node: Node, parser: Parser) -> str:
    text = values.name(node, parser)
    if text.isdigit():
        raise Misread(node, f"the label {quoted(text)} would be taken for a line number. Put a letter in it.")
    return text


@dataclass(slots=True, kw_only=True, eq=False)
class Step:
    """A step with no action only waits for `at` or carries a label. A kind of step overrides what it needs to."""

    word: ClassVar[str] = ""
    """The key that names this kind."""
    is_counted: ClassVar[bool] = True
    """Whether reports count it as a step. They do not count one that only leads to other steps."""
    may_move: ClassVar[bool] = False
    """Whether it can change the waypoint, which is therefore unknown after a faulty one."""
    is_reserved: ClassVar[bool] = False
    """Whether its word alone is a fault. Otherwise that is the name of a place or a body, as any other word is."""
    breaks_out: ClassVar[bool] = False
    """Whether it ends steps that it is in, as `leave` and `finish` do."""
    left_by: ClassVar[tuple[str, ...]] = ()
    """With these words, `leave` means the nearest step of this kind."""
    counting_keys: ClassVar[tuple[str, ...]] = ()
    """`further_steps` turns on these keys, so it cannot be asked while one of them waits for a `$`."""
    needs_one_of: ClassVar[tuple[str, ...]] = ()
    """`check` wants one of these keys at least, which the schema then does too."""
    instead: ClassVar[Mapping[str, str]] = {}
    """For other kinds' words that people put into this kind by mistake, what to write instead."""

    where: Place
    at: Duration | None = key(values.duration, "When this step starts, counted from the last `sync`.", None)
    label: str | None = key(label, "A unique name, at which a run can start, end or carry on.", None)

    # Parsing

    def check(self, entries: Entries) -> None:
        """Raise Misread if the keys, each of which is sound, make no sense together."""

    def note(self, parser: Parser) -> None:
        """Tell `parser` what the whole file must know of this step. A value that waits for a `$` is still None."""

    @property
    def kind(self) -> type[Step]:
        return type(self)

    def children(self) -> list[list[Step]]:
        """Give each list of steps that is written inside this one."""
        record: type = type(self)
        names = _child_fields(record)
        return [steps for name in names if (steps := getattr(self, name))] if names else []

    def beside(self) -> list[Step] | None:
        """Give those of its children that run beside it, as a task of their own."""
        return None

    def routines(self, sequence: Routines) -> list[list[Step]]:
        """Give the steps of each routine that it may call."""
        return []

    def leads_to(self, sequence: Routines) -> Iterator[Step]:
        """Give each step that it may lead to, in its children and in the routines that they call."""
        steps, seen = [self], set()
        while steps:
            step = steps.pop()
            for inner in (*step.children(), *step.routines(sequence)):
                if id(inner) not in seen:
                    seen.add(id(inner))
                    steps += inner
                    yield from inner

    def variables_set(self) -> Iterable[str]:
        return ()

    def further_steps(self, count: StepCounter) -> float:
        """Give the most steps that performing this one leads to, which is infinite if they may never end."""
        return sum(map(count.steps, self.children()))

    @property
    def endless_loop(self) -> list[Step] | None:
        """The steps that it repeats for ever, so that nothing after it is reached."""
        return None

    @property
    def varies(self) -> bool:
        """Whether the game decides how often its children run, so that a run cannot carry on from among them."""
        return False

    def may_be_left(self) -> None:
        """Note that a `leave` leads out of this step. Called as the file is read."""

    # Showing

    def words(self) -> str:
        """Say what it does in a few words, for the table, the live view and the editor."""
        return self.word

    def __str__(self) -> str:
        text = self.words() if self.at is None else f"at {self.at} {self.words()}".rstrip()
        return printable(f"{self.label}: {text}" if self.label else text)

    @property
    def named_buttons(self) -> frozenset[Button]:
        """The buttons that its words name, which the table therefore leaves out of "also held"."""
        return frozenset()

    @property
    def presses(self) -> PadState:
        """What it puts down, as far as that is written out. A walk's direction is left out."""
        return PadState(self.named_buttons or frozenset())

    @property
    def point(self) -> Point | str | None:
        """The point or the name that it leads to, as written."""
        return None

    @property
    def offset(self) -> Point | None:
        """How far from the last waypoint it leads, if it is written that way."""
        return None


@dataclass(slots=True, kw_only=True, eq=False)
class Broken(Step):
    """A stand-in for a step with a fault, so that `check` can go on to the steps after it."""

    may_move: ClassVar[bool] = True
    meant: type[Step] | None = None
    """What it was meant to be, if that much could be read."""


@dataclass_transform(kw_only_default=True, eq_default=False)
def step_kind(word: str, *, reserved: bool = False) -> Callable[[Kind], Kind]:
    """Make a subclass of Step the kind that the key `word` names. It becomes a dataclass with slots."""

    def register(kind: Kind) -> Kind:
        kind.word, kind.is_reserved = word, reserved
        KINDS[word] = kind = dataclass(slots=True, kw_only=True, eq=False)(kind)  # type: ignore[assignment]
        return kind

    return register


def bare_step(read: Callable[[Node, Parser], Step]) -> None:
    """Make this the reader of a step that is written as a point or a name alone."""
    _BARE[:] = [read]


def late_step(read: Callable[[type[Step], Node, Entries, Parser], Step | None]) -> None:
    """Make this the reader of a step whose values are worked out as it starts. It gives None for any other."""
    _LATE[:] = [read]


@reads_dollars()
def read_steps(node: Node, parser: Parser) -> list[Step]:
    if not isinstance(node, Items):
        raise Misread(
            node, f"expected a list of steps, but found {show(node)}. Start each step with a dash: `- [8, 2]`."
        )
    return [parser.attempt(_step, item) or Broken(where=place_of(item)) for item in node.items]


@cache
def _child_fields(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in keys_of(kind).values() if field.metadata["read"] is read_steps)


def _step(node: Node, parser: Parser) -> Step:
    if isinstance(node, Text):
        if is_empty(node):
            raise Misread(node, "this step is empty. Write a step after the dash, or remove the line.")
        if (word := fold(node.text).partition(" ")[0]) in KINDS and KINDS[word].is_reserved:
            raise Misread(node, f"a colon and a value must follow `{word}`, as in `tap: cross` or `wait: 1s`.")
    if not isinstance(node, Pairs) or (entries := parser.entries(node, "a step")).keys() == {"x", "y"}:
        return _BARE[0](node, parser)
    return read_step(_kind(node, entries), node, entries, parser)


def read_step(kind: type[Step], node: Node, entries: Entries, parser: Parser) -> Step:
    if late := _LATE[0](kind, node, entries, parser):
        return late
    fields, whole = parser.fields(kind, entries, node)
    if not whole:
        return Broken(where=place_of(node), meant=kind)
    step = kind(where=place_of(node), **fields)
    step.check(entries)
    step.note(parser)
    return step


def _kind(node: Node, entries: Entries) -> type[Step]:
    """Give the kind of step that takes all of these keys."""
    if not entries:
        raise Misread(node, "this step is empty. Write one such as `tap: cross`, or remove it.")
    named = [word for word in entries if word in KINDS]
    # One kind's word may be an ordinary key of another, as `hold` is of a walk.
    actions = [word for word in named if not any(other != word and word in keys_of(KINDS[other]) for other in named)]
    kind = KINDS[actions[0]] if actions else Step
    if len(actions) > 1:
        first, second, *more = actions
        remedy = None if more else KINDS[first].instead.get(second) or KINDS[second].instead.get(first)
        message = f"one step cannot both `{first}` and `{second}`. {remedy or 'Give each its own dash.'}"
        raise Misread(entries[second][0], message)
    if stray := [word for word in entries if word not in keys_of(kind)]:
        _explain_stray_keys(stray, entries, kind)
    return kind


def _explain_stray_keys(stray: list[str], entries: Entries, kind: type[Step]) -> None:
    """Raise Misread, unless the keys are simply unknown to a step that has an action. Reading its keys reports that."""
    every_key = dict.fromkeys([*KINDS, *(word for other in KINDS.values() for word in keys_of(other))])
    for word in stray if kind is Step else ():
        if word not in every_key:
            raise Misread(entries[word][0], unknown_key(entries[word][0].text, every_key, preferred=KINDS))
    for word in stray:
        if word in every_key:
            owners = " or ".join(f"`{action}`" for action, other in KINDS.items() if word in keys_of(other))
            here = "and this step has no action" if kind is Step else f"not with `{kind.word}`"
            raise Misread(entries[word][0], f"`{word}` goes with {owners}, {here}.")
