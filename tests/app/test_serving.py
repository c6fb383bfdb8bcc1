"""The app in a process of its own, asked as its page asks. Its game is the `sim` pad."""

import io
import json
import os
import subprocess
import sys
import urllib.parse
import zipfile

import psutil
import pytest

from bot.night.format import read_summary
from tests.helpers import write
from tests.night import server as notices
from tests.rigs import app
from tests.rigs.app import Refused, eventually

pytestmark = pytest.mark.slow
LAPS = """
name: Laps
about: Taps <b>cross</b>.
settings:
  goal: {ask: "How many?", default: 1000, min: 1}
  button: {default: cross, options: [cross, circle]}
  loud: {default: false}
vars: {laps: 0}
steps:
  - repeat: forever
    until: laps >= goal
    steps: [{label: lap, tap: $button}, add: laps]
  - finish: Made $laps
"""
NOISY_PAD = """
import os
import bot

@bot.pad("noisy")
class Noisy(bot.Pad):
    def send(self, state):
        os.write(1, b".")
"""


def started_with_laps(client):
    client.call("save-game", name="Game", is_new=True, pad="sim")
    write(client.home / "sequences", LAPS, "laps.yaml")
    return client


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with app.running(tmp_path_factory.mktemp("home")) as client:
        yield started_with_laps(client)


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as package:
        for name, text in files.items():
            package.writestr(name, text)
    return data.getvalue()


def start(client, **options):
    client.call("start", id="laps.yaml", game="Game", **options)


def test_the_list_has_sequences_and_broken_files_but_no_stage_files(client):
    (folder := client.home / "sequences/cave").mkdir()
    write(folder, "unit: 100ms", "stage.yaml")
    write(folder, "steps: [", "broken.yaml")
    path = write(folder, "name: Deep\nstage: stage.yaml\nsteps: []", "route.yaml")
    assert {row["title"] for row in client.call("sequences", search="CAVE")["rows"]} == {"broken", "Deep"}
    assert client.call("sequence", id="cave/broken.yaml")["fault"].startswith(f"cave{os.sep}broken.yaml:")
    path.write_text("name: Deeper\nsteps: []")
    assert [row["title"] for row in client.call("sequences", search="cave deep")["rows"]] == ["Deeper"]


def test_a_form_is_made_from_the_settings_and_refuses_what_they_do(client):
    fields = client.call("sequence", id="laps.yaml")["settings"]
    assert [(field["ask"], field["kind"], field["default"]) for field in fields] == [
        ("How many?", "number", "1000"),
        ("button", "choice", "cross"),
        ("loud", "flag", "0"),
    ]
    with pytest.raises(Refused, match=r"^'goal' cannot be 0. Give it 1 or more"):
        start(client, settings={"goal": "0"})


@pytest.mark.parametrize("id_", ["../games.yaml", "cave/../../games.yaml", "..\\games.yaml", "{home}/games.yaml", ""])
def test_the_page_cannot_name_a_file_outside_the_library(client, id_):
    for name in ("sequence", "pack", "edit"):
        with pytest.raises(Refused, match=r"not in the library|no longer in"):
            client.call(name, id=id_.format(home=client.home), game=None)
    with pytest.raises(Refused, match="404"):
        client.get("packages/%2e%2e/games.yaml")


def test_the_guards_of_the_editor_stand_before_it(client):
    with pytest.raises(Refused, match="403"):
        app.Client(urllib.parse.urljoin(client.address, "/"), client.home).call("games")


def test_a_stopped_run_is_listed_and_carried_on_with_its_counts(client):
    start(client, settings={"goal": "25"})
    client.run_when(lambda run: run.get("laps_an_hour"))
    client.call("order", order="pause")
    client.run_when(lambda run: run["status"].startswith("Paused"))
    with pytest.raises(Refused, match="another run"):
        start(client)
    assert client.call("history")["rows"][0]["ending"] == "running"
    client.call("order", order="stop")
    stopped = client.ending()["outcome"]
    assert (stopped["ending"], stopped["carry_on"]) == ("stopped", "lap")
    assert b"The run was stopped." in client.get(f"report?id={stopped['id']}")

    client.call("carry-on", id=stopped["id"])
    done = client.ending()["outcome"]
    assert (done["ending"], done["last_words"], done["carry_on"]) == ("done", "Made 25", None)
    assert done["played_ms"] < 2500
    assert [row["id"] for row in client.call("history", sequence="laps.yaml")["rows"][:2]] == [
        done["id"],
        stopped["id"],
    ]


def test_a_failed_run_is_listed_with_its_reason(client):
    write(client.home / "sequences", "steps:\n  - tap: cross\n  - fail: No potions are left.", "short.yaml")
    client.call("start", id="short.yaml", game="Game")
    outcome = client.ending()["outcome"]
    assert (outcome["ending"], outcome["reason"]) == ("failed", "Line 3: No potions are left.")


def test_a_journal_that_is_just_beginning_is_not_listed_as_damaged(client):
    (folder := client.home / "journals/new.yaml/2026-01-01_000000").mkdir(parents=True)
    assert client.call("history", sequence="new.yaml")["rows"] == []
    (folder / "journal.json").write_text("{")
    assert [row["ending"] for row in client.call("history", sequence="new.yaml")["rows"]] == ["damaged"]
    (folder / "journal.json").unlink()


def test_a_button_with_no_key_is_refused_in_the_apps_words(client):
    client.call("save-game", name="Keys", is_new=True, pad="keyboard:circle=x,window=No such game")
    client.call("start", id="laps.yaml", game="Keys")
    run = client.ending()
    assert "outcome" not in run
    assert (
        run["refusal"]
        == "Line 11: the keyboard pad has no key for cross. Give it one by changing the game, under Games."
    )


def test_a_trial_and_the_end_of_a_run_are_sent(client):
    with notices.serving() as server:
        client.call("try-notice", address=server.address)
        client.call("save-game", name="Told", is_new=True, pad="sim", address=server.address)
        client.call("start", id="laps.yaml", game="Told", minutes=0.005)
        run = client.ending()
        assert [text.split(".")[0] for text in server.taken] == ["This is a trial", "The time was up"]
    assert notices.SECRET not in str(run)


def test_a_package_is_kept_whole_and_a_copy_of_it_is_edited(client):
    data = client.get(f"packages/{client.call('pack', id='laps.yaml')['name']}")
    ids = [json.loads(client.get("api/add-package?name=..%2FMy%20Laps.ZIP", data))["id"] for _ in range(2)]
    assert ids == ["my-laps.zip", "my-laps-2.zip"]
    opened = client.call("edit", id=ids[0], game="Game")
    assert opened["id"] == "my-laps/laps.yaml"
    assert b"Taps <b>cross" in client.get(f"{opened['address']}api/file")
    assert (client.home / "sequences/my-laps.zip").read_bytes() == data


@pytest.mark.parametrize(
    "data",
    [b"not a zip", zipped({"a.yaml": "stage: ../../games.yaml\nsteps: []"}), zipped({"../a.yaml": "steps: []"})],
    ids=["damaged", "reads-outside", "lies-outside"],
)
def test_a_bad_package_leaves_nothing_behind(client, data):
    before = set(client.home.rglob("*"))
    with pytest.raises(Refused, match=r"bad\.zip"):
        client.get("api/add-package?name=bad.zip", data)
    assert set(client.home.rglob("*")) == before


def test_starting_it_again_leads_to_the_one_that_runs(client):
    command = [sys.executable, "-m", "bot", "app", "--no-browser"]
    env = os.environ | {"WAYPAD_HOME": str(client.home)}
    second = subprocess.run(command, env=env, capture_output=True, text=True, timeout=app.PATIENCE_S)
    assert (second.returncode, second.stdout.strip()) == (0, client.address)


def process_of(client):
    return next(each for each in psutil.Process().children() if each.environ().get("WAYPAD_HOME") == str(client.home))


def test_a_run_has_the_apps_plugins_and_stops_in_good_order_if_the_app_is_killed(tmp_path):
    plugin = write(tmp_path, NOISY_PAD, "noisy.py")
    with app.running(tmp_path, options=["--plugin", plugin]) as client:
        started_with_laps(client).call("save-game", name="Game", is_new=False, pad="noisy")
        start(client)
        client.run_when(lambda run: run.get("laps_an_hour"))
        journal = tmp_path / "journals" / client.call("history")["rows"][0]["id"]
        process_of(client).kill()
    assert eventually(lambda: read_summary(journal).end).verdict == "The run was stopped."


def test_a_killed_run_can_be_carried_on_and_quit_ends_the_next_in_good_order(tmp_path):
    with app.running(tmp_path) as client:
        start(started_with_laps(client))
        eventually(lambda: any(row["counters"] for row in client.call("history")["rows"]))
        (run,) = process_of(client).children()
        run.kill()
        killed = client.ending()["outcome"]
        assert (killed["ending"], killed["carry_on"]) == ("cut off", "lap")
        assert b"Laps" in client.get(f"report?id={killed['id']}")
        client.call("carry-on", id=killed["id"])
        client.run_when(lambda run: "step" in run)
        carried_on = client.call("history")["rows"][0]["id"]
        client.call("quit")
        eventually(lambda: not (tmp_path / "app.address").exists())
    assert read_summary(tmp_path / "journals" / carried_on).end.verdict == "The run was stopped."
