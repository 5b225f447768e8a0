"""A patient for every row of each table, and on both sides of each band."""

import math
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain, islice, product
from typing import NamedTuple

from scoreform.cases.levels import HAIR, can_enter, finest_step
from scoreform.cases.solving import Aim, around
from scoreform.expressions.nodes import Constant, Variable
from scoreform.expressions.numbers import LARGEST_NUMBER
from scoreform.program.answers import Answers
from scoreform.program.lookup import OPEN_END, KeyAxis, LookupTable
from scoreform.program.nodes import Given, Measurement, Setting
from scoreform.reference.evaluator import Evaluator, Outcome, Values, rounded

_BACKGROUNDS = 4
_SEARCHED = 400


class RowCases(NamedTuple):
    cases: list[Answers]
    missed: list[str]
    """The rows that a key can be in, but for which no patient was found."""


def through_every_row(evaluator: Evaluator, patients: Iterable[Answers]) -> RowCases:
    """Each is one of `patients` with the table's keys changed."""
    tables = {node.table.name: node.table for node in evaluator.program.lookups.values()}
    pool = list(islice(patients, _SEARCHED * bool(tables)))
    outcomes = [(answers, evaluator.evaluate(answers)) for answers in pool]
    found = RowCases([], [])
    for table in tables.values():
        _Rows(evaluator, table, outcomes).add_to(found)
    return found


class _Rows:
    def __init__(
        self, evaluator: Evaluator, table: LookupTable, outcomes: list[tuple[Answers, Outcome]]
    ) -> None:
        self.evaluator, self.program, self.table = evaluator, evaluator.program, table
        self.read = self.program.questions_for(axis.name for axis in table.axes)
        self.outcomes = [pair for pair in outcomes if not pair[1].contradicted]

        def fitness(pair: tuple[Answers, Outcome]) -> tuple[int, int]:
            keys = (pair[1].values[axis.name] for axis in table.axes)
            return sum(isinstance(key, Given) for key in keys), len({*self.read} & {*pair[1].asked})

        ranked = sorted(self.outcomes, key=fitness, reverse=True)
        self.backgrounds = [
            answers for answers, _ in ranked[:: max(len(ranked) // 50, 1)][:_BACKGROUNDS]
        ]
        self._solved: dict[tuple[str, int], Answers] = {}

    def add_to(self, found: RowCases) -> None:
        axes = self.table.axes
        places = [
            [p for p in range(len(axis) - axis.interpolated) if self._can_be(axis, p)]
            for axis in axes
        ]
        first, missed = None, set()
        for cell in product(*places):
            if case := self._case_in(cell):
                found.cases.append(case)
                first = first or case
            else:
                row = sum(place * self.table.stride(n) for n, place in enumerate(cell))
                missed.add(self.table.written_rows[row])
        found.missed.extend(f"{self.table.name} {row + 1}" for row in sorted(missed))
        for axis in axes:
            if first and (question := self.program.measurements.get(axis.name)):
                typed = (round(value, 6) for value in _at_edges(axis, finest_step(question)))
                found.cases.extend(
                    {**first, axis.name: value} for value in typed if can_enter(question, value)
                )

    def _can_be(self, axis: KeyAxis, place: int) -> bool:
        node = self.program.nodes[axis.name]
        if isinstance(node, Setting):
            return axis.place_of(node.value) == place
        return (
            not isinstance(node, Measurement) or axis.place_of(self._inside(axis, place)) == place
        )

    def _inside(self, axis: KeyAxis, place: int) -> Given:
        if axis.answers:
            return axis.answers[place]
        low, high = axis.edges[place : place + 2]
        low, high = (high - 2 if low == -OPEN_END else low), (low + 2 if high == OPEN_END else high)
        low, high = (
            (Decimal(-1), Decimal(1))
            if low == -OPEN_END or abs(low) > LARGEST_NUMBER
            else (low, high)
        )
        question = self.program.measurements.get(axis.name)
        if question:
            low, high = (
                min(max(end, question.range.low), question.range.high) for end in (low, high)
            )
        inside = round(low + (high - low) * Decimal("0.3"), 7)
        return (
            Decimal(math.floor(inside)) if axis.whole or (question and question.whole) else inside
        )

    def _case_in(self, cell: tuple[int, ...]) -> Answers | None:
        keys = list(zip(self.table.axes, cell, strict=True))
        asked = {
            a.name: self._inside(a, place) for a, place in keys if a.name in self.program.questions
        }
        worked_out = [(axis, place) for axis, place in keys if axis.name in self.program.calculated]
        for attempt, background in enumerate([*self.backgrounds[:1], *self.backgrounds]):
            case = {**background, **asked}
            for axis, place in worked_out:
                if attempt or (axis.name, place) not in self._solved:
                    self._solved[axis.name, place] = self._solve(axis, place, case, asked)
                case |= self._solved[axis.name, place]
            case |= asked
            values = self.evaluator.evaluate(case).values
            if all(_is_in(axis, place, values) for axis, place in keys):
                return case
        return None

    def _solve(self, axis: KeyAxis, place: int, case: Answers, fixed: Answers) -> Answers:
        """Answers to the questions behind a calculated key that put it in this place."""
        free = [name for name in self.program.questions_for([axis.name]) if name not in fixed]
        tries: Iterable[Answers] = (
            {**case, **{n: a[n] for n in free}}
            for a, o in self.outcomes
            if _is_in(axis, place, o.values)
        )
        if isinstance(target := self._inside(axis, place), Decimal):
            aim = Aim(Variable(axis.name), Constant(target))
            numbers = (name for name in free if name in self.program.measurements)
            solved = (
                tried for name in numbers for tried in around(self.evaluator, aim, case, name)
            )
            tries = chain(solved, tries)
        for tried in islice(tries, 60):
            if _is_in(axis, place, self.evaluator.evaluate(tried).values):
                return {name: tried[name] for name in free}
        return {}


def _at_edges(axis: KeyAxis, step: Decimal) -> list[Decimal]:
    if axis.interpolated:
        return [axis.edges[0] - HAIR, axis.edges[0], axis.edges[-1], axis.edges[-1] + HAIR]
    return [edge + side * step for edge in axis.edges if abs(edge) < OPEN_END for side in (-1, 0)]


def _is_in(axis: KeyAxis, place: int, values: Values) -> bool:
    value = values[axis.name]
    key = rounded(value) if isinstance(value, Decimal) else value
    return isinstance(key, Given) and axis.place_of(key) == place
