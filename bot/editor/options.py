"""The options of a step, a screen value or the position: listing them for a form, and writing what it changes."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from bot.editor.renaming import entry_of
from bot.editor.stages import StageChanges
from bot.editor.stepview import Json, id_of
from bot.editor.value_tables import table_of
from bot.errors import UsageError, quoted
from bot.rewriting.outline import Outline, Part
from bot.rewriting.splicing import Splice, remove, set_entry, spelt_text, spliced
from bot.sequence.faults import Place
from bot.sequence.model import Sequence
from bot.sequence.parser import keys_of
from bot.sequence.steps import Step, read_steps

_NOT_FOR_A_FIELD = "stage", "choose"
_NOT_WRITTEN_OUT = "this is not written out here. Change it in the text."


@dataclass
class Options:
    """The keys of one mapping in a file."""

    title: str
    kind: type
    word: str
    """The key that names its kind."""
    where: Place
    """A step starts here. For anything else, its stage does."""
    table: str | None = None
    name: str | None = None

    @classmethod
    def of_step(cls, sequence: Sequence, step_id: str) -> Options:
        for step in sequence.all_steps():
            if step.where.source is sequence.source and id_of(step) == step_id:
                return cls(f"Line {step.where.line}: {step}", step.kind, step.kind.word, step.where)
        raise UsageError("that step is no longer in the text. Select it again.")

    @classmethod
    def of_value(cls, sequence: Sequence, index: int, name: str | None) -> Options:
        """With no name, it is the position."""
        stage, table = (sequence.stages[index], "screen") if name is None else table_of(sequence, index, name)
        target = stage.screen and stage.screen.targets.get(name or "x")
        if not (target and target.word and stage.where):
            raise UsageError(f"{quoted(name or 'position')} is no longer there. Choose another.")
        return cls(name or "The position", type(target), target.word, stage.where, table, name or "position")

    def form(self) -> Json:
        keys, text = keys_of(self.kind), self._written_out("\n".join(self.where.source.lines))
        mapping = self._mapping(text)
        fields = [
            {"word": word, "about": keys[word].metadata["about"], "text": _shown(mapping.get(word))}
            for word in self._words()
        ]
        return {"title": self.title, "fields": fields}

    def write(self, changes: StageChanges, typed: Mapping[str, str]) -> None:
        """Try out new values. A key whose value is blank is taken out."""
        for word, value in sorted(typed.items(), key=lambda entry: not entry[1].strip()):
            if word not in self._words():
                raise UsageError(f"this has no option {quoted(word)}. Open its options again.")
            if word == self.word and not value.strip():
                raise UsageError(f"`{word}` cannot be empty. Fill it in.")
            changes.rewrite(self.where.source.path, partial(self._with, word, value.strip()))

    def _words(self) -> list[str]:
        """List the keys. The kind's own word goes first, and those that every step has go last."""
        keys, common = keys_of(self.kind), keys_of(Step) if self.table is None else {}
        words = [word for word, key in keys.items() if key.metadata["read"] is not read_steps]
        words = [word for word in words if word not in _NOT_FOR_A_FIELD]
        return sorted(words, key=lambda word: (word != self.word, word in common))

    def _with(self, word: str, value: str, text: str) -> str:
        mapping = self._mapping(text := self._written_out(text))
        return spliced(
            text, set_entry(text, mapping, [word], _spelt(value)) if value else _without(text, mapping, word)
        )

    def _part(self, text: str) -> Part | None:
        outline, place = Outline(text), (self.where.line, self.where.typed_column)
        if not (self.table and self.name):
            return outline.items.get(outline.offset(*place))
        stage = outline.mapping_at(*place) or outline.root
        return entry_of(stage if self.table == "screen" else stage.get("screen") or stage, self.table, self.name)[1]

    def _mapping(self, text: str) -> Part:
        if not (part := self._part(text)) or part.kind != "mapping":
            raise UsageError(_NOT_WRITTEN_OUT)
        return part

    def _written_out(self, text: str) -> str:
        """Put its word before a waypoint that is a point or a name alone."""
        part = self._part(text)
        if self.table or not part or (part.kind == "mapping" and not part.get("x")):
            return text
        if "\n" in (bare := text[part.start : part.end]) or part.anchor_length:
            raise UsageError(_NOT_WRITTEN_OUT)
        return spliced(
            text, [(part.start, part.end, f"{{{self.word}: {bare if part.in_brackets else _inline(part)}}}")]
        )


def _without(text: str, mapping: Part, word: str) -> list[Splice]:
    key, value = mapping.key(word), mapping.get(word)
    if key and len(mapping.parts) == 2:
        raise UsageError(f"`{word}` is all that it has. Delete the step instead.")
    return remove(text, key, value) if key and value else []


def _shown(part: Part | None) -> str:
    """Give a value as a person would type it into a field."""
    part = part and (part.target or part)
    return "" if not part else part.text if part.kind == "value" else _inline(part)


def _inline(part: Part) -> str:
    part = part.target or part
    if part.kind not in ("list", "mapping"):
        return spelt_text(part.text)
    inner = list(map(_inline, part.parts))
    if part.kind == "list":
        return f"[{', '.join(inner)}]"
    return f"{{{', '.join(map(': '.join, zip(inner[::2], inner[1::2], strict=True)))}}}"


def _spelt(typed: str) -> str:
    """What is typed in brackets is a list or a mapping. All else is text."""
    with contextlib.suppress(UsageError):
        if (
            (root := Outline(typed).root).in_brackets
            and (root.start, root.end) == (0, len(typed))
            and typed.isprintable()
        ):
            return typed
    return spelt_text(typed)
