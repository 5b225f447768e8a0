"""How well a score ranks people: ROC and precision-recall curves, and DeLong's method."""

from dataclasses import dataclass
from math import erfc, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scoreform.accuracy.counts import Counts, Floats
from scoreform.accuracy.intervals import Estimate, margin


class _Placements(NamedTuple):
    """For each cell, the AUROC that one person in it would have alone."""

    if_positive: Floats
    if_negative: Floats


class _Area(NamedTuple):
    value: float
    variance: float
    step_down: float
    step_up: float

    def estimate(self, lowest: float) -> Estimate:
        low = self.value - margin(self.variance, self.step_down)
        high = self.value + margin(self.variance, self.step_up)
        return Estimate(self.value, max(low, lowest), min(high, 1.0))


def auroc(counts: Counts) -> Estimate | None:
    """With DeLong's interval. None without two positive and two negative people."""
    return _area(counts, _placements(counts)).estimate(0.0) if _is_enough(counts) else None


@dataclass(frozen=True)
class AurocDifference:
    auroc: Estimate
    """The first score's less the other's."""
    z: float
    p: float


def compare(counts: Counts, other_scores: ArrayLike) -> AurocDifference | None:
    """DeLong's paired test, of two scores of the same people."""
    if not _is_enough(counts):
        return None
    differences = np.subtract(_placements(counts), _placements(counts.scored(other_scores)))
    area = _area(counts, _Placements(*differences))
    step_to_zero = area.step_down if area.value > 0 else area.step_up
    variance = area.variance + step_to_zero * abs(area.value)
    z = area.value / sqrt(max(variance, 1e-24))
    return AurocDifference(area.estimate(-1.0), z, erfc(abs(z) / sqrt(2)))


def _is_enough(counts: Counts) -> bool:
    return bool(np.bincount(counts.positive, counts.people, 2).min() >= 2)


def _placements(counts: Counts) -> _Placements:
    _, place = np.unique(counts.score, return_inverse=True)

    def share_below(sizes: Floats) -> Floats:
        at = np.bincount(place, sizes)
        below: Floats = (at.cumsum() - at / 2) / at.sum()  # A tie counts half.
        return below[place]

    size, positive = counts.size, counts.positive
    return _Placements(share_below(size * ~positive), 1 - share_below(size * positive))


def _area(counts: Counts, placements: _Placements) -> _Area:
    size, positive = counts.size, counts.positive
    value = float(np.average(placements.if_positive[positive], weights=size[positive]))
    variance = 0.0
    for those, placed in zip((positive, ~positive), placements, strict=True):
        people = counts.people[those]
        influence = counts.weight[those] * (placed[those] - value) / size[those].sum()
        variance += float(people @ influence**2 * people.sum() / (people.sum() - 1))
    # What one more positive person would do, beyond what he or she would do without weights.
    extra_weight = counts.weight - counts.weight.min()
    steps = extra_weight * (placements.if_positive - value) / size[positive].sum()
    return _Area(value, variance, float(-steps.min()), float(steps.max()))


@dataclass(frozen=True)
class Curves:
    """One point for each score, highest first."""

    sensitivity: Floats
    false_positive_rate: Floats
    precision: Floats

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.sensitivity, prepend=0) @ self.precision)


def curves(counts: Counts, prevalence: float | None = None) -> Curves:
    """The counts must have both outcomes."""
    _, found, false = counts.from_each_score(prevalence)
    return Curves(found / found[-1], false / false[-1], found / (found + false))
