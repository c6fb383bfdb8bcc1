"""Files as people type them: one plain meaning gives the clean file's schedule, and any other gets its place."""

import codecs
import contextlib
import json
import os
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bot
from bot.api import rehearse
from bot.sequence.loader import read_sequence
from bot.sequence.source import source_of
from tests.helpers import ROOT, SEQUENCES, plan_json, waypad, write

TYPED = ROOT / "tests" / "typed-files"
EXPECTED = json.loads((TYPED / "expected.json").read_text(encoding="utf-8"))
HEAD = "stage:\n  unit: 100ms\n  rate: pal\nplaces:\n  door: [8, 2]\n"


def schedule(path):
    return [(hold.state, round(hold.ms, 6)) for hold in bot.plan(bot.load(path))]


def saved(folder, text, encoding="utf-8"):
    (folder / "typed.yaml").write_bytes(text.encode(encoding))
    return folder / "typed.yaml"


@pytest.mark.parametrize("name", EXPECTED)
def test_typed_files(name):
    if EXPECTED[name] == "same as clean.yaml":
        assert schedule(TYPED / name) == schedule(TYPED / "clean.yaml")
    else:
        outcome = waypad("check", TYPED / name)
        [(line, _, message)] = outcome.faults()
        assert (outcome.status, line) == (2, EXPECTED[name]["refused_at_line"])
        assert EXPECTED[name]["message_has"] in message


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "euc_jp", "iso2022_jp"],
)
def test_japanese_in_any_encoding(tmp_path, encoding, ending):
    text = "# 最初のステージ\nname: 表示ソ能\nsteps:\n  - tap: ×\n  - tap: △\n".replace("\n", ending)
    path = saved(tmp_path, text, encoding)
    assert bot.load(path).name == "表示ソ能"
    assert [(hold.state.buttons, hold.line) for hold in bot.plan(bot.load(path))][::2] == [
        ({"cross"}, 4),
        ({"triangle"}, 5),
    ]


@pytest.mark.parametrize("name", ["Café", "Don’t stop", "Über Größe", "×"])
def test_western_windows_text(tmp_path, name):
    sequence = bot.load(saved(tmp_path, f"name: {name} # déjà vu\nsteps: [tap: ×]\n", "cp1252"))
    assert (sequence.name, next(bot.plan(sequence)).state.buttons) == (name, {"cross"})


@pytest.mark.parametrize(
    "step", ["tap: ×", "tap: l1+×", "{tap: [l1, ×], times: 3×}", "move: 20×12", "wait: 1½s", "to: [¼, 2¾]"]
)
def test_a_lone_sign_in_windows_1252(tmp_path, step):
    text = f"{HEAD}steps:\n- {step}"
    assert schedule(saved(tmp_path, text, "cp1252")) == schedule(write(tmp_path, text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "cp932", "euc_jp", "iso2022_jp"])
@pytest.mark.parametrize("padding", [0, 20_000])
def test_one_japanese_line_in_a_short_or_a_long_file(encoding, padding):
    text = "steps:\n" + "- [8, 2]\n" * (padding // 3) + "- tap: ○ # 扉を開ける\n" + "- [1, 1]\n" * padding
    source = source_of(ROOT, text.encode(encoding))
    assert (source.encoding, source.mark, source.text == text) == (encoding, b"", True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["", "name: 森\n"])
def test_a_byte_order_mark_is_kept_apart(encoding, text):
    source = source_of(ROOT, f"\ufeff{text}".encode(encoding))
    assert (source.encoding, source.mark, source.text) == (encoding, "\ufeff".encode(encoding), text)


@pytest.mark.parametrize(
    "name", ["été", "Ärger", "Straße", "Forêt “nord”", "Пещера", "城", "ボス戦", "❌", "x¿y", "a\u200b"]
)
def test_a_word_in_utf_8(name):
    source = source_of(ROOT, f"name: {name}\n{HEAD}steps: []".encode())
    assert (source.encoding, source.text.splitlines()[0]) == ("utf-8", f"name: {name}")


@pytest.mark.parametrize(
    "data", [b"name: a\x81 \x8d\n", codecs.BOM_UTF8 + b"name: caf\xe9\n", "steps: []".encode("utf-16")[:-1]]
)
def test_bad_bytes_get_a_remedy(tmp_path, data):
    (tmp_path / "a.yaml").write_bytes(data)
    outcome = waypad("check", tmp_path / "a.yaml")
    assert (outcome.status, "save it again as UTF-8" in outcome.err) == (2, True)


def test_the_locale_does_not_matter():
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "bot", "plan", "--json", TYPED / "full-width-digits.yaml"]
    assert json.loads(subprocess.check_output(command, env=environment)) == plan_json(TYPED / "clean.yaml")


SAME = {
    "- [8, 2]": [
        *("- ［８，２］", "－　［８、２］", "ー [8,2]", "・[8, 2]", "• [8, 2]", "– [8, 2]", "-[8,2]", "-\t[8,\t2]"),
        *(
            "- (8, 2)",
            "-（８，２）",
            "- 8, 2",
            "- 8,2",
            "- 8 2",
            "- 8\t2",
            "- 8;2",
            "- [8 2]",
            "- [8; 2]",
            "- x=8, y=2",
        ),
        *("- (x: 8, y: 2)", "- {X:8,Y:2}", "- ｛ｘ：８，ｙ：２｝", "- {y: 2, x: 8}", "- x: 8\n  y: 2", "- [8.0, +2,]"),
        *("- [08, 002]", "- [16/2, 2e0]", "- ['8', \"2\"]", "- [𝟖, 𝟐]", "- [8,\u00a02]\u200b", "- [8,\n\t2]"),
        *("- to:[8,2]", "- {to: (8, 2)}", "- {to:(8,2)}", "- to : door", "- TO：door", "- to: “door”", "- to: Door"),
        *(
            "- door",
            "- to: ｄｏｏｒ　",
            "- [8, 2]　＃　コメント：［",
            "- [8, 2]　# a\u2028- [0, 0]",
            "- &家 [8, 2]\n- *家",
        ),
        *("\u00a0\u00a0- [8, 2]", "　- [8, 2]", "\t\n- [8, 2]\n\t# note\n\x1a", "- [8, 2]\n```", "- [8, 2] # \x07"),
    ],
    "- move: [-1.5, 0.5]": [
        *("- move: [−1.5, .5]", "- move: ［－１．５，０．５］", "- move: [ー1.5, 1/2]", "- move: [–1½, ½]"),
        *("- move: -1,5; 0,5", "- move: (-1 1/2, 1/2)"),
    ],
    "- wait: 1500ms": [
        *("- wait: 1.5 s", "- wait:1.5s", "-wait: 1,5s", "- Wait: 1.5 Seconds", "- wait: １．５秒", "- wait: 1500㎳"),
        *(
            "- wait: 0:01.5",
            "- {wait:0:01.5}",
            "- wait：０：０１．５",
            "- wait: 1s 500ms",
            "- wait: 75F",
            "- wait: 75ﾌﾚｰﾑ",
        ),
        "- wait: 1_500 msec",
    ],
    "- {tap: [l1, cross], for: 2f, times: 10}": [
        "- {tap:[L1,X],for:2f,times:010}",
        "- ｛ｔａｐ：［Ｌ１、×］、ｆｏｒ：２ｆ、ｔｉｍｅｓ：１０｝",
        "- tap: L1 + сrоss\n  for: 2f\n  times: 10x",
        "-　tap：l1＋✕\n　　for：2f\n　　times：10",
        "- tap：[l1, x]\n　for：2f\n　times：10",
        "- {<<: {tap: [l1, x], for: 9f}, for: 2f, times: 10}",
        '- {"tap":["l1","x"],"for":"2f","times":10}',
    ],
}


@pytest.mark.parametrize(("clean", "typed"), [(clean, typed) for clean in SAME for typed in SAME[clean]], ids=ascii)
def test_one_plain_meaning(tmp_path, clean, typed):
    expected = schedule(write(tmp_path, f"{HEAD}steps:\n{clean}"))
    assert schedule(saved(tmp_path, f"{HEAD}steps:\n{typed}")) == expected


@pytest.mark.parametrize(
    "name",
    [
        "no",
        "on",
        "null",
        "007x",
        "森、奥",
        "宝箱［１］",
        "ボス（２）",
        "第１章：門",
        "Ｄｏｏｒ",
        "a：b　c",
        "it’s",
        "room:1",
    ],
    ids=ascii,
)
def test_names_keep_their_text(tmp_path, name):
    text = f"name: {name}\nstage：{{unit: 1s}}\nplaces:\n  {name}: [1, 0]\nsteps:\n- {{to: {name}, label: {name}}}\n"
    sequence = bot.load(saved(tmp_path, text))
    assert (sequence.name, list(sequence.places), sequence.steps[0].label) == (name, [name], name)


@pytest.mark.parametrize(
    "name", ["［速］ルート　＃１", "＊special", "|\n  tap:x (1, 2)\n  -a", '"a:b (1,\n  -c"'], ids=ascii
)
def test_a_title_is_never_taken_for_structure(tmp_path, name):
    import yaml

    assert bot.load(saved(tmp_path, f"name: {name}\nsteps:[tap:x]")).name == yaml.safe_load(f"name: {name}\n")["name"]


@pytest.mark.parametrize(
    ("typed", "column", "message"),
    [
        ("- {tap:x,for:2f,gap:5}", 21, "has no unit"),
        ("－｛ｔａｐ：ｃｒｏｓｓｓ｝", 7, "Did you mean 'cross'?"),
        ("　-tap:corss", 7, "Did you mean 'cross'?"),
        ("- {to:(8,2),speeed:2}", 13, "Did you mean 'speed'?"),
        ("- wait: 1,500ms", 9, "could mean 1500 or 1.500"),
        ("- wait: 5m", 9, "minutes or milliseconds"),
        ("- [1,5, 2]", 3, "Decimals take a dot"),
        ("- [2², 1]", 4, "not a number"),
        ("- [1O, 1]", 4, "not a number"),
        ("- [1e999, 1]", 4, "out of range"),
        ("- tap: l1, r1", 8, "write a list"),
        ("- {tap: x, Tap: o}", 12, "given twice"),
        ("- tap cross", 3, "a colon"),
        ("- sleep: 1s", 3, "Did you mean 'wait'?"),
        ("- [8, 2\n- [1, 1]", 3, "never closed"),
        ("- tap: 'x", 8, "never closed"),
        ("- tap: x\x07", 9, "control character"),
        ("- !!python/object/apply:os.getcwd []", 3, "tags"),
        ("- {repeat: 3, steps: [sync: 0]}", 3, "takes no time"),
    ],
    ids=ascii,
)
def test_anything_else_gets_its_typed_place(tmp_path, typed, column, message):
    [(line, found, text)] = waypad("check", saved(tmp_path, f"{HEAD}steps:\n{typed}")).faults()
    assert (line, found) == (7, column)
    assert message in text


def test_the_caret_allows_for_wide_characters(tmp_path):
    assert "    －ｔａｐ：ｚｚ\n              ^" in waypad("check", saved(tmp_path, "steps:\n－ｔａｐ：ｚｚ")).err


def test_a_fault_in_a_stage_file_names_that_file(tmp_path):
    (tmp_path / "洞窟.yaml").write_bytes("# 洞窟の設定\nunit：100\n".encode("cp932"))
    assert (
        "洞窟.yaml:2:6: '100' has no unit" in waypad("check", saved(tmp_path, "stage: 洞窟.yaml\nsteps: [[1, 1]]")).err
    )


def full_width(text):
    return text.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000})


@pytest.mark.parametrize(
    "retype",
    [full_width, str.upper, lambda t: t.replace(": ", ":").replace(", ", ","), lambda t: t.replace(" ", "\xa0")],
)
@pytest.mark.parametrize("name", ["tour", "rhythm-stage", "menu-macro", "rock-field", "coins", "chase"])
def test_the_examples_retyped(tmp_path, name, retype):
    path = SEQUENCES / f"{name}.yaml"
    assert schedule(saved(tmp_path, retype(path.read_text(encoding="utf-8")))) == schedule(path)


def only_our_errors(data):
    with contextlib.suppress(bot.WaypadError):
        sequence, faults = read_sequence(source_of(SEQUENCES / "fuzz.yaml", data))
        assert all(f.place.line >= 1 and str(f) for f in faults)
        if sequence.performed < 1000 and not sequence.hooks:
            rehearse(sequence)


PIECES = [
    *"[]{}(),:-#&*!|>'\"\n\t\0 0.９：［、　“\\",
    "1e9",
    "0",
    "forever",
    "<<: ",
    "- ",
    "to: ",
    "1/0",
    "~",
    "do: use",
    "\x85",
]


@pytest.mark.parametrize("seed", range(8))
def test_damaged_examples_raise_only_our_errors(seed):
    rng = random.Random(seed)
    texts = [path.read_text(encoding="utf-8") for path in sorted(SEQUENCES.glob("*.yaml"))]
    for _ in range(250):
        text = rng.choice(texts)
        for _ in range(rng.randint(1, 4)):
            at, other = rng.randrange(len(text)), rng.randrange(len(text))
            text = text[:at] + rng.choice([*PIECES, text[other : other + 12]]) + text[at + rng.choice([0, 1, 3]) :]
        only_our_errors(text.encode())


@settings(max_examples=400)
@given(st.binary(max_size=80) | st.lists(st.sampled_from([*PIECES, "steps:"])).map(lambda p: "".join(p).encode()))
def test_noise_raises_only_our_errors(data):
    only_our_errors(data)
