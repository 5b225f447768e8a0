"""The columns that scoring adds, and which of them a register can fill."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import polars as pl

from scoreform.expressions.nodes import PROBABILITY, RESULT
from scoreform.expressions.types import UNKNOWN
from scoreform.program import fields
from scoreform.program.nodes import Decision
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables.columns import Register
from scoreform.tables.entries import absent_follow_ups, absent_questions

PROBLEM = "problem"


def decision_named(program: Program, classification: str | None) -> Decision:
    """With no name, the score's own result, or else its only classification."""
    named = {decision.classification: decision for decision in program.decisions.values()}
    if classification in named:
        return named[classification]
    if classification is None and len(named) == 1:
        return program.decision
    lacks = f"classification '{classification}'" if classification else "result of its own"
    listed = ", ".join(filter(None, named))
    fix = f"Give --classification with one of: {listed}." if listed else "Leave that option out."
    raise ScoreformError(Problem(f"{program.about.id} has no {lacks}.", fix))


def decisions_of(program: Program) -> list[Decision]:
    """The score's own result first."""
    return sorted(program.decisions.values(), key=lambda decision: decision.name != RESULT)


def numbers_of(program: Program, decision: Decision) -> dict[str, str | None]:
    """Each column, with its node. A score's own result has all four, so that tables look alike."""
    total, probability = decision.total, decision.probability
    if not decision.prefix:
        return dict.fromkeys(fields.TOTALS, total) | {PROBABILITY: probability}
    numbers: dict[str, str | None] = {}
    if total:
        node = program.nodes[total]
        numbers |= dict.fromkeys([node.field, *fields.range_fields(node)], total)
    return numbers | ({program.nodes[probability].field: probability} if probability else {})


def values_of(program: Program) -> dict[str, str]:
    """The column and the node of each value in an action, unless it has a column already."""
    decisions = decisions_of(program)
    shown = {*program.questions, *(n for d in decisions for n in (d.total, d.probability))}
    return {program.nodes[n].field: n for d in decisions for n in d.quoted if n not in shown}


def columns_of(programs: Iterable[Program]) -> dict[str, bool]:
    """The columns that any of these adds before `PROBLEM`, and whether each holds a result."""
    columns: dict[str, bool] = {}
    for program in programs:
        for decision in decisions_of(program):
            columns |= dict.fromkeys(numbers_of(program, decision), False) | {decision.field: True}
        columns |= dict.fromkeys(values_of(program), False)
    return columns


@dataclass(frozen=True)
class Coverage:
    """What can be worked out from the columns that a register has."""

    program: Program
    absent: Collection[str]
    """The questions that have no column."""
    only: str | None = None
    """The one decision that is wanted, if not all are."""
    unasked: Mapping[str, pl.Expr] = field(default_factory=dict)
    """For some required questions, the rows whose version of the form did not ask them."""

    @classmethod
    def of(cls, program: Program, register: Register, only: str | None = None) -> Self:
        absent = frozenset(absent_questions(program, register))
        coverage = cls(program, absent.difference(absent_follow_ups(program, register)), only)
        never_asked = (
            name
            for name, recipe in register.mapping.columns.items()
            if recipe.always == UNKNOWN and name in program.questions
            if not program.questions[name].optional
        )
        return coverage.allowing_for(dict.fromkeys(never_asked, pl.lit(True)))

    def allowing_for(self, unasked: Mapping[str, pl.Expr]) -> Self:
        """These questions become optional, so that a total without them is a range."""
        nodes = {name: replace(self.program.questions[name], optional=True) for name in unasked}
        program = replace(self.program, nodes={**self.program.nodes, **nodes})
        both = {**unasked, **self.unasked}
        return replace(self, program=program, unasked=both) if unasked else self

    def _waited_for(self, decision: str) -> set[str]:
        """The decision and all that it waits for, through other decisions too."""
        waited = self.program.waits_for[decision]
        earlier = waited & self.program.decisions.keys()
        return {decision, *waited}.union(*map(self._waited_for, earlier))

    def _absent_among(self, names: Collection[str]) -> tuple[str, ...]:
        return tuple(q for q in self.program.questions if q in self.absent and q in names)

    @cached_property
    def lacking(self) -> dict[str, tuple[str, ...]]:
        """For each wanted decision, the questions that it waits for and that have no column."""
        wanted = [self.only] if self.only else self.program.decisions
        return {name: self._absent_among(self._waited_for(name)) for name in wanted}

    @property
    def blocking(self) -> tuple[str, ...]:
        """The absent questions that leave the score's own result, or every result, empty."""
        if own := self.lacking.get(RESULT):
            return own
        lacking = self.lacking.values()
        return self._absent_among(set().union(*lacking)) if all(lacking) else ()

    @cached_property
    def given(self) -> list[Decision]:
        needed = set().union(*(self._waited_for(d) for d, q in self.lacking.items() if not q))
        return [decision for decision in decisions_of(self.program) if decision.name in needed]

    @cached_property
    def questions(self) -> list[str]:
        """Those that have a column, and that are asked for a result which is given."""
        program, given = self.program, {decision.name for decision in self.given}

        def is_wanted(name: str) -> bool:
            if self.only:
                return any(name in program.waits_for[decision] for decision in given)
            return not program.askers[name] or not given.isdisjoint(program.askers[name])

        return [name for name in program.questions if name not in self.absent and is_wanted(name)]

    def left_empty(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each result or value that no row can have, with the questions that it lacks."""
        program = self.program
        yield from (
            (program.nodes[d].field, absent) for d, absent in self.lacking.items() if absent
        )
        for column, name in values_of(program).items():
            if absent := self._absent_among(program.dependencies([name])):
                yield column, absent
