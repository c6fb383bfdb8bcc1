"""`--pad retroarch[:HOST:PORT]` plays through RetroArch's Network RetroPad, over UDP.

RetroArch never answers on this port. So the length of its queue is reckoned from the clock, and the only sign that it
is missing is its machine's report of a closed port. What is down stays down until a packet says otherwise.

The command port, if it is on, tells the version, and whether RetroArch is paused or has frozen.

Up to 1.22.2, RetroArch lets go of everything in each frame that has no packet, unless `errno` is EAGAIN or ENOENT.
Winsock never sets `errno`. A stream of packets could hide that, but any frame that it missed would split a press in
two, unseen. So those Windows builds are refused.
"""

from __future__ import annotations

import contextlib
import math
import platform
import socket
import time
from collections.abc import Callable

from bot.cleanup import CleanupProcess
from bot.devices import Diagnosis, HeldUpError
from bot.errors import PadError, PadOpenError, PadUnavailableError
from bot.formatting import plural
from bot.gamepad import NEUTRAL, Button, PadState, lack_of_buttons
from bot.pads.retroarch.packets import BUTTON_IDS, CLEAR, IDLE, Intake, Packer, intake_of
from bot.retroarch_status import Status
from bot.udp import RETROARCH_COMMAND_PORT, Peer

_PORT = 55400
_PLAYERS = 16  # each has a port, from _PORT up
_NTSC = 60000 / 1001
_MOST_BACKLOG = 8
_SETTLE_S = 0.1
_BRIEF_FRAMES = 0.75  # a press of one frame is often a little short, and is then seldom missed
_PROBE_S = 4.73  # a probe uses up a frame, so it is rare, and avoids the round times at which steps end
_SET_UP = "In its Settings > Network, turn on Network RetroPad and User 1 Network RetroPad, and restart it."
_STALLED_S, _FROZEN_S = 0.25, 5.0
_REMOTE_REPLY_S = 1.0
_ON_WINDOWS = (
    "RetroArch's Windows builds up to 1.22.2 let go of the network pad after one frame, so they cannot hold a button. "
    "Use --pad keyboard:retroarch or --pad virtual:x360."
)
_COMMANDS_ON = "turn on Network Commands in its Settings > Network"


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
        self._cleanup: CleanupProcess | None = None
        self._reset()

    def _reset(self) -> None:
        self._packer = Packer(Intake.UNKNOWN)
        self._down: frozenset[Button] = frozenset()
        self._changed_at: dict[Button, float] = {}
        self._brief = 0  # so many presses and gaps may have begun and ended within one frame
        self._empty_at = self._now()  # when RetroArch will have taken all that was sent
        self._held_back_s = 0.0
        self._failure: PadError | None = None
        self._status: Status | None = None  # only if the command port has answered
        self._is_local = True
        self._hold_ups = 0
        self._held_up: str | None = None
        self._has_pressed = self._owes_release = False

    @staticmethod
    def diagnose() -> list[Diagnosis]:
        """Say what the pad needs, but send nothing: any packet would take a frame from a run in progress."""
        detail = f"needs a running RetroArch, which `waypad release` checks for.\n{_SET_UP}"
        return [Diagnosis("retroarch", True, f"{detail}\n{_ON_WINDOWS}" if _is_windows() else detail)]

    def claims(self) -> list[str]:
        return [f"RetroArch's pad at {self._peer.canonical()}"]

    def finds_game(self) -> bool:
        try:
            with self._peer.connect() as link:
                link.setblocking(False)
                link.send(IDLE)
                self._sleep(_SETTLE_S)
                _raise_reported(link)
        except OSError:
            return False
        return True

    def cannot_show(self, state: PadState) -> str | None:
        return lack_of_buttons("RetroArch's pad", BUTTON_IDS, state)

    def set_rate(self, rate: float | None) -> None:
        """Take the core's frame length from the rate. A game of 25 or 30 frames a second runs on a core of 50 or 60."""
        core_rates = [rate * times for times in (1, 2) if 48 <= rate * times <= 62] if rate else []
        self._frame_s = 1 / (core_rates[0] if core_rates else _NTSC)

    def open(self) -> None:
        self._shut()
        self._reset()
        try:
            self._link = link = self._peer.connect()
            link.setblocking(False)
            link.send(CLEAR)  # of whatever a killed run left down
            self._sleep(_SETTLE_S)  # for news of a closed port
            _raise_reported(link)
            self._packer = Packer(self._greet())
            self._transmit(link, self._packer.release_others())
            self._cleanup = CleanupProcess(
                _prepare_release, [str(Peer(*link.getpeername()))], "let the buttons go", PadOpenError
            )
            self._await_empty_queue()
        except BaseException as error:
            self._shut()
            if isinstance(error, ConnectionError):
                raise PadOpenError(f"no RetroArch takes a pad at {self._peer}. Start it. {_SET_UP}") from error
            if isinstance(error, OSError):
                raise PadOpenError(f"cannot reach RetroArch at {self._peer}: {error}. Check the address.") from error
            raise

    def _greet(self) -> Intake:
        """Learn what the command port tells, and refuse a RetroArch that is frozen or cannot hold a button."""
        self._is_local = self._peer.is_local
        if self._peer.port in range(_PORT, _PORT + _PLAYERS):  # or the usual command port may be another RetroArch's
            self._status = status = Status(Peer(self._peer.host, RETROARCH_COMMAND_PORT), self._now)
            if not status.refresh(_FROZEN_S if self._is_local else _REMOTE_REPLY_S, self._sleep):
                status.close()
                self._status = None
                if self._is_local and not status.is_closed and not _is_windows():  # which may hide a closed port
                    raise PadOpenError(self._frozen())
        version, is_windows_build = (
            (self._status.version, self._status.is_windows_build) if self._status else ((), None)
        )
        if is_windows_build is None:
            is_windows_build = self._is_local and _is_windows()
        if is_windows_build and intake_of(version) is not Intake.ALL:
            raise PadUnavailableError(_ON_WINDOWS + f" With a later version, {_COMMANDS_ON}." * (not version))
        self._follow_status()
        return intake_of(version)

    def _frozen(self) -> str:
        return (
            f"RetroArch at {self._peer} has not answered for {_FROZEN_S:g} s, so the presses are unconfirmed. "
            "Check that it has not frozen."
        )

    def _await_empty_queue(self) -> None:
        """Wait until the next press would not queue behind what has been sent, be it this run's or the next one's."""
        if backlog := self._backlog():
            self._sleep(backlog * self._frame_s)

    def close(self) -> None:
        """Release everything, and fail if RetroArch froze before it could take the last presses."""
        if not self._link:
            return
        try:
            with contextlib.suppress(OSError):
                self._transmit(self._link, self._packer.release_used())
                if not self._failure:
                    self._await_empty_queue()
                    self._confirm()
        finally:
            self._shut()

    def _confirm(self) -> None:
        if (status := self._status) and self._has_pressed:
            if not status.refresh(_FROZEN_S, self._sleep) and not status.is_closed:
                raise PadError(self._frozen(), is_game_lost=True)
            self._hold_ups += status.is_paused and not self._held_up

    def _shut(self) -> None:
        link, cleanup, self._link, self._cleanup = self._link, self._cleanup, None, None
        if link:
            link.close()
        if self._status:
            self._status.close()
        if cleanup:
            cleanup.dismiss(has_let_go=True)

    def held_up(self) -> str | None:
        return self._held_up

    def _follow_status(self) -> None:
        """Hold the run up while RetroArch runs no frames, and fail it once RetroArch seems frozen."""
        if not (status := self._status) or not self._link:
            return
        status.poll()
        was_held_up, self._held_up = self._held_up, None
        if status.is_closed:
            self._fail(f"lost RetroArch at {self._peer}: its command port has closed. Check that it is still running.")
        if status.silent_s >= _FROZEN_S:
            self._fail(self._frozen())
        if status.is_paused:
            self._held_up = "Waiting while RetroArch is paused."
        elif status.silent_s >= _STALLED_S:
            self._held_up = "Waiting for RetroArch to answer."
        self._hold_ups += bool(self._held_up and not was_held_up and self._has_pressed)

    def _fail(self, message: str) -> None:
        self._failure = PadError(message, is_game_lost=True)
        raise self._failure

    def send(self, state: PadState) -> None:
        if lack := self.cannot_show(state):
            raise PadError(lack)
        if self._failure:
            if state != NEUTRAL:
                raise self._failure
            if not isinstance(self._failure.__cause__, ConnectionError):  # a RetroArch that has quit holds nothing
                self._post(self._packer.release_used())
            return
        if state != NEUTRAL and self._status and not self._status.has_game:
            self._fail(f"RetroArch at {self._peer} has no game loaded. Start the game, then run again.")
        if self._held_up and state != NEUTRAL:
            raise HeldUpError(self._held_up)
        # A game that stands still would miss a tap that ended meanwhile, and see a hold that was let go as two.
        self._owes_release = bool(self._held_up)
        if self._owes_release:
            return
        self._has_pressed |= state != NEUTRAL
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
        if self._owes_release and not self._held_up:  # the run has had its turn to send what it wants down again
            self.send(NEUTRAL)
        self._post([IDLE] if self._now() - self._empty_at > _PROBE_S else [])
        self._follow_status()
        if self._cleanup:
            self._cleanup.check()

    def _backlog(self) -> int:
        return max(0, round((self._empty_at - self._now()) / self._frame_s))

    def _post(self, packets: list[bytes]) -> None:
        if not self._link:
            raise PadError("the RetroArch pad is not open. Call open() first.")
        try:
            self._transmit(self._link, packets)
        except OSError as error:
            why = "its pad port has closed" if isinstance(error, ConnectionError) else error
            message = f"lost RetroArch at {self._peer}: {why}. Check that it is still running."
            self._failure = PadError(message, is_game_lost=isinstance(error, ConnectionError))
            raise self._failure from error

    def _transmit(self, link: socket.socket, packets: list[bytes]) -> None:
        each_s = 0 if self._packer.intake is Intake.ALL else self._frame_s
        for packet in packets:
            self._empty_at = max(self._empty_at, self._now()) + each_s
            link.send(packet)
        _raise_reported(link)

    def notes(self, rate: float | None) -> list[str]:
        """Give notes for the run's report on presses that were moved, resized, held back or never confirmed."""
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
        if self._hold_ups:
            notes.append(
                f"Warning: RetroArch was paused or stalled {plural(self._hold_ups, 'time')}, and the run waited. "
                "A press made just as that began may have been missed."
            )
        if self._has_pressed and (doubt := self._why_unconfirmed()):
            notes.append(f"Warning: the presses are unconfirmed, since {doubt}.")
        return notes

    def _why_unconfirmed(self) -> str | None:
        if self._peer.port not in range(_PORT, _PORT + _PLAYERS):
            return f"RetroArch never answers on its pad's port. Use its usual ports, and {_COMMANDS_ON}"
        if not self._status:
            return f"RetroArch's command port did not answer. Check that it runs, and {_COMMANDS_ON}"
        if not self._is_local:
            return "RetroArch is on another machine, and never tells which packets have reached it"
        if not self._status.tells_pauses:
            version = ".".join(map(str, self._status.version))
            return f"RetroArch {version} cannot safely be asked whether it is paused"
        return None


def _is_windows() -> bool:
    return platform.system() == "Windows"


def _prepare_release(address: list[str]) -> Callable[[], None]:
    """Return the clean-up, which suits every version."""
    link = Peer.parse(address[0], _PORT).connect()

    def release() -> None:
        for packet in (CLEAR, *Packer(Intake.UNKNOWN).release_others()):
            link.send(packet)

    return release


def _raise_reported(link: socket.socket) -> None:
    """Raise what the network has said of the packets sent so far."""
    with contextlib.suppress(BlockingIOError):
        link.recv(65536)


PAD = RetroArchPad
