"""Notices go out through Apprise. An address is a secret, so no message shows one, or passes on Apprise's words."""

from __future__ import annotations

import logging
import threading
import time
import warnings
from collections.abc import Sequence
from queue import SimpleQueue
from typing import Any, NamedTuple

from bot.devices import AnySensor
from bot.errors import UsageError, printable, printable_lines
from bot.extras import need
from bot.formatting import plural
from bot.night import frames
from bot.planner.records import Event
from bot.player.clock import Clock
from bot.player.report import Report
from bot.player.watcher import Watcher
from bot.sensors.seeing import last_frame

_MOST_ADDRESSES = 16
_LONGEST_ADDRESS = 4000
_LONGEST_TEXT = 1800
_AT_ONCE, _THEN_EVERY_MS = 10, 60_000
_MOST_WAITING = 20
_CLOSING_S = 5.0
_EXAMPLES = "Write it as in ntfys://TOPIC or discord://ID/TOKEN. https://appriseit.com/services lists the forms."


class _Notice(NamedTuple):
    text: str
    kind: str
    frame: Any


class _Sender:
    """Each address has a thread of its own, so that a slow one holds up no other."""

    def __init__(self, address: str, name: str, title: str) -> None:
        self.name, self._title, self._apprise = name, title, need("apprise", "notify")
        if len(address) > _LONGEST_ADDRESS:
            raise UsageError(f"{name} is past the limit of {_LONGEST_ADDRESS:,} characters. {_EXAMPLES}")
        self._attachment = need("apprise.attachment.memory", "notify").AttachMemory
        self._service = self._apprise.Apprise()
        if not self._service.add(address.strip()) or not len(self._service):
            raise UsageError(f"{name} is no address that Apprise can send to. {_EXAMPLES}")
        self._waiting: SimpleQueue[_Notice | None] = SimpleQueue()
        self._last: _Notice | None = None
        self.given = self.sent = 0
        self.thread = threading.Thread(target=self._work, name="waypad notices", daemon=True)

    def give(self, notice: _Notice, *, is_last: bool = False) -> None:
        self.given += 1
        if is_last or self._waiting.qsize() < _MOST_WAITING:
            self._waiting.put(notice)
        if is_last:
            self._last = notice
            self._waiting.put(None)

    def _work(self) -> None:
        """If the server has been slow, the end of the run goes before whatever still waits."""
        took_s = 0.0
        while notice := self._waiting.get():
            is_hurried = self._last is not None and took_s * self._waiting.qsize() > _CLOSING_S / 2
            began = time.perf_counter()
            self.sent += self._send(self._last if self._last and is_hurried else notice)
            took_s = time.perf_counter() - began
            if is_hurried:
                return

    def _send(self, notice: _Notice) -> bool:
        try:
            picture = None
            if notice.frame is not None:
                picture = self._attachment(
                    content=frames.as_jpeg(notice.frame), name="frame.jpg", mimetype="image/jpeg"
                )
            text = notice.text if len(notice.text) <= _LONGEST_TEXT else notice.text[: _LONGEST_TEXT - 3] + "..."
            plain = self._apprise.NotifyFormat.TEXT
            return bool(self._service.notify(text or "-", self._title, notice.kind, plain, attach=picture))
        except Exception:  # its words may have the address in them
            return False


class Notices(Watcher):
    """Making this refuses a bad address. After the first few, notices go out once a minute, each for all since."""

    def __init__(self, addresses: Sequence[str], title: str, sensors: list[AnySensor], clock: Clock) -> None:
        if len(addresses) > _MOST_ADDRESSES:
            raise UsageError(f"there are {len(addresses)} --notify addresses. Keep to the limit of {_MOST_ADDRESSES}.")
        logging.getLogger("apprise").disabled = True
        warnings.filterwarnings("ignore", module="urllib3")
        names = [f"--notify number {n + 1}" for n in range(len(addresses))] if addresses[1:] else ["--notify"]
        title = f"Waypad: {printable(title)[:100]}"
        self._senders = [_Sender(address, name, title) for address, name in zip(addresses, names, strict=True)]
        self._sensors, self._clock = sensors, clock
        self._free_at = -float("inf")
        """The allowance will be whole again at this time."""
        self._newest: _Notice | None = None
        self._held_back = 0
        self._last_words: str | None = None
        for sender in self._senders:
            sender.thread.start()

    def happened(self, events: tuple[Event, ...]) -> None:
        for event in events:
            if event.hook == "finish" and event.is_spoken:
                self._last_words = event.answer
            elif event.hook == "notify" and event.is_spoken:
                self._newest = _Notice(event.answer, "info", last_frame(self._sensors))
                self._held_back += 1
                self.idle(0)

    def idle(self, remaining_ms: float) -> None:
        if self._newest and (now := self._clock.now_ms()) >= self._free_at - (_AT_ONCE - 1) * _THEN_EVERY_MS:
            self._free_at = max(self._free_at, now) + _THEN_EVERY_MS
            self._send_the_newest()

    def _send_the_newest(self) -> None:
        if notice := self._newest:
            if before := self._held_back - 1:
                notice = notice._replace(text=f"({plural(before, 'earlier notice')} left out.) {notice.text}")
            self._newest, self._held_back = None, 0
            for sender in self._senders:
                sender.give(notice)

    def send_the_end(self, report: Report) -> None:
        self._send_the_newest()
        headline = (
            "The run was stopped." if report.interrupted else "The run failed." if report.error else "The run is done."
        )
        text = printable_lines("\n".join(filter(None, [headline, self._last_words, str(report)])))
        kind = "warning" if report.interrupted else "failure" if report.error else "success"
        for sender in self._senders:
            sender.give(_Notice(text, kind, last_frame(self._sensors)), is_last=True)

    def wait(self) -> list[str]:
        """Give the last notices a few seconds, and give notes on those that did not arrive."""
        deadline = time.perf_counter() + _CLOSING_S
        for sender in self._senders:
            sender.thread.join(max(0, deadline - time.perf_counter()))
        return [
            f"Warning: {sender.name} did not confirm {sender.given - sender.sent} of {plural(sender.given, 'notice')}. "
            "Check the address and the network."
            for sender in self._senders
            if sender.sent < sender.given
        ]
