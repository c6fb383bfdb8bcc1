"""A package of Debian sid and all that it needs, unpacked in .cache to be a root folder. Nothing is installed.

Sid changes daily, and its packages are sometimes missing or in conflict. That skips a test, even in CI.
"""

import gzip
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.rigs import ROOT, CommandError, locked, run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def unpacked(package):
    """Give the folder. Delete it to get sid's newest version."""
    root = ROOT / ".cache" / f"sid-{package}"
    root.parent.mkdir(exist_ok=True)
    with locked(root.parent / f"{root.name}.lock"):
        if not root.exists():
            with tempfile.TemporaryDirectory(dir=root.parent) as folder:
                try:
                    _unpack(_download(package, Path(folder)), Path(folder, "root"))
                except (CommandError, subprocess.TimeoutExpired) as error:
                    pytest.skip(f"Debian sid's {package} cannot be had today. {str(error)[-1000:]}")
                Path(folder, "root").rename(root)
    return root


def release_of(package):
    """Give the version that its makers gave it, as in `2.8.2`."""
    changes = unpacked(package) / "usr" / "share" / "doc" / package / "changelog.Debian.gz"
    return re.search(rb"\((?:\d+:)?([\d.]*)", gzip.decompress(changes.read_bytes()))[1].decode()


def _mirror():
    if shutil.which("apt-get"):
        mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").stdout.split()
        if mirrors:
            return mirrors[0]
    pytest.skip("this machine's apt has no Debian mirror to fetch sid from")


def _download(package, folder):
    """apt is given its own sources, lists and cache, and is told that nothing is installed."""
    for name in ("lists/partial", "archives/partial", "empty"):
        (folder / name).mkdir(parents=True)
    (folder / "status").touch()
    (folder / "sources.list").write_text(f"deb [arch=amd64 signed-by={KEYRING}] {_mirror()} sid main\n")
    settings = {
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": folder / "empty",
        "Dir::State": folder,
        "Dir::State::Status": folder / "status",
        "Dir::Cache": folder,
        "Acquire::Languages": "none",
        "Acquire::Retries": 3,
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    run(*apt, "update", "--error-on=any")
    run(*apt, "install", "--download-only", "--no-install-recommends", package)
    return sorted((folder / "archives").glob("*.deb"))


def _unpack(archives, root):
    for archive in archives:
        run("dpkg-deb", "--extract", archive, root)
    for name in ("lib", "lib64"):
        if not (root / name).exists():
            (root / name).symlink_to(f"usr/{name}")
    for name in ("dev", "home", "proc", "sys", "tmp"):
        (root / name).mkdir(exist_ok=True)
