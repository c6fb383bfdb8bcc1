"""Gathers a sequence with its stage files, maps and pictures in one zip."""

from __future__ import annotations

import io
import zipfile
from pathlib import Path

from bot.api import checked, load
from bot.archives import MOST_BYTES, Archive, is_safe
from bot.errors import UsageError, printable, quoted
from bot.files import refuse_existing, replacing
from bot.sequence.faults import SequenceError
from bot.sequence.model import Sequence
from bot.sequence.source import YAML, sequence_in

DATA = *YAML, ".png", ".jpg", ".jpeg", ".bmp", ".gif", ".txt", ".map"
"""No other kind of file goes into a package, or comes out of one."""
_ONE_SIZE = (
    "Warning: a `screen` has no `size`, so the package will play only in a window of the size of yours. "
    "Add `size: [width, height]`, and pack it again."
)


def contents_of(sequence: Sequence) -> dict[Path, bytes]:
    """Give its own file and then the others, each by its place among them."""
    contents: dict[Path, bytes] = {}
    room = MOST_BYTES
    for inner, path in sequence.files_in_place().items():
        if not (inner.suffix.lower() in DATA and is_safe(inner.as_posix())):
            remedy = f"Give it a plain name that ends in one of {' '.join(DATA)}."
            raise UsageError(f"a package cannot hold {quoted(inner.as_posix())}. {remedy}")
        if not any(str(inner).casefold() == str(other).casefold() for other in contents):
            contents[inner] = sequence.source.read(path, room, "A package holds no more in all")
            room -= len(contents[inner])
    return contents


def pack(path: Path, out: Path, *, force: bool = False) -> list[str]:
    """Write the package, once it has been read back as its receiver will read it. Return any warnings."""
    if out.suffix.lower() != ".zip":
        raise UsageError(f"a package is a zip, but the name is {quoted(out.name)}. End it in .zip.")
    refuse_existing(out, force=force)
    sequence, buffer = load(path), io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as package:
        for inner, data in contents_of(sequence).items():  # with no dates and no owner
            package.writestr(zipfile.ZipInfo(inner.as_posix()), data, zipfile.ZIP_DEFLATED)
    try:
        checked(sequence_in(Archive(out, buffer.getvalue())))
    except SequenceError as error:
        raise UsageError(f"{printable(str(path))} was not packed, since the package would not play:\n{error}") from None
    with replacing(out) as file:
        file.write(buffer.getvalue())
    screen = next((stage.screen for stage in sequence.stages if stage.screen), None)
    return [_ONE_SIZE] if screen and not screen.size else []
