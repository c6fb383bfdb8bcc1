"""The launcher starts and ends a game that has a `launch`, and leads the pad and the sensors to it."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator

from bot.claims import claiming
from bot.clock import Clock, WallClock
from bot.desktop import choosing
from bot.desktop.interface import Desktop, DesktopError, Window
from bot.desktop.names import folded
from bot.desktop.programs import is_emulator, is_file_manager, is_workplace
from bot.devices import AnyPad, Pad
from bot.errors import LaunchError, PadOpenError, SensorError, WaypadError, quoted
from bot.formatting import show_ms
from bot.games.file import Game
from bot.games.process import GameProcess
from bot.pads.keyboard.pad import KeyboardPad
from bot.pads.sim import SimPad
from bot.player.supervisor import GameControl
from bot.plugins import bind, own_method
from bot.runner.game_window import Windowed, connect_for, give_windows, windowed_devices
from bot.sensing.group import Sensors

_GLANCE_MS = 100
_HANDOVER_MS = 2000  # a program that has failed may yet have had another one start the game
_TO_VANISH_MS = 5000


class Launcher(GameControl):
    """`idle` is called whenever it waits, and may raise to stop that."""

    def __init__(self, game: Game, pad: AnyPad, sensors: Sensors, clock: Clock, idle: Callable[[], None]) -> None:
        self._game, self._pad, self._sensors, self._clock, self._idle = game, pad, sensors, clock, idle
        self._process, self._windowed = GameProcess(game), windowed_devices(pad, sensors)
        self._probes = [sensor.finds_game for sensor in sensors if sensor.finds_game]
        if own_method(pad, Pad.finds_game):
            self._probes.append(bind(pad, Pad.finds_game))
        self.does_pad_need_it = isinstance(pad, KeyboardPad) or bool(own_method(pad, Pad.finds_game))
        self._window: Window | None = None
        self._is_watched = self._has_failed = False
        """Whether a process is known to be the game, and whether the last start came to nothing."""
        self._claims = contextlib.ExitStack()
        self.most_restarts, self.timeout_ms = game.restarts, game.timeout

    # Before the run

    def start_if_need_be(self, say: Callable[[str], None], before_a_start: Callable[[], None] = lambda: None) -> bool:
        """Return once the game is running, and tell whether it had to be started."""
        self._process.check()
        if self._is_running():
            return False
        say(f"Starting {quoted(self._game.name)}.")
        before_a_start()
        try:
            self._launch()
        except LaunchError as error:
            raise LaunchError(f"the game {quoted(self._game.name)} did not start: {error}") from None
        return True

    def _is_running(self) -> bool:
        """Go by what an earlier run started, by the devices where they can tell, or else by the list of processes."""
        if self._process.started():
            return True
        if self._windowed and (self._windowed[0].title or self._preset()):
            with connect_for(self._windowed) as desktop:
                windows = choosing.open_windows(desktop)
            if not (title := folded(self._windowed[0].title or "")):
                return any(is_emulator(window, self._preset()) for window in windows)
            return any(
                title == folded(window.title) or (title in folded(window.title) and not is_workplace(window))
                for window in windows
                if not is_file_manager(window)
            )
        return any(probe() for probe in self._probes) or self._process.look_for_program()

    def _preset(self) -> str:
        return (self._pad.bindings.preset or "") if isinstance(self._pad, KeyboardPad) else ""

    @contextlib.contextmanager
    def holding(self, say: Callable[[str], None]) -> Iterator[None]:
        """Take the running game for a run, once the devices have their windows."""
        with self._claims:
            self._take()
            if not self._process.can_end:
                say(f"Warning: {self._not_ours()} It can be restarted only after it has closed by itself.")
            yield

    def _take(self) -> None:
        self._claims.close()
        self._claims.enter_context(claiming(self._pad, [name for each in self._sensors for name in each.claims()]))
        self._window = self._windowed[0].window if self._windowed else None
        if self._window:
            with connect_for(self._windowed) as desktop:
                self._process.take_owner(desktop.process_of(self._window))
        self._process.started()
        self._is_watched = not self._process.is_gone()

    def _not_ours(self) -> str:
        return f"Waypad cannot end {quoted(self._game.name)}: it knows of no process that is that game and no more."

    # For the supervisor

    def why_gone(self) -> str | None:
        process = self._process
        may_have_handed_over = self._can_tell and not (process.has_owner or process.status)
        return process.how_it_ended() if self._is_watched and not may_have_handed_over and process.is_gone() else None

    def end(self, idle: Callable[[], None]) -> None:
        self._idle, is_known = idle, self._is_watched or self._has_failed or self._process.can_end
        self._process.end(self._wait)
        if not self._wait(self._has_vanished, _TO_VANISH_MS) or (
            not is_known and not self._window and (self._process.look_for_program() or not self._probes)
        ):
            raise WaypadError(f"{self._not_ours()} Close it, and let `waypad run --game` start it.")

    def _has_vanished(self) -> bool:
        if not self._window:
            return not any(probe() for probe in self._probes) and self._process.is_gone()
        with connect_for(self._windowed) as desktop:
            return not desktop.exists(self._window)

    def start(self) -> None:
        self._has_failed = True
        self._launch()
        self._has_failed = False
        self._take()

    # Starting

    def _launch(self) -> None:
        """Start the program, and return once every device has found the game, in one window, for its `settle`."""
        game, now_ms = self._game, self._clock.now_ms
        with connect_for(self._windowed) if self._windowed else contextlib.nullcontext() as desktop:
            before = {window.handle for window in desktop.windows()} if desktop else set()
            kept = {each: each.window for each in self._windowed if each.window and each.window.handle in before}
            self._process.start()
            began = since = well_at = now_ms()
            last: list[int] | None = None
            while True:
                windows = self._find_windows(desktop, before, kept) if desktop else []
                is_there = windows is not None and all(probe() for probe in self._probes)
                if (handles := [window.handle for window in windows or ()] if is_there else None) != last:
                    last, since = handles, now_ms()
                has_failed = not self._process.started() and self._process.status and not (is_there and self._can_tell)
                well_at = well_at if has_failed else now_ms()
                if is_there and not has_failed and now_ms() - since >= game.settle:
                    break
                if now_ms() - well_at > _HANDOVER_MS:
                    raise LaunchError(f"{self._process.how_it_ended()} Check its `launch`.")
                if not is_there and now_ms() - began > game.timeout:
                    raise LaunchError(
                        f"{self._lack(windows)} in {show_ms(game.timeout)}. Check its `launch` and `timeout`."
                    )
                self._idle()
                self._clock.sleep_ms(_GLANCE_MS)
            if desktop and windows and desktop.focus() != windows[0].handle:
                desktop.activate(windows[0])

    @property
    def _can_tell(self) -> bool:
        return bool(self._windowed or self._probes)

    @staticmethod
    def _lack(windows: list[Window] | None) -> str:
        return "no one new window was the game's" if windows is None else "the pad or a sensor did not find it"

    def _find_windows(self, desktop: Desktop, before: set[int], kept: dict[Windowed, Window]) -> list[Window] | None:
        """Give the devices their windows if all are there. Only the first, which is the game's own, has to be new."""
        windows = choosing.open_windows(desktop)
        new = [window for window in windows if window.handle not in before]

        def choose(device: Windowed) -> Window:
            if device.title:
                return kept.get(device) or choosing.titled(
                    new if device is self._windowed[0] else windows, device.title
                )
            if len(found := list(filter(functools.partial(self._is_the_games, desktop), new))) != 1:
                raise DesktopError
            return found[0]

        with contextlib.suppress(PadOpenError, SensorError):
            found = give_windows(self._windowed, choose)
            return found if all(map(desktop.client_area, found)) else None
        return None

    def _is_the_games(self, desktop: Desktop, window: Window) -> bool:
        """Tell whether a window that no title names is the game's."""
        return (
            bool(self._window and (window.title, window.program) == (self._window.title, self._window.program))
            or bool(self._preset() and is_emulator(window, self._preset()))
            or desktop.process_of(window) in [process.pid for process in self._process.started()]
        )

    def _wait(self, condition: Callable[[], bool], ms: float) -> bool:
        deadline = self._clock.now_ms() + ms
        while not (is_met := condition()) and self._clock.now_ms() < deadline:
            self._idle()
            self._clock.sleep_ms(_GLANCE_MS)
        return is_met


def reaches_a_game(pad: AnyPad, sensors: Sensors) -> bool:
    """Tell whether any of these devices needs the game to be running."""
    return not isinstance(pad, SimPad) or any(not (s.seeing and s.seeing.source.is_recording) for s in sensors)


def start_game(game: Game | None, pad: AnyPad, sensors: Sensors, say: Callable[[str], None]) -> bool:
    """Outside a run, start a game that has a `launch` unless it is running, and tell whether it was started."""
    if not (game and game.launch and reaches_a_game(pad, sensors)):
        return False
    return Launcher(game, pad, sensors, WallClock(), lambda: None).start_if_need_be(say)
