"""`waypad app` in a process of its own, with a home folder of its own, and a client that asks as its page does."""

import contextlib
import json
import os
import sys
import time
import urllib.error
import urllib.request

from tests.rigs import ROOT
from tests.rigs.browser import PATIENCE_MS, served
from tests.rigs.browser_plugin import expect

PATIENCE_S = 90
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Refused(Exception):
    pass


@contextlib.contextmanager
def running(home, waypad=(sys.executable, "-m", "bot"), cwd=ROOT, env=None, options=()):
    with served([*waypad, "app", *options], cwd, (env or os.environ) | {"WAYPAD_HOME": str(home)}) as address:
        yield Client(address, home)


def eventually(ask):
    """Return the first answer that is true."""
    deadline = time.monotonic() + PATIENCE_S
    while not (answer := ask()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return answer


class Client:
    def __init__(self, address, home):
        self.address, self.home = address, home

    def get(self, name, data=None):
        try:
            with _DIRECT.open(self.address + name, data, timeout=PATIENCE_S) as response:
                return response.read()
        except urllib.error.HTTPError as error:
            with error:
                text = error.read().decode()
            raise Refused(json.loads(text)["error"] if text.startswith("{") else f"{error.code} {text}") from None

    def call(self, called, /, **body):
        return json.loads(self.get(f"api/{called}", json.dumps(body).encode()))

    def run_when(self, condition):
        """Return the run's news once they meet a condition, or it has ended."""

        def news():
            run = self.call("run")
            return (run["state"] != "playing" or condition(run)) and run

        return eventually(news)

    def ending(self):
        return self.run_when(lambda run: False)


@contextlib.contextmanager
def opened(browser, address):
    """Yield the app's page. An uncaught error on it, or anything that its policy blocks, is a failure."""
    with contextlib.closing(browser.new_context(viewport={"width": 1000, "height": 700})) as context:
        context.set_default_timeout(PATIENCE_MS)
        page, problems = context.new_page(), []
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
        page.goto(address)
        yield page
        assert problems == []


def press(page, name, role="button"):
    """Work a control by keyboard."""
    control = page.get_by_role(role, name=name, exact=isinstance(name, str)).first
    expect(control).to_be_enabled()
    control.press("Enter")
