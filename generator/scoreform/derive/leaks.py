"""Predictors that give the outcome away, as a treatment or a part of the diagnosis does."""

from collections.abc import Iterator
from math import exp, lgamma
from pathlib import Path

import numpy as np

from scoreform.accuracy.counts import Bools
from scoreform.derive.options import Options
from scoreform.derive.regression import Floats, tally
from scoreform.derive.study import Predictor, Study
from scoreform.derive.validation import auroc
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables.table import simple_name

LEAKING_NUMBER, LEAKING_ANSWER, SUSPECT = 0.99, 0.95, 0.9
"""AUROCs of one predictor alone. A number ranks people more finely than an answer can."""
FEWEST_TO_JUDGE = 5
NEARLY_ALL = 0.95
FALSE_ALARMS = 0.001
"""The share of tables without a leak in which chance alone may make a category look like one."""

_FIX = (
    "Use --exclude for what is part of the diagnosis, or was recorded after it. If it is truly"
    " known beforehand, name it with --require, or list the predictors with --predictor."
)


def check_leaks(study: Study, options: Options, file: Path) -> list[str]:
    """Refuse every leak at once. Return warnings of weaker ones, and of those that were named."""
    chosen = set(map(simple_name, (*options.predictor, *options.require)))
    chance = FALSE_ALARMS / max(sum(len(one.answers) + 1 for one in study.predictors), 1)
    leaks, suspects, problems, warnings = [], [], [], []
    for predictor, column in zip(study.predictors, study.values.T, strict=True):
        is_chosen = simple_name(predictor.column) in chosen
        alone = _auroc_alone(predictor, column, study.outcome)
        found = f"'{predictor.column}' ({alone:.2f})"
        if alone >= (LEAKING_NUMBER if predictor.numeric else LEAKING_ANSWER) and not is_chosen:
            leaks.append(found)
            continue
        if alone >= SUSPECT:
            suspects.append(found)
        for cause in _telling_categories(predictor, column, study.outcome, chance):
            if is_chosen:
                warnings.append(f"{cause} Make sure that it is known before the outcome.")
            else:
                problems.append(Problem(cause, _FIX, file))
    if leaks:
        cause = f"The outcome leaks. These alone have an AUROC near 1: {', '.join(leaks)}."
        problems.insert(0, Problem(cause, _FIX, file))
    if problems:
        raise ScoreformError(*problems)
    if suspects:
        warnings.append(
            f"These alone have a high AUROC: {', '.join(suspects)}."
            " Make sure that each is known before the outcome, or it leaks."
        )
    return warnings


def _auroc_alone(predictor: Predictor, column: Floats, outcome: Floats) -> float:
    """One predictor's AUROC, by its values or by its blanks, since either can leak the outcome."""
    known = ~np.isnan(column)
    values, of_known = column[known], outcome[known]
    if predictor.kind == "choices":
        places = values.astype(np.intp)
        values = np.divide(*(of[places] for of in tally(places, of_known)))
    areas = [0.5 if known.all() else auroc(1.0 * known, outcome)]
    if min(of_known.sum(), (1 - of_known).sum()) >= FEWEST_TO_JUDGE:
        areas.append(auroc(values, of_known))
    return max(max(area, 1 - area) for area in areas)


def _telling_categories(
    predictor: Predictor, column: Floats, outcome: Floats, chance: float
) -> Iterator[str]:
    """The AUROC misses these, since a category may hold only a few of the cases."""
    groups = {f"is '{answer}'": column == code for code, answer in enumerate(predictor.answers)}
    groups |= {"is blank": np.isnan(column), "is filled in": ~np.isnan(column)}
    for wording, group in groups.items():
        if any(_settles(group, outcome == side, chance) for side in (0, 1)):
            yield (
                f"A category gives the outcome away. Where '{predictor.column}' {wording},"
                f" {outcome[group].sum():,.0f} of {group.sum():,} people have it, against"
                f" {outcome[~group].mean():.0%} of the others."
            )


def _settles(group: Bools, alike: Bools, chance: float) -> bool:
    """Whether so many of the group are alike that chance cannot be the reason."""
    people, inside, everyone = int(group.sum()), int(alike[group].sum()), len(group)
    if not FEWEST_TO_JUDGE <= people < everyone:
        return False
    # Where most people are alike anyway, any good predictor makes nearly all of a group so.
    if inside < people * (NEARLY_ALL if alike[~group].mean() < 0.5 else 1):
        return False
    total = int(alike.sum())
    fishers_p = sum(
        exp(_ways(total, some) + _ways(everyone - total, people - some) - _ways(everyone, people))
        for some in range(inside, min(people, total) + 1)
    )
    return fishers_p < chance


def _ways(of: int, some: int) -> float:
    """The log of the number of ways to choose."""
    return lgamma(of + 1) - lgamma(some + 1) - lgamma(of - some + 1)
