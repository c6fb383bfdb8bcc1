"""These checks of a `screen` need more than the section itself: the frame's size, or the rest of the sequence."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from bot.errors import quoted
from bot.sequence.faults import Fault, Place
from bot.sequence.pictures import Pixels
from bot.sequence.reading import Reading
from bot.sequence.screen import (
    POSITION_NAMES,
    Area,
    ChangeValue,
    DigitsValue,
    MapPosition,
    PicturePosition,
    PictureValue,
    RoomPosition,
    Screen,
    Seen,
    Size,
)
from bot.sequence.stage import Stage

_SMALLEST_VIEW = 16


def check_screens(stages: list[Stage], variables: Collection[str], reading: Reading) -> None:
    """What a screen takes over from another is checked if it is sure to be the first's, or else during the run."""
    screens = [(stage, stage.screen) for stage in stages if stage.screen]
    first, later = stages[0].screen or Screen(), [stage.screen for stage in stages[1:] if stage.screen]
    sure = Screen(
        size=first.size if all(screen.size in (None, first.size) for screen in later) else None,
        values=first.values if all(screen.values is None for screen in later) else None,
    )
    taken = {name: "a value under `memory`" for stage in stages for name in stage.memory}
    taken |= dict.fromkeys(variables, "a variable")
    for stage, screen in screens:
        for fault in misfits(whole := screen.after(sure), whole.size):
            reading.fault(fault.place, fault.message)
        for name, place in _names(screen):
            if name in taken:
                reading.fault(
                    place, f"{quoted(name)} is both {taken[name]} and a value under `screen`. Rename or remove one."
                )
        position = screen.position
        if position and stage.unit and (position.scale[1] > 0) != (stage.origin == "top-left"):
            remedy = "Add `origin: top-left` to the stage" if position.scale[1] > 0 else "Remove `origin: top-left`"
            message = f"y on the screen runs against the stage's, so walks would go the wrong way. {remedy}."
            reading.warnings.append(Fault(_first_place(position), message, warning=True))


def _names(screen: Screen) -> Iterator[tuple[str, Place]]:
    for name, seen in (screen.values or {}).items():
        yield from ((name + suffix, seen.places["name"]) for suffix in seen.suffixes)
    if screen.position:
        yield from ((name, _first_place(screen.position)) for name in POSITION_NAMES)


def _first_place(seen: Seen) -> Place:
    return next(iter(seen.places.values()))


def misfits(screen: Screen, size: Size | None) -> list[Fault]:
    """List what does not fit in its area, or in a frame of this size."""
    everything = [*(screen.values or {}).values(), *([screen.position] if screen.position else [])]
    return [fault for seen in everything if (fault := _misfit(seen, size))]


def _misfit(seen: Seen, size: Size | None) -> Fault | None:
    word, area = _area_of(seen)
    if area and size and (area[0] + area[2] > size[0] or area[1] + area[3] > size[1]):
        what = f"the picture, which is {_shown(area[2:])}," if word == "at" else "the area"
        message = f"{what} reaches to [{area[0] + area[2]}, {area[1] + area[3]}], off the {_shown(size)} frame."
        return Fault(seen.places[word], f"{message} Areas are [x, y, width, height]. Move it, or check `size`.")
    if not (room := area[2:] if area else size):
        return None
    place, name = seen.places[word] if area else _first_place(seen), "the area" if area else "the frame"
    if isinstance(seen, MapPosition):
        if not _fits(room, seen.map.size):
            message = f"{name} is {_shown(room)}, which is larger than the {_shown(seen.map.size)} map."
            return Fault(place, f"{message} Give the part of the frame that scrolls as `in`.")
        if min(room) < _SMALLEST_VIEW:
            return Fault(place, f"{name} is too small to place on a map. Give {_SMALLEST_VIEW} pixels a side or more.")
    for needed in (needed for needed in _contents(seen) if not _fits(needed, room)):
        message = f"{name} is {_shown(room)}, too small for what it must hold, which is {_shown(needed)}."
        return Fault(place, f"{message} Enlarge it, or cut the picture from a frame that `look --save` wrote.")
    return None


def _area_of(seen: Seen) -> tuple[str, Area | None]:
    if isinstance(seen, PictureValue) and seen.at:
        return "at", (*seen.at, *seen.picture.size)
    return ("change", seen.change) if isinstance(seen, ChangeValue) else ("in", getattr(seen, "in_", None))


def _contents(seen: Seen) -> list[Size]:
    pictures: list[Pixels] = []
    if isinstance(seen, RoomPosition):
        return [seen.size]
    if isinstance(seen, PictureValue):
        pictures = [seen.picture]
    elif isinstance(seen, PicturePosition | DigitsValue):
        pictures = seen.picture if isinstance(seen, PicturePosition) else seen.digits
    return [picture.size for picture in pictures]


def _fits(inner: Size, outer: Size) -> bool:
    return inner[0] <= outer[0] and inner[1] <= outer[1]


def _shown(size: Size) -> str:
    return f"{size[0]}×{size[1]}"
