"""The calls that show the game, and make a value of what is pointed at."""

from __future__ import annotations

import base64
import binascii
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import Field

from bot.editor.calls import Call
from bot.editor.file_changes import FileChanges
from bot.editor.marking import Marker, looks_for_anything
from bot.editor.marks import Mark, kind_of
from bot.editor.opened import among_its_users, sequence_of, stage_at
from bot.editor.playing import RunManager
from bot.editor.screens import forms_of, graph_of, screen_in, screens_at
from bot.editor.stage_calls import OnStage
from bot.editor.stepview import Json
from bot.editor.viewer import Snapshot, Wanted, as_data_url
from bot.errors import UsageError
from bot.files import stamp
from bot.ocr.loading import load_models
from bot.recognition.menu import Menu
from bot.sensing.group import position_in
from bot.sequence import limits
from bot.sequence.model import Sequence
from bot.sequence.screen import Context, Position, Screen, Size, Target

_BACKDROP_SIDE = 3072


class _Look(OnStage):
    frame: int | None = None
    """The number of a frame to hold still. Without one, the game is shown live."""
    shown: int | None = None
    """The page has this frame's picture already."""


class _Take(OnStage):
    data: str = Field(max_length=limits.PICTURE_BYTES * 4 // 3 + 4)
    is_cropped: bool = False


class _Mark(OnStage):
    frame: int
    mark: Mark


class Game:
    def __init__(self, path: Path, runs: RunManager, files: FileChanges) -> None:
        self._path, self._runs, self._viewer, self._files = path, runs, runs.viewer, files
        self._files_read, self._read = list[Path](), lru_cache(maxsize=1)(self._read_wanted)

    def calls(self) -> list[Call]:
        return [
            Call("POST", "look", _Look, self._look),
            Call("POST", "screens", OnStage, self._screens),
            Call("POST", "map", OnStage, self._map),
            Call("POST", "frame", _Take, self._take),
            Call("POST", "read-mark", _Mark, self._read_mark),
            Call("POST", "mark", _Mark, self._mark),
        ]

    def _wanted(self, body: OnStage) -> Wanted:
        return self._stage(body)[0]

    def _stage(self, body: OnStage) -> tuple[Wanted, Sequence, int]:
        return self._read(body.text, body.stage, tuple(map(stamp, self._files_read)))

    def _read_wanted(self, text: str, stage: int, stamps: object) -> tuple[Wanted, Sequence, int]:
        sequence, index = among_its_users(sequence_of(self._path, text), stage)
        self._files_read = sequence.files
        return Wanted.on_stage(sequence, index), sequence, index

    def _look(self, body: _Look) -> Json:
        (wanted, sequence, index), viewer = self._stage(body), self._viewer
        with viewer.alone():
            if body.frame is not None:
                view = viewer.still(body.frame, wanted)
            else:
                view = viewer.shown(*run.sight()) if (run := self._runs.playing) else viewer.live(wanted)
        is_new = view.frame is not None and (view.number != body.shown or body.frame is not None)
        suffix = ".jpeg" if body.frame is None else ".png"  # a frame that stands still is looked at pixel by pixel
        return {
            "frame": view.number,
            "image": as_data_url(view.frame, suffix) if is_new and view.frame is not None else None,
            "values": _values(view, wanted.screen),
            "corners": _corners(view, wanted.screen),
            "trouble": view.trouble,
            "screen": screen_in(view.values, screens_at(sequence, index), sequence),
        }

    def _screens(self, body: OnStage) -> Json:
        _, sequence, index = self._stage(body)
        return graph_of(screens_at(sequence, index)) | forms_of(sequence, index)

    def _map(self, body: OnStage) -> Json | None:
        """Return the picture that the stage's position goes by, with its corners, as a backdrop."""
        if not ((position := self._wanted(body).screen.position) and (ground := position.ground())):
            return None
        from bot.vision.decoding import as_png
        from bot.vision.images import scaled

        (width, height), (x, y), (across, down) = ground.size, position.offset, position.scale
        share = min(1, _BACKDROP_SIDE / max(width, height))
        data = as_png(scaled(ground.array, (max(1, round(width * share)), max(1, round(height * share)))))
        image = "data:image/png;base64," + base64.b64encode(data).decode()
        return {"image": image, "x0": x, "y0": y, "x1": x + width * across, "y1": y + height * down}

    def _take(self, body: _Take) -> int:
        try:
            data = base64.b64decode(body.data)
        except (binascii.Error, ValueError):
            data = b""
        with self._viewer.alone():
            return self._viewer.take(data, self._wanted(body), is_cropped=body.is_cropped)

    def _read_mark(self, body: _Mark) -> Json:
        """Say what a text, a number or a menu would read. The first time, that may have to fetch the models."""
        from bot.vision.images import Pyramid

        with self._viewer.alone():
            screen = self._wanted(body).screen
            view = self._viewer.still(body.frame, Wanted({}, replace(screen, values=None, menus=None, position=None)))
        if view.frame is None:
            raise UsageError(view.trouble)
        value, frame = body.mark.as_written(view.frame, screen), Pyramid(view.frame)
        load_models()
        result = value.recogniser(Context(frame.area))(frame, 0)
        extras = {suffix: result.extras.get(f"_{suffix}") for suffix in ("entries", "max")}
        return {"value": result.value, "reason": result.reason, **extras}

    def _mark(self, body: _Mark) -> Json:
        sequence, viewer = sequence_of(self._path, body.text), self._viewer
        stage_at(sequence, body.stage)
        sequence, index = among_its_users(sequence, body.stage)
        with viewer.alone():
            view = viewer.still(body.frame, wanted := Wanted.on_stage(sequence, index))
            if view.frame is None:
                raise UsageError(view.trouble)
            if not wanted.screen.size and looks_for_anything(sequence):
                viewer.refuse_another_scale(view)
            marker = Marker(body.mark, sequence, index, wanted.screen, view.frame)
            try:
                note = marker.apply(viewer.earlier)
                glyphs = [(digit, as_data_url(glyph, ".png")) for digit, glyph in marker.glyphs.items()]
                answer = self._files.keep(marker.changes) | {"note": note, "glyphs": glyphs}
            except UsageError:
                marker.discard()
                raise
            viewer.near = marker.near or viewer.near
        return answer


def _values(view: Snapshot, screen: Screen) -> list[dict[str, Any]]:
    """Give a row for each value, with its score, the least score that counts, and its place on the frame."""
    values, rows, used = view.values, [], set()
    size = (0, 0) if view.frame is None else (view.frame.shape[1], view.frame.shape[0])
    if position := screen.position:
        here = position_in(values)
        spot = here and _pixel(screen, view, here)
        rows.append(
            _row("position", here, values.get("position_score"), position, size)
            | {"spot": spot, "reason": view.reasons.get("x"), "ignored": getattr(position, "ignore", [])}
        )
        used |= {"x", "y", "position_score"}
    for name, target in screen.all_values.items():
        rows.append(
            _row(name, values.get(name), values.get(f"{name}_score"), target, size) | {"reason": view.reasons.get(name)}
        )
        x, y = (values.get(name + suffix) if suffix in target.suffixes else None for suffix in ("_x", "_y"))
        if x is not None and y is not None and target.contents():
            rows[-1]["area"] = found = x, y, *target.contents()[0]
            rows[-1]["box"] = rows[-1]["box"] if rows[-1]["kind"] == "picture" else found
        if isinstance(target, Menu):
            rows[-1] |= {"entries": values.get(f"{name}_entries"), "has_cursor": bool(target.cursor)}
            rows[-1]["confirm"] = next(iter(target.confirm)) if len(target.confirm) == 1 else None
        rows[-1]["max"] = values.get(f"{name}_max") if "_max" in target.suffixes else None
        used |= {name + suffix for suffix in target.suffixes}
    return rows + [{"name": str(name), "value": value} for name, value in values.items() if name not in used]


def _row(name: str, value: object, score: object, target: Target, size: Size) -> dict[str, Any]:
    thresholds = {
        word: None if isinstance(target, Menu) else getattr(target, word, None) for word in ("likeness", "tolerance")
    }
    measures, area = target.score_in_levels or None, target.region()[1]
    made = {"kind": kind_of(target, size), "area": area, "box": None if isinstance(target, Position) else area}
    return {"name": name, "value": value, "score": score, "measures": measures, **made, **thresholds}


def _pixel(screen: Screen, view: Snapshot, point: tuple[float, float]) -> list[float] | None:
    if not (corners := _corners(view, screen)) or view.frame is None:
        return None
    return [
        (point[axis] - corners[axis]) / (corners[axis + 2] - corners[axis]) * view.frame.shape[1 - axis]
        for axis in (0, 1)
    ]


def _corners(view: Snapshot, screen: Screen) -> list[float] | None:
    """Give where on the stage the frame's top left and bottom right lie, if `position` tells that."""
    if view.frame is None or not (position := screen.position):
        return None
    (height, width), (x, y), scale = view.frame.shape[:2], position.offset, position.scale
    if position.ground():
        if not view.corner:
            return None
        x, y = x + view.corner[0] * scale[0], y + view.corner[1] * scale[1]
    return [x, y, x + width * scale[0], y + height * scale[1]]
