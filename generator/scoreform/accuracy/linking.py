"""Which visit each row of a lab file, or each follow-up record, belongs to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import polars as pl

from scoreform.accuracy.outcomes import RowStatus, outcome_in, set_aside
from scoreform.accuracy.sites import with_same_sites
from scoreform.accuracy.wording import counted
from scoreform.program import fields
from scoreform.program.follow_up import CASE_ID
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables import cells
from scoreform.tables.columns import Register

FOLLOW_UP_DATE = "follow_up_date"
NEAR_MISSES = "other_site", "before_visit", "similar_id"
"""Columns with the outcome of lab rows that nearly fit a visit, and do not count for it."""

_MOST_DAYS = 36_500
_HAS_OUTCOME = pl.col("outcome") != RowStatus.NO_OUTCOME.lit
_IS_POSITIVE = pl.col("outcome") == RowStatus.POSITIVE.lit
_BARE_ID = pl.col("id").str.replace_all(r"(^|\D)0+(\d)", "${1}${2}").str.replace_all(r"[\W_]", "")


@dataclass(frozen=True)
class Linkage:
    """How the IDs of a lab file matched those of the register."""

    rows: int
    set_aside: int
    """Rows that are no real records, such as practice records and lines of totals."""
    without_id: int
    duplicate_ids: int
    matched_ids: int
    unmatched_ids: int
    unmatched_positive: int
    unmatched_but_for_zeros: int
    unmatched_but_for_spelling: int
    """Others that differ only in spaces, punctuation or zeros, as `TB 014` does from `TB14`."""
    other_site: int
    """Results that name a site at which their ID was not screened."""
    other_site_positive: int
    before_visit: int
    """Results that are dated too long before the visit."""
    before_visit_positive: int
    days_before: int
    dates_not_compared: int
    """Results that were matched by ID, where the result or the visit has no date."""
    site_is_laboratory: bool

    def cautions(self) -> Iterator[str]:
        """Those that a review and a monthly report share."""
        if self.other_site:
            yield (
                f"Left out: {counted(self.other_site, 'lab result')} "
                f"({self.other_site_positive:,} positive) from another site than the visit with "
                "that ID. Two sites may use the same ID. If it is one site with two names, give "
                "'codes' for 'site' with --lab-map."
            )
        if self.before_visit:
            early = f"more than {counted(self.days_before, 'day')} " * bool(self.days_before)
            yield (
                f"Left out: {counted(self.before_visit, 'lab result')} "
                f"({self.before_visit_positive:,} positive) dated {early}before the visit. "
                "If an earlier test may count, say how many days earlier with --days-before."
            )
        if self.site_is_laboratory:
            yield (
                "The lab file names one site, which is not in the register. It was taken as the "
                "laboratory's name. If it is another clinic, these are other people's results."
            )
        if self.dates_not_compared:
            yield (
                f"For {counted(self.dates_not_compared, 'lab result')}, 'follow_up_date' or "
                "'visit_date' is missing or unreadable, so a test from before the visit may count."
            )
        if close := self.unmatched_but_for_spelling:
            yield (
                f"{counted(close, 'ID')} of the lab file would match but for spaces, punctuation "
                "or zeros."
            )


def keys_of(register: Register, id_column: str, *, is_required: bool) -> dict[str, pl.Expr]:
    """What says whose a row is. Letter case and outer spaces do not count. Leading zeros do."""

    def key(column: str, is_required: bool = False) -> pl.Expr:
        if not (is_required or register.has(column)):
            return pl.lit(None, pl.String)
        text = register.text(column)
        # A dash or a question mark is what people write where they have none.
        is_given = ~cells.is_blank(text) & text.str.contains(r"[\p{L}\p{N}]")
        return pl.when(is_given).then(cells.tidy(text))

    return {
        "id": key(id_column, is_required),
        "case": key(CASE_ID),
        "site_key": key(fields.SITE).fill_null(""),
    }


def read_dates(rows: pl.DataFrame, register: Register, column: str) -> pl.DataFrame:
    """Turn the text in `date`, from that column, into dates. Each spelling is read once."""
    text = pl.col("date")
    date, unreadable = cells.date(text, register.mapping.dates)
    is_ambiguous = unreadable & cells.date(text, "day_first").value.is_not_null()
    written = rows.group_by("date").agg(is_real=pl.col("aside").is_null().any())
    written = written.with_columns(read=date, is_ambiguous=is_ambiguous & pl.col("is_real"))
    if written["is_ambiguous"].any() and not register.mapping.dates:
        cause = "Its dates are written as in 03/04/2025, which could be in March or in April."
        fix = "Write 'dates: day_first' or 'dates: month_first' in this table's mapping file."
        raise ScoreformError(Problem(cause, fix, register.table.path, place=f"column {column}"))
    dated = rows.join(written["date", "read"], on="date", how="left", maintain_order="left")
    return dated.drop("date").rename({"read": "date"})


def join_lab(
    people: pl.DataFrame,
    lab: Register,
    program: Program,
    *,
    outcome: str,
    id_column: str,
    days_before: int,
    choose_by_date: bool = False,
    more: Mapping[str, pl.Expr] | None = None,
) -> tuple[pl.DataFrame, Linkage]:
    """Add `outcome`, and the greatest of each of `more`, to rows that have `keys_of` and `aside`.

    `doubtful` is the outcome of the lab rows that fit this visit and another one too. See also
    `NEAR_MISSES`. If the rows have a `date`, a result counts from `days_before` days before it.
    """
    if not 0 <= days_before <= _MOST_DAYS:
        cause = f"A test cannot be {days_before:,} days before its visit."
        raise ScoreformError(Problem(cause, f"Give --days-before from 0 to {_MOST_DAYS:,}."))
    more, has_dates = more or {}, "date" in people.columns and lab.has(FOLLOW_UP_DATE)
    read = keys_of(lab, id_column, is_required=True) | {
        "outcome": outcome_in(lab, outcome),
        "aside": set_aside(lab),
        "date": lab.text(FOLLOW_UP_DATE) if has_dates else pl.lit(None, pl.String),
        **more,
    }
    rows = lab.collect(lab.frame.with_columns(**read).select(*read))
    real = read_dates(rows.filter(pl.col("aside").is_null()), lab, FOLLOW_UP_DATE)
    people = people.with_row_index("visit")
    date = pl.col("date") if "date" in people.columns else pl.lit(None, pl.Date)
    visits = people.filter(pl.col("aside").is_null()).select(
        "visit", "id", "case", "site_key", date=date
    )
    real, visits, site_is_laboratory = with_same_sites(real, visits, program, lab)
    real = _with_visits(real, visits, days_before, choose_by_date)
    linkage = _linkage(real, visits, len(rows), days_before, site_is_laboratory)
    if linkage.unmatched_ids and not linkage.matched_ids:
        fix = "Check that both files write the IDs alike, with any leading zeros."
        cause = "None of its IDs is in the register."
        raise ScoreformError(Problem(cause, fix, lab.table.path, place=f"column {id_column}"))

    greatest = (pl.col(name).max() for name in more)
    placed = real.group_by("visit").agg(*greatest, outcome=_combined_outcome())
    for found in placed, *_unplaced(real, visits):
        people = people.join(found, on="visit", how="left", maintain_order="left")
    return people.with_columns(pl.col("outcome").fill_null(RowStatus.NO_OUTCOME.lit)), linkage


def _with_visits(
    rows: pl.DataFrame, visits: pl.DataFrame, days_before: int, choose_by_date: bool
) -> pl.DataFrame:
    """Add `visit`: that of the row's case, or else of its ID. Null where that would be a guess."""
    cases = visits.drop_nulls("case").group_by("case")
    by_case = cases.agg(by_case=pl.col("visit").last(), case_date=pl.col("date").last())
    visits = visits.join(rows, on="id", how="semi", maintain_order="left").sort("date", "visit")
    day, site = pl.col("date"), pl.col("site_key")
    month = day.dt.month_start()
    at_site = visits.group_by("id", "site_key").agg(
        first=pl.col("visit").first(),
        last=pl.col("visit").last(),
        first_date=day.first(),
        visits=pl.len(),
        is_one_month=(month.min() == month.max()) & (month.null_count() == 0),
    )
    # Sites may number their clients alike, so an ID at two sites may be two people.
    sites = at_site.group_by("id").agg(sites=pl.len(), only_site=site.first())
    is_open = (pl.col("sites") == 1) & ((site == "") | (pl.col("only_site") == ""))
    latest_before = visits.drop_nulls("date").select("id", "site_key", "date", by_date="visit")
    rows = (
        rows.join(by_case, on="case", how="left")
        .join(sites, on="id", how="left")
        .with_columns(site_key=pl.when(is_open).then("only_site").otherwise(site))
        .join(at_site, on=["id", "site_key"], how="left")
        .sort("date")
        .join_asof(latest_before, on="date", by=["id", "site_key"], check_sortedness=False)
    )
    has_case = pl.col("by_case").is_not_null()
    days_early = (pl.when(has_case).then("case_date").otherwise("first_date") - day).dt.total_days()
    is_early = (days_early > days_before).fill_null(False)
    choices = [pl.col("by_case"), pl.when(pl.col("visits") == 1).then("last")]
    if choose_by_date:
        choices += pl.col("by_date"), pl.when(days_early > 0).then("first")
        choices.append(pl.when("is_one_month").then("last"))
    is_elsewhere = pl.col("sites").is_not_null() & pl.col("visits").is_null() & (site != "")
    return rows.with_columns(
        visit=pl.when(~is_early).then(pl.coalesce(choices)),
        is_early=is_early,
        is_elsewhere=is_elsewhere & ~has_case,
        is_undated=days_early.is_null() & pl.col("by_date").is_null() & ~has_case,
    )


def _unplaced(rows: pl.DataFrame, visits: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """For `doubtful` and each of `NEAR_MISSES`, the outcome of each visit that it concerns."""
    kind = "id", "site_key", "by_case", "visits", "is_early", "is_elsewhere", "outcome"
    rows = rows.filter(pl.col("visit").is_null(), _HAS_OUTCOME).select(kind).unique()
    has_case = pl.col("by_case").is_not_null()
    is_early, is_elsewhere = pl.col("is_early"), pl.col("is_elsewhere")
    pairs = rows.filter(~has_case).join(visits, on=_BARE_ID, suffix="_seen", coalesce=False)
    is_same_id = pl.col("id") == pl.col("id_seen")
    is_here = pl.col("visits").is_null() | (pl.col("site_key") == pl.col("site_key_seen"))
    early = pairs.filter(is_same_id, is_here, is_early).select("visit", "outcome")
    concerned = {
        "doubtful": pairs.filter(is_same_id, is_here, ~is_early, ~is_elsewhere),
        "other_site": pairs.filter(is_same_id, is_elsewhere),
        "before_visit": early.vstack(
            rows.filter(has_case).select(pl.col("by_case").alias("visit"), "outcome")
        ),
        "similar_id": pairs.filter(~is_same_id, pl.col("visits").is_null()),
    }
    for name, found in concerned.items():
        yield found.group_by("visit").agg(_combined_outcome().alias(name))


def _linkage(
    real: pl.DataFrame, visits: pl.DataFrame, rows: int, days_before: int, site_is_laboratory: bool
) -> Linkage:
    named = real.with_columns(id=pl.coalesce("id", "case"))
    is_found = pl.coalesce("visit", "by_case").is_not_null()
    results = (
        named.drop_nulls("id")
        .group_by("id")
        .agg(tests=pl.len(), is_found=is_found.any(), is_positive=_IS_POSITIVE.any())
    )
    unmatched = results.filter(~pl.col("is_found")).join(visits, on="id", how="anti")
    without_zeros = pl.col("id").str.strip_chars_start("0")
    others = unmatched.join(visits, on=without_zeros, how="anti")
    tests = real.filter(_HAS_OUTCOME)
    return Linkage(
        rows=rows,
        set_aside=rows - len(real),
        without_id=named["id"].null_count(),
        duplicate_ids=len(results.filter(pl.col("tests") > 1)),
        matched_ids=len(results) - len(unmatched),
        unmatched_ids=len(unmatched),
        unmatched_positive=len(unmatched.filter("is_positive")),
        unmatched_but_for_zeros=len(unmatched) - len(others),
        unmatched_but_for_spelling=len(others.join(visits, on=_BARE_ID, how="semi")),
        other_site=len(tests.filter("is_elsewhere")),
        other_site_positive=len(tests.filter("is_elsewhere", _IS_POSITIVE)),
        before_visit=len(tests.filter("is_early")),
        before_visit_positive=len(tests.filter("is_early", _IS_POSITIVE)),
        days_before=days_before,
        dates_not_compared=len(tests.filter("is_undated", pl.col("visit").is_not_null())),
        site_is_laboratory=site_is_laboratory,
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
