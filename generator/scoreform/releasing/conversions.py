"""Conversions between units whose ratio is a matter of definition, against that ratio."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from scoreform.definition.adaptations.quantities import unit_named
from scoreform.definition.loading import Definition
from scoreform.expressions.nodes import to_text
from scoreform.expressions.numbers import plain
from scoreform.program.nodes import ENTERED_VALUE, Measurement
from scoreform.reference.evaluator import number
from scoreform.system.errors import Problem

_ROUNDING = Decimal("0.01")
"""As a share of the value. It allows 2.2 pounds to a kilogram."""
_ROUNDING_OF_DEGREES = Decimal("0.1")


class _Scale(NamedTuple):
    measures: str
    size: Decimal
    zero: int = 0
    """What it reads where the other units of its kind read 0."""


_SCALES = {
    "pounds": _Scale("weight", Decimal("453.59237")),
    "inches": _Scale("length", Decimal("25.4")),
    "feet": _Scale("length", Decimal("304.8")),
    "celsius": _Scale("temperature", Decimal("1.8")),
    "fahrenheit": _Scale("temperature", Decimal(1), zero=32),
}


def defined_formula(question: Measurement, unit: str) -> str | None:
    """What turns a `value` in this unit into the question's own, if scoreform knows it."""
    return _formula(*scales) if (scales := _scales(question, unit)) else None


def wrong_conversions(definition: Definition) -> Iterator[Problem]:
    for question in definition.program.measurements.values():
        for unit in question.other_units:
            if fault := _fault(question, unit):
                yield definition.document.problem((*question.key, "other_units", unit), *fault)


def worked(question: Measurement, unit: str, entered: Decimal) -> str:
    converted = _converted(question, unit, entered)
    result = "no number" if converted is None else f"{_short(converted)} {question.unit or ''}"
    return f"turns {_short(entered)} {unit} into {result.strip()}"


def _fault(question: Measurement, unit: str) -> tuple[str, str] | None:
    if not (scales := _scales(question, unit)):
        return None
    other, main = scales
    low, high = question.range
    for right in Decimal(round((low + high) / 2)), high, low:
        entered = (right - main.zero) * main.size / other.size + other.zero
        converted = _converted(question, unit, entered)
        allowed = _ROUNDING_OF_DEGREES if main.measures == "temperature" else abs(right) * _ROUNDING
        if converted is None or abs(converted - right) > allowed:
            cause = (
                f"'{to_text(question.other_units[unit])}' {worked(question, unit, entered)},"
                f" but that is {plain(right)} {question.unit}."
            )
            return cause, f"Write '{_formula(other, main)}'."
    return None


def _scales(question: Measurement, unit: str) -> tuple[_Scale, _Scale] | None:
    other, main = _scale(unit), _scale(question.unit)
    return (other, main) if other and main and other.measures == main.measures else None


def _scale(name: str | None) -> _Scale | None:
    unit = unit_named("inch" if name == "in" else name)  # In a sentence, 'in' is no unit.
    if not unit or len(unit.sizes) > 1:  # A month has no fixed length.
        return None
    return _SCALES.get(unit.measures, _Scale(unit.measures, Decimal(unit.sizes[0])))


def _formula(other: _Scale, main: _Scale) -> str:
    formula = f"({ENTERED_VALUE} - {other.zero})" if other.zero else ENTERED_VALUE
    times, over = other.size / main.size, main.size / other.size
    if times != 1:  # Of the two ways to write it, the shorter has no endless fraction.
        formula += min(f" / {plain(over)}", f" * {plain(times)}", key=len)
    return f"{formula} + {main.zero}" if main.zero else formula


def _converted(question: Measurement, unit: str, entered: Decimal) -> Decimal | None:
    try:
        return number(question.other_units[unit], {ENTERED_VALUE: entered})
    except ArithmeticError:
        return None


def _short(value: Decimal) -> str:
    return plain(Decimal(f"{value:.4g}"))
