"""Drawing missing values by chained equations, with predictive mean matching for numbers."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from scoreform.accuracy.counts import Bools
from scoreform.derive.regression import Floats, Indices, standardised
from scoreform.derive.study import Predictor, Study

SWEEPS = 4
MOST_DONORS = 3000
MOST_GUIDES = 15
"""The predictors that a gap is drawn from. More would fit noise, and take far longer."""


def imputed(study: Study, random: Generator) -> Study:
    """Training rows with their gaps filled. Ignoring the outcome would weaken every predictor."""
    if not np.isnan(study.values).any():
        return study
    values = np.column_stack([study.values, study.outcome])
    predictors = (*study.predictors, Predictor("outcome", "yes/no"))
    filled = _chain(predictors, values, len(values), random, always=[len(study.predictors)])
    return replace(study, values=filled[:, :-1])


def imputed_from(
    training: Study, values: Floats, random: Generator, wanted: Collection[int] | None = None
) -> Floats:
    """Held-out rows, imputed by models fitted on the training rows without the outcome.

    If only some predictors are `wanted`, the others that do not guide them get random values.
    """
    if not np.isnan(values).any():
        return values
    donors = training.values[random.permutation(len(training.values))[:MOST_DONORS]]
    filled = _chain(training.predictors, np.vstack([donors, values]), len(donors), random, wanted)
    return filled[len(donors) :]


def _chain(
    predictors: Sequence[Predictor],
    values: Floats,
    training_rows: int,
    random: Generator,
    wanted: Collection[int] | None = None,
    always: Sequence[int] = (),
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
    widths = [block.shape[1] for block in blocks]
    owner, ends = np.repeat(np.arange(len(blocks)), widths), np.cumsum(widths)
    encoded = np.vstack([block.T for block in blocks])
    guides = _guides(encoded[:, : training_rows : 1 + training_rows // MOST_DONORS], owner, always)
    asked_for = list(known if wanted is None else wanted)
    needed = {*asked_for, *guides[asked_for].nonzero()[1].tolist()}
    plans = [
        (index, rows, np.flatnonzero(gaps[:, index]), np.flatnonzero(guides[index, owner]))
        for index, rows in known.items()
        if index in needed
    ]
    for index, rows, missing, guiding in plans * SWEEPS:
        # A new bootstrap sample each time carries the uncertainty of the regression itself.
        donors = rows[random.integers(0, len(rows), min(len(rows), MOST_DONORS))]
        own, columns = encoded[ends[index] - widths[index] : ends[index]], encoded[guiding]
        given, asked = columns.take(donors, 1), columns.take(missing, 1)
        fitted, expected = _predicted(given, own.take(donors, 1), asked)
        if predictors[index].numeric:
            order = fitted[0].argsort(kind="stable")
            nearest = fitted[0, order].searchsorted(expected[0])
            nearby = donors[order].take(nearest + random.integers(-3, 3, len(missing)), mode="clip")
            drawn = values[nearby, index]
        else:
            chances = np.maximum(expected, 0).cumsum(0)
            drawn = (chances < random.random(len(missing)) * chances[-1]).sum(0)
        filled[missing, index], own[:, missing] = drawn, _encoded(predictors[index], drawn).T
    return filled


def _guides(encoded: Floats, owner: Indices, always: Sequence[int]) -> Bools:
    """For each predictor, a mask of the others that are most correlated with it."""
    scaled, firsts = standardised(encoded.T)[0], np.unique(owner, return_index=True)[1]
    closeness = np.abs(scaled.T @ scaled)
    for axis in (0, 1):
        closeness = np.maximum.reduceat(closeness, firsts, axis)
    closeness[:, list(always)] = np.inf
    np.fill_diagonal(closeness, -1)
    guides = np.zeros(closeness.shape, bool)
    closest = np.argsort(-closeness, axis=1)[:, : min(MOST_GUIDES, len(firsts) - 1)]
    np.put_along_axis(guides, closest, True, axis=1)
    return guides


def _predicted(given: Floats, target: Floats, asked: Floats) -> tuple[Floats, Floats]:
    """A ridge regression's values for the donors and for the gaps. Each column is a person."""
    people = given.shape[1]
    centre, mean = given.sum(1, keepdims=True) / people, target.sum(1, keepdims=True) / people
    given = given - centre
    products = given @ given.T
    variances = products.diagonal() / people
    # As a ridge of 1 on standardised values. A guide that never varies gets no weight.
    products.flat[:: len(products) + 1] += np.where(variances > 1e-18, variances, 1)
    slopes = np.linalg.solve(products, given @ target.T).T
    return mean + slopes @ given, mean + slopes @ (asked - centre)


def _encoded(predictor: Predictor, column: Floats) -> Floats:
    if predictor.numeric:
        return column[:, None]
    return np.eye(len(predictor.answers)).take(column.astype(np.intp), axis=0)
