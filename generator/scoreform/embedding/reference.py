"""What the host's answers mean according to the mapping, worked out apart from the form's rows."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from functools import partial

from scoreform.crosstest.formulas import Operands
from scoreform.embedding.entries import Entry, Reuse, Value, as_value, boxes_of, words_of
from scoreform.expressions.nodes import Expression, names
from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.program import fields
from scoreform.program.answers import Answer, Born, InOtherUnit
from scoreform.program.nodes import Measurement, Question
from scoreform.program.units import ages_allowed, limits_in, unit_code
from scoreform.reference.evaluator import number, rounded

Texts = Mapping[str, str]
"""What each of the host's fields holds. A hidden one holds nothing."""


def host_answers(reuse: Reuse, question: Question, texts: Texts, visit: str) -> list[Answer]:
    """Those that the question could take, best first."""
    numbers: list[Answer] = []
    words: list[Answer] = []
    for box, entry in reuse.questions[question.name].items():
        value = value_of(entry, texts)
        if word := words_of(question).get(as_value(value)):
            words.append(None if word == UNKNOWN else word)
        elif isinstance(question, Measurement):
            numbers += _measured(question, boxes_of(question)[box], value, visit)
    return numbers + words


def _measured(question: Measurement, way: str, value: Value, visit: str) -> list[Answer]:
    if way == fields.BIRTH_DATE:
        if not (value and visit):
            return []
        born = Born(date.fromisoformat(str(value)), date.fromisoformat(visit))
        youngest, oldest = ages_allowed(question)
        return [born] if youngest <= born.age(question) <= oldest else []
    unit = next((unit for unit in question.other_units if unit_code(unit) == way), None)
    low, high = limits_in(question, unit) if unit else question.range
    given = _as_number(value)
    if given is None or not low <= given <= high or (question.whole and given % 1):
        return []
    return [InOtherUnit(given, unit) if unit else given]


def value_of(entry: Entry, texts: Texts) -> Value:
    value = entry.always
    if entry.source:
        value = text = texts[entry.source.name]
        if entry.ticked and text:
            value = YES if entry.ticked in text.split() else NO
        elif not entry.source.is_select and as_value(text) in entry.codes:
            value = as_value(text)
    elif entry.branches:
        value = _first_match(entry, {name: value_of(e, texts) for name, e in entry.reads.items()})
    return entry.codes.get(value, value)


def _as_number(value: Value) -> Decimal | None:
    try:
        given = Decimal(value)
        return rounded(given) if given.is_finite() else None
    except ArithmeticError:
        return None


def _first_match(entry: Entry, values: Mapping[str, Value]) -> Value:
    def is_yes(name: str) -> bool | None:
        return {YES: True, NO: False}.get(str(values[name]))

    def is_choice(name: str, choice: str) -> bool | None:
        is_it = as_value(values[name]) == as_value(choice)
        return is_it if is_it or values[name] not in ("", UNKNOWN) else None

    return Operands(partial(_number, values=values), is_yes, is_choice).first_match(entry.branches)


def _number(formula: Expression, values: Mapping[str, Value]) -> Decimal | None:
    try:
        result = number(formula, {name: _as_number(values[name]) for name in names(formula)})
    except ArithmeticError:
        return None
    return None if result is None else _as_number(result)
