"""A backdrop is the picture behind a stage's grid. It is kept with its corners in an SVG file beside the sequence.

Each stage has a file of its own.
"""

from __future__ import annotations

import re
from pathlib import Path

from pydantic import BaseModel, Field, FiniteFloat

from bot.errors import UsageError
from bot.files import read_bytes, replacing, writing

_MOST_BYTES = 32 * 2**20
_OURS = re.compile(r'<svg [^>]* data-waypad-corners="([^"]*)">\n<image [^>]* href="([^"]*)"/>\n</svg>\n')


class OfStage(BaseModel):
    stage: str = Field("", pattern=r"^[\p{L}\p{N}_-]{0,40}$", exclude=True)
    """The stage is named by the key that `keyOf` in backdrop.js gives it."""


class Backdrop(OfStage):
    """The stage coordinates of the picture's top-left and bottom-right corners."""

    image: str | None = Field(
        pattern=r"^data:image/(png|jpeg|webp|gif);base64,[A-Za-z0-9+/=]+$", max_length=_MOST_BYTES - 999
    )
    x0: FiniteFloat = 0
    y0: FiniteFloat = 0
    x1: FiniteFloat = 1
    y1: FiniteFloat = 1


def _path(sequence: Path, of: OfStage) -> Path:
    return sequence.with_suffix(f".backdrop-{of.stage}.svg" if of.stage else ".backdrop.svg")


def read_backdrop(sequence: Path, of: OfStage) -> Backdrop | None:
    path = _path(sequence, of)
    if not path.exists():
        return None
    found = _OURS.fullmatch(read_bytes(path, _MOST_BYTES, "Remove it").decode("latin-1").replace("\r\n", "\n"))
    try:
        corners, image = found.groups() if found else ("", "")
        return Backdrop.model_validate(
            {"image": image, **dict(zip(("x0", "y0", "x1", "y1"), corners.split(), strict=True))}
        )
    except ValueError:
        raise UsageError(f"{path} was not written by Waypad, so it is left alone. Move it away.") from None


def write_backdrop(sequence: Path, backdrop: Backdrop) -> None:
    path = _path(sequence, backdrop)
    read_backdrop(sequence, backdrop)  # refuses to go on if someone else's file is there
    if backdrop.image is None:
        with writing(path):
            path.unlink(missing_ok=True)
        return
    corners = f"{backdrop.x0} {backdrop.y0} {backdrop.x1} {backdrop.y1}"
    with replacing(path) as file:
        file.write(f'<svg xmlns="http://www.w3.org/2000/svg" data-waypad-corners="{corners}">\n'.encode())
        file.write(f'<image width="100%" height="100%" href="{backdrop.image}"/>\n</svg>\n'.encode())
