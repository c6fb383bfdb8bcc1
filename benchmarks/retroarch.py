"""What RetroArch's one packet a frame does to presses, and how long a reading takes: python -m benchmarks.retroarch

It runs the real program through the tests' rig, and needs what that does.
"""

from __future__ import annotations

import contextlib
import itertools
import random
import socket
import statistics
import struct
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import bot
from benchmarks.common import machine, print_table
from bot.gamepad import NEUTRAL, Button, Direction, PadState, button_codes
from bot.sensors.retroarch import RetroArchSensor
from bot.sequence.memory import Variable
from tests.rigs import retroarch
from tests.rigs.retroarch import FRAMES, HELD, IDS

Holds = list[tuple[PadState, int]]


def plain_sender(link: socket.socket) -> Callable[[PadState], None]:
    """One packet for each change, releases first, and nothing made up for."""
    last = NEUTRAL

    def send(state: PadState) -> None:
        nonlocal last
        for button in [*sorted(last.buttons - state.buttons), *sorted(state.buttons - last.buttons)]:
            packet = struct.pack("<iiiiHxx", 0, 1, 0, IDS[button], button in state.buttons)
            link.sendto(packet, ("127.0.0.1", retroarch.PAD_PORT))
        last = state

    return send


def presses(frames: list[PadState]) -> Iterator[tuple[int, int]]:
    """The start and length of each, button by button."""
    for button in Button:
        start = 0
        for down, same in itertools.groupby(button in state.buttons for state in frames):
            length = len(list(same))
            if down:
                yield start, length
            start += length


def routes() -> Iterator[tuple[str, Holds]]:
    dice = random.Random(0)

    def hold(buttons: frozenset[Button]) -> tuple[PadState, int]:
        return PadState(buttons), dice.randint(8, 30)

    def leg() -> Holds:
        way = dice.choice([way for way in Direction if way.x and way.y])
        return [hold(way.buttons), hold(frozenset({dice.choice(sorted(way.buttons))}))]

    rest = hold(frozenset())
    chords = [hold(frozenset(dice.sample(list(button_codes("retropad"))[4:], 3))) for _ in range(500)]
    yield "500 taps of three buttons at once", [each for chord in chords for each in (chord, rest)]
    yield "500 walks, with a rest after each", [each for _ in range(500) for each in (*leg(), rest)]
    yield "500 walks, with no rests", [*(each for _ in range(500) for each in leg()), rest]


def stepped_rows() -> Iterator[list[str]]:
    for name, holds in routes():
        planned = list(presses([state for state, frames in holds for _ in range(frames)]))
        for sender in ("plain", "Waypad"):
            with retroarch.stepped() as rig, socket.socket(type=socket.SOCK_DGRAM) as link:
                rig.pad.open()
                seen = presses(rig.play(holds, plain_sender(link) if sender == "plain" else None))
            pairs = list(zip(planned, seen, strict=True))
            late = [got[0] - want[0] for want, got in pairs]
            wrong = [abs(got[1] - want[1]) for want, got in pairs]
            figures = f"{wrong.count(0) / len(wrong):.1%}", max(wrong), f"{statistics.mean(late):.2f}", max(late)
            yield [name, sender, *map(str, figures)]


def burst_rows() -> Iterator[list[str]]:
    for count in (1, 2, 4, 12):
        with retroarch.stepped() as rig, socket.socket(type=socket.SOCK_DGRAM) as link:
            frames = rig.play(
                [(PadState(frozenset(list(button_codes("retropad"))[4 : 4 + count])), 20)], plain_sender(link)
            )
        yield [str(count), str([len(state.buttons) for state in frames].index(count) + 1)]


def real_time_rows() -> Iterator[list[str]]:
    steps = "steps: [{press: left}, {wait: 10f}, {hold: up, for: 10f}, {release: all}]"
    with tempfile.TemporaryDirectory() as folder, retroarch.mirror() as game:
        path = Path(folder, "route.yaml")
        path.write_text(f"stage: {{rate: ntsc}}\n{steps}")
        results: Counter[str] = Counter()
        for _ in range(30):
            before = struct.unpack("<16I", game.peek(HELD, 64))
            bot.play(bot.load(path), "retroarch")
            after = struct.unpack("<16I", game.peek(HELD, 64))
            results[" and ".join(str(after[IDS[way]] - before[IDS[way]]) for way in (Button.LEFT, Button.UP))] += 1
    yield from ([held, str(count)] for held, count in results.most_common())


def reading_rows() -> Iterator[list[str]]:
    with retroarch.mirror(), contextlib.closing(RetroArchSensor()) as sensor:
        sensor.open()
        for count in (1, 32, 128, 256):
            sensor.watch({str(n): Variable(address=FRAMES + 4 * n, type="u32") for n in range(count)})
            frames = [sensor.read()["0"] for _ in range(101)]
            yield [str(count), f"{(frames[-1] - frames[0]) / 100:.2f}"]


def main() -> None:
    with retroarch.mirror() as game:
        print(f"{machine()}, RetroArch {game.ask('VERSION')}")
    print_table(["Presses sent at once", "Frames until all are down"], burst_rows())
    print_table(["Route", "Sender", "Exact lengths", "Worst error", "Mean lateness", "Worst lateness"], stepped_rows())
    print_table(["Real time: frames held, for 20 and 10", "Runs"], real_time_rows())
    print_table(["Values", "Frames a reading"], reading_rows())


if __name__ == "__main__":
    main()
