"""Puts Waypad and its libraries, as built for Windows, in a folder."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PYTHON = "3.11"
_WINDOWS = {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt", "platform_machine": "AMD64"}
_WINDOWS |= {"python_version": PYTHON}
_VGAMEPAD = "vgamepad"


def _pip(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


def _needs(distribution: Distribution, extras: set[str]) -> list[Requirement]:
    environments = [_WINDOWS | {"extra": extra} for extra in ("", *extras)]
    every = map(Requirement, distribution.requires or ())
    return [each for each in every if not each.marker or any(map(each.marker.evaluate, environments))]


def _sorted_out(site: Path) -> tuple[list[str], list[Distribution]]:
    """Return what Waypad lacks there on Windows, and what it does not need. pip judges markers by the host."""
    unneeded = {canonicalize_name(each.name): each for each in distributions(path=[str(site)])}
    there, lacking, waiting, seen = dict(unneeded), [], [Requirement("waypad[all]")], set()
    while waiting:
        name = canonicalize_name((wanted := waiting.pop()).name)
        if name not in there:
            lacking += [f"{name}{wanted.specifier}"] * (name != _VGAMEPAD)
        elif (name, *wanted.extras) not in seen:
            seen.add((name, *wanted.extras))
            unneeded.pop(name, None)
            waiting += _needs(there[name], wanted.extras)
    return lacking, list(unneeded.values())


def install(checkout: Path, site: Path, scratch: Path) -> None:
    copy = shutil.copytree(checkout / "bot", scratch / "waypad/bot", ignore=shutil.ignore_patterns("node_modules"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):  # a stale build/ would get into the wheel
        shutil.copy(checkout / name, copy.parent)
    into = "install", "--no-compile", "--no-warn-conflicts", "--target", site
    _pip(*into, "--no-deps", copy.parent)
    wheels = "--platform", "win_amd64", "--python-version", PYTHON, "--only-binary=:all:"
    asked: set[str] = set()
    while lacking := _sorted_out(site)[0]:
        if asked >= {*lacking}:
            sys.exit(f"pip did not install {', '.join(lacking)}.")
        _pip(*into, *wheels, *lacking, *["--no-deps"] * bool(asked))
        asked |= {*lacking}
    for distribution in _sorted_out(site)[1]:
        for file in (file for file in distribution.files or () if ".." not in file.parts):
            (site / file).unlink(missing_ok=True)
    for folder in sorted(site.glob("**/"), reverse=True):
        if not any(folder.iterdir()):
            folder.rmdir()
    _add_vgamepad(site, scratch)
    shutil.rmtree(site / "bin", ignore_errors=True)


def _add_vgamepad(site: Path, scratch: Path) -> None:
    """Install it from its source, as it has no wheel. Built on Linux, it lacks its library, which the source has."""
    _pip("download", "--no-deps", "--dest", scratch, _VGAMEPAD)
    _pip(
        "install", "--no-compile", "--no-deps", "--target", site, source := next(scratch.glob(f"{_VGAMEPAD}-*.tar.gz"))
    )
    library = f"{_VGAMEPAD}/win/vigem/client/x64/ViGEmClient.dll"
    with tarfile.open(source) as archive:
        file = archive.extractfile(f"{source.name.removesuffix('.tar.gz')}/{library}")
        assert file
        (site / library).parent.mkdir(parents=True, exist_ok=True)
        (site / library).write_bytes(file.read())
