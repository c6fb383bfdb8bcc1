"""Reading files within a limit, and writing them so that none is ever lost or left half written."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from bot.errors import UsageError, printable


def read_bytes(path: Path, limit: int, if_too_large: str) -> bytes:
    """Anything but an ordinary file is refused unopened, since reading a pipe or a device may never end."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ValueError("it is not an ordinary file. Name one")
        with path.open("rb") as file:
            data = file.read(limit + 1) if status.st_size <= limit else None
        if data is None or len(data) > limit:
            raise ValueError(f"it is larger than the limit of {limit >> 20} MiB. {if_too_large}")
        return data
    except OSError as error:
        reason = f"{error.strerror}. Check the name and the folder"
    except ValueError as error:
        reason = str(error)
    raise UsageError(f"cannot read {printable(str(path))}: {reason}.")


def stamp(path: Path) -> object:
    """Something that changes whenever the file does."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def refuse_existing(path: Path, *, force: bool) -> None:
    if not force and os.path.lexists(path):
        raise UsageError(f"{path} already exists. Choose another name, or add --force to overwrite it.")


def cannot_write(path: Path, error: OSError) -> UsageError:
    return UsageError(f"cannot write {path}: {error.strerror or error}. Check that its folder exists and is writable.")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. If the block fails, `path` stays as it was."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise UsageError(f"cannot write {path}: it is not an ordinary file. Choose another name.")
    draft = target.with_name(f".waypad-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
