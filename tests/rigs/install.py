"""Installs Waypad as a user would, into a fresh virtual environment that has only the declared dependencies."""

import os
import shutil
import sys
import venv

from tests.rigs import ROOT, CommandError, run, unavailable

LITTER = shutil.ignore_patterns(
    "node_modules", ".git", ".venv", ".*cache", ".hypothesis", "__pycache__", "*.egg-info", "build", "dist"
)


def from_wheel(folder):
    """Build a wheel and install it under `folder`. Gives the path of the `waypad` command."""
    _pip("wheel", "--no-deps", "--wheel-dir", folder, _copy_checkout(folder))
    return _install(folder, next(folder.glob("waypad-*.whl")))


def from_git(folder):
    """Commit the work tree to a new repository and install from its URL. Gives the path of the `waypad` command."""
    if not shutil.which("git"):
        unavailable("git is missing")
    source = _copy_checkout(folder)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-verify", "-m", "Test"]):
        run("git", *command, cwd=source, env=_environment())
    return _install(folder, f"git+{source.as_uri()}")


def _copy_checkout(folder):
    """Building writes into the source tree, so it gets a copy."""
    return shutil.copytree(ROOT, folder / "source", ignore=LITTER)


def _install(folder, requirement):
    venv.create(folder / "venv", symlinks=sys.platform != "win32")
    scripts = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    _pip("--python", shutil.which("python", path=scripts), "install", requirement)
    (folder / "source").rename(folder / "moved")  # The installed package must not lean on its source.
    command = shutil.which("waypad", path=scripts)
    assert command, "the package installed no waypad command"
    return command


def _pip(*arguments):
    try:
        run(sys.executable, "-m", "pip", *arguments, env=_environment())
    except CommandError as error:
        if "Failed to establish a new connection" in str(error):
            unavailable("pip cannot reach its package index")
        raise


def _environment():
    # Under a git hook, GIT_DIR and GIT_INDEX_FILE would point git at the real checkout.
    kept = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE", "PYTHONPATH")
    }
    return kept | {"VGAMEPAD_SKIP_VIGEMBUS_INSTALL": "true"}
