"""Runs the tests marked `guest` inside the QEMU guest.

On the host, each is swapped for a stand-in of the same name. The first stand-in to run boots the guest, where a second
pytest runs every selected guest test, fixtures and all. Each stand-in then reports its own test's result.
"""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.rigs import IN_GUEST, ROOT, install, locked, qemu, run_folder

GUEST_ID = pytest.StashKey[str]()


def pytest_configure(config):
    config.addinivalue_line("markers", "guest: runs in the QEMU guest, which has a real /dev/uinput and /dev/video0")
    config.addinivalue_line("markers", "xdist_group: keeps tests on one worker under --dist loadgroup")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for index, item in enumerate(items):
        if item.get_closest_marker("guest") and not IN_GUEST:
            items[index] = stand_in = pytest.Function.from_parent(item.parent, name=item.name, callobj=_stand_in)
            stand_in.stash[GUEST_ID] = item.nodeid
            stand_in.add_marker("guest")
            # So that no second worker sits idle while the guest runs.
            stand_in.add_marker(pytest.mark.xdist_group("guest"))


def pytest_runtest_logreport(report):
    if IN_GUEST:
        result = [report.nodeid, report.passed, f"{report.longreprtext}\n{report.capstdout}{report.capstderr}"]
        with Path(os.environ["WAYPAD_GUEST"], "results.jsonl").open("a") as file:
            print(json.dumps(result), file=file)


def _stand_in(request, guest_output):
    lines = (guest_output / "results.jsonl").read_text().splitlines()
    phases = [(passed, text) for test, passed, text in map(json.loads, lines) if test == request.node.stash[GUEST_ID]]
    if faults := [text for passed, text in phases if not passed]:
        pytest.fail("\n".join(faults), pytrace=False)
    assert len(phases) == 3, f"no set-up, call and tear-down in the guest:\n{(guest_output / 'log').read_text()}"


@pytest.fixture(scope="session")
def guest_output(request, tmp_path_factory):
    """The folder that the guest wrote to. It boots once a run, however many workers ask."""
    qemu.require()
    shared = run_folder(tmp_path_factory)
    out = shared / "guest"
    with locked(shared / "guest.lock"):
        if not (out / "status").exists():
            out.mkdir(exist_ok=True)
            (out / "results.jsonl").write_text("")
            tests = [item.stash[GUEST_ID] for item in request.session.items if GUEST_ID in item.stash]
            environment = {
                "WAYPAD_GUEST": out,
                "WAYPAD_COMMAND": install.from_wheel(tmp_path_factory.mktemp("wheel")),
                "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
                "PYTHONDONTWRITEBYTECODE": "1",
                "LANG": "C.UTF-8",
            }
            options = ["-p", "no:cacheprovider", f"--rootdir={ROOT}", "--durations=0"]
            qemu.run_in_guest([sys.executable, "-m", "pytest", *options, *tests], out, environment)
    return out
