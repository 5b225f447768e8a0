"""Drawing missing values by chained equations, with predictive mean matching for numbers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from scoreform.derive.regression import Floats
from scoreform.derive.study import Predictor, Study

SWEEPS = 4
MOST_DONORS = 3000


def imputed(study: Study, random: Generator) -> Study:
    """Training rows with their gaps filled. Ignoring the outcome would weaken every predictor."""
    if not np.isnan(study.values).any():
        return study
    values = np.column_stack([study.values, study.outcome])
    predictors = (*study.predictors, Predictor("outcome", "yes/no"))
    return replace(study, values=_chain(predictors, values, len(values), random)[:, :-1])


def imputed_from(training: Study, values: Floats, random: Generator) -> Floats:
    """Held-out rows, imputed by models fitted on the training rows without the outcome."""
    if not np.isnan(values).any():
        return values
    donors = training.values[random.permutation(len(training.values))[:MOST_DONORS]]
    filled = _chain(training.predictors, np.vstack([donors, values]), len(donors), random)
    return filled[len(donors) :]


def _chain(
    predictors: Sequence[Predictor], values: Floats, training_rows: int, random: Generator
) -> Floats:
    """Run the chained equations, fitting them on the first `training_rows` rows only."""
    gaps, filled = np.isnan(values), values.copy()
    known = {}
    for index in np.flatnonzero(gaps.any(0)).tolist():
        if len(rows := np.flatnonzero(~gaps[:training_rows, index])):
            known[index] = rows
            filled[gaps[:, index], index] = values[random.choice(rows, gaps[:, index].sum()), index]
        else:
            filled[:, index] = 0  # Never seen in training: no model gives weight to a constant.
    blocks = [_encoded(*pair) for pair in zip(predictors, filled.T, strict=True)]
    owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    encoded = np.hstack(blocks)
    for index in list(known) * SWEEPS:
        # A new bootstrap sample each time carries the uncertainty of the regression itself.
        donors = random.choice(known[index], min(len(known[index]), MOST_DONORS))
        own, missing = owner == index, gaps[:, index]
        given, asked = encoded[donors][:, ~own], encoded[missing][:, ~own]
        centre, spread = given.mean(0), given.std(0)
        spread[spread < 1e-9] = np.inf
        given, asked = (given - centre) / spread, (asked - centre) / spread
        target = encoded[donors][:, own]
        slopes = np.linalg.solve(given.T @ given + np.eye(len(centre)), given.T @ target)
        if predictors[index].numeric:
            expected = (given @ slopes)[:, 0]
            order = np.argsort(expected)
            nearest = np.searchsorted(expected[order], (asked @ slopes)[:, 0])
            nearby = (nearest + random.integers(-3, 3, len(asked))).clip(0, len(donors) - 1)
            filled[missing, index] = values[donors[order[nearby]], index]
        else:
            chances = (target.mean(0) + asked @ slopes).clip(0).cumsum(1)
            draws = random.random((len(asked), 1)) * chances[:, -1:]
            filled[missing, index] = (chances < draws).sum(1)
        encoded[np.ix_(missing, own)] = _encoded(predictors[index], filled[missing, index])
    return filled


def _encoded(predictor: Predictor, column: Floats) -> Floats:
    if predictor.numeric:
        return column[:, None]
    return np.eye(len(predictor.answers)).take(column.astype(np.intp), axis=0)
