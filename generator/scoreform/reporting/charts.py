"""The plots of a monthly report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from markupsafe import Markup

from scoreform.accuracy.wording import percent
from scoreform.formats.plots import MOST_SERIES, Axis, Point, Series, bars, plot
from scoreform.reporting.counts import STEPS, VisitCounts
from scoreform.reporting.monthly import MonthlyReport

MOST_MONTHS = 36

Figure = Callable[[VisitCounts], float | None]


def plots(report: MonthlyReport) -> Iterator[tuple[str, Markup]]:
    """Each with its caption: lines, or bars for one month. An unknown count is not drawn."""
    months = [month for month in report.months if month.period][-MOST_MONTHS:]

    def steps(*names: str) -> dict[str, Figure]:
        return {STEPS[name]: partial(_count, name) for name in names}

    results = report.classifications[0].results
    by_result: dict[str, Figure] = {
        label: partial(_share, f"result.{name}", "screened") for name, label, _ in results if name
    }
    oftenest = sorted(report.questions, key=lambda name: -(report.total.missing[name] or 0))
    missing: dict[str, Figure] = {
        report.questions[name]: partial(_share, f"missing.{name}", f"asked.{name}")
        for name in oftenest
        if report.total.missing[name]
    }
    for caption, figures, share_of in (
        ("Screening and testing", steps("screened", "needs_test", "tested"), ""),
        ("Diagnosis and treatment", steps("positive", "treated"), ""),
        (report.classifications[0].title, by_result, "Share of those screened"),
        ("Missing answers", missing, "Share of those asked"),
    ):
        known = list(_series(figures, months))
        if known and len(months) == 1:
            values = {one.label: one.points[0].y for one in known}
            if share_of:
                yield f"{caption}, as a {share_of.lower()}", bars(caption, values, percent, 1)
            else:
                yield caption, bars(caption, values, "{:,.0f}".format, months[0].screened)
        elif series := known[:MOST_SERIES]:
            highest = max(point.y for one in series for point in one.points)
            # A low axis would mark halves of a person, or tenths of one per cent.
            ends = 0, max(highest, 0.05 if share_of else 5)
            y = Axis.around(share_of or "Visits", ends, percent=bool(share_of))
            x = Axis.of_names("Month of the visit", [month.period or "" for month in months])
            part = f" ({len(series)} of {len(known)})" if series != known else ""
            yield caption + part, plot(caption, x, y, series)


def _series(figures: Mapping[str, Figure], months: Sequence[VisitCounts]) -> Iterator[Series]:
    for label, figure in figures.items():
        points = [Point(x, y) for x, y in enumerate(map(figure, months)) if y is not None]
        if points:
            yield Series(label, points, dots=True)


def _count(name: str, counts: VisitCounts) -> int | None:
    return counts.by_name()[name]


def _share(part: str, whole: str, counts: VisitCounts) -> float | None:
    some, everyone = _count(part, counts), _count(whole, counts)
    return some / everyone if some is not None and everyone else None
