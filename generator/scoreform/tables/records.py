"""The one rule for which rows count, and what became of a record on a server."""

from collections.abc import Mapping
from enum import StrEnum, auto

import polars as pl

from scoreform.program.fields import PRACTICE
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables import cells
from scoreform.tables.cells import ParsedCells
from scoreform.tables.columns import Register
from scoreform.tables.repeats import LINKS
from scoreform.tables.survey import REJECTED, REVIEW_STATES
from scoreform.tables.table import EMBEDDED, refuse


class Aside(StrEnum):
    """Why a row is no real record. Where several reasons hold, the first is given."""

    HEADER = auto()
    TOTALS = auto()
    REPEATED = auto()
    PRACTICE = auto()
    REJECTED = auto()
    NOT_SCREENED = auto()


ASIDES = pl.Enum([reason.value for reason in Aside])


def set_aside(register: Register) -> pl.Expr:
    """Each row's `Aside`, and null for the rows that count. Raises if that is in doubt."""
    if register.has(PRACTICE):
        is_doubtful = practice_in(register).unreadable & register.holds_answers
        if register.collect(register.frame.select(is_doubtful.any())).item():
            register.refuse_ones_and_twos([PRACTICE])
            cause = "It marks practice records, but holds something other than yes or no."
            fix = "Give its codes in a mapping file, or write 'practice: {always: no}' there."
            raise ScoreformError(Problem(cause, fix, register.table.path, place="column practice"))
    return set_aside_unguarded(register)


def set_aside_unguarded(register: Register) -> pl.Expr:
    """The caller must say where `practice_in` is unreadable."""
    survey = register.survey
    reasons = {
        Aside.HEADER: register.is_among(survey.headers),
        Aside.TOTALS: register.is_among(survey.totals),
        Aside.REPEATED: register.is_among(survey.repeated),
        Aside.PRACTICE: practice_in(register).value,
        Aside.REJECTED: is_rejected(register),
        Aside.NOT_SCREENED: is_unscreened(register),
    }
    return pl.coalesce(
        pl.when(holds).then(pl.lit(why.value, ASIDES)) for why, holds in reasons.items()
    )


def may_set_aside(register: Register) -> bool:
    """Whether the table is of a kind in which some rows may not count."""
    survey = register.survey
    has_marks = register.is_export or any(map(register.has, (PRACTICE, *REVIEW_STATES)))
    return has_marks or any(map(len, (survey.headers, survey.totals, survey.repeated)))


def counts_in_words(counts: Mapping[str, int]) -> str:
    """As in `1 totals, 2 practice`."""
    return ", ".join(f"{rows:,} {why.replace('_', ' ')}" for why, rows in counts.items())


def counts_of(asides: pl.Series) -> dict[str, int]:
    return dict(asides.drop_nulls().value_counts(name="rows").sort(asides.name).iter_rows())


def practice_in(register: Register) -> ParsedCells:
    if not register.has(PRACTICE):
        return ParsedCells(pl.lit(False), pl.lit(False))
    return cells.yes_no(register.text(PRACTICE))


def is_rejected(register: Register) -> pl.Expr:
    columns = list(filter(register.has, REVIEW_STATES))
    if not (columns or register.table.parents_from) and any(map(register.has, LINKS)):
        cause = "These are a repeat's entries, without the records that say which were rejected."
        refuse(register.table.path, cause, "Give the whole export: the zip file, or every sheet.")
    found = (cells.tidy(register.text(column)).is_in(REJECTED) for column in columns)
    return pl.any_horizontal(False, *found).fill_null(False)


def is_unscreened(register: Register) -> pl.Expr:
    """The host form passed over this person, or had no score yet."""
    if not register.headings.embedded:
        return pl.lit(False)
    # Central gives a status to a record that it could not read, whose cells are empty too.
    is_unread = pl.col("Status") != "" if "Status" in register.table.header else pl.lit(False)
    is_blank = cells.is_blank(register.text(EMBEDDED + register.headings.embedded))
    return is_blank & ~is_unread.fill_null(False)


def is_edited(register: Register) -> pl.Expr:
    """Central counts a record's edits. Kobo gives an edited record a new ID."""
    signs = []
    if register.headings.is_central and register.has("Edits"):
        signs.append(register.number("Edits").value > 0)
    if register.headings.is_kobo and register.has("deprecatedID"):
        signs.append(~cells.is_blank(register.text("deprecatedID")))
    if register.has("rootUuid") and register.has("_uuid"):
        first = register.text("rootUuid").str.strip_prefix("uuid:").replace("", None)
        signs.append(first != register.text("_uuid"))
    return pl.any_horizontal(False, *signs).fill_null(False)


def is_rewritten(register: Register) -> pl.Expr:
    """An edit runs the latest form. Without the first version, what was shown is not known."""
    return is_edited(register) & ~register.has_first_version
