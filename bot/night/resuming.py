"""`run --resume` carries on from a journal's last labelled step."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from bot.errors import UsageError, printable, quoted
from bot.geometry import show_point
from bot.night.format import Label, read_summary
from bot.night.labels import Labels, Misfit
from bot.planner.records import Checkpoint
from bot.planner.schedule import Schedule
from bot.sequence.model import Sequence
from bot.sequence.start import read_given
from bot.sequence.variables import listed

_CHOOSE = "Add --from STEP to choose where it carries on, with the journal's variables."


def checkpoint_in(sequence: Sequence, label: Label, journal: Path, remedy: str = "") -> Checkpoint:
    try:
        return Labels(sequence).found(label)
    except Misfit as misfit:
        where = f"the journal {printable(str(journal))} goes by the label {quoted(label.name)}"
        raise UsageError(f"{where}, {misfit} {remedy}".rstrip()) from None


class Resuming:
    def __init__(self, folder: Path, sequence: Sequence, *, has_own_start: bool) -> None:
        """A run that has a --from of its own takes only the last variables and the seed."""
        self._summary, self._sequence, self._name = read_summary(folder), sequence, printable(str(folder))
        self.seed = self._summary.start.seed
        self.label: Label | None = None
        self.checkpoint: Checkpoint | None = None
        if has_own_start:
            return
        if (end := self._summary.end) and end.is_complete:
            raise UsageError(f"the run in {self._name} was played to its end. {_CHOOSE}")
        if not (label := self._summary.label):
            raise UsageError(f"the run in {self._name} never came to a step with a `label`. {_CHOOSE}")
        self.label, self.checkpoint = label, checkpoint_in(sequence, label, folder, _CHOOSE)

    def variables(self) -> Mapping[str, str]:
        """One that neither a step nor --set has changed keeps the value that the file gives it now."""
        summary, defaults = self._summary, self._sequence.vars
        kept = {
            name: value
            for name, value in (self.label.variables if self.label else summary.variables).items()
            if name in defaults and (name in summary.start.given or value != summary.first_variables.get(name))
        }
        read_given(f"the journal {self._name} no longer fits `vars`", kept, defaults, "variables")
        return kept

    def words(self, schedule: Schedule) -> str:
        """Say what the run carries on from, and where the character must stand."""
        sequence, label = schedule.sequence, self.label
        when = datetime.fromtimestamp(self._summary.written).strftime("%Y-%m-%d %H:%M:%S")
        step = f"the label {quoted(label.name)}" if label else "--from"
        lines = [f"Carrying on from {step}, as {self._name} stood at {when}."]
        if sequence.vars:
            lines.append(f"Variables: {listed(sequence.vars | sequence.given)}")
        hold = next(iter(schedule.holds), None)
        is_anywhere = hold and label and schedule.sensed and not (label.position or any(hold.start))
        if hold and hold.run.stage.unit and not is_anywhere:
            stage = f" on {quoted(hold.run.stage.title)}" * (len(sequence.stages) > 1)
            lines.append(f"The character must stand at {show_point(hold.start)}{stage}.")
        return "\n".join(lines)
