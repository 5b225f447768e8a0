"""A review for programs: one JSON document, and the sheets of a workbook."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

from scoreform.accuracy.assessment import CutoffReview
from scoreform.accuracy.findings import Findings
from scoreform.accuracy.intervals import Estimate
from scoreform.formats.xlsx import Table

_PLACES = 6
_KEY = (
    "Shares run from 0 to 1; low and high end a 95% interval. An empty cell is not known, or "
    "infinite. 'people' are all whom the score applies to, and 'n' those whose outcome is used. "
    "'tested' are those who reach the cut-off, whatever the action, and the undecided. "
    "The report says how each figure is worked out."
)


def document(review: CutoffReview) -> dict[str, Any]:
    """Each estimate `x` is a number, with its interval in `x_ci`."""
    return {
        "score": review.scale.about.id,
        "classification": review.scale.classification,
        "scale": review.scale.kind,
        "tested_from": review.scale.tested_from,
        "word": review.scale.terms.word,
        "use_for": review.scale.about.use_for,
        "not_for": review.scale.about.not_for,
        "cutoff_in_force": review.cutoff_in_force,
        "stated_prevalence": review.stated_prevalence,
        "is_drawn": review.is_drawn,
        "compared_with": review.other and review.other.about.id,
        "cautions": review.cautions,
        "cutoff_cautions": review.scale.general_cautions,
        **_plain(review.overall),
        "goals": _plain(review.goals),
        "intake": _plain(review.intake),
        "subgroups": [
            {"column": group.column, "name": group.name, **_plain(group.findings)}
            for group in review.subgroups
        ],
    }


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if isfinite(value) else None
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, type) or not is_dataclass(value):
        return value
    plain = {}
    for field in fields(value):
        name, part = field.name.removesuffix("_"), getattr(value, field.name)
        if field.type in (Estimate, Estimate | None):
            plain[name], plain[f"{name}_ci"] = (
                part and _plain(part.value),
                part and _plain(part[1:]),
            )
        elif field.repr:
            plain[name] = _plain(part)
    return plain


def sheets(review: CutoffReview) -> dict[str, Table]:
    groups = [("Everyone", review.overall)]
    groups += ((f"{group.column}: {group.name}", group.findings) for group in review.subgroups)
    tables: dict[str, list[Mapping[str, Any]]] = {}
    for name, findings in groups:
        for title, rows in _tables_of(findings):
            tables.setdefault(title, []).extend({"group": name, **row} for row in _plain(rows))
    tables["Goals"] = _plain(review.goals)
    tables["Rows"] = _plain(review.intake.fates)
    tables["Lab file"] = [_plain(review.intake.lab)] if review.intake.lab else []
    about: Table = [
        ["Cut-off review", review.scale.title],
        ["For", review.scale.about.use_for],
        ["Not for", review.scale.about.not_for or "not stated"],
        ["People who reach a cut-off are", review.scale.terms.word],
        ["Register", review.data.name],
        ["Cut-offs are on the", review.scale.kind],
        ["Stated prevalence", review.stated_prevalence or "none"],
        ["Weighted", "yes" if review.is_weighted else "no"],
        *(["Caution", caution] for caution in (*review.cautions, *review.scale.general_cautions)),
        ["Key", _KEY],
    ]
    return {"About": about} | {title: _table(rows) for title, rows in tables.items() if rows}


def _tables_of(findings: Findings) -> Iterator[tuple[str, tuple[object, ...]]]:
    yield "Summary", (findings,)
    yield "Cut-offs", findings.cutoffs
    yield "Results as cut-offs", findings.result_cutoffs
    yield "Risk by score", findings.risk_by_value
    yield "Risk by result", findings.risk_by_result
    yield "Calibration", findings.calibration.groups if findings.calibration else ()
    yield "Net benefit", findings.net_benefit


def _table(rows: Iterable[Mapping[str, Any]]) -> Table:
    flat = [dict(_cells(row)) for row in rows]
    filled = {name for row in flat for name, cell in row.items() if cell is not None}
    header = [name for name in dict.fromkeys(n for row in flat for n in row) if name in filled]
    return [header, *([row.get(name) for name in header] for row in flat)]


def _cells(row: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Lists are left to their own sheets."""
    for key, value in row.items():
        name = prefix + key.replace("_", " ")
        if name.endswith(" ci"):
            ends = dict(zip(("low", "high"), value or (None, None), strict=True))
            yield from _cells(ends, name.removesuffix("ci"))
        elif isinstance(value, Mapping):
            yield from _cells(value, f"{name}: ")
        elif not isinstance(value, list):
            yield name, round(value, _PLACES) if isinstance(value, float) else value
