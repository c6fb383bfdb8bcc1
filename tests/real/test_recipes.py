"""Each recipe is made as the app's page makes it, and played against a game that can tell whether it worked."""

import statistics
import time

import pytest

from tests.rigs import app, arcade, flare, flare_laps
from tests.rigs.app import eventually
from tests.rigs.desktop import desktop

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def arcade_hall(tmp_path_factory):
    with desktop(managed=True) as screen, app.running(tmp_path_factory.mktemp("home")) as client:
        client.call("save-game", name="Game", is_new=True, pad=arcade.PAD, sensors=[f"screen:{arcade.TITLE}"])
        yield screen, client


@pytest.fixture
def start(arcade_hall):
    """Makes a recipe by pointing at a game's pictures, and starts it. Gives the client once the run is playing."""
    client = arcade_hall[1]

    def start(game, recipe, boxes, **settings):
        draft = client.call("draft", recipe=recipe, game="Game")
        sights = next(each["sights"] for each in client.call("recipes") if each["name"] == recipe)
        calls, text = f"drafts/{draft['number']}/api", draft["text"]
        for sight, box in zip(sights, boxes, strict=True):
            client.call(f"{calls}/look", text=text, stage=0)
            time.sleep(0.3)  # a window that is newly watched has to draw itself again
            frame = client.call(f"{calls}/look", text=text, stage=0)["frame"]
            mark = {"kind": sight["kind"], "name": sight["name"], "box": box}
            text = client.call(f"{calls}/mark", text=text, stage=0, frame=frame, mark=mark)["text"]
        made = client.call(f"{calls}/finish", text=text, title=recipe)
        game.is_posing = False
        client.call("start", id=made["id"], game="Game", settings=settings, minutes=1)
        client.run_when(lambda run: "step" in run and not run["status"])
        return client

    return start


def test_pace_and_fight_counts_each_battle_once(arcade_hall, start):
    with arcade.Grass().on(arcade_hall[0]) as game:
        run = start(game, "fight", [arcade.LEFT], goal="2", stride="0.3").ending()
    assert (run["outcome"]["verdict"], run["outcome"]["last_words"]) == ("The run is done.", "Battles fought: 2")
    assert game.wins == 2


def test_the_hunt_resets_the_usual_and_leaves_the_rare_one_alone(arcade_hall, start):
    with arcade.Shrine().on(arcade_hall[0]) as game:
        run = start(game, "hunt", [arcade.LEFT, arcade.RIGHT], patience="2").ending()
    assert run["outcome"]["last_words"] == "This one looks different. Resets before it: 2", run["report"]
    assert game.encounters == 3
    assert game.right is game.RARE


def test_each_flash_gets_one_press_however_long_it_lasts(arcade_hall, start):
    with arcade.Storm().on(arcade_hall[0]) as game:
        client = start(game, "flash", [arcade.LEFT], goal="3")
        game.flashes += [0.5, 1.5, 0.5]
        run = client.ending()
    assert run["outcome"]["verdict"] == "The run is done.", run["report"]
    assert game.answers == [1, 1, 1]


def test_the_rhythm_is_kept_for_as_long_as_the_round_lasts(arcade_hall, start):
    with arcade.Rope().on(arcade_hall[0]) as game:
        client = start(game, "rhythm", [arcade.LEFT], pace="120")
        client.run_when(lambda run: "until cue" in run["step"])
        assert game.jumps == []
        game.is_ready = True
        run = client.ending()
    assert run["outcome"]["verdict"] == "The run is done.", run["report"]
    assert len(game.jumps) == 8
    assert statistics.linear_regression(range(8), game.jumps).slope == pytest.approx(0.5, abs=0.04)


def test_a_lap_that_is_recorded_in_flare_is_repeated(tmp_path):
    flare_laps.install_judge(tmp_path)
    mods = "--mods=fantasycore,empyrean_campaign,judge"
    with flare.in_town(tmp_path, flare.START, mods) as screen, app.running(tmp_path / "home") as client:
        client.call("save-game", name="Flare", is_new=True, pad=flare.DEVICE, sensors=["screen:Flare"])
        draft = client.call("draft", recipe="route", game="Flare")
        calls = f"drafts/{draft['number']}/api"
        client.call(f"{calls}/record", text="", stage=0, page="", aim="maps", device=draft["device"])
        client.call(f"{calls}/order", order="focus")
        eventually(lambda: client.call(f"{calls}/job")["status"].startswith("Recording"))
        for keys, seconds in ("", 0.8), ("w a", 0.75), ("a", 0.47), ("", 0.6), ("d", 0.47), ("s d", 0.75), ("", 0.6):
            flare.press(screen, *keys.split(), seconds=seconds)
        client.call(f"{calls}/order", order="stop")
        eventually(lambda: client.call(f"{calls}/job")["state"] != "recording")
        made = client.call(f"{calls}/finish", text=draft["text"], title="Laps")
        assert "stage: route-1.yaml" in (tmp_path / "home/sequences" / made["id"]).read_text()
        before = flare_laps.laps_paid(tmp_path)

        client.call("start", id=made["id"], game="Flare", settings={"goal": "2"}, minutes=1)
        run = client.ending()
        assert run["outcome"]["last_words"] == "Laps played: 2", run["report"]
        assert flare_laps.laps_paid(tmp_path) == before + 2
