"""Fetching the models, from a local server that stands in for their publisher."""

import contextlib
import hashlib
import http.server
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import yaml

from bot.ocr import models
from bot.ocr.networks import Networks, networks
from bot.ocr.pages import read_page
from tests.helpers import waypad, write
from tests.ocr.test_reading import frame
from tests.vision.scenes import save

WHEELS = Path(os.environ["WAYPAD_MODELS"])
SEQUENCE = "stage: {screen: {values: {message: {text: [10, 10, 300, 30]}}}}\nsteps: [{tap: cross}, %s]"


@contextlib.contextmanager
def publisher(files):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200 if (body := files.get(self.path[1:], b"")) else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
            patch.setenv("no_proxy", "127.0.0.1")
            yield server
        server.shutdown()


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """The user has no models yet."""
    monkeypatch.delenv("WAYPAD_MODELS")
    monkeypatch.setattr(models, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr("bot.ocr.networks.networks", networks.__wrapped__)
    return tmp_path / "cache/models"


@pytest.fixture
def published(monkeypatch):
    """The wheel's models, laid out as the publisher's are."""
    alphabet = networks()._alphabet[1:-1]
    listing = yaml.safe_dump({"PostProcess": {"character_dict": alphabet}}, allow_unicode=True).encode()
    bodies = [*((WHEELS / file.name).read_bytes() for file in models.FILES[:2]), listing]
    files = [file._replace(sha256=hashlib.sha256(b).hexdigest()) for file, b in zip(models.FILES, bodies, strict=True)]
    monkeypatch.setattr(models, "FILES", files)
    return {file.path: body for file, body in zip(files, bodies, strict=True)}


@pytest.mark.slow
def test_they_are_fetched_once_with_a_progress_bar_and_again_if_damaged(published, cache, capsys):
    with publisher(published) as server:
        assert "first run that reads text" in models.diagnose().detail
        assert read_page(Networks(models.fetch()), frame("Hello there")).text == "Hello there"
        assert ("100%" in capsys.readouterr().err, models.diagnose().works) == (True, True)
        (cache / models.DETECTOR.name).write_bytes(b"half")
        models.fetch()
        assert server.asked == [f"/{path}" for path in (*published, models.DETECTOR.path)]


@pytest.mark.parametrize(("body", "why"), [(b"", "could not be fetched"), (b"other", "did not arrive whole")])
def test_without_them_a_run_is_refused_before_any_press(cache, tmp_path, body, why):
    save(tmp_path / "frame.png", np.zeros((100, 320, 3), np.uint8))
    path = write(tmp_path, SEQUENCE % "{until: message has 'a'}")
    with publisher({models.DETECTOR.path: body}) as server:
        assert waypad("check", path).status == waypad("plan", path).status == 0
        assert server.asked == []
        outcome = waypad("run", path, "--sensor", f"video:{tmp_path / 'frame.png'}")
    assert (outcome.status != 0, why in outcome.err, str(cache) in outcome.err) == (True, True, True), outcome.err
    assert ("Opening the pad" in outcome.err, list(cache.glob("*"))) == (False, [])


def test_a_folder_of_damaged_ones_is_named(tmp_path):
    for file in models.FILES[:2]:
        (tmp_path / file.name).write_bytes(b"half")
    with pytest.raises(models.SensorError, match="are damaged"):
        Networks(tmp_path)


def test_doctor_tells_where_they_are(no_pcsx2):
    assert f"ok  text\n      the models are in {WHEELS}" in waypad("doctor").out


@pytest.mark.slow
def test_a_sequence_that_asks_for_no_text_loads_no_model(tmp_path):
    save(tmp_path / "frame.png", frame("Hello"))
    arguments = ["run", str(write(tmp_path, SEQUENCE % "{wait: 200ms}")), "--sensor", f"video:{tmp_path / 'frame.png'}"]
    script = "import atexit, sys, bot.cli; atexit.register(lambda: print('onnxruntime' in sys.modules)); bot.cli.main()"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()[-1]) == (0, "False"), done.stderr
