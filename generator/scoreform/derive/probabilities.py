"""Probabilities that hold for new people: shrunk, and at the prevalence where they are used."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoreform.derive.models import Model, Tree, scorecard
from scoreform.derive.options import Options
from scoreform.derive.regression import Floats, logistic, logit, regress
from scoreform.derive.study import Study, significant
from scoreform.derive.validation import Fold, held_out_risks


def shrinkage(study: Study, folds: Sequence[Fold]) -> float:
    """The share of a fit's log odds that holds on new people: their calibration slope.

    A fold overfits more than the whole study does, so its loss counts only by its share of the
    people. That also keeps the factor above 0, and so the totals in their order.
    """
    held = held_out_risks(study, folds)
    (_, slope), _ = regress(logit(held.score)[:, None], held.positive.astype(float))
    share = np.mean([len(fold.split[0]) for fold in folds]) / len(study.outcome)
    return round(float(1 - share * (1 - np.clip(slope, 0, 1))), 2)


def adjusted(model: Model, factor: float | None, options: Options) -> Model:
    """The same points, with a flatter curve through the same mean risk, then moved to the
    prevalence. A cut-off that stands for a risk moves with the curve."""
    if factor is None or isinstance(model, Tree):
        return model
    totals, outcome = model.training
    scale = significant(factor * model.scale, 5)
    intercept = _intercept(scale * totals, outcome.mean())
    intercept += options.prevalence_shift(outcome.mean())
    moved = scorecard(model.items, totals, outcome, intercept, scale, options)
    return replace(moved, log_loss=model.log_loss)


def _intercept(offsets: Floats, mean_risk: float) -> float:
    """By halving an interval, which is sure however far apart the offsets lie."""
    low, high = logit(mean_risk) - offsets.max(), logit(mean_risk) - offsets.min()
    while high - low > 1e-6:
        middle = (low + high) / 2
        low, high = (
            (middle, high) if logistic(middle + offsets).mean() < mean_risk else (low, middle)
        )
    return float(low)
