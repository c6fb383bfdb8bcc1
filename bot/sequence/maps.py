"""A map is read from text, in which `.` is floor, or from a picture, in which dark is wall."""

from __future__ import annotations

import io
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bot.errors import UsageError, printable
from bot.sequence import limits, values
from bot.sequence.faults import Misread, Place, Source
from bot.sequence.nodes import Node
from bot.sequence.parser import Parser, accepts
from bot.sequence.paths import local_path
from bot.sequence.source import read_named
from bot.sequence.spelling import TO_ASCII

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_PICTURES = {".png": "PNG", ".bmp": "BMP", ".gif": "GIF", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
_HEADER = re.compile(r"type \w+ *\nheight (\d{1,9}) *\nwidth (\d{1,9}) *\nmap *")
"""The header of the Moving AI benchmarks' maps."""


@dataclass(frozen=True, eq=False)
class Map:
    walls: NDArray[np.bool_]
    """Rows from the top down."""


@accepts(values.name)
def read_map(node: Node, parser: Parser) -> Map:
    text = values.text_of(node, "a file's name, or a | block of rows")
    if "\n" in text:
        read = _from_rows(text.rstrip("\n").split("\n"), node, node.source, node.line + 1, parser)
    else:
        parser.paths.append(path := local_path(node, "the path of a map", "Copy the map next to the sequence."))
        try:
            read = (
                _from_picture(path, node, parser)
                if path.suffix.lower() in _PICTURES
                else _from_file(path, node, parser)
            )
        except UsageError as error:
            raise Misread(node, str(error)) from None
    if read.walls.all():
        raise Misread(node, "this map has no floor. In text, floor is a dot; in a picture, it is light.")
    return read


def _count(cells: int, node: Node, parser: Parser) -> None:
    parser.map_cells += cells
    if parser.map_cells > limits.MAP_CELLS:
        message = f"the maps have more cells than the limit of {limits.MAP_CELLS:,}."
        raise Misread(node, f"{message} Make this one smaller, and give it a larger `cell`.")


def _from_file(path: Path, node: Node, parser: Parser) -> Map:
    source = read_named(path, node.source)
    rows = "\n".join(source.lines).rstrip("\n\x1a").split("\n")
    header = _HEADER.fullmatch("\n".join(rows[:4]))
    read = _from_rows(rows[4:] if header else rows, node, source, 5 if header else 1, parser)
    if header and read.walls.shape != (int(header[1]), int(header[2])):
        height, width = read.walls.shape
        message = f"the header says {header[2]} by {header[1]}, but the map is {width} by {height}."
        raise Misread(Place(source, 2, 1), f"{message} Check that the file is whole.")
    return read


def _from_rows(rows: list[str], node: Node, source: Source, first_line: int, parser: Parser) -> Map:
    import numpy as np

    if not rows or not (width := len(rows[0])):
        raise Misread(node, "this map is empty, or starts with an empty row. Draw its floor with dots.")
    _count(width * len(rows), node, parser)
    for number, row in enumerate(rows, first_line):
        if len(row) != width:
            message = f"this row of the map has {len(row):,} characters, and the first has {width:,}."
            raise Misread(Place(source, number, 1), f"{message} Make them equal, and look for spaces at the ends.")
    text = "".join(rows)
    codes = np.frombuffer((text if text.isascii() else text.translate(TO_ASCII)).encode("ascii", "replace"), np.uint8)
    return Map((codes != ord(".")).reshape(len(rows), width))


def _from_picture(path: Path, node: Node, parser: Parser) -> Map:
    """What is transparent counts as light."""
    import numpy as np
    from PIL import Image

    data = node.source.read(path, limits.FILE_BYTES, "Make the picture smaller")
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=[*_PICTURES.values()]) as image,
        ):
            _count(image.width * image.height, node, parser)
            lightness, opacity = np.moveaxis(np.asarray(image.convert("RGBA").convert("LA")), -1, 0)
    except Image.DecompressionBombError:
        _count(limits.MAP_CELLS + 1, node, parser)
    except (OSError, ValueError, SyntaxError):
        raise Misread(node, f"{printable(str(path))} is damaged, or is no picture. Save it again as PNG.") from None
    return Map((lightness < 128) & (opacity >= 128))
