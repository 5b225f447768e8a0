"""What a score's cut-offs are set on, and where each person stands on it."""

from dataclasses import dataclass
from math import inf
from typing import Self

import numpy as np
import polars as pl

from scoreform.accuracy.counts import Floats
from scoreform.definition.loading import Definition
from scoreform.definition.schema import Score
from scoreform.expressions.nodes import COMPARED_PLACES, PROBABILITY, RESULT, TOTAL
from scoreform.formats.plots import Axis
from scoreform.program import fields
from scoreform.program.display import has_fixed_values
from scoreform.system.errors import Problem, ScoreformError, did_you_mean
from scoreform.tables.scoring import possible_field

_MOST_TOTALS = 80
"""With more, the cut-offs are round numbers."""
_ROUND_PROBABILITIES = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_FINEST_PLACES = 3
_ENDS = {
    TOTAL: (fields.TOTAL_MIN, fields.TOTAL_MAX),
    PROBABILITY: (fields.PROBABILITY_MIN, fields.PROBABILITY_MAX),
}


@dataclass(frozen=True)
class Scale:
    definition: Definition
    name: str
    """`total`, `probability`, or `result`: the results' ranks, from 0 for the mildest."""
    tested_from: str
    """The mildest result that counts as tested."""
    is_stepped: bool = True
    """It has few values, and each is a cut-off."""

    @classmethod
    def of(cls, definition: Definition, scored: pl.DataFrame, tested_from: str | None) -> Self:
        score = definition.score
        tested_from = tested_from or _lowest_with_a_condition(score)
        if tested_from not in score.results:
            cause = f"{score.id} has no result '{tested_from}'."
            raise ScoreformError(Problem(cause, did_you_mean(tested_from, score.results)))
        # "From this total" would be upside down for a score on which low totals are the danger.
        trend = scored.select(pl.corr(fields.TOTAL_MAX, _ranks(score)[1])).item()
        if score.points and not (trend or 0) < 0:
            is_fixed = has_fixed_values(definition.program, TOTAL)
            if is_fixed or not score.probability:
                is_stepped = is_fixed and scored[fields.TOTAL_MAX].n_unique() <= _MOST_TOTALS
                return cls(definition, TOTAL, tested_from, is_stepped)
        if score.probability:
            return cls(definition, PROBABILITY, tested_from, is_stepped=False)
        return cls(definition, RESULT, tested_from)

    @property
    def score(self) -> Score:
        return self.definition.score

    @property
    def ranked(self) -> list[str]:
        return [*self.score.results][::-1]

    def places(self) -> dict[str, pl.Expr]:
        """From a scored row, the two ends of its rank and of its place on this scale.

        Someone with no total is beyond every cut-off, on the side that the result says.
        """
        lowest, highest = _ranks(self.score)
        line = self.ranked.index(self.tested_from)
        must, may = lowest >= line, highest >= line

        def placed(value: pl.Expr, is_tested: pl.Expr) -> pl.Expr:
            beyond = pl.when(is_tested).then(inf).otherwise(-inf)
            return value.cast(pl.Float64).round(COMPARED_PLACES).fill_null(beyond)

        low, high = map(pl.col, _ENDS[self.name]) if self.name in _ENDS else (lowest, highest)
        return {
            "lowest_rank": lowest,
            "highest_rank": highest,
            "must_test": must,
            "may_test": may,
            "low": placed(low, must),
            "high": placed(high, may),
            "highest_probability": placed(pl.col(fields.PROBABILITY_MAX), may),
        }

    def in_force(self, cells: pl.DataFrame) -> float | None:
        """The cut-off that the definition states, or else the one that its results come to."""
        condition = self.score.results[self.tested_from].condition
        stated = condition and self.definition.program.threshold(condition)
        if stated and stated.name == self.name and stated.operator == ">=":
            return float(stated.value)
        placed = cells.filter(pl.col("high").is_finite())
        high, is_tested = placed["high"].to_numpy(), placed["may_test"].to_numpy()
        lowest = float(self.rounded_down(high[is_tested]).min(initial=inf))
        return lowest if high[~is_tested].max(initial=-inf) < lowest < inf else None

    def rounded_down(self, values: Floats) -> Floats:
        """To numbers that a cut-off could be written as."""
        if self.is_stepped:
            return values
        steps = 10**_FINEST_PLACES
        rounded: Floats = np.floor((values * steps).round(COMPARED_PLACES)) / steps
        return rounded

    def cutoffs(self, cells: pl.DataFrame) -> list[float]:
        values = np.unique(cells.select("low", "high").to_numpy())
        values = values[np.isfinite(values)]
        if self.is_stepped or not len(values):
            return list(map(float, values))
        ticks = Axis.around("", values).ticks(most=20)
        steps = _ROUND_PROBABILITIES if self.name == PROBABILITY else [tick for tick, _ in ticks]
        first = max((step for step in steps if step <= values[0]), default=-inf)
        return [round(float(s), COMPARED_PLACES) for s in steps if first <= s <= values[-1]]

    def text(self, value: float) -> str:
        if self.name == RESULT:
            return self.score.results[self.ranked[int(value)]].label
        figure = f"{100 * value:.8g}%" if self.name == PROBABILITY else f"{value + 0:.10g}"
        return figure.replace("-", "−")

    def from_text(self, value: float) -> str:
        return f"{self.text(value)} or {'above' if self.name == RESULT else 'more'}"


def _lowest_with_a_condition(score: Score) -> str:
    """Results between it and the mildest are ways out of an algorithm, such as 'too old'."""
    names = list(score.results)
    return ([name for name in names if score.results[name].condition] or names[:-1] or names)[-1]


def _ranks(score: Score) -> tuple[pl.Expr, pl.Expr]:
    """Of the mildest and of the most severe result that is still possible."""
    ranked = enumerate([*score.results][::-1])
    possible = [pl.when(possible_field(name)).then(rank) for rank, name in ranked]
    return pl.coalesce(possible), pl.coalesce(reversed(possible))
