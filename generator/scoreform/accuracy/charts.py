"""The plots of a review."""

from collections.abc import Sequence

from markupsafe import Markup

from scoreform.accuracy.assessment import CutoffReview
from scoreform.accuracy.calibration import Calibration
from scoreform.accuracy.counts import Floats
from scoreform.accuracy.findings import Cutoff
from scoreform.accuracy.roc import Curves
from scoreform.formats.plots import Axis, Point, Series, plot

_MOST_POINTS = 300
_SENSITIVITY = Axis("Sensitivity", percent=True)
_DIAGONAL = Point(0, 0), Point(1, 1)
_IN_FORCE = "The score as it stands"


def trade_off(rows: Sequence[Cutoff], review: CutoffReview) -> Markup:
    """A plot of the cases that are found against the tests that are done."""
    known = [
        (1000 * row.tested.value, row.missed.times(1000), row.from_ or 0)
        for row in rows
        if row.tested and row.missed
    ]
    points, labelled_at = [], -1000.0
    for tested, missed, cutoff in reversed(known):
        has_room = tested - labelled_at > 60 and len(review.scale.text(cutoff)) < 8
        labelled_at = tested if has_room else labelled_at
        note = review.scale.text(cutoff) if has_room else ""
        points.append(Point(tested, missed.value, (missed.low, missed.high), note))
    missed_axis = Axis.around("Missed per 1,000", [0, *(missed.high for _, missed, _ in known)])
    series = Series("Each cut-off, with its 95% interval", points, dots=True)
    terms = review.scale.terms
    tested_axis = Axis(f"{terms.heading}, per 1,000", 0, 1000)
    return plot(f"Missed against {terms.word}", tested_axis, missed_axis, [series])


def _line(label: str, x: Floats, y: Floats, *start: Point) -> Series:
    every = len(x) // _MOST_POINTS + 1
    places = [*range(0, len(x) - 1, every), len(x) - 1]
    return Series(label, [*start, *(Point(float(x[n]), float(y[n])) for n in places)])


def roc(*curves: tuple[str, Curves]) -> Markup:
    series = [_line(name, c.false_positive_rate, c.sensitivity, Point(0, 0)) for name, c in curves]
    series.append(Series("Chance", _DIAGONAL, guide=True))
    return plot("ROC curve", Axis("1 − specificity", percent=True), _SENSITIVITY, series)


def precision_recall(curves: Curves) -> Markup:
    prevalence = float(curves.precision[-1])
    series = [
        _line("This score", curves.sensitivity, curves.precision),
        Series("Chance", [Point(0, prevalence), Point(1, prevalence)], guide=True),
    ]
    precision = Axis("Positive predictive value", percent=True)
    return plot("Precision-recall curve", _SENSITIVITY, precision, series)


def calibration(fit: Calibration) -> Markup:
    seen = [(group.predicted, group.observed) for group in fit.groups if group.observed]
    points = [Point(x, risk.value, (risk.low, risk.high)) for x, risk in seen]
    ends = [0, *(max(x, risk.high) for x, risk in seen)]
    x, y = (Axis.around(label, ends, percent=True) for label in ("Predicted risk", "Observed risk"))
    series = [
        Series("Groups of people, with 95% intervals", points, line=False, dots=True),
        Series("Perfect agreement", _DIAGONAL, guide=True),
    ]
    return plot("Calibration", x, y, series)


def decision_curve(review: CutoffReview) -> Markup:
    rows, word = review.overall.net_benefit, review.scale.terms.word
    labels = {
        "in_force": _IN_FORCE,
        "by_probability": "Its probability, with the threshold as cut-off",
        "other": review.other.title if review.other else "",
        "everyone": f"Everyone is {word}",
    }
    series = [
        Series(label, [Point(r["risk"], 1000 * r[way]) for r in rows], guide=way == "everyone")
        for way, label in labels.items()
        if way in rows[0]
    ]
    best = max(1, *(point.y for one in series for point in one.points))
    x = Axis("Risk threshold", 0, rows[-1]["risk"], percent=True)
    series.append(Series(f"Nobody is {word}", [Point(0, 0), Point(x.high, 0)], guide=True))
    return plot(
        "Decision curve", x, Axis.around("Net benefit per 1,000", [-best / 9, best]), series
    )
