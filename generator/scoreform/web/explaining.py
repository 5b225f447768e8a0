"""What must be asked about a column, and the entries of a mapping file that the answers make."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from scoreform.accuracy.outcomes import SPELLINGS, RowStatus
from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.program import fields
from scoreform.program.nodes import Choice, Measurement, Question
from scoreform.program.program import Program
from scoreform.system.errors import ScoreformError
from scoreform.tables import cells
from scoreform.tables.entries import spellings, value_columns
from scoreform.tables.mapping import BLANK_CODE
from scoreform.tables.table import simple_name
from scoreform.web.chosen import (
    AS_WRITTEN,
    BY_NAME,
    LEAVE_OUT,
    OWN_FORMULA,
    SLIP,
    ChosenColumn,
    not_known,
    without_notes,
)
from scoreform.web.controls import Control, Controls, Entry, Row
from scoreform.web.measuring import add_value, explain_amount, explain_measurement
from scoreform.web.uploaded import Contents

ABSENT, AS_GIVEN = "(none)", "(given)"
_NEVER, _SAME, _OTHER = "(never)", "(same)", "(other)"
_MOST_SITES = 100
_MOST_HEADINGS = 100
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
            _coded(column, _OUTCOME_WORDS, _OUTCOMES, "not_done")
        return row

    def yes_no(self, name: str, label: str) -> Row:
        row, column = self._row(name, label, {ABSENT: "Not in this file"})
        if column:
            _coded(column, cells.YES_NO_WORDS, {**_YES_NO, UNKNOWN: "Not known"}, UNKNOWN)
        return row

    def practice(self) -> Row:
        """A column of this name may hold something else, such as a doctor's practice."""
        others = {_SAME: "No row is a practice record"}
        row, column = self._row(fields.PRACTICE, "Practice record, to leave out", others)
        if row.column.value == _SAME:
            row.entries[fields.PRACTICE] = {"always": NO}
        elif column:
            _coded(column, cells.YES_NO_WORDS, _YES_NO, NO)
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
            control = column.meaning(text, rows, options, was)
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
            unit = self._earlier.get(fields.unit_field(name), {})
            explain_measurement(column, question, self._programs, unit)
        elif column and not (answers is _YES_NO and explain_amount(column, question)):
            meanings = {**answers, UNKNOWN: not_known(question)}
            _coded(column, spellings(question), meanings, UNKNOWN)
        return row

    def _row(
        self,
        name: str,
        label: str,
        others: Mapping[str, str],
        is_needed: bool = False,
        is_found: bool = False,
    ) -> tuple[Row, ChosenColumn | None]:
        register, given = self._register, self._earlier.get(name, {})
        formula = given["formula"] if OWN_FORMULA.fullmatch(given.get("formula", "")) else ""
        formula = formula if name + AS_WRITTEN in formula and len(given) == 1 else ""
        entry = self._earlier.get(name + AS_WRITTEN, {}) if formula else given
        if is_found := is_found or register.has(name):  # The reader would read it in any case.
            others = {option: words for option, words in others.items() if option != ABSENT}
        options = {BY_NAME: "Found by its name"} if is_found else {"": "Choose a column"}
        default = BY_NAME if is_found else "" if is_needed else ABSENT
        headings, note = self._contents.by_place, ""
        if entry.keys() - {"from", "codes", "leading_zeros"}:
            # This file may have the column that an earlier one lacked, or other units in a formula.
            earlier = _NEVER if entry.get("always") == UNKNOWN else _SAME
            if entry.keys() != {"always"} or earlier not in others:
                options[earlier := AS_GIVEN] = "As the mapping file says"
            words = {**options, **others}[earlier]
            default, note = "", f"The earlier matching has “{words}”. Choose for this file."
        elif simple_name(was := entry.get("from", name)) != name:
            places = (p for p, text in headings.items() if simple_name(text) == simple_name(was))
            default = next(places, "")
            if not default and simple_name(was) in register.headings.for_mapping:
                options[AS_GIVEN] = "As the mapping file says"
        if not default:
            options = {"": "Choose a column"} | options
        row = Row(self._list(name, label, {**options, **others}, default))
        if not (choice := row.column.value):
            row.column = replace(row.column, note=note)
        if choice == AS_GIVEN:
            # Only the answer to the question about zeros may link IDs without them.
            row.entries[name] = {key: said for key, said in given.items() if key != "leading_zeros"}
        heading = name if choice == BY_NAME and register.has(name) else headings.get(choice)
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
        return row, ChosenColumn(
            row, name, heading, register, values, controls, is_known, codes, formula
        )

    def _list(self, name: str, label: str, own: Mapping[str, str], default: str) -> Control:
        """Listing a wide table's headings in every row would make a page of many megabytes."""
        headings = self._contents.by_place
        control = self._controls.select(name, label, {**own, **headings}, default)
        if len(headings) <= _MOST_HEADINGS:
            return control
        chosen = {control.value: headings[control.value]} if control.value in headings else {}
        role = self._controls.scope[0]
        return replace(control, options={**own, **chosen}, more_in=f"{role}-headings")

    def _same(self, row: Row, question: Question, answers: Mapping[str, str]) -> None:
        controls = self._controls.within(question.name)
        was = self._earlier.get(question.name, {}).get("always", "").replace(UNKNOWN, "")
        if isinstance(question, Measurement):
            said = value = add_value(row, controls.box("same", "Everyone has", was), question)
        else:
            options = {"": "Choose the answer", **answers}
            value = row.add(controls.select("same", "Everyone has the answer", options, was)).value
            said = options[value]
        row.entries[question.name] = {"always": value}
        row.assumptions.append(f"“{question.label}” is taken to be “{said}” for everyone.")


def _coded(
    column: ChosenColumn, known: Mapping[str, str], meanings: Mapping[str, str], blank: str
) -> None:
    """`known` are the spellings that need no explaining. `blank` is an empty cell's meaning."""
    # An outcome that is passed over may be a positive one, so each is asked about.
    is_outcome = column.name == fields.LAB_RESULT
    values = column.values if is_outcome else without_notes(column.values, known)
    if column.refuse_many(values):
        return

    def earlier(code: str, default: str) -> str:
        if (was := column.codes.get(code, default).lower()) in ("", *meanings):
            return was
        return blank if was in cells.BLANKS else known.get(was, "")

    rows, codes = dict(values.rows()), dict(column.codes)
    empty = rows.pop("", 0)
    # What an empty cell meant in another file says nothing about this one.
    was_other = earlier(BLANK_CODE, blank) != blank
    codes.pop(BLANK_CODE, None)
    digits = {text for text in rows if text[0].isdigit()}
    # 1 and 0 speak for themselves only together, and with no other number beside them.
    is_plain = digits <= known.keys() and (len(digits) > 1 or digits <= {"0", "0.0"})
    for text, count in rows.items():
        if text in codes or text not in known or (text in digits and not is_plain):
            options = {**meanings, **({} if text in known else LEAVE_OUT)}
            control = column.meaning(text, count, options, earlier(text, ""))
            codes[text] = column.row.add(control).value
    if empty:
        # Beside one answer alone, such as a tick, an empty cell may well be the other answer.
        said = {codes.get(text, known.get(text)) for text in rows} - {blank, "", SLIP}
        is_doubtful = len(said) < 2 and not column.register.is_export
        default = "" if is_doubtful or was_other else blank
        meaning = column.row.add(column.meaning("", empty, meanings, default)).value
        if meaning != blank or is_doubtful:
            codes[BLANK_CODE] = meaning
    codes = {text: meaning for text, meaning in codes.items() if meaning != SLIP}
    if codes and is_plain:  # Once any code is listed, the reader takes no number for granted.
        codes = {text: known[text] for text in sorted(digits)} | codes
    column.enter(codes)
