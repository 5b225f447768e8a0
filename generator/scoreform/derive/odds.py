"""Odds ratios with 95% intervals, as a paper tabulates them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import erfc, inf, log10, sqrt

import numpy as np
from numpy.random import Generator

from scoreform.accuracy.intervals import Z
from scoreform.derive.imputation import imputed
from scoreform.derive.models import Bands, Model, Records, Tree
from scoreform.derive.regression import Floats, logistic, regress
from scoreform.derive.study import Study, plain

IMPUTATIONS = 20
MOST_STEPS_APART = 5
"""Each step of a scale this short gets its own odds ratio."""
WIDEST_MARGIN = 10
"""In log odds. A wider interval means that the data set no limit, as when a cell is empty."""

Margins = Callable[[], Floats]
"""How far each interval reaches below and above its coefficient: 2 × columns. It can be slow."""
Estimator = Callable[[Study, Floats], tuple[Floats, Margins]]
"""The coefficients of a study's columns, without the intercept. NaN where there is none."""
Cuts = Mapping[int, Sequence[float]]
"""The predictors of a regression. A number with no cuts enters as a straight line."""


@dataclass(frozen=True)
class Contrast:
    """One band against another, or one step along a number."""

    predictor: int
    cuts: Sequence[float] = ()
    band: int = 0
    against: int = 0
    step: float = 1

    def of(self, values: Floats) -> Floats:
        column = values[:, self.predictor]
        if not self.cuts:
            return column / self.step
        return np.asarray(np.searchsorted(self.cuts, column, "right") == self.band, float)

    def described(self, study: Study) -> dict[str, str | float | None]:
        """Its wording, and the people who are known to be in the band."""
        counted = ~np.isnan(study.values[:, self.predictor])
        if self.cuts:
            counted &= self.of(study.values) == 1
            term, against = (
                study.band_wording(self.predictor, self.cuts, band)
                for band in (self.band, self.against)
            )
            against = against.removeprefix(f"{study.predictors[self.predictor].column}: ")
        else:
            term = f"{study.predictors[self.predictor].column}: each {plain(self.step)} more"
            against = ""
        counts = {"people": int(counted.sum()), "cases": int(study.outcome[counted].sum())}
        return {"term": term, "against": against, **counts}


def maximum_likelihood(study: Study, columns: Floats) -> tuple[Floats, Margins]:
    """Ordinary logistic regression, with Wald's intervals."""
    columns = columns - columns.mean(0)
    coefficients, _ = regress(columns, study.outcome)
    design = np.column_stack([np.ones(len(columns)), columns])
    for _ in range(2):  # These steps take away the ridge that `regress` adds.
        risk = logistic(design @ coefficients)
        information = (design.T * risk * (1 - risk)) @ design
        covariance = np.linalg.inv(information + 1e-6 * np.eye(len(information)))
        coefficients += covariance @ (design.T @ (study.outcome - risk))
    return coefficients[1:], lambda: np.tile(Z * np.sqrt(np.abs(covariance.diagonal()[1:])), (2, 1))


def cuts_of(model: Model) -> Cuts:
    if isinstance(model, Tree):
        terms = {term for leaf in model.leaves for term, _ in leaf.path}
        return {i: sorted(t.value for t in terms if t.predictor == i) for i in model.predictors}
    bands = {item.predictor: item.cuts for item in model.items if isinstance(item, Bands)}
    return {index: bands.get(index, ()) for index in model.predictors}


def unadjusted(study: Study, cuts: Cuts) -> Records:
    """Every predictor alone, among the people in whom it is known."""
    rows: list[Mapping[str, str | float | None]] = []
    for index, predictor in enumerate(study.predictors):
        alone = study.only([index]).take(np.flatnonzero(~np.isnan(study.values[:, index])))
        own, steps = cuts.get(index) or predictor.cuts, np.unique(alone.values).tolist()
        if not own and predictor.kind == "scale" and len(steps) <= MOST_STEPS_APART:
            own = steps[1:]
        rows += _table(alone, {0: own}, [alone], maximum_likelihood)
    return rows


def adjusted(
    study: Study, cuts: Cuts, random: Generator, estimator: Estimator = maximum_likelihood
) -> Records:
    """These predictors in one regression, pooled over imputations of their missing values.

    There is no table if it would have more terms than there are events.
    """
    events = min(study.outcome.sum(), (1 - study.outcome).sum())
    study = study.only(list(cuts))
    copies = IMPUTATIONS if np.isnan(study.values).any() else 1
    filled = (imputed(study, random) for _ in range(copies))
    return _table(study, dict(enumerate(cuts.values())), filled, estimator, events)


def _table(
    study: Study, cuts: Cuts, filled: Iterable[Study], estimator: Estimator, most_terms: float = inf
) -> Records:
    contrasts = [one for index in cuts for one in _contrasts(study, index, cuts[index])]
    if not 0 < len(contrasts) <= most_terms:
        return []
    fits = (
        estimator(copy, np.array([one.of(copy.values) for one in contrasts]).T) for copy in filled
    )
    first, margins = next(fits)
    estimates = np.array([first, *(coefficients for coefficients, _ in fits)])
    # Rubin's rule: the spread between the imputations widens each side.
    copies = len(estimates)
    between = (1 + 1 / copies) * estimates.var(0, ddof=1) if copies > 1 else 0
    below, above = np.sqrt(margins() ** 2 + Z**2 * between)
    return [
        contrast.described(study) | _figures(estimator is maximum_likelihood, *ends)
        for contrast, *ends in zip(contrasts, estimates.mean(0), below, above, strict=True)
    ]


def _figures(wald: bool, coefficient: float, below: float, above: float) -> dict[str, float | None]:
    ratio, low, high = np.exp(
        np.clip([coefficient, coefficient - below, coefficient + above], -99, 99)
    )
    figures = {"odds_ratio": ratio, "low": low, "high": high, "coefficient": coefficient}
    if wald:
        figures["p_value"] = erfc(abs(coefficient) / (below / Z) / sqrt(2))
    is_bounded = below + above < 2 * WIDEST_MARGIN
    return {name: float(value) if is_bounded else None for name, value in figures.items()}


def _contrasts(study: Study, index: int, cuts: Sequence[float]) -> Iterator[Contrast]:
    """Yes is set against no, and other bands against the one of lowest risk."""
    predictor, known = study.predictors[index], study.known(index)
    if not len(known) or not np.ptp(known):
        return
    if predictor.numeric and not cuts:
        step = 10.0 ** round(log10(known.std())) if predictor.kind == "number" else 1
        yield Contrast(index, step=step)
        return
    cuts = cuts if predictor.numeric else range(1, len(predictor.answers))
    bands = np.searchsorted(cuts, known, "right")
    outcome = study.outcome[~np.isnan(study.values[:, index])]
    risks = {band: outcome[bands == band].mean() for band in np.unique(bands).tolist()}
    # A band with only one outcome has no odds to be set against.
    lowest = min(risks, key=lambda band: (risks[band] in (0, 1), risks[band]))
    against = 0 if predictor.kind == "yes/no" else lowest
    yield from (Contrast(index, cuts, band, against) for band in risks if band != against)
