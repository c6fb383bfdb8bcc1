"""A `watch` reacts once each time that its condition comes true, even if that is while a hook's steps run."""

import pytest

from tests.helpers import RecordingPad, Timed, play, presses, write

OWN = "[watch: {when: battle, then: [tap: cross, wait: 3s]}]"
ANOTHERS = "[watch: {when: battle, then: [tap: cross]}, watch: {when: elapsed() > 0.5, then: [wait: 3s]}]"


@pytest.mark.parametrize("hooks", [OWN, ANOTHERS])
@pytest.mark.parametrize(("between", "reactions"), [(0, 2), (1, 1), (None, 1)])
def test_a_new_occasion_counts_but_a_spell_of_unknown_is_none(tmp_path, hooks, between, reactions):
    pad, path = RecordingPad(), write(tmp_path, f"hooks: {hooks}\nsteps: [wait: 10s]")
    play(path, pad, sensors=[Timed(pad.clock, battle=lambda ms: between if 1000 < ms < 2000 else 1)])
    assert len(presses(pad.states)) == reactions
