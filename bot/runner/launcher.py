"""The launcher starts and ends a game that has a `launch`, and leads the pad and the sensors to it."""

from __future__ import annotations

import contextlib
import functools
import math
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
from bot.player.supervisor import STEADY_MS, GameControl
from bot.plugins import bind, own_method
from bot.runner.game_window import Windowed, connect_for, give_windows, windowed_devices
from bot.sensing.group import Sensors

_GLANCE_MS = 100
_HANDOVER_MS = 2000  # a program that has failed may yet have had another one start the game
_TO_VANISH_MS = 5000
_LOCK_ADVICE = " If it now opens with a message about a crash, give it `lock_files` in games.yaml."


class Launcher(GameControl):
    """`idle` is called whenever it waits, and may raise to stop that."""

    def __init__(self, game: Game, pad: AnyPad, sensors: Sensors, clock: Clock, idle: Callable[[], None]) -> None:
        self._game, self._pad, self._sensors, self._clock, self._idle = game, pad, sensors, clock, idle
        self._process, self._windowed = GameProcess(game), windowed_devices(pad, sensors)
        self._probes = [sensor.finds_game for sensor in sensors if sensor.finds_game]
        if own_method(pad, Pad.finds_game):
            self._probes.append(bind(pad, Pad.finds_game))
        self.does_pad_need_it = isinstance(pad, KeyboardPad) or bool(own_method(pad, Pad.finds_game))
        self._title = folded(self._windowed[0].title or "") if self._windowed else ""
        self._preset = (pad.bindings.preset or "") if isinstance(pad, KeyboardPad) else ""
        self._window: Window | None = None
        self._desktop: Desktop | None = None
        self._is_watched = False
        """Whether its process has ever been known. If not, its `launch` may have handed over to another, and ended."""
        self._answered_at = self._restarted_at = -math.inf
        self._taken = contextlib.ExitStack()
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
        if not (self._title or self._preset):
            return any(probe() for probe in self._probes) or self._process.look_for_program()
        with connect_for(self._windowed) as desktop:
            return any(
                self._is_surely_the_games(desktop, window)
                or self._process.is_from_a_shop
                or not desktop.process_of(window)
                for window in filter(self._is_named, choosing.open_windows(desktop))
            )

    def _is_named(self, window: Window) -> bool:
        """Tell whether the devices would take this window."""
        if not self._title:
            return is_emulator(window, self._preset)
        if self._title == folded(window.title):
            return not is_file_manager(window)
        return self._title in folded(window.title) and not is_workplace(window)

    def _is_surely_the_games(self, desktop: Desktop, window: Window) -> bool:
        """A part of its title is not enough to end a program for, since a guide to the game has that too."""
        name, process_id = self._title or self._preset, desktop.process_of(window)
        is_named = bool(name) and (name == folded(window.title) or name in folded(window.program))
        return is_named or bool(process_id and self._process.comes_from_launch(process_id))

    @contextlib.contextmanager
    def holding(self, say: Callable[[str], None]) -> Iterator[None]:
        """Take the running game for a run, once the devices have their windows."""
        with self._taken:
            self._take()
            if not self._process.can_end:
                say(f"Warning: {self._not_ours()} Until then, it is restarted only if it closes by itself.")
            yield

    def _take(self) -> None:
        self._taken.close()
        self._taken.enter_context(claiming(self._pad, [name for each in self._sensors for name in each.claims()]))
        self._window = self._windowed[0].window if self._windowed else None
        if window := self._window:
            self._desktop = desktop = self._taken.enter_context(connect_for(self._windowed))
            self._process.take_owner(desktop.process_of(window) if self._is_surely_the_games(desktop, window) else None)
        self._process.started()
        self._is_watched, self._answered_at = self._is_watched or not self._process.is_gone(), self._clock.now_ms()

    def _not_ours(self) -> str:
        return (
            f"Waypad cannot end {quoted(self._game.name)}, since it is not sure which process that is. "
            "Close the game, and let Waypad start it."
        )

    # For the supervisor

    def why_lost(self) -> str | None:
        process = self._process
        may_have_handed_over = self._can_tell and not (process.has_owner or process.status)
        if self._is_watched and not may_have_handed_over and process.is_gone():
            is_again = self._clock.now_ms() - self._restarted_at < STEADY_MS and not self._game.lock_files
            return process.how_it_ended() + _LOCK_ADVICE * is_again
        if not (process.is_stopped() or (self._desktop and self._window and self._desktop.is_hung(self._window))):
            self._answered_at = self._clock.now_ms()
        is_frozen = self._clock.now_ms() - self._answered_at > self.timeout_ms
        return f"the game is frozen: it has not responded for {show_ms(self.timeout_ms)}." if is_frozen else None

    def end(self, idle: Callable[[], None]) -> None:
        self._idle = idle
        self._process.end(self._wait)
        if not self._wait(self._has_vanished, _TO_VANISH_MS):
            raise WaypadError(self._not_ours())

    def _has_vanished(self) -> bool:
        if self._desktop and self._window:
            return not self._desktop.exists(self._window)
        if any(probe() for probe in self._probes):
            return False
        if self._is_watched:
            return self._process.is_gone()
        return bool(self._probes) and not self._process.look_for_program()  # a frozen emulator answers no probe

    def start(self) -> None:
        self._launch()
        self._take()
        self._restarted_at = self._clock.now_ms()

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
            if desktop and windows:
                self._process.note_as_started(desktop.process_of(windows[0]))
                if desktop.focus() != windows[0].handle:
                    desktop.activate(windows[0])

    @property
    def _can_tell(self) -> bool:
        return bool(self._windowed or self._probes)

    @staticmethod
    def _lack(windows: list[Window] | None) -> str:
        return "no new window was clearly the game's" if windows is None else "the pad or a sensor did not find it"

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
            or bool(self._preset and is_emulator(window, self._preset))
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
