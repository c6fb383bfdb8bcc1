"""These are copies of Waypad, from a commit or from the working tree, that a child process can run from."""

from __future__ import annotations

import compileall
import configparser
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent

# Every module is checked, since an editable install supplies from the checkout any that the copy lacks.
_LAUNCHER = """
import runpy, sys
tree, checkout, module = sys.argv[1:4]
del sys.argv[1:4]
sys.path[:1] = [tree, checkout]
try:
    runpy.run_module(module, run_name="__main__")
finally:
    for name, loaded in list(sys.modules.items()):
        if name.partition(".")[0] == "bot":
            assert loaded.__file__.startswith(tree + "/"), f"{name} came from {loaded.__file__}, not from {tree}"
"""


@dataclass(frozen=True)
class Tree:
    name: str
    folder: Path

    def running(self, module: str, *arguments: object) -> list[object]:
        """Give Python's arguments for running a module with this tree's `bot`, and asserting that it had no other."""
        return ["-c", _LAUNCHER, self.folder, CHECKOUT, module, *arguments]


def released(commit: str, folder: Path) -> Tree:
    """Unpack a commit into a new folder, or exit with the reason why that cannot be done."""
    if not shutil.which("git"):
        sys.exit("git is not installed, and this benchmark needs it to unpack the released commit.")
    command = ["git", "archive", "--format=tar", "--end-of-options", commit, "bot", "setup.cfg"]
    archive = subprocess.run(command, cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        sys.exit(
            f"git cannot unpack the commit {commit}: {archive.stderr.decode(errors='replace').strip()}\n"
            "Use a clone with its whole history (git fetch --unshallow), or name another commit with --commit."
        )
    folder.mkdir()
    subprocess.run(["tar", "-x", "-f", "-"], cwd=folder, input=archive.stdout, check=True)
    return _install(Tree(commit, folder))


def working(folder: Path) -> Tree:
    """Copy the working tree into a new folder, so that an edit during the run changes nothing."""
    shutil.copytree(CHECKOUT / "bot", folder / "bot", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(CHECKOUT / "setup.cfg", folder)
    return _install(Tree("working tree", folder))


def _install(tree: Tree) -> Tree:
    """Compile the bytecode and list the entry points as pip would. The installed ones may name modules that moved."""
    compileall.compile_dir(tree.folder / "bot", quiet=1)
    setup = configparser.ConfigParser(interpolation=None)
    setup.read(tree.folder / "setup.cfg", encoding="utf-8")
    name, version = setup["metadata"]["name"], setup["metadata"]["version"]
    metadata = tree.folder / f"{name}-{version}.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    groups = setup["options.entry_points"].items()
    (metadata / "entry_points.txt").write_text("".join(f"[{group}]\n{entries.strip()}\n" for group, entries in groups))
    return tree
