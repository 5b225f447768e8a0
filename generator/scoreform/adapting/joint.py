"""Two scores' questions and thresholds in one graph, so that its test patients suit both."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache

from scoreform.cases.patterns import Factor, connected, factors_of, watched_in
from scoreform.expressions.nodes import (
    Comparison,
    Constant,
    Expression,
    Is,
    Variable,
    rewritten,
)
from scoreform.expressions.numbers import Span
from scoreform.expressions.types import YES_NO
from scoreform.program.lookup import Lookup
from scoreform.program.nodes import Branch, Calculated, Choice, Measurement, Question
from scoreform.program.program import Program
from scoreform.program.units import unit_code

_Values = dict[Hashable, Calculated | Lookup]
"""By their content."""


def mismatch(one: Program, other: Program) -> str | None:
    """Why one patient's answers cannot be put to both scores, if they cannot."""
    for name, first in one.questions.items():
        second = other.questions.get(name, first)
        if type(first) is not type(second):
            return f"'{name}' is a different kind of question in each score."
        if first.unit and second.unit and unit_code(first.unit) != unit_code(second.unit):
            return f"'{name}' is in {first.unit} in one score and in {second.unit} in the other."
    return None


def joint_program(one: Program, other: Program) -> Program:
    """It asks what either asks, and works out all that either does short of the total."""
    questions = {
        name: _widest(question, other.questions.get(name, question))
        for name, question in {**other.questions, **one.questions}.items()
    }
    values: _Values = {}
    for program in one, other:
        _add_values(program, questions, values)
    return other.with_nodes([*questions.values(), *values.values()])


def joint_factors(joint: Program) -> Iterator[Factor]:
    """Each is found on its own and cached, because an edit leaves most of them as they were."""
    reads = {name: joint.questions_for([name]) for name in joint.nodes}
    for group in connected(joint.questions, reads.values()):
        own = [node for name, node in joint.nodes.items() if {*reads[name]} <= {*group}]
        yield from _factors(Graph.of(joint.with_nodes(own)))


@dataclass(frozen=True)
class Graph:
    """A program as the key of a cache. Two are equal if every node is written the same."""

    content: str
    program: Program = field(compare=False)

    @classmethod
    def of(cls, program: Program) -> "Graph":
        return cls(repr((program.about.id, program.nodes)), program)


@lru_cache(maxsize=64)
def _factors(group: Graph) -> list[Factor]:
    return factors_of(group.program)


def _widest(one: Question, other: Question) -> Question:
    one = replace(one, optional=one.optional or other.optional, ask_if=None, if_unknown=None)
    if isinstance(one, Choice) and isinstance(other, Choice):
        choices = {**one.choices, **other.choices}
        return replace(
            one, choices=choices, answers=tuple(dict.fromkeys(one.answers + other.answers))
        )
    if isinstance(one, Measurement) and isinstance(other, Measurement):
        ends, whole = [*one.range, *other.range], one.whole or other.whole
        widened = replace(one, range=Span(min(ends), max(ends)), whole=whole)
        return replace(
            widened,
            other_units={},
            from_birth_date=None,
            beyond={**other.beyond, **one.beyond},
            usual=None,
        )
    return one


def _add_values(program: Program, joint: Mapping[str, Question], values: _Values) -> None:
    """A value is named by its content, so what the two scores have in common appears once."""
    meanings: dict[str, Expression] = {n: Constant(s.value) for n, s in program.settings.items()}

    def renamed(node: Expression) -> Expression:
        if isinstance(node, Is) and isinstance(meaning := meanings.get(node.name), Variable):
            return Is(meaning.name, node.choice)
        return meanings.get(node.name, node) if isinstance(node, Variable) else node

    def add(answers: tuple[str, ...], *branches: Branch[Expression]) -> Variable:
        content = tuple(
            Branch(test and rewritten(test, renamed), rewritten(then, renamed))
            for test, then in branches
        )
        value = Calculated(name=f"value {len(values)}", answers=answers, branches=content)
        return Variable(values.setdefault(content, value).name)

    def key_for(name: str) -> str:
        meaning = meanings.get(name, Variable(name))
        return (meaning if isinstance(meaning, Variable) else add((), Branch(None, meaning))).name

    for name in (name for name in program.order if not program.waits_for_scoring([name])):
        if node := program.formulas.get(name):
            meanings[name] = add(node.answers, *node.branches)
        elif column := program.lookups.get(name):
            axes = tuple(replace(axis, name=key_for(axis.name)) for axis in column.table.axes)
            column = replace(
                column, name=f"value {len(values)}", table=replace(column.table, axes=axes)
            )
            meanings[name] = Variable(values.setdefault((axes, column.cells), column).name)
    comparisons = (test for test in watched_in(program) if isinstance(test, Comparison))
    for test in *comparisons, *(check.require for check in program.checks.values()):
        add(YES_NO, Branch(None, test))
    for name, question in program.questions.items():
        if question.ask_if:
            add((), Branch(question.ask_if, Variable(name)), Branch(None, Constant(Decimal(0))))
        if isinstance(question, Measurement) and question.range != getattr(joint[name], "range", 0):
            for relation, end in zip((">=", "<="), question.range, strict=True):
                add(YES_NO, Branch(None, Comparison(relation, Variable(name), Constant(end))))
