"""`load` and `save` ask the sensor's emulator for one of its save states."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from bot.planner.records import Action, Look, Order, Purpose, Request, StepRun
from bot.planner.task import Task
from bot.sequence import values
from bot.sequence.faults import Misread
from bot.sequence.nodes import Node, show
from bot.sequence.quantities import Duration
from bot.sequence.reading import Reading, accepts, key
from bot.sequence.steps import Step, step_kind

_LAST_SLOT = 255


@accepts(values.count)
def _slot(node: Node, reading: Reading) -> int:
    if (slot := values.count(node, reading)) > _LAST_SLOT:
        raise Misread(node, f"{show(node)} is no slot. Write a number from 0 to {_LAST_SLOT}.")
    return slot


@dataclass(slots=True, kw_only=True, eq=False)
class StateStep(Step):
    assume: Duration | None = key(values.duration, "The time that a plan takes this to last.", None)

    def note(self, reading: Reading) -> None:
        reading.needs.setdefault(self.word, []).append((self.where, getattr(self, self.word)))

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        slot, readings = getattr(self, self.word), task.readings
        task.story.tell(run, f"slot {slot}")
        task.checks.time_passed()
        if not readings.live:
            if self.word not in task.sequence.needs:  # a plug-in's hook made this step, so no run could refuse it
                task.faults.warn(self.where, "state", f"with no sensor, a hook's `{self.word}` does nothing.")
            yield Action(run, task.wait_length(self.assume) if self.assume else 0, Purpose.WAIT)
            return
        number = readings.number_an_order()
        yield Look(urgent=True, order=Order(self.word, slot))
        while readings.orders_done < number:
            (tick := task.tick(run)).asks_hooks = False  # they would go by values from before
            yield tick
            yield from task.look()

    def words(self) -> str:
        return f"{self.word} {getattr(self, self.word)}"


@step_kind("load")
class Load(StateStep):
    load: int = key(_slot, "Have the sensor's emulator load the state in this slot.")

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        yield from StateStep.perform(self, task, run)
        if task.readings.position_names:
            task.actor.jump(task.readings.position or task.actor.position)
            task.actor.start_where_seen()


@step_kind("save")
class Save(StateStep):
    save: int = key(_slot, "Have the sensor's emulator save a state in this slot. `run` needs --overwrite-states.")
