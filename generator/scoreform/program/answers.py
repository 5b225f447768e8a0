"""Answers to a score's questions, as people type them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from scoreform.expressions.numbers import NUMBER_PATTERN, Span, parse_number, plain
from scoreform.expressions.types import NO, UNKNOWN, YES, parse_yes_no
from scoreform.program.nodes import Choice, Measurement, Question
from scoreform.program.program import Program
from scoreform.program.units import ages_allowed, limits_in, unit_code
from scoreform.system.errors import InvalidValueError, did_you_mean

VISIT_DATE = "visit_date"


class InOtherUnit(NamedTuple):
    number: Decimal
    unit: str
    """A key of the question's `other_units`."""


class Born(NamedTuple):
    birth: date
    visit: date

    @property
    def completed_months(self) -> int:
        birth, visit = self
        months = 12 * (visit.year - birth.year) + visit.month - birth.month
        return months - (visit.day < birth.day)

    def age(self, question: Measurement) -> int:
        """In days if the question is, and otherwise in completed months."""
        in_days = question.from_birth_date == "days"
        return (self.visit - self.birth).days if in_days else self.completed_months


Answer = str | Decimal | InOtherUnit | Born | None
"""None is "unknown". A question that has no answer at all is absent from the mapping."""

Answers = Mapping[str, Answer]


def parse_answer(question: Question, text: str, visit: date | None = None) -> Answer:
    """`yes`, `male`, `37.5`, `80 g/L`, `2010-05-03` or `unknown`, in any letter case."""
    text = " ".join(text.split())
    if text.lower() == UNKNOWN:
        if not question.optional:
            fix = "Give the answer. Only a question with 'optional: yes' can be unknown."
            raise InvalidValueError("This question needs an answer.", fix)
        return None
    if isinstance(question, Measurement):
        return _measured(question, text, visit)
    if not isinstance(question, Choice):
        return YES if parse_yes_no(text) else NO
    by_label = {label.casefold(): name for name, label in question.choices.items()}
    choice = text.lower() if text.lower() in question.choices else by_label.get(text.casefold())
    if choice is None and question.has_yes_and_no:
        with suppress(InvalidValueError):
            return YES if parse_yes_no(text) else NO
    if choice is None:
        raise InvalidValueError(f"'{text}' is not a choice.", did_you_mean(text, question.choices))
    return choice


def _measured(question: Measurement, text: str, visit: date | None) -> Answer:
    if (beyond := text.lower().replace(" ", "_")) in question.beyond:
        return beyond
    if question.from_birth_date and re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        born = Born(parse_date(text), visit or date.today())
        youngest, oldest = ages_allowed(question)
        if not youngest <= born.age(question) <= oldest:
            cause = f"That gives an age outside {question.range} {question.unit} at the visit."
            raise InvalidValueError(cause, "Check the date of birth and the visit date.")
        return born
    parts = re.fullmatch(rf"([-+−]?{NUMBER_PATTERN})(?: (.+)|([^\d.,].*))", text)
    number = parse_number(parts[1] if parts else text)
    unit = parts and (parts[2] or parts[3])
    if unit and not (question.unit and unit_code(unit) == unit_code(question.unit)):
        for offered in question.other_units:
            if unit_code(unit) == unit_code(offered):
                _check(number, offered, limits_in(question, offered), question.whole)
                return InOtherUnit(number, offered)
        units = ", ".join(filter(None, [question.unit, *question.other_units]))
        fix = f"Give the number in {units}." if units else "Give the number alone."
        raise InvalidValueError(f"'{unit}' is not a unit of this question.", fix)
    _check(number, question.unit, question.range, question.whole)
    return number


def _check(number: Decimal, unit: str | None, limits: Span, whole: bool) -> None:
    if not limits.low <= number <= limits.high:
        suffix = f" {unit}" if unit else ""
        cause = f"{plain(number)}{suffix} is outside the range {limits}{suffix}."
        raise InvalidValueError(cause, "Check the number, its decimal point and its unit.")
    if whole and number % 1:
        raise InvalidValueError(
            f"{plain(number)} is not a whole number.", "Leave out the decimals."
        )


def parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        fix = "Write year-month-day, as in 2025-12-31."
        raise InvalidValueError(f"'{text}' is not a date.", fix) from None


def parse_answers(
    questions: Mapping[str, Question], typed: Mapping[str, str]
) -> tuple[dict[str, Answer], dict[str, InvalidValueError]]:
    """The answers that could be read, and the fault in each of the others."""
    answers: dict[str, Answer] = {}
    faults: dict[str, InvalidValueError] = {}
    visit = None
    for name in sorted(typed, key=lambda name: name != VISIT_DATE):
        try:
            if name == VISIT_DATE:
                visit = parse_date(typed[name])
            elif name in questions:
                answers[name] = parse_answer(questions[name], typed[name], visit)
            else:
                fix = did_you_mean(name, questions)
                raise InvalidValueError(f"There is no question '{name}'.", fix)
        except InvalidValueError as error:
            faults[name] = error
    return answers, faults


def answer_text(answer: Answer) -> str:
    """What `parse_answer` reads back."""
    match answer:
        case InOtherUnit(number, unit):
            return f"{plain(number)} {unit}"
        case Born(birth, _):
            return birth.isoformat()
        case Decimal():
            return plain(answer)
    return answer or UNKNOWN


def with_unknowns(program: Program, answers: Answers) -> Answers:
    """An optional question that is left out is unknown."""
    optional = (name for name, question in program.questions.items() if question.optional)
    return {**dict.fromkeys(optional), **answers}


def example_answers(program: Program) -> list[Answers]:
    parsed = (parse_answers(program.questions, typed) for typed in program.examples)
    return [with_unknowns(program, given) for given, _ in parsed]
