"""An answer as bytes. Spelling and parsing a long plan's numbers as JSON takes a third of a drag's time."""

from __future__ import annotations

import itertools
import json
import math
import struct
from typing import Any

from pydantic_core import PydanticSerializationError, to_json


def as_json(data: object) -> bytes:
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
        if plan := answer.get("view", {}).get("plan"):
            last, self._steps = self._steps, plan["steps"]
            numbers += [math.nan if (at_ms := step.pop("at_ms")) is None else at_ms for step in self._steps]
            numbers += itertools.chain.from_iterable(plan.pop("holds"))
            pairs = zip(self._steps, itertools.chain(last, itertools.repeat(None)), strict=False)
            plan["steps"] = [None if step == old else step for step, old in pairs]
        return struct.Struct(f"<{len(numbers) + 1}d").pack(len(numbers), *numbers) + as_json([status, answer])
