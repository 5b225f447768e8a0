"""From a register's cells to the fields that a health worker would have entered in the form."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import polars as pl

from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.logic.compile import Logic
from scoreform.logic.terms import Term
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, Choice, Measurement, Question
from scoreform.program.program import Program
from scoreform.program.units import limits_in, unit_code
from scoreform.tables import cells
from scoreform.tables.columns import NOT_NUMBER, NOT_YES_NO, Register
from scoreform.targets.polars.to_polars import to_polars

_BLANK = "blank or unknown, but an answer is needed"


class RowFault(NamedTuple):
    where: pl.Expr
    message: str | pl.Expr
    """The column and the cause. It quotes no cell, so it can be counted and shown."""


def words_of(program: Program) -> pl.Enum:
    """Every text that a field or a step can hold."""
    words = [YES, NO, UNKNOWN, *program.decision.results, UNDECIDED, NOT_APPLICABLE]
    for question in program.questions.values():
        words += (
            _units(question).values() if isinstance(question, Measurement) else question.answers
        )
    return pl.Enum(list(dict.fromkeys(words)))


def _units(question: Measurement) -> dict[str, str]:
    """The value of `x_unit` for each way to write it."""
    codes = {unit: unit_code(unit) for unit in question.other_units}
    codes[question.unit or fields.MAIN_UNIT] = fields.MAIN_UNIT
    if question.from_birth_date:
        codes[fields.BIRTH_DATE] = fields.BIRTH_DATE
    return {code: code for code in codes.values()} | {u.lower(): code for u, code in codes.items()}


def spellings(question: Question) -> Mapping[str, str]:
    if not isinstance(question, Choice):
        return cells.YES_NO_WORDS
    names = {name: name for name in question.choices}
    labels = Counter(label.lower() for label in question.choices.values())
    own = ((label.lower(), name) for name, label in question.choices.items())
    # A label that two choices share could mean either.
    return {label: name for label, name in own if labels[label] == 1} | names


def value_columns(name: str, question: Question) -> list[str]:
    """The columns that can hold a question's answer. A register needs at least one."""
    helpers = fields.known_field(name), fields.unit_field(name)
    return [field for field in fields.fields_of(question) if field not in helpers]


class Entries:
    def __init__(self, program: Program, logic: Logic, register: Register) -> None:
        self.logic, self.register, self.words = logic, register, words_of(program)
        self.names_taken = {
            *program.questions,
            *program.record,
            *program.calculated,
            *program.settings,
        }
        self.read: dict[str, pl.Expr] = {}
        """The first stage, which alone reads the register."""
        self.fields: dict[str, pl.Expr] = {}
        """The second stage."""
        self.problems = [self.enter(name, question) for name, question in program.questions.items()]
        """Each question's first fault, or null. They read the steps."""

    def enter(self, name: str, question: Question) -> pl.Expr:
        register, own_fields = self.register, list(fields.fields_of(question))
        heading = self.heading(next(filter(register.has, value_columns(name, question))))
        mapped = (register.column(field).problem for field in own_fields if register.has(field))
        messages = (self.keep(problem) for problem in mapped if problem is not None)
        faults = [RowFault(message.is_not_null(), message) for message in messages]
        if isinstance(question, Measurement):
            faults += self.measurement(name, question, heading)
        else:
            faults += self.answer(name, question, heading)
        # What a question that is not asked holds does not matter.
        asked = self.holds(self.logic.shown[own_fields[0]])
        return pl.coalesce(
            pl.when(asked & where).then(pl.lit(message) if isinstance(message, str) else message)
            for where, message in faults
        )

    def keep(self, expression: pl.Expr) -> pl.Expr:
        name = f"read__{len(self.read)}"
        self.read[name] = expression
        return pl.col(name)

    def heading(self, field: str) -> str:
        return self.register.column(field).heading if self.register.has(field) else field

    def word(self, word: str) -> pl.Expr:
        return pl.lit(word, self.words)

    def holds(self, condition: Term) -> pl.Expr:
        return to_polars(condition, self.words)

    def answer(self, name: str, question: Question, heading: str) -> Iterator[RowFault]:
        reading = cells.one_of(self.register.text(name), spellings(question), self.words)
        answer, unreadable = map(self.keep, reading)
        self.fields[name] = answer.fill_null(self.word(UNKNOWN)) if question.optional else answer
        is_choice = isinstance(question, Choice)
        cause = f"not one of {', '.join(question.answers)}" if is_choice else NOT_YES_NO
        yield RowFault(unreadable, f"{heading}: {cause}")
        if not question.optional:
            yield RowFault(answer.is_null(), f"{heading}: {_BLANK}")

    def measurement(self, name: str, question: Measurement, heading: str) -> Iterator[RowFault]:
        """The number may stand in the question's column or, as in an export, in its unit's."""
        register, units = self.register, _units(question)
        boxes = {fields.MAIN_UNIT: name}
        boxes |= {unit_code(u): fields.other_unit_field(name, u) for u in question.other_units}
        numbers: dict[str, pl.Expr] = {}
        for unit, box in boxes.items():
            if register.has(box):
                suffixes = [u for u, code in units.items() if box == name or code == unit]
                reading = cells.number(register.text(box), register.mark_of(box), suffixes)
                numbers[unit], unreadable = map(self.keep, reading)
                yield RowFault(unreadable, f"{self.heading(box)}: {NOT_NUMBER}")
        given = {unit: number.is_not_null() for unit, number in numbers.items()}
        own = numbers.get(fields.MAIN_UNIT, pl.lit(None, pl.Float64))
        self.fields |= {box: numbers.get(unit, own).fill_null(own) for unit, box in boxes.items()}

        if question.from_birth_date:
            birth = fields.birth_date_field(name)
            if register.has(birth):
                given[fields.BIRTH_DATE] = self.keep(~cells.is_blank(register.text(birth)))
            yield from (self.date(field, self.logic.shown[birth]) for field in (birth, VISIT_DATE))
        # A table may state a unit even where the form offers only one.
        has_units = question.unit or question.other_units or question.from_birth_date
        if has_units and fields.unit_field(name) not in self.names_taken:
            yield from self.unit(name, units, given)
        yield from self.presence(name, question, heading, pl.any_horizontal(given.values()))
        yield from self.limits(name, question, heading)

    def unit(
        self, name: str, units: Mapping[str, str], given: Mapping[str, pl.Expr]
    ) -> Iterator[RowFault]:
        """The unit: that typed after the number, or else in `x_unit`, or the filled column's."""
        register, field = self.register, fields.unit_field(name)
        clues = []
        if register.has(name) and len(set(units.values())) > 1:
            typed = cells.unit_typed(register.text(name), units)
            clues.append(self.keep(cells.one_of(typed, units, self.words).value))
        # A mapping's formula gives the main unit, whatever the table's own number was in.
        if register.has(field) and not register.is_computed(name):
            reading = cells.one_of(register.text(field), units, self.words)
            stated, unreadable = map(self.keep, reading)
            clues.append(stated)
            yield RowFault(unreadable, f"{self.heading(field)}: not one of the question's units")
        clues += (pl.when(is_given).then(self.word(unit)) for unit, is_given in given.items())
        self.fields[field] = pl.coalesce(clues)

    def date(self, field: str, is_needed: Term) -> RowFault:
        date = self.register.date(field).value if self.register.has(field) else pl.lit(None)
        self.fields[field] = self.keep(date.cast(pl.Date))
        message = f"{self.heading(field)}: not a date such as 2025-12-31, which the age needs"
        return RowFault(self.holds(is_needed) & pl.col(field).is_null(), message)

    def presence(
        self, name: str, question: Measurement, heading: str, is_given: pl.Expr
    ) -> Iterator[RowFault]:
        if not question.optional:
            yield RowFault(~is_given, f"{heading}: {_BLANK}")
            return
        field = fields.known_field(name)
        self.fields[field] = pl.when(is_given).then(self.word(YES)).otherwise(self.word(NO))
        if self.register.has(field):
            said, unreadable = map(self.keep, cells.yes_no(self.register.text(field)))
            yield RowFault(unreadable, f"{self.heading(field)}: {NOT_YES_NO}")
            yield RowFault(said & ~is_given, f"{heading}: blank, but {self.heading(field)} is yes")
            yield RowFault(
                ~said & is_given, f"{heading}: filled in, but {self.heading(field)} is no"
            )

    def limits(self, name: str, question: Measurement, heading: str) -> Iterator[RowFault]:
        own = " ".join(filter(None, [str(question.range), question.unit]))
        causes = {name: f"outside {own}"}
        for unit in question.other_units:
            box = fields.other_unit_field(name, unit)
            causes[box] = f"outside {limits_in(question, unit)} {unit}"
        if question.from_birth_date:
            causes[fields.birth_date_field(name)] = f"the date of birth gives an age outside {own}"
        for box, cause in causes.items():
            is_shown = self.holds(self.logic.shown[box])
            yield RowFault(is_shown & ~self.holds(self.logic.accepted[box]), f"{heading}: {cause}")
            if question.whole and box != fields.birth_date_field(name):
                yield RowFault(is_shown & (pl.col(box) % 1 != 0), f"{heading}: not a whole number")
