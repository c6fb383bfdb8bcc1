"""Waiting for a file to change."""

import os
import sys
import threading

import pytest

from bot import files
from tests.helpers import write

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs symbolic links and names that are not UTF-8")


class Saver(threading.Event):
    """The watch asks this whether to stop only once it has begun, and that is when the next save is made."""

    def __init__(self, saves):
        super().__init__()
        self.saves, self.asked = list(saves), 0

    def is_set(self):
        if self.saves and self.asked % 10 == 0:
            self.saves.pop(0)()
        self.asked += 1
        return self.asked > 400


@pytest.fixture
def is_noticed(monkeypatch):
    monkeypatch.setattr(files, "_QUIET_MS", 0)  # so that only the system's news ends the wait

    def wait(path, *saves):
        saver = Saver(saves)
        files.await_change({path: files.stamp(path)}, saver)
        return not saver.saves and saver.asked <= 400

    return wait


def test_a_save_by_rename(tmp_path, is_noticed):
    path = write(tmp_path, "old")
    assert is_noticed(path, lambda: write(tmp_path, "new", "draft"), lambda: (tmp_path / "draft").replace(path))


def test_a_file_that_appears_in_a_new_folder(tmp_path, is_noticed):
    assert is_noticed(tmp_path / "a/b.yaml", (tmp_path / "a").mkdir, lambda: write(tmp_path, "new", "a/b.yaml"))


@linux_only
def test_a_link_is_followed_and_so_is_its_target(tmp_path, is_noticed):
    link = tmp_path / "link.yaml"
    link.symlink_to(write(tmp_path, "old", "far/a.yaml"))
    assert is_noticed(link, lambda: write(tmp_path, "newer", "far/a.yaml"))
    assert is_noticed(link, link.unlink)


@linux_only
def test_a_neighbour_whose_name_is_not_utf_8(tmp_path, is_noticed):
    path = write(tmp_path, "old")
    assert is_noticed(path, lambda: write(tmp_path, "", os.fsdecode(b"\xe9")), lambda: path.write_text("newer"))


@linux_only
@pytest.mark.parametrize("folder", ["plain", "caf\udce9"], ids=ascii)
def test_a_save_from_before_the_watch(tmp_path, folder):
    saver = Saver([])
    files.await_change({write(tmp_path / folder, "new"): None, tmp_path / "\0": None}, saver)
    assert saver.asked <= 400


def test_only_the_files_own_folder_is_watched(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr("watchfiles.watch", lambda *paths, **how: [calls.append((paths, how["recursive"]))])
    files.await_change({write(tmp_path, "new"): None})
    assert calls == [((str(tmp_path.resolve()),), False)]
