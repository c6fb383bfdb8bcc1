"""`--pad retroarch[:HOST:PORT]` plays through RetroArch's Network RetroPad, over UDP.

RetroArch never answers on this port. So the length of its queue is reckoned from the clock, and the only sign that it
is missing is its machine's report of a closed port. What is down stays down until a packet says otherwise.
"""

from __future__ import annotations

import contextlib
import socket
import time
from collections.abc import Callable

from bot.devices import Finding
from bot.errors import PadError, PadOpenError
from bot.gamepad import NEUTRAL, PadState
from bot.pads.retroarch_packets import CLEAR, IDLE, Packer
from bot.udp import Peer

_PORT = 55400
_NTSC = 60000 / 1001
_MOST_BACKLOG = 8
_SETTLE_S = 0.1
_PROBE_S = 4.73  # a probe uses up a frame, so it is rare, and avoids the round times at which steps end
_SET_UP = "In its Settings > Network, turn on Network RetroPad and User 1 Network RetroPad, and restart it."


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
        self._reset()

    def _reset(self) -> None:
        self._packer = Packer()
        self._empty_at = self._now()  # when RetroArch will have taken all that was sent
        self._held_back_s = 0.0
        self._failure: PadError | None = None

    @staticmethod
    def diagnose() -> list[Finding]:
        """Say what the pad needs, but send nothing: any packet would take a frame from a run in progress."""
        detail = f"needs a running RetroArch, which `waypad release` checks for.\n{_SET_UP}"
        return [Finding("retroarch", True, detail)]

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
            self._sleep(_SETTLE_S)
            _raise_reported(link)
        except OSError as error:
            self.close()
            if isinstance(error, ConnectionError):
                raise PadOpenError(f"no RetroArch takes a pad at {self._peer}. Start it. {_SET_UP}") from error
            raise PadOpenError(f"cannot reach RetroArch at {self._peer}: {error}. Check the address.") from error

    def close(self) -> None:
        link, self._link = self._link, None
        if link:
            with link, contextlib.suppress(OSError):
                link.send(CLEAR)  # in case a release was lost on the way

    def send(self, state: PadState) -> None:
        if self._failure:
            if state != NEUTRAL:
                raise self._failure
            if not isinstance(self._failure.__cause__, ConnectionError):  # a RetroArch that has quit holds nothing
                self._post([CLEAR])
            return
        if state != NEUTRAL and (excess := self._backlog() - _MOST_BACKLOG) > 0:
            self._held_back_s += excess * self._frame_s
            self._sleep(excess * self._frame_s)
        self._post(self._packer.pack(state, self._backlog()))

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
            for packet in packets:
                self._empty_at = max(self._empty_at, self._now()) + self._frame_s
                self._link.send(packet)
            _raise_reported(self._link)
        except OSError as error:
            why = "its pad port has closed" if isinstance(error, ConnectionError) else error
            self._failure = PadError(f"lost RetroArch at {self._peer}: {why}. Check that it is still running.")
            raise self._failure from error

    def notes(self, rate: float | None) -> list[str]:
        """Give notes for the run's report on presses that were moved, resized or held back."""
        packer, notes = self._packer, []
        if packer.moved:
            notes.append(
                f"RetroArch 1.14 takes one change a frame, which moved {packer.moved} of {packer.presses} presses "
                f"later, by up to {packer.most_late} frame{'s' * (packer.most_late > 1)}."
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
        return notes


def _raise_reported(link: socket.socket) -> None:
    """Raise what the network has said of the packets sent so far."""
    with contextlib.suppress(BlockingIOError):
        link.recv(65536)
