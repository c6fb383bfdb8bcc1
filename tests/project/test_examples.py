"""Every file in sequences/ is clean, and plays as it was planned."""

import itertools

import pytest

from tests.helpers import SEQUENCES, plan_json, read_log, waypad

examples = pytest.mark.parametrize("path", sorted(SEQUENCES.glob("*.yaml")), ids=lambda path: path.stem)


def state(entry):
    return entry["buttons"], entry["sticks"]


@examples
def test_it_checks_clean(path):
    outcome = waypad("check", path)
    assert (outcome.status, outcome.faults(warnings=True)) == (0, []), outcome.err


@examples
def test_it_plays_as_planned(path, tmp_path):
    log = tmp_path / "run.jsonl"
    outcome = waypad("run", path, "--max-time", "1min", "--max-late", "1ms", "--log", log)
    assert outcome.status == 0, outcome.err
    plan = plan_json(path, "--max-time", "1min")
    rest = {"at_ms": plan["duration_ms"], "buttons": [], "sticks": {"left": [0, 0], "right": [0, 0]}}
    planned = [next(group) for _, group in itertools.groupby([*plan["holds"], rest], state)]
    assert [state(entry) for entry in read_log(log)] == [state(hold) for hold in planned]
    assert [entry["sent_ms"] for entry in read_log(log)] == pytest.approx([hold["at_ms"] for hold in planned], abs=0.5)


def test_the_rhythm_stage_hits_its_beats():
    holds = plan_json(SEQUENCES / "rhythm-stage.yaml")["holds"]
    hits = [hold["at_ms"] for hold in holds if "square" in hold["buttons"]]
    beats = [2, 4, 6, 11, 13, 13.5, 14, 17, 19, 19.5, 20]
    song = 6 * 1001 / 60 + 1500
    assert hits == pytest.approx([song + beat * 60_000 / 140 for beat in beats], abs=1001 / 120)


def test_binding_the_pad_moves_each_control_alone_and_once():
    holds = plan_json(SEQUENCES / "bind-the-pad.yaml")["holds"]
    tilts = [[(side, *tilt) for side, tilt in hold["sticks"].items() if any(tilt)] for hold in holds]
    moved = [hold["buttons"] + tilt for hold, tilt in zip(holds, tilts, strict=True) if hold["buttons"] or tilt]
    assert len(moved) == len({control for (control,) in moved}) == 16 + 8
