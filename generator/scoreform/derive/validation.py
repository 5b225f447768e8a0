"""Accuracy on people whom the fit has not seen. Every step of a method is redone in each fold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from scoreform.accuracy import roc
from scoreform.accuracy.counts import Counts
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
    specificity: float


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
        incomplete = np.tile(held.values[np.isnan(held.values).any(1)], (DRAWS, 1))
        draws = imputed_from(training, incomplete, random)
        # Without its details, which would keep every fold's training rows in memory.
        found = fit(training, random)
        folds.append(Fold(split, Fit(found.model, found.by_size), held, draws))
    return folds


def held_out_risks(study: Study, folds: Sequence[Fold]) -> Counts:
    """Each person's mean probability, from the fits that did not see them."""
    risks = _by_person(study, folds, [f.fit.model.risks(f.totals(f.fit.model)) for f in folds])
    return Counts.of(risks, study.outcome).where(~np.isnan(risks))


def accuracy(study: Study, folds: Sequence[Fold], how: str) -> Discrimination:
    flags = [(f.totals(f.fit.model) >= f.fit.model.cutoff).astype(float) for f in folds]
    flagged = _by_person(study, folds, flags)
    area = mean_auroc(folds)
    pooled = roc.auroc(held_out_risks(study, folds))
    assert pooled, "A study has enough of both outcomes."
    margin = max(pooled.value - pooled.low, pooled.high - pooled.value)
    return Discrimination(
        how,
        area,
        (max(area - margin, 0), min(area + margin, 1)),
        sensitivity=float(np.nanmean(flagged[study.outcome == 1])),
        specificity=1 - float(np.nanmean(flagged[study.outcome == 0])),
    )


def mean_auroc(folds: Sequence[Fold], size: int | None = None) -> float:
    """The mean AUROC of the folds, in which a large site counts for more than a small one."""
    areas = np.array([fold.auroc(size) for fold in folds])
    people = np.array([len(fold.held.outcome) for fold in folds])
    return float(np.average(areas[~np.isnan(areas)], weights=people[~np.isnan(areas)]))


def _by_person(study: Study, folds: Sequence[Fold], values: Sequence[Floats]) -> Floats:
    rows, people = np.concatenate([fold.split[1] for fold in folds]), len(study.outcome)
    with np.errstate(invalid="ignore"):  # NaN for someone who was in every bootstrap sample.
        return np.bincount(rows, np.concatenate(values), people) / np.bincount(rows, None, people)
