"""A network of the test's own, with nothing in it but loopback."""

import contextlib
import ctypes
import os
import socket
import struct
import sys
from pathlib import Path

from tests.rigs import unavailable

CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


@contextlib.contextmanager
def loopback_only():
    """Move this thread into a new network namespace. The sockets, threads and processes that it makes are in it too."""
    if sys.platform != "linux":
        unavailable("a network namespace needs Linux")
    import fcntl

    libc = ctypes.CDLL(None, use_errno=True)
    with Path("/proc/thread-self/ns/net").open("rb") as home:
        if libc.unshare(CLONE_NEWNET):
            reason = os.strerror(ctypes.get_errno())
            unavailable(f"cannot make a network namespace: {reason}. Run as root, or under `unshare -rn`")
        try:
            with socket.socket() as handle:
                fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
            yield
        finally:
            if libc.setns(home.fileno(), CLONE_NEWNET):
                raise OSError(ctypes.get_errno(), "cannot leave the network namespace")
