"""Copies a package out, so that it can be edited."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from bot.api import load
from bot.archives import MOST_BYTES as MOST_BYTES
from bot.errors import UsageError
from bot.files import rename, writing
from bot.packages.packing import contents_of


def unpack(package: Path, folder: Path) -> Path:
    """Write the files that its sequence uses into a new folder, all or none. Return the sequence's path there."""
    contents = contents_of(load(package))
    if os.path.lexists(folder):
        raise UsageError(f"{folder} already exists. Choose another name.")
    with writing(folder), tempfile.TemporaryDirectory(prefix=".waypad-", dir=folder.parent) as scratch:
        for inner, data in contents.items():
            (path := Path(scratch, "files", inner)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        rename(Path(scratch, "files"), folder)
    return folder / next(iter(contents))
