"""Which stage holds the values or the menus that another one uses, and taking one of those out or renaming it."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Mapping
from functools import partial
from pathlib import Path, PureWindowsPath

from bot.editor.opened import read_opened, real, users_of
from bot.editor.renaming import by_file, entry_of
from bot.editor.stages import StageChanges
from bot.errors import UsageError, quoted
from bot.rewriting.outline import Outline, Part
from bot.rewriting.splicing import Splice, remove, spliced
from bot.sequence.faults import Place, Source
from bot.sequence.model import Sequence
from bot.sequence.spelling import fold
from bot.sequence.stage import Stage

_LONGEST_NAME = 40
_TAKEN = "x", "y", "true", "false"


def checked_value_name(name: str) -> str:
    """Return a name if it will do in an expression, and as a file's name on any system."""
    name = name.strip()
    is_taken = keyword.iskeyword(name) or PureWindowsPath(name).is_reserved() or fold(name) in _TAKEN
    is_plain = name.isidentifier() and unicodedata.normalize("NFKC", name) == name  # as an expression reads it
    if not is_plain or len(name) > _LONGEST_NAME or is_taken:
        raise UsageError(
            f"{quoted(name)} will not do as a name. Use up to {_LONGEST_NAME} letters, digits and _, with a letter "
            "first, as in boss_life. The names x and y are taken, and so are words such as `true`, `if` and `not`."
        )
    return name


def holder_of(stages: list[Stage], table: str) -> Stage:
    """Give the stage that takes a value or a menu for the last of these.

    One that got such a table or a `screen` of its own would lose what it is handed.
    """
    with_screens = [stage for stage in stages if stage.screen]
    with_tables = [stage for stage in with_screens if getattr(stage.screen, table) is not None]
    return (with_tables or with_screens or stages)[-1]


def table_of(sequence: Sequence, index: int, name: str) -> tuple[Stage, str]:
    """Give the stage and the table that hold the value or the menu which a name means on one stage."""
    for table in ("values", "menus"):
        stage = holder_of(sequence.stages[: index + 1], table)
        if name in (getattr(stage.screen, table, None) or {}):
            return stage, table
    raise UsageError(f"{quoted(name)} is no longer there. Choose another.")


def unmark(changes: StageChanges, sequence: Sequence, index: int, name: str | None) -> None:
    """Take out a value or a menu that nothing uses, or with None the position. Its pictures stay."""
    if name is None:
        changes.change(sequence.stages[index], lambda text, stage: remove(text, *entry_of(stage, "screen", "position")))
        return
    stage, table = table_of(sequence, index, name)
    names = {name + suffix for suffix in getattr(stage.screen, table)[name].suffixes}
    for where in (use.place for use in sequence.value_uses if use.name in names):
        raise UsageError(f"line {where.line} of {quoted(where.source.path.name)} still uses it. Change that first.")
    changes.change(stage, partial(_without, table, name))


def _without(table: str, name: str, text: str, stage: Part) -> list[Splice]:
    return remove(text, *entry_of(stage.get("screen") or stage, table, name))


def rename_value(changes: StageChanges, sequence: Sequence, old: str, new: str) -> None:
    """Rename a value or a menu on every stage that has it, and wherever a sequence of those stages uses it."""
    new, users = checked_value_name(new), _sharing(changes, sequence, old)
    values = [value for user in users for name, value in user.screen_values if name == old]
    renamed = {old + suffix: new + suffix for value in values for suffix in value.suffixes}
    for user in users:
        taken = {*user.vars, *user.derived, *(use.name for use in user.value_uses)}
        taken.update(*(stage.value_names for stage in user.stages), *(use.parameters for use in user.value_uses))
        if not taken.isdisjoint(renamed.values()):
            raise UsageError(f"the name {quoted(new)} is taken. Choose another.")
    places = [value.places["name"] for value in values]
    places += [use.place for user in users for use in user.value_uses if use.name in renamed]
    for path, own in by_file(places).items():
        changes.rewrite(path, partial(_renamed, own, old, new))
    for user in users:
        _refuse_if_any_is_missed(user, changes, renamed)


def _sharing(changes: StageChanges, sequence: Sequence, name: str) -> list[Sequence]:
    """List a sequence and all others that come to a value by the same stage files."""
    users, seen = [sequence], set[Path]()
    for user in users:  # which grows meanwhile
        for path in {real(value.places["name"].source.path) for each, value in user.screen_values if each == name}:
            if path not in seen:
                seen.add(path)
                known = {real(each.source.path) for each in users}
                users += [each for each in users_of(path, changes.drafts) if real(each.source.path) not in known]
    return users


def _renamed(places: list[Place], old: str, new: str, text: str) -> str:
    outline, pattern = Outline(text), re.compile(rf"""[$＄\\"'“‘]*({re.escape(old)})""")
    found = (pattern.match(text, outline.offset(place.line, place.typed_column)) for place in places)
    return spliced(text, list({(*match.span(1), new) for match in found if match}))


def _refuse_if_any_is_missed(user: Sequence, changes: StageChanges, renamed: Mapping[str, str]) -> None:
    """A name cannot be found in a text that is folded over several lines."""
    path, drafts = user.source.path, changes.drafts
    after = read_opened(Source(path, drafts.get(real(path), user.source.text)), drafts)[0]
    for where in (use.place for use in after.value_uses if use.name in renamed):
        line = f"line {where.line} of {quoted(where.source.path.name)}"
        raise UsageError(f"its use on {line} cannot be changed from here. Rename it in the text.")
