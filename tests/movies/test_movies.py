"""Movies, out and in. They are read back here by decoders that share no code with the product."""

import contextlib
import io
import random
import struct
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bot
from bot.movies import bk2, p2m2
from bot.movies.movie import MovieError
from tests.helpers import ROOT, plan_json, waypad, write

SAMPLES = ROOT.parent / "shared" / "samples"
BUS, PRESSURES, NYMA = map(
    str.split,
    (
        "select l3 r3 start up right down left l2 r2 l1 r1 triangle circle cross square",
        "right left up down triangle circle cross square l1 r1 l2 r2",
        "up down left right select start triangle cross square circle l1 l2 r1 r2 l3 r3",
    ),
)
NEUTRAL_PORT = bytes.fromhex("ffff7f7f7f7f") + bytes(12)
NYMA_KEY = (
    "LogKey:#Disk Index|Power|Reset|Open Tray|Close Tray|#P1 Left Stick Up / Down|P1 Left Stick Left / Right|"
    "P1 Right Stick Up / Down|P1 Right Stick Left / Right|P1 D-Pad Up|P1 D-Pad Down|P1 D-Pad Left|P1 D-Pad Right|"
    "P1 Select|P1 Start|P1 △|P1 X|P1 □|P1 ○|P1 L1|P1 L2|P1 R1|P1 R2|P1 Left Stick, Button|P1 Right Stick, Button|"
    "P1 Analog|"
)
OCTO_KEY = (
    "LogKey:#Disc Select|Open|Close|Reset|#P1 LStick X|P1 LStick Y|P1 RStick X|P1 RStick Y|P1 Up|P1 Down|P1 Left|"
    "P1 Right|P1 Select|P1 Start|P1 Square|P1 Triangle|P1 Circle|P1 Cross|P1 L1|P1 R1|P1 L2|P1 R2|P1 L3|P1 R3|P1 MODE|"
)
ROUTE = (
    "stage: {rate: ntsc}\nsteps:\n- {tap: start, for: 1f, gap: 2f}\n- stick: {left: [1, 1]}\n- {hold: [x, l2], for: 2f}"
)


def p2m2_frames(path):
    """The frames that PCSX2 would play, as (buttons, [LX, LY, RX, RY])."""
    data = path.read_bytes()
    total = int.from_bytes(data[561:565], "little")
    assert (data[0], data[1:6], len(data)) == (1, b"PCSX2", 570 + 36 * (total + 1))
    frames = []
    for block in (data[570 + 36 * n : 606 + 36 * n] for n in range(1, total)):
        down = {name for bit, name in enumerate(BUS) if not block[bit // 8] >> bit % 8 & 1}
        assert list(block[6:18]) == [255 * (name in down) for name in PRESSURES]
        assert block[18:] == NEUTRAL_PORT or SAMPLES in path.parents
        frames.append((down, [*block[4:6], *block[2:4]]))
    return frames


def bk2_frames(path):
    lines = zipfile.ZipFile(path).read("Input Log.txt").decode().split("\r\n")
    assert (lines[0], lines[-2:]) == ("[Input]", ["[/Input]", ""])
    frames = []
    for line in lines[2:-2]:
        *axes, letters = line.split("|")[2].split(",")
        if lines[1] == NYMA_KEY:
            ly, lx, ry, rx = map(int, axes)
        else:
            rx, lx, ry, ly = (int(axis) >> 8 for axis in axes)
        frames.append(({name for name, letter in zip(NYMA, letters, strict=False) if letter != "."}, [lx, ly, rx, ry]))
    return frames


def frames_of(path):
    return {".p2m2": p2m2_frames, ".bk2": bk2_frames}[path.suffix](path)


def make_p2m2(blocks, *, savestate=0):
    blocks = [bytes(36), *(block.ljust(36, b"\0") for block in blocks), NEUTRAL_PORT * 2]
    return struct.pack("<B50s255s255sIIB", 1, b"PCSX2-v2", b"", b"Game", len(blocks) - 1, 0, savestate) + b"".join(
        blocks
    )


def make_bk2(lines, key=NYMA_KEY, header="Platform PSX", end="[/Input]", ending=".txt", others=()):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in others:
            archive.writestr(name, "not for Waypad")
        archive.writestr(f"Header{ending}", header)
        archive.writestr(f"Input Log{ending}", "\r\n".join(["[Input]", key, *lines, end, ""]))
    return buffer.getvalue()


def done(*arguments):
    outcome = waypad(*arguments)
    assert outcome.status == 0, outcome.err
    return outcome


def imported(folder, name, data):
    (folder / name).write_bytes(data)
    return done("import", folder / name, folder / "in.yaml", "--force"), folder / "in.yaml"


def there_and_back(folder, movie):
    done("import", movie, folder / "back.yaml", "--force")
    done("export", folder / "back.yaml", folder / f"back{movie.suffix}", "--force")
    return frames_of(folder / f"back{movie.suffix}")


def test_p2m2_plays_the_first_and_last_press_and_ends_neutral(tmp_path):
    done("export", write(tmp_path, ROUTE), tmp_path / "a.p2m2")
    rest, held = (set(), [127] * 4), ({"cross", "l2"}, [255, 0, 127, 127])
    assert p2m2_frames(tmp_path / "a.p2m2") == [({"start"}, [127] * 4), rest, rest, held, held, rest]
    assert (tmp_path / "a.p2m2").read_bytes()[569] == 0


def test_bk2_has_the_nymashock_layout(tmp_path):
    done("export", write(tmp_path, ROUTE), tmp_path / "a.bk2")
    archive = zipfile.ZipFile(tmp_path / "a.bk2")
    lines = archive.read("Input Log.txt").decode().split("\r\n")
    assert lines[1:3] == [NYMA_KEY, "|    0,....|  128,  128,  128,  128,.....S...........|"]
    assert lines[6:8] == ["|    0,....|    0,  255,  128,  128,.......X...L.....|", "[/Input]"]
    assert {"Platform PSX", "Core Nymashock"} <= set(archive.read("Header.txt").decode().split("\r\n"))
    assert archive.read("SyncSettings.json").count(b"\n") == 1


def test_a_savestate_is_copied_beside_the_movie(tmp_path):
    (tmp_path / "s.p2s").write_bytes(b"state")
    done("export", write(tmp_path, ROUTE), tmp_path / "a.p2m2", "--savestate", tmp_path / "s.p2s")
    assert (tmp_path / "a.p2m2").read_bytes()[569] == 1
    assert (tmp_path / "a.p2m2_SaveState.p2s").read_bytes() == b"state"


@pytest.mark.parametrize(
    ("text", "name", "options", "message"),
    [
        ("steps: [tap: x]", "a.p2m2", [], "Add `rate: ntsc`"),
        ("stage: {rate: pal}\nsteps: [wait: enter]", "a.bk2", [], ":2:9: a movie cannot wait"),
        ("stage: {rate: pal}\nsteps: [wait: {hp: 1}]", "a.bk2", [], "`assume: 5s`"),
        ("stage: {rate: pal}\nsteps: [{repeat: 3, until: {hp: 1}, steps: [tap: x]}]", "a.bk2", [], "`assume: 5s`"),
        ("stage: {rate: pal}\nsteps: [wait: 100h]", "a.bk2", [], "limit of 2,200,000 frames"),
        (ROUTE, "a.mp4", [], "End it in .p2m2"),
        (ROUTE, "a.p2m2", ["--savestate", "none.p2s"], "is no file"),
        (ROUTE, "a.bk2", ["--savestate", "none.p2s"], "is for .p2m2"),
        (ROUTE, "a.tasproj", [], "or .bk2 (BizHawk)"),
        (ROUTE, "none/a.bk2", [], "cannot write"),
    ],
)
def test_export_refuses_with_a_remedy_and_writes_nothing(tmp_path, text, name, options, message):
    outcome = waypad("export", write(tmp_path, text), tmp_path / name, *options)
    assert (outcome.status, [path.name for path in tmp_path.iterdir()]) == (2, ["route.yaml"])
    assert message in outcome.err


def test_assume_stands_in_for_a_wait_and_an_endless_sequence_is_cut(tmp_path):
    text = "stage: {rate: pal}\nsteps: [{repeat: forever, steps: [{wait: enter, assume: 9s}, {hold: x, for: 1s}]}]"
    assert "cut at one hour" in done("export", write(tmp_path, text), tmp_path / "a.bk2").err
    frames = bk2_frames(tmp_path / "a.bk2")
    assert (len(frames), frames[449][0], frames[450][0]) == (180_000, set(), {"cross"})


def test_nothing_is_overwritten_without_force_or_by_a_failure(tmp_path, monkeypatch):
    route, movie = write(tmp_path, ROUTE), tmp_path / "a.bk2"
    done("export", route, movie)
    before = route.read_bytes(), movie.read_bytes()
    assert "--force" in waypad("export", route, movie).err
    assert "--force" in waypad("import", movie, route).err

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    assert "No space" in waypad("export", route, movie, "--force", "--max-time", "1f").err
    assert "No space" in waypad("import", movie, route, "--force").err
    assert (route.read_bytes(), movie.read_bytes()) == before
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    "name", ["tasvideos-2frames.p2m2", "tasvideos-savestate.p2m2", "nymashock-2.8-rival-schools-target.bk2"]
)
def test_real_movies_come_back_frame_for_frame(tmp_path, name):
    if not (SAMPLES / name).exists():
        pytest.skip("other people's movies are not part of the project")
    assert there_and_back(tmp_path, SAMPLES / name) == frames_of(SAMPLES / name)


@pytest.mark.parametrize("suffix", [".p2m2", ".bk2"])
@pytest.mark.parametrize("seed", range(25))
def test_random_sequences_come_back_frame_for_frame(tmp_path, seed, suffix):
    rng = random.Random(seed)

    def steps(depth):
        for _ in range(rng.randint(1, 12)):
            buttons, frames = rng.sample(BUS[: rng.choice([3, 16])], rng.randint(1, 2)), rng.choice([1, 2, 3, 14, 40])
            tilt = f"{{{rng.choice(['left', 'right'])}: [{rng.uniform(-1, 1):.3f}, {rng.choice([0, 1, -0.3])}]}}"
            yield rng.choice(
                [
                    f"{{tap: {buttons}, for: {frames}f, gap: {rng.choice([1, 4, 50])}f, times: {rng.randint(1, 4)}}}",
                    f"{{hold: {buttons}, for: {frames}f}}",
                    f"{{wait: {frames}f}}",
                    f"{{press: {buttons}}}",
                    f"{{release: {rng.choice([buttons, 'all'])}}}",
                    f"{{stick: {tilt}{rng.choice(['', f', for: {frames}f'])}}}",
                    f"[{rng.randint(0, 5)}, {rng.randint(0, 5)}]",
                    f"{{repeat: {rng.randint(2, 4)}, steps: [{', '.join(steps(0))}, wait: 1f]}}"
                    if depth
                    else "{wait: 1f}",
                ]
            )

    route = write(tmp_path, f"stage: {{rate: ntsc, unit: 50ms}}\nsteps: [{', '.join(steps(1))}, {{tap: o}}]")
    done("export", route, tmp_path / f"a{suffix}")
    frames = frames_of(tmp_path / f"a{suffix}")
    planned = [set(hold["buttons"]) for hold in plan_json(route)["holds"] for _ in range(hold["frames"])]
    assert [down for down, _ in frames] in (planned, [*planned, set()])
    assert there_and_back(tmp_path, tmp_path / f"a{suffix}") == frames


def test_every_stick_byte_survives(tmp_path):
    blocks = [b"\xff\xff" + bytes([n, 255 - n, (n + 99) % 256, n]) for n in range(256)] + [NEUTRAL_PORT]
    (tmp_path / "a.p2m2").write_bytes(make_p2m2([block.ljust(18, b"\0") + NEUTRAL_PORT for block in blocks]))
    (tmp_path / "a.bk2").write_bytes(
        make_bk2(f"|    0,....|{n:5},{255 - n:5},{n:5},    7,{'.' * 17}|" for n in range(256))
    )
    for movie in (tmp_path / "a.p2m2", tmp_path / "a.bk2"):
        assert there_and_back(tmp_path, movie) == frames_of(movie)


def test_import_writes_what_a_person_would(tmp_path):
    steps = """\
  - wait: 200f
  - {tap: start, for: 2f, gap: 3f}
  - wait: 90f
  - {hold: [up, right], for: 40f}
  - press: r2
  - wait: 5f
  - {tap: cross, for: 1f, gap: 4f, times: 30}
  - release: r2
  - repeat: 5
    steps:
      - {stick: {left: [-1, 0]}, for: 9f}
      - {tap: square, for: 2f, gap: 2f, times: 2}
"""
    done("export", write(tmp_path, f"stage: {{rate: pal}}\nsteps:\n{steps}"), tmp_path / "a.p2m2")
    done("import", tmp_path / "a.p2m2", tmp_path / "b.yaml", "--rate", "pal")
    assert (tmp_path / "b.yaml").read_text().endswith(f"  rate: pal\nsteps:\n{steps}")


def test_columns_go_by_the_log_key(tmp_path):
    _, file = imported(tmp_path, "a.bk2", make_bk2(["|    1,...|  255,  128,  128,    0,......Q....r.....|"], OCTO_KEY))
    [hold] = plan_json(file)["holds"]
    assert (hold["buttons"], hold["sticks"]) == (["r1", "square"], {"left": [1, 0], "right": [0, 1]})
    _, file = imported(tmp_path, "a.bk2", make_bk2(["|.|X.|"], "LogKey:#Reset|#P1 Cross|P1 Up|"))
    assert plan_json(file)["holds"][0]["buttons"] == ["cross"]


@pytest.mark.parametrize(
    ("name", "data", "warning"),
    [
        (
            "a.p2m2",
            make_p2m2([NEUTRAL_PORT, NEUTRAL_PORT + b"\xfe" + NEUTRAL_PORT[1:]]),
            "player's input, first on frame 1",
        ),
        ("a.p2m2", make_p2m2([b"\xdf\xff\x7f\x7f\x7f\x7f\x40"]), "partial pressure"),
        ("a.p2m2", make_p2m2([NEUTRAL_PORT], savestate=1), "starts from a savestate"),
        ("a.bk2", make_bk2(["|r|.|.|"], "LogKey:#Reset|#P1 X|#P2 X|"), "the console's 'Reset'"),
        ("a.bk2", make_bk2(["|.|.|X|"], "LogKey:#Reset|#P1 X|#P2 X|"), "second player"),
        ("a.bk2", make_bk2(["|.M|"], "LogKey:#P1 X|P1 Analog|"), "Analog button"),
        ("a.bk2", make_bk2(["|    0,|.|", "|    1,|.|"], "LogKey:#Disk Index|#P1 X|"), "'Disk Index'"),
    ],
    ids=range(7),
)
def test_what_cannot_be_carried_over_is_named(tmp_path, name, data, warning):
    outcome, file = imported(tmp_path, name, data)
    assert warning in outcome.err
    assert warning in file.read_text()


GOOD_P2M2, GOOD_BK2 = (
    make_p2m2([NEUTRAL_PORT] * 9),
    make_bk2(["|    0,....|  128,  128,  128,  128,U................|"]),
)


@pytest.mark.parametrize("rate", ["ntsc", "pal"])
def test_a_bk2_keeps_its_rate(tmp_path, rate):
    done("export", write(tmp_path, f"stage: {{rate: {rate}}}\nsteps: [tap: cross]"), tmp_path / "a.bk2")
    assert (b"PAL 1\r\n" in zipfile.ZipFile(tmp_path / "a.bk2").read("Header.txt")) == (rate == "pal")
    assert "warning" not in done("import", tmp_path / "a.bk2", tmp_path / "b.yaml").err
    assert f"rate: {rate}" in (tmp_path / "b.yaml").read_text()


def test_the_rate_option_wins_over_the_movie_with_a_warning(tmp_path):
    (tmp_path / "a.bk2").write_bytes(make_bk2([], header="Platform PSX\r\nPAL True"))
    assert "says that it is PAL" in done("import", tmp_path / "a.bk2", tmp_path / "b.yaml", "--rate", "ntsc").err
    assert "rate: ntsc" in (tmp_path / "b.yaml").read_text()


@pytest.mark.parametrize("ending", [".txt", ""])
@pytest.mark.parametrize("name", ["a.bk2", "a.TASPROJ"])
def test_projects_and_entries_without_an_ending_are_read(tmp_path, name, ending):
    others = ["GreenZone", "Markers.txt", "Branches\\Input Log.txt"]
    _, file = imported(tmp_path, name, make_bk2(["|X|"] * 3, "LogKey:#P1 X|", ending=ending, others=others))
    assert [(hold["buttons"], hold["frames"]) for hold in plan_json(file)["holds"]] == [(["cross"], 3)]


@pytest.mark.parametrize(("key", "words"), [("SaveRam", "memory card"), ("Savestate", "Load that state")])
def test_a_bk2_that_does_not_start_afresh_gets_advice_that_can_be_followed(tmp_path, key, words):
    said = imported(tmp_path, "a.bk2", make_bk2([], header=f"StartsFrom{key} True"))[0].err
    assert (words in said, "--savestate" in said) == (True, False)


def test_an_ordinary_movie_has_no_warning(tmp_path):
    assert (
        "warning" not in imported(tmp_path, "a.p2m2", GOOD_P2M2)[0].err + imported(tmp_path, "a.bk2", GOOD_BK2)[0].err
    )


def lying_zip():
    """Its directory says that the log unpacks to 2 GB."""
    at = GOOD_BK2.rindex(b"PK\1\2") + 24
    return GOOD_BK2[:at] + struct.pack("<I", 2**31) + GOOD_BK2[at + 4 :]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.p2m2", GOOD_P2M2[:300], "cut off"),
        ("a.p2m2", GOOD_P2M2[:-5], "cut off"),
        ("a.p2m2", GOOD_P2M2[:-72], "cut off"),
        ("a.p2m2", GOOD_BK2, "not a PCSX2 recording"),
        ("a.p2m2", b"", "not a PCSX2 recording"),
        ("a.bk2", GOOD_P2M2, "not a BizHawk movie"),
        ("a.bk2", GOOD_BK2[:-30], "cut off"),
        ("a.bk2", lying_zip(), "limit of 192 MiB"),
        ("a.bk2", make_bk2([], end=""), "cut off"),
        ("a.bk2", make_bk2([], header="Platform NES"), "for 'NES'"),
        ("a.bk2", make_bk2(["|    0,....|  128,|"]), "line 3"),
        ("a.bk2", make_bk2(["|" + "." * 10_000]), "far too long"),
        ("a.bk2", make_bk2(["|.|"] * 2_200_001, "LogKey:#P1 X|"), "limit of 2,200,000 frames"),
    ],
    ids=range(13),
)
def test_a_bad_movie_is_refused(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    outcome = waypad("import", tmp_path / name, tmp_path / "out.yaml")
    assert (outcome.status, len(list(tmp_path.iterdir()))) == (2, 1)
    assert message in outcome.err


@settings(max_examples=600)
@given(
    st.sampled_from([(p2m2, GOOD_P2M2), (bk2, GOOD_BK2)]),
    st.lists(st.tuples(st.integers(0, 999), st.binary(max_size=3))),
)
def test_damaged_files_raise_only_our_errors(case, damage):
    reader, data = case[0], bytearray(case[1])
    for at, noise in damage:
        data[at % len(data) : at % len(data) + 1] = noise or b"\0"
    with contextlib.suppress(MovieError):
        assert all(isinstance(state, bot.PadState) for state, _ in reader.read(bytes(data)).runs)


@given(
    st.lists(st.text("|., 019-UX#\r", max_size=60), max_size=5),
    st.sampled_from([NYMA_KEY, "LogKey:#P1 X|P1 LStick X|"]),
)
def test_damaged_input_logs_raise_only_our_errors(lines, key):
    with contextlib.suppress(MovieError):
        assert bk2.read(make_bk2(lines, key)).frames <= sum(line.count("\r") + 1 for line in lines)
