"""Splices change lists and mappings in YAML text, in block or bracket style, and leave every other character alone."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from bot.errors import UsageError
from bot.rewriting.outline import Outline, Part
from bot.sequence.spelling import TO_ASCII, fold

Splice = tuple[int, int, str]
"""A splice replaces the text from one offset to another with a new string."""
_DASH = re.compile(r"( *)[-ー・•] *")


def spliced(text: str, splices: list[Splice]) -> str:
    for start, end, new in sorted(splices, key=lambda splice: splice[:2], reverse=True):
        text = text[:start] + new + text[end:]
    return text


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def indent_of(text: str, offset: int) -> str:
    line = text[line_start(text, offset) : offset]
    return line[: len(line) - len(line.lstrip())]


def _dash(text: str, item: Part) -> tuple[int, str]:
    """Give where the line with an item's dash starts, and that line's text up to where an item would start."""
    start = line_start(text, item.start)
    while not (dash := _DASH.match(text[start : line_end(text, start)].translate(TO_ASCII))):
        if not start:
            raise UsageError("this step does not start a line of its own. Change it in the text.")
        start = line_start(text, start - 1)
    lead = text[start : start + dash.end()]
    return start, lead if lead[-1].isspace() else lead + " "


def extent(text: str, first: Part, last: Part) -> tuple[int, int]:
    """Give the start and end of a list's item or a mapping's entry.

    In block style that is its whole lines, with any comment on them.
    """
    assert first.parent
    if first.parent.in_brackets:
        return first.start, last.end
    start = _dash(text, first)[0] if first.parent.kind == "list" else line_start(text, first.start)
    return start, line_end(text, last.end)


def insert_after(text: str, last: Part, new: str) -> Splice:
    """Give the splice that puts a new item or entry after the one that ends with `last`."""
    parent = last.parent
    assert parent
    if parent.in_brackets:
        return last.end, last.end, f", {new}"
    lead = _dash(text, last)[1] if parent.kind == "list" else indent_of(text, parent.parts[0].start)
    return line_end(text, last.end), line_end(text, last.end), "\n" + lead + new.replace("\n", "\n" + lead)


def add_to(text: str, parent: Part, name: str, new: str, *, is_item: bool) -> Splice:
    """Add an item or an entry to what stands under the key `name`, making that key if need be."""
    key, value = parent.key(name), parent.get(name)
    in_block, in_brackets = (f"- {new}", f"[{new}]") if is_item else (new, f"{{{new}}}")
    if not key or not value:
        return add_entry(text, parent, f"{name}: {in_brackets}" if parent.in_brackets else f"{name}:\n  {in_block}")
    if value.kind != ("list" if is_item else "mapping") and not value.is_empty:
        raise UsageError(f"`{name}` is not written out here, so nothing can be added to it. Change it in the text.")
    if value.parts:
        return insert_after(text, value.parts[-1], new)
    if parent.in_brackets:
        return value.start, value.end, " " * value.is_empty + in_brackets
    end = line_end(text, value.end)
    return (
        len(text[: value.start].rstrip(" ")),
        end,
        f"{text[value.end : end]}\n{indent_of(text, key.start)}  {in_block}",
    )


def add_entry(text: str, mapping: Part, entry: str) -> Splice:
    """Add an entry before `steps` if there is such a key, since that is the long part, and otherwise at the end."""
    if steps := mapping.key("steps"):
        lead = indent_of(text, steps.start)
        return (
            steps.start,
            steps.start,
            f"{entry}, " if mapping.in_brackets else f"{entry}\n".replace("\n", "\n" + lead),
        )
    return insert_after(text, mapping.parts[-1], entry) if mapping.parts else (mapping.end - 1, mapping.end - 1, entry)


def with_entry(text: str, path: Sequence[str], value: str, comment: str = "") -> str:
    """Give the text with a one-line value under a path of keys, in place of any that is there.

    Mappings on the way are made if need be. A new entry gets the comment, unless it stands in brackets.
    """
    mapping, depth = Outline(text).root, 0
    while (inner := mapping.get(fold(path[depth]))) and depth < len(path) - 1 and inner.kind == "mapping":
        mapping, depth = inner, depth + 1
    name, rest = path[depth], path[depth + 1 :]
    if mapping.kind == "alias" or (inner and rest and not inner.is_empty):
        raise UsageError(f"`{name}` is not written out here, so nothing can be added to it. Change it in the text.")
    if mapping.in_brackets:
        written = " " + "".join(f"{{{_key(key)}: " for key in rest) + value + "}" * len(rest)
    else:
        written = "".join(f"\n{'  ' * level}{_key(key)}:" for level, key in enumerate(rest, 1)) + f" {value}"
        written += f"  # {comment}" * bool(comment and not inner)
    if inner and (key := mapping.key(fold(name))):
        indented = written.replace("\n", "\n" + indent_of(text, key.start))
        return spliced(text, [(key.end, max(inner.end, _after_colon(text, key)), f":{indented}")])
    if mapping.kind == "mapping":
        return spliced(text, [add_entry(text, mapping, f"{_key(name)}:{written}")])
    return text + "\n" * bool(text and not text.endswith("\n")) + f"{_key(name)}:{written}\n"


def _key(name: str) -> str:
    return name if re.fullmatch(r"\w[\w-]*", name) else json.dumps(name, ensure_ascii=False)


def _after_colon(text: str, key: Part) -> int:
    """Give the offset after a key's colon, and after any anchor that follows it."""
    colon = re.compile(r"[^:：]*[:：](?: *&\S+)?").match(text, key.end)
    assert colon
    return colon.end()


def remove(text: str, first: Part, last: Part) -> list[Splice]:
    """Take out an item, or the entry from a key to its value."""
    parent = first.parent
    assert parent and parent.parent
    before, after = parent.parts[: parent.parts.index(first)], parent.parts[parent.parts.index(last) + 1 :]
    start, end = extent(text, first, last)
    if parent.in_brackets:
        comma = re.compile(r"\s*[,，、] *")
        if following := comma.match(text, end):
            return [(start, following.end(), "")]
        leading = before and comma.match(text, before[-1].end)
        return [(leading.start(), leading.end(), ""), (start, end, "")] if leading else [(start, end, "")]
    splices = [(start - 1, end, "")]
    if not before and not after and parent.kind == "list":  # a key with nothing under it is no list
        key = parent.parent.parts[parent.parent.parts.index(parent) - 1]
        splices.append((_after_colon(text, key), _after_colon(text, key), " []"))
    return splices
