"""The watch hook reacts when a condition on the game's values comes true."""

from __future__ import annotations

import math
from typing import Any, Literal

from pydantic import BaseModel, Field

from bot.planner.interface import READING_MS, Answer, Do, Hook, HookView, Skip, Stop, unknown_for
from bot.sequence.hooks import Condition, Duration, Steps


class Watch(Hook):
    class Settings(BaseModel):
        when: Condition = Field(description="A condition, such as `hp < 50`.")
        then: Literal["stop", "skip"] | Steps = Field("stop", description="What it leads to.")
        every: Duration | None = Field(None, description="React again this often while it stays true.")
        for_: Duration = Field(0, description="It must stay true for this long first.")
        unknown: Literal["fail", "ignore"] = Field("fail", description="If it cannot tell for the stage's `patience`.")

    def __init__(
        self, when: Condition, then: str | list[Any], every: float | None, unknown: str = "fail", for_: float = 0
    ) -> None:
        self._when, self._then, self._ignores_unknown = when, then, unknown == "ignore"
        self._every = math.inf if every is None else every
        self._for = for_
        self._true_since: float | None = None
        self._reacted_at: float | None = None
        self._unknown_since: float | None = None

    def decide(self, view: HookView) -> Answer:
        truth = self._when.truth(view.values)
        if truth is None and (names := [name for name in self._when.names if name in view.unknown | view.pending]):
            self._true_since = None if view.pending.isdisjoint(names) else self._true_since
            return self._bear_with(names, view)  # an occasion goes on through it, so a flicker sets nothing off again
        self._unknown_since = None
        if not truth:
            self._reacted_at = self._true_since = None
            return None
        self._true_since = view.time_ms if self._true_since is None else self._true_since
        if view.time_ms - self._true_since < self._for - 1e-3:
            return None
        if self._reacted_at is not None and view.time_ms - self._reacted_at < max(self._every, 1e-3):
            return None
        self._reacted_at = view.time_ms
        if self._then == "stop":
            return Stop(f"{self._when} ({self._when.found(view.values)})")
        return Skip() if self._then == "skip" else Do(self._then)

    def observe(self, view: HookView) -> None:
        """An occasion may end while a hook's steps run, and the next one is then a new one."""
        if self._when.truth(view.values) is False:
            self._reacted_at = self._true_since = None

    def _bear_with(self, names: list[str], view: HookView) -> Answer:
        if self._unknown_since is None:
            self._unknown_since = view.time_ms
        patience_ms = max(view.stage.patience_ms, 0 if view.pending.isdisjoint(names) else READING_MS)
        if self._ignores_unknown or view.time_ms - self._unknown_since < patience_ms - 1e-3:
            return None
        reason = unknown_for(names, f"{patience_ms / 1000:g}s")
        return Stop(f"{reason} If that is as it should be, give the hook `unknown: ignore`.")
