"""A backdrop is the picture behind a stage's grid. It is kept with its corners in an SVG file beside the sequence.

Each stage has a file of its own. A stage file's is found wherever it was left: under the name that the stage had in the
sequence, beside the stage file, or beside another sequence that names it.
"""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat

from bot.editor.calls import Call
from bot.editor.opened import is_stage, real, sequence_of, stage_at, users_of
from bot.editor.stage_calls import OnStage
from bot.editor.stages import refuse_elsewhere
from bot.errors import UsageError, quoted
from bot.files import read_bytes, rename, replacing, writing
from bot.sequence.model import Sequence

_MOST_BYTES = 32 * 2**20
_OURS = re.compile(r'<svg [^>]* data-waypad-corners="([^"]*)">\n<image [^>]* href="([^"]*)"/>\n</svg>\n')
Key = Annotated[str, Field(pattern=r"^[\p{L}\p{N}_-]{0,40}$")]
"""A stage is named by the key that picture-keys.js gives it."""


class OfStage(BaseModel):
    stage: Key = Field("", exclude=True)


class Moves(BaseModel):
    moves: list[tuple[Key, Key | None]] = Field(max_length=10_000)
    """Each picture goes from one key to another. With None, its stage is gone."""


class Backdrop(OfStage):
    """The stage coordinates of the picture's top-left and bottom-right corners."""

    image: str | None = Field(
        pattern=r"^data:image/(png|jpeg|webp|gif);base64,[A-Za-z0-9+/=]+$", max_length=_MOST_BYTES - 999
    )
    x0: FiniteFloat = 0
    y0: FiniteFloat = 0
    x1: FiniteFloat = 1
    y1: FiniteFloat = 1


class Replacement(BaseModel):
    old: Backdrop
    """The picture as the page last saw it."""
    new: Backdrop


class _Search(OnStage):
    key: Key


class Backdrops:
    def __init__(self, opened: Path) -> None:
        self._opened = opened
        self._elsewhere: dict[str, Path] = {}
        """The pictures that were found under another name, by the key that the page was given for each."""

    def calls(self) -> list[Call]:
        return [
            Call("GET", "backdrop", OfStage, lambda body: (got := self.read(body.stage)) and got.model_dump()),
            Call("POST", "backdrop", Replacement, self.replace),
            Call("POST", "move-backdrops", Moves, self.move),
            Call("POST", "find-backdrop", _Search, self.find),
        ]

    def _path(self, key: str) -> Path:
        return self._elsewhere.get(key) or _beside(self._opened, key)

    def read(self, key: str) -> Backdrop | None:
        if not (path := self._path(key)).exists():
            return None
        found = _OURS.fullmatch(read_bytes(path, _MOST_BYTES, "Remove it").decode("latin-1").replace("\r\n", "\n"))
        try:
            corners, image = found.groups() if found else ("", "")
            return Backdrop.model_validate(
                {"image": image, **dict(zip(("x0", "y0", "x1", "y1"), corners.split(), strict=True))}
            )
        except ValueError:
            raise UsageError(f"{path} was not written by Waypad, so it is left alone. Move it away.") from None

    def find(self, search: _Search) -> str:
        """Return the key of a stage file's picture. That is the usual one, unless a picture is only elsewhere."""
        where = stage_at(sequence := sequence_of(self._opened, search.text), search.stage).where
        if where and not self._path(search.key).exists():
            for path in filter(Path.exists, _former_paths(where.source.path, sequence)):
                self._elsewhere[key := f"found--{len(self._elsewhere)}"] = path  # no name gives two dashes
                return key
        return search.key

    def move(self, moves: Moves) -> list[str | None]:
        """Give each picture's new key, or None if there is none. One that has no stage is kept as `removed-N`."""

        def put_aside(key: str) -> str | None:
            if not self.read(key):
                return None
            spare = next(name for n in itertools.count(1) if not os.path.lexists(self._path(name := f"removed-{n}")))
            rename(self._path(key), self._path(spare))
            return spare

        with writing(self._opened.parent):
            spares = [put_aside(old) for old, _ in moves.moves]  # all first, since two may swap their keys
            for spare, (_, new) in zip(spares, moves.moves, strict=True):
                if new is not None:
                    put_aside(new)
                    if spare:
                        rename(self._path(spare), self._path(new))
        return [spare if new is None else new for spare, (_, new) in zip(spares, moves.moves, strict=True)]

    def replace(self, change: Replacement) -> None:
        """Write a picture, unless another program has changed the one that it replaces."""
        backdrop = change.new
        refuse_elsewhere(path := self._path(backdrop.stage), self._opened)
        stored = self.read(backdrop.stage)
        if (stored and stored.model_dump()) != (change.old.image and change.old.model_dump()):
            raise UsageError(f"another program has changed {quoted(path.name)}, so it is left as it is.")
        if backdrop.image is None:
            with writing(path):
                path.unlink(missing_ok=True)
            return
        corners = f"{backdrop.x0} {backdrop.y0} {backdrop.x1} {backdrop.y1}"
        with replacing(path) as file:
            file.write(f'<svg xmlns="http://www.w3.org/2000/svg" data-waypad-corners="{corners}">\n'.encode())
            file.write(f'<image width="100%" height="100%" href="{backdrop.image}"/>\n</svg>\n'.encode())


def _beside(path: Path, key: str) -> Path:
    return path.with_suffix(f".backdrop-{key}.svg" if key else ".backdrop.svg")


def _key_of(name: str) -> str:
    """Spell a key as `usualKey` in picture-keys.js does."""
    return "-".join(re.findall(r"\w+", name.lower()))[-40:]


def _former_paths(stage_file: Path, opened: Sequence) -> Iterator[Path]:
    """Yield each path at which a stage file's picture may have been kept."""
    drafts = {real(opened.source.path): opened.source.text}
    if stage_file != opened.source.path or is_stage(opened.source):
        yield _beside(stage_file, "")
        for user in itertools.chain([opened], users_of(stage_file, drafts)):
            path = user.source.path
            for stage in user.stages:
                if stage.where and real(stage.where.source.path) == real(stage_file):
                    keys = _key_of(os.path.relpath(stage_file.with_suffix(""), path.parent)), _key_of(stage.name)
                    is_shared = sum(_key_of(other.name) == keys[1] for other in user.stages) > 1
                    yield from [_beside(path, "")] * (stage is user.stage)
                    yield from (_beside(path, key) for key in keys[: 2 - is_shared] if key)
