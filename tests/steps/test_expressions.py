"""Expressions, variables and `$`."""

import json
import random

import pytest

import bot

VARS = "vars: {n: 7, half: 0.5, name: Ann, home: [3, 4], both: [l1, r1], on: true}\n"


def value(bench, expression, *options):
    return bench.said(f"{VARS}steps:\n- say: {json.dumps(f'$({expression})', ensure_ascii=False)}", *options)[0]


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("2 + 3 * n - 1", "22"),
        ("n / 2", "3.5"),
        ("-n // 2 + n % 4", "-1"),
        ("0x2A & 0b1111 | 1 << 6 >> 1", "42"),
        ("1 < n <= 7 != 8", "1"),
        ("n in (1, 7) and n not in [2, 3] and n in (7)", "1"),
        ("not on or half", "0.5"),
        ("0.1 + 0.2 == 0.3", "1"),
        ("abs(-2) + min(n, 3, 5) + max(1, 2) + round(2.5) + round(0.126, 2)", "10.13"),
        ("name == 'Ann' and name in (\"Bob\", 'Ann') and both == 'l1+r1'", "1"),
        ("$n + $(n * 2) + value('n') + 010", "38"),
        ("ｎ　＊　（２＋１）≥ ２１", "1"),
        ("n × 2 ÷ 4", "3.5"),
        ("known(n) and true", "1"),
        ("home", "(3, 4)"),
        ("0 and hp", "0"),
        ("hp or 1", "1"),
        ("0xFFFFFFFFFFFFFFFF >> 60", "15"),
    ],
)
def test_values(bench, expression, result):
    assert value(bench, expression) == result


def test_arithmetic_agrees_with_python(bench):
    rng = random.Random(1)

    def term(depth):
        if not depth:
            return str(rng.randint(1, 9))
        signs = ["+", "-", "*", "&", "|", "<", "==", "and", "or"]
        text = f"{term(depth - 1)} {rng.choice(signs)} {term(rng.randrange(depth))}"
        return f"({text})" if rng.random() < 0.5 else text

    terms = [term(4) for _ in range(300)]
    said = bench.said("steps:\n" + "".join(f"- say: $({text})\n" for text in terms))
    assert said == [str(int(eval(text))) for text in terms]


@pytest.mark.parametrize(
    ("expression", "offset", "message"),
    [
        ("name.upper()", 0, "not allowed"),
        ("n + __import__('os')", 4, "unknown function"),
        ("n + (lambda:1)()", 4, "not allowed"),
        ("n + [1][0]", 4, "not allowed"),
        ("n + 9 ** 9", 4, "not allowed"),
        ("n + f'{n}'", 4, "not allowed"),
        ("n + (n if n else 1)", 5, "not allowed"),
        ("n + max(*home)", 4, "not how max"),
        ("n + abs(n, 1)", 4, "not how abs"),
        ("n + None", 4, "not allowed"),
        ("n = 1", 2, "write =="),
        ("n && on", 2, "`and`"),
        ("n > 3s", 4, "no units"),
        ("n +", 2, "cannot be read"),
        ("n + name", 4, "is text"),
        ("n == name", 5, "cannot be compared"),
        ("name", 0, "is text"),
        ("n / 0", 4, "divides by 0"),
        ("n % (n - 7)", 5, "divides by 0"),
        ("n << 99", 0, "limits are 0 and 64"),
        ("n & half", 0, "has no bits"),
        ("n * 1e20 * 5", 0, "passes the limit"),
        ("n + 1e999", 4, "passes the limit"),
        ("n + hlaf", 4, "Did you mean 'half'?"),
        ("n" + " + 1" * 300, 0, "1,000 characters"),
        ("n" + "+1" * 60, 0, "50 levels"),
        ("n+" + "(" * 300 + "1" + ")" * 300, 0, "50 levels"),
    ],
)
def test_faults_have_their_column(bench, expression, offset, message):
    outcome = bench.waypad("check", f"{VARS}steps:\n- if: {expression}\n  then: [tap: x]")
    [(line, column, text)] = outcome.faults()
    assert (outcome.status, line, column, message in text) == (2, 4, 7 + offset, True), text


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("set: {n: n + 1}", "write $(n + 1)"),
        ("set: {n: $name}", "holds a number"),
        ("set: {home: 5}", "holds a point"),
        ("set: {both: banana}", "unknown button"),
        ("set: {m: $n}", "none of the variables"),
        ("add: name", "nothing can be added"),
        ("add: {n: many}", "holds a number"),
        ("until: random() < 0.1", "asked at every tick"),
        ("{try: [tap: x], unless: random()}", "asked at every tick"),
        ("{choose: [{when: random(), then: []}], timeout: 1s}", "asked at every tick"),
        ("wait: n > 3", "Write `until: n > 3`"),
        ("wait: {name: 1}", "only numbers"),
        ("say: $(n", "never closed"),
        ("leave: routine", "not in a routine"),
        ("leave: nowhere", "no step has the label"),
        ("{repeat: 2, steps: [{to: [1, 1], during: [leave: loop]}]}", "not in a loop"),
        ("{do: r, with: {sde: up}}", "Did you mean 'side'?"),
        ("{do: r, with: {side: 5}}", "holds text"),
        ("finish", "a colon must follow"),
        ("{stick: up, during: [tap: x]}", "takes no time"),
        ("{hold: x, timeout: 1s}", "`for` is missing"),
        ("load: 256", "no slot"),
    ],
)
def test_faults_are_found_even_in_a_branch_that_is_not_taken(bench, step, message):
    text = f"{VARS}routines: {{r: {{takes: {{side: left}}, steps: []}}}}\nsteps:\n- if: n == 0\n  then:\n  - {step}"
    outcome = bench.waypad("check", text)
    [(line, _, found)] = outcome.faults()
    assert (outcome.status, line, message in found) == (2, 7, True), found


def test_a_dollar_stands_in_any_value(bench):
    steps = "[tap: $both, wait: $(n * 20)ms, {hold: o, for: '${n}f'}, to: $home, move: [$(max(0, 1)), 0], [$n, 4]]"
    plan = bench.plan(VARS + "steps: " + steps.replace("${n}", "$(n)"))
    assert [(hold["buttons"], hold["frames"]) for hold in plan["holds"][:4]] == [
        (["l1", "r1"], 3),
        ([], 3),
        ([], 7),
        (["circle"], 7),
    ]
    assert plan["end"] == pytest.approx([7, 4], abs=0.11)


def test_text_is_written_out(bench):
    steps = "steps:\n- say: $name has $$$n, or $5 $\n- set: {name: $name$name, n: 1}\n- say: ＄n回 $name\n- say: $(1/3)"
    assert bench.said(VARS + steps) == ["Ann has $7, or $5 $", "1回 AnnAnn", "0.3333333333"]


def test_set_works_all_out_first_and_add_adds(bench):
    plan = bench.plan("vars: {a: 1, b: 2}\nsteps: [set: {a: $b, b: $a}, add: a, add: {b: -0.5}]")
    assert plan["variables"] == {"a": 3, "b": 0.5}


def test_parameters_belong_to_one_call(bench):
    routine = "routines: {r: {takes: {n: 1, side: left}, steps: [add: n, say: $side $n]}}"
    steps = "steps: [{do: r, with: {n: $n, side: up}, times: 2}, do: r, say: $n]"
    assert bench.said(f"{VARS}{routine}\n{steps}") == ["up 8", "up 8", "left 2", "7"]


def test_options_set_assume_and_seed(bench):
    text = VARS + "steps: [say: $n $name $home $hp, say: $(random())]"
    first = bench.said(text, "--set", "n=0x10", "--set", "name=Bo b", "--set", "home=1, 2", "--assume", "hp=5")
    assert first == ["16 Bo b (1, 2) 5", f"{random.Random(0).random():.10g}"]
    assert bench.said(text, "--seed", "3")[-1] == f"{random.Random(3).random():.10g}"
    for option, message in {"--set=n=x": "holds a number", "--set=m=1": "none of", "--assume=n": "NAME=VALUE"}.items():
        outcome = bench.waypad("plan", text, option)
        assert (outcome.status, message in outcome.err) == (2, True)


def test_a_run_prints_the_seed_that_repeats_it(bench):
    printed = bench.waypad("run", "steps: [say: drew $(random())]").err.splitlines()
    assert bench.said("steps: [say: drew $(random())]", "--seed", printed[0].split()[-1][:-1]) == [
        line for line in printed if line.startswith("drew")
    ]


def test_the_python_interface(bench, capsys):
    sequence = bot.load(bench.write(VARS + "steps: [add: n, say: got $n, {tap: x, times: $n}]"))
    assert len(list(bot.plan(sequence, variables={"n": 1}))) == 4
    report = bot.play(sequence, type("Pad", (), {"send": lambda *_: None})(), variables={"n": -1, "home": (1, 2)})
    assert (report.variables["n"], report.variables["home"], capsys.readouterr().err) == (0, (1, 2), "got 0\n")


class TestTraps:
    @pytest.mark.parametrize(
        "condition", ["n in (1, 7)", "n in [1, 7]", "max(n, 1) > 2", "name != 'a, b'", "n in （1，7）"]
    )
    def test_a_comma_belongs_to_its_expression(self, bench, condition):
        assert bench.said(f"{VARS}steps: [{{if: {condition}, then: [say: met]}}]") == ["met"]

    def test_a_name_with_a_dash_is_no_subtraction(self, bench):
        stage = "stage: {memory: {boss-hp: {address: 1, type: u8}}}\n"
        assert 'value("boss-hp")' in bench.waypad("check", stage + "steps: [until: boss-hp < 3]").faults()[0][2]
        assert bench.waypad("check", stage + "steps: [until: value('boss-hp') < 3]").status == 0
        with pytest.raises(bot.SequenceError, match="subtraction"):
            bench.play("steps: [until: boss-hp < 3]", **{"boss": 1, "hp": 1, "boss-hp": 1})

    def test_a_comment_that_swallows_text_gets_a_warning(self, bench):
        outcome = bench.waypad("check", VARS + "steps:\n- say: Try #$n\n- say: Try  # a remark")
        assert [line for line, *_ in outcome.faults(warnings=True)] == [4]

    def test_released_names_keep_their_meaning(self, bench):
        text = "places: {$hop: [1, 0], finish: [2, 0], save point: [3, 0]}\nroutines: {$r: [tap: x]}\n"
        assert bench.plan(text + "steps: [$hop, finish, to: $hop, save point, do: $r]")["end"] == [3, 0]

    def test_a_variable_and_a_value_cannot_share_a_name(self, bench):
        text = "vars: {hp: 0}\nsteps: [tap: x]"
        assert bench.waypad("check", "stage: {memory: {hp: {address: 1, type: u8}}}\n" + text).status == 2
        with pytest.raises(bot.SensorError, match="both a variable"):
            bench.play(text, hp=1)


@pytest.mark.parametrize(
    ("steps", "message"),
    [("add: n", "100,000 passes"), ("set: {name: $name$name}", "10,000 characters"), ("add: {n: $n}", "the limit")],
)
def test_a_loop_that_lets_no_time_pass_cannot_hang(bench, monkeypatch, steps, message):
    monkeypatch.setattr("bot.sequence.limits.COUNTING_PASSES", 3000)
    text = f"{VARS}steps: [{{repeat: forever, steps: [{steps}]}}]"
    assert message in bench.waypad("run", text).faults()[0][2]


def test_a_loop_may_count_in_no_time(bench):
    assert bench.plan(f"{VARS}steps: [{{repeat: 2000, steps: [add: n]}}]")["variables"]["n"] == 2007
    bench.play(f"{VARS}steps: [{{repeat: forever, until: n == 50, steps: [add: n]}}]")
    assert (bench.report.variables["n"], bench.report.played_ms) == (50, 0)
