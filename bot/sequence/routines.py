"""A routine is a named list of steps, which may take parameters."""

from __future__ import annotations

from dataclasses import dataclass

from bot.sequence.nodes import Node, Pairs
from bot.sequence.reading import Reading, accepts, key
from bot.sequence.steps import Step, read_steps
from bot.sequence.variables import Value, read_defaults


@dataclass(kw_only=True, eq=False)
class Routine:
    takes: dict[str, Value] = key(read_defaults, "Its parameters, each with its default.", factory=dict)
    steps: list[Step] = key(read_steps, "List what the routine does under `steps`.")


@accepts(read_steps, Routine)
def read_routine(node: Node, reading: Reading) -> Routine:
    entries = reading.entries(node, "a routine") if isinstance(node, Pairs) else {}
    takes = entries.pop("takes", None)
    outer, reading.parameters = reading.parameters, (takes and reading.attempt(read_defaults, takes[1])) or {}
    try:
        if not takes and "steps" not in entries:
            return Routine(steps=read_steps(node, reading))
        fields, _ = reading.fields(Routine, entries, node)
        return Routine(takes=reading.parameters, steps=fields.get("steps", []))
    finally:
        reading.parameters = outer
