"""Which notices a run sends, and when: each `notify`, a pause that nobody asked for, a restart, and the end."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Hashable, Sequence

from bot.clock import Clock
from bot.errors import UsageError, printable, printable_lines
from bot.formatting import plural
from bot.night import delivery
from bot.night.delivery import Courier, Notice
from bot.planner.records import Event
from bot.player.report import Ending, Report
from bot.player.watcher import Watcher
from bot.sensing.group import Sensors

_MOST_ADDRESSES = 16
_AT_ONCE, _THEN_EVERY_MS = 10, 60_000
_LONG_PAUSE_MS = 10_000


class Notices(Watcher):
    """Making this refuses a bad address. Each step has an allowance of its own, so a busy one crowds out no other."""

    def __init__(
        self, addresses: Sequence[str], title: str, sensors: Sensors, clock: Clock, source: str = "--notify"
    ) -> None:
        if len(addresses) > _MOST_ADDRESSES:
            raise UsageError(f"there are {len(addresses)} {source} addresses. Keep to the limit of {_MOST_ADDRESSES}.")
        names = [f"{source} number {n + 1}" for n in range(len(addresses))] if addresses[1:] else [source]
        title = f"Waypad: {printable(title)[:100]}"
        self._couriers = [Courier(address, name, title) for address, name in zip(addresses, names, strict=True)]
        self._sensors, self._clock = sensors, clock
        self._free_at: dict[Hashable, float] = defaultdict(lambda: -math.inf)
        """When each topic's allowance will be whole again."""
        self._held_back: dict[Hashable, tuple[Notice, int]] = {}
        """The newest notice of each topic that is over its allowance, and how many came before it."""
        self._is_held_up = False
        for courier in self._couriers:
            courier.thread.start()

    def happened(self, events: tuple[Event, ...]) -> None:
        for event in events:
            if event.hook == "notify" and event.is_spoken:
                self._post(event.where, event.answer, "info")

    def still_held_up(self, reason: str, for_ms: float) -> None:
        if for_ms >= _LONG_PAUSE_MS and not self._is_held_up:
            self._is_held_up = True
            self._post("pause", f"The run is paused, and nobody asked for that. {reason}", "warning")

    def status(self, text: str) -> None:
        if self._is_held_up and not text:
            self._is_held_up = False
            self._post("pause", "The run is going on again.", "info")

    def restarting(self, count: int, reason: str, at_ms: float) -> None:
        self._is_held_up = False
        self._post("restart", f"Restart number {count:,} of the game, since {reason}", "warning")

    def _post(self, topic: Hashable, text: str, kind: str) -> None:
        before = self._held_back[topic][1] + 1 if topic in self._held_back else 0
        self._held_back[topic] = Notice(topic, text, kind, self._sensors.frame), before
        self.idle(0)

    def idle(self, remaining_ms: float) -> None:
        for topic in list(self._held_back):
            if (now := self._clock.now_ms()) >= self._free_at[topic] - (_AT_ONCE - 1) * _THEN_EVERY_MS:
                self._free_at[topic] = max(self._free_at[topic], now) + _THEN_EVERY_MS
                self._release(topic)

    def _release(self, topic: Hashable) -> None:
        notice, before = self._held_back.pop(topic)
        if before:
            notice = notice._replace(text=f"({plural(before, 'earlier notice')} left out.) {notice.text}")
        for courier in self._couriers:
            courier.give(notice)

    def send_the_end(self, report: Report) -> None:
        for topic in list(self._held_back):
            self._release(topic)
        text = printable_lines("\n".join(filter(None, [report.verdict, report.last_words, report.details])))
        has_failed = report.status and report.ending is not Ending.STOPPED
        kind = "success" if report.is_clean else "failure" if has_failed else "warning"
        for courier in self._couriers:
            courier.give(Notice("end", text, kind, self._sensors.frame), is_last=True)

    def wait(self) -> list[str]:
        """Give the last notices their time, and return notes on those that did not arrive."""
        deadline = time.monotonic() + delivery.CLOSING_S
        for courier in self._couriers:
            courier.thread.join(max(0, deadline - time.monotonic()))
        return [
            f"Warning: {courier.name} did not confirm {courier.given - courier.sent} of "
            f"{plural(courier.given, 'notice')}. Check the address and the network."
            for courier in self._couriers
            if courier.sent < courier.given
        ]
