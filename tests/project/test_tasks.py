"""`tasks.py`, which runs before pip can check the version of Python."""

import os
import runpy
import shutil

import pytest

from tests.helpers import ROOT


def test_an_old_python_is_told_so(monkeypatch):
    tasks = runpy.run_path(str(ROOT / "tasks.py"), {"list": object})  # before 3.9, `list[str]` raises
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"needs Python 3\.11"):
        patch.setattr("sys.version_info", (3, 8))
        tasks["main"](["demo"])


@pytest.mark.parametrize(
    ("arguments", "is_skipped"), [(["demo"], True), (["demo", "--pad", "virtual"], False), (["test"], False)]
)
def test_on_windows_the_drivers_installer_is_skipped_or_announced(tmp_path, monkeypatch, capsys, arguments, is_skipped):
    shutil.copy(ROOT / "setup.cfg", tmp_path)
    (tmp_path / ".venv").mkdir()
    tasks, at_install = runpy.run_path(shutil.copy(ROOT / "tasks.py", tmp_path)), []

    def call(command, **_):
        if "pip" in command:
            at_install.append(("VGAMEPAD_SKIP_VIGEMBUS_INSTALL" in os.environ, "ViGEmBus" in capsys.readouterr().err))

    with monkeypatch.context() as patch:
        for name, value in {"sys.platform": "win32", "os.environ": {}, "subprocess.call": call}.items():
            patch.setattr(name, value)
        patch.setattr("signal.signal", lambda *_: None)
        tasks["main"](arguments)
    assert at_install == [(is_skipped, not is_skipped)]
