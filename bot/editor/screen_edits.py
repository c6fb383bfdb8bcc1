"""What each part of a screen's form does to `screens` and `lost`, wherever those are written."""

from __future__ import annotations

from functools import partial
from typing import Literal

from pydantic import BaseModel, Field

from bot.editor.new_steps import NewStep
from bot.editor.renaming import Named, entry_of
from bot.editor.screens import stage_with_screens
from bot.editor.stages import StageChanges, checked_name
from bot.errors import UsageError, quoted
from bot.rewriting.outline import Part
from bot.rewriting.splicing import Splice, add_to, remove, set_entry, spelt_name, spelt_text, swap_entries
from bot.sequence.model import Sequence
from bot.sequence.spelling import Names
from bot.sequence.stage import Definitions


class ScreenEdit(BaseModel):
    op: Literal["add", "when", "rename", "reorder", "delete", "add-step", "delete-step"]
    name: str | None = Field(max_length=1000)
    """With None, the steps are those under `lost`."""
    text: str = Field("", max_length=1000)
    """The condition, the new name, or the screen that a move leads to."""
    before: str = Field("", max_length=1000)
    """The screen that a new one lies over, and must be looked for before."""
    by: Literal[-1, 1] = 1
    step: NewStep | None = None
    index: int = Field(0, ge=0)

    def apply(self, changes: StageChanges, sequence: Sequence, index: int) -> None:
        owner = self._owner(sequence, index)
        if self.op == "rename":
            Named(sequence, owner, "screens", self._name).rename(changes, checked_name(self.text))
        elif self.op == "add":
            self._add(changes, sequence, owner)
        elif self.op == "delete":
            for other, screen in owner.screens.items():
                if self._name in screen.to and other != self._name:
                    changes.change(owner, partial(_without_move, other, self._name))
            changes.change(owner, lambda text, mapping: remove(text, *entry_of(mapping, "screens", self._name)))
        else:
            changes.change(owner, getattr(self, f"_{self.op.replace('-', '_')}"))

    @property
    def _name(self) -> str:
        return (self.name or "").strip()

    def _owner(self, sequence: Sequence, index: int) -> Definitions:
        """A new screen goes with the others. A stage that got screens of its own would lose those that it is handed."""
        stage, name = stage_with_screens(sequence, index), self.before if self.op == "add" else self.name
        if sequence.lost if name is None else name in sequence.screens:
            return sequence
        return stage if stage.screens or (name is None and stage.lost) else sequence

    def _add(self, changes: StageChanges, sequence: Sequence, owner: Definitions) -> None:
        name = checked_name(self._name)
        if Names({screen.name: screen for screen in sequence.all_screens()}).find(name):
            raise UsageError(f"the name {quoted(name)} is taken. Choose another.")
        entry = f"{spelt_name(name)}: {{when: {self._condition()}}}"
        changes.change(owner, lambda text, mapping: add_to(text, mapping, "screens", entry, is_item=False))
        names = list(owner.screens)
        for _ in names[names.index(self.before) :] if self.before in names else ():
            changes.change(owner, self.model_copy(update={"by": -1})._reorder)

    def _condition(self) -> str:
        if not self.text.strip():
            raise UsageError(
                "a screen needs a condition. Drag a box round something that only it shows, and name that."
            )
        return spelt_text(self.text.strip())

    def _when(self, text: str, mapping: Part) -> list[Splice]:
        return set_entry(text, _screen(mapping, self._name), ["when"], self._condition())

    def _reorder(self, text: str, mapping: Part) -> list[Splice]:
        key = entry_of(mapping, "screens", self._name)[0]
        assert key.parent
        index = key.parent.parts.index(key) // 2 + min(self.by, 0)
        return swap_entries(text, key.parent, index) if 0 <= index < len(key.parent.parts) // 2 - 1 else []

    def _add_step(self, text: str, mapping: Part) -> list[Splice]:
        new = self.step.spelt() if self.step else ""
        if self.name is None:
            return add_to(text, mapping, "lost", new, is_item=True)
        screen = _screen(mapping, self._name)
        if (moves := screen.get("to")) and moves.get(self.text, exact=True):
            return add_to(text, moves, self.text, new, is_item=True)
        return add_to(text, screen, "to", f"{spelt_name(self.text)}: [{new}]", is_item=False)

    def _delete_step(self, text: str, mapping: Part) -> list[Splice]:
        """A move goes with its last step."""
        if self.name is None:
            key, steps = mapping.key("lost"), mapping.get("lost")
        else:
            key, steps = entry_of(_screen(mapping, self._name), "to", self.text)
        if not (key and steps and steps.kind == "list" and self.index < max(1, len(steps.parts))):
            raise UsageError("these steps are not written out as a list. Change them in the text.")
        if len(steps.parts) > 1:
            return remove(text, steps.parts[self.index], steps.parts[self.index])
        return remove(text, key, steps) if self.name is None else _without_move(self._name, self.text, text, mapping)


def _screen(mapping: Part, name: str) -> Part:
    if (screen := entry_of(mapping, "screens", name)[1]).kind != "mapping":
        raise UsageError(f"the screen {quoted(name)} is not written out here. Change it in the text.")
    return screen


def _without_move(source: str, target: str, text: str, mapping: Part) -> list[Splice]:
    screen = _screen(mapping, source)
    key, steps = entry_of(screen, "to", target)
    moves, to = key.parent, screen.key("to")
    assert moves and to
    return remove(text, key, steps) if len(moves.parts) > 2 else remove(text, to, moves)
