"""A stage is written in the page's text or in a stage file. This changes it in either.

A stage file is saved at once, and only if it lies in the opened file's folder or below.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bot.editor.opened import Drafts, is_stage, read_opened, real, users_of
from bot.errors import UsageError, printable, quoted
from bot.files import read_bytes
from bot.rewriting.document import encoded_like
from bot.rewriting.outline import Outline, Part
from bot.rewriting.splicing import Splice, spliced, with_entry
from bot.sequence import limits
from bot.sequence.faults import Place, SequenceError, Source
from bot.sequence.lines import with_lf
from bot.sequence.model import Sequence
from bot.sequence.source import source_of
from bot.sequence.stage import Definitions, Stage

Change = Callable[[str, Part], list[Splice]]
"""Given a text and the stage's mapping in it, a change gives its splices."""


def refuse_elsewhere(target: Path, opened: Path) -> None:
    if not real(target).is_relative_to(real(opened.parent)):
        raise UsageError(
            f"{printable(str(target))} is outside the folder of {quoted(opened.name)}, so the editor will not write "
            "there. Open that file in the editor, or move it into this folder."
        )


def checked_name(name: str) -> str:
    """Return the name of a place or a screen if it cannot be taken for anything else."""
    if not re.fullmatch(r"[^\W\d][\w -]{0,39}", name := name.strip()):
        raise UsageError(
            f"{quoted(name)} will not do as a name. Use up to 40 letters, digits, spaces, _ and -, with a letter first."
        )
    return name


class StageChanges:
    """Several changes to one sequence's stages are tried out together, and then kept or not."""

    def __init__(self, sequence: Sequence) -> None:
        self._sequence, self._path = sequence, sequence.source.path
        self.text = sequence.source.text
        self.files: dict[Path, tuple[bytes, bytes]] = {}
        """Each other file that has changed has its bytes before and after."""

    @property
    def has_new_text(self) -> bool:
        return self.text != self._sequence.source.text

    def folder_of(self, stage: Stage) -> Path:
        """The paths in a stage count from here."""
        return (stage.where.source.path if stage.where else self._path).parent

    def change(self, stage: Definitions, change: Change) -> None:
        """Try out a change to a stage, or to the sequence itself.

        All must be to one stage, since each moves whatever is written after it.
        """
        if not isinstance(stage, Stage):
            self.text = spliced(self.text, change(self.text, _written_out(_under(self.text, []))))
            return
        if stage is self._sequence.stage and (not stage.where or stage.where.source is self._sequence.source):
            keys = [] if is_stage(self._sequence.source) else ["stage"]
            if not (mapping := _under(self.text, keys)) or mapping.is_empty:
                self.text = with_entry(self.text, [*keys, "unit"], "100ms")
            self.text = spliced(self.text, change(self.text, _written_out(_under(self.text, keys))))
            return
        assert stage.where
        self.rewrite(stage.where.source.path, partial(_changed, stage.where, change))

    def rewrite(self, path: Path, rewritten: Callable[[str], str]) -> None:
        """Try out a change to the text of a file, which may be the opened one."""
        if real(path) == real(self._path):
            self.text = rewritten(self.text)
            return
        refuse_elsewhere(path, self._path)
        old, last = self.files.get(path) or [read_bytes(path, limits.FILE_BYTES, "Use a map")] * 2
        self.files[path] = old, encoded_like(path, old, rewritten(with_lf(source_of(path, last).text)))

    @property
    def drafts(self) -> Drafts:
        """The texts as the changes leave them."""
        files = {real(path): source_of(path, new).text for path, (_, new) in self.files.items()}
        return {real(self._path): self.text, **files}

    def changed(self, stage: Stage) -> Stage:
        """Read a stage of the sequence again, as the changes leave it."""
        index = next(index for index, other in enumerate(self._sequence.stages) if other is stage)
        path = stage.where.source.path if stage.where else self._path
        source = Source(path, self.drafts[real(path)])
        return read_opened(source, self.drafts)[0].stages[0 if is_stage(source) else index]

    def check(self, *, in_other_sequences: bool = False) -> None:
        """Raise UsageError if the changes bring a fault that reading alone shows.

        The other sequences are those that share a changed stage file.
        """
        opened = real(self._path)
        before, after = {opened: self._sequence.source.text}, self.drafts
        changed = [path for path in after if in_other_sequences and after[path] != before.get(path)]
        users = {real(user.source.path): user.source for path in changed for user in users_of(path, before)}
        for path, source in ({opened: self._sequence.source} | users).items():
            old, new = (faults_of(Source(source.path, each.get(path, source.text)), each) for each in (before, after))
            if added := [message for message in new if message not in old]:
                raise UsageError(added[0] if path == opened else f"that would break {quoted(path.name)}: {added[0]}")


def _under(text: str, keys: list[str]) -> Part | None:
    root = Outline(text).root
    return root.get(keys[0]) if keys else root


def _changed(stage: Place, change: Change, text: str) -> str:
    return spliced(text, change(text, _written_out(Outline(text).mapping_at(stage.line, stage.typed_column))))


def _written_out(mapping: Part | None) -> Part:
    if not mapping or mapping.kind != "mapping":
        raise UsageError("this stage is not written out. Change it in the text.")
    return mapping


def faults_of(source: Source, drafts: Drafts) -> list[str]:
    try:
        return [fault.message for fault in read_opened(source, drafts)[1]]
    except SequenceError as error:
        return [fault.message for fault in error.faults]
