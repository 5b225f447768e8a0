"""From a register's cells to the fields that a health worker would have entered in the form.

A question with a fault is left unanswered. The form's own steps then empty the results that wait
for it, and no others.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import polars as pl

from scoreform.expressions.nodes import names
from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.logic.compile import Logic
from scoreform.logic.terms import Field, Term, call
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.nodes import (
    NOT_APPLICABLE,
    TOO_HIGH,
    TOO_LOW,
    UNDECIDED,
    Choice,
    Measurement,
    Question,
)
from scoreform.program.program import Program
from scoreform.program.units import LinearMap, conversion_line, limits_in, unit_code
from scoreform.tables import cells
from scoreform.tables.columns import NOT_NUMBER, NOT_YES_NO, Register
from scoreform.targets.polars.to_polars import Stage, to_polars

_NO_COLUMN = "an answer is needed, and the table has no column for it"
_BLANK = "blank or unknown, but an answer is needed"
_BEYOND = {
    spelling: answer
    for answer in (TOO_LOW, TOO_HIGH)
    for spelling in (answer, answer.replace("_", " "), f"{answer.replace('_', ' ')} to read")
}


class RowFault(NamedTuple):
    where: pl.Expr
    message: str | pl.Expr
    """The column and the cause. It quotes no cell, so it can be counted and shown."""


def words_of(program: Program) -> pl.Enum:
    """Every text that a field or a step can hold."""
    words = [YES, NO, UNKNOWN, UNDECIDED, NOT_APPLICABLE, TOO_LOW, TOO_HIGH]
    words += (result for decision in program.decisions.values() for result in decision.results)
    for question in program.questions.values():
        words += question.answers
        if isinstance(question, Measurement):
            words += _units(question).values()
    return pl.Enum(list(dict.fromkeys(words)))


def _presence_fields(program: Program, question: Measurement) -> list[str]:
    """The form's fields that say whether there is a number, and why not."""
    why = [fields.missing_field(program, question.name)] * bool(question.beyond)
    return [fields.known_field(question.name), *why] if question.may_lack_number else []


def _boxes(question: Measurement) -> dict[str, str]:
    """The field for the number in each unit."""
    others = {unit_code(u): fields.other_unit_field(question.name, u) for u in question.other_units}
    return {fields.MAIN_UNIT: question.name} | others


def _units(question: Measurement) -> dict[str, str]:
    """The value of `x_unit` for each way to write it."""
    codes = {unit: unit_code(unit) for unit in question.other_units}
    codes[question.unit or fields.MAIN_UNIT] = fields.MAIN_UNIT
    if question.from_birth_date:
        codes[fields.BIRTH_DATE] = fields.BIRTH_DATE
    return {code: code for code in codes.values()} | {u.lower(): code for u, code in codes.items()}


def converted(number: pl.Expr, line: LinearMap | None) -> pl.Expr:
    return number * float(line.slope) + float(line.offset) if line else number


def spellings(question: Question) -> Mapping[str, str]:
    if not isinstance(question, Choice):
        return cells.YES_NO_WORDS
    names = {name: name for name in question.choices}
    labels = Counter(label.lower() for label in question.choices.values())
    own = ((label.lower(), name) for name, label in question.choices.items())
    # A label that two choices share could mean either.
    by_label = {label: name for label, name in own if labels[label] == 1}
    return (cells.YES_NO_WORDS if question.has_yes_and_no else {}) | by_label | names


def value_columns(name: str, question: Question) -> list[str]:
    """The columns that can hold a question's answer. A register needs at least one."""
    helpers = fields.known_field(name), fields.unit_field(name)
    return [field for field in fields.fields_of(question) if field not in helpers]


def absent_questions(program: Program, register: Register) -> list[str]:
    questions = program.questions.items()
    return [n for n, q in questions if not any(map(register.has, value_columns(n, q)))]


def absent_follow_ups(program: Program, register: Register) -> list[str]:
    """Those absent questions that only some answer to a choice calls for, as a count may be.

    The table needs no column for them. A row that does call for one has a problem.
    """
    absent = absent_questions(program, register)
    choices = program.of_kind(Choice).keys() - absent
    return [
        name
        for name in absent
        if (ask_if := program.questions[name].ask_if) and not program.questions[name].optional
        if not choices.isdisjoint(names(ask_if))
    ]


class Entries:
    def __init__(
        self, program: Program, logic: Logic, register: Register, unasked: Mapping[str, pl.Expr]
    ) -> None:
        """The questions of `unasked` may be blank only in those rows."""
        self.unasked = unasked
        self.logic, self.register, self.words = logic, register, words_of(program)
        self.program = program
        self.names_taken = {
            *program.questions,
            *program.record,
            *program.calculated,
            *program.settings,
        }
        self.read: dict[str, pl.Expr] = {}
        """The first stage, which alone reads the register."""
        self.fields: dict[str, pl.Expr] = {}
        """The second stage: the fields as the table has them."""
        self._faults: dict[str, pl.Expr] = {}
        self._cleared: dict[str, pl.Expr] = {}
        absent = absent_questions(program, register)
        for name, question in program.questions.items():
            (self.leave_out if name in absent else self.enter)(name, question)
        for name in absent_follow_ups(program, register):
            self._faults[self.fault(name).meta.output_name()] = pl.lit(f"{name}: {_NO_COLUMN}")

    @property
    def stages(self) -> list[Stage]:
        """Those after `read`. The steps come next."""
        return [self.fields, self._faults, self._cleared]

    def fault(self, name: str) -> pl.Expr:
        """The question's first fault, or null. It may be one that is not asked."""
        return pl.col(f"fault__{name}")

    def is_missing(self, name: str) -> pl.Expr:
        """1 or 0 where an optional question was asked. Too low or high to read is an answer."""
        question, status, blank = self.program.questions[name], name, UNKNOWN
        is_beyond = pl.lit(False)
        if isinstance(question, Measurement):
            status, blank = fields.known_field(name), NO
            if question.beyond:
                is_beyond = pl.col(fields.missing_field(self.program, name)).is_not_null()
        is_missing = (pl.col(status) == self.word(blank)) & ~is_beyond
        return pl.when(self.holds(self.logic.shown[status])).then(is_missing.cast(pl.Float64))

    def leave_out(self, name: str, question: Question) -> None:
        if not isinstance(question, Measurement):
            self.fields[name] = pl.lit(None, self.words)
            return
        self.fields |= dict.fromkeys(_boxes(question).values(), pl.lit(None, pl.Float64))
        self.fields |= dict.fromkeys(
            _presence_fields(self.program, question), pl.lit(None, self.words)
        )
        if question.other_units or question.from_birth_date:
            self.fields[fields.unit_field(name)] = pl.lit(None, self.words)
        for field in (
            (fields.birth_date_field(name), VISIT_DATE) if question.from_birth_date else ()
        ):
            self.fields.setdefault(field, pl.lit(None, pl.Date))

    def enter(self, name: str, question: Question) -> None:
        register, own_fields = self.register, list(fields.fields_of(question))
        columns = value_columns(name, question)
        heading = self.heading(next(filter(register.has, columns)))
        mapped = (register.column(field).problem for field in own_fields if register.has(field))
        messages = (self.keep(problem) for problem in mapped if problem is not None)
        faults = [RowFault(message.is_not_null(), message) for message in messages]
        if isinstance(question, Measurement):
            faults += self.measurement(name, question, heading)
            columns += _presence_fields(self.program, question)
        else:
            faults += self.answer(name, question, heading)
        self._faults[self.fault(name).meta.output_name()] = pl.coalesce(
            pl.when(where).then(pl.lit(message) if isinstance(message, str) else message)
            for where, message in faults
        )
        self._cleared |= {c: pl.when(self.fault(name).is_null()).then(pl.col(c)) for c in columns}

    def keep(self, expression: pl.Expr) -> pl.Expr:
        name = f"read__{len(self.read)}"
        self.read[name] = expression
        return pl.col(name)

    def parsed(self, column: str, reading: cells.ParsedCells) -> cells.ParsedCells:
        """Keep a column's values. Which cells are unreadable follows, with no second parsing."""
        value, text = self.keep(reading.value), self.keep(self.register.text(column))
        is_unreadable = pl.when(value.is_null() & text.is_not_null()).then(~cells.is_blank(text))
        return cells.ParsedCells(value, is_unreadable.otherwise(False))

    def heading(self, field: str) -> str:
        return self.register.column(field).heading if self.register.has(field) else field

    def word(self, word: str) -> pl.Expr:
        return pl.lit(word, self.words)

    def holds(self, condition: Term) -> pl.Expr:
        return to_polars(condition, self.words)

    def answer(self, name: str, question: Question, heading: str) -> Iterator[RowFault]:
        reading = cells.one_of(self.register.text(name), spellings(question), self.words)
        answer, unreadable = self.parsed(name, reading)
        self.fields[name] = answer.fill_null(self.word(UNKNOWN)) if question.optional else answer
        is_choice = isinstance(question, Choice)
        cause = f"not one of {', '.join(question.answers)}" if is_choice else NOT_YES_NO
        yield RowFault(unreadable, f"{heading}: {cause}")
        yield from self.if_required(question, answer.is_null(), heading)

    def if_required(
        self, question: Question, is_blank: pl.Expr, heading: str
    ) -> Iterator[RowFault]:
        if question.name in self.unasked:
            is_blank &= ~self.keep(self.unasked[question.name])
        elif question.optional:
            return
        yield RowFault(is_blank, f"{heading}: {_BLANK}")

    def measurement(self, name: str, question: Measurement, heading: str) -> Iterator[RowFault]:
        """The number may stand in the question's column or, as in an export, in its unit's."""
        register, units, boxes = self.register, _units(question), _boxes(question)
        offered = {typed: answer for typed, answer in _BEYOND.items() if answer in question.beyond}
        numbers: dict[str, pl.Expr] = {}
        beyond: list[pl.Expr] = []
        for unit, box in boxes.items():
            if register.has(box):
                suffixes = [u for u, code in units.items() if box == name or code == unit]
                reading = cells.number(register.text(box), register.mark_of(box), suffixes)
                numbers[unit], unreadable = self.parsed(box, reading)
                if offered:
                    beyond.append(self.word_in(box, offered))
                    unreadable &= beyond[-1].is_null()
                yield RowFault(unreadable, f"{self.heading(box)}: {NOT_NUMBER}")
        given = {unit: number.is_not_null() for unit, number in numbers.items()}
        own = numbers.get(fields.MAIN_UNIT, pl.lit(None, pl.Float64))
        self.fields |= {box: numbers.get(unit, own).fill_null(own) for unit, box in boxes.items()}

        birth = fields.birth_date_field(name)
        if question.from_birth_date and register.has(birth):
            given[fields.BIRTH_DATE] = self.keep(~cells.is_blank(register.text(birth)))
        is_given = pl.any_horizontal(given.values())

        def is_in(unit: str) -> pl.Expr:
            is_measured = is_given if question.may_lack_number else pl.lit(True)
            if not (question.other_units or question.from_birth_date):
                return is_measured
            chosen = pl.col(fields.unit_field(name)).fill_null(self.word(fields.MAIN_UNIT))
            return is_measured & (chosen == self.word(unit))

        if question.from_birth_date:
            yield from (self.date(field, is_in(fields.BIRTH_DATE)) for field in (birth, VISIT_DATE))
        # A table may state a unit even where the form offers only one.
        has_units = question.unit or question.other_units or question.from_birth_date
        if has_units and fields.unit_field(name) not in self.names_taken:
            yield from self.unit(name, units, given)
        yield from self.disagreements(question, numbers, given)
        yield from self.presence(question, heading, is_given, beyond)
        yield from self.limits(question, heading, is_in)

    def word_in(self, column: str, words: Mapping[str, str]) -> pl.Expr:
        return self.keep(cells.one_of(self.register.text(column), words, self.words).value)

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
            stated, unreadable = self.parsed(field, reading)
            if clues:
                cause = f"its unit is not that in {self.heading(field)}"
                yield RowFault(clues[0] != stated, f"{self.heading(name)}: {cause}")
            clues.append(stated)
            yield RowFault(unreadable, f"{self.heading(field)}: not one of the question's units")
        clues += (pl.when(is_given).then(self.word(unit)) for unit, is_given in given.items())
        self.fields[field] = pl.coalesce(clues)

    def disagreements(
        self, question: Measurement, numbers: Mapping[str, pl.Expr], given: Mapping[str, pl.Expr]
    ) -> Iterator[RowFault]:
        """A row may give the number in two units, or an age beside a date of birth."""
        register, name, boxes = self.register, question.name, _boxes(question)
        if len(given) < 2 or register.is_computed(name):
            return
        lines = {unit_code(u): conversion_line(to) for u, to in question.other_units.items()}
        # The question's own column is in the row's unit, unless that has a column too.
        chosen = pl.col(fields.unit_field(name))
        entries: dict[str, tuple[pl.Expr, pl.Expr]] = {}
        for unit, number in numbers.items():
            step = self.keep(cells.last_place(register.text(boxes[unit])))
            # It may have been rounded, or cut short as an age is.
            ends = number - step / 2, number + step
            low, high = (converted(end, lines.get(unit)) for end in ends)
            for other, line in lines.items() if unit == fields.MAIN_UNIT else ():
                is_other = (chosen == self.word(other)) & ~given.get(other, pl.lit(False))
                low = pl.when(is_other).then(converted(ends[0], line)).otherwise(low)
                high = pl.when(is_other).then(converted(ends[1], line)).otherwise(high)
            entries[boxes[unit]] = low, high
        if fields.BIRTH_DATE in given:
            birth = fields.birth_date_field(name)
            counted = "days" if question.from_birth_date == "days" else "months"
            age = to_polars(call(counted, Field(birth), Field(VISIT_DATE)), self.words)
            age = age // 12 if question.from_birth_date == "years" else age
            entries[birth] = age, age + 1
        for (one, (low, high)), (other, (bottom, top)) in combinations(entries.items(), 2):
            message = f"{self.heading(one)}, {self.heading(other)}: they disagree"
            yield RowFault((low >= top) | (bottom >= high), message)

    def date(self, field: str, is_needed: pl.Expr) -> RowFault:
        date = self.register.date(field).value if self.register.has(field) else pl.lit(None)
        self.fields[field] = self.keep(date.cast(pl.Date))
        message = (
            f"{self.heading(field)}: not a possible date such as 2025-12-31, which the age needs"
        )
        return RowFault(is_needed & pl.col(field).is_null(), message)

    def presence(
        self, question: Measurement, heading: str, is_given: pl.Expr, typed: list[pl.Expr]
    ) -> Iterator[RowFault]:
        """Whether there is a number. `typed` is `too_low` or `too_high` where a box says so."""
        if not question.may_lack_number:
            yield RowFault(~is_given, f"{heading}: {_BLANK}")
            return
        register, stated = self.register, list(typed)
        known = fields.known_field(question.name)
        missing = fields.missing_field(self.program, question.name)
        if register.has(known):
            reading = cells.one_of(register.text(known), cells.YES_NO_WORDS | _BEYOND, self.words)
            (said, unreadable), column = self.parsed(known, reading), self.heading(known)
            yield RowFault(unreadable, f"{column}: {NOT_YES_NO}")
            yield RowFault((said == YES) & ~is_given, f"{heading}: blank, but {column} is yes")
            yield RowFault((said == NO) & is_given, f"{heading}: filled in, but {column} is no")
            stated.append(pl.when((said != YES) & (said != NO)).then(said))
        if register.has(missing):
            stated.append(self.word_in(missing, _BEYOND))
            # In a register, a column of this name may only mark a number that was imputed.
            if register.is_export:
                has_reason = self.keep(cells.tidy(register.text(missing)) != "")
                cause = f"filled in, but so is {self.heading(missing)}"
                yield RowFault(has_reason & is_given, f"{heading}: {cause}")

        beyond = pl.coalesce(*stated, pl.lit(None, self.words))
        for answer in (TOO_LOW, TOO_HIGH) if stated else ():
            is_said = pl.any_horizontal(one == answer for one in stated)
            if answer not in question.beyond:
                yield RowFault(is_said, f"{heading}: {answer} is not one of its answers")
            is_disputed = is_said & (is_given | (beyond != answer))
            yield RowFault(is_disputed, f"{heading}: {answer}, but it has another answer too")
        yield from self.if_required(question, ~is_given & beyond.is_null(), heading)
        self.fields[known] = pl.when(is_given).then(self.word(YES)).otherwise(self.word(NO))
        if question.beyond:
            self.fields[missing] = beyond

    def limits(
        self, question: Measurement, heading: str, is_in: Callable[[str], pl.Expr]
    ) -> Iterator[RowFault]:
        own = " ".join(filter(None, [str(question.range), question.unit]))
        spans = {unit_code(u): f"{limits_in(question, u)} {u}" for u in question.other_units}
        for unit, box in _boxes(question).items():
            is_outside = is_in(unit) & ~self.holds(self.logic.accepted[box])
            yield RowFault(is_outside, f"{heading}: outside {spans.get(unit, own)}")
            if question.whole:
                yield RowFault(
                    is_in(unit) & (pl.col(box) % 1 != 0), f"{heading}: not a whole number"
                )
        if question.from_birth_date:
            is_valid = self.holds(self.logic.accepted[fields.birth_date_field(question.name)])
            cause = f"the date of birth gives an age outside {own}"
            yield RowFault(is_in(fields.BIRTH_DATE) & ~is_valid, f"{heading}: {cause}")
