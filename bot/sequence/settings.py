"""`about` and `settings`: what a sequence says to the person who runs it, and asks of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.errors import quoted
from bot.formatting import joined
from bot.sequence import limits, values
from bot.sequence.faults import Misread
from bot.sequence.nodes import Items, Node, Pairs, is_empty
from bot.sequence.parser import Incomplete, Parser, accepts, key
from bot.sequence.spelling import fold
from bot.sequence.variables import Value, default_value, kind_of, shown, value_like, variable_name


@accepts(values.name, values.number)
def read_about(node: Node, parser: Parser) -> str:
    if len(text := "" if is_empty(node) else values.text_of(node, "some text")) > limits.TEXT:
        raise Misread(node, limits.TOO_LONG)
    return text.strip()


@accepts([default_value])
def _options(node: Node, parser: Parser) -> list[Node]:
    if not (isinstance(node, Items) and 1 <= len(node.items) <= limits.OPTIONS):
        raise Misread(node, f"expected a list of 1 to {limits.OPTIONS:,} values, such as [Ram, Sting].")
    return node.items


@dataclass(kw_only=True)
class Setting:
    ask: str = key(read_about, "The form's question. The default is the setting's name.", "")
    default: Value = key(default_value, "Give the value that it has at first under `default`.")
    min: float | None = key(values.number, "The least that a number may be.", None)
    max: float | None = key(values.number, "The most that a number may be.", None)
    options: list[Any] | None = key(_options, "The only values that it may have.", None)
    is_flag: bool = False
    """Whether its default is written as true or false."""

    def allowed(self, name: str, value: Value) -> Value:
        """Return a value as its option spells it, or raise ValueError if the setting cannot have it."""
        if self.options:
            alike = [each for each in self.options if isinstance(value, str) and fold(each) == fold(value)]
            if not (value in self.options or alike):
                choices = joined(list(map(shown, self.options[:20])) + ["others"] * (len(self.options) > 20))
                raise ValueError(f"{quoted(name)} cannot be {shown(value)}. Its options are {choices}.")
            value = value if value in self.options else alike[0]
        for limit, sign, word in ((self.min, -1, "more"), (self.max, 1, "less")):
            if limit is not None and isinstance(value, int | float) and sign * (value - limit) > 0:
                raise ValueError(f"{quoted(name)} cannot be {shown(value)}. Give it {shown(limit)} or {word}.")
        return value


def _setting(name: str, node: Node, parser: Parser) -> Setting:
    if not isinstance(node, Pairs):
        raise Misread(node, "a setting is written as in {ask: How many?, default: 10, min: 1}.")
    entries = parser.entries(node, "a setting")
    fields, whole = parser.fields(Setting, entries, node)
    if not whole:
        raise Incomplete
    setting, default = Setting(**fields), entries["default"][1]
    setting.ask, setting.is_flag = setting.ask or name, values.is_word(default, "true", "false")
    for word in (word for word in ("min", "max") if word in entries and kind_of(setting.default) != kind_of(0)):
        raise Misread(entries[word][0], f"`{word}` is for a number, and the default is {kind_of(setting.default)}.")
    setting.options = setting.options and [value_like(setting.default, name, each, parser) for each in setting.options]
    try:
        for value in setting.options or ():
            setting.allowed(name, value)
        setting.default = setting.allowed(name, setting.default)
    except ValueError as error:
        raise Misread(default, str(error)) from None
    return setting


@accepts(values.Named[Any](accepts(Setting)(partial(_setting, "")), "", None))
def read_settings(node: Node, parser: Parser) -> dict[str, Setting]:
    entries = parser.entries(node, "settings", exact=True)
    if len(entries) > limits.SETTINGS:
        raise Misread(node, f"there are more settings than the limit of {limits.SETTINGS}. Move some to `vars`.")
    settings = {}
    for written, value in entries.values():
        name = parser.attempt(variable_name, written) or written.text
        # One with a fault has a stand-in, so that the uses of its name raise no further faults.
        settings[name] = parser.attempt(partial(_setting, name), value) or Setting(default=0)
    return settings
