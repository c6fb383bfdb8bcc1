"""Retiming moves a press in time, or changes its length.

The time comes from the wait, the gap or the `at` before it. As much is taken from the wait or the gap after it, as far
as there is one, so that later steps stay where they were.
"""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from bot.editor.durations import lengthened
from bot.errors import UsageError
from bot.planner.task import SHORTEST_GAP
from bot.rewriting.outline import Outline, Part
from bot.rewriting.splicing import insert_after, insert_before, set_entry, spliced
from bot.sequence.quantities import Duration, parse_duration


class _Time(NamedTuple):
    """A duration that is written under a key of one of the steps, or that is that key's default."""

    step: int
    key: str
    duration: Duration
    is_written: bool = True


class Retimer:
    def __init__(self, text: str, offset: int, rate: float | None, tempo: float | None, *, in_beats: bool) -> None:
        if not ((step := Outline(text).items.get(offset)) and step.parent):
            raise UsageError("this press cannot be moved as it is written. Change it in the text.")
        self.text, self._steps, self._index = text, step.parent.parts, step.parent.parts.index(step)
        self._rate, self._tempo = (Fraction(each) if each else None for each in (rate, tempo))
        self._in_beats = in_beats and bool(tempo)
        self._path: list[int] = []
        """The indices that lead from the root to the list of steps, in any version of the text."""
        part = step.parent
        while part.parent and part.parent.parent:
            self._path.insert(0, part.parent.parts.index(part))
            part = part.parent

    @property
    def offset(self) -> int:
        """The step now starts here."""
        return self._now(self._index).start

    def shift(self, by_ms: float) -> float:
        """Give how far it could be moved."""
        index = self._index
        before = self._time(index, "at") or self._time(index - 1, "wait") or self._gap(index - 1)
        if (by_ms := max(by_ms, -self._spare_ms(before)) if before else max(by_ms, 0)) == 0:
            raise UsageError("there is no time before this press to take from. Shorten or move the step before it.")
        self._make_up(by_ms)
        if before:
            self._lengthen(before, by_ms)
        else:
            self.text = spliced(self.text, [insert_before(self.text, self._now(index), self._wait(by_ms))])
            self._index += 1
        return by_ms

    def stretch(self, by_ms: float) -> None:
        is_tap = bool(self._steps[self._index].get("tap"))
        if not (length := self._time(self._index, "for", SHORTEST_GAP if is_tap else None)):
            raise UsageError("the length of this press is not written as a time. Change it in the text.")
        by_ms = max(by_ms, -self._spare_ms(length))
        if is_tap and not self._gap(self._index) and (gap := self._time(self._index, "gap", SHORTEST_GAP)):
            if (by_ms := min(by_ms, self._spare_ms(gap))) == 0:  # each of its presses must stay where it is
                raise UsageError("there is no time between these presses to take from. Give the tap a longer `gap`.")
            self._lengthen(gap, -by_ms)
        else:
            self._make_up(by_ms)
        self._lengthen(length, by_ms)

    def _make_up(self, by_ms: float) -> None:
        """The press ends this much later. A step that has an `at` stays where it is anyway."""
        following = self._index + 1
        if following == len(self._steps) or self._steps[following].get("at"):
            return
        if after := self._time(following, "wait") or self._gap(self._index):
            self._lengthen(after, -min(by_ms, self._spare_ms(after)))
        elif by_ms < 0:
            self.text = spliced(self.text, insert_after(self.text, self._now(self._index), self._wait(-by_ms)))

    def _time(self, index: int, key: str, default: Duration | None = None) -> _Time | None:
        if index < 0 or not (written := self._steps[index].get(key)):
            return _Time(index, key, default, False) if default and index >= 0 else None
        try:
            (duration := parse_duration(written.text)).in_ms(self._rate, self._tempo)
        except ValueError:
            if key == "wait":  # it waits for Enter, a condition or a `$`
                return None
            raise UsageError(f"`{key}` is not written as a plain time here. Change it in the text.") from None
        return _Time(index, key, duration)

    def _gap(self, index: int) -> _Time | None:
        step = self._steps[index]
        is_one_tap = step.get("tap") and not (step.get("times") or step.get("until"))
        return self._time(index, "gap", SHORTEST_GAP) if is_one_tap else None

    def _spare_ms(self, time: _Time) -> float:
        """A press, and the time between two, must stay long enough for a game to see."""
        least_ms = 1000 / (self._rate or 50) if time.key != "at" else 0
        return max(0.0, float(time.duration.in_ms(self._rate, self._tempo) - least_ms))

    def _now(self, index: int) -> Part:
        part = Outline(self.text).root
        for position in (*self._path, index):
            part = part.parts[position]
        return part

    def _lengthen(self, time: _Time, by_ms: float) -> None:
        if abs(by_ms) > 0.001:
            has_unit = time.is_written and not time.duration.text.isdigit()
            old, ms = (time.duration, by_ms) if has_unit else (self._zero(False), float(time.duration.ms) + by_ms)
            new = lengthened(old, ms, self._rate, self._tempo)
            self.text = spliced(self.text, set_entry(self.text, self._now(time.step), [time.key], new))

    def _wait(self, ms: float) -> str:
        return f"wait: {lengthened(self._zero(self._in_beats), ms, self._rate, self._tempo)}"

    def _zero(self, in_beats: bool) -> Duration:
        """A time that is not written yet gets this one's unit."""
        return parse_duration("0beats" if in_beats else "0f" if self._rate else "0ms")
