"""Which visit each row of a lab file, or each follow-up record, belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from scoreform.accuracy.outcomes import RowStatus, outcome_in, set_aside
from scoreform.program import fields
from scoreform.program.follow_up import CASE_ID
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables import cells
from scoreform.tables.columns import Register

FOLLOW_UP_DATE = "follow_up_date"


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


def keys_of(register: Register, id_column: str, *, is_required: bool) -> dict[str, pl.Expr]:
    """What says whose a row is. Letter case and outer spaces do not count. Leading zeros do."""

    def key(column: str, is_required: bool = False) -> pl.Expr:
        if not (is_required or register.has(column)):
            return pl.lit(None, pl.String)
        text = register.text(column)
        return pl.when(~cells.is_blank(text)).then(cells.tidy(text))

    return {
        "id": key(id_column, is_required),
        "case": key(CASE_ID),
        "site_key": key(fields.SITE).fill_null(""),
    }


def join_lab(
    people: pl.DataFrame,
    lab: Register,
    outcome: str,
    id_column: str,
    more: Mapping[str, pl.Expr] | None = None,
) -> tuple[pl.DataFrame, Linkage]:
    """Add `outcome`, and the greatest of each of `more`, to rows that have `keys_of` and `aside`.

    `doubtful` is the outcome of the lab rows that fit this visit and another one too. If the
    rows have a `date`, it helps to choose among one person's visits.
    """
    more, has_dates = more or {}, "date" in people.columns and lab.has(FOLLOW_UP_DATE)
    read = keys_of(lab, id_column, is_required=True) | {
        "outcome": outcome_in(lab, outcome),
        "aside": set_aside(lab),
        "date": lab.date(FOLLOW_UP_DATE).value if has_dates else pl.lit(None, pl.Date),
        **more,
    }
    rows = lab.collect(lab.frame.with_columns(**read).select(*read))
    people = people.with_row_index("visit")
    date = pl.col("date") if "date" in people.columns else pl.lit(None, pl.Date)
    visits = people.filter(pl.col("aside").is_null()).select(
        "visit", "id", "case", "site_key", date=date
    )
    real = _with_visits(rows.filter(pl.col("aside").is_null()), visits)
    linkage = _linkage(real, visits, len(rows))
    if linkage.unmatched_ids and not linkage.matched_ids:
        fix = "Check that both files write the IDs alike, with any leading zeros."
        cause = "None of its IDs is in the register."
        raise ScoreformError(Problem(cause, fix, lab.table.path, place=f"column {id_column}"))

    greatest = (pl.col(name).max() for name in more)
    placed = real.group_by("visit").agg(*greatest, outcome=_combined_outcome())
    unplaced = real.filter(pl.col("visit").is_null(), pl.col("outcome") != RowStatus.NO_OUTCOME.lit)
    doubtful = unplaced.group_by("id").agg(doubtful=_combined_outcome())
    for found, key in (placed, "visit"), (doubtful, "id"):
        people = people.join(found, on=key, how="left", maintain_order="left")
    return people.with_columns(pl.col("outcome").fill_null(RowStatus.NO_OUTCOME.lit)), linkage


def _with_visits(rows: pl.DataFrame, visits: pl.DataFrame) -> pl.DataFrame:
    """Add `visit`: that of the row's case, or else of its ID. Null where that would be a guess."""
    cases = visits.drop_nulls("case").group_by("case").agg(by_case=pl.col("visit").last())
    visits = visits.join(rows, on="id", how="semi", maintain_order="left").sort("date", "visit")
    month = pl.col("date").dt.month_start()
    is_one_month = (month.min() == month.max()) & (month.null_count() == 0)
    at_site = visits.group_by("id", "site_key").agg(
        last=pl.col("visit").last(), visits=pl.len(), is_one_month=is_one_month
    )
    # Sites may number their clients alike, so an ID at two sites may be two people.
    only_site = at_site.filter(pl.col("id").is_unique()).select("id", only_site="site_key")
    is_typed = pl.col("case").is_null() | (pl.col("site_key") == "")
    latest_before = visits.drop_nulls("date").select("id", "site_key", "date", by_date="visit")
    rows = (
        rows.join(cases, on="case", how="left")
        .join(only_site, on="id", how="left")
        # A case's site is that of its visit. Another row's may be where the test was done.
        .with_columns(site_key=pl.coalesce(pl.when(is_typed).then("only_site"), "site_key"))
        .join(at_site, on=["id", "site_key"], how="left")
        .sort("date")
        .join_asof(latest_before, on="date", by=["id", "site_key"], check_sortedness=False)
    )
    is_sure = (pl.col("visits") == 1) | pl.col("is_one_month")
    return rows.with_columns(visit=pl.coalesce("by_case", "by_date", pl.when(is_sure).then("last")))


def _linkage(real: pl.DataFrame, visits: pl.DataFrame, rows: int) -> Linkage:
    named = real.with_columns(id=pl.coalesce("id", "case"))
    results = (
        named.drop_nulls("id")
        .group_by("id")
        .agg(
            tests=pl.len(),
            is_placed=pl.col("visit").is_not_null().any(),
            is_positive=(pl.col("outcome") == RowStatus.POSITIVE.lit).any(),
        )
    )
    unmatched = results.filter(~pl.col("is_placed")).join(visits, on="id", how="anti")
    without_zeros = pl.col("id").str.strip_chars_start("0")
    return Linkage(
        rows=rows,
        set_aside=rows - len(real),
        without_id=named["id"].null_count(),
        duplicate_ids=len(results.filter(pl.col("tests") > 1)),
        matched_ids=len(results) - len(unmatched),
        unmatched_ids=len(unmatched),
        unmatched_positive=len(unmatched.filter("is_positive")),
        unmatched_but_for_zeros=len(unmatched.join(visits, on=without_zeros, how="semi")),
    )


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
