import atexit
import importlib.util
import os
import signal
import socket
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest

from tests.rigs import IN_GUEST

pytest.register_assert_rewrite("tests.rigs.bench")
pytest_plugins = ["tests.rigs.browser_plugin", "tests.rigs.guest_plugin"]

# The guest runs no property tests, and every import there costs seconds.
if not IN_GUEST:
    from hypothesis import HealthCheck, settings

    # Derandomising seeds each test from its own code, so every run tries the same examples.
    settings.register_profile(
        "waypad", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
    )
    settings.load_profile("waypad")


os.environ["WAKEPY_FAKE_SUCCESS"] = "yes"  # so that no run in the tests talks to the desktop of whoever runs them

if rapidocr := importlib.util.find_spec("rapidocr"):  # its wheel has the models, so no test fetches them
    os.environ["WAYPAD_MODELS"] = str(Path(rapidocr.origin).with_name("models"))

# Each worker's games have a network or a desktop of their own, so the workers must not see one another's claims.
_STATE = tempfile.TemporaryDirectory(prefix="waypad-state-", ignore_cleanup_errors=True)
os.environ["XDG_STATE_HOME"] = os.environ["WAYPAD_HOME"] = _STATE.name
atexit.register(_STATE.cleanup)

# A background job ignores Ctrl+C, and nohup ignores a hang-up. The commands that the tests signal would inherit that,
# but they do not inherit a handler.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)


@pytest.fixture
def no_pcsx2(monkeypatch, tmp_path):
    """The usual PINE server is one that is absent, so that `doctor` leaves a real PCSX2 alone."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setattr("bot.sensors.pine._SLOT", unused.getsockname()[1])
        for name in ("XDG_RUNTIME_DIR", "TMPDIR"):
            monkeypatch.setenv(name, str(tmp_path))
        yield


@pytest.fixture
def own_plugins(monkeypatch):
    """Classes marked with @bot.hook during the test are forgotten after it."""
    monkeypatch.setattr("bot.plugins._marked", defaultdict(dict))
