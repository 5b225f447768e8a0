"""Two scores' questions and thresholds in one graph, so that its test patients suit both."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache

from scoreform.cases.patterns import Factor, connected, factors_of, watched_in
from scoreform.definition.scalars import Span
from scoreform.definition.schema import (
    Branch,
    CalculatedSpec,
    ChoiceSpec,
    MeasurementSpec,
    QuestionSpec,
    ResultSpec,
    Score,
    ValueCase,
    unit_code,
)
from scoreform.expressions.nodes import (
    And,
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    Is,
    Not,
    Or,
    Variable,
)
from scoreform.program.program import Program

Branches = tuple[Branch[Expression], ...]


def mismatch(one: Score, other: Score) -> str | None:
    """Why one patient's answers cannot be put to both scores, if they cannot."""
    for name, first in one.questions.items():
        second = other.questions.get(name, first)
        if type(first) is not type(second):
            return f"'{name}' is a different kind of question in each score."
        units = [getattr(question, "unit", None) for question in (first, second)]
        if units[0] and units[1] and unit_code(units[0]) != unit_code(units[1]):
            return f"'{name}' is in {units[0]} in one score and in {units[1]} in the other."
    return None


def joint_graph(one: Program, other: Program) -> Program:
    """It asks what either asks, and works out all that either does short of the total."""
    questions = dict(other.score.questions) | dict(one.score.questions)
    for name, question in questions.items():
        questions[name] = _widest(question, other.score.questions.get(name, question))
    values: dict[Branches, str] = {}
    for graph in one, other:
        _add_values(graph, questions, values)
    score = Score.model_construct(
        id=other.score.id,
        questions=questions,
        calculated={name: _calculated(branches) for branches, name in values.items()},
        results={"any": ResultSpec.model_construct()},
    )
    return Program(score)


def joint_factors(joint: Program) -> Iterator[Factor]:
    """Each is found on its own and remembered, because an edit leaves most of them as they were."""
    score = joint.score
    reads = {name: joint.questions_behind([name]) for name in score.calculated}
    for group in connected(score.questions, reads.values()):
        own = {
            "questions": {name: score.questions[name] for name in group},
            "calculated": {n: v for n, v in score.calculated.items() if {*reads[n]} <= {*group}},
        }
        yield from _factors(_Group(repr(own), score.model_copy(update=own)))


@dataclass(frozen=True)
class _Group:
    content: str
    score: Score = field(compare=False)


@lru_cache(maxsize=64)
def _factors(group: _Group) -> list[Factor]:
    return factors_of(Program(group.score))


def _widest(one: QuestionSpec, other: QuestionSpec) -> QuestionSpec:
    keys = {"optional": one.optional or other.optional, "ask_if": None, "if_unknown": None}
    if isinstance(one, ChoiceSpec) and isinstance(other, ChoiceSpec):
        return one.model_copy(update={**keys, "choices": {**one.choices, **other.choices}})
    if isinstance(one, MeasurementSpec) and isinstance(other, MeasurementSpec):
        ends = [*one.range, *other.range]
        numbers = {"range": Span(min(ends), max(ends)), "whole": one.whole or other.whole}
        main_unit_only: dict[str, object] = {"other_units": {}, "from_birth_date": None}
        return one.model_copy(update={**keys, **numbers, **main_unit_only})
    return one.model_copy(update=keys)


def _add_values(
    graph: Program, joint: Mapping[str, QuestionSpec], values: dict[Branches, str]
) -> None:
    """A value is named by its content, so what the two scores have in common appears once."""
    meanings: dict[str, Expression] = {
        n: Constant(s.value) for n, s in graph.score.settings.items()
    }

    def add(*branches: Branch[Expression]) -> Variable:
        content = tuple(
            Branch(test and _reworded(test, meanings), _reworded(then, meanings))
            for test, then in branches
        )
        return Variable(values.setdefault(content, f"value {len(values)}"))

    for name in graph.order:
        if name in graph.branches and not graph.waits_for_scoring([name]):
            meanings[name] = add(*graph.branches[name])
    for test in watched_in(graph):
        if isinstance(test, Comparison):
            add(Branch(None, test))
    for name, question in graph.score.questions.items():
        if question.ask_if:
            add(Branch(question.ask_if, Variable(name)), Branch(None, Constant(Decimal(0))))
        if isinstance(question, MeasurementSpec) and question.range != getattr(
            joint[name], "range", 0
        ):
            for relation, end in zip((">=", "<="), question.range, strict=True):
                add(Branch(None, Comparison(relation, Variable(name), Constant(end))))


def _reworded(expression: Expression, meanings: Mapping[str, Expression]) -> Expression:
    match expression:
        case Variable(name):
            return meanings.get(name, expression)
        case Is(name, choice) if isinstance(meaning := meanings.get(name), Variable):
            return Is(meaning.name, choice)
        case Not(operand):
            return Not(_reworded(operand, meanings))
        case Comparison(relation, left, right):
            return Comparison(relation, _reworded(left, meanings), _reworded(right, meanings))
        case Arithmetic() | And() | Or():
            operands = tuple(_reworded(operand, meanings) for operand in expression.operands)
            return replace(expression, operands=operands)
    return expression


def _calculated(branches: Branches) -> CalculatedSpec:
    if len(branches) == 1:
        return CalculatedSpec.model_construct(formula=branches[0].then)
    cases = (ValueCase.model_construct(if_=test, value=then) for test, then in branches)
    return CalculatedSpec.model_construct(cases=tuple(cases))
