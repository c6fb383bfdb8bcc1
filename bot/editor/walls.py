"""What each gesture on a wall or a trail does to its stage's text."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, Field

from bot.editor.points import Figures, Number, moved, spelt_as_typed, spelt_point
from bot.errors import UsageError
from bot.rewriting.outline import Outline, Part
from bot.rewriting.splicing import Splice, add_to, insert_after, remove, set_entry
from bot.sequence import limits
from bot.sequence.stage import Stage
from bot.sequence.walls import SHAPES, Wall

Points = list[tuple[Number, Number]]


def written_points(wall: Wall) -> Points:
    """A box is written as two of its four corners."""
    assert wall.shape
    return list(wall.shape.points[:: 2 if wall.box else 1])


def shaped_walls(stage: Stage) -> list[Wall]:
    return [wall for wall in stage.walls if wall.shape]


class WallEdit(BaseModel):
    op: Literal["add", "move", "resize", "delete", "add-corner", "delete-corner"]
    kind: Literal["box", "line", "polygon", "trail"] = "box"
    index: int = Field(0, ge=0)
    """The wall's place among those of the stage that are no maps. Its trails are counted after them."""
    was: Points = Field([], max_length=limits.SHAPE_POINTS)
    """The page shows these points for that wall."""
    points: Points = Field([], max_length=limits.SHAPE_POINTS)
    """All the wall's points, or for `add-corner` the one that follows `corner`."""
    corner: int = Field(0, ge=0)
    radius: Number = Field(0, ge=0)
    figures: Figures = None, None

    def splices(self, stage: Stage, text: str, mapping: Part) -> list[Splice]:
        if self.op == "add":
            return add_to(
                text, mapping, "walls", f"{self.kind}: [{', '.join(map(spelt_point, self.points))}]", is_item=True
            )
        item = self._item(stage, text, mapping)
        if self.op == "delete":
            return remove(text, item, item)
        if self.op == "resize":
            return set_entry(text, item, ["radius"], spelt_as_typed(self.radius, self.figures[0]))
        corners = next((part for word in SHAPES if (part := item.get(word))), item).parts
        if len(corners) != len(self.was) or self.corner >= len(corners):
            raise UsageError("this wall's points are not written out here. Change them in the text.")
        if self.op == "delete-corner":
            return remove(text, corners[self.corner], corners[self.corner])
        if self.op == "add-corner":
            return [
                each
                for point in self.points[:1]
                for each in insert_after(text, corners[self.corner], spelt_point(point))
            ]
        pairs = zip(corners, self.points, strict=False)
        return [splice for corner, point in pairs for splice in moved(text, corner, point, self.figures)]

    def _item(self, stage: Stage, text: str, mapping: Part) -> Part:
        if self.kind == "trail":
            index, trails = self.index - len(shaped_walls(stage)), mapping.get("trails")
            if not (
                trails
                and len(trails.parts) == len(stage.trails)
                and stage.trails[index : index + 1] == [tuple(self.was)]
            ):
                raise UsageError("this trail has changed meanwhile, or is not written out here. Try again.")
            return trails.parts[index]
        wall = next(iter(shaped_walls(stage)[self.index :]), None)
        if not (wall and wall.where) or written_points(wall) != self.was:
            raise UsageError("that wall has changed meanwhile. Try again.")
        start, listed = Outline(text).offset(wall.where.line, wall.where.typed_column), mapping.get("walls")
        for item in listed.parts if listed else ():
            if item.start == start and any(map(item.get, SHAPES)):
                return item
        raise UsageError("this wall is not written out here. Change it in the text.")
