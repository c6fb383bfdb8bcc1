"""The guest's capture card is the kernel's `vivid` driver, whose input shows what is sent to its output."""

import contextlib
import subprocess

from tests.rigs import run

INPUT, OUTPUT = "/dev/video0", "/dev/video1"


def control(setting):
    run("v4l2-ctl", "-d", INPUT, "--set-ctrl", setting)


def set_up():
    """The first timing is 640x480. OpenCV asks for blue, green and red, which the loop cannot convert to."""
    for node, kind in ((OUTPUT, "video-out"), (INPUT, "video")):
        run("v4l2-ctl", "-d", node, "--set-dv-bt-timings", "index=0")
        run("v4l2-ctl", "-d", node, f"--set-fmt-{kind}", "pixelformat=BGR3")
    control("loop_video=1,osd_text_mode=2,percentage_of_dropped_buffers=0")


@contextlib.contextmanager
def showing(pixels, folder):
    """The console shows this frame during the block."""
    (folder / "frame.raw").write_bytes(pixels.tobytes())
    command = ["v4l2-ctl", "-d", OUTPUT, "--stream-out-mmap", "--stream-from", folder / "frame.raw", "--stream-loop"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()
