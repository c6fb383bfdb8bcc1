"""A step in a few words."""

from __future__ import annotations

from bot.errors import printable
from bot.gamepad import PadState
from bot.geometry import show_point
from bot.sequence import steps


def describe_step(step: steps.Step) -> str:
    match step:
        case steps.To():
            text = f"to {step.to if isinstance(step.to, str) else show_point(step.to)}"
        case steps.Move(move=offset):
            text = f"move {show_point(offset)}"
        case steps.Tap():
            text = f"tap {PadState(step.tap)}" + (f" x{step.times}" if step.times > 1 else "")
        case steps.HoldDown():
            text = f"hold {PadState(step.hold)}"
        case steps.Tilt():
            text = "stick"
        case steps.Wait():
            text = f"wait {step.wait}"
        case steps.Press():
            text = f"press {PadState(step.press)}"
        case steps.Release():
            text = f"release {'all' if step.release == 'all' else PadState(step.release)}"
        case steps.Warp(warp=target):
            text = f"warp {target if isinstance(target, str) else show_point(target)}"
        case steps.Repeat():
            text = "repeat forever" if step.repeat == steps.FOREVER else f"repeat {step.repeat:,}"
        case steps.Call():
            text = f"do {step.do}"
        case steps.Sync():
            text = f"sync {step.sync}"
        case steps.Restore():
            text = f"restore {'all' if step.restore == 'all' else ', '.join(step.restore)}"
        case _:
            text = ""
    if step.at is not None:
        text = f"at {step.at} {text}".rstrip()
    return printable(f"{step.label}: {text}" if step.label else text)
