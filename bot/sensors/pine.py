"""`--sensor pine[:SLOT]`, `pine:PATH` or `pine:tcp:PORT`: reads the PS2's memory through PCSX2's PINE server.

The protocol is that of PCSX2's PINE.cpp, little-endian over a stream. A request is its own length and then commands. A
reply is its own length, one status for the whole batch, and then the results. PCSX2 serves one client at a time and
leaves the next one waiting without a word. It drops a request that is sent before the last was answered.

A load or a save is only queued, and PINE never says how it went. PCSX2's log and files do, where they can be found.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
import socket
import struct
import sys
import threading
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from bot.devices import Diagnosis
from bot.errors import SensorError, UsageError, printable, quoted
from bot.files import stamp
from bot.sensors.patience import Patience
from bot.sensors.pcsx2_files import Pcsx2Files
from bot.sensors.unconfirmed import Unconfirmed
from bot.sequence.memory import Variable
from bot.udp import LOOPBACK

_SLOT = 28011
_READ = {1: 0x00, 2: 0x01, 4: 0x02, 8: 0x03}
_READ_COMMAND = struct.Struct("<BI")
_RAM_BYTES = 32 * 2**20
# RAM with its mirrors, the hardware, the scratchpad and the kernel's view. A few games map pages elsewhere too.
_USUAL_MEMORY = (
    *(range(base, base + _RAM_BYTES) for base in (0, 0x2000_0000, 0x3000_0000)),
    range(0x1000_0000, 0x2000_0000),
    range(0x7000_0000, 0x7000_4000),
    range(0x8000_0000, 0xC000_0000),
)
_PAGE_BYTES = 4096
_BATCH = 50_000  # reads of eight bytes, since a reply must stay under 450,000
_ASK_STATE = b"\x0f"
_PAUSED, _SHUT_DOWN = struct.pack("<I", 1), struct.pack("<I", 2)
_OK, _FAILED = 0x00, 0xFF
_HEADER = struct.Struct("<IB")
_FIRST_REPLY_S = 3.0
_REPLY_S = 0.9  # just before the player would call the last reading stale, and know less of why
_STATE_OPCODES = {"save": 0x09, "load": 0x0A}
_ASK_SERIAL, _ASK_CRC = b"\x0c", b"\x0d"
_LONGEST_TEXT = 1024
_STATE_SLOTS = range(1, 11)
_SETTLE_S = 0.5  # PCSX2 2.8.2 took up to 0.23 s to load
_WRITE_S = 2.0  # it took up to 0.8 s to write a state's file, and until then a load of that slot fails
_VERDICT_S = 6.0
_GLANCE_S = 0.05
_LOG_ON = "Waypad needs PCSX2's log for that: set EnableFileLogging = true in PCSX2.ini, and run both as one user."
_FLATPAK = ".flatpak/net.pcsx2.PCSX2/xdg-run"  # its own runtime folder, inside the user's


def locate(argument: str, platform: str = sys.platform) -> str | int:
    """A socket's path, or a TCP port of this machine."""
    if "/" in argument and platform != "win32":
        return argument
    match = re.fullmatch(r"(tcp:)?([0-9]{1,5})", argument or str(_SLOT))
    if not match or not 0 < (slot := int(match[2])) < 65536:
        path = "" if platform == "win32" else ", pine:/path/to/pcsx2.sock"
        raise UsageError(f"{quoted(argument)} names no PINE server. Write pine:{_SLOT}{path} or pine:tcp:{_SLOT}.")
    if match[1] or platform == "win32":
        return slot
    folder = os.environ.get("TMPDIR" if platform == "darwin" else "XDG_RUNTIME_DIR") or "/tmp"
    return f"{folder.rstrip('/')}/pcsx2.sock" + ("" if slot == _SLOT else f".{slot}")


class PineSensor:
    def __init__(self, argument: str = "") -> None:
        self._places = [place := locate(argument)]
        if isinstance(place, str) and "/" not in argument:
            folder, _, name = place.rpartition("/")
            self._places.append(f"{folder}/{_FLATPAK}/{name}")
        self._name = _name_of(place)
        self._talking = threading.RLock()  # `is_paused` comes from another thread than the rest
        self._failure: SensorError | None = None  # it met this, which the next reading is to report
        self._memory: Mapping[str, Variable] = {}
        self._link: socket.socket | None = None
        self._answered = self._uses_slots = self._has_sought_files = False
        self._written_at: dict[int, float] = {}
        self._files: Pcsx2Files | None = None
        self._unconfirmed = Unconfirmed()
        self._mapped_pages: set[int] = set()
        self._unmapped: dict[str, int] = {}

    @staticmethod
    def diagnose() -> list[Diagnosis]:
        with contextlib.closing(PineSensor()) as sensor:
            try:
                sensor.open()
                state = sensor._ask_state()
            except SensorError as error:
                return [Diagnosis("pine", False, str(error))]
        game = {_PAUSED: "its game is paused", _SHUT_DOWN: "has no game loaded yet"}.get(state, "its game is running")
        return [Diagnosis("pine", True, f"PCSX2 answers at {sensor._name}, and {game}.")]

    def claims(self) -> list[str]:
        sockets = [os.path.realpath(place) for place in self._places if isinstance(place, str)]
        place = next(filter(os.path.exists, sockets), sockets[0]) if sockets else self._places[0]
        return [f"PCSX2 at {_name_of(place)}"]

    def finds_game(self) -> bool:
        with contextlib.suppress(SensorError), contextlib.closing(self):
            self.open()
            return self._ask_state() != _SHUT_DOWN
        return False

    def notes(self) -> list[str]:
        return self._unconfirmed.notes(_LOG_ON) + [
            f"Warning: {quoted(name)} at {address:#x} is outside the PS2's memory, and so unknown. Check the address."
            for name, address in dict(self._unmapped).items()
            if address // _PAGE_BYTES not in self._mapped_pages
        ]

    def use_slots(self, slots: Collection[int]) -> None:
        for slot in sorted(slots):
            _check_slot(slot, UsageError)
        self._uses_slots = True

    def watch(self, memory: Mapping[str, Variable]) -> None:
        if not memory and not self._uses_slots:
            raise UsageError("--sensor pine has nothing to read. List the addresses under the stage's `memory`.")
        self._memory = memory

    def open(self) -> None:
        self.close()
        self._answered, self._failure = False, None
        self._files, self._has_sought_files, self._unconfirmed = None, False, Unconfirmed()
        self._mapped_pages, self._unmapped = set(), {}
        errors = []
        for place in self._places:
            self._name = _name_of(place)
            try:
                self._link = _connect(place)
                return
            except (TimeoutError, BlockingIOError) as error:  # its queue of waiting clients is full
                raise self._silence() from error
            except OSError as error:
                errors.append(error)
        raise SensorError(
            f"cannot connect to PCSX2 at {_name_of(self._places[0])}: {errors[0].strerror or errors[0]}. Start it with "
            "PINE enabled, check the slot, and turn off the achievements' hardcore mode."
        ) from errors[0]

    def close(self) -> None:
        link, self._link = self._link, None
        if link:
            link.close()

    def read(self) -> dict[str, float | None]:
        if not (variables := self._memory.values()):
            self._check_game()
            return {}
        batch = b"".join(_READ_COMMAND.pack(_READ[each.size], each.address) for each in variables)
        raw = self._exchange(batch, sum(each.size for each in variables))
        if raw is None:
            self._check_game()
            raise SensorError("PCSX2 refused the reading. Let the game finish starting, and check the `memory` list.")
        values, start = {}, 0
        for name, each in self._memory.items():
            values[name] = self._decode(name, each, raw[start : start + each.size])
            start += each.size
        return values

    def _decode(self, name: str, variable: Variable, raw: bytes) -> float | None:
        """Return the value, or None for a zero that may only mean that nothing is mapped there."""
        page = variable.address // _PAGE_BYTES
        if page not in self._mapped_pages:
            if not any(raw) and not any(variable.address in part for part in _USUAL_MEMORY):
                if not variable.is_pointed_at:
                    self._unmapped[name] = variable.address
                return None
            self._mapped_pages.add(page)
        return variable.decode(raw)

    def read_ram(self) -> bytes:
        parts = []
        for batch in _ram_batches():
            if (part := self._exchange(batch, len(batch) // _READ_COMMAND.size * 8)) is None:
                self._check_game()
                raise SensorError("PCSX2 refused to read its RAM. Let the game finish starting.")
            parts.append(part)
        return b"".join(parts)

    def is_paused(self) -> bool:
        with self._talking:
            try:
                return self._ask_state() == _PAUSED
            except SensorError as error:
                self._failure = error
                return False

    def load_state(self, slot: int) -> None:
        self._use_slot("load", slot)

    def save_state(self, slot: int) -> None:
        if not self._use_slot("save", slot):
            self._written_at[slot] = time.monotonic() + _WRITE_S - _SETTLE_S

    def _use_slot(self, verb: str, slot: int) -> bool:
        """Load or save, and tell whether that was confirmed. Raise SensorError if it is known to have failed."""
        _check_slot(slot, SensorError)
        if slot in self._written_at:
            self._wait(self._written_at.pop(slot) - time.monotonic())
        files, file = self._mark_files(slot)
        before = file and stamp(file)
        if self._exchange(bytes([_STATE_OPCODES[verb], slot]), 0) is None:
            self._check_game()
            raise SensorError(f"PCSX2 refused to {verb} slot {slot}. Let the game finish starting, then run again.")
        self._wait(_SETTLE_S)
        with contextlib.suppress(OSError):
            if files and self._await_verdict(files, verb, slot, file, before):
                return True
        self._unconfirmed.add(verb, slot)
        return False

    def _mark_files(self, slot: int) -> tuple[Pcsx2Files | None, Path | None]:
        """Return PCSX2's files, with the log read to its end, and the slot's file. Either may be unknown."""
        self._check_game()  # once it has answered, PCSX2 has surely taken the connection
        if not self._has_sought_files and (link := self._link):
            self._files, self._has_sought_files = Pcsx2Files.behind(link), True
        with contextlib.suppress(OSError):
            if files := self._files:
                files.mark()
                return files, files.state(self._ask_text(_ASK_SERIAL), self._ask_text(_ASK_CRC), slot)
        return None, None

    def _await_verdict(self, files: Pcsx2Files, verb: str, slot: int, file: Path | None, before: object) -> bool:
        """Wait for the log or the file to tell, and return whether one did. The log has the last word on a load."""
        for _ in range(round(_VERDICT_S / _GLANCE_S)):
            news = files.news(verb)
            if news.failure:
                raise SensorError(
                    f"PCSX2 did not {verb} slot {slot}, and says: {printable(news.failure)}"
                    + " Save a state there first." * bool(verb == "load" and file and not before)
                )
            if verb == "save" and not file:
                return False
            if news.has_loaded if verb == "load" else file and stamp(file) not in (before, None):
                return True
            self._wait(_GLANCE_S)
        if verb == "save":
            raise SensorError(f"PCSX2 did not save slot {slot}. Check the disk, and that the game was not saving.")
        if file and not before:
            raise SensorError(f"PCSX2 has no state in slot {slot} for this game. Save one there first.")
        return False

    def _ask_text(self, command: bytes) -> str:
        return (self._exchange(command, None) or b"")[4:].rstrip(b"\0").decode(errors="replace")

    def _wait(self, seconds: float) -> None:
        """Wait in short naps, so that a frozen host uses up only one of them and a lost PCSX2 is noticed."""
        for _ in range(round(seconds / _GLANCE_S)):
            time.sleep(_GLANCE_S)
            self._check_game()

    def _check_game(self) -> None:
        if self._ask_state() == _SHUT_DOWN:
            raise SensorError("PCSX2 has no game loaded. Start the game, then run again.", is_game_lost=True)

    def _ask_state(self) -> bytes:
        return self._exchange(_ASK_STATE, len(_SHUT_DOWN)) or b""

    def _exchange(self, commands: bytes, size: int | None) -> bytes | None:
        """The results, which must be `size` bytes if that is given, or None if PCSX2 says that the batch failed."""
        with self._talking:
            if not (link := self._link):
                raise self._failure or SensorError("the PINE sensor is not open. Call open() first.")
            return self._exchange_on(link, commands, size)

    def _exchange_on(self, link: socket.socket, commands: bytes, size: int | None) -> bytes | None:
        patience = Patience(_REPLY_S if self._answered else _FIRST_REPLY_S)
        try:
            link.sendall(struct.pack("<I", 4 + len(commands)) + commands)
            header = _HEADER.unpack(_receive(link, _HEADER.size, patience))
            self._answered = True
            if header == (_HEADER.size, _FAILED):
                return None
            if size is None:
                size = max(0, min(header[0] - _HEADER.size, _LONGEST_TEXT))
            if header == (_HEADER.size + size, _OK):
                return _receive(link, size, patience)
        except OSError as error:
            self.close()  # the rest of this reply would be taken for the start of the next
            if isinstance(error, TimeoutError):
                raise self._silence() from error
            message = f"lost the connection to PCSX2 at {self._name}. Check that it is running."
            raise SensorError(message, is_game_lost=True) from error
        self.close()
        raise SensorError(f"the reply from {self._name} does not follow PINE. Check that PCSX2 is what listens there.")

    def _silence(self) -> SensorError:
        if self._answered:
            message = f"PCSX2 at {self._name} has stopped answering. Check that it has not frozen."
            return SensorError(message, is_game_lost=True)
        return SensorError(
            f"PCSX2 at {self._name} does not answer. It serves one PINE client at a time, so close any other."
        )


@functools.cache
def _ram_batches() -> list[bytes]:
    """Give the commands that read all the RAM, eight bytes at a time."""
    import numpy as np

    commands = np.empty(_RAM_BYTES // 8, [("opcode", "u1"), ("address", "<u4")])
    commands["opcode"], commands["address"] = _READ[8], np.arange(0, _RAM_BYTES, 8)
    return [commands[first : first + _BATCH].tobytes() for first in range(0, len(commands), _BATCH)]


def _name_of(place: str | int) -> str:
    return f"{LOOPBACK}:{place}" if isinstance(place, int) else printable(place)


def _connect(place: str | int) -> socket.socket:
    family = socket.AF_INET
    if sys.platform != "win32" and isinstance(place, str):
        family = socket.AF_UNIX
    link = socket.socket(family, socket.SOCK_STREAM)
    link.settimeout(_FIRST_REPLY_S)
    try:
        link.connect((LOOPBACK, place) if isinstance(place, int) else place)
    except OSError:
        link.close()
        raise
    return link


def _check_slot(slot: int, failure: type[UsageError | SensorError]) -> None:
    if slot not in _STATE_SLOTS:
        raise failure(f"PCSX2 has no slot {slot} for save states. Use one from 1 to {_STATE_SLOTS[-1]}.")


def _receive(link: socket.socket, size: int, patience: Patience) -> bytes:
    data = b""
    while len(data) < size:
        if not (part := patience.receive(link, size - len(data))):
            raise ConnectionResetError
        data += part
    return data
