"""Watch: react when a condition on the game's memory comes true."""

from __future__ import annotations

import math
from typing import Any, Literal

from pydantic import BaseModel, Field

from bot.planner.interface import Answer, Do, Skip, Stop, View
from bot.sequence.hooks import Condition, Duration, Steps


class Watch:
    class Settings(BaseModel):
        when: Condition = Field(description="A condition on the sensor's values, such as {hp: {below: 50}}.")
        then: Literal["stop", "skip"] | Steps = Field("stop", description="What it leads to.")
        every: Duration | None = Field(None, description="React again this often while it stays true.")

    def __init__(self, when: Condition, then: str | list[Any], every: float | None) -> None:
        self._when, self._then = when, then
        self._every = math.inf if every is None else every
        self._reacted_at: float | None = None

    def decide(self, view: View) -> Answer:
        if not self._when(view.values):
            self._reacted_at = None
            return None
        if self._reacted_at is not None and view.time_ms - self._reacted_at < max(self._every, 1e-3):
            return None
        self._reacted_at = view.time_ms
        if self._then == "stop":
            return Stop(f"{self._when} ({self._when.found(view.values)})")
        return Skip() if self._then == "skip" else Do(self._then)
