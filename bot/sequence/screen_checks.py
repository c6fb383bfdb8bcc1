"""The checks of a `screen` that need more than the section itself: the frame's size, or the rest of the sequence."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from bot.errors import quoted
from bot.sequence.faults import Fault, Place
from bot.sequence.parser import Parser
from bot.sequence.screen import POSITION_NAMES, Screen, Size, Target, shown
from bot.sequence.stage import Stage


def check_screens(stages: list[Stage], variables: Collection[str], parser: Parser) -> None:
    """What a screen takes over from another is checked if it is sure to be the first's, or else during the run."""
    screens = [(stage, stage.screen) for stage in stages if stage.screen]
    first, later = stages[0].screen or Screen(), [stage.screen for stage in stages[1:] if stage.screen]
    sure = Screen(
        size=first.size if all(screen.size in (None, first.size) for screen in later) else None,
        values=first.values if all(screen.values is None for screen in later) else None,
        menus=first.menus if all(screen.menus is None for screen in later) else None,
    )
    taken = {name: "a value under `memory`" for stage in stages for name in stage.memory}
    taken |= dict.fromkeys(variables, "a variable")
    for stage, screen in screens:
        for fault in misfits(whole := screen.after(sure), whole.size):
            parser.fault(fault.place, fault.message)
        for name, place in _names(screen):
            if name in taken:
                parser.fault(
                    place, f"{quoted(name)} is both {taken[name]} and a value under `screen`. Rename or remove one."
                )
        position = screen.position
        if position and stage.unit and (position.scale[1] > 0) != (stage.origin == "top-left"):
            remedy = "Add `origin: top-left` to the stage" if position.scale[1] > 0 else "Remove `origin: top-left`"
            message = f"y on the screen runs against the stage's, so walks would go the wrong way. {remedy}."
            parser.warnings.append(Fault(_first_place(position), message, warning=True))


def _names(screen: Screen) -> Iterator[tuple[str, Place]]:
    for name, value in screen.all_values.items():
        yield from ((name + suffix, value.places["name"]) for suffix in value.suffixes)
    if screen.position:
        yield from ((name, _first_place(screen.position)) for name in POSITION_NAMES)


def _first_place(target: Target) -> Place:
    return next(iter(target.places.values()))


def misfits(screen: Screen, size: Size | None) -> list[Fault]:
    """List what does not fit in its area, or in a frame of this size."""
    return [fault for target in screen.targets.values() if (fault := _misfit(target, size))]


def _misfit(target: Target, size: Size | None) -> Fault | None:
    word, area = target.region()
    if area and size and (area[0] + area[2] > size[0] or area[1] + area[3] > size[1]):
        what = f"the picture, which is {shown(area[2:])}," if word == "at" else "the area"
        message = f"{what} reaches to [{area[0] + area[2]}, {area[1] + area[3]}], off the {shown(size)} frame."
        return Fault(target.places[word], f"{message} Areas are [x, y, width, height]. Move it, or check `size`.")
    if not (room := area[2:] if area else size) or not (problem := target.misfit(room)):
        return None
    return (
        Fault(target.places[word], f"the area {problem}")
        if area
        else Fault(_first_place(target), f"the frame {problem}")
    )
