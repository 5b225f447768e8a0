"""A monthly report for programs: one JSON document, and the sheets of a workbook."""

from collections.abc import Sequence
from typing import Any

from scoreform.formats.xlsx import Table
from scoreform.reporting.counts import NO_MONTH, NO_SITE, STEPS, VisitCounts
from scoreform.reporting.monthly import MonthlyReport

_KEY = (
    "Every number counts visits, in the month of the visit. An empty cell is not known, and is "
    "not 0. 'not_tested' are among 'needs_test', and 'not_treated' among 'positive'. "
    "'missing' are among 'asked'. 'unscored' have no result."
)


def document(report: MonthlyReport) -> dict[str, Any]:
    return {
        "score": report.about.id,
        "rows": report.rows,
        "total": report.total,
        "stopped": report.stopped,
        "left_out": report.left_out,
        "problems": report.problems,
        "lab": report.linkage,
        "cautions": report.cautions,
        "waiting": report.waiting,
        "files": report.files,
    }


def sheets(report: MonthlyReport) -> dict[str, Table]:
    by_result = (
        [each.title, name, label, *(getattr(counts, step) for step in STEPS)]
        for each in report.classifications
        for name, label, counts in each.results
    )
    return {
        "By site and month": _counts(report.rows, "site", "period"),
        "By month": _counts(report.months, "period"),
        "By site": _counts(report.sites, "site"),
        "Total": _counts([report.total]),
        "By result": [["classification", "result", "label", *STEPS], *by_result],
        "Notes": [
            ["kind", "note", "rows"],
            ["score", f"{report.about.title} ({report.about.id}, version {report.about.version})"],
            ["key", _KEY],
            *(["caution", caution] for caution in report.cautions),
            *(["left out", why, rows] for why, rows in report.left_out.items()),
            *(["follow-up ended", why, rows] for why, rows in report.stopped.items()),
            *(["problem", cause, rows] for cause, rows in report.problems.items()),
        ],
    }


def _counts(rows: Sequence[VisitCounts], *keys: str) -> Table:
    unknown = {"site": NO_SITE, "period": NO_MONTH}
    cells = (
        [*(getattr(row, key) or unknown[key] for key in keys), *row.by_name().values()]
        for row in rows
    )
    return [[*keys, *rows[0].by_name()], *cells]
