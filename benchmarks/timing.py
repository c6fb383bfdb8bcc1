"""How late each change reaches the pad, beside three other ways to keep time. Needs Linux or macOS.

Every loop plays 50 ms presses with 50 ms gaps into a list of timestamps, in a process of its own. Waypad plays a real
sequence file, with its live view drawing on a pseudo-terminal. A change's lateness is its time less its place on an
ideal 50 ms grid, which is laid through the earliest change of the run.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

from benchmarks.common import machine, print_table

STEP_S = 0.05
Mark = Callable[[], None]
Loop = Callable[[int, Mark], None]
Figures = dict[str, float]


def relative_sleeps(changes: int, mark: Mark) -> None:
    for _ in range(changes):
        mark()
        time.sleep(STEP_S)


def only_spinning(changes: int, mark: Mark) -> None:
    origin = time.perf_counter()
    for index in range(changes):
        while time.perf_counter() < origin + index * STEP_S:
            pass
        mark()


def nxbt_macro(changes: int, mark: Mark) -> None:
    """nxbt's own main loop and macro parser, with its Bluetooth socket replaced by one that notes each change."""
    for missing in ("dbus", "psutil", "blessed"):
        sys.modules[missing] = mock.MagicMock()
    from nxbt.controller import input as macros
    from nxbt.controller import server

    class Done(Exception):
        pass

    class Socket:
        buttons, count = bytes(3), 0

        def recv(self, size: int) -> bytes:
            raise BlockingIOError

        def sendall(self, report: bytes) -> None:
            if report[4:7] != self.buttons:
                self.buttons, self.count = report[4:7], self.count + 1
                mark()
            if self.count == changes or controller.state["finished_macros"]:
                raise Done

    with mock.patch.object(server, "BlueZ") as bluez, mock.patch("atexit.register"):
        bluez.return_value.address = "00:00:00:00:00:00"
        controller = server.ControllerServer(server.ControllerTypes.PRO_CONTROLLER)
    controller.logger_level = 100
    controller.state["direct_input"] = macros.DIRECT_INPUT_IDLE_PACKET  # macros run only while this is idle
    controller.protocol.device_info_queried = True
    controller.input.buffer_macro("A 0.05s\n0.05s\n" * changes, "benchmark")
    with contextlib.suppress(Done):
        controller.mainloop(Socket(), None)


def waypad_run(sequence: str, *options: str) -> None:
    """Run `waypad run` on this text in this process, where it finds the pads and sensors that have been marked."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "walk.yaml")
        file.write_text(sequence)
        sys.argv = ["waypad", "run", str(file), *options]
        try:
            runpy.run_module("bot", run_name="__main__")
        except SystemExit as end:
            if end.code:
                raise


def waypad(changes: int, mark: Mark, *, hooks: str = "[]", options: tuple[str, ...] = ()) -> None:
    import bot

    @bot.pad("timestamps")
    class Pad:
        def send(self, state: bot.PadState) -> None:
            mark()

    stage = "{unit: 50ms, diagonal: 1, size: [4, 3]}"
    steps = "  - [1, 1]\n  - [1, 0]\n  - [0, 1]\n  - [0, 0]\n" * (changes // 4)
    waypad_run(f"stage: {stage}\nhooks: {hooks}\nsteps:\n{steps}", "--pad", "timestamps", *options)


def waypad_at_normal_priority(changes: int, mark: Mark) -> None:
    """Real-time priority is refused, as it is to a user without the privilege."""
    with mock.patch("os.sched_setscheduler", side_effect=PermissionError, create=True):
        waypad(changes, mark)


LOOPS: dict[str, Loop] = {
    "relative sleeps": relative_sleeps,
    "only spinning": only_spinning,
    "nxbt": nxbt_macro,
    "Waypad": waypad,
    "Waypad, normal priority": waypad_at_normal_priority,
}


def measure(loop: Loop, seconds: float, at_first_change: Mark = lambda: None) -> Figures:
    """Give the lateness and drift in milliseconds, the percentage of a core, and the number of changes."""
    times: list[float] = []
    cpu_times: list[float] = []

    def mark() -> None:
        times.append(time.perf_counter())
        cpu_times.append(time.process_time())
        if len(times) == 1:
            at_first_change()

    loop(round(seconds / STEP_S), mark)
    offsets = [(moment - index * STEP_S) * 1000 for index, moment in enumerate(times)]
    earliest = min(offsets)
    late = sorted(offset - earliest for offset in offsets)
    return {
        "median": statistics.median(late),
        "p99": late[int(len(late) * 0.99)],
        "worst": late[-1],
        "drift": statistics.median(offsets[-20:]) - statistics.median(offsets[:20]),
        "cpu": (cpu_times[-1] - cpu_times[0]) / (times[-1] - times[0]) * 100,
        "changes": len(times),
    }


def in_terminal(*arguments: object, meanwhile: Callable[[subprocess.Popen[bytes]], None] = lambda _: None) -> Figures:
    """Run Python on a pseudo-terminal, and give the figures that it prints. `meanwhile` gets a thread of its own."""
    master, slave = os.openpty()
    command = [sys.executable, *map(str, arguments)]
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "100", "LINES": "34"}
    with subprocess.Popen(command, stdin=slave, stdout=subprocess.PIPE, stderr=slave, env=environment) as child:
        os.close(slave)
        beside = threading.Thread(target=meanwhile, args=(child,))
        beside.start()
        last = b""
        with contextlib.suppress(OSError):
            while drawn := os.read(master, 65536):
                last = (last + drawn)[-2000:]
        os.close(master)
        beside.join()
        output = child.communicate()[0]
    if child.returncode:
        said = last.decode(errors="replace").strip().splitlines()
        raise RuntimeError(said[-1] if said else f"exit status {child.returncode}")
    figures: Figures = json.loads(output)
    return figures


def machine_and_priority() -> str:
    allowed = subprocess.run(["chrt", "-f", "1", "true"]).returncode == 0 if sys.platform == "linux" else False
    return f"{machine()}. Real-time priority is {'allowed' if allowed else 'not allowed'}."


def rows(loops: list[str], seconds: float, runs: int) -> Iterator[list[str]]:
    baseline = None
    for loop in loops:
        child = ["-m", "benchmarks.timing", "--seconds", seconds, "--child", loop]
        try:
            best = min((in_terminal(*child) for _ in range(runs)), key=lambda result: result["p99"])
        except RuntimeError as error:
            yield [loop, f"did not run: {error}", "", "", "", ""]
            continue
        baseline = baseline or best["p99"]
        figures = [f"{best[name]:.3f}" for name in ("median", "p99", "drift")]
        yield [loop, *figures, f"{best['cpu']:.1f}%", f"{best['p99'] / baseline:.2g}"]


@contextlib.contextmanager
def every_core_busy() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for _ in range(os.cpu_count() or 1):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="the length of an idle run; a busy one is a third")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--child", choices=LOOPS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(measure(LOOPS[options.child], options.seconds)))
        return
    headings = ["Loop", "Median, ms", "p99, ms", "Drift, ms", "CPU", "p99 ÷ first row's"]
    print(f"{machine_and_priority()}\n")
    print(f"Idle, {options.seconds:g} s, best of {options.runs}:\n")
    print_table(headings, rows(list(LOOPS)[:-1], options.seconds, options.runs))
    print(f"Every core busy, {options.seconds / 3:g} s, best of {options.runs}:\n")
    with every_core_busy():
        print_table(headings, rows(list(LOOPS), options.seconds / 3, options.runs))


if __name__ == "__main__":
    main()
