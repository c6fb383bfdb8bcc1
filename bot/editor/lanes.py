"""The timeline shows more than holds: which step made each press, the branches taken, and the waits for Enter."""

from __future__ import annotations

from collections import defaultdict, deque
from typing import Any

from bot.editor.stepview import Json, StepViews
from bot.gamepad import Button, PadState
from bot.planner.plan import Plan
from bot.planner.records import Event, PlannedHold, Purpose, StepRun
from bot.sequence.steps import Step

_MOST = 50_000
_PRESSING = {"tap", "hold", "stick", "press", "release"}
_BRANCHING = {"if", "choose", "try"}


class Lanes:
    """Make this before the plan is gone through, since it notes each step as that begins."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._begun: list[tuple[Step, float]] = []
        self._syncs = [(0.0, 0.0)]
        """Each is a time at which the clock for `at` is set, and when it then reads 0."""
        self._has_branches = any(step.word in _BRANCHING for step in plan.sequence.all_steps())
        plan.tell(self._note)

    def _note(self, run: StepRun) -> None:
        plan = self._plan
        if plan.sequence.tempo and plan.sync_ms != self._syncs[-1][1]:
            self._syncs.append((plan.duration_ms, plan.sync_ms))
        if (self._has_branches or run.written.word in _PRESSING) and len(self._begun) < _MOST:
            self._begun.append((run.written, plan.duration_ms))

    def as_json(self, holds: list[PlannedHold], events: list[Event], steps: StepViews) -> Json:
        return {
            "syncs": self._syncs,
            "presses": [
                {"step": steps.indices[step], "at_ms": at_ms, "word": step.word, "lanes": _lanes_of(step)}
                for step, at_ms in self._begun
                if step.word in _PRESSING and step in steps.indices
            ],
            "branches": self._branches(events) if self._has_branches else [],
            "enters": [hold.at_ms for hold in holds if hold.purpose is Purpose.ENTER],
        }

    def _branches(self, events: list[Event]) -> list[dict[str, Any]]:
        """Give the innermost branch from each time at which that changes. Outside all of them, its text is None."""
        sequence, answers = self._plan.sequence, defaultdict[tuple[str, int | None], deque[Event]](deque)
        for event in events:
            answers[event.hook, event.line].append(event)
        insides: dict[Step, set[Step]] = {}
        open_branches: list[tuple[Step, str]] = []
        changes: list[dict[str, Any]] = []
        for step, at_ms in self._begun:
            while open_branches and step not in insides[open_branches[-1][0]]:
                open_branches.pop()
            if step.word in _BRANCHING:
                insides[step] = insides.get(step) or set(step.leads_to(sequence))
                told = answers[step.word, step.where.line] if step.word != "try" else None
                open_branches.append((step, f"{step.word} {told.popleft().answer}" if told else str(step)))
            text = open_branches[-1][1] if open_branches else None
            if text != (changes[-1]["text"] if changes else None):
                changes.append({"at_ms": at_ms, "text": text})
        return changes


def _lanes_of(step: Step) -> list[str]:
    released = getattr(step, "release", None)
    state = PadState(frozenset(Button) if released == "all" else released) if released else step.presses
    sticks = [f"{side} stick" for side, tilt in (("left", state.left), ("right", state.right)) if any(tilt)]
    return [*state.buttons, *sticks]
