"""Diagnosis, building and calling hooks, pads and sensors.

A name is looked up among the marked classes, then the files in pads/, and then the entry points.
"""

from __future__ import annotations

import importlib.util
import inspect
import pkgutil
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from bot.devices import AnyPad, failure_of
from bot.errors import UsageError, WaypadError, describe, quoted, suggest

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

T = TypeVar("T", bound=type)
P = ParamSpec("P")
R = TypeVar("R")
_marked: dict[str, dict[str, type]] = defaultdict(dict)
_marks = 0
loaded_files: list[Path] = []
"""The plug-in files that have been run."""


def _marker(kind: str, name: str) -> Callable[[T], T]:
    if not isinstance(name, str):
        raise TypeError(f'@bot.{kind} needs a name: write @bot.{kind}("my-{kind}")')

    def mark(plugin: T) -> T:
        global _marks
        _marked[kind][name] = plugin
        _marks += 1
        return plugin

    return mark


def hook(name: str) -> Callable[[T], T]:
    """Mark a class as the hook that sequences call `name`."""
    return _marker("hook", name)


def pad(name: str) -> Callable[[T], T]:
    """Mark a class as the pad that `--pad` calls `name`."""
    return _marker("pad", name)


def sensor(name: str) -> Callable[[T], T]:
    """Mark a class as the sensor that `--sensor` calls `name`."""
    return _marker("sensor", name)


def load_file(path: Path) -> None:
    """Run a Python file, for the classes that it marks."""
    spec = importlib.util.spec_from_file_location(f"waypad_plugin_{path.stem}", path)
    if not path.is_file() or not spec or not spec.loader:
        raise UsageError(f"--plugin {path} is no Python file. Check the name and the folder.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    before = _marks
    try:
        # Not the loader's own exec_module, whose cache misses an edit made within the same second.
        exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), module.__dict__)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None) or 1
        raise UsageError(f"{path}:{line}: the plug-in does not load: {describe(error)}") from error
    if _marks == before:
        raise UsageError(f'--plugin {path} marks no class. Put @bot.hook("name") above yours.')
    loaded_files.append(path.absolute())


def _installed(kind: str) -> list[EntryPoint]:
    """List the pads that have a file in pads/, and then the entry points of this kind."""
    from importlib.metadata import EntryPoint, entry_points

    group = f"waypad.{kind}s"
    files = pkgutil.iter_modules([str(Path(__file__).with_name("pads"))]) if kind == "pad" else ()
    pads = (EntryPoint(name, f"bot.pads.{name}{'.pad' * is_folder}:PAD", group) for _, name, is_folder in files)
    return [*pads, *entry_points(group=group)]


def names(kind: str) -> list[str]:
    """List the names of the plug-ins of one kind, such as "pad"."""
    return sorted({*(entry.name for entry in _installed(kind)), *_marked[kind]})


def is_installed_apart(kind: str, name: str) -> bool:
    """Tell whether a name means another project's plug-in, which the person has not named for this command."""
    is_marked = any(word.lower() == name.lower() for word in _marked[kind])
    entries = (entry for entry in _installed(kind) if entry.name.lower() == name.lower())
    return not is_marked and any(not entry.value.startswith("bot.") for entry in entries)


def find(kind: str, name: str) -> Any:
    """Give the class that goes by `name`, in any letter case. A marked one comes before an installed one."""
    for word, plugin in _marked[kind].items():
        if word.lower() == name.lower():
            return plugin
    for entry in _installed(kind):
        if entry.name.lower() == name.lower():
            try:
                return entry.load()
            except Exception as error:
                raise UsageError(
                    f"the {kind} {quoted(name)} ({entry.value}) does not load: {describe(error)}. Reinstall it."
                ) from error
    remedy = suggest(name, names(kind), kind + "s")
    raise UsageError(f"unknown {kind} {quoted(name)}. {remedy} To add your own, use --plugin FILE.py.")


def build(kind: str, spec: str) -> Any:
    """Make the device that `NAME` or `NAME:ARGUMENT` stands for, without opening it."""
    name, _, argument = spec.partition(":")
    factory = find(kind, name)
    arguments = [argument] if argument else []
    try:
        inspect.signature(factory).bind(*arguments)
    except TypeError:
        remedy = f"takes nothing after its name. Write {name}" if argument else f"needs more. Write {name}:..."
        raise UsageError(f"the {kind} {quoted(name)} {remedy}") from None
    except ValueError:
        pass  # a class that derives from a built-in one may have no signature
    try:
        return factory(*arguments)
    except WaypadError:
        raise
    except (Exception, SystemExit) as error:
        raise UsageError(f"the {kind} {quoted(spec)} could not be made: {describe(error)}") from error


def own_method(plugin: object, declared: Callable[..., Any]) -> Callable[..., Any] | None:
    """Give the plug-in's own version of a method that `Pad`, `Sensor` or `Hook` declares, if it has one."""
    method = getattr(plugin, declared.__name__, None)
    return method if callable(method) and getattr(method, "__func__", method) is not declared else None


def bind(plugin: object, declared: Callable[Concatenate[Any, P], R]) -> Callable[P, R]:
    """Return the plug-in's version of a method that `Pad` or `Sensor` declares, or else the declared default.

    What it raises becomes a PadError or a SensorError, unless it is one of ours already.
    """
    name, default = declared.__name__, partial(declared, plugin)
    is_own = own_method(plugin, declared) is not None

    def translating(*arguments: P.args, **keywords: P.kwargs) -> R:
        try:
            method: Callable[..., R] = getattr(plugin, name) if is_own else default  # it may replace its own method
            return method(*arguments, **keywords)
        except WaypadError:
            raise
        except (Exception, SystemExit) as error:
            kind, failure = failure_of(declared)
            raise failure(f"the {kind}'s {name}() failed: {describe(error)}") from error

    return translating


def call(plugin: object, declared: Callable[Concatenate[Any, P], R], *arguments: P.args, **keywords: P.kwargs) -> R:
    return bind(plugin, declared)(*arguments, **keywords)


def make_pad(pad: str | AnyPad) -> AnyPad:
    device: AnyPad = build("pad", pad) if isinstance(pad, str) else pad
    if not callable(getattr(device, "send", None)):
        raise UsageError(f"a {type(device).__name__} is no pad: it has no send(state) method.")
    if inspect.iscoroutinefunction(device.send):
        raise UsageError(f"{type(device).__name__}.send is async, so it would press nothing. Make it a plain method.")
    return device
