"""The format as a JSON Schema, made from the same dataclasses that the reader fills.

It describes the clean spelling, which is what an editor should offer. The reader also takes sloppier ones.
"""

from __future__ import annotations

import contextlib
import types
import typing
from typing import Annotated, Any, Literal

from pydantic import PydanticUserError, TypeAdapter

from bot.errors import UsageError
from bot.gamepad import Button, Direction
from bot.plugins import find, names
from bot.sequence import bodies, conditions, hooks, memory, model, screen, stage, steps, values, walls
from bot.sequence.parser import FORMS, OWN_DOLLARS, Reader, is_required, keys_of

Schema = dict[str, Any]
_NUMBER: Schema = {"anyOf": [{"type": "number"}, {"type": "string", "pattern": r"^-?(\d+ )?\d+/\d+$"}]}
_NAME: Schema = {"type": "string"}
_ANGLE: Schema = {"anyOf": [{"type": "number"}, {"type": "string", "pattern": r"^-?[\d.]+ ?(°|deg)$"}]}
_DOLLAR: Schema = {"type": "string", "pattern": r"\$"}
_TERM = r"[\d./ ]+(ms|s|min|h|f|frames?|beats?) *"


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _either(*choices: Schema) -> Schema:
    return {"anyOf": list(choices)}


def _words(*words: object) -> Schema:
    return {"enum": list(words)}


def _list(item: Schema, least: int = 0, most: int | None = None) -> Schema:
    return {"type": "array", "items": item, "minItems": least} | ({"maxItems": most} if most else {})


def _mapping(properties: dict[str, Schema], required: list[str]) -> Schema:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _table(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def _axes(part: Schema, axes: str = "xy") -> Schema:
    return _either(_list(part, 2, len(axes)), _mapping(dict.fromkeys(axes, part), ["x", "y"]))


def _described(schema: Schema, about: str | None) -> Schema:
    # Draft 7 ignores whatever stands beside a $ref.
    return ({"allOf": [schema]} if "$ref" in schema else schema) | ({"description": about} if about else {})


def _record(record: type) -> Schema:
    keys = keys_of(record)
    properties = {word: _described(_read_by(key.metadata["read"]), key.metadata["about"]) for word, key in keys.items()}
    return _mapping(properties, [word for word, key in keys.items() if is_required(key)])


def _read_by(read: Reader[Any]) -> Schema:
    if forms := FORMS.get(read):
        return _form(forms[0]) if len(forms) == 1 else _either(*map(_form, forms))
    if isinstance(read, values.OneOf):
        return _words(*read.options)
    if isinstance(read, values.Between):
        return _either({"type": "number", "minimum": read.low, "maximum": read.high}, _NUMBER["anyOf"][1])
    if isinstance(read, values.Named):
        return _table(_read_by(read.read))
    if isinstance(read, values.Mention):
        return _NAME
    return next(schema for readers, schema in _SCHEMAS if read in readers)


def _form(form: Any) -> Schema:
    if form is None:
        return {"type": "null"}
    if isinstance(form, list):
        return _list(_form(form[0]), 1)
    return _words(form) if isinstance(form, str | bool) else _record(form) if isinstance(form, type) else _read_by(form)


_PRIORITY = "This hook is asked during the steps of hooks with a lower priority. The default is 0."
_COUNT: Schema = {"type": "integer", "minimum": 0}
_SCHEMAS: list[tuple[tuple[Reader[Any], ...], Schema]] = [
    ((values.name,), _NAME),
    ((values.number,), _NUMBER),
    ((values.count, memory.address), _COUNT),
    ((values.duration, values.nonzero_duration, hooks.milliseconds), _ref("duration")),
    ((values.point, stage.size), _ref("point")),
    ((values.buttons,), _ref("buttons")),
    (
        (values.tilt,),
        _either(_axes({"type": "number", "minimum": -1, "maximum": 1}), _words("centre", *Direction), _ANGLE),
    ),
    ((values.body_names,), _either(_NAME, _list(_NAME))),
    ((steps.read_steps, hooks.hook_steps), _ref("steps")),
    ((stage.read_stage,), _either(_ref("stage"), _NAME)),
    ((stage.version,), _words(stage.FORMAT_VERSION)),
    ((stage.unit,), _either(_ref("duration"), _axes(_ref("duration")))),
    ((stage.rate,), _either(_words(*stage.RATES), _NUMBER)),
    ((stage.diagonal,), _either(_words("sqrt2", "none"), {"type": "number", "minimum": 1, "maximum": 2})),
    ((model.tempo,), {"type": "number", "minimum": 1, "maximum": 1000}),
    ((memory.read_memory,), _table(_ref("variable"))),
    ((screen.area,), _list(_COUNT, 4, 4)),
    ((screen.read_values,), _table(_ref("value"))),
    ((screen.read_menus,), _table(_ref("menu"))),
    ((screen.read_position,), _ref("position")),
    ((conditions.comparisons,), _ref("condition")),
    ((bodies.read_bodies,), _table(_ref("body"))),
    ((bodies.spot,), _axes(_either(_NUMBER, _NAME), "xyz")),
    ((bodies.patrol,), _list(_ref("point"), 2)),
    ((hooks.read_hooks,), _list(_ref("hook"))),
]


def _setting(hint: Any) -> Schema:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated and (marks := [mark for mark in arguments if isinstance(mark, hooks.ReadBy)]):
        return _read_by(marks[0].read)
    if origin in (typing.Union, types.UnionType):
        return _either(*(_setting(choice) for choice in arguments if choice is not type(None)))
    if origin is Literal or hint in (bool, int, float, str):
        return TypeAdapter(hint).json_schema()
    with contextlib.suppress(PydanticUserError):
        if origin is Annotated and arguments[0] in (int, float, str):
            return TypeAdapter(hint).json_schema()
    return {}


def _hooks() -> Schema:
    settings: dict[str, Schema] = {}
    for name in names("hook"):
        try:
            hook = find("hook", name)
        except UsageError:  # it does not load, which `check` says of any file that uses it
            continue
        settings[name] = {}
        if fields := getattr(getattr(hook, "Settings", None), "model_fields", None):
            named = {field.alias or word.rstrip("_"): field for word, field in fields.items()}
            properties = {w: _described(_setting(f.rebuild_annotation()), f.description) for w, f in named.items()}
            properties.setdefault("priority", _described(_read_by(hooks.read_priority), _PRIORITY))
            required = [word for word, field in named.items() if field.is_required()]
            settings[name] = _either(_mapping(properties, required), {"type": "null"})
    # Other names are allowed, since --plugin may bring them.
    return _either(_words(*settings), _NAME, {"type": "object", "properties": settings, "maxProperties": 1})


def _with_dollars(kind: type[steps.Step]) -> Schema:
    """Any value of a step may be worked out as it starts. One that has a `$` somewhere in it is not examined."""
    step = _record(kind)
    for word, key in keys_of(kind).items():
        if OWN_DOLLARS.get(read := key.metadata["read"]) is not object:
            step["properties"][word] = _described(_either(_read_by(read), _ref("dollar")), key.metadata["about"])
    return step | (_either(*({"required": [word]} for word in kind.needs_one_of)) if kind.needs_one_of else {})


def json_schema() -> Schema:
    spellings = [*Button, *(way for way in Direction if "-" in way), "x", "o", "×", "○", "□", "△"]
    any_case = "|".join("".join(f"[{c}{c.upper()}]" for c in name) for name in spellings if "-" not in name)
    button = _either(_words(*spellings), {"type": "string", "pattern": f"^({any_case})( ?\\+ ?({any_case}))*$"})
    limit = _either(_NUMBER, {"type": "boolean"}, _DOLLAR)
    duration = {
        "type": "string",
        "pattern": rf"^(({_TERM})+|(\d+:)+\d\d(\.\d+)?)$",
        "examples": ["250ms", "1.5s", "30f"],
    }
    kinds = [_with_dollars(kind) for kind in (*steps.KINDS.values(), steps.Step)]
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Waypad sequence",
        **_record(model.Sequence),
        "definitions": {
            "point": _axes(_NUMBER),
            "duration": _either(duration, {"const": 0}),
            "buttons": _either(button, _list(button, 1)),
            "steps": _list(_either(_ref("point"), _NAME, *kinds)),
            "stage": _record(stage.Stage),
            "body": _record(bodies.BodySpec) | _either(*({"required": [word]} for word in ("radius", *walls.SHAPES))),
            "variable": _record(memory.Variable),
            "menu": _either(*map(_record, screen.MENU_KINDS.values())),
            "value": _either(*map(_record, screen.VALUE_KINDS.values())),
            "position": _either(*map(_record, screen.POSITION_METHODS.values())),
            "condition": _table(_either(limit, _mapping(dict.fromkeys(conditions.COMPARISONS, limit), []))),
            "hook": _hooks(),
            "dollar": _either(
                _DOLLAR,
                {"type": "array", "contains": _ref("dollar")},
                {"type": "object", "not": {"additionalProperties": {"not": _ref("dollar")}}},
            ),
        },
    }
