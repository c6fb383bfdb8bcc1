"""Starting a game's program, telling when it has ended, and ending it.

Only two things are ever ended: the process that owns the game's window, or where that is not known, the program that
Waypad started and those that it started in turn. A shop, a browser or the like is neither, whatever it shows.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from platformdirs import user_state_path

from bot.desktop.programs import is_shared_program
from bot.errors import LaunchError, UsageError, WaypadError, printable, quoted
from bot.files import replacing
from bot.games.file import SHELL_SCRIPTS, Game
from bot.processes import APART_FLAGS

Wait = Callable[[Callable[[], bool], float], bool]
"""Wait at most so many milliseconds for a condition, and tell whether it was met."""

_TO_QUIT_MS, _TO_DIE_MS = 3000, 10_000
_LOCK_BYTES = 1024
_UNREACHABLE = psutil.Error, OSError  # on Windows, psutil passes some errors on as they are


class GameProcess:
    """The processes of a game that has a `launch`."""

    def __init__(self, game: Game) -> None:
        self._game, self._program = game, Path(shutil.which(game.launch[0]) or game.launch[0]).absolute()
        name = hashlib.sha256(printable(f"{game.name} {game.launch}").encode()).hexdigest()[:32]
        self._note = user_state_path("waypad", appauthor=False) / "started" / name
        """Says which process was started, so that a later run may end it too."""
        self._child: subprocess.Popen[bytes] | None = None
        self._started = self._recall()
        """What Waypad has started, with the offspring that it is known to have had."""
        self._owner: psutil.Process | None = None
        """The process that has the game's window."""
        self._found: psutil.Process | None = None
        """The program as someone else has started it, which is watched but never ended."""

    def check(self) -> None:
        """Raise UsageError if the program or its folder is missing."""
        game = self._game
        if not shutil.which(game.launch[0]):
            as_list = " Give its arguments as a list: [PROGRAM, ARGUMENT]." * (" " in game.launch[0])
            raise game.fault(f"the program of this game's `launch` cannot be found or run. Check its path.{as_list}")
        if self._program.suffix.lower() in SHELL_SCRIPTS:
            raise game.fault("this game's `launch` leads to a batch file, which needs a shell. Name a program.")
        if game.folder and not game.folder.is_dir():
            raise game.fault("this game's `folder` does not exist. Check its path.")

    def start(self) -> None:
        """Start the program, apart from this one, so that neither Ctrl+C nor the run's end takes it along."""
        game = self._game
        home = self._program.parent if Path(game.launch[0]).is_absolute() else game.where.source.path.parent
        self._child, self._started, self._owner, self._found = None, [], None, None
        self._unlock()
        try:
            self._child = child = subprocess.Popen(
                [self._program, *game.launch[1:]],
                cwd=game.folder or home,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=APART_FLAGS,
            )
        except OSError as error:  # its own text has the path
            raise LaunchError(f"its program did not start: {error.strerror}. Check its `launch`.") from None
        self.note_as_started(child.pid)
        threading.Thread(target=child.wait, name="waypad game", daemon=True).start()

    def note_as_started(self, process_id: int | None) -> None:
        """Remember a process that the `launch` has brought about, for later runs too."""
        with contextlib.suppress(*_UNREACHABLE, UsageError):
            if process_id and _may_end(process := psutil.Process(process_id)):
                self._started.append(process)
                self._note.parent.mkdir(parents=True, exist_ok=True)
                with replacing(self._note) as file:
                    file.write(_identity(process).encode())

    def _unlock(self) -> None:
        for number, path in enumerate(self._game.lock_files, 1):
            try:
                if path.stat().st_size > _LOCK_BYTES or not path.is_file():
                    remedy = f"A lock file has at most {_LOCK_BYTES:,} bytes. Check the path."
                    raise self._game.fault(f"number {number} of this game's `lock_files` is no lock file. {remedy}")
                path.unlink()
            except FileNotFoundError:
                pass
            except OSError as error:
                raise LaunchError(f"its lock file cannot be deleted: {error.strerror}.") from None

    def _recall(self) -> list[psutil.Process]:
        with contextlib.suppress(*_UNREACHABLE, ValueError):
            noted = self._note.read_text(encoding="ascii")
            if _identity(process := psutil.Process(int(noted.partition(" ")[0]))) == noted:
                return [process]
        return []

    def started(self) -> list[psutil.Process]:
        """Return what still runs of the program that Waypad started, and of its offspring."""
        self._started = list(dict.fromkeys(each for process in self._started for each in _family(process)))
        return self._started

    def look_for_program(self) -> bool:
        """Tell whether the program runs with the files that its `launch` names, whoever started it."""
        self._found = next(filter(self._runs_the_launch, psutil.process_iter()), None)
        return bool(self._found)

    def _runs_the_launch(self, process: psutil.Process) -> bool:
        files = {word for word in self._game.launch[1:] if not word.startswith("-")}
        with contextlib.suppress(*_UNREACHABLE):
            words = process.cmdline()
            is_same = Path(process.exe()).samefile(self._program) or words[1:2] == [str(self._program)]  # or a script
            return is_same and files <= set(words) and _is_alive(process) and _may_end(process)
        return False

    def comes_from_launch(self, process_id: int) -> bool:
        """Tell whether a process is the program, its offspring, or another program from the game's own folder."""
        folder = self._program.parent
        is_own_folder = not (Path.home().is_relative_to(folder) or folder in map(Path, os.get_exec_path()))
        with contextlib.suppress(*_UNREACHABLE):
            process = psutil.Process(process_id)
            return (
                process in self.started()
                or any(map(self._runs_the_launch, [process, *process.parents()]))
                or (is_own_folder and Path(process.exe()).is_relative_to(folder))
            )
        return False

    @property
    def is_from_a_shop(self) -> bool:
        """Whether the `launch` only asks a shop or the like for the game, whose own program is then not known."""
        return is_shared_program(self._program.name)

    def take_owner(self, process_id: int | None) -> None:
        """Note which process owns the game's window."""
        self._owner = None
        with contextlib.suppress(*_UNREACHABLE):
            if process_id and _may_end(process := psutil.Process(process_id)):
                self._owner = process

    @property
    def has_owner(self) -> bool:
        return self._owner is not None

    @property
    def can_end(self) -> bool:
        return bool(self._owner or self.started())

    @property
    def status(self) -> int | None:
        """The exit status of the program that this run started, once it has one."""
        return self._child.returncode if self._child else None

    def is_gone(self) -> bool:
        """Tell whether every process that is known to be the game has ended."""
        known = self._owner or self._found
        return not _is_alive(known) if known else not any(map(_is_alive, self._started))

    def is_stopped(self) -> bool:
        """Tell whether a signal has stopped the game, which Windows has no means for."""
        known = self._owner or self._found
        with contextlib.suppress(*_UNREACHABLE):
            statuses = (process.status() for process in ([known] if known else self._started))
            return sys.platform != "win32" and psutil.STATUS_STOPPED in statuses
        return False

    def how_it_ended(self) -> str:
        is_ours = self._child and (not self._owner or self._owner.pid == self._child.pid)
        if not (is_ours and (status := self.status)):
            return "the game has closed."
        how = f"by signal {-status}" if status < 0 else f"with status {status:{'#x' if status > 255 else 'd'}}"
        return f"the game has crashed or was killed: it ended {how}."

    def end(self, wait: Wait) -> None:
        """Ask the game to quit, and kill it if it does not."""
        processes = [self._owner] if self._owner else self.started()
        for finish, patience_ms in ((psutil.Process.terminate, _TO_QUIT_MS), (psutil.Process.kill, _TO_DIE_MS)):
            for process in processes:
                with contextlib.suppress(*_UNREACHABLE):  # psutil knows a process from a later one with its id
                    finish(process)
            if wait(lambda: not any(map(_is_alive, processes)), patience_ms):
                return
        raise WaypadError(
            f"the game {quoted(self._game.name)} could not be ended. If it runs as administrator, run Waypad so too."
        )


def _identity(process: psutil.Process) -> str:
    return f"{process.pid} {process.create_time():.2f}"


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and (sys.platform == "win32" or not _is_only_a_zombie(process))
    except _UNREACHABLE:
        return False


def _is_only_a_zombie(process: psutil.Process) -> bool:
    """Tell whether every thread has ended. The first is a zombie while the others still keep the sockets open."""
    return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1


def _may_end(process: psutil.Process) -> bool:
    own = psutil.Process()
    return process not in (own, *own.parents()) and not is_shared_program(process.name())


def _family(process: psutil.Process) -> Iterator[psutil.Process]:
    with contextlib.suppress(*_UNREACHABLE):
        if _is_alive(process) and _may_end(process):
            yield process
            for child in process.children():
                yield from _family(child)
