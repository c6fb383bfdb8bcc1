"""These are calls to the editor's server, for which editor.json has the answers of commit b308f80.

To make that file again, unpack the commit, install what it needs, and run from this checkout:

python -m tests.released.editor_calls FOLDER_OF_THAT_COMMIT
"""

import contextlib
import http.client
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

ANSWERS = Path(__file__).with_name("editor.json")
TEXT = """\
stage: {unit: 100ms, rate: pal, size: [20, 12]}
tempo: 120
places: {door: [9, 4]}
bodies:
  rock: {at: [6, 9], radius: 1}
start: [1, 1]
steps:
  - [5, 1]    # the well
  - tap: cross
  - {wait: enter, assume: 1s}
  - {to: door, during: [tap: circle]}
  - {warp: [0, 0], stage: {name: cave, unit: 50ms}}
  - move: [3, 0]
"""
EDITS = [
    {"op": "add", "to": [2, 2]},
    {"op": "add", "to": [2, 2], "after": "8:5"},
    {"op": "move", "step": "13:5", "from": [3, 0], "to": [4, 1.5]},
    {"op": "delete", "step": "9:5"},
    {"op": "reorder", "step": "8:5", "by": 1},
    {"op": "move-start", "to": [2, 2]},
    {"op": "move-place", "name": "door", "to": [2, 2]},
    {"op": "add-body", "to": [2, 2], "radius": 0.5},
    {"op": "move-body", "name": "rock", "to": [2, 2]},
    {"op": "resize-body", "name": "rock", "radius": 2},
    {"op": "delete-body", "name": "rock"},
    {"op": "delete", "step": "99:1"},
    None,
]
BACKDROP = {"image": "data:image/png;base64,AAAA", "x0": 0, "y0": 9, "x1": 16, "y1": 0, "stage": "cave"}


def answers(checkout):
    """Give the status and the answer of each call, from the server in this folder."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "route.yaml")).write_bytes(TEXT.encode())
        command = [sys.executable, "-m", "bot", "edit", path, "--no-browser"]
        with subprocess.Popen(command, cwd=checkout, stdout=subprocess.PIPE, text=True) as server:
            try:
                return list(_calls(urlsplit(server.stdout.readline().strip())))
            finally:
                server.kill()


def _calls(address):
    def call(name, body=None):
        with contextlib.closing(http.client.HTTPConnection(address.netloc, timeout=60)) as link:
            link.request(*(("GET", "POST")[body is not None], f"{address.path}api/{name}"), body and json.dumps(body))
            response = link.getresponse()
            return [response.status, json.load(response)]

    yield (file := call("file"))
    yield from (call("plan", {"text": text}) for text in (TEXT, "steps: [tap: corss]", "steps: ["))
    yield from (call("edit", {"text": TEXT, "edit": edit}) for edit in EDITS)
    yield from (call("save", {"text": "steps: []", "revision": file[1]["revision"]}) for _ in range(2))
    yield from (call("backdrop?stage=cave"), call("backdrop", BACKDROP), call("backdrop?stage=cave"))
    yield from (call("play", {"text": TEXT, "page": "none"}), call("stop", {"": 0}), call("enter", {"": 0}))


if __name__ == "__main__":
    ANSWERS.write_text("[\n" + ",\n".join(map(json.dumps, answers(sys.argv[1]))) + "\n]\n")
