"""The main job works from an installed package, with no checkout in reach."""

import json
import os
import shutil
import subprocess

import pytest

from tests.rigs import ROOT, app, install, run


@pytest.mark.parametrize(
    "installer", [install.from_wheel, pytest.param(install.from_git, marks=pytest.mark.long)], ids=["wheel", "git-url"]
)
def test_an_installed_waypad_plays_the_first_example_and_serves_its_app(installer, tmp_path_factory, tmp_path):
    waypad = installer(tmp_path_factory.mktemp("install"))
    shutil.copy(ROOT / "sequences/first-steps.yaml", tmp_path)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    options = "--log", "log.jsonl", "--journal", "night"
    run(waypad, "run", "first-steps.yaml", *options, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL)

    sent = [json.loads(line)["buttons"] for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    assert ["down", "right"] in sent
    assert sent[-1] == []
    assert "<h2>Lateness</h2>" in (tmp_path / "night/report.html").read_text("utf-8")

    run(waypad, "new", "fight.yaml", "--recipe", "fight", cwd=tmp_path, env=environment)
    with app.running(tmp_path / "home", [waypad], cwd=tmp_path, env=environment) as client:
        shutil.copy(tmp_path / "fight.yaml", tmp_path / "home/sequences")
        assert [row["title"] for row in client.call("sequences")["rows"]] == ["Pace and fight"]
        for name in ("", "main.js", "app.css", "shared/frame-view.js"):
            assert len(client.get(name)) > 500
        shutil.copy(tmp_path / "first-steps.yaml", tmp_path / "home/sequences")
        client.call("save-game", name="Game", is_new=True, pad="sim")
        client.call("start", id="first-steps.yaml", game="Game")
        assert client.run_when(lambda run: "step" in run)["step"]
