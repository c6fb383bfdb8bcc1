"""The installer, under Wine in a fresh prefix. Building it is too slow for CI, so set WAYPAD_INSTALLER to its path."""

import contextlib
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tests.helpers import write
from tests.rigs import app, wine
from tests.rigs.desktop import desktop

pytestmark = pytest.mark.skipif(not os.environ.get("WAYPAD_INSTALLER"), reason="set WAYPAD_INSTALLER to an installer")
WINDOW = """
import sys, time, sdl2, sdl2.ext
sdl2.ext.init()
(window := sdl2.ext.Window("Target", (200, 100))).show()
sdl2.SDL_RaiseWindow(window.window)
print("open", flush=True)
while True:
    for event in sdl2.ext.get_events():
        if event.type in (sdl2.SDL_KEYDOWN, sdl2.SDL_KEYUP) and not event.key.repeat:
            print("+-"[event.type == sdl2.SDL_KEYUP] + chr(event.key.keysym.sym), flush=True)
    time.sleep(0.01)
"""
LONG_PATH = ";".join(rf"%USERPROFILE%\tools\{number}" for number in range(100))


def test_it_installs_plays_serves_and_leaves_the_users_files(tmp_path):
    with desktop(), (machine := wine.Windows(tmp_path)).booted(), contextlib.ExitStack() as stack:
        bare = {name: value for name, value in machine.environment.items() if name not in ("PYTHONPATH", "WINEPATH")}
        options = {"env": bare, "cwd": tmp_path, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}

        def run(*command):
            done = subprocess.run(["wine", *command], **options, stderr=subprocess.STDOUT, timeout=900)
            assert done.returncode == 0, done.stdout
            return done.stdout

        def start(*command):
            process = stack.enter_context(subprocess.Popen(["wine", *command], **options, stderr=subprocess.PIPE))
            stack.callback(process.kill)
            return process

        wine.add_random_numbers(machine.prefix / "drive_c/windows/system32")
        run("reg", "add", r"HKCU\Environment", "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", LONG_PATH)
        run(Path(os.environ["WAYPAD_INSTALLER"]).absolute(), "/S")
        (folder,) = machine.prefix.glob("drive_c/users/*/AppData/Local/Programs/Waypad")
        program, user = folder / "waypad-program", folder.parents[3]
        assert f"{LONG_PATH};C:" in run("reg", "query", r"HKCU\Environment")
        assert len(list(user.rglob("Waypad.lnk"))) == 1
        assert all(map(any, (path.iterdir() for path in (program / "licences").iterdir() if path.is_dir())))
        waypad = program / "bin/waypad.exe"
        assert "lacks its extra" not in run(waypad, "doctor")
        run(program / "python/python.exe", "-c", "import scipy.optimize, scipy.spatial, shapely, cv2, apprise, pooch")

        window = start(program / "python/python.exe", write(tmp_path, WINDOW, "window.py").name)
        assert window.stdout.readline() == "open\n"
        route = write(tmp_path, "steps: [{tap: cross, for: 200ms, gap: 200ms}, {tap: circle, for: 200ms}]")
        run(waypad, "run", route.name, "--pad", "keyboard:cross=k,circle=l,window=Target")
        assert [window.stdout.readline().strip() for _ in range(4)] == ["+k", "-k", "+l", "-l"]

        if (documents := user / "Documents").is_symlink():  # Wine links it to a folder outside the prefix
            documents.unlink()
            documents.mkdir()
        client = app.Client(start(waypad, "app", "--no-browser").stdout.readline().strip(), None)
        assert b"Waypad" in client.get("")
        client.call("save-game", name="Target", is_new=True, pad="keyboard:cross=m,circle=n,window=Target")
        shutil.copy(route, documents / "Waypad/sequences")
        client.call("start", id=route.name, game="Target")
        assert client.ending()["outcome"]["ending"] == "done"
        assert [window.stdout.readline().strip() for _ in range(4)] == ["+m", "-m", "+n", "-n"]
        stack.close()
        subprocess.run(["wineserver", "-k"], env=bare)

        (user / "AppData/Roaming/waypad").mkdir(exist_ok=True)
        own = [Path(shutil.copy(route, place)) for place in (folder, user / "AppData/Roaming/waypad")]
        run(folder / "uninstall.exe", "/S")
        for _ in range(600):  # it carries on as a copy of itself
            if not (folder / "uninstall.exe").exists():
                break
            time.sleep(0.5)
        assert (list(folder.iterdir()), own[1].exists(), list(user.rglob("Waypad.lnk"))) == (own[:1], True, [])
        assert (documents / "Waypad/sequences" / route.name).exists()
        assert run("reg", "query", r"HKCU\Environment", "/v", "Path").split()[-1] == LONG_PATH
