"""`tasks.py`, which runs before pip can check the version of Python."""

import runpy

import pytest

from tests.helpers import ROOT


def test_an_old_python_is_told_so(monkeypatch):
    tasks = runpy.run_path(str(ROOT / "tasks.py"), {"list": object})  # before 3.9, `list[str]` raises
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"needs Python 3\.11"):
        patch.setattr("sys.version_info", (3, 8))
        tasks["main"](["demo"])
