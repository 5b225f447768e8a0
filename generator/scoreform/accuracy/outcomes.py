"""What a row's outcome is, and which rows are no real records."""

from collections.abc import Mapping
from enum import StrEnum, auto

import polars as pl

from scoreform.expressions.types import YES
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables import cells, records
from scoreform.tables.columns import Register
from scoreform.tables.table import simple_name


class RowStatus(StrEnum):
    """A row's outcome, or why it is left out. Only the first two enter the figures."""

    POSITIVE = auto()
    NEGATIVE = auto()
    NO_OUTCOME = auto()
    INDETERMINATE = auto()
    UNREADABLE = auto()
    CONFLICTING = auto()
    REPEATED_ID = auto()
    NOT_DRAWN = auto()
    NOT_APPLICABLE = auto()
    PROBLEM = auto()
    NOT_SCREENED = auto()
    REJECTED = auto()
    PRACTICE = auto()
    REPEATED = auto()
    TOTALS = auto()
    HEADER = auto()

    @property
    def lit(self) -> pl.Expr:
        return pl.lit(self.value, STATUSES)


STATUSES = pl.Enum([status.value for status in RowStatus])
KNOWN = [RowStatus.POSITIVE.value, RowStatus.NEGATIVE.value]

SPELLINGS = {
    **{
        w: RowStatus.POSITIVE if m == YES else RowStatus.NEGATIVE
        for w, m in cells.YES_NO_WORDS.items()
    },
    **dict.fromkeys(["positive", "pos", "detected"], RowStatus.POSITIVE),
    **dict.fromkeys(["negative", "neg", "not detected"], RowStatus.NEGATIVE),
    **dict.fromkeys(["indeterminate", "invalid", "error"], RowStatus.INDETERMINATE),
    **dict.fromkeys(["not_done", "not done", "pending"], RowStatus.NO_OUTCOME),
}


def outcome_in(register: Register, column: str) -> pl.Expr:
    register.refuse_ones_and_twos([column])
    recipe = register.mapping.columns.get(simple_name(column))
    # Once a mapping lists the codes, another 0 or 1 cannot be taken for granted.
    meanings = recipe.codes.values() if recipe and recipe.codes else SPELLINGS
    spellings = {w: f.value for w, f in SPELLINGS.items() if w in meanings or not w[0].isdigit()}
    outcome, unreadable = cells.one_of(register.text(column), spellings, STATUSES)
    return pl.coalesce(
        outcome, pl.when(unreadable).then(RowStatus.UNREADABLE.lit), RowStatus.NO_OUTCOME.lit
    )


def set_aside(register: Register) -> pl.Expr:
    """The status of a row that is no real record, and null for the others."""
    return records.set_aside(register).cast(pl.String).cast(STATUSES)


def refuse_unreadable(outcomes: Mapping[RowStatus, int], source: Register, column: str) -> None:
    """Many unreadable outcomes could be most of the positives, in words not known here."""
    unreadable = outcomes.get(RowStatus.UNREADABLE, 0)
    if unreadable > min(outcomes.get(RowStatus.POSITIVE, 0), outcomes.get(RowStatus.NEGATIVE, 0)):
        cause = f"{unreadable:,} of its outcomes are neither positive, negative nor blank."
        fix = (
            "Say what they mean in a mapping file, as in 'codes: {ill: positive, well: negative}'."
        )
        raise ScoreformError(Problem(cause, fix, source.table.path, place=f"column {column}"))
