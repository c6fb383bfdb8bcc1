"""A box on the frame that tells a map's position what does not scroll, or where the view keeps the character."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel

from bot.editor.marks import Box
from bot.editor.renaming import entry_of
from bot.editor.stages import StageChanges
from bot.errors import UsageError
from bot.recognition.map_position import MapPosition
from bot.rewriting.outline import Part
from bot.rewriting.splicing import Splice, add_to, set_entry
from bot.sequence.stage import Stage


class MapMark(BaseModel):
    kind: Literal["ignore", "at"]
    box: Box

    def apply(self, changes: StageChanges, stage: Stage) -> None:
        if not isinstance(position := stage.screen and stage.screen.position, MapPosition):
            raise UsageError("this stage's position has no map. Make one with Record.")
        changes.change(stage, lambda text, part: self._splices(text, entry_of(part, "screen", "position")[1], position))

    def _splices(self, text: str, mapping: Part, position: MapPosition) -> list[Splice]:
        x, y, width, height = self.box
        if self.kind == "at":
            return set_entry(text, mapping, ["at"], str([x + width // 2, y + height]))
        if (old := mapping.get("ignore")) and old.parts and old.parts[0].kind == "list":
            return add_to(text, mapping, "ignore", str(list(self.box)), is_item=True)
        return set_entry(text, mapping, ["ignore"], str([list(area) for area in (*position.ignore, self.box)]))
