"""`set` and `add` change variables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from bot.errors import quoted, suggest
from bot.planner.deciders import decider
from bot.planner.readings import POSITION
from bot.planner.records import Asking, Request, StepRun
from bot.planner.step_runner import (
    ActionStep,
)
from bot.planner.task import Task
from bot.sequence import limits, values
from bot.sequence.expressions import Expression
from bot.sequence.faults import Misread
from bot.sequence.loader import read_late
from bot.sequence.nodes import Node, Text
from bot.sequence.parser import Incomplete, Parser, accepts, key, reads_dollars
from bot.sequence.phrases import ReadText
from bot.sequence.steps import Step, step_kind
from bot.sequence.templates import Template
from bot.sequence.variables import Value, default_value, kind_of, listed, value_like, variable_name


class Assignment(NamedTuple):
    name_node: Text
    value: Template


Assignments = dict[str, Assignment]
_VARIABLES = "variables under `vars`"


@accepts(default_value, [default_value])
def _any_value(node: Node, parser: Parser) -> Value:
    """A part of a point may have a `$`, which looks like a name."""
    return default_value(node, parser)


@reads_dollars()
@accepts(values.Named[Value](_any_value, "", 0))
def assignments(node: Node, parser: Parser) -> Assignments:
    entries = parser.entries(node, "names and their values", exact=True)
    if not entries:
        raise Misread(node, "this names no variable. Write one with its value, as in {tries: 0}.")
    return {variable_name(name, parser): Assignment(name, Template(value, parser)) for name, value in entries.values()}


def uses_position(given: Assignments) -> bool:
    return any(name in POSITION for _, value in given.values() for part in value.expressions for name in part.names)


def check_assignments(given: Assignments, defaults: Mapping[str, Value], what: str, parser: Parser) -> None:
    for name, (name_node, template) in given.items():
        if name not in defaults:
            parser.fault(name_node, f"{quoted(name)} is none of the {what}. {suggest(name, defaults, what)}")
        elif not template.expressions:
            parser.attempt(lambda node, _: value_like(defaults[name], name, node, parser), template.filled({}))  # noqa: B023
        elif (whole := template.whole) and kind_of(defaults[name]) not in (whole.kind, kind_of("")):
            message = f"{quoted(name)} holds {kind_of(defaults[name])}, and {quoted(str(template))} is {whole.kind}."
            parser.fault(template.node, f"{message} Give it a value of its own kind.")


def _value(like: Value, name: str, template: Template, results: Mapping[Expression, Value], parser: Parser) -> Value:
    typed = str(template) if template.expressions and not template.whole else None
    if type(like) in (str, ReadText) and template.whole and isinstance(read := results[template.whole], ReadText):
        return read
    try:
        return value_like(like, name, template.filled(results), parser, typed)
    except ValueError as error:
        raise Misread(template.node, str(error)) from None


def worked_out(
    given: Assignments, kinds: Mapping[str, Value], what: str, task: Task, run: StepRun
) -> Asking[dict[str, Value]]:
    """Give the values, each of the kind that its name has in `kinds`. All are worked out before any is set."""
    results = yield from decider(task).values([e for _, value in given.values() for e in value.expressions], run)

    def read(parser: Parser) -> dict[str, Value]:
        check_assignments({name: given[name] for name in given.keys() - kinds.keys()}, kinds, what, parser)
        if parser.faults:
            raise Incomplete
        return {name: _value(kinds[name], name, value, results, parser) for name, (_, value) in given.items()}

    return task.scope.attempt(lambda: read_late(task.context.sequence, read)) or {}


@reads_dollars()
@accepts(assignments)
def _new_values(node: Node, parser: Parser) -> Assignments:
    given, parameters = assignments(node, parser), parser.parameters

    def check() -> None:
        sequence = parser.sequence
        check_assignments(given, sequence.vars | parameters, _VARIABLES, parser)
        own = (sequence.vars.keys() - sequence.read_variables) | sequence.derived.keys() | parameters.keys()
        sequence.read_variables.update(n for n, (_, v) in given.items() if v.whole and v.whole.names.keys() - own)

    parser.later(check)
    return given


@reads_dollars()
@accepts(values.name, assignments)
def _amounts(node: Node, parser: Parser) -> Assignments:
    if isinstance(node, Text):
        name = Text(node.source, node.line, node.column, node.text.removeprefix("$"))
        one = Template(Text(node.source, node.line, node.column, "1"), parser)
        given = {variable_name(name, parser): Assignment(node, one)}
    else:
        given = assignments(node, parser)
    parameters = parser.parameters

    def check() -> None:
        for name, (name_node, _) in given.items():
            if (kind := kind_of(parser.default_of(name, parameters))) != kind_of(0):
                raise Misread(name_node, f"{quoted(name)} holds {kind}, so nothing can be added to it. Use `set`.")
        check_assignments(given, parser.sequence.vars | parameters, _VARIABLES, parser)

    parser.later(check)
    return given


def _change(task: Task, run: StepRun, changes: Mapping[str, Value], amounts: Mapping[str, Value] | None = None) -> None:
    task.scope.set(changes)
    if task.is_reacting:
        # A hook may fire at any moment. But the steps before an `else` never see what it changes, and must not now.
        left_out = {*task.scope.parameters, *(() if task.is_in_a_hook else task.context.sequence.deciding)}
        kept = {name: value for name, value in (amounts or changes).items() if name not in left_out}
        task.context.checkpoints.keep(kept, are_amounts=bool(amounts))
    task.context.events.tell(run, listed(changes))
    task.context.note_decision()


@step_kind("set")
class Set(ActionStep):
    set: Assignments = key(_new_values, "Give variables new values, as in {tries: 0} or {before: $gold}.")

    def variables_set(self) -> Iterable[str]:
        return self.set

    def opening(self, task: Task) -> list[Step] | None:
        return None if uses_position(self.set) else []

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        _change(task, run, (yield from worked_out(self.set, task.scope.variables, _VARIABLES, task, run)))

    def words(self) -> str:
        return "set " + ", ".join(f"{name} to {value}" for name, (_, value) in self.set.items())


@step_kind("add")
class Add(ActionStep):
    add: Assignments = key(_amounts, "Add 1 to a variable, or as much as is given, as in {gold: 10}.")

    def variables_set(self) -> Iterable[str]:
        return self.add

    def opening(self, task: Task) -> list[Step] | None:
        return None if uses_position(self.add) else []

    def perform(self, task: Task, run: StepRun) -> Iterator[Request]:
        amounts = yield from worked_out(self.add, task.scope.variables, _VARIABLES, task, run)
        numbers = {name: amount for name, amount in amounts.items() if isinstance(amount, int | float)}
        sums = {name: task.scope.values[name] + amount for name, amount in numbers.items()}
        if any(abs(total) > limits.RESULT for total in sums.values()):
            raise task.context.faults.fatal(self.where, limits.TOO_LARGE)
        _change(task, run, sums, numbers)

    def words(self) -> str:
        return "add " + ", ".join(f"{value} to {name}" for name, (_, value) in self.add.items())
