"""The report that goes with a derived definition."""

from collections.abc import Sequence

from markupsafe import Markup

from scoreform.accuracy import roc
from scoreform.accuracy.calibration import calibration
from scoreform.accuracy.counts import Counts
from scoreform.definition.document import to_yaml
from scoreform.derive.derivation import Derivation
from scoreform.derive.models import Records
from scoreform.derive.study import plain, significant
from scoreform.formats.html import render
from scoreform.formats.plots import Axis, Point, Series, plot

_HEADINGS = {
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "mcc": "MCC",
    "log_loss": "Training log loss",
    "p_value": "p",
    "non_linearity_p_value": "Non-linearity p",
    "random_effect_sd": "Random effect SD",
    "low": "95% from",
    "high": "to",
}
_DIAGONAL = Series("", [Point(0, 0), Point(1, 1)], guide=True)
_MOST_POINTS_DRAWN = 300


def page(found: Derivation) -> str:
    importance: Records = [
        {"predictor": column} | {one.model: one.importance[column] for one in found.comparison}
        for first in found.comparison[:1]
        for column in sorted(first.importance, key=lambda name: -_mean_importance(found, name))
    ]
    tables = {**found.tables, "comparison": comparison_table(found), "importance": importance}
    has_outcome = "tests" not in tables
    risks = found.held_out_risks
    return render(
        "derive/report.html",
        found=found,
        score=found.definition.score,
        tables={name: shown(table) for name, table in tables.items() if table},
        has_outcome=has_outcome,
        roc=risks and _roc(risks),
        calibration=risks and has_outcome and _calibration(risks),
        by_items=risks and _by_items(found.tables.get("by_items", ())),
        mapping=found.renamed and to_yaml({"format": "1", "columns": found.renamed}),
    )


def comparison_table(found: Derivation, only: Sequence[str] = ()) -> Records:
    return [
        {"model": one.model} | {name: one.measures[name] for name in only or one.measures}
        for one in found.comparison
    ]


def shown(table: Records) -> list[list[str]]:
    """The header, then the rows, as text."""
    header = [_HEADINGS.get(key, key[:1].upper() + key[1:].replace("_", " ")) for key in table[0]]
    return [header, *([_cell(*pair) for pair in row.items()] for row in table)]


def _cell(key: str, value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, int):
        return f"{value:,}"
    if key in ("points", "coefficient"):
        return plain(significant(value, 4))
    return "<0.001" if key.endswith("p_value") and value < 0.001 else f"{value:z.3f}"


def _mean_importance(found: Derivation, column: str) -> float:
    return sum(one.importance[column] for one in found.comparison) / len(found.comparison)


def _roc(risks: Counts) -> Markup:
    curve = roc.curves(risks)
    points = list(map(Point, curve.false_positive_rate, curve.sensitivity))
    drawn = [Point(0, 0), *points[:: 1 + len(points) // _MOST_POINTS_DRAWN], Point(1, 1)]
    axes = Axis("1 − specificity", percent=True), Axis("Sensitivity", percent=True)
    return plot("ROC curve", *axes, [_DIAGONAL, Series("", drawn)])


def _calibration(risks: Counts) -> Markup:
    found = calibration(risks)
    points = [
        Point(group.predicted, group.observed.value, group.observed[1:])
        for group in (found.groups if found else ())
        if group.observed
    ]
    axes = Axis("Predicted risk", percent=True), Axis("Observed risk", percent=True)
    return plot("Calibration", *axes, [_DIAGONAL, Series("", points, line=False, dots=True)])


def _by_items(table: Records) -> Markup | None:
    points = [Point(float(row["items"] or 0), float(row["auroc"] or 0)) for row in table]
    if len(points) < 2:
        return None
    items = Axis("Items", 0, max(len(points), points[-1].x, 4) + 1)
    axes = items, Axis.around("AUROC", [0.5, *(point.y for point in points)])
    return plot("AUROC by the number of items", *axes, [Series("", points, dots=True)])
