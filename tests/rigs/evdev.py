"""Records a virtual DualShock 4 that another process makes. Unlike a poll, the kernel's events miss no state."""

import errno
import os
import struct
import time
from pathlib import Path

from bot.gamepad import NEUTRAL, Button, Direction, PadState

NAME = "Sony Interactive Entertainment Wireless Controller"
EVENT = struct.Struct("llHHi")

# From linux/input-event-codes.h.
EV_SYN, EV_KEY, EV_ABS = 0, 1, 3
ABS_X, ABS_Y, ABS_Z, ABS_RX, ABS_RY, ABS_RZ, ABS_HAT0X, ABS_HAT0Y = 0, 1, 2, 3, 4, 5, 16, 17
KEYS = {
    304: Button.CROSS,
    305: Button.CIRCLE,
    307: Button.TRIANGLE,
    308: Button.SQUARE,
    310: Button.L1,
    311: Button.R1,
    312: Button.L2,
    313: Button.R2,
    314: Button.SELECT,
    315: Button.START,
    316: Button.HOME,
    317: Button.L3,
    318: Button.R3,
}


def states(process):
    """Each new state of the pad that `process` plugs in, until it is unplugged."""
    # The player may take real-time priority. Events that are unread when the pad goes are lost, so outrank it.
    os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(99))
    try:
        with _wait_for_pad(process).open("rb", buffering=0) as node:
            yield from _decode(node)
    except OSError as error:
        if error.errno != errno.ENODEV:
            raise
    finally:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def _wait_for_pad(process):
    while process.poll() is None:
        for node in Path("/dev/input").glob("event*"):
            if Path("/sys/class/input", node.name, "device/name").read_text().strip() == NAME:
                return node
        time.sleep(0.1)
    raise AssertionError(f"the run ended with status {process.returncode} and made no pad")


def _decode(node):
    values, last = {}, NEUTRAL
    while True:
        *_, kind, code, value = EVENT.unpack(node.read(EVENT.size))
        values[kind, code] = value
        if kind == EV_SYN:
            assert code == 0, "the kernel dropped events"
            if (state := _state(values)) != last:
                yield (last := state)


def _state(values):
    held = {button for code, button in KEYS.items() if values.get((EV_KEY, code))}
    for trigger, code in ((Button.L2, ABS_Z), (Button.R2, ABS_RZ)):
        assert values.get((EV_ABS, code), 0) == 255 * (trigger in held), f"{trigger}'s key and axis disagree"
    if direction := Direction.of(values.get((EV_ABS, ABS_HAT0X), 0), -values.get((EV_ABS, ABS_HAT0Y), 0)):
        held |= direction.buttons
    x, y, rx, ry = ((values.get((EV_ABS, code), 128) - 128) / 127 for code in (ABS_X, ABS_Y, ABS_RX, ABS_RY))
    return PadState(frozenset(held), (x, -y), (rx, -ry))
