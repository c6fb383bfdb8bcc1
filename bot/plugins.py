"""Finds pads by name in entry-point groups. The built-in ones are found the same way."""

from __future__ import annotations

import inspect
from typing import Any

from bot.errors import UsageError, WaypadError, describe, quoted, suggest


def names(kind: str) -> list[str]:
    """The names of the installed plug-ins of one kind, such as "pad"."""
    from importlib.metadata import entry_points

    return sorted(entry_points(group=f"waypad.{kind}s").names)


def find(kind: str, name: str) -> Any:
    """The class that goes by `name`."""
    from importlib.metadata import entry_points

    for entry in entry_points(group=f"waypad.{kind}s", name=name):
        try:
            return entry.load()
        except Exception as error:
            raise UsageError(
                f"the {kind} {quoted(name)} ({entry.value}) does not load: {describe(error)}. Reinstall its package."
            ) from error
    raise UsageError(f"unknown {kind} {quoted(name)}. {suggest(name, names(kind), kind + 's')}")


def build(kind: str, spec: str) -> Any:
    """Make the device that `NAME` or `NAME:ARGUMENT` stands for, without opening it."""
    name, _, argument = spec.partition(":")
    factory = find(kind, name.lower())
    arguments = [argument] if argument else []
    try:
        inspect.signature(factory).bind(*arguments)
    except TypeError:
        remedy = f"takes nothing after its name. Write {name}" if argument else f"needs more. Write {name}:..."
        raise UsageError(f"the {kind} {quoted(name)} {remedy}") from None
    try:
        return factory(*arguments)
    except WaypadError:
        raise
    except Exception as error:
        raise UsageError(f"the {kind} {quoted(spec)} could not be made: {describe(error)}") from error
