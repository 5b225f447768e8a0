"""What must be asked about a column of numbers: its unit, its bands, and codes such as 999."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

import polars as pl

from scoreform.accuracy.wording import counted
from scoreform.expressions.numbers import plain
from scoreform.expressions.types import UNKNOWN
from scoreform.program import fields
from scoreform.program.nodes import Measurement, Question
from scoreform.program.program import Program
from scoreform.tables.mapping import BLANK_CODE
from scoreform.web.bands import Band
from scoreform.web.chosen import (
    AS_WRITTEN,
    LEAVE_OUT,
    MOST_CODES,
    SLIP,
    ChosenColumn,
    not_known,
    without_notes,
)
from scoreform.web.controls import Control, Entry, Row
from scoreform.web.units import ask_unit

_BAND, _TYPED, _REAL, _OTHER = "(band)", "(typed)", "(real)", "(other)"
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_TEXT, _NUMBER = pl.col("text"), pl.col("number")
_IS_NINES = _TEXT.str.contains(r"^(9{2,}[78]?|8{2,}|7{2,})([.,][09]+)?$")
_LOOKS_LIKE_CODE = _IS_NINES | ((_NUMBER <= 0) & (_NUMBER % 1 == 0))
_NEAR, _TIMES_COMMONER = 5, 4
"""A 99 that could be real is asked about if it is so much commoner than the numbers near it."""


def explain_measurement(
    column: ChosenColumn, question: Measurement, programs: Sequence[Program], earlier_unit: Entry
) -> None:
    unit = ask_unit(column, question, earlier_unit)
    if column.row.is_open:
        return
    units = [each.lower() for each in (question.unit, *question.other_units) if each]
    values = column.numbers(() if unit.formula else units)
    low, high = map(float, question.range)
    # A cell or a column that names its own unit is left to the reader.
    is_outside = ~unit.converted.round(9).is_between(low, high) & _TEXT.str.contains(r"\d$")
    is_code = (is_outside & _LOOKS_LIKE_CODE) | _TEXT.is_in(_too_common(values))
    beyond = {answer: answer.replace("_", " ") for answer in question.beyond if not unit.formula}
    spelt = [w for answer, words in beyond.items() for w in (answer, words, f"{words} to read")]
    meanings = {answer: f"{words.capitalize()} to read" for answer, words in beyond.items()}
    odd = values.filter(pl.col("is_word") | is_code, ~_TEXT.is_in(spelt))
    odd = odd.with_columns(may_be_real=~is_outside | (not unit.code))
    in_own_unit = question if unit.code == fields.MAIN_UNIT else None
    meanings[UNKNOWN] = not_known(question)
    codes = _codes(column, odd, meanings, in_own_unit, programs)
    codes |= _other_unknowns(column, odd) if values["number"].count() else {}
    strays = values.filter(is_outside, ~is_code, ~_TEXT.is_in(list(codes)))
    if unit.code and (rows := int(strays["rows"].sum())):
        span = f"{question.range} {question.unit or ''}".strip()
        note = f"{counted(rows, 'row has', 'rows have')} a number outside {span}."
        column.row.notes.append(f"{note} If that is many, check the unit.")
    column.enter(codes, unit.formula)
    if not unit.code and earlier_unit.keys() - {"always"}:
        column.row.entries[fields.unit_field(question.name)] = earlier_unit
    elif unit.code not in ("", fields.MAIN_UNIT) and not unit.formula:
        column.row.entries.setdefault(question.name, {"from": column.heading})
        column.row.entries[fields.unit_field(question.name)] = {"always": unit.code}


def explain_amount(column: ChosenColumn, question: Question) -> bool:
    """A yes or no may be recorded as an amount, such as the days of a cough. False if it is not."""
    values = column.numbers(())
    if not column.formula and values["number"].count() < 3:
        return False
    options = {"": "Choose", _OTHER: "Codes", _TYPED: "Amounts, such as days"}
    default = _OTHER * (column.is_known and not column.formula)  # An amount has a unit.
    if (kind := column.ask("(kind)", "Its numbers are", options, default)) == _TYPED:
        box = column.controls.box("(from)", "Yes from this amount", column.earlier_number(">="))
        least = "".join(map(plain, column.row.add_numbers(box)))
        odd = values.filter(pl.col("is_word") | _IS_NINES | (_NUMBER < 0))
        odd = odd.with_columns(may_be_real=True)
        codes = _codes(column, odd, {UNKNOWN: not_known(question)}, None, ())
        column.enter(codes | _other_unknowns(column, odd), f"{column.name}{AS_WRITTEN} >= {least}")
    return kind != _OTHER


def add_value(row: Row, box: Control, question: Measurement | None) -> str:
    """Add a box for one value of the question, and give that value."""
    if question and question.unit:
        box = replace(box, label=f"{box.label} ({question.unit})")
    for number in row.add_numbers(box):
        if not question or question.range.low <= number <= question.range.high:
            return plain(number)
        row.details[-1] = box.refused(f"Type a number from {question.range}.")
    return ""


def _too_common(values: pl.DataFrame) -> list[str]:
    def commonest_near(number: float) -> int:
        near = values.filter((_NUMBER - number).abs() <= _NEAR, number != _NUMBER)
        return max(near["rows"], default=1)

    nines = values.filter(_IS_NINES).drop_nulls("number").select("text", "number", "rows").rows()
    return [text for text, at, rows in nines if rows >= _TIMES_COMMONER * commonest_near(at)]


def _codes(
    column: ChosenColumn,
    odd: pl.DataFrame,
    meanings: Mapping[str, str],
    question: Measurement | None,
    programs: Sequence[Program],
) -> dict[str, str]:
    """What each odd value means. Only a column in the `question`'s own unit can have bands."""
    odd = without_notes(odd)
    if column.refuse_many(odd):
        return {}
    bands = {text: Band.parse(text, question) for text in odd["text"] if question}
    found = odd.select("text", "rows", "may_be_real").rows()
    listed = {*odd["text"], *_typed_unknowns(column), BLANK_CODE}
    codes = {text: meaning for text, meaning in column.codes.items() if text not in listed}
    for text, rows, may_be_real in sorted(found, key=lambda each: bands.get(each[0]) or ()):
        band, was = bands.get(text), column.codes.get(text, "")
        doubt = band.doubt(programs) if band else ""
        number = was if _PLAIN_NUMBER.fullmatch(was) else ""
        options, default = {**meanings, _TYPED: "A number that I will type"}, was
        if may_be_real and text not in odd.filter("is_word")["text"]:
            options[_REAL] = "The real number"
        else:
            options |= LEAVE_OUT
        if band and not doubt:
            options = {_BAND: f"The band {band.words}", **options}
        if number:
            default = _BAND if band and band.is_stood_for_by(Decimal(number), doubt) else _TYPED
        control = column.meaning(text, rows, options, default)
        column.row.add(replace(control, note=doubt, suggested=_BAND * (_BAND in options)))
        if band and control.value == _BAND:
            codes[text] = number if default == _BAND else plain(band.middle)
        elif control.value == _TYPED:
            box = column.controls.box(f"{text} as", f"Count “{text}” as", number)
            codes[text] = add_value(column.row, box, question)
            said = f"In “{column.row.column.label}”, “{text}” is counted as {codes[text]}. {doubt}"
            column.row.assumptions.append(said.strip())
        elif control.value not in (SLIP, _REAL):
            codes[text] = control.value
    empty = int(column.values.filter(_TEXT == "")["rows"].sum())
    if empty and (was := column.codes.get(BLANK_CODE, UNKNOWN)) != UNKNOWN:
        control = column.meaning("", empty, {was: was, **meanings}, "")
        codes[BLANK_CODE] = column.row.add(control).value
    return codes


def _typed_unknowns(column: ChosenColumn) -> list[str]:
    return [t for t, to in column.codes.items() if to == UNKNOWN and _PLAIN_NUMBER.fullmatch(t)]


def _other_unknowns(column: ChosenColumn, odd: pl.DataFrame) -> dict[str, str]:
    was = " ".join(text for text in _typed_unknowns(column) if text not in odd["text"])
    label = "Other numbers that mean not known"
    box = column.controls.box("(unknown)", label, was, is_needed=False)
    return dict.fromkeys(map(plain, column.row.add_numbers(box, MOST_CODES)), UNKNOWN)
