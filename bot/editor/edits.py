"""What each gesture on the stage or the timeline does to the text."""

from __future__ import annotations

import functools
import itertools
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from bot.editor.new_steps import NewStep
from bot.editor.opened import is_stage, sequence_of, stage_at
from bot.editor.points import (
    Figures,
    Number,
    is_name,
    moved,
    numbers_of,
    spelt_as_typed,
    spelt_number,
    spelt_point,
    value_of,
)
from bot.editor.renaming import entry_of
from bot.editor.retiming import Retimer
from bot.editor.stages import faults_of
from bot.editor.stepview import owner_of_place
from bot.editor.touching import Touch, with_touch, without_body
from bot.errors import UsageError, quoted
from bot.rewriting.outline import Outline, Part
from bot.rewriting.splicing import Splice, add_entry, add_to, insert_after, remove, spliced, swap
from bot.sequence import limits
from bot.sequence.faults import Source
from bot.sequence.spelling import fold
from bot.sequence.stage import Stage

StepId = Annotated[str, Field(pattern=r"^[1-9][0-9]{0,8}:[1-9][0-9]{0,8}$")]
Frequency = Annotated[float, Field(ge=1, le=1000)]
_UNIT = "unit: 100ms    # the time to cross one cell\n"
_FIRST_LINES = f"stage:\n  {_UNIT}steps: []\n"
_SEQUENCES_ONLY = "add", "add-step", "move-start", "touch-body", "shift", "stretch"

outline_of = functools.lru_cache(maxsize=1)(Outline)  # every edit of one drag is made to the same text


class Edit(BaseModel):
    op: Literal[
        "add",
        "add-step",
        "move",
        "delete",
        "reorder",
        "move-start",
        "move-place",
        "add-body",
        "move-body",
        "resize-body",
        "delete-body",
        "delete-corner",
        "touch-body",
        "shift",
        "stretch",
    ]
    step: StepId | None = None
    after: StepId | None = None
    new: NewStep | None = None
    name: str = ""
    to: tuple[Number, Number] = (0, 0)
    from_: tuple[Number, Number] = Field((0, 0), alias="from")
    by: Literal[-1, 1] = 1
    radius: Annotated[Number, Field(ge=0)] = 1
    corner: int | None = Field(0, ge=0)
    """With None, a whole patrol is moved, as far as from `from` to `to`."""
    figures: Figures = None, None
    stage: int = Field(0, ge=0)
    """The index of the stage on which a place's name is meant."""
    touch: Touch = "nothing"
    bodies: list[str] = Field([], max_length=limits.BODIES * limits.STAGE_FILES)
    """The names of the bodies on every stage."""
    by_ms: Number = 0
    release: StepId | None = None
    """The later step that ends the press, and is shifted with it."""
    rate: Frequency | None = None
    tempo: Frequency | None = None
    in_beats: bool = False
    """Whether the timeline shows beats."""

    def retimer(self, text: str, offset: int) -> Retimer:
        return Retimer(text, offset, self.rate, self.tempo, in_beats=self.in_beats)


def apply(source: Source, edit: Edit) -> tuple[str, int | None]:
    """Give the new text, and the offset in it of the step to select."""
    text, in_a_stage = source.text, is_stage(source)
    if in_a_stage and edit.op in _SEQUENCES_ONLY:
        raise UsageError("a stage file has no route, start or hooks. Open a sequence that names it.")
    walks = edit.op in ("add", "add-body", "move-start")
    if outline_of(text).root.is_empty and (walks or edit.new):
        text += "\n" * bool(text and not text.endswith("\n")) + (_UNIT if in_a_stage else _FIRST_LINES)
    editor = _Editor(source.path, text)
    splices: list[Splice] = getattr(editor, edit.op.replace("-", "_"))(edit)
    text, selected = spliced(text, splices), editor.selected
    # Last, since it moves the lines by which the edit names its step.
    for start, end, new in sorted(_missing_unit(text), reverse=True) if walks and not in_a_stage else ():
        text = spliced(text, [(start, end, new)])
        selected = selected and selected + (len(new) - (end - start) if start <= selected else 0)
    return text, selected


def _missing_unit(text: str) -> list[Splice]:
    """Give the stage the `unit` that walking needs."""
    root = outline_of(text).root
    stage = root.get("stage")
    if stage and (stage.get("unit") or stage.get("<<") or not (stage.kind == "mapping" or stage.is_empty)):
        return []
    return add_to(text, root, "stage", "unit: 100ms", is_item=False)


class _Editor:
    def __init__(self, path: Path, text: str) -> None:
        self._path, self.text = path, text
        self._outline = outline_of(text)
        self._root = self._outline.root
        self.selected: int | None = None
        if self._root.kind != "mapping" and not self._root.is_empty:
            raise UsageError("the text is not a sequence yet. Put a line `steps:` above its steps.")

    # Finding things

    def _step(self, step: str | None) -> Part:
        start = self._outline.offset(*map(int, step.split(":"))) if step else -1
        if part := self._outline.items.get(start):
            return part
        raise UsageError("that step is not written out in this file. Change it in the text.")

    def _body(self, name: str) -> tuple[Part, Part]:
        return entry_of(self._root, "bodies", name)

    def _place(self, name: str, index: int) -> Part:
        """Give the point that a name means on one stage. Each stage may have a place of that name."""
        sequence = sequence_of(self._path, self.text)
        owner = owner_of_place(sequence, name, stage_at(sequence, index))
        if not (where := owner.where if isinstance(owner, Stage) else None):
            return entry_of(self._root, "places", name)[1]
        if where.source is not sequence.source:
            raise UsageError(f"{quoted(name)} has meanwhile moved to {quoted(where.source.path.name)}. Try again.")
        return entry_of(self._outline.mapping_at(where.line, where.typed_column) or self._root, "places", name)[1]

    def _move_target(self, target: Part, edit: Edit) -> list[Splice]:
        """Move a point, or the place that it names."""
        point = self._place(target.text, edit.stage) if is_name(target) else target
        return moved(self.text, point, edit.to, edit.figures)

    def _carried(self, point: Part, edit: Edit, what: str) -> list[Splice]:
        """Move a point as far as the pointer has gone."""
        x, y, *_ = *map(value_of, numbers_of(point)), None, None
        if x is None or y is None:
            raise UsageError(f"this {what} is not written as two numbers. Change it in the text.")
        return moved(self.text, point, (x + edit.to[0] - edit.from_[0], y + edit.to[1] - edit.from_[1]))

    def _replaced_by(self, text: str) -> list[Splice]:
        return [(0, len(self.text), text)]

    # Steps

    def add(self, edit: Edit) -> list[Splice]:
        return self._with_step(spelt_point(edit.to), edit)

    def add_step(self, edit: Edit) -> list[Splice]:
        splices = self._with_step(edit.new.spelt(), edit) if edit.new else []
        old, new = (faults_of(Source(self._path, text), {}) for text in (self.text, spliced(self.text, splices)))
        for message in (message for message in new if message not in old):
            raise UsageError(message)
        return splices

    def _with_step(self, new: str, edit: Edit) -> list[Splice]:
        if edit.after:
            [splice] = insert_after(self.text, self._step(edit.after), new)
        else:
            [splice] = add_to(self.text, self._root, "steps", new, is_item=True)
        self.selected = splice[0] + splice[2].rindex(new)
        return [splice]

    def move(self, edit: Edit) -> list[Splice]:
        step = self._step(edit.step)
        if offset := step.get("move"):
            splices = self._carried(offset, edit, "`move`")
        elif (point := step.get("to") or step.get("warp")) or step.kind != "mapping" or step.get("x"):
            splices = self._move_target(point or step, edit)
        else:
            raise UsageError("this step has no point to move.")
        self.selected = step.start + sum(len(new) - (b - a) for a, b, new in splices if b <= step.start)
        return splices

    def delete(self, edit: Edit) -> list[Splice]:
        step = self._step(edit.step)
        return remove(self.text, step, step)

    def reorder(self, edit: Edit) -> list[Splice]:
        step = self._step(edit.step)
        assert step.parent
        self.selected = step.start
        index = step.parent.parts.index(step) + edit.by
        if not 0 <= index < len(step.parent.parts):
            return []
        other = step.parent.parts[index]
        text, earlier, later = swap(self.text, step, other) if edit.by > 0 else swap(self.text, other, step)
        self.selected = earlier if edit.by > 0 else later
        return self._replaced_by(text)

    def shift(self, edit: Edit) -> list[Splice]:
        """Of a press and its release, the one in front goes first, and so makes room for the other."""
        press, by_ms = self._step(edit.step), edit.by_ms
        release = self._step(edit.release) if edit.release else None
        text, from_the_end = self.text, len(self.text) - (release.start if release else 0)
        if release and by_ms > 0:
            (retimer := edit.retimer(text, release.start)).shift(by_ms)
            text = retimer.text
        by_ms = (retimer := edit.retimer(text, press.start)).shift(by_ms)
        text, self.selected = retimer.text, retimer.offset
        if release and by_ms < 0:
            (retimer := edit.retimer(text, len(text) - from_the_end)).shift(by_ms)
        return self._replaced_by(retimer.text)

    def stretch(self, edit: Edit) -> list[Splice]:
        (retimer := edit.retimer(self.text, self._step(edit.step).start)).stretch(edit.by_ms)
        self.selected = retimer.offset
        return self._replaced_by(retimer.text)

    def move_start(self, edit: Edit) -> list[Splice]:
        if start := self._root.get("start"):
            return self._move_target(start, edit)
        return add_entry(self.text, self._root, f"start: [{', '.join(map(spelt_as_typed, edit.to, edit.figures))}]")

    def move_place(self, edit: Edit) -> list[Splice]:
        return moved(self.text, self._place(edit.name, edit.stage), edit.to, edit.figures)

    # Bodies

    def add_body(self, edit: Edit) -> list[Splice]:
        taken = fold(" ".join([self.text, *edit.bodies]))  # a stage's body would be hidden by one of its name
        name = next(name for number in itertools.count(1) if (name := f"rock{number}") not in taken)
        entry = f"{name}: {{at: {spelt_point(edit.to)}, radius: {spelt_number(edit.radius)}}}"
        return add_to(self.text, self._root, "bodies", entry, is_item=False)

    def move_body(self, edit: Edit) -> list[Splice]:
        body = self._body(edit.name)[1]
        patrol = body.get("patrol")
        corners = patrol.parts if patrol else []
        if corners and edit.corner is None:
            return [splice for corner in corners for splice in self._carried(corner, edit, "corner")]
        point = next(iter(corners[edit.corner :]), body.get("at"))
        if not point:
            raise UsageError(f"the place of {quoted(edit.name)} is not written out here. Change it in the text.")
        return moved(self.text, point, edit.to, edit.figures)

    def resize_body(self, edit: Edit) -> list[Splice]:
        if not (radius := self._body(edit.name)[1].get("radius")):
            raise UsageError(f"the radius of {quoted(edit.name)} is not written out here. Change it in the text.")
        return [(*radius.span, spelt_as_typed(edit.radius, edit.figures[0]))]

    def delete_body(self, edit: Edit) -> list[Splice]:
        text = spliced(self.text, remove(self.text, *self._body(edit.name)))
        return self._replaced_by(without_body(text, edit.name, edit.bodies))

    def delete_corner(self, edit: Edit) -> list[Splice]:
        patrol = self._body(edit.name)[1].get("patrol")
        if not (corner := next(iter(patrol.parts[edit.corner :] if patrol else ()), None)):
            raise UsageError(f"the patrol of {quoted(edit.name)} is not written out here. Change it in the text.")
        return remove(self.text, corner, corner)

    def touch_body(self, edit: Edit) -> list[Splice]:
        return self._replaced_by(with_touch(self.text, edit.name, edit.touch, edit.bodies))
