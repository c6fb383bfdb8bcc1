"""Recipes are ready sequences for common jobs. Each is a YAML file here, and lacks only what it must see."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, NamedTuple


class Sight(NamedTuple):
    """A screen value that a recipe goes by, and that the person points at."""

    name: str
    kind: Literal["picture", "colour"]
    title: str
    ask: str


class Recipe(NamedTuple):
    name: str
    title: str
    summary: str
    sights: tuple[Sight, ...] = ()
    """A recipe with none asks for a recorded lap instead."""

    def text(self) -> str:
        return Path(__file__).with_name(f"{self.name}.yaml").read_text("utf-8")


_BATTLE = Sight(
    "battle",
    "picture",
    "The sign of a battle",
    "Start a battle. Drag a box round something small and still that shows throughout every battle and nowhere else, "
    "such as a word of its menu.",
)
_ENCOUNTER = Sight(
    "encounter",
    "picture",
    "The sign of the encounter",
    "Play up to the encounter. Drag a box round something that shows there whether it is rare or not, such as a name.",
)
_USUAL = Sight(
    "usual",
    "picture",
    "The usual look",
    "At a usual encounter, drag a box round a still part that a rare one has in another shape or colour.",
)
_FLASH = Sight(
    "flash",
    "colour",
    "The flash",
    "Let a flash happen, and slide back to it. Drag a box inside the part that flashes, where it has one colour.",
)
_CUE = Sight(
    "cue",
    "picture",
    "The sign of a round",
    "Start a round. Drag a box round something still that appears as it begins, and stays until it ends.",
)
RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("fight", "Pace and fight", "Walk to and fro, and fight every battle that starts.", (_BATTLE,)),
        Recipe(
            "hunt",
            "Reset until something rare shows",
            "Reset again and again, and stop when the encounter looks different.",
            (_ENCOUNTER, _USUAL),
        ),
        Recipe("flash", "React to a flash", "Tap a button each time that something flashes.", (_FLASH,)),
        Recipe("rhythm", "Keep a rhythm", "Tap on every beat, from a round's start to its end.", (_CUE,)),
        Recipe("route", "Repeat a recorded route", "Play a lap yourself once, and have it repeated."),
    )
}
