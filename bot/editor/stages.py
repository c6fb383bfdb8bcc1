"""A stage is written in the page's text or in a stage file. This changes it in either.

A stage file is saved at once, and only if it lies in the opened file's folder or below.
"""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable
from pathlib import Path

from bot.errors import UsageError, printable, quoted
from bot.files import read_bytes, replacing
from bot.rewriting.document import encoded_like
from bot.rewriting.outline import Outline, Part
from bot.rewriting.splicing import Splice, spliced, with_entry
from bot.sequence import limits
from bot.sequence.faults import Fault, SequenceError, Source
from bot.sequence.lines import with_lf
from bot.sequence.loader import read_sequence
from bot.sequence.lone_stage import read_stage_file
from bot.sequence.model import Sequence
from bot.sequence.source import source_of
from bot.sequence.stage import Stage

_UNDO_BYTES = 256 * 2**20
Change = Callable[[str, Part], list[Splice]]
"""Given a text and the stage's mapping in it, a change gives its splices."""


def sequence_of(path: Path, text: str) -> Sequence:
    try:
        return read_sequence(Source(path, text if text.strip() else "steps: []"))[0]
    except SequenceError:
        raise UsageError("the text has a fault. Mend that first.") from None


def stage_at(sequence: Sequence, index: int) -> Stage:
    if index >= len(sequence.stages):
        raise UsageError("that stage is no longer in the text. Choose another.")
    return sequence.stages[index]


def refuse_elsewhere(target: Path, opened: Path) -> None:
    if not Path(os.path.realpath(target)).is_relative_to(os.path.realpath(opened.parent)):
        raise UsageError(
            f"{printable(str(target))} is outside the folder of {quoted(opened.name)}, so the editor will not write "
            "there. Change it in a text editor, or move it into that folder."
        )


class StageChanges:
    """Several changes to one sequence's stages are tried out together, and then kept or not."""

    def __init__(self, sequence: Sequence) -> None:
        self._sequence, self._path = sequence, sequence.source.path
        self.text = sequence.source.text
        self.files: dict[Path, tuple[bytes, bytes]] = {}
        """Each stage file that has changed has its bytes before and after."""

    def folder_of(self, stage: Stage) -> Path:
        """The paths in a stage count from here."""
        return (stage.where.source.path if stage.where else self._path).parent

    def change(self, stage: Stage, change: Change) -> None:
        """All changes must be to one stage, since each moves whatever is written after it."""
        if not stage.where or stage.where.source is self._sequence.source:
            if not stage.where or stage is self._sequence.stage:
                self.text = self._with_a_stage(self.text)
                mapping = Outline(self.text).root.get("stage")
            else:
                mapping = Outline(self.text).mapping_at(stage.where.line, stage.where.typed_column)
            self.text = spliced(self.text, change(self.text, _written_out(mapping)))
            return
        refuse_elsewhere(path := stage.where.source.path, self._path)
        old, last = self.files.get(path) or [read_bytes(path, limits.FILE_BYTES, "Use a map")] * 2
        text = with_lf(source_of(path, last).text)
        self.files[path] = old, encoded_like(path, old, spliced(text, change(text, _written_out(Outline(text).root))))

    @staticmethod
    def _with_a_stage(text: str) -> str:
        stage = Outline(text).root.get("stage")
        return text if stage and not stage.is_empty else with_entry(text, ["stage", "unit"], "100ms")

    def check(self) -> None:
        """Raise UsageError if the changes bring a fault that reading alone shows."""
        pairs = [
            (_faults(Source(self._path, text), is_stage=False) for text in (self._sequence.source.text, self.text))
        ]
        pairs += [(_faults(source_of(path, data), is_stage=True) for data in both) for path, both in self.files.items()]
        for before, after in pairs:
            if new := [fault.message for fault in after if fault.message not in {old.message for old in before}]:
                raise UsageError(new[0])


def _written_out(mapping: Part | None) -> Part:
    if not mapping or mapping.kind != "mapping":
        raise UsageError("this stage is not written out. Change it in the text.")
    return mapping


def _faults(source: Source, *, is_stage: bool) -> list[Fault]:
    try:
        if is_stage:
            read_stage_file(source)
        return [] if is_stage else read_sequence(source)[1]
    except SequenceError as error:
        return list(error.faults)


class FileChanges:
    """This writes stage files, and remembers each change by a number, so that the page can undo and redo it."""

    def __init__(self) -> None:
        self._changes: dict[int, tuple[Path, bytes, bytes]] = {}
        self._numbers = itertools.count(1)

    def write(self, path: Path, old: bytes, new: bytes) -> int:
        with replacing(path) as file:
            file.write(new)
            if read_bytes(path, limits.FILE_BYTES, "Use a map") != old:
                raise UsageError(f"another program has changed {quoted(path.name)}, so it is left as it is.")
        self._changes[number := next(self._numbers)] = path, old, new
        while sum(len(old) + len(new) for _, old, new in self._changes.values()) > _UNDO_BYTES:
            del self._changes[next(iter(self._changes))]
        return number

    def take_back(self, number: int) -> int:
        """Give the number of the change that takes this one back in turn."""
        if number not in self._changes:
            raise UsageError("that change is too old to be undone. Change the stage file in a text editor.")
        path, old, new = self._changes[number]
        opposite = self.write(path, new, old)
        self._changes.pop(number, None)
        return opposite
