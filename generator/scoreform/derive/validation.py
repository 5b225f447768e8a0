"""Accuracy on people whom the fit has not seen. Every step of a method is redone in each fold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from scoreform.accuracy import roc
from scoreform.accuracy.counts import Counts
from scoreform.accuracy.intervals import wilson
from scoreform.derive.imputation import imputed_from
from scoreform.derive.methods import Fitter
from scoreform.derive.models import Fit, Model
from scoreform.derive.regression import Floats
from scoreform.derive.splits import Split
from scoreform.derive.study import Study
from scoreform.system.progress import Progress

DRAWS = 5


@dataclass(frozen=True)
class Discrimination:
    how: str
    auroc: float
    """The mean over the held-out sets. Pooling them would mix the scales of different fits."""
    auroc_ci: tuple[float, float]
    sensitivity: float
    sensitivity_ci: tuple[float, float]
    specificity: float
    specificity_ci: tuple[float, float]


@dataclass(frozen=True)
class MethodComparison:
    model: str
    measures: Mapping[str, float]
    importance: Mapping[str, float]
    """The AUROC that is lost when each predictor is shuffled."""


@dataclass(frozen=True)
class Fold:
    split: Split
    fit: Fit
    held: Study
    draws: Floats
    """The incomplete held-out rows, imputed several times over."""

    def totals(self, model: Model) -> Floats:
        """Where an unknown answer leaves no total, the mean of those that it is likely to give."""
        totals, incomplete = model.totals(self.held.values), np.isnan(self.held.values).any(1)
        likely = model.totals(self.draws).reshape(DRAWS, -1).mean(0).round(8)
        totals[incomplete] = np.where(np.isnan(totals[incomplete]), likely, totals[incomplete])
        return totals

    def auroc(self, size: int | None = None) -> float:
        """The AUROC of the fit, or of its best score of that size. NaN without both outcomes."""
        model = self.fit.by_size.get(size or 0, self.fit.model)
        return auroc(self.totals(model), self.held.outcome)


def auroc(scores: Floats, outcome: Floats) -> float:
    counts = Counts.of(scores, outcome)
    if not counts.has_both_outcomes:
        return np.nan
    curve = roc.curves(counts)
    return float(
        np.trapezoid(*np.pad([curve.sensitivity, curve.false_positive_rate], ((0, 0), (1, 0))))
    )


def refit(
    study: Study, fit: Fitter, splits: Sequence[Split], random: Generator, progress: Progress
) -> list[Fold]:
    folds = []
    for done, split in enumerate(splits):
        progress("Testing on held-out people", done, len(splits))
        training, held = map(study.take, split)
        found = fit(training, random)
        used = {i for model in (found.model, *found.by_size.values()) for i in model.predictors}
        incomplete = np.tile(held.values[np.isnan(held.values).any(1)], (DRAWS, 1))
        draws = imputed_from(training, incomplete, random, used)
        # Without its details, which would keep every fold's training rows in memory.
        folds.append(Fold(split, Fit(found.model, found.by_size), held, draws))
    return folds


def held_out_risks(study: Study, folds: Sequence[Fold]) -> Counts:
    """Each person's mean probability, from the fits that did not see them."""
    risks = _by_person(study, folds, [f.fit.model.risks(f.totals(f.fit.model)) for f in folds])
    return Counts.of(risks, study.outcome).where(~np.isnan(risks))


def accuracy(
    study: Study, model: Model, folds: Sequence[Fold], how: str, finish: Callable[[Model], Model]
) -> Discrimination:
    """`finish` is whatever was done to the fit to make `model`. It may move a cut-off."""
    flags = [(f.totals(f.fit.model) >= finish(f.fit.model).cutoff).astype(float) for f in folds]
    flagged, totals = _by_person(study, folds, flags), model.totals(study.values)
    own = np.where(np.isnan(totals), flagged, totals >= model.cutoff)
    cases = study.outcome == 1
    area = mean_auroc(folds)
    pooled = roc.auroc(held_out_risks(study, folds))
    assert pooled, "A study has enough of both outcomes."
    margin = max(pooled.value - pooled.low, pooled.high - pooled.value)
    return Discrimination(
        how,
        area,
        (max(area - margin, 0), min(area + margin, 1)),
        *_share(flagged[cases], own[cases]),
        *_share(1 - flagged[~cases], 1 - own[~cases]),
    )


def _share(held_out: Floats, own: Floats) -> tuple[float, tuple[float, float]]:
    """The held-out share, and an interval for the score that is written.

    Each fold has its own items and cut-off, so Wilson's interval for the held-out people often
    misses that score's share. This one also spans its interval on its own training rows.
    """
    held, fitted = (
        wilson(float(np.nansum(each)), int((~np.isnan(each)).sum())) for each in (held_out, own)
    )
    assert held, "A study has enough of both outcomes."
    assert fitted
    return held.value, (min(held.low, fitted.low), max(held.high, fitted.high))


def mean_auroc(folds: Sequence[Fold], size: int | None = None) -> float:
    """The mean AUROC of the folds, in which a large site counts for more than a small one."""
    areas = np.array([fold.auroc(size) for fold in folds])
    people = np.array([len(fold.held.outcome) for fold in folds])
    return float(np.average(areas[~np.isnan(areas)], weights=people[~np.isnan(areas)]))


def _by_person(study: Study, folds: Sequence[Fold], values: Sequence[Floats]) -> Floats:
    rows, people = np.concatenate([fold.split[1] for fold in folds]), len(study.outcome)
    with np.errstate(invalid="ignore"):  # NaN for someone who was in every bootstrap sample.
        return np.bincount(rows, np.concatenate(values), people) / np.bincount(rows, None, people)
