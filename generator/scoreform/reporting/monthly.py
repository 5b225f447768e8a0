"""The monthly report of a register or an export."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Self

import polars as pl

from scoreform.accuracy.linking import Linkage
from scoreform.program.about import About
from scoreform.reporting.cautions import cautions
from scoreform.reporting.counts import Classification, Tally, VisitCounts
from scoreform.reporting.visits import VisitTable
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables.outputs import PROBLEM
from scoreform.tables.scoring import BETWEEN_PROBLEMS, refuse_unscored
from scoreform.tables.writing import MAX_XLSX_CELLS


@dataclass(frozen=True)
class Months:
    """Both ends are included. None is no limit."""

    first: date | None = None
    last: date | None = None

    @classmethod
    def parse(cls, first: str | None, last: str | None) -> Self:
        for text in filter(None, (first, last)):
            if not re.fullmatch(r"[12][0-9]{3}-(0[1-9]|1[0-2])", text):
                raise ScoreformError(Problem(f"'{text}' is not a month.", "Write it as 2027-01."))
        return cls(*(date.fromisoformat(f"{text}-01") if text else None for text in (first, last)))

    def of(self, rows: pl.DataFrame) -> pl.DataFrame:
        if not (self.first or self.last):
            return rows
        return rows.filter(
            pl.col("period").is_between(self.first or date.min, self.last or date.max)
        )


@dataclass(frozen=True)
class MonthlyReport:
    about: About
    data: Path
    lab: Path | None
    has_laboratory: bool
    rows: tuple[VisitCounts, ...]
    """One for each site and month that has a visit."""
    sites: tuple[VisitCounts, ...]
    months: tuple[VisitCounts, ...]
    total: VisitCounts
    classifications: tuple[Classification, ...]
    questions: Mapping[str, str]
    """The label of each optional question."""
    stopped: Mapping[str, int]
    """Why follow-up ended, for the people who dropped out."""
    left_out: Mapping[str, int]
    """The rows that are no real visits, by their `Aside` or as `unreadable`."""
    problems: Mapping[str, int]
    """As `batch` gives them. None quotes a cell."""
    linkage: Linkage | None
    cautions: tuple[str, ...]
    files: Sequence[Path] = ()
    waiting: int | None = None
    """How many are on the list of people still waiting, if it was asked for."""


def monthly_report(
    visits: VisitTable, months: Months, data: Path, lab: Path | None
) -> MonthlyReport:
    rows, program = months.of(visits.rows), visits.screening.programs[0]
    left_out = _commonest(months.of(visits.left_out)["aside"])
    problems = _commonest(rows[PROBLEM].drop_nulls().str.split(BETWEEN_PROBLEMS).explode())
    if rows.is_empty():
        cause = f"It has no real visit{' in those months' * (not visits.rows.is_empty())}."
        fix = "Check the file. Practice, rejected and unreadable rows do not count."
        raise ScoreformError(Problem(cause, fix, data))
    if rows["date"].null_count() == len(rows):
        cause, fix = "No visit has a date that can be read.", "Write the dates as 2027-01-31."
        raise ScoreformError(Problem(cause, fix, data, place="column visit_date"))

    tally = Tally(rows, visits.screening)
    (total,) = tally.by()
    if rows.n_unique(["site", "period"]) * len(total.by_name()) > MAX_XLSX_CELLS:
        cause = f"Its sites and months would make over {MAX_XLSX_CELLS:,} counts."
        fix = "Check that the column 'site' holds sites, or choose months with --from and --to."
        raise ScoreformError(Problem(cause, fix, data))
    if 2 * (total.unscored - int(rows["is_rewritten"].sum())) > total.screened and problems:
        refuse_unscored(next(iter(problems)), data)
    dropped_out = ~pl.col("tested") | (pl.col("positive") & ~pl.col("treated"))
    has_laboratory = program.has_laboratory or total.tested is not None
    return MonthlyReport(
        about=program.about,
        data=data,
        lab=lab,
        has_laboratory=has_laboratory,
        rows=tally.by("site", "period"),
        sites=tally.by("site"),
        months=tally.by("period"),
        total=total,
        classifications=tuple(tally.by_result()),
        questions=visits.screening.optional,
        stopped=_commonest(rows.select(pl.col("stopped").filter(dropped_out))["stopped"]),
        left_out=left_out,
        problems=problems,
        linkage=visits.linkage,
        cautions=cautions(visits, rows, has_laboratory),
    )


def _commonest(values: pl.Series) -> dict[str, int]:
    counts = values.drop_nulls().value_counts().rows()
    return dict(sorted(counts, key=lambda pair: (-pair[1], pair[0])))
