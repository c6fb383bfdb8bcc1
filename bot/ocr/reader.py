"""Decides when an area is read, and keeps the reading off the thread that looks at frames."""

from __future__ import annotations

import functools
import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import NamedTuple

from bot.ocr.demand import Demand
from bot.ocr.networks import networks
from bot.ocr.pages import Page, read_page
from bot.ocr.stillness import Motion, Snapshot
from bot.vision.images import Image

_REMEMBERED = 12  # pictures: a cursor blinks, and a menu is gone through and back
_STILL_MS, _RESTLESS_MS = 30, 150  # a reading begins once the area has been still, or has kept changing, for so long
_TRUSTED_MS = 1500  # a reading of a moving area is taken afresh all the time, and counts no longer than this


@functools.cache
def background() -> Executor:
    """Return the one thread on which all text is read."""
    return ThreadPoolExecutor(1, "text")


class _Job(NamedTuple):
    seen: Snapshot
    since_ms: float
    """When that picture came."""
    page: Future[Page]


class AreaReader:
    """One value's area, through the frames of a run."""

    def __init__(self, demand: Demand, value: object, settle_ms: Callable[[str], float]) -> None:
        """`settle_ms` tells for how long a text must stay before it counts as written out."""
        self._demand, self._value, self._settle_ms = demand, value, settle_ms
        self._read: deque[tuple[Snapshot, Page]] = deque(maxlen=_REMEMBERED)
        self._job: _Job | None = None
        self._seen: Snapshot | None = None
        self._page: Page | None = None
        """What `_seen` says."""
        self._changed_ms = self._lost_ms = self._read_ms = -math.inf
        self._motion: Motion | None = None
        self._text: str | None = None
        self._text_ms = -math.inf
        """Every reading has had `_text` since this time."""

    def page(self, picture: Image, ms: float) -> Page | None:
        """Return what the present picture says, or None until that is known."""
        seen = Snapshot(picture)
        if not (self._seen and self._seen.is_same(seen)):
            self._change_to(seen, ms)
        assert self._seen
        if not self._demand.is_live and not self._page:
            self._take(self._seen, ms, self._reading(self._seen))
        elif self._job and self._job.page.done():
            job, self._job = self._job, None
            self._take(job.seen, job.since_ms, job.page.result())
        page = self._page
        if not page and self._motion and ms - self._read_ms < _TRUSTED_MS and self._motion.explains(self._seen):
            page = self._read[0][1]
        is_due = ms - self._changed_ms >= _STILL_MS or ms - self._lost_ms >= _RESTLESS_MS
        if not (self._page or self._job) and is_due and self._value in self._demand.wanted:
            self._demand.wanted.discard(self._value)
            self._job = _Job(self._seen, self._changed_ms, background().submit(self._reading, self._seen))
        return page if page and ms - self._text_ms >= self._settle_ms(page.text) else None

    def _change_to(self, seen: Snapshot, ms: float) -> None:
        if self._page or not self._seen:
            self._lost_ms = ms
        if ms - self._changed_ms > _TRUSTED_MS / 3:  # what changes after a rest is no movement, but news
            self._motion = None
        self._seen, self._changed_ms = seen, ms
        self._page = next((page for other, page in self._read if other.is_same(seen)), None)
        if self._page:
            self._note(self._page.text, ms)

    def _reading(self, seen: Snapshot) -> Page:
        return read_page(networks(), seen.picture, self._read[0][1] if self._read else None)

    def _take(self, seen: Snapshot, since_ms: float, page: Page) -> None:
        """Keep a reading, which may be of a picture that has gone."""
        assert self._seen
        is_present = seen is self._seen or seen.is_same(self._seen)
        is_agreed = self._read and page.text == self._read[0][1].text and since_ms - self._read_ms < 2 * _TRUSTED_MS
        self._motion = Motion(page, seen, self._read[0][0], self._motion) if is_agreed else None
        self._read.appendleft((seen, page))
        self._read_ms = since_ms
        if is_present:
            self._page, since_ms = page, self._changed_ms
        if is_present or not self._page:
            self._note(page.text, since_ms)

    def _note(self, text: str, since_ms: float) -> None:
        if text != self._text:
            # The frames of a recording may have nothing to do with one another, so there only text that grows waits.
            is_growing = self._text is not None and text.startswith(self._text) and (self._text or len(text) == 1)
            self._text, self._text_ms = text, since_ms if self._demand.is_live or is_growing else -math.inf
