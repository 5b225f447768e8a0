"""Visits counted by site and month. No row and no ID is passed on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, Decision
from scoreform.reporting.screening import Screening
from scoreform.tables.scoring import missing_column

NO_SITE, NO_MONTH = "(not recorded)", "(no date)"
STEPS = {
    "screened": "Screened",
    "needs_test": "Needed a test",
    "not_tested": "Needed a test, no result",
    "tested": "Tested",
    "positive": "Positive",
    "treated": "Started treatment",
    "not_treated": "Positive, no treatment",
}
"""The counts that every score has, with their headings."""
_OTHER_LABELS = {UNDECIDED: "Undecided", NOT_APPLICABLE: "Does not apply"}


@dataclass(frozen=True)
class VisitCounts:
    """Of visits. None is not known, and never stands for 0."""

    site: str | None
    period: str | None
    """The month of the visit, as in 2027-01."""
    screened: int
    results: Mapping[str, int | None]
    """A classification's is named as in `fever.malaria`."""
    unscored: int
    """Without the score's own result. If it has none, without any result."""
    needs_test: int | None
    not_tested: int | None
    """Of those who needed a test."""
    tested: int | None
    positive: int | None
    treated: int | None
    not_treated: int | None
    """Of those who are positive."""
    asked: Mapping[str, int]
    """For each optional question, the visits at which the form asked for it."""
    missing: Mapping[str, int | None]

    def by_name(self) -> dict[str, int | None]:
        """As the workbook and the DHIS2 file call them."""
        return {
            **{step: getattr(self, step) for step in STEPS},
            **{f"result.{name}": count for name, count in self.results.items()},
            "unscored": self.unscored,
            **{f"asked.{name}": count for name, count in self.asked.items()},
            **{f"missing.{name}": count for name, count in self.missing.items()},
        }


class ResultCounts(NamedTuple):
    name: str
    label: str
    counts: VisitCounts
    """Of the visits with this result."""


class Classification(NamedTuple):
    title: str
    results: tuple[ResultCounts, ...]


class Tally:
    def __init__(self, visits: pl.DataFrame, screening: Screening) -> None:
        self._decisions, self._optional = screening.decisions, list(screening.optional)
        self._labels = {d.field: _labels(d, screening, visits[d.field]) for d in self._decisions}
        self._results = [d.result_name(r) for d in self._decisions for r in self._labels[d.field]]
        self._visits, self._marks = visits, dict(self._marked(screening.is_unscored))
        self._smallest = visits.group_by("site", "period").agg(**_sums(self._marks))

    def by(self, *keys: str) -> tuple[VisitCounts, ...]:
        """By `site`, `period` or both. With neither, the one total."""
        sums = _sums({name: pl.col(name) for name in self._marks})
        if not keys:
            return self._counts(self._smallest.select(**sums))
        order = (pl.col(k).str.to_lowercase() if k == "site" else pl.col(k) for k in keys)
        return self._counts(self._smallest.group_by(keys).agg(**sums).sort(order, nulls_last=True))

    def by_result(self) -> Iterator[Classification]:
        for decision in self._decisions:
            rows = self._visits.group_by(decision.field).agg(**_sums(self._marks))
            found = dict(zip(rows[decision.field], self._counts(rows), strict=True))
            labels = [*self._labels[decision.field].items(), (None, "No result")]
            results = tuple(
                ResultCounts(decision.result_name(result) if result else "", label, found[result])
                for result, label in labels
                if result in found
            )
            title = (
                (decision.label or decision.classification) if decision.classification else "Result"
            )
            yield Classification(title, results)

    def _marked(self, is_unscored: pl.Expr) -> Iterator[tuple[str, pl.Expr]]:
        """For each count, whether a visit adds to it."""
        needs_test, tested, positive, treated = map(
            pl.col, ("needs_test", "tested", "positive", "treated")
        )
        yield "screened", pl.col("aside").is_null()
        yield from (
            (step, pl.col(step)) for step in ("needs_test", "tested", "positive", "treated")
        )
        yield "not_tested", _but_not(needs_test, tested)
        yield "not_treated", _but_not(positive, treated)
        yield "unscored", is_unscored
        for decision in self._decisions:
            for result in self._labels[decision.field]:
                yield f"result.{decision.result_name(result)}", pl.col(decision.field) == result
        for name in self._optional:
            yield f"asked.{name}", pl.col(missing_column(name)).is_not_null()
            yield f"missing.{name}", pl.col(missing_column(name)) == 1

    def _counts(self, rows: pl.DataFrame) -> tuple[VisitCounts, ...]:
        def some(row: Mapping[str, Any], kind: str, names: Sequence[str]) -> dict[str, Any]:
            return {name: row[f"{kind}.{name}"] for name in names}

        return tuple(
            VisitCounts(
                site=row.get("site"),
                period=(month := row.get("period")) and month.isoformat()[:7],
                results=some(row, "result", self._results),
                asked=some(row, "asked", self._optional),
                missing=some(row, "missing", self._optional),
                **{name: row[name] for name in (*STEPS, "unscored")},
            )
            for row in rows.iter_rows(named=True)
        )


def _but_not(reached: pl.Expr, next_step: pl.Expr) -> pl.Expr:
    return pl.when(reached.is_not_null() & next_step.is_not_null()).then(reached & ~next_step)


def _sums(marks: Mapping[str, pl.Expr]) -> dict[str, pl.Expr]:
    """Polars would give 0 for the sum of values that are all unknown."""
    return {name: pl.when(mark.count() > 0).then(mark.sum()) for name, mark in marks.items()}


def _labels(decision: Decision, screening: Screening, given: pl.Series) -> dict[str, str]:
    """The decision's own results, then any other that somebody was given."""
    versions = (p.decisions.get(decision.name) for p in screening.programs)
    known = {n: r.label for d in versions if d for n, r in d.results.items()} | _OTHER_LABELS
    others = sorted(set(given.drop_nulls().unique()) - decision.results.keys(), reverse=True)
    own = {name: result.label for name, result in decision.results.items()}
    return own | {name: known.get(name, name) for name in others}
