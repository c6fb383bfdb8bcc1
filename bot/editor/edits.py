"""This is what each gesture on the stage or the timeline does to the text."""

from __future__ import annotations

import functools
import itertools
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from bot.editor.points import Figures, Number, axes_of, moved, spelt_number, spelt_point, value_of
from bot.editor.retiming import Retimer
from bot.editor.touching import Touch, with_touch, without_body
from bot.errors import UsageError, quoted
from bot.geometry import Point
from bot.rewriting.outline import Outline, Part
from bot.rewriting.splicing import Splice, add_entry, add_to, insert_after, remove, spliced, swap
from bot.sequence import limits
from bot.sequence.spelling import Names

StepId = Annotated[str, Field(pattern=r"^[1-9][0-9]{0,8}:[1-9][0-9]{0,8}$")]
Frequency = Annotated[float, Field(ge=1, le=1000)]
_FIRST_LINES = "stage:\n  unit: 100ms    # the time to cross one cell\nsteps: []\n"

outline_of = functools.lru_cache(maxsize=1)(Outline)  # every edit of one drag is made to the same text


class Edit(BaseModel):
    op: Literal[
        "add",
        "move",
        "delete",
        "reorder",
        "move-start",
        "move-place",
        "add-body",
        "move-body",
        "resize-body",
        "delete-body",
        # These, and the fields from `figures` on, are private to the page.
        "touch-body",
        "shift",
        "stretch",
    ]
    step: StepId | None = None
    after: StepId | None = None
    name: str = ""
    to: tuple[Number, Number] = (0, 0)
    from_: tuple[Number, Number] = Field((0, 0), alias="from")
    by: Literal[-1, 1] = 1
    radius: Annotated[Number, Field(ge=0)] = 1
    corner: int = Field(0, ge=0)
    figures: Figures = None, None
    touch: Touch = "nothing"
    bodies: list[str] = Field([], max_length=limits.BODIES)
    by_ms: Number = 0
    release: StepId | None = None
    """This later step ends the press, and is shifted with it."""
    rate: Frequency | None = None
    tempo: Frequency | None = None


def apply(text: str, edit: Edit) -> tuple[str, int | None]:
    """Give the new text, and the offset in it of the step to select."""
    walks = edit.op in ("add", "add-body", "move-start")
    editor = _Editor(text)
    if editor.is_empty and walks:
        editor = _Editor(text + "\n" * bool(text and not text.endswith("\n")) + _FIRST_LINES)
    splices: list[Splice] = getattr(editor, edit.op.replace("-", "_"))(edit)
    text, selected = spliced(editor.text, splices), editor.selected
    # Last, since it moves the lines by which the edit names its step.
    for start, end, new in sorted(_Editor(text).missing_unit(), reverse=True) if walks else ():
        text = spliced(text, [(start, end, new)])
        selected = selected and selected + (len(new) - (end - start) if start <= selected else 0)
    return text, selected


class _Editor:
    def __init__(self, text: str) -> None:
        self.text = text
        self._outline = outline_of(text)
        self._root = self._outline.root
        self.is_empty = self._root.is_empty
        self.selected: int | None = None
        if self._root.kind != "mapping" and not self._root.is_empty:
            raise UsageError("the text is not a sequence yet. Put a line `steps:` above its steps.")

    def missing_unit(self) -> list[Splice]:
        """What gives the stage the `unit` that walking needs."""
        stage = self._root.get("stage")
        if stage and (stage.get("unit") or stage.get("<<") or not (stage.kind == "mapping" or stage.is_empty)):
            return []
        return add_to(self.text, self._root, "stage", "unit: 100ms", is_item=False)

    # Finding things

    def _step(self, step: str | None) -> Part:
        start = self._outline.offset(*map(int, step.split(":"))) if step else -1
        if part := self._outline.items.get(start):
            return part
        raise UsageError("that step is not written out in this file. Change it in the text.")

    def _named(self, table: str, name: str) -> tuple[Part, Part]:
        """The key and the value."""
        stage = self._root.get("stage")
        for entries in (self._root.get(table), stage and stage.get(table)):
            parts = entries.parts if entries and entries.kind == "mapping" else []
            if found := Names({k.text: (k, v) for k, v in zip(parts[::2], parts[1::2], strict=True)}).find(name):
                return found
        raise UsageError(f"{quoted(name)} is not under `{table}` in this file. Change it where it is written.")

    def _place_at(self, point: Part, edit: Edit, to: Point | None = None) -> list[Splice]:
        """A point that is the name of a place moves that place."""
        is_name = point.kind == "value" and not (point.is_empty or axes_of(self.text, point))
        if is_name and value_of(point.text[:1]) is None:
            point = self._named("places", point.text)[1]
        return moved(self.text, point, to, (None, None)) if to else moved(self.text, point, edit.to, edit.figures)

    def _replaced_by(self, text: str) -> list[Splice]:
        return [(0, len(self.text), text)]

    # Steps

    def add(self, edit: Edit) -> list[Splice]:
        new = spelt_point(edit.to)
        if edit.after:
            [splice] = insert_after(self.text, self._step(edit.after), new)
        else:
            [splice] = add_to(self.text, self._root, "steps", new, is_item=True)
        self.selected = splice[0] + splice[2].rindex(new)
        return [splice]

    def move(self, edit: Edit) -> list[Splice]:
        step = self._step(edit.step)
        if offset := step.get("move"):
            old = [value_of(text) for _, _, text in axes_of(self.text, offset)] or [None, None]
            if old[0] is None or old[1] is None:
                raise UsageError("this `move` is not written as two numbers. Change it in the text.")
            to = old[0] + edit.to[0] - edit.from_[0], old[1] + edit.to[1] - edit.from_[1]
            splices = self._place_at(offset, edit, to)
        elif (point := step.get("to") or step.get("warp")) or step.kind != "mapping" or step.get("x"):
            splices = self._place_at(point or step, edit)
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
            (retimer := Retimer(text, release.start, edit.rate, edit.tempo)).shift(by_ms)
            text = retimer.text
        by_ms = (retimer := Retimer(text, press.start, edit.rate, edit.tempo)).shift(by_ms)
        text, self.selected = retimer.text, retimer.offset
        if release and by_ms < 0:
            (retimer := Retimer(text, len(text) - from_the_end, edit.rate, edit.tempo)).shift(by_ms)
        return self._replaced_by(retimer.text)

    def stretch(self, edit: Edit) -> list[Splice]:
        (retimer := Retimer(self.text, self._step(edit.step).start, edit.rate, edit.tempo)).stretch(edit.by_ms)
        self.selected = retimer.offset
        return self._replaced_by(retimer.text)

    def move_start(self, edit: Edit) -> list[Splice]:
        if start := self._root.get("start"):
            return self._place_at(start, edit)
        return add_entry(self.text, self._root, f"start: {spelt_point(edit.to)}")

    def move_place(self, edit: Edit) -> list[Splice]:
        return self._place_at(self._named("places", edit.name)[1], edit)

    # Bodies

    def add_body(self, edit: Edit) -> list[Splice]:
        name = next(name for number in itertools.count(1) if (name := f"rock{number}") not in self.text.lower())
        entry = f"{name}: {{at: {spelt_point(edit.to)}, radius: {spelt_number(edit.radius)}}}"
        return add_to(self.text, self._root, "bodies", entry, is_item=False)

    def move_body(self, edit: Edit) -> list[Splice]:
        body = self._named("bodies", edit.name)[1]
        patrol = body.get("patrol")
        point = patrol.parts[edit.corner] if patrol and edit.corner < len(patrol.parts) else body.get("at")
        if not point:
            raise UsageError(f"the place of {quoted(edit.name)} is not written out here. Change it in the text.")
        return self._place_at(point, edit)

    def resize_body(self, edit: Edit) -> list[Splice]:
        if not (radius := self._named("bodies", edit.name)[1].get("radius")):
            raise UsageError(f"the radius of {quoted(edit.name)} is not written out here. Change it in the text.")
        return [(*radius.span, edit.figures[0] or spelt_number(edit.radius))]

    def delete_body(self, edit: Edit) -> list[Splice]:
        text = spliced(self.text, remove(self.text, *self._named("bodies", edit.name)))
        return self._replaced_by(without_body(text, edit.name))

    def touch_body(self, edit: Edit) -> list[Splice]:
        return self._replaced_by(with_touch(self.text, edit.name, edit.touch, edit.bodies))
