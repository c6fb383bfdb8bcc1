"""`waypad run --game flare` on the example's laps, with the game itself as the judge of their count.

A mod adds two trigger areas to the town. The far one arms a lap, the near one pays a coin for it, and both save.
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.rigs import ROOT, flare
from tests.rigs.desktop import desktop

EXAMPLE = ROOT / "examples" / "flare"
_JUDGE = """\
APPEND

[event]
type=event
location=18,9,4,9
activate=on_trigger
requires_not_status=far_end
set_status=far_end
save_game=true

[event]
type=event
location=26,9,4,7
activate=on_trigger
requires_status=far_end
unset_status=far_end
reward_currency=1
save_game=true
"""


def install_judge(home):
    (mod := Path(home, ".local/share/flare/mods/judge")).joinpath("maps").mkdir(parents=True)
    (mod / "settings.txt").write_text("description=Counts laps\ngame=flare-game\n")
    (mod / "maps/perdition_harbor.txt").write_text(_JUDGE)


def laps_paid(home):
    return int(re.search(r"^carried_quantity=(\d+)", flare.save_file(home).read_text(), re.MULTILINE)[1])


class Laps:
    def __init__(self, home, screen, run):
        self.home, self.screen, self.run, self.journal = home, screen, run, home / "night"

    def game(self):
        """Return the process of the one Flare that this run has started, or None."""
        with contextlib.suppress(psutil.Error):
            children = psutil.Process(self.run.pid).children()
            return next((child for child in children if child.name() == "flare"), None)
        return None

    def summary(self):
        path = self.journal / "journal.json"
        return json.loads(path.read_text()) if path.exists() else {}

    def counted(self):
        return int(self.summary().get("variables", {}).get("laps", 0))

    def paid(self):
        """Return the laps that the game has counted."""
        return laps_paid(self.home)

    def await_a_lap(self, seconds):
        """Tell whether the run counts another lap within this time."""
        before, deadline = self.counted(), time.monotonic() + seconds
        while self.counted() == before and self.run.poll() is None and time.monotonic() < deadline:
            time.sleep(0.1)
        return self.counted() > before

    def said(self):
        return (self.home / "said.txt").read_text()

    def replay(self):
        command = [sys.executable, "-m", "bot", "plan", self.home / "flare/laps.yaml", "--replay", self.journal]
        return subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True).stderr


@contextlib.contextmanager
def running_laps(home, address, *options, frozen=None):
    """Start the run on a desktop with no game on it. Its notices go to `address`."""
    program, *arguments, mods = flare.install(home)
    shutil.copytree(EXAMPLE, home / "flare")
    if frozen:
        stage = home / "flare/route-1.yaml"
        stage.write_text(f"{stage.read_text()}frozen: {frozen}\n")
    flare.put_in_town(home, (24, 13))
    install_judge(home)
    (home / "games.yaml").write_text(
        f"flare:\n  pad: {flare.DEVICE},circle=escape\n  sensor: screen:Flare\n  notify: {address}\n"
        f"  launch: [{', '.join([program, *arguments, mods + ',judge'])}]\n  lock_files: ~/.config/flare/flare_lock\n"
    )
    command = [
        sys.executable,
        "-m",
        "bot",
        "run",
        home / "flare/laps.yaml",
        "--game",
        "flare",
        "--journal",
        home / "night",
        *options,
    ]
    with desktop(managed=True, size="800x600") as screen, (home / "said.txt").open("w") as said:
        env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        env |= flare.DRIVERS | {"HOME": str(home), "WAYPAD_HOME": str(home)}
        with subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=said, stderr=said) as run:
            laps = Laps(home, screen, run)
            try:
                yield laps
            finally:  # a game that is still running goes with its X server, unless it has been stopped
                game = laps.game()
                run.terminate()
                with contextlib.suppress(psutil.Error):
                    game and game.kill()
