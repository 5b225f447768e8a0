"""The table of counts that every statistic is worked out from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreform.accuracy.intervals import WeightedCount

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


@dataclass(frozen=True)
class Counts:
    """Each place in these arrays is a cell of people who are alike. A cell may hold one person."""

    score: Floats
    positive: Bools
    people: Floats
    weight: Floats
    """How many each of them stands for: 1, or more where only a sample was tested."""

    @classmethod
    def of(
        cls, scores: ArrayLike, outcomes: ArrayLike, people: ArrayLike = 1, weight: ArrayLike = 1
    ) -> Self:
        score = np.asarray(scores, float)
        each = np.ones_like(score)
        positive = np.asarray(outcomes, bool)
        return cls(score, positive, each * np.asarray(people), each * np.asarray(weight))

    def where(self, kept: Bools) -> "Counts":
        return Counts(self.score[kept], self.positive[kept], self.people[kept], self.weight[kept])

    def scored(self, scores: ArrayLike) -> Self:
        """The same people, by another score."""
        return replace(self, score=np.asarray(scores, float))

    @property
    def size(self) -> Floats:
        return self.people * self.weight

    @property
    def has_both_outcomes(self) -> bool:
        return bool(self.positive.any() and not self.positive.all())

    @property
    def prevalence(self) -> float:
        return float(self.size[self.positive].sum() / self.size.sum())

    def size_at(self, prevalence: float | None) -> Floats:
        """Each cell's share of a population with this prevalence, or else with the sample's."""
        shares: Floats = self.size / self.size.sum()
        if prevalence is None:
            return shares
        own = self.prevalence
        return shares * np.where(self.positive, prevalence / own, (1 - prevalence) / (1 - own))

    def tallies(self, chosen: Bools) -> tuple[WeightedCount, WeightedCount]:
        """The positive and the negative people among those chosen."""
        size, weight, positive = self.size[chosen], self.weight[chosen], self.positive[chosen]
        heaviest = float(weight.max(initial=1))
        negatives, positives = (
            WeightedCount(float(total), float(variance), heaviest)
            for total, variance in zip(
                np.bincount(positive, size, 2), np.bincount(positive, size * weight, 2), strict=True
            )
        )
        return positives, negatives

    def from_each_score(self, prevalence: float | None = None) -> tuple[Floats, Floats, Floats]:
        """Each score, highest first, and the shares of all people who reach it and are positive,
        and who reach it and are negative."""
        scores, place = np.unique(-self.score, return_inverse=True)
        shares = self.size_at(prevalence)
        found = np.bincount(place, shares * self.positive).cumsum(dtype=float)
        return -scores, found, np.bincount(place, shares * ~self.positive).cumsum(dtype=float)
