"""What a reader must know before passing the counts on."""

from collections.abc import Iterator
from datetime import date

import polars as pl

from scoreform.accuracy.linking import Linkage
from scoreform.accuracy.outcomes import RowStatus
from scoreform.accuracy.wording import counted
from scoreform.reporting.visits import EVER_POSITIVE, HAS_DIED, VisitTable
from scoreform.tables.exports import NO_DEFINITION
from scoreform.tables.outputs import PROBLEM


def cautions(visits: VisitTable, shown: pl.DataFrame, has_laboratory: bool) -> tuple[str, ...]:
    """`shown` are the visits of the months that were asked for."""
    of_outcomes = _of_outcomes(shown, bool(visits.linkage)) if has_laboratory else ()
    of_lab = _of_lab(visits.linkage, visits.edited_outcomes, shown) if visits.linkage else ()
    return (*visits.notes, *of_outcomes, *of_lab, *_of_records(visits.rows, shown))


def _of_outcomes(rows: pl.DataFrame, has_lab: bool) -> Iterator[str]:
    if rows["tested"].has_nulls() and has_lab:
        yield (
            "The lab file has no result for any of these visits, so the numbers tested and "
            "positive are not known."
        )
    elif rows["tested"].has_nulls():
        yield (
            "No laboratory result was given, so the numbers tested and positive are not known. "
            "Give the follow-up records or a lab file with --lab."
        )
    elif rows["treated"].has_nulls():
        yield "No visit has a yes or no for treatment, so the number treated is not known."
    if died := len(rows.filter("positive", ~pl.col("treated").fill_null(False), HAS_DIED)):
        yield (
            f"Of those who are positive with no treatment, {died:,} died. They are in that count, "
            "but not on the waiting list."
        )
    if both := len(rows.filter(outcome=RowStatus.CONFLICTING.lit)):
        yield (
            f"{counted(both, 'person has', 'people have')} both a positive and a negative result. "
            "Each counts as positive."
        )
    if unread := len(rows.filter(~pl.col("tested"), outcome=RowStatus.UNREADABLE.lit)):
        yield (
            f"The result of {counted(unread, 'person', 'people')} could not be read, and may be "
            "positive. They do not count as tested."
        )


def _of_lab(lab: Linkage, edited: int, rows: pl.DataFrame) -> Iterator[str]:
    yield from lab.cautions()
    if lab.unmatched_ids:
        zeros = lab.unmatched_but_for_zeros
        yield (
            f"{counted(lab.unmatched_ids, 'ID')} in the lab file ({lab.unmatched_positive:,} "
            "positive) could not be found among those screened, and could not be counted."
            + f" {zeros:,} would match but for leading zeros."
            * bool(zeros)
        )
    if lab.without_id:
        yield f"{counted(lab.without_id, 'row')} of the lab file had no ID. They are in no count."
    doubtful = rows.drop_nulls("doubtful").unique("id")
    if len(doubtful):
        positive = doubtful["doubtful"].is_in(EVER_POSITIVE).sum()
        yield (
            f"The results of {counted(len(doubtful), 'ID')}, {positive:,} of them positive, fit "
            "no one visit. They are in no count. Add 'site' and 'follow_up_date' to the lab file."
        )
    if nameless := len(rows.filter(pl.col("id").is_null(), pl.col("case").is_null())):
        yield f"{counted(nameless, 'visit has', 'visits have')} no ID to find a result by."
    if edited:
        yield (
            f"A follow-up record of {counted(edited, 'person', 'people')} was edited on the "
            "server. The corrected record counts."
        )


def _of_records(everyone: pl.DataFrame, rows: pl.DataFrame) -> Iterator[str]:
    if rewritten := int(rows["is_rewritten"].sum()):
        yield (
            f"{counted(rewritten, 'record was', 'records were')} edited on the server, so what the "
            "worker was told is not known. Each counts as screened, with no result. "
            "'scoreform download' gets the first versions."
        )
    if unchecked := int(rows[PROBLEM].str.contains(NO_DEFINITION, literal=True).sum()):
        yield (
            f"The definition of {counted(unchecked, 'record')} was not found. The stored results "
            "are counted, but not the missing answers. Give the build folder with --builds."
        )
    if moved := rows["case_site"].count():
        yield (
            f"The site of {counted(moved, 'case')} was corrected on the server. Each counts at the "
            "new site, but stays on the old site's phones until it is closed there."
        )
    if not rows["site"].count():
        yield "No visit has a site. If a column holds it, name that in a mapping file as 'site'."
    if undated := everyone["date"].null_count():
        yield f"{counted(undated, 'visit has', 'visits have')} no readable date, and so no month."
    if ahead := len(rows.filter(pl.col("date") > date.today())):
        yield f"{counted(ahead, 'visit is', 'visits are')} dated after today."
    same = rows.drop_nulls(["id", "date"]).select("id", "site", "date")
    if twice := len(same) - same.n_unique():
        yield (
            f"{counted(twice, 'record has', 'records have')} the same ID, site and date as "
            "another. Each counts as a visit. Reject or remove any that was entered twice."
        )
