"""Stepwise logistic regression, after Auld et al., PLOS Medicine 2021."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, combinations_with_replacement

import numpy as np
from numpy.random import Generator
from scipy.special import chdtrc

from scoreform.derive.imputation import imputed
from scoreform.derive.models import Fit, Records, items_of, points_table, records
from scoreform.derive.options import Direction, Options
from scoreform.derive.regression import Floats, regress, standardised, tally
from scoreform.derive.study import Study, Term, design

POWERS = (-2, -1, -0.5, 0, 0.5, 1, 2, 3)
CURVED_BELOW = 0.05
MOST_POINTS = 10
FOREST_TREES = 500
MOST_ROWS_PER_TREE = 2000


@dataclass(frozen=True)
class Shape:
    """How a predictor enters the selection."""

    columns: Floats
    powers: tuple[float, ...] = ()
    """Of its fractional polynomial, if it is not linear."""
    p_value: float | None = None
    """Of the test of non-linearity."""


def fit(study: Study, options: Options, random: Generator) -> Fit:
    study = imputed(study, random)
    shapes = [shape_of(study, index) for index in range(len(study.predictors))]
    chosen = select(
        [shape.columns for shape in shapes],
        study.outcome,
        options.direction,
        lambda deviance, degrees: np.log(options.p_value) - _log_p(deviance, degrees),
        required=[index for index, one in enumerate(study.predictors) if one.required],
        most=options.items,
    )
    terms = [term for index in chosen for term in _categories(study, index, shapes[index])]
    coefficients = regress(design(terms, study.values), study.outcome)[0][1:]
    points = rescale(coefficients)

    def details() -> dict[str, Records]:
        return {
            "coefficients": records(study, terms, coefficient=coefficients, points=points),
            "ranking": _ranking(study, shapes, chosen, options.seed),
        }

    return Fit(points_table(study, items_of(study, terms, points), options), details=details)


def rescale(coefficients: Floats) -> Floats:
    """Divide by the smallest and round. One next to zero would blow up the rest, so is passed."""
    sizes = np.abs(coefficients)
    if not sizes.any():
        return sizes
    unit: float = sizes[sizes >= sizes.max() / MOST_POINTS].min()
    return np.rint(coefficients / unit)


def select(
    blocks: Sequence[Floats],
    outcome: Floats,
    direction: Direction,
    merit: Callable[[float, int], float],
    required: Collection[int] = (),
    most: int | None = None,
) -> list[int]:
    """The blocks of columns to keep.

    A block stays or enters if `merit(fall in deviance, degrees of freedom)` is above zero.
    """

    @cache
    def deviance(kept: frozenset[int]) -> float:
        columns = np.hstack([np.empty((len(outcome), 0)), *(blocks[i] for i in sorted(kept))])
        return 2 * regress(columns, outcome)[1]

    def worth(block: int) -> float:
        fall = deviance(kept - {block}) - deviance(kept | {block})
        return merit(max(fall, 0), blocks[block].shape[1])

    usable = frozenset(index for index, block in enumerate(blocks) if block.size)
    kept = usable if direction == "backward" else usable.intersection(required)
    most, visited = most or len(blocks), set()
    while kept not in visited:
        visited.add(kept)
        if direction != "backward" and len(kept) < most:
            best = max(sorted(usable - kept), key=worth, default=None)
            if best is not None and worth(best) > 0:
                kept |= {best}
        if direction != "forward":
            worst = min(sorted(kept.difference(required)), key=worth, default=None)
            if worst is not None and (worth(worst) <= 0 or len(kept) > most):
                kept -= {worst}
    return sorted(kept)


def _log_p(deviance: float, degrees: int) -> float:
    return float(np.log(chdtrc(degrees, deviance) + 1e-300))


def shape_of(study: Study, index: int) -> Shape:
    """Test a number's straight line against its best two-term fractional polynomial."""
    linear = standardised(design(study.contrasts(index), study.values))[0]
    distinct, merged = np.unique(study.values[:, index], return_inverse=True)
    if not study.predictors[index].numeric or len(distinct) < 5:
        return Shape(linear)
    cases, people = tally(merged, study.outcome)
    positive = distinct if distinct[0] > 0 else distinct - distinct[0] + np.ptp(distinct) / 20

    def curve(powers: tuple[float, float]) -> Floats:
        first, second = (positive**power if power else np.log(positive) for power in powers)
        pair = np.column_stack(
            [first, second * np.log(positive) if len(set(powers)) < 2 else second]
        )
        return standardised(pair)[0]

    fits = {
        powers: regress(curve(powers), cases, people)[1]
        for powers in combinations_with_replacement(POWERS, 2)
    }
    best = min(fits, key=fits.__getitem__)
    p_value = float(chdtrc(3, max(2 * (regress(linear, study.outcome)[1] - fits[best]), 0)))
    if p_value < CURVED_BELOW:
        return Shape(curve(best)[merged], best, p_value)
    return Shape(linear, (), p_value)


def _categories(study: Study, index: int, shape: Shape) -> list[Term]:
    """A number gets its best cut-point, or its best two if it is not linear."""
    if not study.predictors[index].numeric:
        return study.contrasts(index)
    conditions = study.conditions(index)
    if study.predictors[index].cuts:
        return conditions
    distinct, merged = np.unique(design(conditions, study.values).sum(1), return_inverse=True)
    cases, people = tally(merged, study.outcome)
    best = min(
        combinations(range(len(conditions)), min(len(conditions), 2 if shape.powers else 1)),
        key=lambda places: regress((distinct[:, None] > places).astype(float), cases, people)[1],
    )
    return [conditions[place] for place in best]


def _ranking(study: Study, shapes: Sequence[Shape], chosen: Sequence[int], seed: int) -> Records:
    from sklearn.ensemble import RandomForestClassifier

    terms = study.all_contrasts()
    rows = min(len(study.outcome), MOST_ROWS_PER_TREE)
    forest = RandomForestClassifier(FOREST_TREES, max_samples=rows, random_state=seed % 2**32)
    forest.fit(design(terms, study.values), study.outcome)
    gini = np.bincount([t.predictor for t in terms], forest.feature_importances_, len(shapes))
    return [
        {
            "predictor": study.predictors[index].column,
            "forest_importance": float(gini[index]),
            "selected": "yes" if index in chosen else "no",
            "non_linearity_p_value": shapes[index].p_value,
            "powers": ", ".join(map(str, shapes[index].powers)),
        }
        for index in np.argsort(-gini).tolist()
    ]
