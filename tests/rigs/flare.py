"""Flare, unmodified, on an X server of its own."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from PIL import ImageGrab

from tests.rigs import unavailable
from tests.rigs.adapter import wait_for
from tests.rigs.desktop import desktop, running

_SETTINGS = {
    "fullscreen": 0,
    "resolution_w": 640,
    "resolution_h": 480,
    "move_type_dimissed": 1,  # spelt so by the game
    "mouse_aim": 0,
    "no_mouse": 1,
    "vsync": 0,
    "renderer": "sdl",
    "hwsurface": 0,
}
DRIVERS = {"SDL_RENDER_DRIVER": "software", "SDL_FRAMEBUFFER_ACCELERATION": "0", "SDL_AUDIODRIVER": "dummy"}


def save_file(home):
    return Path(home, ".local/share/flare/saves/empyrean/1/avatar.txt")


def install(home):
    """Write the game's settings under `home`, and return its command."""
    if not (program := shutil.which("flare", path=os.environ["PATH"] + ":/usr/games")):
        unavailable("this needs Flare: sudo apt install flare-game")
    (folder := Path(home, ".config/flare")).mkdir(parents=True, exist_ok=True)
    (folder / "settings.txt").write_text("".join(f"{key}={value}\n" for key, value in _SETTINGS.items()))
    (folder / "flare_lock").unlink(missing_ok=True)
    return [program, "--no-audio", "--renderer=sdl", "--mods=fantasycore,empyrean_campaign"]


@contextlib.contextmanager
def flare(home, *options):
    """Start the game with its files under `home`, and give its desktop."""
    command = [*install(home), *options]
    with desktop() as screen:
        env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        with running(command, env=env | DRIVERS | {"HOME": str(home)}, stdout=subprocess.DEVNULL):
            yield screen


def press(screen, *keys, seconds=0.15, then=0.0):
    for is_down in (True, False):
        for key in keys:
            screen.set_key(key, is_down=is_down)
        time.sleep(seconds if is_down else then)


DEVICE = "keyboard:up=w,left=a,down=s,right=d,cross=enter"
START = 27, 13
_SAVED = """\
name=Walker
option=male,head_short,images/portraits/male18.png
class=Adept,Exiled
xp=0
build=1,5,1,2
equipped_quantity=1,0,1,0,1,1,1
equipped=7,0,10,0,4,5,6
spawn=maps/perdition_harbor.txt,{},{}
campaign=empyrean_backstory,emp_arrival
engine_version=1.14
questlog_dismissed=1
"""
_TO_THE_EXIT = ("", 0.8), ("w a", 0.75), ("a", 0.47), ("", 0.6), ("s a", 1.25)


def put_in_town(home, tile):
    """Write a saved game in which the hero stands on a tile of Perdition Harbor."""
    save_file(home).parent.mkdir(parents=True, exist_ok=True)
    save_file(home).write_text(_SAVED.format(*tile))


def is_on_river_trail(home):
    return "spawn=maps/river_trail.txt" in save_file(home).read_text()


@contextlib.contextmanager
def in_town(home, tile=START, *options):
    put_in_town(home, tile)
    with flare(home, "--load-slot=1", *options) as screen:
        wait_for(lambda: time.sleep(0.2) or _has_health_bar(ImageGrab.grab()))
        time.sleep(0.5)
        yield screen


def _has_health_bar(picture):
    red, green, _ = picture.getpixel((60, 10))[:3]
    return red > 100 and red > 2 * green


def walk_to_river_trail(screen, home):
    """Press keys as a person would: over the bridge, along the road, and a few steps beyond the town."""
    for keys, seconds in _TO_THE_EXIT:
        press(screen, *keys.split(), seconds=seconds)
    for key in "wa":
        screen.set_key(key, is_down=True)
    wait_for(lambda: is_on_river_trail(home))
    time.sleep(1.5)
    press(screen, "w", "a", seconds=0, then=1.5)


def record(screen, home, path):
    """Run `waypad record` during that walk, and return its status and what it said."""
    command = [sys.executable, "-m", "bot", "record", path, "--sensor", "screen:Flare", "--device", DEVICE]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as recording:
        try:
            if any(line.startswith("Recording") for line in recording.stderr):
                walk_to_river_trail(screen, home)
        finally:
            recording.send_signal(signal.SIGINT)
        said = recording.stderr.read()
    return recording.returncode, said


def play(path, *options):
    command = [sys.executable, "-m", "bot", "run", path, "--pad", DEVICE, *options]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=300)
