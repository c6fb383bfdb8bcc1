"""conda-forge's Python for Windows under Wine, with Waypad's dependencies. It runs the checkout in place.

It is built once, in .cache. Each `with` block has a desktop and a network of its own, with only loopback.
"""

import configparser
import contextlib
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.rigs import ROOT, CommandError, locked, run, unavailable
from tests.rigs.desktop import desktop
from tests.rigs.network import loopback_only

COMPILER = "x86_64-w64-mingw32-gcc"
PYTHON = "3.11"
_WINDOWS = {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"}
_NOT_NEEDED = re.compile(r"(build|import-linter|mypy|playwright|pyxel|ruff|types-|vgamepad|%)")
# It has no wheel. One built on Linux has the Windows back end too, and lacks only the library that is stood in for.
_VGAMEPAD, _VIGEM_CLIENT = "vgamepad==0.2.0", Path(__file__).with_name("vigem_client.c")
# Rust's standard library, and so pydantic, needs this function, which Wine 8 lacks.
_RANDOM_C = """
__declspec(dllimport) unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *buffer, unsigned long long size) { return SystemFunction036(buffer, size); }
"""
# Wine 8 lacks a function that pyserial's list of ports names, and reports a read that timed out as error 1460.
# It also lacks the query by which psutil finds a process's program.
_PATCHES = {
    "psutil/_pswindows.py": ("cext.proc_exe(self.pid)", "self.cmdline()[0]"),
    "serial/tools/list_ports_windows.py": ("cfgmgr32.CM_MapCrToWin32Err", "lambda code, otherwise: code"),
    "serial/serialwin32.py": ("!= win32.ERROR_OPERATION_ABORTED:", "not in (win32.ERROR_OPERATION_ABORTED, 1460):"),
}


class Windows:
    def __init__(self, home):
        self.prefix = home / "prefix"
        self._python = home / "python" / "python.exe"
        self.environment = {
            "PATH": os.environ["PATH"],
            "DISPLAY": os.environ["DISPLAY"],
            "HOME": str(home),
            "WAYPAD_UNDER_WINE": "1",
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            "WINEPATH": windows_path(home / "python" / "Library" / "bin"),
            # NumPy needs more of the C library than Wine's own has.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b",
            "PYTHONPATH": windows_path(ROOT),
            "PYTHONPYCACHEPREFIX": windows_path(home / "pycache"),
        }

    def python(self, *arguments, timeout=3000):
        """Run Python in the checkout. Its streams are pipes, and what it prints is given as one text."""
        pipes = {"input": b"", "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = ["wine", self._python, *arguments]
        done = subprocess.run(command, cwd=ROOT, env=self.environment, timeout=timeout, **pipes)
        return done.returncode, done.stdout.decode(errors="replace")

    @contextlib.contextmanager
    def booted(self):
        """Wine's own processes start here, or they would inherit a test's pipes and keep them open."""
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)

        def stop():
            for option in ("-k", "-w"):  # these reach only the server of this prefix
                subprocess.run(["wineserver", option], env=self.environment, timeout=60, **quiet)

        self.prefix.mkdir(exist_ok=True)
        stop()  # a run that was killed may have left one
        with loopback_only():
            try:
                for command in (["wineserver", "-p120"], ["wineboot"], ["winecfg", "-v", "win10"]):
                    subprocess.run(command, env=self.environment, check=True, timeout=900, **quiet)
                yield self
            finally:
                stop()


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


@contextlib.contextmanager
def windows():
    if sys.platform != "linux" or platform.machine() != "x86_64":
        unavailable("the Wine rig needs x86-64 Linux")
    if not all(map(shutil.which, ("wine", COMPILER))):
        unavailable("Wine is missing: sudo apt install wine wine64 gcc-mingw-w64-x86-64-win32")
    if not shutil.which("micromamba"):  # Debian has no package of it, so .ci/run cannot install it
        pytest.skip("the Wine rig needs micromamba, to fetch Python for Windows")
    packages, cache = _packages(), ROOT / ".cache"
    recipe = [PYTHON, packages, _PATCHES, _RANDOM_C, _VIGEM_CLIENT.read_text(), _VGAMEPAD]
    home = cache / f"wine-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}"
    home.mkdir(parents=True, exist_ok=True)
    with locked(cache / "wine.lock"):
        if not (home / "built").exists():
            _build(home / "python", packages)
            (home / "built").touch()
        _register_waypad(home / "python" / "Lib" / "site-packages" / "waypad-0.dist-info")
        # The X server starts outside the private network, where it can see which display numbers are taken.
        with desktop(), Windows(home).booted() as machine:
            yield machine


def _packages():
    """Give what setup.cfg asks for. pip judges markers by the host, so what only Windows needs is named too."""
    setup = configparser.RawConfigParser()
    setup.read(ROOT / "setup.cfg")
    texts = [setup["options"]["install_requires"], *setup["options.extras_require"].values()]
    lines = {line for text in texts for line in text.splitlines() if line and not _NOT_NEEDED.match(line)}
    wanted = [each for each in map(Requirement, sorted(lines)) if not each.marker or each.marker.evaluate(_WINDOWS)]
    return [*(f"{each.name}{each.specifier}" for each in wanted), "colorama", "pip", "setuptools", "wheel"]


def _build(folder, packages):
    shutil.rmtree(folder, ignore_errors=True)
    site = folder / "Lib" / "site-packages"
    try:
        run("micromamba", "create", "-y", "-p", folder, "-c", "conda-forge", "--platform", "win-64", f"python={PYTHON}")
        for name in ("lib", "bin"):  # micromamba lays some packages out as on Unix, and Windows would see two `Lib`s
            shutil.rmtree(folder / name, ignore_errors=True)
        wheels = ["--platform", "win_amd64", "--python-version", PYTHON, "--only-binary=:all:", "--no-compile"]
        run(sys.executable, "-m", "pip", "install", *wheels, "--target", site, *packages)
        run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target", site, _VGAMEPAD)
    except CommandError as error:
        unavailable(f"Python for Windows could not be fetched. {error}")
    add_random_numbers(folder)
    library = site / "vgamepad" / "win" / "vigem" / "client" / "x64" / "ViGEmClient.dll"
    library.parent.mkdir(parents=True, exist_ok=True)
    run(COMPILER, "-shared", _VIGEM_CLIENT, "-o", library)
    for name, (old, new) in _PATCHES.items():
        file = site / name
        file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


def add_random_numbers(folder):
    run(COMPILER, "-shared", "-x", "c", "-", "-ladvapi32", "-o", folder / "bcryptprimitives.dll", input=_RANDOM_C)


def _register_waypad(folder):
    """Copy the checkout's version and entry points."""
    folder.mkdir(exist_ok=True)
    for name in ("METADATA", "entry_points.txt"):
        installed = distribution("waypad")
        (folder / name).write_text(installed.read_text(name) or installed.read_text("PKG-INFO"), "utf-8")
