"""Trying a button and a notice address, before the game is saved."""

from __future__ import annotations

from pathlib import Path

from pydantic import BaseModel, Field

from bot.api import checked
from bot.app.focus import bring_forward
from bot.app.games import Spec
from bot.app.running import NO_PAGE, job_manager
from bot.editor.calls import Call
from bot.editor.jobs import Job, Rig
from bot.errors import UsageError
from bot.games.file import find_game
from bot.night.delivery import CLOSING_S, Courier, Notice
from bot.player.report import RunError
from bot.runner.options import RunOptions
from bot.runner.run import Runner
from bot.sequence.faults import SequenceError, Source

_PATIENCE_S = 10
_NOTICE = Notice("trial", "This is a trial. The end of each run will be sent here.", "info", None)


class _Button(BaseModel):
    pad: Spec
    sensors: list[Spec] = Field(max_length=16)
    """A `screen` among them names the game's window."""
    control: str = Field(pattern=r"^[a-z0-9-]{1,30}$")


class _Address(BaseModel):
    address: Spec = ""
    game: Spec = ""
    """With no address, those of this game are tried."""


class _Tap(Job):
    def __init__(self, rig: Rig, control: str) -> None:
        super().__init__(NO_PAGE, rig)
        side, is_stick, way = control.partition("-stick-")
        step = f"stick: {{{side}: {way}}}" if is_stick else f"hold: {control}"
        sequence = checked(Source(Path("trial"), f"steps: [{{{step}, for: 200ms}}]"))
        options = RunOptions(pad=rig.pad, sensors=rig.sensors, say=lambda _: None, player=self.options)
        self._rig, self._runner, self.options.advise = rig, Runner(sequence, options), None

    def starting(self) -> None:
        bring_forward(self._rig)

    def work(self) -> str:
        """Return why the button was not pressed, or "" if it was."""
        try:
            self._runner.play()
        except RunError as error:
            return error.report.error or error.report.verdict
        except SequenceError as error:
            return error.faults[0].message
        return ""


class Trials:
    def __init__(self) -> None:
        self.manager = job_manager(Rig("sim", (), 0))

    def calls(self) -> list[Call]:
        return [Call("POST", "try-button", _Button, self._button), Call("POST", "try-notice", _Address, _notice)]

    def _button(self, body: _Button) -> None:
        rig = Rig(body.pad, tuple(spec for spec in body.sensors if spec.startswith("screen:")), 0)
        self.manager.begin(tap := _Tap(rig, body.control))
        tap.thread.join(_PATIENCE_S)
        if tap.thread.is_alive():
            status = tap.as_json()["status"]
            self.manager.stop("the time for a trial")
            raise UsageError(f"the button was not pressed within {_PATIENCE_S} s. {status}")
        if fault := tap.as_json()["report"]:
            raise UsageError(fault)


def _notice(body: _Address) -> None:
    addresses = [body.address] if body.address.strip() else find_game(body.game).notify if body.game else ()
    if not (couriers := [Courier(address, "that", "Waypad") for address in addresses]):
        raise UsageError("type an address first.")
    for courier in couriers:
        courier.thread.start()
        courier.give(_NOTICE, is_last=True)
    for courier in couriers:
        courier.thread.join(CLOSING_S)
    if not all(courier.sent for courier in couriers):
        raise UsageError("the notice was not confirmed. Check the address and the network.")
