"""One row for each visit: where and when it was, its results, and what followed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from scoreform.accuracy.linking import NEAR_MISSES, Linkage, join_lab, keys_of, read_dates
from scoreform.accuracy.outcomes import (
    STATUSES,
    RowStatus,
    outcome_in,
    refuse_unreadable,
    set_aside,
)
from scoreform.definition.loading import Definition
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.follow_up import CASE_ID, STOP_REASON, STOP_REASONS
from scoreform.releasing.assumptions import cautions_about
from scoreform.reporting.screening import Screening, read_screening
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables import cells
from scoreform.tables.columns import Register
from scoreform.tables.records import is_edited

EVER_POSITIVE = [RowStatus.POSITIVE.value, RowStatus.CONFLICTING.value]
"""A negative result, earlier or later, does not erase a positive one."""
_TESTED = [*EVER_POSITIVE, RowStatus.NEGATIVE.value, RowStatus.INDETERMINATE.value]
_UNPLACED = "doubtful", *NEAR_MISSES
_STOP_REASONS = pl.Enum(STOP_REASONS[::-1])
"""Of several reasons the greatest counts, so a death is the last and a double entry the first."""
HAS_DIED = pl.col("stopped").eq_missing("died")
_LONGEST_SITE = 120


@dataclass(frozen=True)
class VisitTable:
    rows: pl.DataFrame
    """The real records. To `Screening.rows` they add `written_id`, `site`, `date`, `period`,
    `outcome`, `doubtful`, the `NEAR_MISSES`, `stopped`, `tested`, `positive` and `treated`.
    Null is not known. `case_site` is the site whose phones have the case, if that is another."""
    screening: Screening
    left_out: pl.DataFrame
    """The `aside` and the `period` of the other rows."""
    linkage: Linkage | None
    edited_outcomes: int
    """The lab file's records that were edited on a server."""
    notes: tuple[str, ...]
    """What the files hold that was not read."""


def read_visits(
    definition: Definition,
    register: Register,
    *,
    lab: Register | None,
    outcome: str,
    id_column: str,
    days_before: int,
    needs_test: Collection[str],
    builds: Path,
) -> VisitTable:
    def text(column: str) -> pl.Expr:
        return register.text(column) if register.has(column) else pl.lit(None, pl.String)

    if not register.has(VISIT_DATE):
        cause = f"There is no column '{VISIT_DATE}', and the counts are by the month of the visit."
        fix = f"Say in a mapping file which column holds it, as in '{VISIT_DATE}: Date seen'."
        raise ScoreformError(Problem(cause, fix, register.table.path))
    # Only the usual column may be absent. Another name was typed, and could be misspelt.
    has_own = register.has(outcome) or (not lab and outcome != fields.LAB_RESULT)
    own = _what_followed(register, outcome if has_own else None)
    keep = keys_of(register, id_column, is_required=bool(lab)) | {
        "written_id": text(id_column),
        "site": text(fields.SITE),
        "case_site": _case_site(definition, register),
        "date": register.text(VISIT_DATE),
        "aside": set_aside(register),
        "own__outcome": outcome_in(register, outcome) if has_own else RowStatus.NO_OUTCOME.lit,
        **{f"own__{name}": column for name, column in own.items()},
    }
    screening = read_screening(definition, register, keep, needs_test, builds)
    # A row with no date and no result, such as a footnote, has no place in any count.
    is_no_visit = pl.col("date").is_null() & screening.is_unscored & ~pl.col("is_rewritten")
    rows = read_dates(screening.rows, register, VISIT_DATE).with_columns(
        period=pl.col("date").dt.month_start(),
        aside=pl.coalesce("aside", pl.when(is_no_visit).then(RowStatus.UNREADABLE.lit)),
    )

    linkage = None
    if lab:
        theirs = _what_followed(lab, outcome) | {"is_edited": is_edited(lab)}
        rows, linkage = join_lab(
            rows,
            lab,
            definition.program,
            outcome=outcome,
            id_column=id_column,
            days_before=days_before,
            choose_by_date=True,
            more=theirs,
        )
    else:
        same = {name: f"own__{name}" for name in (*own, "outcome")}
        unplaced = dict.fromkeys(_UNPLACED, pl.lit(None, STATUSES))
        rows = rows.with_columns(**same, **unplaced, is_edited=False)
    real = rows.filter(pl.col("aside").is_null())
    for source, column in (register, "own__outcome"), (lab or register, "outcome"):
        refuse_unreadable(_outcome_counts(real[column]), source, outcome)
    return VisitTable(
        rows=_with_sites(_with_steps(real, own)),
        screening=screening,
        left_out=rows.filter(pl.col("aside").is_not_null()).select("aside", "period"),
        linkage=linkage,
        edited_outcomes=int(real["is_edited"].sum()),
        notes=(*cautions_about(definition), *register.notes, *(lab.notes if lab else ())),
    )


def _case_site(definition: Definition, register: Register) -> pl.Expr:
    """Central makes a case from a record as it was first sent. An edit does not move it."""
    follow_up = definition.program.follow_up
    is_by_site = follow_up and follow_up.seen_by == "site"
    if not (is_by_site and register.has(fields.SITE) and register.has(CASE_ID)):
        return pl.lit(None, pl.String)
    first, latest = (each.text(fields.SITE) for each in (register.first_sent, register))
    has_case = ~cells.is_blank(register.first_sent.text(CASE_ID))
    return pl.when(has_case & (site_key(first) != site_key(latest))).then(first)


def _what_followed(register: Register, outcome: str | None) -> dict[str, pl.Expr]:
    """Of several records for one visit, the greatest value counts, so a yes is never erased."""
    treated, stopped = pl.lit(None, pl.Boolean), pl.lit(None, _STOP_REASONS)
    if register.has(fields.TREATMENT_STARTED):
        treated, unreadable = register.yes_no(fields.TREATMENT_STARTED)
        is_real = set_aside(register).is_null()
        if rows := register.collect(register.frame.select((unreadable & is_real).sum())).item():
            cause = f"{rows:,} of its cells are neither yes, no nor blank."
            fix = "Say what they mean in a mapping file, as in 'codes: {started: yes}'."
            place = f"column {fields.TREATMENT_STARTED}"
            raise ScoreformError(Problem(cause, fix, register.table.path, place=place))
    if register.has(STOP_REASON):
        reasons = {reason: reason for reason in STOP_REASONS}
        stopped = cells.one_of(register.text(STOP_REASON), reasons, _STOP_REASONS).value
    is_filled = ~cells.is_blank(register.text(outcome)) if outcome else pl.lit(False)
    return {"treated": treated, "stopped": stopped, "has_outcome": is_filled}


def _outcome_counts(outcomes: pl.Series) -> Mapping[RowStatus, int]:
    return {RowStatus(name): count for name, count in outcomes.value_counts().rows()}


def _with_steps(rows: pl.DataFrame, followed: Collection[str]) -> pl.DataFrame:
    """The register's own columns and the lab file count alike. What neither says is unknown."""
    either = pl.col("own__outcome"), pl.col("outcome")
    rows = rows.with_columns(pl.max_horizontal(name, f"own__{name}") for name in followed)
    is_known = pl.col("has_outcome").any() | pl.coalesce(_UNPLACED).is_not_null().any()
    return rows.with_columns(
        tested=pl.when(is_known).then(pl.any_horizontal(o.is_in(_TESTED) for o in either)),
        positive=pl.when(is_known).then(pl.any_horizontal(o.is_in(EVER_POSITIVE) for o in either)),
        treated=pl.when(pl.col("treated").count() > 0).then(pl.col("treated").fill_null(False)),
        outcome=pl.when(either[1] == RowStatus.NO_OUTCOME.lit).then(either[0]).otherwise(either[1]),
    )


def site_key(name: pl.Expr) -> pl.Expr:
    """Letter case and spaces do not tell sites apart."""
    return _tidy_site(name).str.to_lowercase()


def _tidy_site(name: pl.Expr) -> pl.Expr:
    spaced = name.str.replace_all(r"[\s\p{Cc}\x{fffe}\x{ffff}]+", " ")
    return spaced.str.strip_chars().str.head(_LONGEST_SITE)


def _with_sites(rows: pl.DataFrame) -> pl.DataFrame:
    """Each site under its commonest spelling."""
    site = pl.col("site")
    is_the_id = (pl.col("site_key") == pl.col("id")).fill_null(False).all()
    spellings = rows.group_by("site").agg(pl.len(), is_the_id=is_the_id)
    commonest = _tidy_site(site).sort_by("len", "site", descending=[True, False]).first()
    # An ID that was typed into the box for the site must not reach the report.
    is_named = ~cells.is_blank(_tidy_site(site)) & ~pl.col("is_the_id").all().over(site_key(site))
    names = spellings.select("site", name=pl.when(is_named).then(commonest.over(site_key(site))))
    return rows.with_columns(
        site.replace_strict(names["site"], names["name"], return_dtype=pl.String)
    )
