"""What each gesture on a place does, wherever that is written: in the sequence, or in its stage."""

from __future__ import annotations

import itertools
from typing import Literal

from pydantic import BaseModel, Field

from bot.editor.points import Figures, Number, moved, spelt_point
from bot.editor.renaming import Named, entry_of
from bot.editor.stages import StageChanges, checked_name
from bot.editor.stepview import owner_of_place
from bot.errors import UsageError, quoted
from bot.rewriting.outline import Part
from bot.rewriting.splicing import Splice, add_to, remove
from bot.sequence.model import Sequence
from bot.sequence.spelling import fold
from bot.sequence.stage import Definitions, Stage


class PlaceEdit(BaseModel):
    op: Literal["add", "move", "rename", "delete"]
    name: str = Field("", max_length=1000)
    new_name: str = Field("", max_length=1000)
    to: tuple[Number, Number] = (0, 0)
    figures: Figures = None, None

    def apply(self, changes: StageChanges, sequence: Sequence, stage: Stage) -> str:
        """Try out the change, and return the name that the place then has."""
        if self.op == "add":
            self.name = _free_name(sequence)
            changes.change(sequence if sequence.places and len(sequence.stages) == 1 else stage, self._splices)
            return self.name
        if not (owner := owner_of_place(sequence, self.name, stage)):
            raise UsageError(f"the place {quoted(self.name)} is no longer there. Choose another.")
        if self.op == "rename":
            Named(sequence, owner, "places", self.name).rename(changes, new := checked_name(self.new_name))
            return new
        if self.op == "delete":
            self._refuse_if_used(sequence, owner)
        changes.change(owner, self._splices)
        return self.name

    def _refuse_if_used(self, sequence: Sequence, owner: Definitions) -> None:
        for use in Named(sequence, owner, "places", self.name).uses():
            where = f"line {use.line} of {quoted(use.source.path.name)}"
            raise UsageError(f"{where} still uses {quoted(self.name)}. Delete or change that step first.")

    def _splices(self, text: str, mapping: Part) -> list[Splice]:
        if self.op == "add":
            return add_to(text, mapping, "places", f"{self.name}: {spelt_point(self.to)}", is_item=False)
        key, point = entry_of(mapping, "places", self.name)
        return remove(text, key, point) if self.op == "delete" else moved(text, point, self.to, self.figures)


def _free_name(sequence: Sequence) -> str:
    names = [*sequence.all_bodies, *(name for owner in (sequence, *sequence.stages) for name in owner.places)]
    taken = set(map(fold, names))
    return next(name for number in itertools.count(1) if (name := f"place{number}") not in taken)
