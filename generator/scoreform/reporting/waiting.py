"""The people who still wait for a test or for treatment. Only this output holds IDs."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from scoreform.accuracy.outcomes import RowStatus
from scoreform.reporting.visits import EVER_POSITIVE, HAS_DIED
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import Output
from scoreform.tables.table import Table
from scoreform.tables.writing import write_table

_TREATMENT, _RESULT, _REPEAT, _CHECK = _WAITS = "treatment", "test result", "repeat test", "check"
_NEAR_MISSES = {
    "other_site": "A result with this ID names another site",
    "before_visit": "A result with this ID is dated before the visit",
    "similar_id": "The lab file has a result for an ID that is written almost the same",
}


def waiting_list(rows: pl.DataFrame, data: Path, has_lab: bool) -> pl.DataFrame:
    """Of these visits, those that wait for treatment first. It holds no answer and no score."""
    if rows["tested"].has_nulls() and not has_lab:
        cause = "Without laboratory results, nobody can tell who is still waiting."
        raise ScoreformError(Problem(cause, "Give the follow-up records with --lab.", data))
    if not rows["needs_test"].count():
        cause = "The score does not say which of its results need a test."
        raise ScoreformError(Problem(cause, "Name each of them with --needs-test."))
    if not rows["id"].count():
        cause = "It has no IDs to put on the list of people who are waiting."
        raise ScoreformError(Problem(cause, "Name their column with --id.", data))

    waits_for, why = pl.lit(None, pl.Enum(_WAITS)), pl.lit(None, pl.String)
    for holds, what, note in reversed(list(_rules(has_lab))):
        waits_for = pl.when(holds).then(pl.lit(what, pl.Enum(_WAITS))).otherwise(waits_for)
        why = pl.when(holds).then(pl.lit(note, pl.String)).otherwise(why)
    reason = pl.col("stopped").cast(pl.String).replace("duplicate", "entered twice")
    treated = pl.col("treated").fill_null(False)
    is_treated_elsewhere = treated.any().over("id", "site") & pl.col("id").is_not_null()
    notes = pl.concat_str(
        why,
        "A follow-up record closed the case: " + reason.str.replace("_", " "),
        pl.when(is_treated_elsewhere).then(pl.lit("Another visit with this ID has a treatment")),
        "The site was corrected. The case went to the phones of " + pl.col("case_site"),
        separator=". ",
        ignore_nulls=True,
    )
    listed = (
        rows.with_columns(waits_for=waits_for, note=notes.replace("", None))
        .filter(~HAS_DIED, ~treated)
        .select(
            "site",
            pl.col("written_id").alias("client_id"),
            pl.col("date").alias("visit_date"),
            "waits_for",
            "note",
        )
    )
    return listed.drop_nulls("waits_for").sort("site", "waits_for", "visit_date", "client_id")


def _rules(has_lab: bool) -> Iterator[tuple[pl.Expr, str | None, str | None]]:
    """When a visit waits, for what, and why. The first rule that holds decides."""
    outcome, needs_test = pl.col("outcome"), pl.col("needs_test")
    untested = ~pl.col("tested").fill_null(False)
    unplaced = {"doubtful": "This ID has a result that may be of another visit", **_NEAR_MISSES}
    # A case may have been closed before its result came, so closing never hides a positive.
    yield pl.col("positive"), _TREATMENT, None
    for name, note in unplaced.items():
        yield pl.col(name).is_in([*EVER_POSITIVE, RowStatus.UNREADABLE.value]), _CHECK, note
    yield outcome == RowStatus.UNREADABLE.lit, _CHECK, "The lab result could not be read"
    yield pl.col("stopped").is_not_null(), None, None
    yield pl.col("doubtful").is_not_null(), _CHECK, unplaced["doubtful"]
    yield outcome == RowStatus.INDETERMINATE.lit, _REPEAT, None
    for name, note in _NEAR_MISSES.items():
        yield needs_test & untested & pl.col(name).is_not_null(), _CHECK, note
    if has_lab:
        is_nameless = pl.col("id").is_null() & pl.col("case").is_null()
        yield needs_test & untested & is_nameless, _CHECK, "There is no ID to find a result by"
    yield needs_test & untested, _RESULT, None
    yield needs_test.is_null() & untested, _CHECK, "The screening result is not known"


def write_waiting_list(people: pl.DataFrame, output: Output) -> None:
    table = Table(output.path, people.lazy(), tuple(people.columns))
    with output.open() as file:
        write_table(table.frame, table.header, table, output.path.suffix.lower(), file, "waiting")
