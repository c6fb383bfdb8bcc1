"""The two ways onto a board: the Arduino IDE's builder, and firmware_notes/flash through a real bootloader."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rigs import ROOT, run, unavailable

NOTES = ROOT / "firmware_notes"
HARDWARE = Path("/usr/share/arduino/hardware")
BOOTLOADERS = HARDWARE / "arduino/avr/bootloaders"
OPTIBOOT = BOOTLOADERS / "optiboot/optiboot_atmega328.hex"
OLD_BOOTLOADER = BOOTLOADERS / "atmega/ATmegaBOOT_168_atmega328.hex"

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="a Windows port is not a file")


def need(*tools):
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        unavailable(f"this test needs {', '.join(missing)}")


def need_the_core():
    if not OPTIBOOT.exists():
        unavailable("this test needs Debian's arduino-core-avr")


def flash(*arguments, script=NOTES / "flash", **options):
    """Run the script with nothing but the standard library. If it hangs, end its avrdude too."""
    command = [sys.executable, "-I", "-S", script, *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
    with subprocess.Popen(command, start_new_session=True, **pipes, **options) as process:
        try:
            out, err = process.communicate(timeout=300)
        except BaseException:
            process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)
            raise
    assert "Traceback" not in err, err
    return subprocess.CompletedProcess(command, process.returncode, out, err)


def to_binary(hex_file):
    binary = hex_file.with_suffix(".bin")
    run("avr-objcopy", "-I", "ihex", "-O", "binary", hex_file, binary)
    return binary


@pytest.fixture(scope="module")
def simulator():
    if sys.platform != "linux":
        unavailable("the simulator needs Linux")
    need("avr-gcc", "avr-objcopy", "cc", "pkg-config")
    if subprocess.call(["pkg-config", "--exists", "simavr"]):
        unavailable("this test needs libsimavr-dev")
    return run("bash", NOTES / "simulator/build").stdout.splitlines()[0]


def assert_is_a_pad(simulator, image):
    """It answers a first poll, and a console can set it up. The simulator holds it to the bus's timing meanwhile."""
    commands = ["run 20000", "transact 250 0142000000", "console ntsc", "run 600000", "console off", "run 20000"]
    commands += ["console ntsc", "run 1000", "transact 500 0142" + "00" * 19]
    assert run(simulator, image, *commands).stdout.splitlines() == [
        "FF415AFFFF 4",
        "FF795AFFFF80808080" + "00" * 12 + " 20",
    ]


@pytest.mark.parametrize("board", ["uno", "nano:cpu=atmega328old"])
def test_the_folder_builds_as_a_sketch(board, simulator, tmp_path):
    need("arduino-builder")
    need_the_core()
    run(
        "arduino-builder",
        "-compile",
        f"-hardware={HARDWARE}",
        "-hardware=/usr/share/arduino-builder",
        "-tools=/usr/bin",
        f"-fqbn=arduino:avr:{board}",
        f"-build-path={tmp_path}",
        # Debian 12's core needs a macro that Debian 12's avr-g++ lacks, whatever the sketch.
        "-prefs=compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__",
        NOTES / "waypad_adapter/waypad_adapter.ino",
    )
    assert_is_a_pad(simulator, to_binary(tmp_path / "waypad_adapter.ino.hex"))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    need("avr-gcc", "avr-objcopy")
    folder = tmp_path_factory.mktemp("built")
    done = flash("--build-only", "an image.hex", cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    assert [path.name for path in folder.iterdir()] == ["an image.hex"]
    return to_binary(folder / "an image.hex")


@pytest.fixture(scope="module")
def board_rig(simulator, tmp_path_factory):
    need("avrdude")
    need_the_core()
    program = tmp_path_factory.mktemp("rig") / "bootloader"
    simavr = run("pkg-config", "--cflags", "--libs", "simavr").stdout.split()
    run("cc", "-O2", ROOT / "tests/rigs/bootloader.c", "-o", program, *simavr, "-lutil")
    return program


@contextlib.contextmanager
def blank_board(rig, bootloader, dump):
    """Gives the board's port. Afterwards, `dump` holds what was flashed."""
    with subprocess.Popen([rig, bootloader, dump], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
            process.communicate(timeout=300)
        finally:
            process.kill()
    assert process.returncode == 0, "the rig gives its reason on stderr"


@pytest.mark.parametrize(
    ("options", "bootloader"),
    [([], OPTIBOOT), (["--board", "nano"], OPTIBOOT), (["--board", "nano-old"], OLD_BOOTLOADER)],
    ids=["uno", "nano", "nano-old"],
)
def test_flash_writes_the_firmware_through_a_bootloader(options, bootloader, board_rig, built, simulator, tmp_path):
    dump = tmp_path / "flash.bin"
    with blank_board(board_rig, bootloader, dump) as port:
        done = flash(port, *options)
        assert done.returncode == 0, done.stderr
    assert f"--pad serial:{port}" in done.stdout
    assert dump.read_bytes().rstrip(b"\xff") == built.read_bytes().rstrip(b"\xff")
    dump.write_bytes(dump.read_bytes()[: built.stat().st_size])
    assert_is_a_pad(simulator, dump)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name the board's port"),
        (["--build-only", "COM3"], "ends in .hex"),
        (["COM3", "--build-only", "a.hex"], "not allowed with"),
        (["COM3", "--board", "mega"], "nano-old"),
    ],
)
def test_bad_usage(arguments, message, tmp_path):
    done = flash(*arguments, cwd=tmp_path)
    assert done.returncode == 2
    assert message in done.stderr


def test_missing_tools_are_named_with_a_remedy(tmp_path):
    options = {"env": {**os.environ, "PATH": str(tmp_path)}, "cwd": tmp_path}
    flashing, building = flash("no-port", **options), flash("--build-only", "a.hex", **options)
    assert (flashing.returncode, building.returncode) == (1, 1)
    assert "cannot find avr-gcc, avr-objcopy, avrdude on PATH" in flashing.stderr
    assert "cannot find avr-gcc, avr-objcopy on PATH" in building.stderr
    assert "apt install" in flashing.stderr
    assert "Arduino IDE" in flashing.stderr


@posix_only
@pytest.mark.parametrize(("name", "message"), [("absent", "there is no port"), ("file", "is not a serial port")])
def test_a_wrong_port_is_named(name, message, tmp_path):
    need("avr-gcc", "avr-objcopy", "avrdude")
    (tmp_path / "file").touch()
    done = flash(tmp_path / name)
    assert done.returncode == 1
    assert message in done.stderr
    assert "waypad doctor" in done.stderr


@posix_only
@pytest.mark.parametrize(("board", "other"), [("nano", "nano-old"), ("nano-old", "nano")])
def test_a_failed_upload_suggests_the_other_bootloader(board, other, tmp_path):
    """A stand-in fails at once, where the real avrdude would try for a minute."""
    need("avr-gcc", "avr-objcopy")
    (tmp_path / "avrdude").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "avrdude").chmod(0o755)
    ends = os.openpty()
    try:
        done = flash(os.ttyname(ends[1]), "--board", board, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    finally:
        for end in ends:
            os.close(end)
    assert (done.returncode, done.stdout) == (1, "")
    assert f"try --board {other}." in done.stderr


@pytest.mark.parametrize(("source", "message"), [(None, "no firmware source"), ("not C", "did not compile")])
def test_a_failed_build_leaves_no_image(source, message, tmp_path):
    need("avr-gcc", "avr-objcopy")
    script = shutil.copy(NOTES / "flash", tmp_path)
    if source:
        (tmp_path / "waypad_adapter").mkdir()
        (tmp_path / "waypad_adapter/main.c").write_text(source)
    done = flash("--build-only", tmp_path / "a.hex", script=script)
    assert done.returncode == 1
    assert message in done.stderr
    assert not (tmp_path / "a.hex").exists()
