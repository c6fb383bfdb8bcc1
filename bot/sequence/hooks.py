"""The `hooks` list: finds each hook's class, and checks its settings.

A hook with a pydantic model called `Settings` gets them checked by it. The types `Duration`, `Steps` and `BodyNames`
are read from the nodes first, as the rest of the file is, so their faults have the same messages and places.
"""

from __future__ import annotations

import inspect
import types
import typing
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from bot.errors import UsageError, describe, quoted
from bot.plugins import find, is_installed_apart
from bot.sequence import values
from bot.sequence.conditions import watched_condition
from bot.sequence.faults import Fault, Misread, Place
from bot.sequence.nodes import Items, Node, Pairs, Text, is_empty, place_of, show
from bot.sequence.parser import Entries, Incomplete, Parser, Reader, unknown_key
from bot.sequence.quantities import parse_number
from bot.sequence.spelling import fold
from bot.sequence.steps import Step, read_steps

if TYPE_CHECKING:
    from pydantic import BaseModel


@dataclass(frozen=True)
class HookUse:
    name: str
    where: Place
    hook: type[Any]
    settings: dict[str, Any]
    priority: float = 0
    """The hook is asked during the steps of those with a lower one."""
    has_steps: bool = False


@dataclass(frozen=True)
class ReadBy:
    read: Reader[Any]


def milliseconds(node: Node, parser: Parser) -> float:
    try:
        return float(parser.sequence.ms(values.duration(node, parser)))
    except ValueError:  # no rate or no tempo, which the loader reports
        raise Incomplete from None


def hook_steps(node: Node, parser: Parser) -> list[Step]:
    steps = read_steps(node, parser)
    parser.sequence.hook_steps.append(steps)
    return steps


Duration = Annotated[float, ReadBy(milliseconds)]
"""In a hook's Settings: written like any duration, and given to the hook in milliseconds."""
Steps = Annotated[list[Any], ReadBy(hook_steps)]
"""In a hook's Settings: a list of steps, checked and ready for `Do`."""
BodyNames = Annotated[list[str], ReadBy(values.body_names)]
"""In a hook's Settings: one body's name or a list of them, given to the hook as a list."""
Condition = Annotated[Any, ReadBy(watched_condition)]
"""In a hook's Settings: a condition, as a mapping or an expression. The hook calls it with `view.values`."""


def read_hooks(node: Node, parser: Parser) -> list[HookUse]:
    if not isinstance(node, Items) and not is_empty(node):
        raise Misread(node, f"expected a list of hooks, but found {show(node)}. Start each with a dash: `- steering:`.")
    uses = [parser.attempt(_hook, item) for item in getattr(node, "items", [])]
    hooks = [use for use in uses if use]
    parser.warnings += _masked_stops(hooks)
    return hooks


def _masked_stops(hooks: list[HookUse]) -> Iterator[Fault]:
    highest = max((use for use in hooks if use.has_steps), key=lambda use: use.priority, default=None)
    for use in hooks:
        if highest and use.priority <= highest.priority and str(use.settings.get("then")) == "stop":
            message = f"this hook cannot stop the run while the steps of the hook on line {highest.where.line} go on."
            yield Fault(use.where, f"{message} Give it `priority: {highest.priority + 1:g}`.", warning=True)


def _hook(node: Node, parser: Parser) -> HookUse:
    if isinstance(node, Text):
        name, settings = node, typing.cast(Node, Text(node.source, node.line, node.column, ""))
    elif len(entries := parser.entries(node, "a hook's name and its settings")) == 1:
        [(name, settings)] = entries.values()
    else:
        raise Misread(node, "expected one hook here. Indent its settings under its name, and give each hook a dash.")
    if node.source.package and is_installed_apart("hook", fold(name.text)):
        raise Misread(name, "a package may use only Waypad's own hooks. If you trust it, unzip it and run that.")
    try:
        hook = find("hook", word := fold(name.text))
    except UsageError as error:
        raise Misread(name, str(error)) from None
    if not callable(getattr(hook, "decide", None)):
        raise Misread(name, f"the hook {quoted(word)} has no decide(self, view) method. Add one.")
    priority, settings = _priority(hook, settings, parser)
    steps_before = len(parser.sequence.hook_steps)
    if model := getattr(hook, "Settings", None):
        if not hasattr(model, "model_fields"):
            raise Misread(name, f"the Settings of the hook {quoted(word)} must derive from pydantic.BaseModel.")
        arguments = dict(_validated(model, settings, parser))
    else:
        arguments = _unchecked(hook, settings, parser)
    return HookUse(name.text, place_of(name), hook, arguments, priority, len(parser.sequence.hook_steps) > steps_before)


read_priority = values.Between(-1000, 1000)


def _priority(hook: type[Any], node: Node, parser: Parser) -> tuple[float, Node]:
    """Give a hook's priority and its own settings, which keep `priority` only if the hook takes it."""
    if not isinstance(node, Pairs) or not (entry := (entries := Parser().entries(node, "")).pop("priority", None)):
        return 0, node
    model = getattr(hook, "Settings", None)
    if "priority" in getattr(model, "model_fields", ()) or (not model and _takes_priority(hook)):
        try:
            return read_priority(entry[1], parser), node
        except Misread:  # it means something else to this hook
            return 0, node
    parser.entries(node, "")  # for keys that are given twice
    others = Pairs(node.source, node.line, node.column, [part for pair in entries.values() for part in pair])
    return parser.attempt(read_priority, entry[1]) or 0, others


def _parameters(hook: type[Any]) -> Collection[inspect.Parameter]:
    try:
        return inspect.signature(hook).parameters.values()
    except ValueError:  # a class that derives from a built-in one may have none
        return inspect.signature(lambda **settings: None).parameters.values()


def _takes_priority(hook: type[Any]) -> bool:
    return any(p.name.rstrip("_") == "priority" or p.kind is p.VAR_KEYWORD for p in _parameters(hook))


def _match_keys(node: Node, known: dict[str, bool], parser: Parser, *, any_key: bool = False) -> Entries:
    """The entries by argument name. `known` tells for each argument whether it is required."""
    names = {fold(name).rstrip("_"): name for name in known}
    entries: Entries = {}
    before = len(parser.faults)
    for word, (key, value) in parser.entries(node, "the hook's settings").items():
        word = word.replace("-", "_").rstrip("_")
        if word in names or any_key:
            entries[names.get(word, "with_" if word == "with" else key.text)] = key, value
        else:
            parser.fault(key, unknown_key(key.text, names))
    for word, name in names.items() if len(parser.faults) == before else ():
        if known[name] and name not in entries:
            parser.fault(node, f"this hook needs the setting `{word}`. Add it.")
    if len(parser.faults) > before:
        raise Incomplete
    return entries


def _unchecked(hook: type[Any], node: Node, parser: Parser) -> dict[str, Any]:
    parameters = _parameters(hook)
    known = {p.name: p.default is p.empty for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    entries = _match_keys(node, known, parser, any_key=any(p.kind is p.VAR_KEYWORD for p in parameters))
    return {name: _plain(value, parser) for name, (_, value) in entries.items()}


def _validated(model: type[BaseModel], node: Node, parser: Parser) -> BaseModel:
    from pydantic import ValidationError

    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    entries = _match_keys(node, {name: field.is_required() for name, field in fields.items()}, parser)
    given: dict[str, Any] = {}

    def read(name: str, value: Node, parser: Parser) -> None:
        given[name] = _typed(fields[name].rebuild_annotation(), value, parser)

    for name, (_, value) in entries.items():
        parser.attempt(partial(read, name), value)
    if len(given) < len(entries):
        raise Incomplete
    try:
        return model.model_validate(given)
    except ValidationError as error:
        for name, problem in {(problem["loc"] or ("",))[0]: problem for problem in reversed(error.errors())}.items():
            message = problem["msg"].removeprefix("Value error, ").rstrip(".") + "."
            key, value = entries.get(str(name), (None, node))
            parser.fault(value, f"`{fold(key.text)}`: {message}" if key else message)
        raise Incomplete from None
    except Exception as error:  # the plug-in's own validator
        raise Misread(node, f"checking this hook's settings failed: {describe(error)}") from None


def _typed(hint: Any, node: Node, parser: Parser) -> Any:
    """The node as the plain value that pydantic expects for this type."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        reader = next((extra for extra in arguments if isinstance(extra, ReadBy)), None)
        return reader.read(node, parser) if reader else _typed(arguments[0], node, parser)
    if origin in (typing.Union, types.UnionType):
        choices = [choice for choice in arguments if choice is not type(None)]
        words = [choice for choice in choices if typing.get_origin(choice) is Literal]
        others = [choice for choice in choices if choice not in words]
        if (
            words
            and isinstance(node, Text)
            and (others in ([], [Steps]) or values.is_word(node, *typing.get_args(words[0])))
        ):
            return _typed(words[0], node, parser)
        if len(others) == 1:
            return _typed(others[0], node, parser)
    elif origin is Literal and all(isinstance(word, str) for word in arguments):
        return values.words(*arguments)(node, parser)
    elif origin is list and isinstance(node, Items):
        return [_typed(arguments[0], item, parser) for item in node.items]
    elif origin is dict and isinstance(node, Pairs):
        entries = parser.entries(node, "settings", exact=True)
        return {word: _typed(arguments[1], value, parser) for word, (_, value) in entries.items()}
    elif hasattr(hint, "model_fields"):
        return _validated(hint, node, parser)
    elif hint is timedelta:
        return timedelta(milliseconds=milliseconds(node, parser))
    elif hint in _SIMPLE:
        return _SIMPLE[hint](node, parser)
    return _plain(node, parser)


_SIMPLE: dict[Any, Reader[Any]] = {str: values.name, float: values.number, bool: values.flag}


def _plain(node: Node, parser: Parser) -> Any:
    """With no type to go by: numbers, true, false and null, and all else as text."""
    if isinstance(node, Items):
        return [_plain(item, parser) for item in node.items]
    if isinstance(node, Pairs):
        return {word: _plain(value, parser) for word, (_, value) in parser.entries(node, "", exact=True).items()}
    constants = {"true": True, "false": False, "null": None, "~": None, "": None}
    if not node.plain:
        return node.text
    if fold(node.text) in constants:
        return constants[fold(node.text)]
    try:
        number = parse_number(node.text)
    except ValueError:
        return node.text
    return int(number) if number.denominator == 1 and "." not in node.text else float(number)
