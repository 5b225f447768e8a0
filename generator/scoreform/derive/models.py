"""What the methods produce: a table of points, or a tree."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from scoreform.derive.options import Options
from scoreform.derive.regression import Floats, logistic, losses, regress, tally
from scoreform.derive.study import Study, Term, design, significant

Records = Sequence[Mapping[str, str | float | None]]


@dataclass(frozen=True)
class Bands:
    """Points for each answer to a question, or for each band of a number."""

    predictor: int
    cuts: tuple[float, ...]
    points: tuple[float, ...]
    """Below the first cut, then from each cut."""
    if_unknown: float | None = None

    def of(self, values: Floats) -> Floats:
        column = values[:, self.predictor]
        points = np.array(self.points)[np.searchsorted(self.cuts, column, "right")]
        unknown = np.nan if self.if_unknown is None else self.if_unknown
        return np.where(np.isnan(column), unknown, points)


@dataclass(frozen=True)
class Slope:
    """Points for each unit of a number."""

    predictor: int
    points: float

    def of(self, values: Floats) -> Floats:
        return self.points * values[:, self.predictor]


Item = Bands | Slope


def _totals(items: Sequence[Item], values: Floats) -> Floats:
    return np.round(sum((item.of(values) for item in items), np.zeros(len(values))), 8)


@dataclass(frozen=True)
class Scorecard:
    items: tuple[Item, ...]
    intercept: float
    scale: float
    cutoff: float
    log_loss: float
    """On the training rows, as fitted: before any shrinking or change of prevalence."""
    training: tuple[Floats, Floats] = field(compare=False, repr=False)
    """The total and the outcome of each of those rows."""

    @property
    def predictors(self) -> list[int]:
        return sorted({item.predictor for item in self.items})

    def totals(self, values: Floats) -> Floats:
        """NaN where an answer that counts is unknown."""
        return _totals(self.items, values)

    def risks(self, totals: Floats) -> Floats:
        return logistic(self.intercept + self.scale * totals)


Branches = tuple[tuple[Term, bool], ...]
"""Each condition on the way to a leaf, and whether it holds."""


@dataclass(frozen=True)
class Leaf:
    path: Branches
    people: int
    cases: int

    @property
    def risk(self) -> float:
        """Never quite 0 or 1, however pure the leaf."""
        return (self.cases + 0.01) / (self.people + 0.02)


@dataclass(frozen=True)
class Tree:
    """Its "total" is the risk in a person's leaf."""

    leaves: tuple[Leaf, ...]
    cutoff: float

    @property
    def log_loss(self) -> float:
        people, cases, risk = np.array([(x.people, x.cases, x.risk) for x in self.leaves]).T
        return float(losses(np.log(risk / (1 - risk)), cases, people).sum() / people.sum())

    @property
    def predictors(self) -> list[int]:
        return sorted({term.predictor for leaf in self.leaves for term, _ in leaf.path})

    def totals(self, values: Floats) -> Floats:
        totals = np.full(len(values), np.nan)
        for leaf in self.leaves:
            reached = design([term for term, _ in leaf.path], values) == [h for _, h in leaf.path]
            totals[reached.all(1)] = leaf.risk
        return totals

    def risks(self, totals: Floats) -> Floats:
        return totals


Model = Scorecard | Tree


@dataclass(frozen=True)
class Fit:
    model: Model
    by_size: Mapping[int, Scorecard] = field(default_factory=dict)
    """The best score with each number of items."""
    details: Callable[[], Mapping[str, Records]] = dict
    """Tables for the report. They can be slow, and no fold of the validation needs them."""
    warnings: tuple[str, ...] = ()


def items_of(study: Study, terms: Sequence[Term], points: Floats) -> tuple[Item, ...]:
    """Gather each predictor's conditions into one item."""
    chosen = [(term, float(worth)) for term, worth in zip(terms, points, strict=True) if worth]
    items: list[Item] = []
    for index, predictor in enumerate(study.predictors):
        own = [(term, worth) for term, worth in chosen if term.predictor == index]
        items += [Slope(index, worth) for term, worth in own if term.form == "each"]
        if not (worths := {term.value: worth for term, worth in own if term.form != "each"}):
            continue
        if predictor.numeric:
            cuts = sorted(worths)
            bands = np.cumsum([0, *(worths[cut] for cut in cuts)])
        else:
            cuts = list(range(1, len(predictor.answers)))
            bands = np.array([worths.get(answer, 0) for answer in (0, *cuts)])
        if predictor.numeric or len(predictor.choices) == 2:
            bands -= bands.min()  # Adding for a low value is easier than taking away for a high.
        items.append(Bands(index, tuple(cuts), tuple(bands.tolist())))
    return tuple(items)


def points_table(study: Study, items: Sequence[Item], options: Options) -> Scorecard:
    """Whole points, with the curve that turns their total into a probability."""
    totals = _totals(items, study.values)
    distinct, merged = np.unique(totals, return_inverse=True)
    cases, people = tally(merged, study.outcome)
    (intercept, scale), _ = regress(distinct[:, None], cases, people)
    return scorecard(items, totals, study.outcome, intercept, significant(scale, 5), options)


def risk_model(
    study: Study, terms: Sequence[Term], coefficients: Floats, options: Options
) -> Scorecard:
    """A regression, intercept first, whose points are its log odds."""
    items = items_of(study, terms, np.array([significant(c, 4) for c in coefficients[1:]]))
    totals = _totals(items, study.values)
    # The intercept takes up what rounding and shifting the points have moved.
    moved = design(terms, study.values) @ coefficients[1:] - totals
    return scorecard(items, totals, study.outcome, coefficients[0] + moved.mean(), 1, options)


def scorecard(
    items: Sequence[Item],
    totals: Floats,
    outcome: Floats,
    intercept: float,
    scale: float,
    options: Options,
) -> Scorecard:
    """With the cut-off that the options ask for."""
    intercept = round(float(intercept), 4)
    loss = losses(intercept + scale * totals, outcome).mean()
    cutoffs, merged = np.unique(np.floor(np.round(totals * 100, 6)) / 100, return_inverse=True)
    if options.from_risk is None:
        found = np.bincount(merged, outcome)[::-1].cumsum()[::-1] / outcome.sum()
        place = (found >= options.sensitivity - 1e-9).sum() - 1
    else:
        place = (logistic(intercept + scale * cutoffs) < options.from_risk).sum()
    cutoff = cutoffs[min(max(place, 1), len(cutoffs) - 1)]  # Someone must be on each side.
    return Scorecard(tuple(items), intercept, scale, float(cutoff), float(loss), (totals, outcome))


def records(study: Study, terms: Sequence[Term], **columns: Floats) -> Records:
    """A table with a row for each term."""
    return [
        {"term": study.wording(term)} | {name: float(of[row]) for name, of in columns.items()}
        for row, term in enumerate(terms)
    ]


def coefficient_records(study: Study, terms: Sequence[Term], coefficients: Floats) -> Records:
    intercept: Records = [{"term": "(intercept)", "coefficient": float(coefficients[0])}]
    return [*intercept, *records(study, terms, coefficient=coefficients[1:])]
