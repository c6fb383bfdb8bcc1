"""A pad whose presses cannot reach the game holds the run up, and no press is lost to that."""

import pytest

from bot.devices import HeldUpError
from tests.helpers import NEUTRAL, RecordingPad, play, write


class Distracted(RecordingPad):
    """The game is away for a second. The pad learns of that at once, or else only when it tries to press."""

    def __init__(self, from_ms, *, notices):
        super().__init__()
        self._from_ms, self._knows = from_ms, notices

    def held_up(self):
        is_away = self._from_ms <= self.clock.elapsed < self._from_ms + 1000
        return "Click on the game." if is_away and self._knows else None

    def send(self, state):
        knew, self._knows = self._knows, True
        if state == NEUTRAL or not self.held_up():
            self._knows = knew
            return super().send(state)
        raise HeldUpError("Click on the game.")


@pytest.mark.parametrize("notices", [True, False])
@pytest.mark.parametrize("from_ms", range(0, 290, 17))
def test_each_tap_is_made_once_and_whole_whenever_the_game_goes_away(tmp_path, from_ms, notices):
    pad = Distracted(from_ms, notices=notices)
    report = play(write(tmp_path, "steps: [{tap: cross, times: 2}, {tap: circle, times: 2}]"), pad, max_late_ms=5)
    taps = [(buttons, round(ms)) for buttons, ms in zip(pad.buttons, pad.lengths, strict=False) if buttons]
    assert taps == [("cross", 50)] * 2 + [("circle", 50)] * 2
    assert pad.clock.elapsed > 1200
    assert not report.stalls


def test_a_walk_is_let_go_and_then_walks_the_rest(tmp_path):
    pad = Distracted(300, notices=True)
    play(write(tmp_path, "stage: {unit: 100ms}\nsteps: [[8, 0]]"), pad)
    assert pad.buttons == ["right", "", "right", ""]
    assert pad.lengths[0] + pad.lengths[2] == pytest.approx(800, abs=1)
    assert pad.lengths[1] == pytest.approx(1000, abs=50)
