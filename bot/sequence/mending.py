"""Mending turns text as people type it into the YAML that they meant.

Only structure is touched: full-width and look-alike dashes, colons, commas, brackets, quotes and spaces; a space left
out after a colon or a dash; a point in parentheses; the commas of an expression.
Plain values are copied as typed, so names keep their text, and what a value means is decided later, by its key. Lines
keep their numbers, and where a line's length changes, a table leads each new column back to the typed one.

Decisions are made on a *shadow* of the line, in which every look-alike is its ASCII twin, one for one. Most lines need
nothing, and quick searches let them through unscanned.
"""

from __future__ import annotations

import itertools
import re

from bot.sequence import limits
from bot.sequence.faults import Misread, Place, Source
from bot.sequence.lines import with_lf
from bot.sequence.spelling import INVISIBLE, TO_ASCII

_SHADOW = TO_ASCII | dict.fromkeys(map(ord, "\f\x85\u2028\u2029" + INVISIBLE), " ")
_SHADOW |= dict.fromkeys(map(ord, "“”„«»"), '"') | dict.fromkeys(map(ord, "‘’"), "'")
_HARMLESS = bytes(set(range(0x20, 0x7F)) - set(b"(`")) + b"\n"
_TIGHT = (
    re.compile(r":[^ \n]"),
    re.compile(r"-(?<![^ \n]-)[^ \n\d.-]"),
    re.compile(r" in \["),
    re.compile(r"= ?['\"]"),
)  # apart, each is searched far faster
_EVENTFUL = re.compile(r"[^ -~]|[(`\"'#|>]|:[^ ]| in \[|^ *(?:- +)*-[^ \d.-]")
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_DASH = re.compile(r"[-ー・•](?= |$|[\[{(\"]|[^\W\d])")
_ANCHOR = re.compile(r"[&*]([\w-]+)")
_COMMENT = re.compile(r" +#")
_PARENTHESES = re.compile(r"\([-+ー\d\s.,;/xyz=:]+\)")
_FLOW_STOP = re.compile(r"[,\[\]{}:(]| +#|$")
_KEY_AHEAD = re.compile(r" *(?:[^ ,:\]}]+ *:|[\]}]|$)")
_CONDITION_KEY = re.compile(r"(?:^|[^\w])(?:if|when|until|unless) *: *$", re.IGNORECASE)
_EXPRESSION_TOKEN = re.compile(r"""[(\[]|[)\]]|"[^"]*"|(?<!\w)'[^']*'|[,{}]|: | #|$""")
_IN_QUOTES = re.compile(r'"([^"]*)"(?= *(?:[,:\]}#]|$))')
_COMMAND_LINE = re.compile(r'"[^"]*" +[^ #]')  # as in a Windows shortcut
_SETTING = re.compile(r",\w+=")  # as in keyboard:cross=z,circle=x
_LONGEST_LINE = 2**21
"""No longer line than this is scanned. Such a line was written by a program, and goes to YAML as it is."""


def mend(source: Source) -> str:
    """Give the text for the YAML parser, and fill in `source.columns`."""
    text = with_lf(source.text.rstrip("\x1a\0"))
    source.columns.clear()
    if source.has_only_words:
        return "\n".join(map(_WordScanner(source).line, text.split("\n"), itertools.count(1)))
    if text.isascii() and not text.encode().translate(None, _HARMLESS) and not any(t.search(text) for t in _TIGHT):
        return text
    scanner = _Scanner(source)
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if not scanner.at_rest or _EVENTFUL.search(line) or _brackets(line):
            lines[index] = scanner.line(line, index + 1) if len(line) <= _LONGEST_LINE else line
    return "\n".join(lines)


def _brackets(line: str) -> int:
    return line.count("[") + line.count("{") - line.count("]") - line.count("}")


class _Scanner:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._open: list[str] = []
        self._at_key = False
        self._quote = ""
        self._block_indent: int | None = None

    @property
    def at_rest(self) -> bool:
        return not self._open and not self._quote and self._block_indent is None

    def line(self, typed: str, number: int) -> str:
        self._typed, self._shadow, self._number = typed, typed.translate(_SHADOW), number
        self._at = 0
        self._out: list[str] = []
        self._origins: list[int] = []
        indent = len(self._shadow) - len(self._shadow.lstrip(" "))
        if self._block_indent is not None and (indent > self._block_indent or indent == len(typed)):
            return typed
        self._block_indent = None
        if self._quote:
            self._quoted()
        elif not self._open:
            if self._shadow.startswith(("#", "```"), indent) or indent == len(typed):
                return ""
            if "\t" in typed[:indent]:
                place = Place(self._source, number, typed.index("\t") + 1)
                raise Misread(place, "this line is indented with a tab, which YAML does not allow. Use spaces.")
            self._block(indent)
        self._flow()
        mended = "".join(self._out)
        if self._origins != list(range(len(mended))):
            self._source.columns[number] = [*self._origins, self._at]
        if control := _CONTROL.search(mended):
            message = f"there is a control character (U+{ord(control[0]):04X}) here. Remove it, or save as UTF-8 text."
            raise Misread(Place(self._source, number, control.start() + 1), message)
        return mended

    def _copy(self, end: int) -> None:
        # YAML would take these for line breaks.
        self._out.append(re.sub("[\x85\u2028\u2029]", " ", self._typed[self._at : end]))
        self._origins += range(self._at, end)
        self._at = end

    def _put(self, text: str, instead_of: int = 1) -> None:
        self._out.append(text)
        self._origins += [self._at] * len(text)
        self._at += instead_of

    def _spaces(self, wide: int = 1) -> bool:
        """Pass over spaces. Give False if the line ends there, or a comment follows."""
        while self._shadow.startswith(" ", self._at):
            typed = self._typed[self._at]
            self._put("" if typed in INVISIBLE else " " * wide if typed == "\u3000" else " ")
        return self._at < len(self._shadow) and self._shadow[self._at] != "#"

    def _mark(self, mark: str) -> None:
        """Write a dash or a colon, and the space that must follow it."""
        self._put(mark)
        if self._at < len(self._typed) and (self._shadow[self._at] != " " or self._typed[self._at] in INVISIBLE):
            self._put(" ", 0)

    def _plain(self, end: int) -> None:
        self._copy(self._at + len(self._shadow[self._at : end].rstrip(" ")))

    def _block(self, indent: int) -> None:
        shadow, key = self._shadow, None
        while self._spaces(self._source.wide_space) and not self._quote:
            at = self._at
            is_title = key in ("name", "label")  # whose full-width characters are all just text
            if is_title and not self._typed[at].isascii() and shadow[at] != '"':
                return self._plain(self._end(typed_only=True))
            if key is None and _DASH.match(shadow, at):
                self._mark("-")
            elif key is None and shadow[at] == ":" and at > indent:  # after a quoted key
                key = ""
                self._mark(":")
            elif self._start_of_node():
                if self._open:
                    return None
            elif key is None and (colon := self._key_end()) is not None:
                key = shadow[at:colon].strip().lower()
                self._plain(colon)
                self._spaces()
                self._mark(":")
            else:
                self._block_indent = indent if self._typed[at] in "|>" else None
                return self._plain(self._end(typed_only=is_title))
        return None

    def _end(self, *, typed_only: bool = False) -> int:
        """Give where the line's comment starts, or the line's end if it has none."""
        comments = _COMMENT.finditer(self._shadow, self._at)
        found = (c.start() for c in comments if not typed_only or self._typed[c.end() - 1] == "#")
        return next(found, len(self._shadow))

    def _key_end(self) -> int | None:
        text = self._shadow[self._at : self._end()]
        proper = re.search(r":(?= |$|[\[{(\"])", text)
        # With no space after it, a colon still ends a key, unless it is in a time such as 1:30.
        tight = proper or re.match(r"(?!\d+:\d)[^:]+?(?=:)", text)
        return None if not tight else self._at + (proper.start() if proper else tight.end())

    def _start_of_node(self) -> bool:
        """Take an anchor, a quoted value, a point in parentheses or an opening bracket, if one starts here."""
        shadow, at = self._shadow, self._at
        first = shadow[at]
        if anchor := _ANCHOR.match(shadow, at):  # PyYAML takes only ASCII names for them
            name = "".join(c if c.isascii() else f"u{ord(c):x}" for c in anchor[1])
            self._put(first + name, len(anchor[0]))
        elif first in "\"'" and (self._typed[at] == first or first in shadow[at + 1 :]):
            self._quote = self._typed[at]
            self._put(first)
            self._quoted()
        elif point := _PARENTHESES.match(shadow, at):
            if not re.match(r" *(?:[,\]}#]|$)", shadow[point.end() : point.end() + 200]):
                return False
            self._put("'", 0)
            self._copy(point.end())
            self._put("'", 0)
        elif first in "[{" and (
            self._typed[at] == first or self._open or not re.match(r".[^\[\]{},]*[\]}] *[^ #]", shadow[at:])
        ):
            if len(self._open) > limits.NESTING:
                raise Misread(Place(self._source, self._number, len(self._origins) + 1), limits.TOO_NESTED)
            self._open.append(first)
            self._at_key = True
            self._put(first)
        else:
            return False
        return True

    def _quoted(self) -> None:
        """Copy a quoted value. A straight quote ends only at a straight one, and a curly one ends at any."""
        straight = self._quote.translate(_SHADOW)
        text = self._typed if self._quote == straight else self._shadow
        inside = r'(?:[^"\\]|\\.?)*+' if straight == '"' else r"(?:[^']|'')*+"
        match = re.compile(inside).match(text, self._at)
        assert match
        self._copy(match.end())
        if self._at < len(text):
            self._quote = ""
            self._put(straight)

    def _flow(self) -> None:
        while not self._quote and self._spaces():
            first = self._shadow[self._at]
            if not self._open:  # something after the closing bracket, which YAML will name
                self._mark(":") if first == ":" else self._plain(self._end())
            elif first in "]}":
                self._open.pop()
                self._put(first)
            elif first in ",:":
                self._at_key = first == ","
                self._put(",") if first == "," else self._mark(":")
            elif not (self._start_of_node() or self._expression()):
                self._plain(self._flow_value_end())

    def _expression(self) -> bool:
        """Put an expression in quotes if YAML would end it early, as at the comma of `{until: dv in (1, 2)}`."""
        shadow, start, depth, is_split = self._shadow, self._at, 0, False
        for token in _EXPRESSION_TOKEN.finditer(shadow, start, start + limits.TEXT):
            text, end = token[0], token.start()
            if text in ("(", "[") or (depth and text in (")", "]", ",")) or text[:1] in ("'", '"'):
                depth += (text in "([") - (text in ")]")
                is_split = is_split or bool(re.search(r"[,\[\]{}:#]", text))
            else:
                break
        is_condition = _CONDITION_KEY.search(shadow[max(0, start - 20) : start])
        if depth or not is_split or not (is_condition or "$(" in shadow[start:end]):
            return False
        self._put_in_quotes(end)
        return True

    def _put_in_quotes(self, end: int) -> None:
        self._put("'", 0)
        for at in range(self._at, self._at + len(self._shadow[self._at : end].rstrip(" "))):
            self._put("''" if self._typed[at] == "'" else self._typed[at])
        self._put("'", 0)

    def _flow_value_end(self) -> int:
        shadow, at = self._shadow, self._at + 1
        while stop := _FLOW_STOP.search(shadow, at):
            at, found = stop.start(), stop[0]
            if found in ("", "]", "}") or found[0] == " ":
                break
            is_ascii, after = self._typed[at] == found, shadow[at + 1 : at + 2]
            if found == ",":
                ends = is_ascii or self._open[-1] == "[" or bool(_KEY_AHEAD.match(shadow, at + 1))
            elif found == ":":
                in_time = after.isdigit() and shadow[self._at : at].isdigit()
                ends = (self._at_key and not in_time) or (is_ascii and after in " ,]}")
            else:
                ends = is_ascii and found != "("
                if not is_ascii:  # full-width brackets in a name, which its own closing one ends
                    at = max(at, shadow.find({"(": ")", "[": "]", "{": "}"}[found], at, at + 80))
            if ends:
                break
            at += 1
        return at


class _WordScanner(_Scanner):
    """The scanner of a file that `has_only_words`: names, their keys, and then only values, which it quotes."""

    _margin: int | None = None
    _key_depth = 0

    def _block(self, indent: int) -> None:
        shadow = self._shadow
        self._spaces(self._source.wide_space)
        if (text := shadow[self._at : self._end()].rstrip(" ")) in ("---", "..."):
            self._plain(len(shadow))
            return
        self._margin = len(self._origins) if self._margin is None else self._margin
        depth = len(self._origins) - self._margin
        self._key_depth = depth and (self._key_depth or depth)
        if shadow[self._at] in "-ー・•":
            self._mark("-")
        elif depth <= self._key_depth:
            self._key(is_name=not depth and text.endswith(":"))
        while not (self._open or self._quote) and self._spaces():
            is_command_line = _COMMAND_LINE.match(shadow, self._at)
            if is_command_line or not self._start_of_node():
                self._put_in_quotes(self._end())

    def _key(self, *, is_name: bool) -> None:
        """Take a key with its colon. A name may have colons of its own."""
        if not self._start_of_node():
            colon = self._shadow.rindex(":", 0, self._end()) if is_name else self._key_end()
            self._put_in_quotes(colon) if is_name and colon else self._plain(colon or self._end())
        if not (self._open or self._quote) and self._spaces() and self._shadow[self._at] == ":":
            self._mark(":")

    def _start_of_node(self) -> bool:
        if self._shadow[self._at] == "(":
            return False
        if self._shadow[self._at] != '"' or not (quoted := _IN_QUOTES.match(self._shadow, self._at)):
            return super()._start_of_node()
        if re.fullmatch(r"(?:[^\\]|\\\\)*", quoted[1]):  # each backslash is doubled, as YAML has it
            return super()._start_of_node()
        self._put("")
        self._put_in_quotes(quoted.end(1))
        self._put("", quoted.end() - self._at)
        return True

    def _expression(self) -> bool:
        """Take one value inside brackets. A comma with no space after it stays, if the line has others with one."""
        shadow, start = self._shadow, self._at
        if self._open[-1] == "{" and self._at_key:
            return False
        is_spaced = ", " in shadow or (self._open[-1] == "[" and shadow[: self._end()].rstrip().endswith(","))
        depth, end = 0, self._end()
        for stop in _FLOW_STOP.finditer(shadow, start, end):
            depth += (stop[0] in ("[", "{")) - (stop[0] in ("]", "}"))
            goes_on = (is_spaced and re.match(r",[^ \"'\]}-]", shadow[stop.start() :])) or _SETTING.match(
                shadow, stop.start()
            )
            if depth < 0 or (stop[0] == "," and not (depth or goes_on)):
                end = stop.start()
                break
        self._put_in_quotes(end)
        return True
