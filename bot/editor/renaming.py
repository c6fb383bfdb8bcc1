"""Renaming a place or a screen where it is written, and in every step that means it."""

from __future__ import annotations

import bisect
import contextlib
import itertools
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal

from bot.editor.opened import Drafts, is_stage, read_opened, real, users_of
from bot.editor.planview import CUT_MS
from bot.editor.stages import StageChanges
from bot.editor.stepview import stages_of
from bot.errors import UsageError, WaypadError, quoted
from bot.planner.plan import Plan
from bot.planner.records import PlannedHold
from bot.rewriting.outline import Outline, Part
from bot.rewriting.splicing import Splice, spelt_name, spliced
from bot.sequence.faults import Place, Source
from bot.sequence.model import Sequence
from bot.sequence.spelling import Names
from bot.sequence.stage import Definitions, Stage

Table = Literal["places", "screens"]
_MOST_HOLDS = 50_000


def entry_of(mapping: Part, table: str, name: str) -> tuple[Part, Part]:
    """Return the key and the value that a name has in one of a mapping's tables."""
    entries = mapping.get(table)
    parts = entries.parts if entries and entries.kind == "mapping" else []
    if found := Names({k.text: (k, v) for k, v in zip(parts[::2], parts[1::2], strict=True)}).find(name):
        return found
    raise UsageError(f"{quoted(name)} is not written out under `{table}`. Change it in the text.")


def by_file(places: Iterable[Place]) -> dict[Path, list[Place]]:
    found: dict[Path, list[Place]] = {}
    for place in places:
        found.setdefault(real(place.source.path), []).append(place)
    return found


class Named:
    """A place or a screen, which its `owner` defines: the opened sequence, or one of its stages."""

    def __init__(self, sequence: Sequence, owner: Definitions, table: Table, name: str) -> None:
        self._sequence, self._owner, self._table, self._name = sequence, owner, table, name
        self._where = owner.where if isinstance(owner, Stage) else None
        self._path = self._where.source.path if self._where else sequence.source.path

    def uses(self) -> list[Place]:
        """List where the name is used, in the opened file and in the sequences that share its stage file."""
        found = {
            (real(use.source.path), use.line, use.column): use for each in self._users() for use in self._uses(each)
        }
        return list(found.values())

    def rename(self, changes: StageChanges, new: str) -> None:
        if any(self._is_taken(user, new) for user in self._users()):
            raise UsageError(f"the name {quoted(new)} is taken. Choose another.")
        for path, uses in ({real(self._path): list[Place]()} | by_file(self.uses())).items():
            changes.rewrite(path, partial(self._renamed, path, uses, new))
        for user in self._users():
            path = user.source.path
            source = Source(path, changes.drafts.get(real(path), user.source.text))
            if _route(user) != _route(read_opened(source, changes.drafts)[0]):
                raise UsageError(
                    f"{quoted(path.name)} also comes to {quoted(self._name)} by a variable, or in a routine that "
                    "another stage shares. Rename it in the text."
                )

    def _renamed(self, path: Path, uses: list[Place], new: str, text: str) -> str:
        outline = Outline(text)
        parts = {outline.value_at(use.line, use.typed_column) for use in uses}
        if path == real(self._path):
            where = self._where
            mapping = outline.mapping_at(where.line, where.typed_column) if where else outline.root
            parts.add(entry_of(mapping or outline.root, self._table, self._name)[0])
        splices: list[Splice] = [(*part.span, spelt_name(new)) for part in parts if part]
        return spliced(text, splices)

    def _users(self) -> Iterator[Sequence]:
        yield (sequence := self._sequence)
        drafts: Drafts = {real(sequence.source.path): sequence.source.text}
        if self._path != sequence.source.path or is_stage(sequence.source):
            yield from (user for user in users_of(self._path, drafts) if real(user.source.path) not in drafts)

    def _names(self, owner: Definitions) -> Names[object]:
        names: Names[object] = getattr(owner, self._table)
        return names

    def _is_taken(self, user: Sequence, new: str) -> bool:
        rivals = [user, *user.stages] if self._where is None else [user, self._owner]
        taken = [self._names(rival).spelling(new) for rival in rivals]
        return any(name not in (None, self._name) for name in taken) or user.all_bodies.find(new) is not None

    def _is_owner(self, other: Definitions) -> bool:
        mine, theirs = self._where, other.where if isinstance(other, Stage) else None
        if not (mine and theirs):
            return other is self._owner
        return (real(mine.source.path), mine.line, mine.column) == (
            real(theirs.source.path),
            theirs.line,
            theirs.column,
        )

    def _uses(self, user: Sequence) -> list[Place]:
        """Where several stages have the name, a use means that of the stage on which its step is played."""
        owners = [each for each in (user, *user.stages) if self._names(each).find(self._name) is not None]
        owners = owners[1:] if is_stage(user.source) and owners[:1] == [user] else owners
        uses: list[Place] = [
            node
            for kind, node in user.mentions
            if kind.startswith(self._table[:-1]) and self._names(self._owner).spelling(node.text) == self._name
        ]
        if len(owners) == 1 or owners[0] is user:
            return uses if self._is_owner(owners[0]) else []
        steps = sorted(user.all_steps(), key=lambda step: _order(step.where))
        stages, starts = stages_of(user, steps, _holds(user)), [_order(step.where) for step in steps]

        def stage_of(use: Place) -> Stage:
            index = bisect.bisect_right(starts, _order(use)) - 1
            is_in_a_step = index >= 0 and steps[index].where.source is use.source and _order(use) != start
            return stages[steps[index]] if is_in_a_step else user.stage

        start = user.start[1] and _order(user.start[1])
        return [use for use in uses if self._is_owner(stage_of(use))]


def _order(place: Place) -> tuple[str, int, int]:
    return str(place.source.path), place.line, place.column


def _holds(sequence: Sequence) -> list[PlannedHold]:
    holds: list[PlannedHold] = []
    with contextlib.suppress(WaypadError):
        holds.extend(itertools.islice(Plan(sequence, cut_ms=CUT_MS, keep_going=True), _MOST_HOLDS))
    return holds


def _route(sequence: Sequence) -> list[object]:
    return [(hold.ms, hold.state, hold.end) for hold in _holds(sequence)]
