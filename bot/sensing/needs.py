"""Refuses, before any press, a sequence that needs what its sensors cannot give."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from bot.errors import SensorError, quoted, suggest
from bot.sensing.adapter import SensorAdapter
from bot.sensing.group import Sensors
from bot.sequence.faults import Fault, SequenceError
from bot.sequence.memory import Variable
from bot.sequence.model import Sequence
from bot.sequence.names import dashed_fault

_NO_EMULATOR = "no sensor of this run can {} a state. Use --sensor pine or --sensor retroarch."
_NO_SAVING = "`save` would replace the state in its slot. If that is what you want, run with --overwrite-states."


def emulator_for(word: str, sensors: Sensors, *, may_save: bool) -> SensorAdapter:
    """Return the sensor that is to carry out a `load` or a `save`, or raise SensorError."""
    if not (emulator := next((sensor for sensor in sensors if word in sensor.orders), None)):
        raise SensorError(_NO_EMULATOR.format(word))
    if word == "save" and not may_save:
        raise SensorError(_NO_SAVING)
    return emulator


def check_orders(sequence: Sequence, sensors: Sensors, *, may_save: bool) -> None:
    """Refuse a `load` or a `save` that could not be carried out, and tell the emulator's sensor of the others."""
    emulators: dict[SensorAdapter, None] = {}
    for word, ((place, _), *_) in sequence.state_needs.items():
        try:
            emulators[emulator_for(word, sensors, may_save=may_save)] = None
        except SensorError as error:
            raise SequenceError([Fault(place, str(error))]) from None
    for emulator in emulators:
        emulator.use_slots({slot for uses in sequence.state_needs.values() for _, slot in uses if slot is not None})


def check_names(sequence: Sequence, sensors: Sensors, given: Collection[str], memory: Mapping[str, Variable]) -> None:
    """Refuse a value that is neither among those `given` from this `memory`, nor on another stage."""
    known = [str(name) for name in given]
    elsewhere = {name for stage in sequence.stages if stage.memory is not memory for name in stage.memory}
    if any(sensor.takes_a_screen for sensor in sensors):
        elsewhere |= {name for stage in sequence.stages if stage.screen for name in stage.screen.names}
    faults = [
        Fault(place, f"the sensor gives no value {quoted(name)}. {suggest(name, known, 'values')}")
        for name, place in sequence.sensed.items()
        if name not in given and name not in elsewhere and name not in sequence.derived
    ]
    faults = [dashed_fault(name, place) for name, place in sequence.dashed.items() if name in given] or faults
    for name in sequence.vars.keys() & given:
        raise SensorError(f"{quoted(name)} is both a variable and a value of the sensor. Rename the variable.")
    for name in sequence.derived.keys() & sequence.sensed.keys() & set(given):
        raise SensorError(f"{quoted(name)} is both a value of the sensor and the screen that shows. Rename the value.")
    if faults:
        raise SequenceError(faults)
