"""Reading files within a limit, watching them, and writing them so that none is lost or left half written."""

from __future__ import annotations

import contextlib
import errno
import itertools
import os
import shutil
import stat
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from bot.errors import UsageError, printable

_IN_USE = (5, 32, 33)  # Windows' codes for renaming a file, or onto one, that another program has open
_RETRIES_S = (0.01, 0.05, 0.1, 0.3, 0.5)
_QUIET_MS = 500


def read_bytes(path: Path, limit: int, if_too_large: str) -> bytes:
    """Read a file of at most `limit` bytes, or raise UsageError.

    Anything but an ordinary file is refused unopened, since reading a pipe or a device may never end.
    """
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


def stamp(path: Path | os.DirEntry[str]) -> object:
    """Give a value that changes whenever the file does."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def await_change(stamps: Mapping[Path, object], stop: threading.Event | None = None) -> None:
    """Return once one of the files no longer has its stamp, or `stop` is set.

    It watches folders, since a file may be missing or be saved by a rename. The stamps are compared after a quiet
    spell too, which catches a save from just before the watch began, and one on a network drive that sends no news.
    """
    from watchfiles import watch

    def changed() -> bool:
        return any(stamp(path) != old for path, old in stamps.items())

    while True:
        folders = _folders_of(stamps)
        try:
            for _ in watch(
                *folders,
                watch_filter=None,
                recursive=False,
                debounce=200,
                rust_timeout=_QUIET_MS,
                yield_on_timeout=True,
                stop_event=stop,
                ignore_permission_denied=True,
            ):
                if changed() or _folders_of(stamps) != folders:
                    break
        except RuntimeError:  # news of a neighbour whose name is not UTF-8
            pass
        except FileNotFoundError:
            if _folders_of(stamps) == folders:  # or else one was removed just now
                raise
        if changed() or (stop and stop.is_set()):
            return


def _folders_of(files: Iterable[Path]) -> set[str]:
    """Give the nearest folders that exist above each file, and above what it links to."""
    folders = set()
    for file in files:
        with contextlib.suppress(OSError, ValueError, StopIteration):  # a name that cannot exist, or cannot be watched
            for path in (file.absolute(), Path(os.path.realpath(file))):
                folder = os.path.realpath(next(above for above in path.parents if above.is_dir()))
                folders.add(folder.encode().decode())  # watchfiles takes only names that are UTF-8
    return folders


def refuse_existing(path: Path, *, force: bool) -> None:
    if not force and os.path.lexists(path):
        raise UsageError(f"{path} already exists. Choose another name, or add --force to overwrite it.")


def free_name(path: Path) -> Path:
    """Give the path itself if nothing has it, or else NAME.1.EXT or the next free number."""
    names = itertools.chain([path], (path.with_stem(f"{path.stem}.{number}") for number in itertools.count(1)))
    return next(name for name in names if not os.path.lexists(name))


def cannot_write(path: Path, error: OSError) -> UsageError:
    remedy = "Check that its folder exists and is writable"
    if _in_use(error):
        remedy = "Close any program that has it open, and check that you may write to it"
    elif error.errno == errno.ENOSPC:
        remedy = "Make room on the disk"
    return UsageError(f"cannot write {path}: {error.strerror or error}. {remedy}.")


def _in_use(error: OSError) -> bool:
    return getattr(error, "winerror", None) in _IN_USE


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """An OSError in the block becomes a message about `path`."""
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error) from error


def rename(source: Path, target: Path) -> None:
    """Rename a file. On Windows this tries for a second, since a virus scanner or an indexer often holds it briefly."""
    for delay in (*_RETRIES_S, None):
        try:
            source.replace(target)
            return
        except OSError as error:
            if delay is None or not _in_use(error):
                raise
            time.sleep(delay)


def check_writable(path: Path) -> None:
    """Refuse now what `replacing` would refuse later."""
    with writing(path), contextlib.closing(_Draft(path)):
        pass


@contextlib.contextmanager
def replacing(path: Path, companions: Mapping[Path, bytes] | None = None) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` once it is complete. If anything fails, `path` stays as it was.

    `companions` are other files that belong with it: either all are replaced, or none is.
    """
    with writing(path), contextlib.ExitStack() as drafts:
        main = drafts.enter_context(contextlib.closing(_Draft(path)))
        yield main.file
        main.finish()
        with contextlib.ExitStack() as swaps:
            for other, data in (companions or {}).items():
                with writing(other):
                    draft = drafts.enter_context(contextlib.closing(_Draft(other)))
                    draft.file.write(data)
                    draft.finish()
                    swaps.enter_context(draft.on_trial())
            rename(main.path, main.target)


class _Draft:
    """A draft is a hidden file beside its target. Closing it removes it, unless it has been renamed."""

    def __init__(self, path: Path) -> None:
        self.target = target = Path(os.path.realpath(path))
        if target.exists():
            if not target.is_file():
                raise UsageError(f"cannot write {path}: it is not an ordinary file. Choose another name.")
            if not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
                raise UsageError(f"cannot write {path}: it is read-only. Make it writable, or choose another name.")
        self.path = target.with_name(f".waypad-{os.urandom(6).hex()}.part")
        self.file = self.path.open("xb")

    def finish(self) -> None:
        with self.file:
            self.file.flush()
            os.fsync(self.file.fileno())
        if self.target.exists():
            shutil.copymode(self.target, self.path)

    @contextlib.contextmanager
    def on_trial(self) -> Iterator[None]:
        """Take the target's place, and give it back if the block fails."""
        old = self.target.with_name(f"{self.target.name}{self.path.stem}.old")
        with contextlib.ExitStack() as undo:
            if self.target.exists():
                rename(self.target, old)
                undo.callback(rename, old, self.target)
            else:
                undo.callback(self.target.unlink, missing_ok=True)
            rename(self.path, self.target)
            yield
            undo.pop_all()
        with contextlib.suppress(OSError):
            old.unlink()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.file.close()
        with contextlib.suppress(OSError):
            self.path.unlink()
