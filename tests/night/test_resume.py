"""--resume carries on from the last label, so that the whole comes out as if the run had never stopped."""

import pytest

from bot.night.format import read_summary
from tests.helpers import waypad, write
from tests.night.nights import run
from tests.simulated_game import Game

COUNTED = "vars: {n: 0, goal: 10}\nsteps:\n- repeat: 10\n  steps:\n  - %s\n- say: $n of $goal"
LAP = "{wait: 500ms, label: lap}, add: n, wait: 500ms"


@pytest.fixture
def stopped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def stop(text, after, *options):
        outcome = waypad("run", write(tmp_path, text), "--journal", "night", "--max-time", after, *options)
        assert outcome.status == 0, outcome.err

    return stop


def resume(*options):
    return waypad("run", "route.yaml", "--resume", "night", *options)


@pytest.mark.parametrize("after", ["6.2s", "6.7s"], ids=["before it counts", "after it counts"])
@pytest.mark.parametrize(
    "lap",
    [
        f"{{repeat: 1, steps: [{LAP}]}}",
        f"try: [{LAP}]",
        f"{{if: goal > 0, then: [{LAP}]}}",
        f"{{repeat: 900ms, steps: [{LAP}]}}",
    ],
)
def test_a_counted_loop_goes_on_from_its_pass(stopped, lap, after):
    stopped(COUNTED % lap, after)
    outcome = resume()
    assert ("10 of 10" in outcome.err, "in 4.000 s" in outcome.err) == (True, True), outcome.err


def test_an_edited_file_goes_on_from_the_same_pass_with_its_own_constants(stopped, tmp_path):
    stopped(text := COUNTED % f"try: [{LAP}]", "6.2s")
    write(tmp_path, "# a remark\n\n" + text.replace("goal: 10", "goal: 7, more: 1"))
    assert "10 of 7" in resume().err


def test_a_routine_is_carried_on_at_the_call_that_was_under_way(stopped):
    stopped("routines: {r: [{wait: 1s, label: in}]}\nsteps:\n- try: [do: r]\n- say: between\n- try: [do: r]", "1.5s")
    outcome = resume()
    assert (outcome.status, "between" in outcome.err, "in 1.000 s" in outcome.err) == (0, False, True), outcome.err


def test_what_a_recovery_has_counted_stands(stopped):
    steps = "[{wait: 1s, label: a}, add: n, {try: [fail: lost], else: [add: deaths]}, wait: 1min]"
    stopped(f"vars: {{n: 0, deaths: 0}}\nsteps: {steps}", "2s")
    assert "Variables: n = 0, deaths = 1" in resume().err


def test_every_kind_of_variable_and_the_seed_come_back(stopped, tmp_path):
    variables = "{n: 0, text: a, at: [0, 0], keys: [l1, r1], kept: 1}"
    change = """{n: $(random() / 3), text: " 12, $$5 あ", at: [1.5, -2], keys: [l2, cross]}"""
    stopped(f"vars: {variables}\nsteps: [set: {change}, {{wait: 1min, label: a}}]", "1s", "--set", "kept=9")
    assert resume("--journal", "again").status == 0
    first, second = (read_summary(tmp_path / name) for name in ("night", "again"))
    assert (second.variables, second.start.seed) == (first.variables, first.start.seed)
    assert (first.variables["text"], first.variables["kept"]) == (" 12, $5 あ", "9")


def test_it_says_where_the_character_must_stand(stopped, tmp_path):
    write(tmp_path, "unit: 100ms", "cave.yaml")
    stopped("stage: {unit: 100ms}\nsteps: [[1, 1], {warp: [5, 6], stage: cave.yaml}, {to: [90, 6], label: a}]", "2s")
    assert "must stand at (5, 6) on 'cave.yaml'" in resume().err


@pytest.mark.parametrize("step", ["{warp: [5, 6], label: a}", "{try: [warp: [5, 6]], label: a}"])
def test_at_a_warp_that_is_where_it_leads(tmp_path, step):
    path = write(tmp_path, f"stage: {{unit: 100ms, rate: ntsc}}\nsteps: [[1, 1], {step}, wait: 1min]")
    run(Game(), path, "--journal", tmp_path / "night", "--max-time", "5s")
    assert "must stand at (5, 6)." in run(Game(), path, "--resume", tmp_path / "night", "--max-time", "1s").err


def test_with_a_sensor_that_is_where_it_was_seen(tmp_path):
    lap = "[{move: [2, 0], label: a}, wait: 500ms]"
    path = write(tmp_path, f"stage: {{unit: 100ms, rate: ntsc}}\nsteps: [{{repeat: 1min, steps: {lap}}}]")
    run(Game((10, 3)), path, "--journal", tmp_path / "night", "--max-time", "2.5s")
    outcome = run(Game((14, 3)), path, "--resume", tmp_path / "night", "--max-time", "1s")
    assert "must stand at (14" in outcome.err


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("label: lap", "label: round"), "the label 'lap', which route.yaml no longer has"),
        (("repeat: 10", "repeat: 3"), "came to the label 'lap' 7 times, and this one does not"),
        (("n: 0,", "n: [0, 0],"), "route.yaml"),
    ],
)
def test_a_file_that_no_longer_fits_is_refused(stopped, tmp_path, edit, words):
    stopped(text := COUNTED % f"try: [{LAP}]", "6.2s")
    write(tmp_path, text.replace(*edit))
    outcome = resume()
    assert (outcome.status, words in outcome.err, "Played" in outcome.err) == (2, True, False), outcome.err


def test_with_no_label_it_needs_from(stopped):
    stopped("vars: {n: 0}\nsteps:\n- add: n\n- wait: 1min\n- say: n is $n", "1s")
    assert "never came to a step with a `label`" in resume().err
    assert "n is 1" in resume("--from", "5").err


def test_a_finished_run_is_not_played_twice_unasked(stopped):
    stopped("vars: {n: 0}\nsteps: [{tap: x, label: a}]", "1min")
    assert ("was played to its end" in resume().err, resume("--set", "n=1").status) == (True, 0)


def test_a_folder_that_is_no_journal_is_refused(stopped, tmp_path):
    write(tmp_path, "steps: []")
    assert (resume().status, "is no journal" in resume().err) == (2, True)
