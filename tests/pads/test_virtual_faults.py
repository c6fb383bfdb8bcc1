"""The virtual pad's messages on machines that cannot have one. The missing parts are staged, so these run anywhere."""

import importlib.metadata
import sys
from types import SimpleNamespace

import pytest

from bot import plugins
from bot.errors import PadError, PadOpenError, PadUnavailableError, UsageError
from bot.gamepad import NEUTRAL
from bot.pads import virtual
from bot.pads.virtual import VirtualPad
from tests.rigs import ROOT, run

NO_BUS = "raise RuntimeError('Error: VIGEM_ERROR_BUS_NOT_FOUND')"
NO_LIBRARY = "raise OSError('libevdev.so.2: cannot open shared object file')"
NO_SLOT = "def VDS4Gamepad(): raise RuntimeError('Error: VIGEM_ERROR_NO_FREE_SLOT')\nVX360Gamepad = VDS4Gamepad"


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Pretend to be `platform`, with a vgamepad whose whole source is `source`."""

    def pretend(platform, source, version):
        def find_version(name):
            if version is None:
                raise importlib.metadata.PackageNotFoundError(name)
            return version

        monkeypatch.setattr(virtual, "sys", SimpleNamespace(platform=platform))
        monkeypatch.setattr(importlib.metadata, "version", find_version)
        (tmp_path / "vgamepad.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)

    monkeypatch.delitem(sys.modules, "vgamepad", raising=False)
    yield pretend
    sys.modules.pop("vgamepad", None)


@pytest.mark.parametrize(
    ("platform", "source", "version", "kind", "words"),
    [
        pytest.param("darwin", "", None, PadUnavailableError, "this is macOS.*--pad sim", id="macos"),
        pytest.param("linux", "", None, PadUnavailableError, "pip install --upgrade vgamepad", id="no-vgamepad"),
        pytest.param("linux", "", "0.1.0", PadUnavailableError, "found 0.1.0.*--upgrade", id="old-vgamepad"),
        pytest.param("linux", NO_LIBRARY, "0.2.0", PadUnavailableError, "apt install libevdev2", id="no-libevdev"),
        pytest.param("win32", NO_BUS, "0.2.0", PadUnavailableError, "BUS_NOT_FOUND.*ViGEmBus/releases", id="no-driver"),
        pytest.param("win32", NO_SLOT, "0.2.0", PadOpenError, "NO_FREE_SLOT.*Close other programs", id="no-slot"),
    ],
)
def test_each_fault_has_its_own_remedy(machine, platform, source, version, kind, words):
    machine(platform, source, version)
    pad = VirtualPad()
    with pytest.raises(kind, match=f"(?s){words}") as caught:
        pad.open()
    pad.close()
    assert VirtualPad.diagnose() == [
        ("virtual", False, str(caught.value)),
        ("virtual:x360", False, "the same fault as virtual"),
    ]


def test_an_unknown_model_gets_a_suggestion():
    with pytest.raises(UsageError, match="Did you mean 'x360'"):
        plugins.build("pad", "virtual:xbox360")


def test_sending_before_opening_is_refused():
    with pytest.raises(PadError, match=r"Call open\(\) first"):
        VirtualPad().send(NEUTRAL)


def test_making_the_pad_does_not_import_vgamepad():
    code = "import sys, bot.pads.virtual as v; v.VirtualPad(); print('vgamepad' in sys.modules)"
    assert run(sys.executable, "-c", code, cwd=ROOT).stdout.strip() == "False"
