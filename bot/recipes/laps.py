"""Putting a recorded lap into the loop of the recipe `route`."""

from __future__ import annotations

import re
import textwrap

from bot.errors import UsageError
from bot.rewriting.outline import Outline
from bot.rewriting.splicing import extent, line_start
from bot.sequence.lines import with_lf

_NO_LAP = re.compile(r"^( *)- fail: No lap .*$", re.MULTILINE)
_CARRIED_OVER = "stage", "start"


def with_lap(recipe: str, recording: str) -> str:
    """Return the recipe's text with the recording's stage, start and steps. Both must lie in one folder."""
    root = Outline(recording := with_lf(recording)).root
    others = {key.text for key in root.parts[::2]} - {"version", "steps", *_CARRIED_OVER}
    if others or not (steps := root.get("steps")) or steps.in_brackets or not steps.parts:
        raise UsageError("that is not a recording as `waypad record` writes it. Record the lap again.")
    stages = [stage.text for part in (root, *steps.parts) if (stage := part.get("stage"))]
    if stages and stages[0] != stages[-1]:
        raise UsageError(
            "the lap ends in another scene than it began, so it cannot be repeated. Walk all the way back."
        )
    lap = textwrap.dedent(recording[extent(recording, steps.parts[0], steps.parts[0])[0] : steps.end].rstrip())
    if start := root.get("start"):  # a lap never ends exactly where it began
        lap += f"\n- {recording[start.start : start.end]}"
    entries = [(root.key(word), root.get(word)) for word in _CARRIED_OVER]
    head = "".join(recording[slice(*extent(recording, key, value))] + "\n" for key, value in entries if key and value)
    own_steps = Outline(recipe).root.key("steps")
    assert own_steps
    at = line_start(recipe, own_steps.start)
    return recipe[:at] + head + _NO_LAP.sub(lambda line: textwrap.indent(lap, line[1]), recipe[at:])
