"""`--sensor retroarch[:HOST:PORT]`: reads a core's memory through RetroArch's network commands, over UDP.

RetroArch looks for commands once a frame and answers every line of a datagram there and then, each in a datagram of
its own. So a reading asks for everything at once: it takes one frame, and its values belong together.

A core with a memory map is read with READ_CORE_MEMORY, at the console's addresses. Any other is read with
READ_CORE_RAM, at offsets into its RAM. `retroarch:ram` and `retroarch:HOST:PORT,ram` insist on the second.
"""

from __future__ import annotations

import bisect
import contextlib
import re
import socket
from collections.abc import Collection, Iterator, Mapping

from bot.devices import MOST_RAM
from bot.errors import SensorError, UsageError, quoted
from bot.retroarch_status import Status
from bot.sensors.patience import Patience
from bot.sensors.retroarch_states import LOG_ON, UncheckedStates, states_of
from bot.sequence.memory import Variable
from bot.udp import RETROARCH_COMMAND_PORT, Peer

_MAP, _RAM = "READ_CORE_MEMORY", "READ_CORE_RAM"
_REPLY = re.compile(r"(\w+) ([0-9a-f]+) (.*)\n?", re.IGNORECASE)
_ANSWERS = {
    "VERSION": re.compile(r"([0-9]+\.[0-9].*)\n?"),
    "GET_CONFIG_PARAM log_dir": re.compile(r"GET_CONFIG_PARAM log_dir (.*)\n?"),
    "GET_CONFIG_PARAM savestate_directory": re.compile(r"GET_CONFIG_PARAM savestate_directory (.*)\n?"),
}
_NO_MAP = "-1 no memory map"
_LINES_A_DATAGRAM = 32  # RetroArch reads 1,023 bytes of each
_LINES_A_FRAME = 128  # more replies than this could overflow the socket's buffer
_BLOCK = 2048  # bytes. A core's RAM may lie in several parts, and a read must not cross from one to the next
_BLOCKS_A_FRAME = 24
_BUFFER_BYTES = 2**20
_RESEND_S = 0.3
_TRIES, _FIRST_TRIES = 3, 10
_SET_UP = "In its Settings > Network, turn on Network Commands, and restart it."


class RetroArchSensor:
    def __init__(self, argument: str = "") -> None:
        self._only_ram = argument == "ram" or argument.endswith(",ram")
        self._peer = Peer.parse("" if argument == "ram" else argument.removesuffix(",ram"), RETROARCH_COMMAND_PORT)
        self._memory: Mapping[str, Variable] = {}
        self._sizes: dict[int, int] = {}
        self._link: socket.socket | None = None
        self._command, self._ram_size = _RAM, 0
        self._answered = self._has_read = self._uses_slots = False
        self._states: UncheckedStates | None = None
        self._status: Status | None = None

    def claims(self) -> list[str]:
        return [f"RetroArch at {self._peer.canonical()}"]

    def finds_game(self) -> bool:
        with contextlib.suppress(OSError), contextlib.closing(Status(self._peer)) as status:
            return status.refresh(_TRIES * _RESEND_S)
        return False

    def notes(self) -> list[str]:
        return (
            self._states.unconfirmed.notes(f"Waypad needs RetroArch's log for that. {LOG_ON}") if self._states else []
        )

    def use_slots(self, slots: Collection[int]) -> None:
        """RetroArch has every slot that a step can name."""
        self._uses_slots = True

    def watch(self, memory: Mapping[str, Variable]) -> None:
        if not memory and not self._uses_slots:
            raise UsageError("--sensor retroarch has nothing to read. List the addresses under the stage's `memory`.")
        self._memory = memory
        # A reply names only its address, so values that share one are asked for once, by the widest.
        self._sizes = {each.address: each.size for each in sorted(memory.values(), key=lambda each: each.size)}

    def open(self) -> None:
        self.close()
        self._command, self._states = _RAM if self._only_ram else _MAP, None
        self._answered, self._has_read, self._ram_size = False, False, 0
        try:
            self._link = self._peer.connect()
            self._link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
            self._status = Status(self._peer)
        except OSError as error:
            raise self._explain(error) from error

    def close(self) -> None:
        link, status, self._link, self._status = self._link, self._status, None, None
        if link:
            link.close()
        if status:
            status.close()
        if self._states:
            self._states.close()

    def read(self) -> dict[str, float | None]:
        if self._uses_slots:
            self._ready_states()  # the first reading finds a faulty set-up, before anything is pressed
        if not self._memory:
            self._query("VERSION", "")
            return {}
        replies = self._ask(self._sizes)
        first, self._has_read = not self._has_read, True
        if first and self._command == _MAP and any(reply.startswith(_NO_MAP) for reply in replies.values()):
            self._command = _RAM
            replies = self._ask(self._sizes)
        return {name: self._decode(name, each, replies[each.address]) for name, each in self._memory.items()}

    def is_paused(self) -> bool:
        """Tell whether RetroArch is paused, on a version that can be asked. `read` is what notices a lost one."""
        if not (status := self._status):
            return False
        if not status.version:
            status.refresh(_RESEND_S)
        elif status.tells_pauses:
            status.poll()
        return status.is_paused

    def read_ram(self) -> bytes:
        self._ram_size = self._ram_size or self._measure_ram()
        sizes = {at: min(_BLOCK, self._ram_size - at) for at in range(0, self._ram_size, _BLOCK)}
        replies = self._ask(sizes, _BLOCKS_A_FRAME)
        return b"".join(_bytes_of(replies[at])[:size].ljust(size, b"\0") for at, size in sizes.items())

    def _measure_ram(self) -> int:
        """Find where the RAM ends, since RetroArch up to 1.22.2 checks only the address at which a read starts."""
        if self._command == _MAP and not self._ask({0: 1})[0].startswith(_NO_MAP):
            raise SensorError(
                "this core has a memory map, whose addresses RetroArch does not list. "
                "Use --sensor retroarch:ram, both now and whenever you use what is found."
            )
        self._command = _RAM
        size = bisect.bisect(range(MOST_RAM), False, key=lambda at: not _bytes_of(self._ask({at: 1})[at]))
        if not size:
            raise SensorError("RetroArch shows no RAM. Check that a game is loaded, or try another core.")
        return size

    def load_state(self, slot: int) -> None:
        self._ready_states().load(slot)

    def save_state(self, slot: int) -> None:
        self._ready_states().save(slot)

    def _ready_states(self) -> UncheckedStates:
        self._states = self._states or states_of(self._query)
        return self._states

    def _decode(self, name: str, variable: Variable, reply: str) -> float | None:
        if len(raw := _bytes_of(reply)) >= variable.size:
            return variable.decode(raw[: variable.size])
        if variable.is_pointed_at:
            return None
        kind = (
            "This core has a memory map, so give the console's own address, or use --sensor retroarch:ram."
            if self._command == _MAP and not reply.startswith(_NO_MAP)
            else "Give the address as an offset into the core's RAM."
        )
        raise SensorError(
            f"RetroArch cannot read {quoted(name)} at {variable.address:#x}: {self._command} gave {quoted(reply)}. "
            f"Check that a game is loaded. {kind}"
        )

    @contextlib.contextmanager
    def _talking(self) -> Iterator[socket.socket]:
        if not (link := self._link):
            raise SensorError("the RetroArch sensor is not open. Call open() first.")
        try:
            yield link
        except OSError as error:
            raise self._explain(error) from error
        self._answered = True

    def _query(self, query: str, after: str) -> str:
        """Give the answer to a query. The command `after` goes ahead of it, and is never sent a second time."""
        with self._talking() as link:
            for attempt in range(_TRIES if self._answered else _FIRST_TRIES):
                _discard_waiting(link)
                link.settimeout(_RESEND_S)
                link.send((f"{after}\n{query}\n" if after and not attempt else f"{query}\n").encode())
                with contextlib.suppress(TimeoutError):
                    for _ in range(_FIRST_TRIES * _LINES_A_FRAME):  # earlier requests may yet be answered too
                        reply = Patience(_RESEND_S).receive(link, 65536).decode("utf-8", "surrogateescape")
                        if match := _ANSWERS[query].fullmatch(reply):
                            return match[1]
            raise TimeoutError

    def _ask(self, sizes: Mapping[int, int], a_frame: int = _LINES_A_FRAME) -> dict[int, str]:
        """Give what RetroArch says of each address, when it is asked for that many bytes."""
        addresses = list(sizes)
        replies: dict[int, str] = {}
        with self._talking() as link:
            for start in range(0, len(addresses), a_frame):
                replies |= self._exchange(link, {at: sizes[at] for at in addresses[start : start + a_frame]})
        return replies

    def _exchange(self, link: socket.socket, sizes: Mapping[int, int]) -> dict[int, str]:
        lines = [f"{self._command} {address:x} {size}\n" for address, size in sizes.items()]
        for _ in range(_TRIES if self._answered else _FIRST_TRIES):
            _discard_waiting(link)
            link.settimeout(_RESEND_S)
            for start in range(0, len(lines), _LINES_A_DATAGRAM):
                link.send("".join(lines[start : start + _LINES_A_DATAGRAM]).encode())
            replies = {}
            with contextlib.suppress(TimeoutError):
                for _ in range(_FIRST_TRIES * len(lines)):  # earlier tries may yet be answered too
                    match = _REPLY.fullmatch(Patience(_RESEND_S).receive(link, 65536).decode("ascii", "replace"))
                    if match and match[1] == self._command and (address := int(match[2], 16)) in sizes:
                        replies[address] = match[3]
                    if len(replies) == len(sizes):
                        return replies
        raise TimeoutError

    def _explain(self, error: OSError) -> SensorError:
        where = f"RetroArch at {self._peer}"
        if isinstance(error, TimeoutError):
            if self._answered:
                return SensorError(f"{where} has stopped answering. Check that it has not frozen.", is_game_lost=True)
            return SensorError(f"{where} does not answer. Check that this is its command port, and the firewall.")
        if not isinstance(error, ConnectionError):
            return SensorError(f"cannot reach {where}: {error}. Check the address.")
        if self._answered:
            message = f"lost {where}: its command port has closed. Check that it is still running."
            return SensorError(message, is_game_lost=True)
        return SensorError(f"no RetroArch takes commands at {self._peer}. Start it. {_SET_UP}")


def _bytes_of(reply: str) -> bytes:
    """A reply that reports a failure has none."""
    try:
        return bytes.fromhex(reply)
    except ValueError:
        return b""


def _discard_waiting(link: socket.socket) -> None:
    """Late replies to an earlier request would pass for new ones."""
    link.setblocking(False)
    with contextlib.suppress(BlockingIOError):
        for _ in range(_FIRST_TRIES * _LINES_A_FRAME):
            link.recv(65536)
