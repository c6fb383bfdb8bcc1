"""This turns the bytes of a PNG, JPEG or BMP file into pixels, and back."""

from __future__ import annotations

import struct

import cv2
import numpy as np

from bot.vision.images import Image

_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MOST_JPEG_SEGMENTS = 10_000


def stated_size(data: bytes) -> tuple[int, int] | None:
    """Give the width and height in a file's header, since a small file can unpack to gigabytes.

    This gives None for any other kind of file, and for one that has been cut short.
    """
    try:
        if data.startswith(b"\x89PNG") and b"IEND" in data:
            return struct.unpack_from(">II", data, 16)
        if data.startswith(b"BM"):
            width, height = struct.unpack_from("<HH" if data[14] == 12 else "<ii", data, 18)
            return abs(width), abs(height)
        at = 2
        for _ in range(_MOST_JPEG_SEGMENTS if data.startswith(b"\xff\xd8") else 0):
            _, kind, length, _, height, width = struct.unpack_from(">BBHBHH", data, at)
            if kind in _JPEG_FRAMES:
                return (width, height) if b"\xff\xd9" in data[at:] else None
            at += 1 if kind == 0xFF else 2 + length
    except (struct.error, IndexError):
        pass
    return None


def decode(data: bytes) -> Image | None:
    """Give 8-bit blue, green and red, and opacity if the file has it. This gives None if the file is damaged."""
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        return None
    if pixels is None:
        return None
    pixels = (pixels // 256).astype(np.uint8) if pixels.dtype == np.uint16 else pixels
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if pixels.ndim == 2 else pixels


def as_png(image: Image) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()
