"""The people who still wait for a test or for treatment. Only this output holds IDs."""

from pathlib import Path

import polars as pl

from scoreform.accuracy.outcomes import RowStatus
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import Output
from scoreform.tables.table import Table
from scoreform.tables.writing import write_table

_TREATMENT, _RESULT, _REPEAT, _CHECK = _WAITS = "treatment", "test result", "repeat test", "check"


def waiting_list(rows: pl.DataFrame, data: Path) -> pl.DataFrame:
    """Of these visits, those that wait for treatment first. It holds no answer and no score."""
    if rows["tested"].has_nulls():
        cause = "Without laboratory results, nobody can tell who is still waiting."
        raise ScoreformError(Problem(cause, "Give the follow-up records with --lab.", data))
    if not rows["needs_test"].count():
        cause = "The score does not say which of its results need a test."
        raise ScoreformError(Problem(cause, "Name each of them with --needs-test."))
    if not rows["id"].count():
        cause = "It has no IDs to put on the list of people who are waiting."
        raise ScoreformError(Problem(cause, "Name their column with --id.", data))

    outcome, needs_test = pl.col("outcome"), pl.col("needs_test")
    waits_for, why = pl.lit(None, pl.Enum(_WAITS)), pl.lit(None, pl.String)
    for holds, what, note in reversed(
        [
            (pl.col("positive"), _TREATMENT, None),
            (
                pl.col("doubtful").is_not_null(),
                _CHECK,
                "This ID has a result that may be of another visit",
            ),
            (outcome == RowStatus.UNREADABLE.lit, _CHECK, "The lab result could not be read"),
            (outcome == RowStatus.INDETERMINATE.lit, _REPEAT, None),
            (needs_test & ~pl.col("tested"), _RESULT, None),
            (needs_test.is_null() & ~pl.col("tested"), _CHECK, "The screening result is not known"),
        ]
    ):
        waits_for = pl.when(holds).then(pl.lit(what, pl.Enum(_WAITS))).otherwise(waits_for)
        why = pl.when(holds).then(pl.lit(note, pl.String)).otherwise(why)
    still_followed = rows.filter(pl.col("stopped").is_null(), ~pl.col("treated").fill_null(False))
    listed = still_followed.select(
        "site", client_id="written_id", visit_date="date", waits_for=waits_for, note=why
    )
    return listed.drop_nulls("waits_for").sort("site", "waits_for", "visit_date", "client_id")


def write_waiting_list(people: pl.DataFrame, output: Output) -> None:
    table = Table(output.path, people.lazy(), tuple(people.columns))
    with output.open() as file:
        write_table(table.frame, table.header, table, output.path.suffix.lower(), file, "waiting")
