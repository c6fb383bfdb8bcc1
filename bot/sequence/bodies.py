"""Bodies: the spheres on a stage that hooks react to."""

from __future__ import annotations

from dataclasses import dataclass

from bot.geometry import Point
from bot.sequence import limits, values
from bot.sequence.faults import Misread
from bot.sequence.nodes import Items, Node, Pairs, show
from bot.sequence.reading import Reading, key

Spot = tuple[float, float, float]


def spot(node: Node, reading: Reading) -> Spot:
    x, y, z, *_ = *(values.number(part, reading) for part in values.axes(node, reading, "xyz")), 0.0
    return x, y, z


def patrol(node: Node, reading: Reading) -> list[Point]:
    points = [values.point(item, reading) for item in node.items] if isinstance(node, Items) else []
    if len(set(points)) < 2:
        raise Misread(node, f"a patrol needs two different points, as in [[2, 2], [2, 12]], but found {show(node)}.")
    return points


@dataclass(frozen=True, slots=True, kw_only=True)
class BodySpec:
    at: Spot | None = key(spot, "Where it stands: [x, y] or [x, y, z]. The character's z is 0.", None)
    patrol: list[Point] | None = key(patrol, "Points that it walks through, and back to the first, for ever.", None)
    speed: float = key(values.between(0.001, 1000), "A patrol's speed, as a share of the character's.", 1.0)
    radius: float = key(values.between(0, limits.NUMBER), "Give its radius in cells, such as `radius: 0.5`.")


def _body(node: Node, reading: Reading) -> BodySpec:
    body = reading.record(BodySpec, node, "`at` and `radius`")
    if (body.at is None) == (body.patrol is None):
        raise Misread(node, "a body needs either `at` or `patrol`, and not both.")
    if body.patrol:
        reading.patrols.append(node)
    elif "speed" in reading.entries(node, "a body"):
        raise Misread(node, "`speed` does nothing for a body that stands still. Remove it, or give a `patrol`.")
    return body


def read_bodies(node: Node, reading: Reading) -> dict[str, BodySpec]:
    if isinstance(node, Pairs) and len(node.items) > 2 * limits.BODIES:
        raise Misread(node, f"there are more bodies than the limit of {limits.BODIES:,}. Join neighbours into one.")
    return values.named(_body, "bodies", BodySpec(at=(limits.NUMBER, 0, 0), radius=0))(node, reading)
