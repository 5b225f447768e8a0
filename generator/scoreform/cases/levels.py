"""The answers worth trying for one question."""

from collections.abc import Iterable
from datetime import date, timedelta
from decimal import ROUND_FLOOR, Decimal
from itertools import pairwise
from random import Random
from typing import NamedTuple

from scoreform.expressions.numbers import Span, places, plain
from scoreform.program.answers import Answer, Born, InOtherUnit
from scoreform.program.nodes import Measurement, YesNo
from scoreform.program.program import Program
from scoreform.program.units import ages_allowed, conversion_line, limits_in
from scoreform.reference.evaluator import compare

VISIT = date(2028, 1, 15)
"""The visit date of every case. A birthday shortly before it falls in another year."""

HAIR = Decimal("0.000001")
_MANY_PLACES = Decimal("0.123412341")
"""Converted, it still has digits to round off."""

_DAYS_APART = (-40, -20, -1, 0, 1, 20, 40)


class Levels(NamedTuple):
    coarse: list[Answer]
    """One answer from each stretch between thresholds, then unknown if that is offered."""
    fine: list[Answer]
    """On and beside each threshold and limit, in each unit."""


def levels_of(program: Program, name: str) -> Levels:
    question = program.questions[name]
    unknown: list[Answer] = [None] if question.optional else []
    if not isinstance(question, Measurement):
        # "No" first, so that the first of everything is a well person.
        answers = question.answers[::-1] if isinstance(question, YesNo) else question.answers
        return Levels([*answers, *unknown], [])

    low, high = question.range
    thresholds = program.thresholds[name]
    limits = (*(threshold.value for threshold in thresholds), *(question.usual or ()))
    marks = sorted({low, high, *(limit for limit in limits if low <= limit <= high)})
    steps = {step_of(question), finest_step(question)}
    beside = (mark + side * step for mark in marks[1:-1] for step in steps for side in (-1, 1))
    edges = sorted(_enterable(question, [*marks, *beside, low + min(steps), high - min(steps)]))
    middles = _enterable(question, [_middle(a, b, question) for a, b in pairwise(marks)])

    def side_of_each(value: Decimal) -> tuple[bool | None, ...]:
        at = Span(value, value)
        return tuple(compare(t.operator, at, Span(t.value, t.value)) for t in thresholds)

    by_stretch = {side_of_each(value): value for value in [*edges, *middles]}
    coarse = sorted(by_stretch.values())
    if not thresholds:  # It can only matter through a formula.
        coarse += _enterable(
            question, [_middle(low, coarse[0], question), _middle(coarse[0], high, question)]
        )
    fine: list[Answer] = [value for value in edges if value not in coarse]
    fine += _in_other_units(question, [*marks, *coarse])
    fine += _birth_dates(question, marks)
    return Levels([*dict.fromkeys(coarse), *question.beyond, *unknown], fine)


def step_of(question: Measurement) -> Decimal:
    """The precision that it is usually recorded to."""
    if question.whole or question.decimals is not None:
        return Decimal(1).scaleb(-(question.decimals or 0))
    return Decimal(1).scaleb(min((question.range.high - question.range.low).adjusted() - 2, 0))


def finest_step(question: Measurement) -> Decimal:
    return Decimal(1) if question.whole else HAIR


def any_value(question: Measurement, random: Random) -> Decimal:
    low, high = question.range
    share = Decimal(random.random() ** (3 if 0 <= low * 50 < high else 1))
    return min(max((low + (high - low) * share).quantize(step_of(question)), low), high)


def can_enter(question: Measurement, value: Decimal) -> bool:
    within = question.range.low <= value <= question.range.high
    return within and not (question.whole and places(value))


def _enterable(question: Measurement, values: list[Decimal]) -> list[Decimal]:
    if question.whole:
        values = [value.quantize(1, ROUND_FLOOR) for value in values]
    return [Decimal(plain(value)) for value in dict.fromkeys(values) if can_enter(question, value)]


def _middle(low: Decimal, high: Decimal, question: Measurement) -> Decimal:
    # Laboratory values that span powers of ten are typical at the geometric middle.
    middle = (low * high).sqrt() if 0 < low * 5 < high else (low + high) / 2
    recorded = middle.quantize(step_of(question))
    return recorded if low < recorded < high or question.whole else round(middle, 12)


def _in_other_units(question: Measurement, marks: list[Decimal]) -> list[Answer]:
    found: list[Answer] = []
    step = finest_step(question)
    for unit, conversion in question.other_units.items():
        low, high = limits_in(question, unit)
        if not question.whole and low + _MANY_PLACES < high:
            found.append(InOtherUnit(low + _MANY_PLACES, unit))
        exact = map(conversion_line(conversion).entered_for, marks)
        near = (value.quantize(step) + side * step for value in exact for side in (-1, 0, 1))
        numbers = sorted({low, high, *(value for value in near if low <= value <= high)})
        found += (InOtherUnit(Decimal(plain(number)), unit) for number in numbers)
    return found


def _birth_dates(question: Measurement, marks: list[Decimal]) -> list[Answer]:
    if not question.from_birth_date:
        return []
    youngest, oldest = ages_allowed(question)
    months_each = 12 if question.from_birth_date == "years" else 1
    ages = {int(mark) * months_each + extra for mark in marks for extra in (0, months_each)}
    return [one for one in born_around(question, ages) if youngest <= one.age(question) <= oldest]


def born_around(question: Measurement, ages: Iterable[int]) -> list[Born]:
    """People who reach an age at the visit, a day from it, or in the month next to it."""
    births = {birth_date(question, age) + timedelta(days) for age in ages for days in _DAYS_APART}
    return [Born(birth, VISIT) for birth in sorted(births)]


def birth_date(question: Measurement, age: int) -> date:
    """Of someone who is so old at the visit, as `Born.age` counts it."""
    if question.from_birth_date == "days":
        return VISIT - timedelta(min(max(age, -300_000), 300_000))
    year, month = divmod(VISIT.year * 12 + VISIT.month - 1 - age, 12)
    return VISIT.replace(year=min(max(year, 1000), 9000), month=month + 1)
