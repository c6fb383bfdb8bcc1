"""Menus, read from their pixels."""

import pytest

from bot.recognition.menu import Menu
from bot.sequence.screen import Context
from bot.vision.images import Pyramid
from tests.ocr.areas import frame_of
from tests.simulated_menus import CURSORS, DrawnMenuGame, Layout

pytestmark = pytest.mark.slow
NAMES = ["Super Potion", "Bomb 30", "Bomb 20", "Potion", "Ram"]
SHAPES = {"list": {"window": (3, 3), "has_counts": True}, "row": {"columns": 5, "window": (1, 3)}}
SHAPES["grid"] = {"columns": 2, "wraps": True, "blinks": True}


@pytest.mark.parametrize(("index", "cursor"), list(enumerate(CURSORS)))
@pytest.mark.parametrize("is_through_a_card", [False, True])
def test_each_kind_of_cursor(tmp_path, index, cursor, is_through_a_card):
    layout = Layout(NAMES, cursor=cursor, **list(SHAPES.values())[(index + is_through_a_card) % 3])
    game = DrawnMenuGame(layout, seed=index, drops=0.15, doubles=0.15, is_through_a_card=is_through_a_card)
    assert (game.play(tmp_path, "{pick: Potion, menu: items, until: done > 0}"), game.chosen) == ("", ["Potion"])


@pytest.mark.parametrize("is_through_a_card", [False, True])
@pytest.mark.parametrize(
    ("name", "area", "row"), [("dink-menu", (190, 142, 260, 122), 1), ("flare-pause", (400, 36, 140, 74), 1)]
)
def test_real_menus_with_only_a_brighter_entry(name, area, row, is_through_a_card):
    frame = Pyramid(frame_of(name, is_through_a_card))
    assert Menu(places={}, in_=area).recogniser(Context(frame.area))(frame, 0).extras.get("_row") == row
