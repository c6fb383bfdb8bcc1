"""Sets up .venv and runs a task in it. Needs nothing but Python 3.11 or later.

python tasks.py demo [OPTIONS]   play the first example; the options go to `waypad run`
python tasks.py test [OPTIONS]   lint, check types and run the tests; the options go to pytest
python tasks.py quick [OPTIONS]  run only the quick tests
python tasks.py installer        build the installer for Windows, which needs Linux, NSIS and micromamba
python tasks.py bundle           rebuild the editor's copy of CodeMirror, which needs Node.js
"""

from __future__ import annotations  # so that an older Python gets as far as being told so

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
SKIP_DRIVER = "VGAMEPAD_SKIP_VIGEMBUS_INSTALL"  # on Windows, installing vgamepad otherwise opens a driver's installer


def demo(options: list[str]) -> None:
    if not any("virtual" in option for option in options):
        os.environ.setdefault(SKIP_DRIVER, "true")
    install(dev=False)
    # Ctrl+C reaches Waypad too, and it must be left to release the pad.
    signal.signal(signal.SIGINT, lambda *_: None)
    run("waypad", "run", "sequences/first-steps.yaml", *options)


def test(options: list[str]) -> None:
    if os.environ.get("CI"):
        os.environ.setdefault(SKIP_DRIVER, "true")
    install(dev=True)
    run("ruff", "check")
    run("ruff", "format", "--check")
    run("mypy", "--platform", "linux")
    run("mypy", "--platform", "win32")
    run("lint-imports")
    run("pytest", "--numprocesses", "auto", "--maxprocesses", "4", "--dist", "loadgroup", *options)


def quick(options: list[str]) -> None:
    install(dev=True)
    run("pytest", "--numprocesses", "auto", "--ignore", "tests/real", "-m", "not slow", *options)


def bundle(options: list[str]) -> None:
    if not (npm := shutil.which("npm")):
        sys.exit("This needs npm, which comes with Node.js.")
    for arguments in (["ci", "--no-audit", "--no-fund"], ["run", "build"]):
        if status := subprocess.call([npm, *arguments], cwd=ROOT / "bot" / "editor" / "codemirror"):
            sys.exit(status)


def installer(options: list[str]) -> None:
    install(dev=True)
    run("python", "-m", "installer.build")


def install(dev: bool) -> None:
    """Install the checkout into .venv, unless that was done since setup.cfg last changed."""
    if not any(SCRIPTS.glob("pip*")) and subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        sys.exit("Could not make .venv. On Debian and Ubuntu: sudo apt install python3-venv")
    digest = hashlib.sha256((ROOT / "setup.cfg").read_bytes()).hexdigest()
    stamp = VENV / "installed.txt"
    if stamp.exists() and stamp.read_text() in (f"{digest} dev=True", f"{digest} dev={dev}"):
        return
    if sys.platform == "win32" and os.environ.get(SKIP_DRIVER, "").lower() != "true":
        print(
            "The installer of ViGEmBus, the virtual pad's driver, may open now, perhaps behind this window.\n"
            f"This waits until you finish or cancel it. To go without it, set {SKIP_DRIVER}=true.",
            file=sys.stderr,
        )
    run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", ".[dev]" if dev else ".")
    stamp.write_text(f"{digest} dev={dev}")


def run(program: str, *arguments: str) -> None:
    """Run one of .venv's programs in the checkout. If it fails, exit with its status."""
    print("+", program, *arguments, file=sys.stderr, flush=True)
    if status := subprocess.call([str(SCRIPTS / program), *arguments], cwd=ROOT):
        sys.exit(status)


def main(arguments: list[str]) -> int:
    tasks = {"demo": demo, "test": test, "quick": quick, "installer": installer, "bundle": bundle}
    if not arguments or arguments[0] not in tasks:
        print(__doc__, file=sys.stderr)
        return 0 if arguments in (["-h"], ["--help"]) else 2
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before pip can check
        sys.exit(f"Waypad needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    try:
        tasks[arguments[0]](arguments[1:])
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
