"""Putting a recorded sequence's steps into the page's text."""

from __future__ import annotations

import math

import yaml

from bot.editor.stages import StageChanges
from bot.rewriting.outline import Outline, Part
from bot.rewriting.splicing import add_to, insert_after, set_entry, spliced, with_entry
from bot.sequence.model import Sequence

_USUAL_RATE = "60"


def add_recording(
    changes: StageChanges, sequence: Sequence, recorded: str, after: str | None, *, has_maps: bool
) -> None:
    """Add the steps after the one with that id. A route on new maps goes at the end, since it leaves the stage."""
    root, own = Outline(recorded).root, Outline(changes.text).root
    if not (sequence.steps or own.get("stage") or len(own.parts) > 2 or "#" in changes.text):
        changes.text = recorded
        return
    stage, start = (part and _one_line(recorded, part) for part in (root.get("stage"), root.get("start")))
    steps = [_one_line(recorded, part) for part in (root.get("steps") or root).parts]
    stage = stage if has_maps and start else None  # no map could be made of some walks
    has_begun = bool(sequence.start[1]) or any(step.point for step in sequence.all_steps())
    entries = {}
    if stage and (own.get("stage") or has_begun):
        steps.insert(0, f"{{warp: {start}, stage: {stage}}}")
    elif start and has_begun:
        steps.insert(0, start)
    else:
        entries = {"stage": stage, "start": start}
    changes.text = _with_steps(changes.text, steps, None if stage else after)
    for key, value in entries.items():
        changes.text = with_entry(changes.text, [key], value) if value else changes.text
    if stage and not (entries or sequence.stage.rate):  # a run has the first stage's rate
        changes.change(sequence.stage, lambda text, mapping: set_entry(text, mapping, ["rate"], _USUAL_RATE))


def _one_line(text: str, part: Part) -> str:
    written = text[part.start : part.end]
    if "\n" not in written:
        return written
    indent = " " * (part.start - text.rfind("\n", 0, part.start) - 1)
    return yaml.safe_dump(
        yaml.safe_load(indent + written), default_flow_style=True, sort_keys=False, width=math.inf
    ).strip()


def _with_steps(text: str, steps: list[str], after: str | None) -> str:
    outline = Outline(text)
    previous = outline.items.get(outline.offset(*map(int, after.split(":")))) if after else None
    listed = previous.parent if previous else outline.root.get("steps")
    if not (previous := previous or (listed.parts[-1] if listed and listed.parts else None)):
        first, *steps = steps
        text = spliced(text, add_to(text, outline.root, "steps", first, is_item=True))
        return _with_steps(text, steps, None) if steps else text
    return spliced(text, insert_after(text, previous, (", " if listed and listed.in_brackets else "\n").join(steps)))
