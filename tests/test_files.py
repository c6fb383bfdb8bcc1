"""Files are replaced whole or not at all, also when they are read-only or in use."""

import errno
import os
from pathlib import Path

import pytest

from tests.helpers import waypad, write

ROUTE = "stage: {rate: pal}\nsteps: [tap: x]"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def hold_open(monkeypatch):
    """As on Windows, a file with this name can be neither renamed nor replaced, for so many tries."""
    monkeypatch.setattr("time.sleep", lambda seconds: None)

    def hold(name, tries=1000):
        replace, refusals = Path.replace, iter(range(tries))

        def guarded(source, target):
            if name in (source.name, target.name) and next(refusals, None) is not None:
                error = PermissionError(errno.EACCES, "Access is denied")
                error.winerror = 5
                raise error
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", guarded)

    return hold


@pytest.mark.parametrize("command", ["new", "calibrate"])
def test_a_read_only_file_is_not_replaced(tmp_path, command):
    path = write(tmp_path, "mine")
    path.chmod(0o444)
    outcome = waypad(command, path, "--force")
    assert (outcome.status, contents(tmp_path)) == (2, {"route.yaml": b"mine"})
    assert "read-only" in outcome.err


def test_a_file_that_is_in_use_for_a_moment_is_replaced(tmp_path, hold_open):
    hold_open("route.yaml", tries=3)
    assert waypad("new", write(tmp_path, "mine"), "--force").status == 0


def test_a_file_that_stays_in_use_has_its_remedy(tmp_path, hold_open):
    hold_open("route.yaml")
    outcome = waypad("new", write(tmp_path, "mine"), "--force")
    assert (outcome.status, contents(tmp_path)) == (2, {"route.yaml": b"mine"})
    assert "Close any program that has it open" in outcome.err


def test_so_has_an_earlier_log(tmp_path, hold_open):
    route, log = write(tmp_path, ROUTE), tmp_path / "run.jsonl"
    waypad("run", route, "--log", log)
    before = contents(tmp_path)
    hold_open(log.name)
    outcome = waypad("run", route, "--log", log)
    assert (outcome.status, contents(tmp_path)) == (2, before)
    assert "Close any program that has it open" in outcome.err


@pytest.mark.parametrize("busy", ["a.p2m2", "a.p2m2_SaveState.p2s"])
@pytest.mark.parametrize("old", [["a.p2m2"], ["a.p2m2", "a.p2m2_SaveState.p2s"]])
def test_a_movie_and_its_savestate_are_replaced_together_or_not_at_all(tmp_path, hold_open, busy, old):
    route, state = write(tmp_path, ROUTE), write(tmp_path, "new", "s.p2s")
    for name in old:
        write(tmp_path, "old", name)
    before = contents(tmp_path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", Path.replace)  # so that the file is free again after the block
        hold_open(busy)
        outcome = waypad("export", route, tmp_path / "a.p2m2", "--savestate", state, "--force")
    assert (outcome.status, contents(tmp_path)) == (2, before)
    assert f"cannot write {tmp_path / busy}:" in outcome.err

    assert waypad("export", route, tmp_path / "a.p2m2", "--savestate", state, "--force").status == 0
    after = contents(tmp_path)
    assert (len(after), after["a.p2m2"][0], after["a.p2m2_SaveState.p2s"]) == (4, 1, b"new")


def test_a_savestate_that_cannot_be_read_is_named(tmp_path, monkeypatch):
    route, state, open_ = write(tmp_path, ROUTE), write(tmp_path, "new", "s.p2s"), Path.open

    def guarded(path, *arguments, **keywords):
        if path == state:
            raise PermissionError(errno.EACCES, "Permission denied")
        return open_(path, *arguments, **keywords)

    monkeypatch.setattr(Path, "open", guarded)
    outcome = waypad("export", route, tmp_path / "a.p2m2", "--savestate", state)
    assert (outcome.status, f"cannot read {state}" in outcome.err) == (2, True)


@pytest.mark.parametrize("name", ["a.p2m2", "a.bk2"])
def test_a_file_whose_name_is_not_unicode_is_exported(tmp_path, name):
    try:
        route = write(tmp_path, ROUTE, os.fsdecode(b"caf\xe9.yaml"))
    except (OSError, UnicodeError):
        pytest.skip("this file system has no such names")
    assert waypad("export", route, tmp_path / name).status == 0
