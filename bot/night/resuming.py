"""`run --resume` carries on from a journal's last labelled step."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from bot.errors import UsageError, printable, quoted
from bot.geometry import show_point
from bot.night.format import Label, read_summary
from bot.night.played import digest_of
from bot.planner.excerpt import Excerpt
from bot.planner.schedule import Schedule
from bot.sequence.model import Sequence
from bot.sequence.spelling import Names
from bot.sequence.start import started
from bot.sequence.variables import listed

_CHOOSE = "Add --from STEP to choose where it carries on, with the journal's variables."


class Resuming:
    def __init__(self, folder: Path, sequence: Sequence, *, has_own_start: bool, has_new_values: bool) -> None:
        """A run that has a --from of its own takes only the last variables and the seed."""
        self._summary, self._sequence, self._name = read_summary(folder), sequence, printable(str(folder))
        self.label: Label | None = None if has_own_start else self._summary.label
        self.seed = self._summary.start.seed
        if has_own_start:
            return
        if (end := self._summary.end) and end.is_complete and not has_new_values:
            raise UsageError(f"the run in {self._name} was played to its end. {_CHOOSE}")
        if not self.label:
            raise UsageError(f"the run in {self._name} never came to a step with a `label`. {_CHOOSE}")
        if not Names({step.label: step for step in sequence.all_steps() if step.label}).spelling(self.label.name):
            raise UsageError(
                f"the run in {self._name} stopped after the label {quoted(self.label.name)}, which "
                f"{printable(str(sequence.source.path))} no longer has. Put the label back. {_CHOOSE}"
            )

    def variables(self) -> Mapping[str, str]:
        """One that neither a step nor --set has changed keeps the value that the file gives it now."""
        sequence, summary = self._sequence, self._summary
        changing = {*summary.start.given, *(name for step in sequence.all_steps() for name in step.variables_set())}
        last = self.label.variables if self.label else summary.variables
        kept = {name: value for name, value in last.items() if name in changing and name in sequence.vars}
        try:
            started(sequence, kept, None, self.seed)
        except UsageError as error:
            reason = str(error).removeprefix("--set: ")
            raise UsageError(f"the journal {self._name} no longer fits `vars`: {reason}") from None
        return kept

    def schedule(self, sequence: Sequence, asked: Excerpt, *, sensed: bool) -> Schedule:
        if not self.label:
            return Schedule(sequence, asked, sensed=sensed)
        name, visit = self.label.within
        is_same = digest_of(sequence) == self._summary.start.digest  # or else lines and labels may have moved
        part = replace(asked, start=self.label.name, within=(name if is_same else None, visit))
        try:
            return Schedule(sequence, part, sensed=sensed)
        except UsageError as error:
            if not str(error).startswith("--from"):
                raise
            where = f"the label {quoted(self.label.name)}" + f" {visit:,} times" * (visit > 1)
            raise UsageError(f"the run in {self._name} came to {where}, and this one does not. {_CHOOSE}") from None

    def words(self, schedule: Schedule) -> str:
        """Say what the run carries on from, and where the character must stand."""
        plan = schedule.plan
        when = datetime.fromtimestamp(self._summary.written).strftime("%Y-%m-%d %H:%M:%S")
        step = f"the label {quoted(self.label.name)}" if self.label else "--from"
        lines = [f"Carrying on from {step}, as {self._name} stood at {when}."]
        if given := plan.sequence.given:
            lines.append(f"Variables: {listed(given)}")
        if plan.first and (hold := next(iter(schedule.holds), None)) and (stage := hold.run.stage).unit:
            point = (schedule.sensed and self.label and stage is plan.first.stage and self.label.seen_at) or hold.start
            where = show_point(point) + f" on {quoted(stage.title)}" * (len(plan.sequence.stages) > 1)
            lines.append(f"Starting at line {plan.first.line}: the character must stand at {where}.")
        return "\n".join(lines)
