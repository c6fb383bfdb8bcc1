"""Which stage holds the values or the menus that another one uses, and taking one of those out."""

from __future__ import annotations

from functools import partial

from bot.editor.renaming import entry_of
from bot.editor.stages import StageChanges
from bot.errors import UsageError, quoted
from bot.rewriting.outline import Part
from bot.rewriting.splicing import Splice, remove
from bot.sequence.model import Sequence
from bot.sequence.stage import Stage


def holder_of(stages: list[Stage], table: str) -> Stage:
    """Give the stage that takes a value or a menu for the last of these.

    One that got such a table or a `screen` of its own would lose what it is handed.
    """
    with_screens = [stage for stage in stages if stage.screen]
    with_tables = [stage for stage in with_screens if getattr(stage.screen, table) is not None]
    return (with_tables or with_screens or stages)[-1]


def unmark(changes: StageChanges, sequence: Sequence, index: int, name: str | None) -> None:
    """Take out a value or a menu that nothing uses, or with None the position. Its pictures stay."""
    if name is None:
        changes.change(sequence.stages[index], lambda text, stage: remove(text, *entry_of(stage, "screen", "position")))
        return
    for table in ("values", "menus"):
        stage = holder_of(sequence.stages[: index + 1], table)
        if value := (getattr(stage.screen, table, None) or {}).get(name):
            _refuse_if_used(sequence, {name + suffix for suffix in value.suffixes})
            changes.change(stage, partial(_without, table, name))


def _refuse_if_used(sequence: Sequence, names: set[str]) -> None:
    uses = [where for name, where in sequence.sensed.items() if name in names]
    for where in uses + [screen.where for screen in sequence.all_screens() if names & {*screen.when.names}]:
        raise UsageError(f"line {where.line} of {quoted(where.source.path.name)} still uses it. Change that first.")


def _without(table: str, name: str, text: str, stage: Part) -> list[Splice]:
    return remove(text, *entry_of(stage.get("screen") or stage, table, name))
