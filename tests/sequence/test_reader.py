"""Reading a file: what is accepted, and where each fault is reported."""

import pytest

import bot
from tests.helpers import plan_json, spell, timeline, waypad, write

BUTTONS = "up down left right cross circle square triangle l1 l2 l3 r1 r2 r3 start select"
SYMBOLS = {"x": "cross", "X": "cross", "×": "cross", "o": "circle", "○": "circle", "□": "square", "△": "triangle"}


def holds(folder, text):
    return list(bot.plan(bot.load(write(folder, text))))


def faults(folder, text):
    outcome = waypad("check", write(folder, text))
    assert (outcome.status, outcome.out) == (2, ""), outcome.err
    return outcome.faults()


@pytest.mark.parametrize("name", BUTTONS.split())
def test_every_button_in_any_letter_case(tmp_path, name):
    steps = ", ".join(f"{{hold: {word}, for: 1s}}" for word in (name, name.upper(), name.title()))
    assert [hold.state.buttons for hold in holds(tmp_path, f"steps: [{steps}]")] == [{bot.Button(name)}] * 3


@pytest.mark.parametrize(("symbol", "name"), SYMBOLS.items())
def test_button_symbols(tmp_path, symbol, name):
    assert spell(holds(tmp_path, f"steps: [tap: {symbol}]")[0].state) == name


@pytest.mark.parametrize(
    ("text", "ms"),
    [
        ("250ms", 250),
        ("0.5ms", 0.5),
        ("1.5s", 1500),
        ("2min", 120_000),
        ("8h", 28_800_000),
        ("2beats", 1000),
        ("1/2 beat", 250),
        ("1min 30s", 90_000),
        ("1:30.5", 90_500),
        ("1:30", 90_000),
        ("1:02:03", 3_723_000),
        ("010ms", 10),
        ("0", 0),
    ],
)
def test_durations(tmp_path, text, ms):
    assert plan_json(write(tmp_path, f"tempo: 120\nsteps:\n- wait: {text}"))["duration_ms"] == ms


@pytest.mark.parametrize(("rate", "ms"), [("ntsc", 500.5), ("pal", 600), ("60", 500), ("12.5", 2400)])
def test_frames_last_as_the_rate_says(tmp_path, rate, ms):
    [hold] = holds(tmp_path, f"stage: {{rate: {rate}}}\nsteps: [wait: 30f]")
    assert (hold.frames, hold.ms) == (30, pytest.approx(ms))


@pytest.mark.parametrize("point", ["[8, 2]", "{x: 8, y: 2}", "to: [8, 2]", "to: door", "[16/2, 2.0]", "[08, 02]"])
def test_ways_to_write_a_waypoint(tmp_path, point):
    path = write(tmp_path, f"stage: {{unit: 10ms}}\nplaces: {{door: [8, 2]}}\nsteps:\n- {point}")
    assert plan_json(path)["end"] == [8, 2]


def test_words_that_yaml_would_take_for_booleans_are_names(tmp_path):
    text = "routines: {on: [tap: l1], yes: [tap: r1]}\nsteps: [do: yes, do: on]"
    assert [spell(hold.state) for hold in holds(tmp_path, text)] == ["r1", "", "l1", ""]


def test_anchors_and_merge_keys(tmp_path):
    text = "steps:\n- &jab {hold: square, for: 20ms}\n- {<<: *jab, hold: cross}\n- *jab"
    assert timeline(plan_json(write(tmp_path, text))) == [("square", 20), ("cross", 20), ("square", 20)]


STEP_FAULTS = [
    ("tpa: cross", "tpa", "Did you mean 'tap'"),
    ("{tap: cross, gpa: 1s}", "gpa", "Did you mean 'gap'"),
    ("tap: corss", "corss", "Did you mean 'cross'"),
    ("tap: [l1, l9]", "l9", "unknown button"),
    ("tap: []", "[]", "expected a button"),
    ("tap cross", "tap", "colon"),
    ("wait: 500", "500", "no unit"),
    ("wait: -1s", "-1s", "negative"),
    ("wait: 5m", "5m", "minutes or milliseconds"),
    ("wait: 3 weeks", "3", "unknown unit"),
    ("wait: soon", "soon", "not a duration"),
    ("wait: 30f", "30f", "no rate"),
    ("wait: 2beats", "2beats", "no tempo"),
    ("{wait: 1s, assume: 2s}", "assume", "does nothing"),
    ("{tap: cross, wait: 1s}", "wait", "cannot both"),
    ("{tap: cross, speed: 2}", "speed", "goes with"),
    ("{tap: cross, tap: circle}", "tap: circle", "twice"),
    ("{tap: cross, times: 1.5}", "1.5", "whole number"),
    ("{tap: cross, for: 0}", "{", "no length"),
    ("hold: cross", "hold", "`for` is missing"),
    ("repeat: 3", "repeat", "`steps` is missing"),
    ("{repeat: -1, steps: []}", "-1", "not a count"),
    ("{repeat: forver, steps: []}", "forver", "Did you mean 'forever'"),
    ("{repeat: forever, steps: [sync: 0]}", "{", "takes no time"),
    ("stick: {left: [0, 2]}", "2", "out of range"),
    ("stick: {middle: [0, 1]}", "middle", "unknown key"),
    ("stick: {}", "{", "no stick"),
    ("to: dor", "dor", "Did you mean 'door'"),
    ("do: confrim", "confrim", "Did you mean 'confirm'"),
    ("[1, 2, 3]", "[", "two numbers"),
    ("[1, two]", "two", "not a number"),
    ("[nan, 1]", "nan", "not a number"),
    ("[21, 0]", "[", "off the stage"),
    ("[0, -0.1]", "[", "off the stage"),
    ("move: [0, 11]", "move", "off the stage"),
    ("warp: [0, 11]", "warp", "off the stage"),
    ("{to: door, speed: 0}", "0", "out of range"),
    ("{to: door, during: [[1, 1]]}", "[1, 1]", "`during` is for presses"),
    ("{to: door, during: [warp: [1, 1]]}", "warp", "`during` is for presses"),
    ("{to: door, during: [wait: enter]}", "wait", "`during` is for presses"),
    ("{wait: 1s, label: 12}", "12", "line number"),
    ("{}", "{", "empty"),
    ("!!python/object/apply:print [1]", "!!", "tags"),
]


@pytest.mark.parametrize(("step", "culprit", "words"), STEP_FAULTS, ids=[case[0] for case in STEP_FAULTS])
def test_a_faulty_step_is_reported_once_at_its_column(tmp_path, step, culprit, words):
    head = "stage: {unit: 10ms, size: [20, 10]}\nplaces: {door: [1, 1]}\nroutines: {confirm: [tap: x]}\nsteps:\n"
    [(line, column, message)] = faults(tmp_path, f"{head}- {step}\n")
    assert (line, column) == (5, 3 + step.index(culprit))
    assert words in message


SETTING_FAULTS = [
    ("stgae: {}", "stgae", "Did you mean 'stage'"),
    ("stage: {unti: 1s}", "unti", "Did you mean 'unit'"),
    ("version: 2", "2", "version 1"),
    ("tempo: 0", "0", "out of range"),
    ("start: nowhere", "nowhere", "unknown place"),
    ("{start: [3, 0], stage: {size: [2, 2]}", "[3", "off the stage"),
    ("places: {door: [1]}", "[", "two numbers"),
    ("stage: {unit: 100}", "100", "no unit"),
    ("stage: {unit: 0}", "0", "cannot be 0"),
    ("stage: {unit: {x: 1s}}", "{x", "both x and y"),
    ("stage: {size: [-1, 5]}", "-1", "out of range"),
    ("stage: {rate: ntcs}", "ntcs", "Did you mean 'ntsc'"),
    ("stage: {rate: 0}", "0", "out of range"),
    ("stage: {diagonal: 0.9}", "0.9", "from 1 to 2"),
    ("stage: {diagonal: 2.1}", "2.1", "from 1 to 2"),
    ("stage: {origin: centre}", "centre", "not a choice"),
    ("stage: {walk: right-stick}", "right", "not a choice"),
    ("stage: {radius: -1}", "-1", "out of range"),
    ("stage: absent.yaml", "absent", "cannot read"),
    ("stage: route.yaml", "route", "leads back"),
]


@pytest.mark.parametrize(("setting", "culprit", "words"), SETTING_FAULTS, ids=[case[0] for case in SETTING_FAULTS])
def test_a_faulty_setting_is_reported_once_at_its_column(tmp_path, setting, culprit, words):
    rest = ", steps: [tap: x]}" if setting.startswith("{") else "\nsteps: [tap: x]"
    [(line, column, message)] = faults(tmp_path, setting + rest)
    assert (line, column) == (1, 1 + setting.index(culprit))
    assert words in message


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "`steps` is missing"),
        ("name: idle", 1, "`steps` is missing"),
        ("- [1, 2]", 1, "`steps:`"),
        ("steps:\n  tap: cross", 2, "list of steps"),
        ("steps:\n- tap: cross\n   wait: 1s", 3, "Check the indentation"),
        ("steps:\n- [1, 2]", 2, "walking needs `unit`"),
        ("steps:\n- {tap: x, label: a}\n- {tap: o, label: a}", 3, "already used"),
        ("steps: [do: a]\nroutines: {a: [do: b], b: [do: a]}", 2, "calls itself"),
        ("stage: {rate: pal}\nsteps:\n- {warp: [0, 0], stage: {rate: ntsc}}", 3, "one rate"),
    ],
)
def test_faults_of_the_whole_file(tmp_path, text, line, words):
    [(found, _, message)] = faults(tmp_path, text)
    assert found == line
    assert words in message


def test_every_fault_comes_in_one_pass_and_in_order(tmp_path):
    text = """
        stage: {unit: 100ms, size: [5, 5]}
        steps:
          - tap: corss
          - [9, 9]
          - wait: 5
          - wait: 5s
          - {at: 1ms, tap: cross}
          - do: nothing
    """
    assert [line for line, _, _ in faults(tmp_path, text)] == [3, 4, 5, 7, 8]


def test_load_raises_with_the_file_line_and_column(tmp_path):
    path = write(tmp_path, "steps:\n  - tap: corss\n  - wait: 5")
    with pytest.raises(bot.SequenceError) as raised:
        bot.load(str(path))
    assert f"{path}:2:10: " in str(raised.value)
    assert f"{path}:3:11: " in str(raised.value)


def test_a_stage_file_is_found_beside_the_file_that_names_it(tmp_path):
    write(tmp_path, "unit: 10ms\nplaces: {door: [3, 0]}\nroutines: {knock: [tap: x]}", "game/stages/hall.yaml")
    path = write(tmp_path, "stage: stages/hall.yaml\nsteps:\n- to: door\n- do: knock", "game/route.yaml")
    plan = plan_json(path)
    assert timeline(plan) == [("right", 30), ("cross", 50), ("", 50)]
    assert [hold["line"] for hold in plan["holds"]] == [3, 4, 4]


def test_a_fault_in_a_stage_file_is_reported_there_and_alone(tmp_path):
    stage = write(tmp_path, "size: [5, 5]\nunit: 100", "hall.yaml")
    outcome = waypad("check", write(tmp_path, "stage: hall.yaml\nsteps: [[1, 1]]"))
    assert outcome.err.startswith(f"{stage}:2:7: ")
    assert len(outcome.faults()) == 1


def test_the_sequences_own_names_come_before_the_stages(tmp_path):
    write(tmp_path, "unit: 10ms\nplaces: {door: [3, 0]}\nroutines: {use: [tap: l1]}", "hall.yaml")
    text = "stage: hall.yaml\nplaces: {door: [0, 2]}\nroutines: {use: [tap: r1]}\nsteps: [to: door, do: use]"
    assert timeline(plan_json(write(tmp_path, text))) == [("up", 20), ("r1", 50), ("", 50)]


def test_names_follow_the_current_stage(tmp_path):
    write(tmp_path, "unit: 10ms\nplaces: {door: [3, 0]}\nroutines: {use: [tap: l1], bow: [tap: l2]}", "hall.yaml")
    write(tmp_path, "unit: 20ms\nplaces: {door: [0, 4]}\nroutines: {use: [tap: r1]}", "cave.yaml")
    text = "stage: hall.yaml\nsteps: [to: door, do: use, {warp: [0, 0], stage: cave.yaml}, to: door, do: use, do: bow]"
    pressed = [part for part in timeline(plan_json(write(tmp_path, text))) if part[0]]
    assert pressed == [("right", 30), ("l1", 50), ("up", 80), ("r1", 50), ("l2", 50)]


def test_a_place_on_a_stage_that_was_left_is_an_error(tmp_path):
    text = "stage: {unit: 1s, places: {door: [1, 1]}}\nsteps:\n- {warp: [0, 0], stage: {unit: 1s}}\n- to: door"
    [(line, _, message)] = faults(tmp_path, text)
    assert line == 4
    assert "another stage" in message
