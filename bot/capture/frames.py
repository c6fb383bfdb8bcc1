"""A source gives the newest picture of the game, with its time."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Frame(NamedTuple):
    pixels: NDArray[np.uint8]
    """These are rows of blue, green and red, at the source's own size. Nobody changes them afterwards."""
    age_ms: float
    """The frame arrived this long before it was handed over."""
    number: int
    """The same number means the same frame."""


class Source:
    """Its constructor takes the text after the colon in `--sensor`, checks it, and touches no device."""

    is_recording = False
    """Whether it has an end, and can give every one of its frames in turn."""

    def open(self) -> None:
        """Raise a SensorError that has a remedy if there is nothing to see."""

    def newest(self) -> Frame:
        """Give the newest frame, which may be the last one again. Raise a SensorError if the source has gone."""
        raise NotImplementedError

    def next(self) -> Frame | None:
        """Give a recording's next frame, whatever the time, or None at its end."""
        raise NotImplementedError

    def close(self) -> None:
        """This may be called twice."""
