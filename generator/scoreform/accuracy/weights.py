"""Correcting for who has an outcome, by the method of Begg and Greenes (Biometrics, 1983).

People fall into strata, in each of which an outcome was equally likely. Those with an outcome then
stand for their whole stratum.
"""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np
import polars as pl

from scoreform.accuracy.calibration import chi_squared_tail
from scoreform.accuracy.counts import Floats

_CHANCE = 0.05
_ABOUT_AS_OFTEN = 0.9
OUTCOMES_DUE = 10
"""If this many outcomes are expected in a group and there is none, it was not tested."""

_PEOPLE = pl.col("people").sum()
_USED = (pl.col("people") * pl.col("is_used")).sum()
STANDS_FOR = (_PEOPLE / _USED).over("stratum")
"""How many people each one with an outcome stands for. Infinite where nobody has one."""


def with_strata(cells: pl.DataFrame) -> pl.DataFrame:
    """Split each `given` result at the scores where the share with an outcome changes.

    The programme may have tested by another cut-off than the one under review.
    """
    if cells["is_used"].all():
        return cells.with_columns(stratum=0)
    parts, first = [], 0
    for part in cells.sort("given").partition_by("given"):
        scores, place = np.unique(part["high"].to_numpy(), return_inverse=True)
        people = part["people"].to_numpy()
        used = np.bincount(place, people * part["is_used"].to_numpy())
        edges = scores[list(_changes(np.bincount(place, people).astype(float), used.astype(float)))]
        stratum = first + np.searchsorted(edges, part["high"].to_numpy(), side="right")
        parts.append(part.with_columns(stratum=stratum))
        first += len(edges) + 1
    return pl.concat(parts)


def _changes(people: Floats, used: Floats, start: int = 0) -> Iterator[int]:
    """The places, in order, where the share with an outcome changes by more than chance."""
    share = used.sum() / people.sum()
    if len(people) < 2 or share in (0, 1):
        return
    below = people.cumsum()[:-1], used.cumsum()[:-1]
    above = people.sum() - below[0], used.sum() - below[1]
    evidence = _deviance(*below, share) + _deviance(*above, share)
    for some, known in below, above:
        # A few people without any outcome are better left with their neighbours.
        evidence[(known == 0) & (some * share < OUTCOMES_DUE)] = 0
    at = int(evidence.argmax()) + 1
    if evidence.max() > NormalDist().inv_cdf(_CHANCE / 2 / len(evidence)) ** 2:
        yield from _changes(people[:at], used[:at], start)
        yield start + at
        yield from _changes(people[at:], used[at:], start + at)


def _deviance(people: Floats, used: Floats, share: float) -> Floats:
    """Each group's part of the likelihood-ratio test that all have this share of outcomes."""
    seen, expected = np.array([used, people - used]), np.outer([share, 1 - share], people)
    parts: Floats = 2 * (seen * np.log(np.maximum(seen, 1) / expected)).sum(axis=0)
    return parts


def is_even(cells: pl.DataFrame) -> bool:
    """Whether outcomes are about as common everywhere, so that there is nothing to correct."""
    if cells["is_used"].all() or not cells["is_used"].any():
        return True
    sides = cells.group_by("may_test").agg(share=_USED / _PEOPLE)["share"].to_numpy()
    strata = cells.group_by("stratum").agg(people=_PEOPLE, used=_USED)
    people, used = strata.select("people", "used").to_numpy().astype(float).T
    statistic = float(_deviance(people, used, used.sum() / people.sum()).sum())
    by_chance = len(people) == 1 or chi_squared_tail(statistic, len(people) - 1) > _CHANCE
    return by_chance and bool(sides.min() >= _ABOUT_AS_OFTEN * sides.max())
