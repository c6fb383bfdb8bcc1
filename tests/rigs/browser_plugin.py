"""What the tests of the editor's page share: its fixtures, and a route to open."""

import contextlib
import shutil
import time

import pytest

from tests.rigs import ROOT
from tests.rigs import browser as rig

ROUTE = """\
# A route with comments.
stage:
  unit: 100ms    # measured
  size: [20, 12]
start: [1, 1]
steps:
  - [5, 1]    # the well
  - tap: cross
  - {to: [5,  8], hold: square}    # run
  - [12, 8]
"""


def expect(locator):
    from playwright.sync_api import expect  # Not at the top: the rig says what to do when it is missing.

    return expect(locator)


def eventually(condition):
    deadline = time.monotonic() + rig.PATIENCE_MS / 1000
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
"""The main tests have this mark. The others run in Chromium alone, for the sake of time."""


@pytest.fixture(scope="module")
def browser(request):
    with rig.launched(getattr(request, "param", "chromium")) as browser:
        yield browser


@pytest.fixture
def freedink_copy(tmp_path):
    shutil.copytree(ROOT / "examples/freedink", tmp_path, dirs_exist_ok=True)
    return tmp_path


@pytest.fixture
def edit(browser, tmp_path):
    """Opens the editor on a file with this text, or on one that does not exist."""
    with contextlib.ExitStack() as stack:

        def edit(text=None, *options, name="route.yaml", scheme="light"):
            path = tmp_path / name
            if text is not None:
                path.write_bytes(text if isinstance(text, bytes) else text.encode())
            return stack.enter_context(rig.editing(browser, path, *options, scheme=scheme))

        yield edit
