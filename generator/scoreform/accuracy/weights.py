"""Correcting for who has an outcome, by the method of Begg and Greenes (Biometrics, 1983).

People fall into strata, in each of which an outcome was equally likely. Those with an outcome then
stand for their whole stratum.
"""

from collections.abc import Iterator, Mapping
from math import sqrt
from statistics import NormalDist

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoreform.accuracy.calibration import chi_squared_tail
from scoreform.accuracy.counts import Floats

_CHANCE = 0.05
_CHANCE_FOR_GROUPS = 0.01
"""Stricter, since each column is tried in each stratum, and a false alarm can cost the figures."""
_ABOUT_AS_OFTEN = 0.9
TOO_MANY_UNSEEN = 0.05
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


def split_by_groups(cells: pl.DataFrame, columns: Mapping[str, str]) -> pl.DataFrame:
    """Split each stratum by the columns whose groups have outcomes at different rates in it.

    A site that tests few may have another prevalence, so other sites cannot stand for it.
    `columns` gives the user's name for each, and the new column `split_by` holds those names.
    """
    cells = cells.with_columns(split_by=pl.lit(None, pl.String))
    if not columns or cells["is_used"].all():
        return cells
    parts, first = [], 0
    for part in cells.partition_by("stratum"):
        uneven = [column for column in columns if _differ(*_tally(part, [column])[1:])]
        stratum = np.zeros(len(part), np.intp)
        if uneven:
            group, people, used = _tally(part, uneven)
            stratum = _strata_of_groups(people, used)[group]
        names = " and ".join(dict.fromkeys(f"'{columns[column]}'" for column in uneven))
        parts.append(
            part.with_columns(stratum=first + stratum, split_by=pl.lit(names or None, pl.String))
        )
        first += int(stratum.max()) + 1
    return pl.concat(parts)


def _tally(cells: pl.DataFrame, columns: list[str]) -> tuple[NDArray[np.intp], Floats, Floats]:
    """Each cell's group, and each group's numbers of people and of outcomes."""
    group = np.zeros(len(cells), np.intp)
    for column in columns:
        codes = cells[column].to_numpy()
        group = np.unique(group * (int(codes.max()) + 1) + codes, return_inverse=True)[1]
    people = cells["people"].to_numpy()
    used = np.bincount(group, people * cells["is_used"].to_numpy())
    return group, np.bincount(group, people).astype(float), used.astype(float)


def _differ(people: Floats, used: Floats) -> bool:
    """Whether the groups' shares with an outcome differ by more than chance, by Pearson's test."""
    if len(people) < 2 or used.sum() in (0, people.sum()):
        return False
    share, freedom = used.sum() / people.sum(), len(people) - 1
    spread = share * (1 - share)
    statistic = ((used - people * share) ** 2 / people).sum() / spread
    # Tiny groups make the statistic vary more than chi-squared does, so it is scaled back.
    extra = (1 / spread - 4) * ((1 / people).sum() - len(people) ** 2 / people.sum())
    scaled = freedom + (statistic - freedom) / sqrt(1 + extra / (2 * freedom))
    return chi_squared_tail(float(scaled), freedom) < _CHANCE_FOR_GROUPS


def _strata_of_groups(people: Floats, used: Floats) -> NDArray[np.intp]:
    """A number for each group. Groups with the same share have the same weight, and share one."""
    shares = used / people
    is_small = people * used.sum() / people.sum() < OUTCOMES_DUE
    if is_small.any() and not _differ(people[is_small], used[is_small]):
        shares[is_small] = used[is_small].sum() / people[is_small].sum()
    stratum = np.unique(shares, return_inverse=True)[1]
    unseen = people[shares == 0].sum()
    if unseen < max(OUTCOMES_DUE, TOO_MANY_UNSEEN * people.sum()):
        # A few people in groups without any outcome join as many from those that test least.
        stratum[stratum <= np.searchsorted(np.bincount(stratum, people).cumsum(), 2 * unseen)] = 0
    return stratum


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
