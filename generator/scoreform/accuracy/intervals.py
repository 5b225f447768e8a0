"""95% intervals for shares and their ratios, with and without sampling weights."""

from math import hypot, inf, sqrt
from statistics import NormalDist
from typing import NamedTuple

Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def times(self, factor: float) -> "Estimate":
        return Estimate(*(factor * end for end in self))

    def complement(self) -> "Estimate":
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low)

    def inverse(self) -> "Estimate":
        return Estimate(*(1 / end if end else inf for end in (self.value, self.high, self.low)))

    def odds_as_share(self) -> "Estimate":
        return Estimate(*(odds / (1 + odds) if odds < inf else 1.0 for odds in self))

    def plus(self, other: "Estimate") -> "Estimate":
        """The sum of independent estimates, by the method of variance estimates recovery."""
        value = self.value + other.value
        below = hypot(self.value - self.low, other.value - other.low)
        above = hypot(self.high - self.value, other.high - other.value)
        return Estimate(value, value - below, value + above)

    def over(self, other: "Estimate") -> "Estimate | None":
        """The ratio of independent estimates, by the same method. It copes with a zero."""
        if not (self.value or other.value):
            return None
        value = self.value / other.value if other.value else inf
        inverse_of_high = _lowest_ratio(other, self)
        high = 1 / inverse_of_high if inverse_of_high else inf
        return Estimate(value, _lowest_ratio(self, other), high)


def _lowest_ratio(top: Estimate, bottom: Estimate) -> float:
    """The r at which the interval of `top - r * bottom` begins at zero."""
    square = bottom.high * (2 * bottom.value - bottom.high)
    product = top.value * bottom.value
    constant = top.low * (2 * top.value - top.low)
    return constant and constant / (product + sqrt(max(product**2 - square * constant, 0)))


def margin(variance: float, step: float = 0) -> float:
    """How far an interval reaches on one side.

    `step` is how far one more person could move the estimate to that side. It keeps the interval
    open when no heavily weighted person happens to be positive, which the variance cannot see.
    """
    half = Z**2 * step / 2
    return half + sqrt(half**2 + Z**2 * variance)


class WeightedCount(NamedTuple):
    """Some people of a sample."""

    size: float
    """The sum of their weights: how many they stand for."""
    variance: float
    """The sum of their squared weights."""
    heaviest: float
    """The largest weight that one more such person could have."""

    def plus(self, other: "WeightedCount") -> "WeightedCount":
        heaviest = max(self.heaviest, other.heaviest)
        return WeightedCount(self.size + other.size, self.variance + other.variance, heaviest)

    def estimate(self) -> Estimate:
        """Without weights, this is the score interval of a Poisson count."""
        size, variance, heaviest = self
        high = size + margin(variance, heaviest)
        return Estimate(size, size and size**2 / (size + margin(variance, variance / size)), high)


def share(these: WeightedCount, others: WeightedCount) -> Estimate | None:
    """These people as a share of both. None if there is nobody."""
    if max(these.heaviest, others.heaviest) <= 1:
        return wilson(these.size, these.size + others.size)
    odds = these.estimate().over(others.estimate())
    return odds and odds.odds_as_share()


def wilson(some: float, of: float) -> Estimate | None:
    if not of:
        return None
    centre = (some + Z**2 / 2) / (of + Z**2)
    half = Z * sqrt(some * (of - some) / of + Z**2 / 4) / (of + Z**2)
    return Estimate(some / of, centre - half if some else 0.0, centre + half if some < of else 1.0)
