"""What Waypad asks of a pad and of a sensor. `Hook` is in planner/interface.py.

A plug-in need not derive from them: any object with the required method will do, and each other method that it lacks
does what it does here. Its constructor takes the text after the colon in `NAME:TEXT`, checks it, and touches no device.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from bot.errors import PadError, PadOpenError, SensorError, WaypadError
from bot.gamepad import PadState

MOST_RAM = 128 * 2**20
"""`Sensor.read_ram` may give this many bytes."""


SensorValues = dict[str, float | str | None]
"""One reading: a number or text for each name, or None if it is unknown."""


class Diagnosis(NamedTuple):
    """One line of `waypad doctor`."""

    spec: str
    """What to give `--pad` or `--sensor`."""
    works: bool
    detail: str
    """What was found, and how to mend it if it does not work."""


class HeldUpError(PadError):
    """A pad that has `held_up` raises this from `send` if it pressed nothing. The run pauses, and sends it again."""


class Pad:
    """A pad is where states go. Only `send` is required."""

    caveat: str = ""
    """`waypad run` prints this before it starts."""

    def send(self, state: PadState) -> object:
        """Show this state in place of the last. It is called at the deadline, so it must return quickly."""
        raise NotImplementedError

    def set_rate(self, rate: float | None) -> None:
        """Take note of the stage's frames a second. Called before `open`."""

    def set_line(self, line: int) -> None:
        """The states that follow come from the step on this line of the file, which `notes` may name."""

    def claims(self) -> Iterable[str]:
        """Name what this pad plays, such as a port. Called before `open`; a second run with such a name is refused."""
        return []

    def finds_game(self) -> bool:
        """Tell whether the game is running, without pressing anything. Asked while closed, if it has a `launch`."""
        raise NotImplementedError

    def open(self) -> None:
        """Return once a game would see a press. The run's clock starts afterwards."""

    def close(self) -> None:
        """Let the device go, after the last, neutral state. May be called twice, and `open` may follow.

        A PadError from it says that states did not arrive, and fails the run.
        """

    def check(self) -> None:
        """Raise what has gone wrong in the background. This is called while the player waits."""

    def cannot_show(self, state: PadState) -> str | None:
        """Say why it could not show this state, and what to do. Before `open`, it is asked of all that is known."""
        return None

    def held_up(self) -> str | None:
        """While presses cannot reach the game, tell the person what to do. The run pauses, with everything released."""
        return None

    def notes(self, rate: float | None) -> Iterable[str] | None:
        """Give lines for the run's report."""
        return []

    @staticmethod
    def diagnose() -> Iterable[Diagnosis]:
        """Give `waypad doctor` its diagnoses, without pressing anything."""
        return []


class QueueingPad(Pad):
    """A pad that counts the game's polls, and so keeps time itself. `queue` and `drain` are required as well."""

    def queue(self, state: PadState, polls: int) -> None:
        """Show a state for that many polls, after all that is queued already. It may block until there is room."""
        raise NotImplementedError

    def drain(self) -> None:
        """Return once the last queued poll has been taken."""
        raise NotImplementedError

    def polls_left(self) -> int | None:
        """Tell how many queued polls the game has yet to take. Without this, the player goes by the clock."""
        return None

    def end_queue(self, rest: PadState) -> None:
        """Nothing more is coming for now. Show `rest` after the last poll. A second call gives another `rest`."""

    def pause(self, paused: bool) -> None:
        """Go neutral and keep the place in the queue, or carry on. Without this, a pause is refused."""

    def start_queue(self) -> None:
        """Begin to play what is queued, however little it is. More will come as it plays.

        To keep time under a sensor, a pad needs this, `polls_left`, `end_queue`, and a `send` that empties the queue.
        """


class Address(Protocol):
    """One entry of a stage's `memory`."""

    @property
    def address(self) -> int: ...

    @property
    def size(self) -> int: ...

    def decode(self, raw: bytes) -> float: ...


class Sensor:
    """A sensor is where the game's values come from. Only `read` is required."""

    patience_ms: float = 1000
    """The run ends if no reading comes for this long while the host itself runs."""

    age_ms: float = 0
    """The last reading showed the game as it was this long before `read` was called."""

    picture_changes: int | None = None
    """For a sensor with a live picture, a count that grows while that changes. A game that is frozen fails the run."""

    def read(self) -> Mapping[str, float | str | None]:
        """Return a number or text for each name, or None for what is unknown now. `x` and `y` are the position.

        It is called over and over from a thread of its own, and may block.
        """
        raise NotImplementedError

    def watch(self, memory: Mapping[str, Address]) -> None:
        """Take the addresses to read. Called before `open`, and whenever a warp or a moved pointer changes them."""

    def use_screen(self, screen: Any) -> None:
        """Take the stage's `screen`. Called before `open` if there is one, and whenever a warp brings another.

        What it is given is for the built-in sensors, and is no public interface.
        """

    def look_near(self, position: tuple[float, float], has_jumped: bool) -> None:
        """The character should be here, in cells. On a stage with a `screen`, this is called between two readings.

        `has_jumped` is true if `start` or a `warp` says so, and false if it follows from the presses.
        """

    def use_slots(self, slots: Collection[int]) -> None:
        """Prepare for save states. Called before `watch` and `open`, if the sequence has `load` or `save` steps.

        `slots` are those that are written as plain numbers, from 0 to 255, and may be none. Raise UsageError for one
        that the emulator lacks. From now on an empty `memory` is no error, and `read` still notices a lost emulator.
        """

    def load_state(self, slot: int) -> None:
        """Load a save state, and return once a reading would show it. Never write to the game's memory to tell that.

        It is called on the sensor's thread, between two readings, and may block for up to 10 s.
        """
        raise SensorError("this sensor cannot load a state. Use --sensor pine or --sensor retroarch.")

    def save_state(self, slot: int) -> None:
        """Save a state to this slot and no other, and return once it is captured. It is called as `load_state` is."""
        raise SensorError("this sensor cannot save a state. Use --sensor pine or --sensor retroarch.")

    def read_ram(self) -> bytes:
        """Give all of the game's RAM, from address 0 up. `waypad find` needs this, and calls no `watch` first."""
        raise SensorError("this sensor cannot read all the RAM. Use --sensor pine or --sensor retroarch.")

    def is_paused(self) -> bool:
        """Tell whether the emulator is paused, in which case the run waits.

        It is called every few milliseconds from yet another thread, and so also during `read`. It may block.
        """
        return False

    def held_up(self) -> str | None:
        """While the game cannot be seen, tell the person what to do. The run pauses, with everything released.

        Called on the thread that keeps time, so it must return at once. `read` is still called meanwhile, and what it
        gives is not acted on.
        """
        return None

    def claims(self) -> Iterable[str]:
        """Name the game that this sensor reads, as `Pad.claims` does. Not asked when the pad is `sim`."""
        return []

    def notes(self) -> Iterable[str]:
        """Return lines for the run's report."""
        return []

    def finds_game(self) -> bool:
        """Tell whether the game is running, as `Pad.finds_game` does."""
        raise NotImplementedError

    def open(self) -> None:
        """Connect to the game. Called after the pad has opened, and again after a restart of the game."""

    def close(self) -> None:
        """Let the game go. Called after the pad has closed."""

    @staticmethod
    def diagnose() -> Iterable[Diagnosis]:
        """Give `waypad doctor` its diagnoses."""
        return []


class AnyPad(Protocol):
    """Anything that can serve as a `Pad`."""

    def send(self, state: PadState, /) -> object: ...


class AnySensor(Protocol):
    """Anything that can serve as a `Sensor`."""

    def read(self) -> Mapping[str, float | str | None]: ...


def failure_of(method: Callable[..., Any]) -> tuple[str, type[WaypadError]]:
    """Give the kind of device that declares a method, and the error that a crash in it becomes."""
    if method in vars(Sensor).values():
        return "sensor", SensorError
    failures: dict[object, type[WaypadError]] = {Pad.open: PadOpenError, Pad.close: WaypadError}
    return "pad", failures.get(method, PadError)
