"""The stage: how the character moves, written in the sequence or in a file of its own."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Literal

from bot.errors import UsageError, quoted
from bot.geometry import Point
from bot.geometry.legs import SQRT2
from bot.geometry.shapes import Grid
from bot.sequence import limits, values
from bot.sequence.bodies import BodySpec, read_bodies
from bot.sequence.faults import Misread, Place, Source
from bot.sequence.game_screens import GameScreen, Move, read_move, read_screens
from bot.sequence.memory import Variable, read_memory
from bot.sequence.nodes import Node, Text, is_empty, parse, place_of, show
from bot.sequence.parser import Parser, accepts, key, reads_dollars
from bot.sequence.paths import local_path
from bot.sequence.quantities import Duration, parse_duration, parse_number
from bot.sequence.routines import Routine, read_routine
from bot.sequence.screen import Screen, read_screen
from bot.sequence.source import read_named
from bot.sequence.spelling import Names, fold
from bot.sequence.steps import Step
from bot.sequence.trails import read_trails
from bot.sequence.walls import Wall, read_walls

FORMAT_VERSION = 1
PATIENCE, TIMEOUT, FROZEN = map(parse_duration, ("3s", "10min", "30s"))
WALKS: dict[str, str] = {}
"""The words that `walk` takes. Each motion model adds its own."""
RATES = {"ntsc": Fraction(60000, 1001), "pal": Fraction(50)}


def version(node: Node, parser: Parser) -> int:
    if values.number(node, parser) != FORMAT_VERSION:
        raise Misread(node, f"this Waypad reads format version {FORMAT_VERSION}, not {show(node)}. Upgrade Waypad.")
    return FORMAT_VERSION


def unit(node: Node, parser: Parser) -> tuple[Duration, Duration]:
    parts = [node, node] if isinstance(node, Text) else values.axes(node, parser)
    x, y = (values.nonzero_duration(part, parser) for part in parts)
    return x, y


def size(node: Node, parser: Parser) -> Point:
    width, height = (values.Between(0, limits.NUMBER)(part, parser) for part in values.axes(node, parser))
    return width, height


def frequency(node: Node, suffixes: str, what: str) -> Fraction:
    value = parse_number(re.sub(rf" ?({suffixes})$", "", fold(values.text_of(node, what))))
    if not 1 <= value <= 1000:
        raise Misread(node, f"{show(node)} is out of range. Write {what}, from 1 to 1000.")
    return value


def rate(node: Node, parser: Parser) -> Fraction:
    if isinstance(node, Text) and fold(node.text)[:1].isalpha():
        return values.OneOf(RATES)(node, parser)
    return frequency(node, "fps|hz", "the frames in a second")


def diagonal(node: Node, parser: Parser) -> float | Literal["none"]:
    if values.is_word(node, "√2", "sqrt(2)"):
        return SQRT2
    if isinstance(node, Text) and fold(node.text)[:1].isalpha():
        options: dict[str, float | Literal["none"]] = {"sqrt2": SQRT2, "none": "none"}
        return values.OneOf(options)(node, parser)
    return values.Between(1, 2)(node, parser)


@accepts(values.number, "auto", values.name)
def camera(node: Node, parser: Parser) -> float | str:
    text = values.text_of(node, "an angle in degrees, the name of a sensor's value, or auto")
    if not re.match(r"[-+ー.\d]", fold(text)):
        is_auto = values.is_word(node, "auto")
        for name in ("x", "y") if is_auto else (text,):
            parser.mention_value(name, place_of(node))
        return "auto" if is_auto else text
    try:
        return float(parse_number(re.sub(r" ?(°|deg|degrees|度)$", "", fold(text))) % 360)
    except ValueError:
        raise Misread(node, f"{show(node)} is not an angle. Write degrees anticlockwise, such as 90.") from None


@dataclass(kw_only=True, eq=False)
class Definitions:
    """What both a sequence file and a stage file may hold."""

    version: int = key(version, "The version of the file format.", FORMAT_VERSION)
    name: str = key(values.name, "A title for people.", "")
    places: Names[Point] = key(values.Named[Point](values.point, "places", (0, 0)), "Named points.", factory=Names)
    routines: Names[Routine] = key(
        values.Named(read_routine, "routines", Routine(steps=[])),
        "Named lists of steps, which `do` runs.",
        factory=Names,
    )
    bodies: Names[BodySpec] = key(read_bodies, "Named spheres and shapes that hooks react to.", factory=Names)
    screens: Names[GameScreen] = key(
        read_screens, "The game's screens, for `reach`. The first that is met is the one showing.", factory=Names
    )
    lost: Move | None = key(read_move, "Steps that `reach` tries a few times when no screen is met.", None)


@dataclass(kw_only=True, eq=False)
class Stage(Definitions):
    where: Place | None = None
    whole: bool = True
    """False if a fault kept a part from being read."""
    unit: tuple[Duration, Duration] | None = key(unit, "The time to cross one cell, or {x: ..., y: ...}.", None)
    size: Point | None = key(size, "[width, height] in cells. Waypoints run from 0 to these.", None)
    rate: Fraction | None = key(rate, "ntsc, pal or frames a second. With it, every hold is whole frames.", None)
    diagonal: float | Literal["none"] = key(
        diagonal, "How much slower each axis is on a diagonal: sqrt2, or 1 to 2. `none` walks x, then y.", SQRT2
    )
    origin: str = key(values.words("bottom-left", "top-left"), "The corner where [0, 0] lies.", "bottom-left")
    walk: str = key(values.OneOf(WALKS), "What moves the character.", "dpad")
    tiles: bool = key(values.flag, "Whether the game moves in whole cells, and finishes a step once begun.", False)
    windup: Duration | None = key(values.duration, "A press moves nothing for this long.", None)
    coast: Duration | None = key(values.duration, "Once let go, the character slides as far as it walks in this.", None)
    deadzone: float = key(values.Between(0, 0.65), "The game ignores an axis of the stick below this tilt.", 0.0)
    camera: float | str = key(camera, "Degrees anticlockwise, the name of a sensor's value, or auto.", 0.0)
    radius: float = key(values.Between(0, limits.NUMBER), "The character's radius, in cells.", 0.0)
    memory: dict[str, Variable] = key(
        read_memory, "Values for a sensor to read. x and y are the position.", factory=dict
    )
    screen: Screen | None = key(read_screen, "Values for a sensor to see in the game's picture.", None)
    latency: Duration | None = key(values.duration, "From a press until a sensor shows it. The default is 2f.", None)
    patience: Duration = key(
        values.nonzero_duration, "How long a value that is needed may stay unknown. The default is 3s.", PATIENCE
    )
    timeout: values.Limit = key(
        values.time_limit, "A wait with no `timeout` of its own fails after this. The default is 10min.", TIMEOUT
    )
    frozen: values.Limit = key(
        values.time_limit,
        "The run fails if presses change nothing on the screen for this long. The default is 30s.",
        FROZEN,
    )
    walls: list[Wall] = key(read_walls, "Boxes, lines, polygons and maps that every walk goes round.", factory=list)
    trails: list[tuple[Point, ...]] = key(
        read_trails, "Lines of points over ground that is known to be free. A guided walk keeps to them.", factory=list
    )

    @property
    def title(self) -> str:
        return self.name or (self.where.source.path.name if self.where else "the stage")

    def latency_ms(self, tempo: Fraction | None = None) -> float:
        return float(2000 / (self.rate or 60) if self.latency is None else self.latency.in_ms(self.rate, tempo))

    @cached_property
    def grids(self) -> list[Grid]:
        return [grid for wall in self.walls if (grid := wall.grid(self.origin))]

    @property
    def learns_camera(self) -> bool:
        return self.camera == "auto"

    @property
    def camera_value(self) -> str | None:
        """The name of the sensor's value that gives the camera's angle."""
        return self.camera if isinstance(self.camera, str) and not self.learns_camera else None

    @property
    def value_names(self) -> list[str]:
        """A sensor gives these, from `memory` and from `screen`."""
        return [*self.memory, *(self.screen.names if self.screen else ())]


def stage_entered_by(step: Step) -> Stage | None:
    """Return the stage that a step brings in."""
    return stage if isinstance(stage := getattr(step, "stage", None), Stage) else None


@reads_dollars()
def read_stage(node: Node, parser: Parser) -> Stage:
    if isinstance(node, Text) and not is_empty(node):
        return _read_file(node, parser)
    return _read_mapping(node, parser)


def _read_mapping(node: Node, parser: Parser) -> Stage:
    entries = parser.entries(node, "the stage's settings")
    fields, whole = parser.fields(Stage, entries, node)
    if fields.get("tiles") and fields.get("camera", 0) not in (0, 90, 180, 270):
        parser.fault(entries["camera"][1], "with `tiles`, the camera must look along an axis. Write 0, 90, 180 or 270.")
        del fields["camera"]
    stage = Stage(where=place_of(node), whole=whole, **fields)
    parser.stages.append(stage)
    return stage


def stage_path(node: Node) -> Path:
    return local_path(node, "the path of a stage file", "Copy the stage file next to the sequence.")


def _read_file(node: Text, parser: Parser) -> Stage:
    path = stage_path(node)
    real = Path(os.path.realpath(path))
    if real in parser.stage_files:
        stage: Stage | None = parser.stage_files[real]
        if stage is None:
            raise Misread(node, f"{quoted(node.text)} leads back to this file. Move this step to the sequence.")
        return stage
    if len(parser.stage_files) > limits.STAGE_FILES or list(parser.stage_files.values()).count(None) > 8:
        raise Misread(node, f"too many stage files. The limit is {limits.STAGE_FILES}, and 8 inside one another.")
    parser.paths.append(path)
    try:
        source = Source(path, parser.drafts[real]) if real in parser.drafts else read_named(path, node.source)
        source.wide_space = node.source.wide_space
        parser.sources.append(source)
    except UsageError as error:
        raise Misread(node, str(error)) from None
    stage = Stage(whole=False)
    parser.stage_files[real] = None
    try:
        stage = _read_mapping(parse(source), parser)
    finally:
        parser.stage_files[real] = stage
    return stage
