"""`waypad pack`, and packages as strangers may make them."""

import shutil
import stat
import zipfile
from importlib.metadata import EntryPoint

import cv2
import pytest

import bot
from bot.packages.unpacking import unpack
from tests.helpers import ROOT, plan_json, timeline, waypad, write
from tests.vision.scenes import pasted, save, scenery, sign

STEPS = "steps: [tap: cross]"


def zipped(folder, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path := folder / "given.zip", "w", compression) as package:
        for name, data in files.items():
            package.writestr(name, data)
    return path


def test_a_package_has_only_its_files_and_the_presses_of_its_sequence(tmp_path):
    quest = shutil.copytree(ROOT / "examples/freedink", tmp_path / "mine") / "quest.yaml"
    write(quest.parent, "mine: {notify: [ntfys://secret]}", "games.yaml")
    presses, out = timeline(plan_json(quest)), tmp_path / "quest.zip"
    assert waypad("pack", quest, out).status == 0
    names = zipfile.ZipFile(out).namelist()
    assert (names[0], {name.rpartition(".")[2] for name in names}) == ("quest.yaml", {"yaml", "png", "jpg"})
    assert ("games.yaml" in names, waypad("pack", quest, out).status) == (False, 2)
    shutil.rmtree(quest.parent)
    assert timeline(plan_json(out)) == presses == timeline(plan_json(unpack(out, tmp_path / "theirs")))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["quest.zip", "theirs"]


def test_files_in_other_folders_go_along_and_a_journal_of_it_replays(tmp_path):
    for folder in ("routes", "maps"):
        (tmp_path / folder).mkdir()
    write(tmp_path / "maps", "unit: 100ms\nwalls: [{map: hall.txt}]", "hall.yaml")
    write(tmp_path / "maps", "...\n.#.\n...", "hall.txt")
    route = write(tmp_path / "routes", r"stage: ..\maps\hall.yaml" + "\nsteps: [[2, 2]]")
    assert waypad("pack", route, out := tmp_path / "out.zip").status == 0
    assert waypad("run", out, "--journal", tmp_path / "night").status == 0
    assert (tmp_path / "night/files/maps/hall.txt").read_text() == "...\n.#.\n..."


def test_a_full_path_is_not_packed(tmp_path):
    route = write(tmp_path, f"stage: {write(tmp_path, 'unit: 1s', 'hall.yaml')}\n{STEPS}")
    outcome = waypad("pack", route, out := tmp_path / "out.zip")
    assert (outcome.status, "lies outside the package" in outcome.err, out.exists()) == (2, True, False)


def test_a_folder_that_was_zipped_by_hand_on_another_system(tmp_path):
    files = {"my route/": "", "my route\\Route.yml": f"stage: hall.YAML\n{STEPS}".encode("utf-16")}
    files |= {"my route/Hall.yaml": "unit: 1s", "__MACOSX/my route/._Route.yml": b"\0\5\x16\7", "run.exe": "MZ"}
    assert waypad("check", package := zipped(tmp_path, files)).status == 0
    assert len(list(unpack(package, tmp_path / "out").parent.iterdir())) == 2


def link(name):
    (entry := zipfile.ZipInfo(name)).external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        *(({name: ""}, "leaves it") for name in ("../a", "/a", "b/../../a", "..\\a", "C:/a", "a:b", "nul.png", "a./b")),
        ({link("hall.yaml"): "elsewhere"}, "is a link"),
        ({"A.YAML": STEPS}, "two files called"),
        ({"b.yaml": STEPS}, "holds 2 sequences"),
        ({"b.yaml": "#" * (5 << 20), "c.yaml": "#" * (5 << 20)}, "more YAML than the limit"),
        ({str(number): "" for number in range(4096)}, "more files than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_refused(tmp_path, files, reason):
    outcome = waypad("check", zipped(tmp_path, {"a.yaml": STEPS, **files}))
    assert (outcome.status, reason in outcome.err) == (2, True), outcome.err


def test_sizes_and_damage(tmp_path, monkeypatch):
    whole = (package := zipped(tmp_path, {"a.yaml": STEPS + " " * 100_000})).read_bytes()
    understated = whole.replace((100_000 + len(STEPS)).to_bytes(4, "little"), len(STEPS).to_bytes(4, "little"))
    for data in (whole[:-30], understated, b"", whole[:40] + b"\xff" * 20 + whole[60:]):
        package.write_bytes(data)
        assert "is damaged" in waypad("check", package).err
    assert "unusual compression" in waypad("check", zipped(tmp_path, {"a.yaml": STEPS}, zipfile.ZIP_BZIP2)).err
    monkeypatch.setattr("bot.archives.MOST_BYTES", 50_000)
    package.write_bytes(whole)
    assert "its files are larger than the limit" in waypad("check", package).err


@pytest.mark.parametrize("name", ["../secret.png", "{folder}/secret.png", "a/../../secret.png", "/??/C:/secret.png"])
@pytest.mark.parametrize(
    "use", ["stage: '%s'", "stage: {unit: 1s, walls: [{map: '%s'}]}", "stage: {screen: {values: {a: {picture: '%s'}}}}"]
)
def test_it_can_read_nothing_outside_itself(tmp_path, name, use):
    save(tmp_path / "secret.png", sign())
    outcome = waypad("check", zipped(tmp_path, {"a.yaml": f"{use % name.format(folder=tmp_path)}\n{STEPS}"}))
    assert (outcome.status, "lies outside the package" in outcome.err) == (2, True), outcome.err


def test_it_cannot_use_another_projects_hook_or_bring_out_a_program(tmp_path, monkeypatch):
    program = {"a.yaml": f"stage: {{unit: 1s, walls: [{{map: go.bat}}]}}\n{STEPS}", "go.bat": "...\n..."}
    with pytest.raises(bot.WaypadError, match="cannot hold 'go"):
        unpack(zipped(tmp_path, program), tmp_path / "out")
    monkeypatch.setattr("bot.plugins._installed", lambda kind: [EntryPoint("mail", "mailer:Hook", "waypad.hooks")])
    outcome = waypad("check", zipped(tmp_path, {"a.yaml": f"hooks: [mail: {{host: a}}]\n{STEPS}"}))
    assert "only Waypad's own hooks" in outcome.err


@pytest.mark.parametrize(("size", "remark"), [((960, 720), "The run is done"), ((1280, 480), "has another shape")])
def test_in_a_window_of_another_size_it_plays_or_says_what_differs(tmp_path, size, remark):
    save(tmp_path / "sign.png", sign())
    frame = pasted(scenery(), sign(), 100, 100)
    wide = cv2.copyMakeBorder(frame, 0, 0, 0, 640, cv2.BORDER_REFLECT)
    save(tmp_path / "frame.png", wide if size == (1280, 480) else cv2.resize(frame, size))
    screen = "{size: [640, 480], values: {sign: {picture: sign.png, at: [100, 100]}}}"
    route = write(tmp_path, f"stage: {{screen: {screen}}}\nsteps: [{{until: sign, timeout: 200ms}}]")
    assert "Warning" not in waypad("pack", route, out := tmp_path / "out.zip").err
    assert remark in waypad("run", out, "--sensor", f"video:{tmp_path / 'frame.png'}").err
