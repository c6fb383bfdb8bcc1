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
_NAME_TABLES = "places", "bodies", "routines", "vars", "settings", "memory", "values", "screens", "menus"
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
    """Give the white space that would put a new line's first word under this offset."""
    return re.sub(r"\S", " ", text[line_start(text, offset) : offset])


def _dash(text: str, item: Part) -> tuple[int, str]:
    """Give where the line with an item's dash starts, and that line's text up to where an item would start."""
    start = line_start(text, item.start)
    while not (dash := _DASH.match(text[start : min(item.start, line_end(text, start))].translate(TO_ASCII))):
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


def _starts_its_line(text: str, part: Part) -> bool:
    return not text[line_start(text, part.start) : part.start].strip()


def _comment(text: str, first: Part, last: Part) -> tuple[int, int] | None:
    """Give the span of the comment of an item in brackets, which may be empty, or None if it does not end its line.

    A comment after the closing bracket is the item's only if the item has its line to itself.
    """
    closing = r"(?:[\]}］｝][,，、]?)?" if _starts_its_line(text, first) else ""
    found = re.compile(rf"(?:[^\S\n]*[,，、])?{closing}([^\S\n]*(?:[#＃].*)?)$", re.MULTILINE).match(text, last.end)
    return found.span(1) if found else None


def insert_after(text: str, last: Part, new: str) -> list[Splice]:
    """Give the splices that put a new item or entry after the one that ends with `last`."""
    parent = last.parent
    assert parent
    first = last if parent.kind == "list" else parent.parts[parent.parts.index(last) - 1]
    if not parent.in_brackets:
        if parent.parent and parent.parent.in_brackets:  # as in `[tap: x]`, where the mapping has no braces yet
            return [(parent.start, parent.start, "{"), (last.end, last.end, f", {new}}}")]
        lead = _dash(text, last)[1] if parent.kind == "list" else indent_of(text, parent.parts[0].start)
        end = line_end(text, last.end)
        return [(end, end, "\n" + lead + new.replace("\n", "\n" + lead))]
    comment = _comment(text, first, last)
    if not (comment and (text[comment[0] : comment[1]].strip() or _starts_its_line(text, first))):
        return [(last.end, last.end, f", {new}")]
    lines = f",{text[comment[0] : comment[1]]}\n{indent_of(text, first.start)}{new}"
    return [(last.end, comment[1], lines + text[last.end : comment[0]])]


def insert_before(text: str, item: Part, new: str) -> Splice:
    assert item.parent
    if item.parent.in_brackets:
        return (
            item.start,
            item.start,
            f"{new},\n{indent_of(text, item.start)}" if _starts_its_line(text, item) else f"{new}, ",
        )
    start, lead = _dash(text, item)
    return start, start, f"{lead}{new}\n"


def _holds_names(mapping: Part) -> bool:
    """Tell whether its keys are people's own names, of which `hp` and `HP` are two. The format's words have no case."""
    parent = mapping.parent
    if not parent or parent.kind != "mapping":
        return False
    word = fold(parent.parts[parent.parts.index(mapping) - 1].text)
    is_of_moves = word == "to" and bool(parent.get("when"))
    return (word in _NAME_TABLES or is_of_moves) and not _holds_names(parent)


def _own_entry(mapping: Part, name: str) -> tuple[Part | None, Part | None]:
    """Give a key and its value. Writing a key that is inherited would hide what it brings, so that is refused."""
    exact = _holds_names(mapping) and name not in ("x", "y")  # those are the position in either case
    name = name if exact else fold(name)
    if not mapping.key(name, exact=exact) and mapping.inherits(name, exact=exact):
        raise UsageError(f"`{name}` comes from a `<<` here, so it cannot be changed. Write it out in the text.")
    return mapping.key(name, exact=exact), mapping.get(name, exact=exact)


def add_to(text: str, parent: Part, name: str, new: str, *, is_item: bool) -> list[Splice]:
    """Add an item or an entry to what stands under the key `name`, making that key if need be."""
    key, value = _own_entry(parent, name)
    in_block, in_brackets = (f"- {new}", f"[{new}]") if is_item else (new, f"{{{new}}}")
    if not key or not value:
        return add_entry(text, parent, f"{name}: {in_brackets}" if parent.is_inline else f"{name}:\n  {in_block}")
    if value.kind != ("list" if is_item else "mapping") and not value.is_empty:
        raise UsageError(f"`{name}` is not written out here, so nothing can be added to it. Change it in the text.")
    if value.parts:
        return insert_after(text, value.parts[-1], new)
    if parent.is_inline:
        return [(value.start, value.end, " " * value.is_empty + in_brackets)]
    start, end = len(text[: value.start].rstrip(" ")), line_end(text, value.end)
    return [(start, end, f"{text[value.end : end]}\n{indent_of(text, key.start)}  {in_block}")]


def add_entry(text: str, mapping: Part, entry: str) -> list[Splice]:
    """Add an entry before `steps` if there is such a key, since that is the long part, and otherwise at the end."""
    if not _holds_names(mapping) and (steps := mapping.key("steps")):
        lines = f"{entry}\n".replace("\n", "\n" + indent_of(text, steps.start))
        return [(steps.start, steps.start, f"{entry}, " if mapping.in_brackets else lines)]
    if not mapping.parts:
        return [(mapping.end - 1, mapping.end - 1, entry)]
    return insert_after(text, mapping.parts[-1], entry)


def set_entry(text: str, mapping: Part, path: Sequence[str], value: str, comment: str = "") -> list[Splice]:
    """Put a one-line value under a path of keys, in place of any that is there.

    Mappings on the way are made if need be. A new entry gets the comment, unless it stands in brackets.
    """
    name, *rest = path
    key, old = _own_entry(mapping, name)
    if old and rest and old.kind == "mapping":
        return set_entry(text, old, rest, value, comment)
    if old and rest and not old.is_empty:
        raise UsageError(f"`{name}` is not written out here, so nothing can be added to it. Change it in the text.")
    if old and not (rest or old.is_empty) and (old.in_brackets or not old.parts):
        return [(*old.span, value)]
    if mapping.is_inline:
        written = " " + "".join(f"{{{spelt_name(each)}: " for each in rest) + value + "}" * len(rest)
    else:
        written = "".join(f"\n{'  ' * level}{spelt_name(each)}:" for level, each in enumerate(rest, 1)) + f" {value}"
        written += f"  # {comment}" * bool(comment and not old)
    if key and old:
        indented = written.replace("\n", "\n" + indent_of(text, key.start))
        return [(key.end, max(old.end, _after_colon(text, key)), f":{indented}")]
    if mapping.kind == "mapping":
        return add_entry(text, mapping, f"{spelt_name(name)}:{written}")
    return [(len(text), len(text), "\n" * bool(text and not text.endswith("\n")) + f"{spelt_name(name)}:{written}\n")]


def with_entry(text: str, path: Sequence[str], value: str, comment: str = "") -> str:
    """Give the text after `set_entry` from its top level, which may be empty."""
    return spliced(text, set_entry(text, Outline(text).root, path, value, comment))


def spelt_name(name: str) -> str:
    """Give a name or a path as YAML, in quotes if it needs them."""
    return name if re.fullmatch(r"[\w.][\w./-]*", name) else json.dumps(name, ensure_ascii=False)


def spelt_text(text: str) -> str:
    """Give a phrase or an expression as YAML that may stand in brackets, in quotes only if it needs them."""
    if re.fullmatch(r'-?\w([\w ./<>=!()+*"-]*[\w)"])?', text):
        return text
    return (
        f"'{text}'" if '"' in text and "'" not in text and text.isprintable() else json.dumps(text, ensure_ascii=False)
    )


def _after_colon(text: str, key: Part) -> int:
    """Give the offset after a key's colon, and after any anchor that follows it."""
    colon = re.compile(r"[^:：]*[:：](?: *&\S+)?").match(text, key.end)
    assert colon
    return colon.end()


def swap(text: str, earlier: Part, later: Part) -> tuple[str, int, int]:
    """Swap two neighbouring items with their comments. Give the text, and where each then starts."""
    assert earlier.parent
    (a, b), (c, d) = extent(text, earlier, earlier), extent(text, later, later)
    between, after, end = text[b:c], "", d
    if earlier.parent.in_brackets:
        own, other = _comment(text, earlier, earlier), _comment(text, later, later)
        first, second = (text[span[0] : span[1]] if span else "" for span in (own, other))
        new_line = "\n" + indent_of(text, earlier.start)
        if own:
            between = text[b : own[0]] + second + text[own[1] : c]
        elif second.strip():
            between = between.rstrip() + second + new_line
        if other:
            after, end = text[d : other[0]] + first, other[1]
        elif first.strip():
            after = first + new_line  # what follows on that line, a comma or a bracket, goes on the next
    new = text[:a] + text[c:d] + between + text[a:b] + after + text[end:]
    return new, earlier.start + (d - c) + len(between), later.start - (c - a)


def swap_entries(text: str, mapping: Part, index: int) -> list[Splice]:
    """Swap an entry of a mapping with the next."""
    (a, b), (c, d) = (extent(text, *mapping.parts[at : at + 2]) for at in (2 * index, 2 * index + 2))
    return [(a, b, text[c:d]), (c, d, text[a:b])]


def remove(text: str, first: Part, last: Part) -> list[Splice]:
    """Take out an item, or the entry from a key to its value. Its comment goes with it."""
    parent = first.parent
    assert parent and parent.parent
    before, after = parent.parts[: parent.parts.index(first)], parent.parts[parent.parts.index(last) + 1 :]
    start, end = extent(text, first, last)
    if parent.in_brackets:
        comma, comment = re.compile(r"\s*[,，、] *"), _comment(text, first, last)
        if comment and _starts_its_line(text, first) and text[end : comment[0]].strip() in ("", ",", "，", "、"):
            return [(line_start(text, start) - 1, comment[1], "")]
        if following := comma.match(text, end):
            return [(start, max(following.end(), comment[1] if comment else 0), "")]
        leading = comma.match(text, before[-1].end) if before and not _starts_its_line(text, first) else None
        return [(a, b, "") for a, b in filter(None, (leading and leading.span(), (start, end), comment))]
    if parent.kind == "mapping" and after and not _starts_its_line(text, first):  # it shares its line with a dash
        return [(first.start, len(text) - len(text[end:].lstrip()), "")]
    splices = [(start - 1, end, "") if start else (0, end + 1, "")]
    if not before and not after and parent.kind == "list":  # a key with nothing under it is no list
        key = parent.parent.parts[parent.parent.parts.index(parent) - 1]
        splices.append((_after_colon(text, key), _after_colon(text, key), " []"))
    return splices
