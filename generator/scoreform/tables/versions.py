"""The versions of a form that an export's rows come from."""

import polars as pl

from scoreform.program import fields
from scoreform.program.program import Program
from scoreform.tables import cells
from scoreform.tables.columns import Register
from scoreform.tables.entries import value_columns

_FINGERPRINT = "^[0-9a-f]{12}$"


def fingerprint_in(register: Register) -> pl.Expr:
    text = cells.tidy(register.text(fields.FINGERPRINT))
    return pl.when(text.str.contains(_FINGERPRINT)).then(text)


def unasked_questions(program: Program, register: Register) -> dict[str, pl.Expr]:
    """Each required question that some version of the form lacked, with that version's rows.

    A form insists on these answers. So a version that has none did not ask.
    """
    if not register.has(fields.FINGERPRINT):
        return {}
    is_answered = {
        name: pl.any_horizontal(register.text(column) != "" for column in columns).any()
        for name, question in program.questions.items()
        if not question.optional
        if (columns := list(filter(register.has, value_columns(name, question))))
    }
    mark = fingerprint_in(register)
    versions = register.collect(
        register.frame.filter(mark.is_not_null()).group_by(the__version=mark).agg(**is_answered)
    )
    lacking = {name: versions.filter(~pl.col(name))["the__version"] for name in is_answered}
    return {
        name: mark.is_in(marks.to_list()).fill_null(False)
        for name, marks in lacking.items()
        if len(marks)
    }
