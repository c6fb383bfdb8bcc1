"""Debian's RetroArch, with no display. Its ports listen on every interface, so it gets a network of its own.

Inside each `with` block here, the default addresses lead to that RetroArch and to nothing else.
"""

import contextlib
import functools
import os
import shutil
import socket
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from bot.gamepad import Button, PadState
from bot.pads.retroarch.pad import RetroArchPad
from tests.rigs import run, unavailable
from tests.rigs.network import loopback_only

PAD_PORT, COMMAND_PORT = 55400, 55355
FRAME_S = 1001 / 60000
# The RetroPad has a SNES pad's names: B Y Select Start Up Down Left Right A X L R L2 R2 L3 R3.
RETROPAD = "cross square select start up down left right circle triangle l1 r1 l2 r2 l3 r3"
IDS = {Button(name): number for number, name in enumerate(RETROPAD.split())}
# The RAM of mirror_core.c
PRESSES, X, Y, HELD, FRAMES, MAPPED_AT = 0x0A, 0x0C, 0x0E, 0x10, 0x50, 0x80000000

SETTINGS = {
    "null": "video_driver audio_driver input_driver input_joypad_driver midi_driver",
    "true": "network_cmd_enable network_remote_enable network_remote_enable_user_p1",
    "false": "audio_enable video_vsync pause_nonactive config_save_on_exit cheevos_enable history_list_enable "
    "netplay_public_announce network_on_demand_thumbnails gamemode_enable suspend_screensaver_enable",
}
# A core with no info cannot save, and the sensor learns from the log what came of a load or a save.
STATE_SETTINGS = {"libretro_info_path": "/usr/share/libretro/info", "log_verbosity": "true", "log_to_file": "true"}


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("RetroArch never got there")
        time.sleep(0.005)


def as_pad_state(raw):
    buttons, *axes = struct.unpack("<H4h", raw)
    left_x, left_y, right_x, right_y = (axis / 32767 for axis in axes)
    down = frozenset(button for button, number in IDS.items() if buttons >> number & 1)
    return PadState(down, (left_x, -left_y), (right_x, -right_y))


class RetroArch:
    def __init__(self, process, home):
        self.process, self._home = process, home

    def states(self):
        """Give the bytes of each save state by its slot. The slot Auto is -1."""
        return {slot: file.read_bytes() for slot, file in self.state_files().items()}

    def state_files(self):
        files = {file.name.removeprefix("game.state"): file for file in self._home.rglob("game.state*")}
        return {
            -1 if end == ".auto" else int(end or 0): file for end, file in files.items() if not end.endswith(".png")
        }

    def tell(self, command):
        """Send a command that has no reply, and return once RetroArch has acted on it."""
        self.ask(f"{command}\nVERSION")
        for _ in range(4):
            time.sleep(0.005)
            self.ask("VERSION")

    def queued_bytes(self):
        """For each UDP port that is open, what RetroArch has yet to take from it."""
        assert not self.process or self.process.poll() is None, "RetroArch has quit"
        rows = [line.split() for line in Path("/proc/thread-self/net/udp").read_text().splitlines()[1:]]
        return {int(row[1].split(":")[1], 16): int(row[4].split(":")[1], 16) for row in rows}

    def ask(self, command):
        with socket.socket(type=socket.SOCK_DGRAM) as link:
            link.settimeout(30)
            link.sendto(command.encode(), ("127.0.0.1", COMMAND_PORT))
            return link.recv(65536).decode()

    def peek(self, address, size):
        """The core's RAM, once it has seen every packet sent so far."""
        wait_for(lambda: not self.queued_bytes()[PAD_PORT])
        self.ask("VERSION")  # the frame that took the last packet may not be over
        return bytes.fromhex(self.ask(f"READ_CORE_RAM {address:x} {size}").split(maxsplit=2)[2])

    def seen(self):
        return as_pad_state(self.peek(0, 10))

    def kill(self):
        self.process.kill()
        self.process.wait()


def _install(home, core, game, name="core", settings=None, *, paced=True):
    """Write its files into a folder, and return its command."""
    if not shutil.which("retroarch"):
        unavailable("needs RetroArch: apt install retroarch")
    lines = [f'{key} = "{value}"' for value, keys in SETTINGS.items() for key in keys.split()]
    own = dict.fromkeys(["libretro_directory", "savestate_directory", "log_dir"], home) | (settings or {})
    lines += [f'{key} = "{value}"' for key, value in own.items()]
    (home / "settings.cfg").write_text("\n".join([*lines, f'vrr_runloop_enable = "{str(paced).lower()}"\n']))
    (home / f"{name}_libretro.so").write_bytes(core)
    (home / "game.nes").write_bytes(game)
    return ["retroarch", "-c", f"{home}/settings.cfg", "-L", f"{home}/{name}_libretro.so", f"{home}/game.nes"]


@contextlib.contextmanager
def _launch(core, game, *, name="core", settings=None, paced=True, variables=None, descriptors=()):
    with tempfile.TemporaryDirectory() as folder, loopback_only():
        process = subprocess.Popen(
            _install(home := Path(folder), core, game, name, settings, paced=paced),
            env={"PATH": os.environ["PATH"], "HOME": folder, **(variables or {})},
            stdin=subprocess.DEVNULL,
            pass_fds=descriptors,
        )
        retroarch = RetroArch(process, home)
        try:
            ports = {PAD_PORT, int((settings or {}).get("network_cmd_port", COMMAND_PORT))}
            wait_for(lambda: ports <= retroarch.queued_bytes().keys())
            yield retroarch
        finally:
            retroarch.kill()


@functools.cache
def _mirror_core():
    if not shutil.which("gcc") or not Path("/usr/include/libretro-common/libretro.h").exists():
        unavailable("needs a compiler and libretro.h: apt install gcc retroarch-dev")
    with tempfile.TemporaryDirectory() as folder:
        core = Path(folder, "core.so")
        run("gcc", "-shared", "-fPIC", "-Wall", "-Werror", "-o", core, Path(__file__).with_name("mirror_core.c"))
        return core.read_bytes()


@contextlib.contextmanager
def mirror(*, mapped=False):
    """The mirror core, in real time."""
    with _launch(_mirror_core(), b"-", variables={"MIRROR_MAP": "1"} if mapped else {}) as retroarch:
        retroarch.ask("VERSION")
        yield retroarch


@contextlib.contextmanager
def mirror_to_start():
    """Give the command that starts the mirror core, and a way to ask whichever RetroArch runs it."""
    with tempfile.TemporaryDirectory() as folder, loopback_only():
        yield _install(Path(folder), _mirror_core(), b"-"), RetroArch(None, Path(folder))


@contextlib.contextmanager
def escape_from_pong(**settings):
    """A real game runs on a real core, in real time. It can save and load states, and its slots begin empty."""
    cores, game = list(Path("/usr/lib").glob("*/libretro/nestopia_libretro.so")), Path("/usr/share/nes/efp.nes")
    if not cores or not game.exists():
        unavailable("needs a NES core and a game: apt install libretro-nestopia efp")
    settings = STATE_SETTINGS | settings
    with _launch(cores[0].read_bytes(), game.read_bytes(), name="nestopia", settings=settings) as retroarch:
        retroarch.ask("VERSION")
        yield retroarch


class Stepped:
    """RetroArch runs a frame only when told to, and the pad's clock counts those frames."""

    def __init__(self, retroarch, link, frame_s):
        self.retroarch = retroarch
        self.frames = []
        """What the core saw in each."""
        self.pad = RetroArchPad(
            now=lambda: len(self.frames) * frame_s, sleep=lambda seconds: self.step(round(seconds / frame_s))
        )
        self._link = link

    def step(self, count=1):
        for _ in range(count):
            self._link.sendall(b".")
            self.frames.append(as_pad_state(self._link.recv(10)))

    def drain(self):
        """Step until RetroArch has taken every packet, and give the number of frames that it took."""
        before = len(self.frames)
        while self.retroarch.queued_bytes()[PAD_PORT]:
            self.step()
        return len(self.frames) - before

    def seen(self):
        self.drain()
        self.step()
        return self.frames[-1]

    def play(self, holds, send=None):
        """Send each (state, frames), and give what the core saw in every frame from the first on."""
        start = len(self.frames)
        for state, frames in holds:
            (send or self.pad.send)(state)
            self.step(frames)
        self.seen()
        return self.frames[start:]


@contextlib.contextmanager
def stepped(frame_s=FRAME_S, *, commands=True):
    """Without `commands`, the pad cannot learn RetroArch's version."""
    core = _mirror_core()
    ours, its = socket.socketpair()
    ours.settimeout(30)
    variables = {"MIRROR_STEP": str(its.fileno())}
    options = {"settings": {} if commands else {"network_cmd_port": "55356"}, "descriptors": [its.fileno()]}
    with ours, its, _launch(core, b"-", paced=False, variables=variables, **options) as retroarch:
        rig = Stepped(retroarch, ours, frame_s)
        rig.step()
        with contextlib.closing(rig.pad):
            yield rig
