"""Turning a mark into pictures and a value under `screen`."""

from __future__ import annotations

import itertools
import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from bot.editor.marks import Mark
from bot.editor.points import spelt_point
from bot.editor.stages import StageChanges, refuse_elsewhere
from bot.editor.value_tables import checked_value_name, holder_of
from bot.errors import UsageError, printable, quoted
from bot.files import read_bytes, replacing, writing
from bot.gamepad import Button
from bot.geometry import Point
from bot.recognition.colour_value import is_bar_shaped
from bot.recognition.digits_value import DigitsValue
from bot.rewriting.outline import Part
from bot.rewriting.splicing import Splice, set_entry, spelt_name
from bot.sequence import limits
from bot.sequence.model import Sequence
from bot.sequence.screen import SMEARED_LEVELS, Colour, Position, Screen, ScreenValue
from bot.sequence.spelling import fold
from bot.sequence.stage import Stage

if TYPE_CHECKING:
    from bot.vision.images import Image

_FOLDER = "pictures"
_LEAST_FRAMES = 5


class Marker:
    """A marker never replaces a picture. If it fails, `discard` removes those that it has saved."""

    def __init__(self, mark: Mark, sequence: Sequence, index: int, screen: Screen, frame: Image) -> None:
        self._mark, self._screen, self._frame, self._opened = mark, screen, frame, sequence.source.path
        self._part, self._name = mark.part_of(frame), "character" if mark.is_position else checked_value_name(mark.name)
        self._stage = (
            sequence.stages[index] if mark.is_position else holder_of(sequence.stages[: index + 1], mark.table)
        )
        self._old = screen.position if mark.is_position else (getattr(screen, mark.table) or {}).get(self._name)
        # A `size` would scale the frame under whatever was made without one.
        self._gives_size = not (screen.size or looks_for_anything(sequence))
        self.changes, self._saved = StageChanges(sequence), list[Path]()
        self.near: Point | None = None
        self.glyphs: dict[int, Image] = {}
        """The font so far, for the person to look over."""

    def apply(self, earlier: Collection[Image]) -> str:
        """Save the pictures, change the text and prove the value. Return a note for the person."""
        mark, (height, width) = self._mark, self._frame.shape[:2]
        if mark.kind == "digits" and (missing := self._save_digits()):
            return f"The font still lacks {', '.join(missing)}. When they show, drag a box round them with this name."
        entries = self._position(earlier) if mark.is_position else self._value()
        if self._gives_size:
            self.changes.change(self._stage, partial(set_entry, path=["screen", "size"], value=f"[{width}, {height}]"))
        self.changes.change(self._stage, partial(self._definition, entries))
        self.changes.check(in_other_sequences=True)
        return " ".join([*self._proof(earlier), *self._notes()])

    def _proof(self, earlier: Iterable[Image]) -> Iterator[str]:
        """Read back what was written, with any keys that it has kept."""
        from bot.editor.proving import Trial

        mark, screen = self._mark, self.changes.changed(self._stage).screen or Screen()
        target = screen.position if mark.is_position else screen.all_values.get(self._name)
        if not (target and target.word):
            raise UsageError("the stage's `screen` has a fault. Mend that first.")
        trial = Trial(self._frame, mark.box, earlier)
        if isinstance(target, Position):
            yield trial.prove_position(target)
        elif isinstance(target, ScreenValue) and target.reads_text:
            yield trial.prove_reading(target)
        elif isinstance(target, ScreenValue) and not target.depends_on_time:
            typed = self._typed.replace(",", "") if mark.kind == "digits" else None
            yield trial.prove_value(
                target, lambda value: value > 0 if typed is None else not typed or value == int(typed)
            )

    def _notes(self) -> Iterator[str]:
        if self._mark.kind == "room":
            yield f"The empty room is in {_FOLDER}/{self._saved[-1].name}: check that nobody is in it."
        if self._mark.is_position and not self._screen.position:
            yield "A cell is now one pixel. Save, and run `waypad calibrate` to measure the stage's `unit`."

    def discard(self) -> None:
        for path in self._saved:
            with writing(path):
                path.unlink()

    def _definition(self, entries: dict[str, str], text: str, stage: Part) -> list[Splice]:
        """Write the value. One that is made again in the same way keeps its other keys, its layout and its comments."""
        path = ["screen", "position"] if self._mark.is_position else ["screen", self._mark.table, self._name]
        old: Part | None = stage
        for depth, key in enumerate(path):
            old = old and old.get(key, exact=depth == 2)
        if not (old and self._is_made_again(old, entries)):
            return set_entry(text, stage, path, f"{{{', '.join(map(': '.join, entries.items()))}}}")
        words = [
            word for word in entries if word not in ("scale", "offset") and not (word == "tolerance" and old.get(word))
        ]
        return [splice for word in words for splice in set_entry(text, old, [word], entries[word])]

    def _is_made_again(self, old: Part, entries: dict[str, str]) -> bool:
        """Tell whether a written value is of the same kind, and is looked for where the box is."""
        from bot.vision.images import overlap

        box = self._mark.box
        if self._mark.kind == "menu" and self._mark.cursor == "brighter" and old.get("cursor"):
            return False
        is_in_reach = "in" in entries or overlap(box, getattr(self._old, "in_", None) or box) == box
        return bool(old.get(next(iter(entries)))) and ("at" in entries) == bool(old.get("at")) and is_in_reach

    def _value(self) -> dict[str, str]:
        from bot.vision import sampling

        kind, box = self._mark.kind, list(self._mark.box)
        if kind in ("picture", "anywhere"):
            return {"picture": self._save_new(self._part)} | ({"at": str(box[:2])} if kind == "picture" else {})
        if kind in ("change", "text", "number"):
            return {kind: str(box)}
        if kind == "menu":
            return {"in": str(box), **self._menu_keys()}
        if kind == "digits":
            return {"digits": self._relative(self._font), "in": str(box)}
        sample = sampling.start_of_bar(self._part) if kind == "bar" else self._part
        entries = _colour_entries(sampling.main_colour(sample), sample, is_small=kind == "bar")
        is_bar = kind == "bar"
        if (
            is_bar != is_bar_shaped(self._mark.box, self._frame.shape[1::-1])
            or getattr(self._old, "bar", None) is not None
        ):
            entries["bar"] = str(is_bar).lower()
        return {"colour": entries.pop("colour"), "in": str(box), **entries}

    def _menu_keys(self) -> dict[str, str]:
        keys, cursor, confirm = {}, self._mark.cursor_in(self._frame), self._mark.confirm
        if cursor is not None:
            keys["cursor"] = _spelt_colour(cursor) if isinstance(cursor, tuple) else self._save_new(cursor)
        is_usual = {confirm} == {Button.CROSS} == getattr(self._old, "confirm", {Button.CROSS})
        return keys if confirm is None or is_usual else keys | {"confirm": str(confirm)}

    def _position(self, earlier: Iterable[Image]) -> dict[str, str]:
        from bot.vision import sampling

        (x, y, width, height), old = self._mark.box, self._screen.position
        if self._mark.kind == "room":
            entries = {"room": self._save_new(self._empty_room(earlier), "room"), "size": f"[{width}, {height}]"}
        elif self._mark.kind == "by-picture":
            entries = {"picture": self._save_new(self._part)}
        else:
            colour = sampling.colour_that_stands_out(self._frame, self._mark.box)
            entries = _colour_entries(colour, self._part, is_small=True) | {"size": f"[{width}, {height}]"}
        scale, offset = (old.scale, old.offset) if old else pixels_as_cells(self._stage, self._frame.shape[0])
        self.near = (x + width / 2) * scale[0] + offset[0], (y + height) * scale[1] + offset[1]
        entries |= {"scale": f"[{scale[0]:.12g}, {scale[1]:.12g}]"} if scale != (1, 1) else {}
        return entries | ({"offset": spelt_point(offset)} if any(offset) else {})

    def _empty_room(self, earlier: Iterable[Image]) -> Image:
        from bot.vision import sampling
        from bot.vision.images import cut, middle_of

        # A character that has stood at its place for long would stay in the median as a ghost.
        frames = [frame for frame in earlier if frame.shape == self._frame.shape]
        frames = [frame for frame in frames if sampling.differs(cut(frame, self._mark.box), self._part)]
        if len(frames) < _LEAST_FRAMES:
            raise UsageError(
                "the room has not been seen without the character at that place. Walk about in it for half a minute "
                "while the live game shows here, and then drag the box again."
            )
        return middle_of(frames)

    # Files

    @cached_property
    def _typed(self) -> str:
        from bot.vision.digits import MOST_DIGITS

        typed = "".join(fold(self._mark.reads).split())
        if typed and not (re.fullmatch(r"[0-9]+(,[0-9]{3})*", typed) and len(typed.replace(",", "")) <= MOST_DIGITS):
            raise UsageError(
                f"{quoted(typed)} is not a whole number of up to {MOST_DIGITS} digits. "
                "Drag the box round one number, with no sign, point or slash."
            )
        return typed

    @cached_property
    def _font(self) -> Path:
        """The name's newest font. A number that is not typed keeps its font, or else is in that of another."""
        paths = (path for path in self._names(self._name) if not _has_a_twin(path))
        own = next(paths)
        while os.path.lexists(own) and (os.path.lexists(later := next(paths)) or self._mark.afresh):
            own = later
        fonts = [value for value in (self._screen.values or {}).values() if isinstance(value, DigitsValue)]
        if self._typed or self._mark.afresh:
            return own
        if isinstance(self._old, DigitsValue):
            return self._old.digits[0].path.parent
        return fonts[-1].digits[0].path.parent if fonts and not own.is_dir() else own

    def _save_digits(self) -> list[str]:
        """Return the digits that the font lacks afterwards."""
        from bot.vision.font_learning import Unlearnable, learn

        paths = {digit: self._font / f"{digit}.png" for digit in range(10)}
        known = {digit: _glyph(path) for digit, path in paths.items() if os.path.lexists(path)}
        if not (self._typed or known):
            raise UsageError("type the number that shows in the box, so that its digits can be learnt.")
        try:
            new = learn(self._frame, self._mark.box, self._typed, known) if self._typed else {}
        except Unlearnable as reason:
            raise UsageError(
                f"the box does not seem to hold {quoted(self._typed)}: {reason}. "
                "Type every digit that shows, with any zeros in front, and drag the box round only that number."
                + (" If a digit was learnt wrongly before, tick “Learn the font afresh”." if known else "")
            ) from None
        for digit, glyph in new.items():
            self._save(glyph, paths[digit])
        self.glyphs = dict(sorted((known | new).items())) if self._typed else {}
        return [str(digit) for digit in paths if digit not in known | new]

    def _save_new(self, picture: Image, name: str = "") -> str:
        paths = self._names(name or self._name, ".png")
        free = next(path for path in paths if not (os.path.lexists(path) or _has_a_twin(path)))
        return self._relative(self._save(picture, free))

    def _names(self, stem: str, suffix: str = "") -> Iterator[Path]:
        numbers = itertools.chain([""], (f".{number}" for number in itertools.count(1)))
        return (self._opened.parent / _FOLDER / f"{stem}{number}{suffix}" for number in numbers)

    def _save(self, picture: Image, path: Path) -> Path:
        from bot.vision.decoding import as_png

        refuse_elsewhere(path, self._opened)
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(as_png(picture))
        self._saved.append(path)
        return path

    def _relative(self, path: Path) -> str:
        return spelt_name(Path(os.path.relpath(path, self.changes.folder_of(self._stage))).as_posix())


def _glyph(path: Path) -> Image:
    from bot.vision.decoding import decode, stated_size

    size = stated_size(data := read_bytes(path, limits.PICTURE_BYTES, "Remove it"))
    if not size or max(size) > limits.SCREEN_SIDE or (pixels := decode(data)) is None:
        raise UsageError(f"{printable(str(path))} is damaged or too large. Tick “Learn the font afresh”.")
    return pixels


def looks_for_anything(sequence: Sequence) -> bool:
    return any(stage.screen.all_values or stage.screen.position for stage in sequence.stages if stage.screen)


def _has_a_twin(path: Path) -> bool:
    """Tell whether a file beside it has another name that some disks take for the same, as Windows' and macOS's do."""
    with writing(path):
        names = [each.name for each in path.parent.iterdir()] if path.parent.is_dir() else []
    own, *others = (unicodedata.normalize("NFD", name).casefold() for name in (path.name, *names))
    return path.name not in names and own in others


def pixels_as_cells(stage: Stage, height: int) -> tuple[Point, Point]:
    """Give the scale and the offset that make each pixel a cell, the way up that the stage is."""
    return ((1, 1), (0, 0)) if stage.origin == "top-left" else ((1, -1), (0, height))


def _spelt_colour(colour: Colour) -> str:
    return f'"#{bytes(reversed(colour)).hex()}"'


def _colour_entries(colour: Colour, sample: Image, *, is_small: bool) -> dict[str, str]:
    """Spell a colour with its sample's tolerance. A small thing gets smeared, so it has the default at least."""
    from bot.vision.sampling import tolerance_for

    entries, tolerance = {"colour": _spelt_colour(colour)}, tolerance_for(colour, sample)
    return entries if is_small and tolerance <= SMEARED_LEVELS else entries | {"tolerance": str(tolerance)}
