"""A made map's files: a stage file, and beside it the pictures of the map and of the character."""

from __future__ import annotations

import io
import os
from dataclasses import replace
from pathlib import Path

import cv2
from PIL import Image as Pillow
from PIL.PngImagePlugin import PngInfo

from bot.errors import UsageError, printable
from bot.files import check_writable, free_name, replacing, stamp
from bot.mapping.making import Map
from bot.recognition.map_position import MapPosition
from bot.rewriting.document import encoded_like
from bot.rewriting.splicing import spelt_name, with_entry
from bot.sequence import limits
from bot.sequence.faults import Source
from bot.sequence.lines import with_lf
from bot.sequence.lone_stage import read_stage_file
from bot.sequence.screen import Screen
from bot.sequence.source import read_source, top_keys
from bot.vision.foreground import Character
from bot.vision.images import Image

_MARK = "Software", "waypad map"
_NEW = """\
# Made by Waypad from a walk. `waypad map` on this file extends the map.
version: 1
origin: top-left
screen:
  size: [{}, {}]
  position:
    map: map.png
"""


class MapFiles:
    """Making one checks, before the walk, all that could keep the files from being written."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in (".yaml", ".yml"):
            raise UsageError(f"{path} is no name for a stage file. End it in .yaml.")
        check_writable(path)
        self.path, self._stamp = path, stamp(path)
        self._source = source = read_source(path) if os.path.lexists(path) else Source(path)
        if top_keys(source) & {"steps", "stage"}:
            raise UsageError(f"{path} is a sequence, and a map goes in a stage file. Give a new name, or its stage's.")
        screen = read_stage_file(source).screen or Screen()
        self.screen = replace(screen, values=None, position=None)
        """How frames are to be cropped and scaled."""
        self.picture = free_name(path.with_suffix(".png"))
        self.earlier: Map | None = None
        self._old: MapPosition | None = None
        if position := screen.position:
            if not (
                isinstance(position, MapPosition) and screen.size and not position.in_ and _is_ours(position.map.path)
            ):
                raise UsageError(
                    f"{path} finds the position in a way that `waypad map` did not write. Give a new name."
                )
            self._old, self.picture, self.earlier = position, position.map.path, _map_of(position, screen.size)
            check_writable(self.picture)
        if source.text.strip():
            with_entry(with_lf(source.text), ["screen", "position", "map"], "a")

    def write(self, made: Map, *, scale: float = 1, offset: tuple[float, float] = (0, 0), more: str = "") -> None:
        """Write all the files or none. A new file has `scale` cells to a pixel, and `more` at its end."""
        if max(made.picture.shape[:2]) > limits.MAP_SIDE:
            raise UsageError(f"the map would pass the limit of {limits.MAP_SIDE} pixels a side. Map the rest apart.")
        pictures = {self.picture: _as_png(made.picture)}
        if len(pictures[self.picture]) > limits.PICTURE_BYTES:
            raise UsageError(f"the map would pass the limit of {limits.PICTURE_BYTES >> 20} MiB. Map the rest apart.")
        entries: dict[str, object] = {"ignore": [list(area) for area in made.ignored]}
        if old := self._old:
            offset = old.offset[0] + made.corner[0] * old.scale[0], old.offset[1] + made.corner[1] * old.scale[1]
        else:
            entries = {"map": spelt_name(self.picture.name), **entries} | (
                {"scale": f"{scale:.12g}"} if scale != 1 else {}
            )
        if old or any(offset):
            entries["offset"] = f"[{offset[0]:.12g}, {offset[1]:.12g}]"
        if made.character and not (old and old.character):
            sheet = free_name(self.picture.with_stem(f"{self.picture.stem}-character"))
            pictures[sheet], entries["character"] = _as_png(made.character.sheet()), spelt_name(sheet.name)
        if made.at and not (old and old.at):
            entries |= {"at": list(made.at)} | ({"lag": f"{made.lag_ms:g}ms"} if made.lag_ms else {})
        text = with_lf(self._source.text) if self._source.text.strip() else _NEW.format(*made.size)
        text = text if "origin" in top_keys(Source(self.path, text)) else with_entry(text, ["origin"], "top-left")
        text = text if self.screen.size else with_entry(text, ["screen", "size"], str(list(made.size)))
        for name, value in entries.items():
            text = with_entry(text, ["screen", "position", name], str(value))
        if stamp(self.path) != self._stamp:
            raise UsageError(f"another program has changed {printable(str(self.path))} during the walk.")
        old_bytes = self.path.read_bytes() if self._stamp else b""
        with replacing(self.path, pictures) as file:
            file.write(encoded_like(self.path, old_bytes, text + more))


def _map_of(position: MapPosition, size: tuple[int, int]) -> Map:
    character = Character.from_sheet(position.character.array) if position.character else None
    picture = cv2.cvtColor(position.map.array, cv2.COLOR_BGR2BGRA)
    return Map(
        picture, (0, 0), size, position.ignore, character, position.at, float(position.lag.ms if position.lag else 0)
    )


def _is_ours(path: Path) -> bool:
    with Pillow.open(path) as picture:
        return bool(picture.info.get(_MARK[0]) == _MARK[1])


def _as_png(picture: Image) -> bytes:
    data, notes = io.BytesIO(), PngInfo()
    notes.add_text(*_MARK)
    Pillow.fromarray(cv2.cvtColor(picture, cv2.COLOR_BGRA2RGBA)).save(data, "png", pnginfo=notes, compress_level=3)
    return data.getvalue()
