"""`--pad retroarch[:HOST:PORT]` plays through RetroArch's Network RetroPad, over UDP.

RetroArch never answers on this port. So the length of its queue is reckoned from the clock, and the only sign that it
is missing is its machine's report of a closed port. What is down stays down until a packet says otherwise.

Versions differ in how they take packets. The command port tells the version, if it is on.
"""

from __future__ import annotations

import contextlib
import math
import platform
import re
import socket
import time
from collections.abc import Callable

from bot.devices import Finding
from bot.errors import PadError, PadOpenError
from bot.formatting import plural
from bot.gamepad import NEUTRAL, Button, PadState
from bot.pads.retroarch_packets import CLEAR, IDLE, Intake, Packer, intake_of
from bot.udp import LOOPBACK, RETROARCH_COMMAND_PORT, Peer

_PORT = 55400
_PLAYERS = 16  # each has a port, from _PORT up
_NTSC = 60000 / 1001
_MOST_BACKLOG = 8
_SETTLE_S = 0.1
_BRIEF_FRAMES = 0.75  # a press of one frame is often a little short, and is then seldom missed
_PROBE_S = 4.73  # a probe uses up a frame, so it is rare, and avoids the round times at which steps end
_SET_UP = "In its Settings > Network, turn on Network RetroPad and User 1 Network RetroPad, and restart it."
_ON_WINDOWS = (
    "RetroArch's official Windows builds up to 1.22.2 let go of the network pad after one frame, which cuts every "
    "hold and walk short. With one of those, use --pad keyboard:retroarch or --pad virtual:x360."
)


class RetroArchPad:
    def __init__(
        self,
        argument: str = "",
        *,
        now: Callable[[], float] = time.perf_counter,
        sleep: Callable[[float], object] = time.sleep,
    ) -> None:
        self._peer = Peer.parse(argument, _PORT)
        self._now, self._sleep = now, sleep
        self._frame_s = 1 / _NTSC
        self._link: socket.socket | None = None
        self.caveat = f"Warning: {_ON_WINDOWS}" if _runs_on_windows(self._peer.host) else ""
        self._reset()

    def _reset(self) -> None:
        self._packer = Packer(Intake.UNKNOWN)
        self._down: frozenset[Button] = frozenset()
        self._changed_at: dict[Button, float] = {}
        self._brief = 0  # so many presses and gaps may have begun and ended within one frame
        self._empty_at = self._now()  # when RetroArch will have taken all that was sent
        self._held_back_s = 0.0
        self._failure: PadError | None = None

    @staticmethod
    def diagnose() -> list[Finding]:
        """Say what the pad needs, but send nothing: any packet would take a frame from a run in progress."""
        detail = f"needs a running RetroArch, which `waypad release` checks for.\n{_SET_UP}"
        return [Finding("retroarch", True, f"{detail}\n{_ON_WINDOWS}" if _runs_on_windows(LOOPBACK) else detail)]

    def set_rate(self, rate: float | None) -> None:
        """Take the core's frame length from the rate. A game of 25 or 30 frames a second runs on a core of 50 or 60."""
        core_rates = [rate * times for times in (1, 2) if 48 <= rate * times <= 62] if rate else []
        self._frame_s = 1 / (core_rates[0] if core_rates else _NTSC)

    def open(self) -> None:
        self.close()
        self._reset()
        try:
            self._link = link = self._peer.connect()
            link.setblocking(False)
            link.send(CLEAR)  # of whatever a killed run left down
            self._packer = Packer(intake_of(self._settle()))
            _raise_reported(link)
            self._transmit(link, self._packer.release_others())
            self._await_empty_queue()
        except OSError as error:
            self._failure = PadError(str(error))
            self.close()
            if isinstance(error, ConnectionError):
                raise PadOpenError(f"no RetroArch takes a pad at {self._peer}. Start it. {_SET_UP}") from error
            raise PadOpenError(f"cannot reach RetroArch at {self._peer}: {error}. Check the address.") from error

    def _settle(self) -> tuple[int, ...]:
        """Wait for news of a closed port. Give RetroArch's version, if its command port tells that meanwhile."""
        if self._peer.port not in range(_PORT, _PORT + _PLAYERS):  # the usual command port may be another RetroArch's
            self._sleep(_SETTLE_S)
            return ()
        with Peer(self._peer.host, RETROARCH_COMMAND_PORT).connect() as commands:
            commands.setblocking(False)
            commands.send(b"VERSION")
            self._sleep(_SETTLE_S)
            with contextlib.suppress(OSError):
                if match := re.match(rb"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})", commands.recv(65536)):
                    return tuple(map(int, match.groups()))
        return ()

    def _await_empty_queue(self) -> None:
        """Wait until the next press would not queue behind what has been sent, be it this run's or the next one's."""
        if backlog := self._backlog():
            self._sleep(backlog * self._frame_s)

    def close(self) -> None:
        link, self._link = self._link, None
        if link:
            with link, contextlib.suppress(OSError):
                self._transmit(link, self._packer.release_used())
                if not self._failure:
                    self._await_empty_queue()

    def send(self, state: PadState) -> None:
        if self._failure:
            if state != NEUTRAL:
                raise self._failure
            if not isinstance(self._failure.__cause__, ConnectionError):  # a RetroArch that has quit holds nothing
                self._post(self._packer.release_used())
            return
        if state != NEUTRAL and (excess := self._backlog() - _MOST_BACKLOG) > 0:
            self._held_back_s += excess * self._frame_s
            self._sleep(excess * self._frame_s)
        self._post(self._packer.pack(state, self._backlog()))
        now, changed, self._down = self._now(), state.buttons ^ self._down, state.buttons
        latest = max((self._changed_at.get(button, -math.inf) for button in changed), default=-math.inf)
        self._brief += now - latest < _BRIEF_FRAMES * self._frame_s
        self._changed_at |= dict.fromkeys(changed, now)

    def check(self) -> None:
        if self._failure:
            raise self._failure
        self._post([IDLE] if self._now() - self._empty_at > _PROBE_S else [])

    def _backlog(self) -> int:
        return max(0, round((self._empty_at - self._now()) / self._frame_s))

    def _post(self, packets: list[bytes]) -> None:
        if not self._link:
            raise PadError("the RetroArch pad is not open. Call open() first.")
        try:
            self._transmit(self._link, packets)
        except OSError as error:
            why = "its pad port has closed" if isinstance(error, ConnectionError) else error
            self._failure = PadError(f"lost RetroArch at {self._peer}: {why}. Check that it is still running.")
            raise self._failure from error

    def _transmit(self, link: socket.socket, packets: list[bytes]) -> None:
        each_s = 0 if self._packer.intake is Intake.ALL else self._frame_s
        for packet in packets:
            self._empty_at = max(self._empty_at, self._now()) + each_s
            link.send(packet)
        _raise_reported(link)

    def notes(self, rate: float | None) -> list[str]:
        """Give notes for the run's report on presses that were moved, resized or held back."""
        packer, notes = self._packer, []
        if packer.moved:
            notes.append(
                f"RetroArch up to 1.22.2 takes one change a frame, which moved {packer.moved} of {packer.presses} "
                f"presses later, by up to {plural(packer.most_late, 'frame')}."
            )
        if packer.resized:
            notes.append(
                f"Warning: {packer.resized} of {packer.presses} presses could not keep their length in RetroArch. "
                "Change one button at a time, or leave a gap between steps."
            )
        if self._held_back_s:
            notes.append(
                "Warning: the sequence changes faster than RetroArch's one change a frame, so it was held back for "
                f"{self._held_back_s * 1000:.0f} ms in all. Make `for` and `gap` longer."
            )
        if self._brief and packer.intake is not Intake.ONE:
            notes.append(
                f"Warning: {plural(self._brief, 'change')} came within a frame of the same button's last, which a "
                "RetroArch after 1.22.2 may miss. Make `for` and `gap` two frames or more."
            )
        if self.caveat and packer.intake is not Intake.ALL:
            notes.append(self.caveat)
        return notes


def _runs_on_windows(host: str) -> bool:
    """Tell whether a RetroArch on this host is known to be a Windows build."""
    return platform.system() == "Windows" and (host.lower() == "localhost" or host.startswith("127."))


def _raise_reported(link: socket.socket) -> None:
    """Raise what the network has said of the packets sent so far."""
    with contextlib.suppress(BlockingIOError):
        link.recv(65536)
