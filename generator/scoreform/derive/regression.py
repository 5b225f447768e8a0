"""Many small logistic regressions at once, on merged rows.

A search fits thousands of them, where a library's cost per call would outweigh the arithmetic.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# Too weak to move an estimate, but it keeps one finite when a predictor separates the outcomes.
RIDGE = 1e-3


def logistic(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def logit(risks: Floats | float) -> Floats:
    inside = np.clip(risks, 1e-12, 1 - 1e-12)
    return np.asarray(np.log(inside / (1 - inside)))


def losses(log_odds: Floats, cases: Floats, people: Floats | float = 1.0) -> Floats:
    """Minus the log-likelihood of each row."""
    softplus: Floats = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
    return people * softplus - cases * log_odds


def merge_equal(rows: NDArray[Any]) -> tuple[Indices, Indices]:
    """One row of each kind, and the kind of each row. Bytes sort much faster than numbers."""
    as_bytes = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()
    _, first, merged = np.unique(as_bytes, return_index=True, return_inverse=True)
    return first, merged


def sums(groups: Indices, weights: Floats) -> Floats:
    return np.asarray(np.bincount(groups, weights), float)


def tally(groups: Indices, outcome: Floats) -> tuple[Floats, Floats]:
    """The cases and the people in each group."""
    return sums(groups, outcome), np.bincount(groups).astype(float)


def regress_many(
    designs: Floats, cases: Floats, people: Floats, start: Floats
) -> tuple[Floats, Floats]:
    """Coefficients and losses by Newton's method.

    `designs` is models × rows × columns, and its first column is the intercept's.
    """
    ridge = np.full(designs.shape[2], RIDGE)
    ridge[0] = 1e-9
    transposed = designs.swapaxes(1, 2)

    def assess(coefficients: Floats) -> tuple[Floats, Floats]:
        log_odds = (designs @ coefficients[..., None])[..., 0]
        return log_odds, losses(log_odds, cases, people).sum(1) + coefficients**2 @ ridge / 2

    coefficients = start
    log_odds, loss = assess(coefficients)
    for _ in range(50):
        risk = logistic(log_odds)
        slope = (transposed @ (cases - people * risk)[..., None])[..., 0] - ridge * coefficients
        curvature = (transposed * (people * risk * (1 - risk))[:, None]) @ designs + np.diag(ridge)
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        for _ in range(40):
            log_odds, new_loss = assess(coefficients + step)
            overshot = new_loss > loss + 1e-7
            if not overshot.any():
                break
            step[overshot] /= 4
        coefficients, gain, loss = coefficients + step, loss - new_loss, new_loss
        if gain.max() < 1e-3:
            break
    return coefficients, loss


def regress(columns: Floats, cases: Floats, people: Floats | None = None) -> tuple[Floats, float]:
    """One regression: the coefficients, intercept first, and the loss."""
    ones, centre = np.ones(len(cases)), columns.mean(0)
    design = np.column_stack([ones, columns - centre])
    start = np.zeros((1, design.shape[1]))
    fits = regress_many(design[None], cases, ones if people is None else people, start)
    (coefficients,), (loss,) = fits
    coefficients[0] -= coefficients[1:] @ centre
    return coefficients, float(loss)


def standardised(columns: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Columns with mean 0 and variance 1, and the way back for coefficients fitted on them."""
    centre, spread = columns.mean(0), columns.std(0)
    spread[np.ptp(columns, axis=0) == 0] = np.inf

    def restore(coefficients: Floats) -> Floats:
        slopes = coefficients[1:] / spread
        return np.append(coefficients[0] - slopes @ centre, slopes)

    return (columns - centre) / spread, restore
