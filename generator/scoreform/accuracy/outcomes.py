"""Each person's outcome, from a column of the register or from a lab file."""

from dataclasses import dataclass
from enum import StrEnum, auto

import polars as pl

from scoreform.expressions.types import YES
from scoreform.program import fields
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables import cells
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
    REJECTED = auto()
    PRACTICE = auto()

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
_REVIEW_STATE = "ReviewState"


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
    reasons = [pl.lit(None, STATUSES)]
    if register.has(fields.PRACTICE):
        practice = register.yes_no(fields.PRACTICE)
        if register.collect(register.frame.select(practice.unreadable.any())).item():
            cause = "It marks practice records, but holds something other than yes or no."
            fix = "Give its codes in a mapping file, or write 'practice: {always: no}' there."
            raise ScoreformError(Problem(cause, fix, register.table.path, place="column practice"))
        reasons.append(pl.when(practice.value).then(RowStatus.PRACTICE.lit))
    if register.is_export and register.has(_REVIEW_STATE):
        is_rejected = cells.tidy(register.text(_REVIEW_STATE)) == RowStatus.REJECTED.value
        reasons.append(pl.when(is_rejected).then(RowStatus.REJECTED.lit))
    return pl.coalesce(reasons)


def id_in(register: Register, column: str) -> pl.Expr:
    """Letter case and outer spaces do not count. Leading zeros do."""
    text = register.text(column)
    return pl.when(~cells.is_blank(text)).then(cells.tidy(text))


@dataclass(frozen=True)
class Linkage:
    """How the IDs of a lab file matched those of the register."""

    rows: int
    set_aside: int
    """Practice and rejected records."""
    without_id: int
    duplicate_ids: int
    matched_ids: int
    unmatched_ids: int
    unmatched_positive: int
    unmatched_but_for_zeros: int


def join_lab(
    people: pl.DataFrame, lab: Register, outcome: str, id_column: str
) -> tuple[pl.DataFrame, Linkage]:
    """Add `outcome` to rows that have `id`, `is_repeated` and `aside`."""
    read = {"id": id_in(lab, id_column), "outcome": outcome_in(lab, outcome)}
    rows = lab.collect(lab.frame.with_columns(**read, aside=set_aside(lab)).select(*read, "aside"))
    real = rows.filter(pl.col("aside").is_null())
    results = real.drop_nulls("id").group_by("id").agg(tests=pl.len(), outcome=_combined_outcome())

    ids = people.filter(pl.col("aside").is_null()).select("id")
    unmatched = results.join(ids, on="id", how="anti")
    without_zeros = pl.col("id").str.strip_chars_start("0")
    linkage = Linkage(
        rows=len(rows),
        set_aside=len(rows) - len(real),
        without_id=real["id"].null_count(),
        duplicate_ids=len(results.filter(pl.col("tests") > 1)),
        matched_ids=len(results) - len(unmatched),
        unmatched_ids=len(unmatched),
        unmatched_positive=len(unmatched.filter(outcome=RowStatus.POSITIVE.lit)),
        unmatched_but_for_zeros=len(unmatched.join(ids, on=without_zeros, how="semi")),
    )
    if not linkage.matched_ids:
        fix = "Check that both files write the IDs alike, with any leading zeros."
        cause = "None of its IDs is in the register."
        raise ScoreformError(Problem(cause, fix, lab.table.path, place=f"column {id_column}"))

    joined = people.join(results.drop("tests"), on="id", how="left", maintain_order="left")
    return joined.with_columns(pl.col("outcome").fill_null(RowStatus.NO_OUTCOME.lit)), linkage


def _combined_outcome() -> pl.Expr:
    """One outcome from all of a person's lab rows. A clear result settles an indeterminate one."""

    def some(status: RowStatus) -> pl.Expr:
        return (pl.col("outcome") == status.lit).any()

    # A cell that cannot be read may be a positive, so a negative does not settle it.
    order = RowStatus.POSITIVE, RowStatus.UNREADABLE, RowStatus.NEGATIVE, RowStatus.INDETERMINATE
    return pl.coalesce(
        pl.when(some(RowStatus.POSITIVE) & some(RowStatus.NEGATIVE)).then(
            RowStatus.CONFLICTING.lit
        ),
        *(pl.when(some(status)).then(status.lit) for status in order),
        RowStatus.NO_OUTCOME.lit,
    )
