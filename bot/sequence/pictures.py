"""Reading the pictures that a stage's `screen` names. OpenCV is imported only when the first one is met."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bot.capture.opencv import opencv
from bot.errors import UsageError, printable
from bot.sequence import limits, values
from bot.sequence.faults import Misread, Source
from bot.sequence.nodes import Items, Node
from bot.sequence.parser import Incomplete, Parser, accepts
from bot.sequence.paths import local_path


@dataclass(eq=False)
class Pixels:
    """The contents of one picture file."""

    array: Any
    path: Path

    @property
    def size(self) -> tuple[int, int]:
        return self.array.shape[1], self.array.shape[0]

    @cached_property
    def is_flat(self) -> bool:
        from bot.vision.images import split_opacity
        from bot.vision.likeness import Likeness

        return Likeness(*split_opacity(self.array)).is_flat


def _path(node: Node, what: str) -> Path:
    return local_path(node, what, "Copy the picture next to this file.")


def _load(path: Path, node: Node, parser: Parser, longest: int) -> Pixels:
    parser.paths.append(path)
    if (real := Path(os.path.realpath(path))) not in parser.pictures:
        try:
            parser.pictures[real] = _decoded(path, node.source, parser, longest)
        except UsageError as error:
            raise Misread(node, str(error)) from None
    pixels: Pixels = parser.pictures[real]
    if max(pixels.size) > longest:
        raise Misread(node, _too_large(path, pixels.size, longest))
    return pixels


def _decoded(path: Path, by: Source, parser: Parser, longest: int) -> Pixels:
    data = by.read(path, limits.PICTURE_BYTES, "Cut out the part that matters")
    try:
        opencv()
    except UsageError:
        if parser.has_lacked_opencv:  # once is enough to say so
            raise Incomplete from None
        parser.has_lacked_opencv = True
        raise
    from bot.vision.decoding import decode, stated_size

    if size := stated_size(data):
        if max(size) > longest:
            raise UsageError(_too_large(path, size, longest))
        if (
            size[0] * size[1] + sum(each.array[..., 0].size for each in parser.pictures.values())
            > limits.PICTURE_PIXELS
        ):
            raise UsageError(
                f"the pictures pass the limit of {limits.PICTURE_PIXELS:,} pixels in all. Use smaller ones."
            )
    if not size or (array := decode(data)) is None:
        raise UsageError(f"{printable(str(path))} is damaged, or is not a PNG, JPEG or BMP. Save it again as PNG.")
    return Pixels(array, path)


def _too_large(path: Path, size: tuple[int, int], longest: int) -> str:
    return (
        f"{printable(str(path))} is {size[0]}×{size[1]}, past the limit of {longest} pixels a side. Use a part of it."
    )


def _with_a_shape(path: Path, node: Node, parser: Parser, longest: int = limits.SCREEN_SIDE) -> Pixels:
    if (pixels := _load(path, node, parser, longest)).is_flat:
        remedy = "Cut it out with an edge or some background in it, or use `colour`."
        raise Misread(node, f"{printable(str(path))} is flat, so it would match any plain area. {remedy}")
    return pixels


@accepts(values.name)
def picture(node: Node, parser: Parser) -> Pixels:
    return _with_a_shape(_path(node, "the path of a picture"), node, parser)


@accepts(values.name)
def room(node: Node, parser: Parser) -> Pixels:
    return _load(_path(node, "the path of a picture of the empty room"), node, parser, limits.SCREEN_SIDE)


@accepts(values.name)
def whole_map(node: Node, parser: Parser) -> Pixels:
    pixels = _load(path := _path(node, "the path of a picture of the map"), node, parser, limits.MAP_SIDE)
    if (pixels.array.max(axis=0) == pixels.array[0, 0]).all() and (
        pixels.array.min(axis=0) == pixels.array[0, 0]
    ).all():
        raise Misread(node, f"{printable(str(path))} is flat, so no view has a place on it. Use a picture of the map.")
    return pixels


@accepts(values.name, [values.name])
def poses(node: Node, parser: Parser) -> list[Pixels]:
    items = node.items if isinstance(node, Items) else [node]
    if not 1 <= len(items) <= limits.POSES:
        raise Misread(node, f"there are {len(items):,} poses. Give from 1 to the limit of {limits.POSES}.")
    found = [pose for item in items if (pose := parser.attempt(picture, item))]
    if len(found) < len(items):
        raise Incomplete
    return found


@accepts(values.name)
def font(node: Node, parser: Parser) -> list[Pixels]:
    folder = _path(node, "the folder that holds 0.png to 9.png")
    paths = [folder / f"{digit}.png" for digit in range(10)]
    if missing := [path for path in paths if not node.source.has(path)]:
        parser.paths += missing
        names = ", ".join(path.name for path in missing)
        raise Misread(node, f"the folder {printable(str(folder))} lacks {names}. Save a picture of each digit there.")
    return [_with_a_shape(path, node, parser) for path in paths]
