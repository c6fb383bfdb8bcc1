"""The calls that list, save and remove games. The page is never told an address or a `launch`."""

from __future__ import annotations

from typing import Annotated

from pydantic import BaseModel, Field

from bot.app.games_file import remove_game, save_game
from bot.app.library import FileCache
from bot.editor.calls import Call
from bot.editor.jobs import Rig
from bot.editor.stepview import Json
from bot.errors import UsageError, quoted
from bot.games.file import Game, find_game, games_path, read_games
from bot.games.process import GameProcess
from bot.night.delivery import Courier
from bot.pads.keyboard.pad import KeyboardPad
from bot.plugins import make_pad
from bot.runner.launcher import start_game
from bot.sensing.group import Sensors
from bot.sequence.faults import SequenceError

Spec = Annotated[str, Field(max_length=4096)]
_LONGEST_NAME = 60


class Nothing(BaseModel):
    pass


class _Named(BaseModel):
    name: Spec


class _Save(_Named):
    """What is None stays as it is written."""

    is_new: bool
    pad: Spec | None = None
    sensors: list[Spec] | None = Field(None, max_length=16)
    program: Spec | None = None
    address: Spec = ""
    forget_addresses: bool = False


def rig_of(name: str) -> Rig:
    if not (pad := (game := find_game(name)).pad_spec()):
        raise UsageError(f"nothing says how to press the buttons of {quoted(game.name)}. Change the game, under Games.")
    return Rig(pad, game.sensor_specs(), 0, game=game.name)


def started_rig(name: str) -> Rig:
    """Do as `rig_of` does, and start the game if it has a `launch` and is not running."""
    rig = rig_of(name)
    start_game(find_game(name), make_pad(rig.pad), Sensors(rig.sensors), lambda _: None)
    return rig


def calls() -> list[Call]:
    rows = FileCache(lambda _: [(game, _row(game)) for game in read_games().values()])  # finding a pad takes a while

    def listing(_: object) -> Json:
        try:
            return {"rows": [_launch_fault(game) | row for game, row in rows[games_path()]], "file": str(games_path())}
        except UsageError as error:
            return {"rows": [], "file": str(games_path()), "fault": str(error)}

    listing(None)  # so that the first page finds the file read
    return [
        Call("POST", "games", Nothing, listing),
        Call("POST", "save-game", _Save, _save),
        Call("POST", "remove-game", _Named, lambda body: remove_game(body.name)),
    ]


def _row(game: Game) -> Json:
    row: Json = {"name": game.name, "pad": "", "sensors": []}
    try:
        if game.faults:
            raise SequenceError(game.faults)
        row |= {"pad": game.pad_spec() or "", "sensors": game.sensor_specs()}
        if row["pad"] and isinstance(pad := make_pad(row["pad"]), KeyboardPad):
            row |= {"keys": pad.bindings.keys, "preset": pad.bindings.preset, "window": pad.title}
    except UsageError as error:
        row["fault"] = str(error)
    return row | {"addresses": len(game.notify), "launches": bool(game.launch)}


def _launch_fault(game: Game) -> Json:
    try:
        if game.launch:
            GameProcess(game).check()
    except UsageError as error:
        return {"fault": str(error)}
    return {}


def _save(body: _Save) -> Json:
    name, games = " ".join(body.name.split()) if body.is_new else body.name, read_games()
    if body.is_new and not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise UsageError(f"give the game a name of up to {_LONGEST_NAME} characters.")
    if body.is_new and games.find(name):
        raise UsageError(f"there is a game called {quoted(name)} already. Choose another name.")
    if not body.is_new and name not in games:
        raise UsageError(f"{quoted(name)} is no longer in games.yaml. Add it again.")
    keys: dict[str, str | list[str]] = {} if body.pad is None else {"pad": body.pad}
    if body.sensors is not None:
        keys["sensor"] = body.sensors[0] if len(body.sensors) == 1 else body.sensors
    if body.program is not None:
        program = body.program.strip().strip('"')  # Windows copies a path with quotes round it
        keys["launch"] = [program] if program else []
    if body.forget_addresses:
        keys["notify"] = []
    if address := body.address.strip():
        Courier(address, "that", "")  # it refuses one that cannot be sent to
    save_game(name, keys, address)
    return _launch_fault(read_games()[name])
