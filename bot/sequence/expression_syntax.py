"""From an expression as people type it to a tree of Python's parser, with the way back to each place."""

from __future__ import annotations

import ast
import re
import warnings

from bot.errors import quoted
from bot.sequence import limits
from bot.sequence.faults import Misread, Place
from bot.sequence.parser import Parser
from bot.sequence.spelling import INVISIBLE, TO_ASCII

PLAIN = TO_ASCII | dict.fromkeys(map(ord, INVISIBLE + "\n"), " ")
PLAIN |= dict(zip(map(ord, "×ﾗ÷“”„‘’"), "**/" + '"' * 3 + "''", strict=True))
"""A table that makes look-alikes plain, one for one."""
_TOKEN = re.compile(r"""("[^"]*"|'[^']*')|(?<![\w.])0+(?=\d)|[$≤≥≠≦≧]|\b(?:has|is)\b""")
_AFTER_AN_OPERAND = re.compile(r"""(?:[)\]"']|\b(?!(?:and|or|not|in|is)\b)\w+)\s*$""")
_SIGNS = {"≤": "<=", "≦": "<=", "≥": ">=", "≧": ">=", "≠": "!="}
_SLIPS = {
    r"&&": "Write `and`.",
    r"\|\|": "Write `or`.",
    r"!(?!=)": "Write `not`.",
    r"=[<>]|<>": "Write <=, >= or !=.",
    r"(?<![=!<>])=(?!=)": "To compare, write ==.",
    r"\bnot\s+has\b": 'Write `not` first, as in not message has "gone".',
    r"\b(contains|includes)\b": "Write `has`.",
    r"\b(AND|OR|NOT|IN|HAS)\b": "Write it in small letters.",
    r"\d(ms|s|min|h|f)\b": "An expression has no units. `elapsed()` counts seconds.",
}


class Syntax:
    """Making one raises Misread if the text cannot be read. `code` is what Python's parser was given."""

    def __init__(self, text: str, where: Place, parser: Parser) -> None:
        self._text, self._where, self._parser = text, where, parser
        self.tree = self._parse()

    def _parse(self) -> ast.expr:
        plain, self.code, self._origins = self._text.translate(PLAIN), "", list[int]()
        at = len(plain) - len(plain.lstrip(" $"))
        for token in (*_TOKEN.finditer(plain, at), None):
            start, end = token.span() if token else (len(plain), len(plain))
            new = _SIGNS.get(plain[start:end], "")
            if token and token[1]:
                new = plain[start] + self._text[start + 1 : end - 1].replace("\\", "\\\\") + plain[start]
            elif token and token[0].isalpha():
                new = self._word(token[0], self.code + plain[at:start], start)
            self.code += plain[at:start] + new
            self._origins += [*range(at, start), *[start] * len(new)]
            at = end
        bare = _TOKEN.sub(lambda token: " " * len(token[0]) if token[1] else token[0], self.code)
        for dashed in re.finditer(r"[^\W\d]\w*(?:-\w+)+", bare):
            self._parser.note_dashed(dashed[0], self._place(dashed.start()))
        try:
            with warnings.catch_warnings(action="ignore"):
                if "#" not in bare:
                    return ast.parse(self.code, mode="eval").body
            offset = bare.index("#")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            if "nested" in str(error) or isinstance(error, RecursionError | MemoryError):
                raise Misread(self._where, limits.TOO_INVOLVED) from None
            offset = (getattr(error, "offset", 0) or len(bare)) - 1
        remedy = "Write one such as `hp < 30 and not caught`, with every bracket and quote closed."
        for slip, advice in _SLIPS.items():
            if found := re.search(slip, bare):
                offset, remedy = found.start(), advice
                break
        raise Misread(self._place(offset), f"{quoted(self._text)} cannot be read as an expression. {remedy}")

    def _word(self, word: str, before: str, offset: int) -> str:
        """Python's parser has no `has`, so its `is` stands in for that."""
        if not _AFTER_AN_OPERAND.search(before):
            return word
        if word == "is":
            place = Place(self._where.source, self._where.line, self._where.column + offset)
            raise Misread(place, "`is` is not allowed in an expression. Write == or !=.")
        return "is "

    def _place(self, offset: int) -> Place:
        typed = self._origins[max(0, min(offset, len(self._origins) - 1))] if self._origins else 0
        return Place(self._where.source, self._where.line, self._where.column + typed)

    def place_of(self, node: ast.expr) -> Place:
        return self._place(len(self.code.encode(errors="replace")[: node.col_offset].decode(errors="ignore")))
