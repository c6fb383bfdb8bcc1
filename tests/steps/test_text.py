"""Text in expressions and steps, from a plug-in sensor and from --assume."""

import html
import json

import pytest

import bot
from bot.sequence.phrases import has, is_same
from tests.helpers import FakeClock, RecordingPad, Timed, answers, plan_json, play, presses, waypad, write
from tests.night.nights import run

SCREEN = "stage: {screen: {values: {message: {text: [0, 0, 99, 20]}, gold: {number: [0, 30, 99, 20]}}}}\n"


@pytest.mark.parametrize(
    ("text", "part", "is_there"),
    [
        ("Wild PIDGEY  fainted!", "pidgey fainted", True),
        ("WildPIDGEYfainted", "Pidgey, fainted", True),
        ("ＨＰが かいふくした！", "HPがかいふく", True),
        ("ﾎﾟｰｼｮﾝ", "ポーション", True),
        ("Zurück zum Menü", "zuruck", True),
        ("You found a treasure chcst", "a treasure chest", True),
        ("You found a traasure chcst", "a treasure chest", False),
        ("Roc", "Ram", False),
        ("Fira", "Fire", False),
        ("You received 120 gold coins", "received 130 gold coins", False),
        ("You received 120 gold coins", "You received 12", False),
        ("You received 120 gold coins", "20 gold", False),
        ("You received 1\ufffd0 gold coins", "received 120 gold coins", False),
        ("You received 1,250 gold", "1250 gold", True),
        ("Level 1.5", "Level 15", False),
        ("", "a", False),
    ],
)
def test_has(text, part, is_there):
    assert has(text, part) is is_there


@pytest.mark.parametrize(
    ("one", "other", "is_equal"),
    [("New Game", "NEWGAME.", True), ("Potion", "Super Potion", False), ("-30", "30", False), ("...", "", False)],
)
def test_equality(one, other, is_equal):
    assert is_same(one, other) is is_same(other, one) is is_equal


@pytest.mark.parametrize(
    ("condition", "is_met"),
    [
        ('message has "FAINTED"', True),
        ('not message has "won" and has has "x"', True),
        ('message has not "fainted"', False),
        ('message == "it fainted"', True),
        ('"it fainted" != message', False),
        ('message in ("won", "It fainted")', True),
        ("message has wanted", True),
        ('wanted == "FAINTED"', False),
        ('wanted == "a has b" or known(message)', True),
    ],
)
def test_conditions_on_assumed_text(tmp_path, condition, is_met):
    step = json.dumps({"if": f'message != "" and ({condition})', "then": [{"say": "met: $message"}]})
    path = write(tmp_path, f"vars: {{wanted: fainted, has: x}}\nsteps: [{step}]")
    assert ("met: It fainted!" in answers(plan_json(path, "--assume", "message=It fainted!"))) is is_met


@pytest.mark.parametrize(
    ("condition", "fault"),
    [
        ('message not has "a"', "Write `not` first"),
        ('message contains "a"', "Write `has`"),
        ('message is "a"', "`is` is not allowed"),
        ("message has 5", "Text stands in quotes"),
        ('gold has "5"', "is a number, and cannot be compared with text"),
        ("message > 5", "is text, and cannot be compared with a number"),
        ("message", "is text, but a number is needed"),
        ("{message: 1}", "compares only numbers"),
    ],
)
def test_faults(tmp_path, condition, fault):
    outcome = waypad("check", write(tmp_path, f"{SCREEN}steps:\n  - until: {condition}"))
    assert (outcome.status, fault in outcome.err) == (2, True), outcome.err


def played(folder, text, **values):
    pad = RecordingPad(clock := FakeClock())
    play(write(folder, text), pad, sensors=[Timed(clock, **values)])
    return pad


def slow(text_at):
    """Give a message that is being read wherever `text_at` gives None."""
    return {"message": text_at, "message_score": lambda ms: None if text_at(ms) is None else 1}


def test_text_that_was_read_stays_forgiving_in_a_variable(tmp_path):
    steps = "[{set: {last: $name}}, {if: last == 'mr mime', then: [{tap: cross}]}]"
    assert presses(played(tmp_path, f"vars: {{last: ''}}\nsteps: {steps}", name="MR. MIME").states)


def test_a_sensor_that_gives_the_wrong_kind_is_refused(tmp_path):
    with pytest.raises(bot.WaypadError, match="as the number 5, and the sequence needs text"):
        played(tmp_path, "steps: [{until: name has 'a'}]", name=5)


@pytest.mark.parametrize(
    "step",
    [
        "{tap: cross, until: message has 'won'}",
        "{repeat: {until: message has 'won'}, steps: [{tap: cross}]}",
        "{if: message has 'won', then: [], else: [{tap: cross}]}",
        "{if: known(message), then: [], else: [{tap: cross}]}",
        "{choose: [{when: message has 'won', then: []}, {when: true, then: [{tap: cross}]}]}",
        "{try: [{tap: cross}], unless: message has 'won', else: []}",
    ],
)
def test_no_step_acts_while_the_text_that_decides_it_is_being_read(tmp_path, step):
    step = step.replace("{repeat: {until: message has 'won'},", "{repeat: forever, until: message has 'won',")
    pad = played(tmp_path, f"{SCREEN}steps: [{step}]", **slow(lambda ms: "You won" if ms > 5000 else None))
    assert not presses(pad.states)


def test_text_that_is_never_read_fails_the_step_in_the_end(tmp_path):
    with pytest.raises(bot.RunError, match="'message' has been unknown for 10s"):
        played(tmp_path, SCREEN + "steps: [{say: $message}]", **slow(lambda ms: None))


def test_a_watch_fires_once_for_a_message_that_is_read_again_and_again(tmp_path):
    hook = "hooks: [{watch: {when: message has 'low', for: 300ms, then: [{tap: cross}]}}]\n"
    reading = slow(lambda ms: None if ms < 4000 or ms % 200 < 100 else "HP is low")
    assert len(presses(played(tmp_path, SCREEN + hook + "steps: [wait: 8s]", **reading).states)) == 1


def test_a_games_text_stays_text_in_the_terminal_the_report_and_a_replay(tmp_path):
    game, said = RecordingPad(FakeClock()), "<script>x</script> \x1b[31m[red]$(1/0) {a}"
    game.sensor = Timed(game.clock, message=lambda ms: said if ms > 500 else "")
    steps = "[{until: message has 'script'}, {set: {last: $message}}, {tap: cross}, {fail: 'It said $last'}]"
    path, night = write(tmp_path, f"vars: {{last: ''}}\nsteps: {steps}"), tmp_path / "night"
    outcome, shown = run(game, path, "--journal", night), said.replace("\x1b", "?")
    assert (f"It said {shown}" in outcome.err, "\x1b[31m" in outcome.err) == (True, False)
    page = (night / "report.html").read_text(encoding="utf-8")
    assert ("<script>x" in page, f"It said {shown}" in html.unescape(page)) == (False, True)
    replay = waypad("plan", path, "--replay", night)
    assert "has the presses of the run" in replay.out + replay.err


def test_a_variable_holds_the_same_kind_of_text_after_a_resume(tmp_path):
    steps = "[{set: {last: $name}}, {wait: 5s, label: later}, {if: last == 'mr mime', then: [{tap: cross}]}]"
    path, games = write(tmp_path, f"vars: {{last: ''}}\nsteps: {steps}"), [RecordingPad(FakeClock()) for _ in "ab"]
    for game in games:
        game.sensor = Timed(game.clock, name="MR. MIME")
    run(games[0], path, "--journal", tmp_path / "night", "--max-time", "2s")
    outcome = run(games[1], path, "--resume", tmp_path / "night")
    assert len(presses(games[1].states)) == 1, outcome.err
