"""`record` with a sensor that sees and no stage: one walk in a made-up game, and then a run of what it wrote."""

import math
import re

import numpy as np
import pytest

import bot
from bot.capture.frames import Frame, Source
from bot.sensors.seeing import SeeingSensor
from tests.helpers import NTSC_FRAME_MS
from tests.mapping.worlds import World
from tests.recording.person import Person
from tests.simulated_game import Game, TileGame

pytestmark = pytest.mark.slow

TILE = 16


class Drawn(Source):
    """Shows a game 30 times a second. A cell is a tile, and x = 24 is a door to a room that does not scroll."""

    def __init__(self, game, *, camera="rigid", squash=1):
        self.game, self._squash, self.is_inside, self._dark_until = game, squash, False, 0
        self._worlds = World(1, tiles=(40, 28), people=3, camera=camera), World(2, tiles=(20, 15), people=0)
        self.sensor, self._frame = SeeingSensor(self, lambda: game.clock.elapsed / 1000), None
        self.taps, self._was_down = [], False
        game.each_frame = self._rules

    def _rules(self, game):
        if "cross" in game.state.buttons and not self._was_down:
            self.taps.append((self.is_inside, game.position))
        self._was_down = "cross" in game.state.buttons
        if not self.is_inside and game.position[0] >= 24:
            self.is_inside, self._dark_until = True, len(game.path) + 30
        if len(game.path) < self._dark_until:
            game.position, game._tile, game._way, game._done = (4, -6), 4 - 6j, 0j, 0

    def newest(self):
        self.game.run()
        if not self._frame or self._frame.number != (number := int(self.game.clock.elapsed / NTSC_FRAME_MS) // 2):
            x, y = self.game.position
            pixels = self._worlds[self.is_inside].frame((x * TILE + 8, -y * TILE * self._squash + 4))
            self._frame = Frame(pixels * (len(self.game.path) >= self._dark_until), 0, number if self._frame else -1)
        return self._frame

    def record(self, folder, script):
        bot.pad("game")(lambda: self.game)
        bot.sensor("game")(lambda: self.sensor)
        person = Person([("", 500), *script, ("", 800)], self.game.clock)
        outcome = person.record(folder / "route.yaml", "--pad", "game", "--sensor", "game", "--countdown", "0")
        assert outcome.status == 0, outcome.err
        return outcome.err

    def play(self, folder):
        self.game.play(bot.load(folder / "route.yaml"), sensors=[self.sensor], latency_ms=None)


def setting(folder, name, stage="route-1.yaml"):
    return re.search(rf"^ *{name}: (.*)", (folder / stage).read_text(), re.M)[1]


def figures(text):
    return [float(each) for each in re.findall(r"[\d.]+", text)]


def is_like(again, first, cells):
    pairs = zip([*again.taps, (True, again.game.position)], [*first.taps, (True, first.game.position)], strict=True)
    return again.is_inside and all(a[0] == b[0] and math.dist(a[1], b[1]) <= cells for a, b in pairs)


@pytest.mark.long
def test_an_isometric_game_with_a_view_that_eases(tmp_path, own_plugins):
    first = Drawn(Game((12, -16), speed=0.6, lag=3), camera="easing", squash=0.5)
    script = [("down", 1300), ("down right", 1200), ("", 500), ("cross", 80), ("", 400), ("right", 1700), ("", 900)]
    said = first.record(tmp_path, [*script, ("down right", 1300), ("right", 700)])
    assert "arning" not in said and "Mend" not in said, said
    assert figures(setting(tmp_path, "unit")) == pytest.approx([100 / 0.6 / TILE, 200 / 0.6 / TILE], rel=0.05)
    assert float(setting(tmp_path, "diagonal")) == pytest.approx(2**0.5, rel=0.05)
    assert figures(setting(tmp_path, "latency"))[0] == pytest.approx(4 * NTSC_FRAME_MS, abs=25)
    again = Drawn(Game((10, -19), speed=0.55, lag=3, drops=0.02), camera="easing", squash=0.5)
    again.play(tmp_path)
    assert (len(first.taps), is_like(again, first, 0.8)) == (1, True), (again.taps, again.game.position)


@pytest.mark.long
def test_a_game_that_moves_by_tiles(tmp_path, own_plugins):
    first = Drawn(TileGame((12, -9), frames=14, shows="smoothly"))
    script = [("down", 1000), ("right", 790), ("", 600), ("cross", 80), ("", 400), ("down", 550), ("right", 2400)]
    said = first.record(tmp_path, [*script, ("", 900), ("down", 800), ("right", 1000)])
    assert "arning" not in said and "Mend" not in said, said
    assert [setting(tmp_path, "tiles", f"route-{n}.yaml") for n in (1, 2)] == ["true"] * 2
    assert (setting(tmp_path, "scale"), figures(setting(tmp_path, "unit"))) == (
        "0.0625",
        pytest.approx([233, 233], rel=0.05),
    )
    again = Drawn(TileGame((14, -7), frames=14, shows="smoothly", drops=0.02))
    again.play(tmp_path)
    assert (len(first.taps), is_like(again, first, 0)) == (1, True), (again.taps, again.game.position)


def test_in_a_room_the_character_is_the_one_that_is_steered(tmp_path, own_plugins):
    first = Drawn(Game((4, -6), speed=0.6))
    first.is_inside, first._worlds = True, (None, World(3, tiles=(20, 15), people=4))
    first.record(tmp_path, [("right", 900), ("down right", 900), ("up", 700)])
    points = [
        figures(line) for line in (tmp_path / "route.yaml").read_text().splitlines() if re.match(r"start|  - .to", line)
    ]
    assert np.subtract(points[-1][:2], points[0]) / (TILE, -TILE) == pytest.approx(
        np.subtract(first.game.position, (4, -6)), abs=0.2
    )


def test_a_walk_that_cannot_be_mapped_stays_as_presses(tmp_path, own_plugins):
    first = Drawn(Game((12, -16), speed=0))
    assert "walking stays as presses" in first.record(tmp_path, [("right", 900)])
    assert ([path.name for path in tmp_path.iterdir()], "right" in (tmp_path / "route.yaml").read_text()) == (
        ["route.yaml"],
        True,
    )
