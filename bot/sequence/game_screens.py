"""`screens` and `lost`: the game's screens, how each is told, and the moves that lead from one to another."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from bot.sequence import limits, values
from bot.sequence.conditions import Condition, watched_condition
from bot.sequence.faults import Misread, Place
from bot.sequence.nodes import Node, Pairs, place_of
from bot.sequence.parser import Parser, accepts, key
from bot.sequence.routines import Routine
from bot.sequence.spelling import Names
from bot.sequence.steps import Broken, read_steps

SCREEN = "screen"
"""The name by which expressions know the screen that shows."""


@dataclass(kw_only=True, eq=False)
class Move(Routine):
    """Steps that `reach` calls: those that lead to another screen, or those under `lost`."""

    where: Place


@contextlib.contextmanager
def _only_for_screens(parser: Parser) -> Iterator[None]:
    """Mark the values that the block names, so that a sequence that never asks for a screen needs no sensor."""
    before = len(parser.sensed)
    try:
        yield
    finally:
        parser.sensed[before:] = [use._replace(is_for_screens=True) for use in parser.sensed[before:]]


@accepts(read_steps)
def read_move(node: Node, parser: Parser) -> Move:
    with _only_for_screens(parser):
        return Move(steps=read_steps(node, parser), where=place_of(node))


@accepts(values.Named[Any](read_move, "", None))
def _moves(node: Node, parser: Parser) -> Names[Move]:
    if not isinstance(node, Pairs):
        raise Misread(node, "`to` names each screen with the steps that lead there, as in {field: [{tap: circle}]}.")
    moves = {}
    for name, (written, steps) in parser.entries(node, "moves", exact=True).items():
        parser.mentions.append(("screen", written))
        move = parser.attempt(read_move, steps)
        moves[name] = move or Move(steps=[Broken(where=place_of(steps))], where=place_of(steps))
    return Names(moves)


@dataclass(kw_only=True, eq=False)
class GameScreen:
    name: str
    where: Place
    when: Condition = key(watched_condition, "Give the condition that tells this screen under `when`.")
    to: Names[Move] = key(_moves, "Other screens, each with the steps that lead there from this one.", factory=Names)


@accepts(GameScreen)
def _screen(node: Node, parser: Parser) -> GameScreen:
    return parser.record(GameScreen, node, "`when` and `to`", name="", where=place_of(node))


@accepts(values.Named[Any](_screen, "", None))
def read_screens(node: Node, parser: Parser) -> Names[GameScreen]:
    entries = parser.entries(node, "screens", exact=True)
    if len(entries) > limits.SCREENS:
        raise Misread(node, f"there are more screens than the limit of {limits.SCREENS}. Share them among stages.")
    screens = {}
    for name, (written, value) in entries.items():
        where = place_of(written)
        if not name.strip():
            parser.fault(where, "this screen has no name. Give it one, such as `field`.")
        with _only_for_screens(parser):
            screen = parser.attempt(_screen, value)
        # One with a fault stands in, so that the uses of its name raise no further faults.
        when, moves = (screen.when, screen.to) if screen else (Condition((), where), Names[Move]())
        screens[name] = GameScreen(name=name, where=where, when=when, to=moves)
    return Names(screens)


def showing(screens: Mapping[str, GameScreen], known: Mapping[str, Any]) -> str | None:
    """Return the name of the first screen that is met, "" if none is, or None if that turns on what is unknown."""
    for name, screen in screens.items():
        try:
            truth = screen.when.truth(known)
        except (Misread, TypeError):  # reading, or `reach`, reports a faulty condition
            return None
        if truth is not False:
            return name if truth else None
    return ""
