"""An answer as bytes: as JSON over HTTP, and packed on a socket, since a long plan's numbers are slow as JSON."""

from __future__ import annotations

import itertools
import json
import math
import struct
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from bot.editor.planview import HOLD_NUMBERS


def _plan_in(answer: Any) -> Any:
    return answer.get("view", answer).get("plan") if isinstance(answer, dict) else None


def as_json(answer: object) -> bytes:
    """Each step has its `at_ms`, and each hold is an array. Uses the answer up."""
    if plan := _plan_in(answer):
        plan["steps"] = [step | {"at_ms": ms} for step, ms in zip(plan["steps"], plan.pop("step_starts"), strict=True)]
        plan["holds"] = [plan["holds"][at : at + HOLD_NUMBERS] for at in range(0, len(plan["holds"]), HOLD_NUMBERS)]
    return _json(answer)


def _json(data: object) -> bytes:
    try:
        return to_json(data)  # several times quicker than `json` on a plan's floats
    except PydanticSerializationError:  # a lone surrogate, as in a file name that is not UTF-8
        return json.dumps(data).encode()


class Packer:
    """Packs the answers on one socket, for `unpacker` in packing.js.

    The bytes are little-endian doubles, the first of which counts the others, and then `[status, answer]` as JSON.
    The doubles are each step's `at_ms` (NaN for null) and then the holds. A step that is otherwise as it was in the
    last plan is sent as null.
    """

    def __init__(self) -> None:
        self._steps: list[dict[str, Any]] = []

    def pack(self, status: int, answer: Any) -> bytes:
        """Uses the answer up."""
        numbers: list[float] = []
        if plan := _plan_in(answer):
            last, self._steps = self._steps, plan["steps"]
            numbers = [math.nan if ms is None else ms for ms in plan.pop("step_starts")] + plan.pop("holds")
            pairs = zip(self._steps, itertools.chain(last, itertools.repeat(None)), strict=False)
            plan["steps"] = [None if step == old else step for step, old in pairs]
        return struct.Struct(f"<{len(numbers) + 1}d").pack(len(numbers), *numbers) + _json([status, answer])
