"""What must be asked about a column, and the entries of a mapping file that the answers make."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import polars as pl

from scoreform.accuracy.outcomes import SPELLINGS, RowStatus
from scoreform.accuracy.wording import counted
from scoreform.expressions.numbers import plain
from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.program import fields
from scoreform.program.nodes import Choice, Measurement, Question
from scoreform.program.program import Program
from scoreform.program.units import conversion_line, unit_code
from scoreform.system.errors import ScoreformError
from scoreform.tables import cells
from scoreform.tables.entries import spellings, value_columns
from scoreform.tables.mapping import BLANK_CODE
from scoreform.tables.table import simple_name
from scoreform.web.bands import Band
from scoreform.web.controls import Controls, Entry, Row
from scoreform.web.uploaded import Contents

AS_WRITTEN = "_as_written"
"""After a question's name, it is the entry of the column that its formula reads."""
ABSENT, AS_GIVEN = "(none)", "(given)"
_BY_NAME, _NEVER, _SAME = "(name)", "(never)", "(same)"
_SLIP, _BAND, _NUMBER, _OTHER, _FAHRENHEIT = "(slip)", "(band)", "(number)", "(other)", "(f)"
_MOST_CODES = 30
"""A column with more different words holds no codes, and may hold names."""
_MOST_SITES = 100
_LONGEST_LONE_CODE = 20
"""Longer text in one row alone is a note about that person, which no mapping may hold."""
_LIKE_A_CODE = r"^(-\d+|0|(9{2,}[78]?|8{2,}|7{2,}))([.,][09]+)?$"
_CHOOSE = {"": "Choose its meaning"}
_LEAVE_OUT = {_SLIP: "A slip: leave these rows out"}
_YES_NO = {YES: "Yes", NO: "No"}
_OUTCOMES = {
    "positive": "Positive",
    "negative": "Negative",
    "indeterminate": "Indeterminate",
    "not_done": "No result",
}
_OUTCOME_WORDS = {
    word: "not_done" if status is RowStatus.NO_OUTCOME else status.value
    for word, status in SPELLINGS.items()
}
_FORMULA = rf"\w+{AS_WRITTEN} (/|>=) (-?[\d.]+)|\(\w+{AS_WRITTEN} - 32\) / 1\.8"
"""Those that the page writes, and so can show again."""


@dataclass(frozen=True)
class _Column:
    """The column that is chosen in a row, with what an earlier mapping said of it."""

    row: Row
    name: str
    heading: str
    values: pl.DataFrame
    controls: Controls
    codes: Mapping[str, str]
    formula: str
    is_known: bool
    """The earlier mapping had this column."""

    def enter(self, codes: Mapping[str, str], formula: str = "") -> None:
        entry: Entry = {"from": self.heading} | ({"codes": dict(codes)} if codes else {})
        if formula:
            self.row.entries = {self.name + AS_WRITTEN: entry, self.name: {"formula": formula}}
        elif codes or self.row.column.value != _BY_NAME:
            self.row.entries = {self.name: entry}

    def earlier_number(self, operator: str) -> str:
        return self.formula.partition(f"{AS_WRITTEN} {operator} ")[2]

    def refuse(self, why: str) -> None:
        self.row.column = self.row.column.refused(f"{why} Is it the right column?")


class Explainer:
    """A column is found by its name, or chosen by the user. No column and no code is guessed."""

    def __init__(
        self,
        contents: Contents,
        earlier: Mapping[str, Entry],
        controls: Controls,
        programs: Sequence[Program],
    ) -> None:
        """`programs` are the score as it was and as it is now."""
        self._contents, self._register, self._earlier = contents, contents.register, earlier
        self._controls, self._programs = controls, programs

    def text(self, name: str, label: str, is_needed: bool) -> Row:
        """A column that has no codes, such as the ID."""
        row, column = self._row(
            name, label, {} if is_needed else {ABSENT: "Not in this file"}, is_needed
        )
        if column:
            column.enter(column.codes)
        return row

    def outcome(self, label: str, *, is_needed: bool, may_lack: bool) -> Row:
        others = {ABSENT: "Not in this file"} if may_lack else {}
        row, column = self._row(fields.LAB_RESULT, label, others, is_needed)
        if column:
            self._coded(column, _OUTCOME_WORDS, _OUTCOMES, "not_done")
        return row

    def yes_no(self, name: str, label: str) -> Row:
        row, column = self._row(name, label, {ABSENT: "Not in this file"})
        if column:
            self._coded(column, cells.YES_NO_WORDS, {**_YES_NO, UNKNOWN: "Not known"}, UNKNOWN)
        return row

    def practice(self) -> Row:
        """A column of this name may hold something else, such as a doctor's practice."""
        others = {_SAME: "No row is a practice record"}
        row, column = self._row(fields.PRACTICE, "Practice record, to leave out", others)
        if row.column.value == _SAME:
            row.entries[fields.PRACTICE] = {"always": NO}
        elif column:
            self._coded(column, cells.YES_NO_WORDS, _YES_NO, NO)
        return row

    def lab_site(self, sites: Sequence[str]) -> Row:
        """`sites` are the register's. A result counts only at the site of its visit."""
        others = {ABSENT: "Not in this file", _NEVER: "It names the laboratory, not the clinic"}
        row, column = self._row(fields.SITE, "Site", others)
        if row.column.value == _NEVER:
            row.entries[fields.SITE] = {"always": UNKNOWN}
        if not column:
            return row
        codes = dict(column.codes)
        strange = column.values.filter(~pl.col("text").is_in(["", *sites]))
        options = {_OTHER: "Another site", **{site: site for site in sites}}
        can_list = sites and max(len(strange), len(sites)) <= _MOST_SITES
        for text, rows in strange.rows() if can_list else ():
            was = codes.pop(text, _OTHER).lower()
            control = column.controls.select(text, _means(text, rows), options, was)
            if row.add(replace(control, is_open=False)).value not in ("", _OTHER):
                codes[text] = control.value
        column.enter(codes)
        return row

    def question(self, question: Question, is_needed: bool) -> Row:
        name, label = question.name, question.label
        others = {_NEVER: "It was never asked", _SAME: "It is the same for everyone"}
        others |= {} if is_needed else {ABSENT: "Not in this file"}
        is_found = any(map(self._register.has, value_columns(name, question)))
        row, column = self._row(name, label, others, is_needed, is_found)
        answers = question.choices if isinstance(question, Choice) else _YES_NO
        if row.column.value == _NEVER:
            row.entries[name] = {"always": UNKNOWN}
            row.assumptions.append(f"“{label}” was never asked, and counts as not known.")
        elif row.column.value == _SAME:
            self._same(row, question, answers)
        elif column and isinstance(question, Measurement):
            self._measured(column, question)
        elif column and not (answers is _YES_NO and self._from_number(column)):
            meanings = {**answers, UNKNOWN: _not_known(question)}
            self._coded(column, spellings(question), meanings, UNKNOWN)
        return row

    def _row(
        self,
        name: str,
        label: str,
        others: Mapping[str, str],
        is_needed: bool = False,
        is_found: bool = False,
    ) -> tuple[Row, _Column | None]:
        register, given = self._register, self._earlier.get(name, {})
        formula = given["formula"] if re.fullmatch(_FORMULA, given.get("formula", "")) else ""
        entry = self._earlier.get(name + AS_WRITTEN, {}) if formula else given
        if is_found := is_found or register.has(name):  # The reader would read it in any case.
            others = {option: words for option, words in others.items() if option != ABSENT}
        options = {_BY_NAME: "Found by its name"} if is_found else {"": "Choose a column"}
        default = _BY_NAME if is_found else "" if is_needed else ABSENT
        headings = {str(place): text for place, text in enumerate(self._contents.headings)}
        if entry.keys() == {"always"}:
            # This file may have the column that an earlier one lacked.
            default = _NEVER if entry["always"] == UNKNOWN else _SAME
            default = "" if is_found else default
        is_worked_out = entry.keys() - {"from", "codes", "leading_zeros"}
        if is_worked_out and (entry.keys() != {"always"} or default not in ("", *others)):
            options[default := AS_GIVEN] = "As the mapping file says"
        elif simple_name(was := entry.get("from", name)) != name:
            places = (p for p, text in headings.items() if simple_name(text) == simple_name(was))
            default = next(places, "")
            if not default and simple_name(was) in register.headings.for_mapping:
                options[default := AS_GIVEN] = "As the mapping file says"
        if not default:
            options = {"": "Choose a column"} | options
        row = Row(self._controls.select(name, label, {**options, **others, **headings}, default))
        choice = row.column.value
        if choice == AS_GIVEN:
            row.entries[name] = given
        heading = name if choice == _BY_NAME and register.has(name) else headings.get(choice)
        if not heading:
            return row, None
        try:
            values = self._contents.values(heading)
        except ScoreformError as error:
            row.column = row.column.refused(error.problems[0].cause + " Choose another.")
            return row, None
        is_known = bool(entry) and choice == default
        codes = {code.lower(): to for code, to in entry.get("codes", {}).items() if is_known}
        controls = self._controls.within(name, heading)
        formula = formula if is_known else ""
        return row, _Column(row, name, heading, values, controls, codes, formula, is_known)

    def _same(self, row: Row, question: Question, answers: Mapping[str, str]) -> None:
        controls = self._controls.within(question.name)
        was = self._earlier.get(question.name, {}).get("always", "").replace(UNKNOWN, "")
        if isinstance(question, Measurement):
            label = f"Everyone has{_in_unit(question)}"
            said = value = _add_value(row, controls, "same", label, was, question)
        else:
            options = {"": "Choose the answer", **answers}
            value = row.add(controls.select("same", "Everyone has the answer", options, was)).value
            said = options[value]
        row.entries[question.name] = {"always": value}
        row.assumptions.append(f"“{question.label}” is taken to be “{said}” for everyone.")

    def _coded(
        self, column: _Column, known: Mapping[str, str], meanings: Mapping[str, str], blank: str
    ) -> None:
        """`known` are the spellings that need no explaining. `blank` is an empty cell's meaning."""
        is_outcome = column.name == fields.LAB_RESULT
        values = column.values if is_outcome else _without_notes(column.values, known)
        if len(values) > _MOST_CODES:
            return column.refuse(f"It has {len(values):,} different values, too many for codes.")
        rows = dict(values.rows())
        empty, codes = rows.pop("", 0), dict(column.codes)
        digits = {text for text in rows if text[0].isdigit()}
        # 1 and 0 speak for themselves only together, and with no other number beside them.
        is_plain = digits <= known.keys() and (len(digits) > 1 or digits <= {"0", "0.0"})
        for text in rows:
            is_clear = text in known and (is_plain or text not in digits)
            if is_clear and text not in column.codes:
                continue
            options = {**_CHOOSE, **meanings, **({} if text in known else _LEAVE_OUT)}
            was = column.codes.get(text, "").lower()
            was = was if was in meanings else known.get(was, blank if was in cells.BLANKS else "")
            default = was if text in column.codes else ""
            label = _means(text, rows[text])
            codes[text] = column.row.add(
                column.controls.select(text, label, options, default)
            ).value
        if empty:
            # Beside one answer alone, such as a tick, an empty cell may well be the other answer.
            said = {codes.get(text, known.get(text)) for text in rows} - {blank, "", _SLIP}
            is_doubtful = len(said) < 2 and not self._register.is_export
            was = column.codes.get(BLANK_CODE, "" if is_doubtful else blank)
            options, was = {**_CHOOSE, **meanings}, was if was in meanings else known.get(was, "")
            control = column.row.add(column.controls.select("", _means("", empty), options, was))
            if control.value != blank or is_doubtful or BLANK_CODE in codes:
                codes[BLANK_CODE] = control.value
        codes = {text: meaning for text, meaning in codes.items() if meaning != _SLIP}
        if codes and is_plain:  # Once any code is listed, the reader takes no number for granted.
            codes = {text: known[text] for text in sorted(digits)} | codes
        return column.enter(codes)

    def _from_number(self, column: _Column) -> bool:
        """A yes or no may be recorded as a number, such as the days of a cough."""
        values = self._with_numbers(column, ())
        if not column.formula and values["number"].count() < 3:
            return False
        options = {"": "Choose", _OTHER: "Codes", _NUMBER: "Amounts, such as days"}
        default = _NUMBER if column.formula else _OTHER * column.is_known
        kind = column.row.add(column.controls.select("(kind)", "Its numbers are", options, default))
        if kind.value == _NUMBER:
            box = column.controls.box("(from)", "Yes from this amount", column.earlier_number(">="))
            least = "".join(map(plain, column.row.add_numbers(box)))
            is_odd = pl.col("text").str.contains(_LIKE_A_CODE) & (pl.col("number") != 0)
            codes = self._odd_values(column, values, is_odd, None)
            column.enter(codes, f"{column.name}{AS_WRITTEN} >= {least}")
        return kind.value != _OTHER

    def _measured(self, column: _Column, question: Measurement) -> None:
        unit, formula, number = self._unit(column, question)
        if column.row.is_open:
            return
        units = [each.lower() for each in (question.unit, *question.other_units) if each]
        values = self._with_numbers(column, [] if formula else units)
        is_outside = ~number.round(9).is_between(*map(float, question.range))
        # A cell or a column that names its own unit is left to the reader.
        is_outside &= pl.col("text").str.contains(r"\d$") & bool(unit)
        is_code = is_outside & pl.col("text").str.contains(_LIKE_A_CODE)
        is_own_unit = unit in ("", fields.MAIN_UNIT)
        codes = self._odd_values(column, values, is_code, question if is_own_unit else None)
        if rows := values.filter(is_outside, ~pl.col("text").is_in(list(codes)), ~is_code)[
            "rows"
        ].sum():
            span = f"{question.range} {question.unit or ''}".strip()
            note = f"{counted(int(rows), 'row has', 'rows have')} a number outside {span}."
            column.row.notes.append(f"{note} If there are many, check the unit.")
        column.enter(codes, formula)
        if not (is_own_unit or formula):
            entry = column.row.entries.get(question.name, {"from": column.heading})
            column.row.entries = {
                question.name: entry,
                fields.unit_field(question.name): {"always": unit},
            }

    def _unit(self, column: _Column, question: Measurement) -> tuple[str, str, pl.Expr]:
        """The unit, any formula for it, and `number` in the question's own unit."""
        number, field = pl.col("number"), fields.unit_field(question.name)
        given, raw = self._earlier.get(field, {}), question.name + AS_WRITTEN
        if self._register.has(field) or given.keys() - {"always"}:
            return "", "", number
        if not question.unit:
            return fields.MAIN_UNIT, "", number
        others = {unit_code(unit): unit for unit in question.other_units}
        options = {fields.MAIN_UNIT: question.unit, **others}
        if question.unit == "°C" and "°F" not in question.other_units:
            options[_FAHRENHEIT] = "°F"
        default = fields.MAIN_UNIT
        if column.formula:
            default = _OTHER if column.earlier_number("/") else _FAHRENHEIT
        elif column.is_known and given:
            codes = {unit.lower(): code for code, unit in options.items()}
            default = codes.get(given["always"].lower(), given["always"])
        elif others and not column.is_known and column.row.column.value != _BY_NAME:
            default = ""
        options = {"": "Choose a unit", **options, _OTHER: "Another unit"}
        unit = column.row.add(
            column.controls.select("(unit)", "Its unit is", options, default)
        ).value
        if unit == _FAHRENHEIT:
            return unit, f"({raw} - 32) / 1.8", (number - 32) / 1.8
        if unit in others:
            line = conversion_line(question.other_units[others[unit]])
            return unit, "", number * float(line.slope) + float(line.offset)
        if unit == _OTHER:
            label = f"To get {question.unit}, divide by"
            box = column.controls.box("(divisor)", label, column.earlier_number("/"))
            for divisor in column.row.add_numbers(box):
                if divisor > 0:
                    return unit, f"{raw} / {plain(divisor)}", number / float(divisor)
                column.row.details[-1] = box.refused("Type a number above 0.")
        return unit, "", number

    def _with_numbers(self, column: _Column, units: Sequence[str]) -> pl.DataFrame:
        number, is_word = cells.number(pl.col("text"), self._register.decimal_mark, units)
        return column.values.with_columns(number=number, is_word=is_word)

    def _odd_values(
        self, column: _Column, values: pl.DataFrame, is_code: pl.Expr, question: Measurement | None
    ) -> dict[str, str]:
        """The meanings of words and codes among numbers. Without `question`, none is a band."""
        beyond = {
            a: f"{a.replace('_', ' ').capitalize()} to read"
            for a in getattr(question, "beyond", ())
        }
        spelt = [w for a in beyond for w in (a, a.replace("_", " "), beyond[a].lower())]
        odd = _without_notes(values.filter(pl.col("is_word") | is_code), {})
        odd = odd.filter(~pl.col("text").is_in(spelt)).sort(pl.col("number"), "text")
        if len(odd) > _MOST_CODES:
            column.refuse(f"It has {len(odd):,} different values that are not numbers.")
            return {}
        row, controls, listed = column.row, column.controls, set(odd["text"])
        rest = {text: meaning for text, meaning in column.codes.items() if text not in listed}
        typed = [t for t, to in rest.items() if to == UNKNOWN and re.fullmatch(r"-?[\d.]+", t)]
        codes = {text: meaning for text, meaning in rest.items() if text not in typed}
        meanings = {UNKNOWN: _not_known(question), **beyond}
        found = [(t, n, Band.parse(t, question) if question else None) for t, n, *_ in odd.rows()]
        for text, rows, band in sorted(found, key=lambda each: (not each[2], each[2] or ())):
            was = column.codes.get(text, "")
            doubt = band.doubt(question, self._programs) if band and question else ""
            middle = band.middle(question) if band and question and not doubt else None
            options = _CHOOSE | (
                {_BAND: f"The band {band.words}"} if band and middle is not None else {}
            )
            options |= {**meanings, _NUMBER: "A number that I will type", **_LEAVE_OUT}
            number = was if re.fullmatch(r"-?\d+(\.\d+)?", was) else ""
            is_inside = band and number and band.span.low <= Decimal(number) <= band.span.high
            default = _BAND if is_inside else _NUMBER if number else was
            default = _NUMBER if default == _BAND and middle is None else default
            control = controls.select(text, _means(text, rows), options, default)
            row.add(replace(control, note=doubt, suggested=_BAND * (middle is not None)))
            if control.value == _BAND and middle is not None:
                codes[text] = number if is_inside else plain(middle)
            elif control.value == _NUMBER:
                label = f"Count “{text}” as{_in_unit(question)}"
                codes[text] = _add_value(row, controls, f"{text} as", label, number, question)
                said = f"In “{row.column.label}”, “{text}” is counted as {codes[text]}. {doubt}"
                row.assumptions.append(said.strip())
            elif control.value != _SLIP:
                codes[text] = control.value
        if values["number"].count():
            label = "Any other numbers that mean not known"
            box = controls.box("(unknown)", label, " ".join(typed), is_needed=False)
            codes |= dict.fromkeys(map(plain, row.add_numbers(box, _MOST_CODES)), UNKNOWN)
        return codes


def _add_value(
    row: Row, controls: Controls, key: str, label: str, was: str, question: Measurement | None
) -> str:
    box = controls.box(key, label, was)
    for number in row.add_numbers(box):
        if not question or question.range.low <= number <= question.range.high:
            return plain(number)
        row.details[-1] = box.refused(f"Type a number from {question.range}.")
    return ""


def _without_notes(values: pl.DataFrame, known: Mapping[str, str]) -> pl.DataFrame:
    is_note = (pl.col("rows") == 1) & (pl.col("text").str.len_chars() > _LONGEST_LONE_CODE)
    return values.filter(~is_note | pl.col("text").is_in(list(known)))


def _means(text: str, rows: int) -> str:
    return f"{f'“{text}”' if text else 'An empty cell'} ({counted(rows, 'row')}) means"


def _not_known(question: Question | None) -> str:
    return "Not known: leave these rows out" if question and not question.optional else "Not known"


def _in_unit(question: Measurement | None) -> str:
    return f" ({question.unit})" if question and question.unit else ""
