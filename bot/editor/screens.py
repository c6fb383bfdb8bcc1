"""The graph of a stage's screens as the page draws it, and which of them shows."""

from __future__ import annotations

from collections import Counter

from bot.devices import SensorValues
from bot.editor.stepview import Json
from bot.planner.wayfinding import costs_to, edges_of
from bot.sequence.game_screens import GameScreen, Move, showing
from bot.sequence.model import Sequence
from bot.sequence.spelling import Names
from bot.sequence.stage import Stage
from bot.sequence.variables import Values

_WORDS = 200


def screens_at(sequence: Sequence, index: int) -> Names[GameScreen]:
    """Return the screens that are looked for on a stage, including those that an earlier one hands on."""
    return sequence.screens_on(stage_with_screens(sequence, index))


def stage_with_screens(sequence: Sequence, index: int) -> Stage:
    return next((stage for stage in reversed(sequence.stages[: index + 1]) if stage.screens), sequence.stage)


def forms_of(sequence: Sequence, index: int) -> Json:
    """Give each screen as its form shows it, in the order in which they are looked for, and the steps under `lost`."""
    lost = sequence.lost or stage_with_screens(sequence, index).lost
    return {
        "screens": [
            {"name": name, "when": str(screen.when), "moves": [[to, _words(move)] for to, move in screen.to.items()]}
            for name, screen in screens_at(sequence, index).items()
        ],
        "lost": _words(lost) if lost else [],
    }


def _words(move: Move) -> list[str]:
    return [str(step)[:_WORDS] for step in move.steps]


def graph_of(screens: Names[GameScreen]) -> Json:
    """Put the screen that most moves lead to on the right, and each other a column to the left for every move away."""
    edges = [edge for edge in edges_of(screens.values()) if edge.target in screens and edge.target != edge.source]
    arrivals = Counter(edge.target for edge in edges)
    away = costs_to(max(screens, key=arrivals.__getitem__, default=""), dict.fromkeys(edges, 1))
    columns: dict[int, list[str]] = {}
    for name in screens:
        columns.setdefault(away.get(name, len(screens)), []).append(name)
    return {
        "columns": [
            [{"name": name, "when": str(screens[name].when)[:_WORDS]} for name in names]
            for _, names in sorted(columns.items(), reverse=True)
        ],
        "moves": [
            {"from": source, "to": target, "words": ", ".join(map(str, move.steps))[:_WORDS]}
            for source, target, move in edges
        ],
    }


def screen_in(values: SensorValues, screens: Names[GameScreen], sequence: Sequence) -> str | None:
    """Return the name of the screen that these values show, "" for none, or None if that cannot be told."""
    known = {name: value for name, value in values.items() if value is not None}
    return showing(screens, Values(known | sequence.vars, float, float, set(), is_blind=False)) if values else None
