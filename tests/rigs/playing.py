"""`waypad run` in a process of its own, with what it has said so far."""

import subprocess
import sys

from tests.helpers import write
from tests.rigs.adapter import PATIENCE_S, wait_for


class Playing:
    def __init__(self, stack, folder, text, *options, stdin=subprocess.DEVNULL):
        self._output = folder / "output"
        command = [sys.executable, "-m", "bot", "run", write(folder, text), *options]
        output = stack.enter_context(self._output.open("w"))
        self.process = stack.enter_context(
            subprocess.Popen(command, stdin=stdin, stdout=output, stderr=output, start_new_session=True)
        )
        stack.callback(self.process.kill)

    @property
    def said(self):
        return self._output.read_text("utf-8", "replace")

    def until(self, condition):
        wait_for(lambda: condition() or self.process.poll() is not None)
        assert condition(), self.said

    def until_it_says(self, words):
        self.until(lambda: words in self.said)

    def finish(self, status=0):
        assert self.process.wait(PATIENCE_S) == status, self.said
        assert "Traceback" not in self.said
        return self.said
