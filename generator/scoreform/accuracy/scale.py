"""What a score's cut-offs are set on, and where each person stands on it."""

from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Self

import numpy as np
import polars as pl

from scoreform.accuracy.counts import Floats
from scoreform.accuracy.terms import Terms
from scoreform.definition.loading import Definition
from scoreform.definition.schema import Score
from scoreform.expressions.nodes import COMPARED_PLACES, TOTAL
from scoreform.formats.plots import Axis
from scoreform.program import fields
from scoreform.program.about import About
from scoreform.program.display import has_fixed_values
from scoreform.program.nodes import Decision, Node, Result
from scoreform.system.errors import Problem, ScoreformError, did_you_mean
from scoreform.tables.outputs import decision_named
from scoreform.tables.scoring import possible_field

_MOST_TOTALS = 80
"""With more, the cut-offs are round numbers."""
_ROUND_PROBABILITIES = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_FINEST_PLACES = 3


@dataclass(frozen=True)
class Scale:
    definition: Definition
    name: str
    """The decision's total, its probability, or itself: its results' ranks, the mildest 0."""
    tested_from: str
    """The mildest result that counts as tested."""
    is_stepped: bool = True
    """It has few values, and each is a cut-off."""
    classification: str | None = None
    """None for the score's own result."""

    @classmethod
    def of(
        cls,
        definition: Definition,
        scored: pl.DataFrame,
        tested_from: str | None,
        classification: str | None = None,
    ) -> Self:
        program = definition.program
        decision = decision_named(program, classification)
        classification = decision.classification
        tested_from = tested_from or _lowest_with_a_condition(decision)
        if tested_from not in decision.results:
            cause = f"{program.about.id} has no result '{tested_from}'."
            raise ScoreformError(Problem(cause, did_you_mean(tested_from, decision.results)))
        if decision.total:
            _, highest = fields.range_fields(program.nodes[decision.total])
            # "From this total" would be upside down for a score on which low totals are the danger.
            trend = scored.select(pl.corr(highest, _ranks(decision)[1])).item()
            is_fixed = has_fixed_values(program, decision.total)
            if not (trend or 0) < 0 and (is_fixed or not decision.probability):
                is_stepped = is_fixed and scored[highest].n_unique() <= _MOST_TOTALS
                return cls(definition, decision.total, tested_from, is_stepped, classification)
        if decision.probability:
            return cls(definition, decision.probability, tested_from, False, classification)
        return cls(definition, decision.name, tested_from, True, classification)

    @property
    def score(self) -> Score:
        return self.definition.score

    @property
    def about(self) -> About:
        return self.definition.program.about

    @property
    def decision(self) -> Decision:
        return decision_named(self.definition.program, self.classification)

    @cached_property
    def terms(self) -> Terms:
        return Terms.of(self.definition, self.decision, self.tested_from)

    @property
    def reached(self) -> list[Result]:
        """The results that count as tested, mildest first."""
        return self._results(self.ranked[self.ranked.index(self.tested_from) :])

    @property
    def unreached(self) -> list[Result]:
        return self._results(self.ranked[: self.ranked.index(self.tested_from)])

    def _results(self, names: list[str]) -> list[Result]:
        return [self.decision.results[name] for name in names if name not in self.terms.not_for]

    @property
    def reached_text(self) -> str:
        return "the result " + " or ".join(f"“{result.label}”" for result in self.reached)

    @property
    def questions(self) -> list[str]:
        """Those whose answers can change the total or the result."""
        return self.definition.program.questions_for([self.name, self.decision.name])

    def caution_at(self, cutoff: float | None) -> str | None:
        """What the score itself says against this cut-off."""
        if cutoff is None or self.kind != TOTAL:
            return None
        said = (c.say for c in self.terms.cautions if c.from_ is not None and cutoff >= c.from_)
        return " ".join(said) or None

    @property
    def general_cautions(self) -> list[str]:
        """The score's own cautions that cannot be placed at some cut-offs only."""
        return [c.say for c in self.terms.cautions if c.from_ is None or self.kind != TOTAL]

    @property
    def notes(self) -> list[str]:
        """The score's notes, less those that are shown as cautions."""
        shown = [caution.say for caution in self.terms.cautions]
        return [note for note in self.score.attributed_notes if note not in shown]

    @property
    def title(self) -> str:
        own = self.about.title
        return (
            f"{own}: {self.decision.label or self.classification}" if self.classification else own
        )

    @property
    def kind(self) -> str:
        """`total`, `probability` or `result`."""
        return self.name.partition(".")[0]

    @property
    def node(self) -> Node:
        return self.definition.program.nodes[self.name]

    @property
    def is_ranks(self) -> bool:
        return self.name == self.decision.name

    @property
    def ranked(self) -> list[str]:
        """The results, mildest first."""
        return [*self.decision.results][::-1]

    @property
    def stated_cutoff(self) -> float | None:
        """The cut-off on this scale that the definition gives for the result `tested_from`."""
        condition = self.decision.own_conditions.get(self.tested_from)
        stated = condition and self.definition.program.threshold(condition)
        if stated and stated.name == self.name and stated.operator == ">=":
            return float(stated.value)
        return None

    def places(self) -> dict[str, pl.Expr]:
        """From a scored row, the two ends of its rank and of its place on this scale.

        Someone with no total is beyond every cut-off, on the side that the result says.
        """
        lowest, highest = _ranks(self.decision)
        line = self.ranked.index(self.tested_from)
        must, may = lowest >= line, highest >= line

        def placed(value: pl.Expr, is_tested: pl.Expr) -> pl.Expr:
            beyond = pl.when(is_tested).then(inf).otherwise(-inf)
            return value.cast(pl.Float64).round(COMPARED_PLACES).fill_null(beyond)

        nodes, name = self.definition.program.nodes, self.decision.probability
        likeliest = pl.col(fields.range_fields(nodes[name])[1]) if name else pl.lit(None)
        ends = map(pl.col, fields.range_fields(self.node))
        low, high = (lowest, highest) if self.is_ranks else ends
        return {
            "lowest_rank": lowest,
            "highest_rank": highest,
            "must_test": must,
            "may_test": may,
            "low": placed(low, must),
            "high": placed(high, may),
            "highest_probability": placed(likeliest, may),
        }

    def in_force(self, cells: pl.DataFrame) -> float | None:
        """The cut-off that the definition states, or else the one that its results come to."""
        if (stated := self.stated_cutoff) is not None:
            return stated
        placed = cells.filter(pl.col("high").is_finite())
        high, is_tested = placed["high"].to_numpy(), placed["may_test"].to_numpy()
        lowest = float(self.rounded_down(high[is_tested]).min(initial=inf))
        return lowest if high[~is_tested].max(initial=-inf) < lowest < inf else None

    def rounded_down(self, values: Floats) -> Floats:
        """Round down to numbers that a cut-off could be written as."""
        if self.is_stepped:
            return values
        steps = 10**_FINEST_PLACES
        rounded: Floats = np.floor((values * steps).round(COMPARED_PLACES)) / steps
        return rounded

    def cutoffs(self, cells: pl.DataFrame) -> list[float]:
        values = np.unique(cells.select("low", "high").to_numpy())
        values = values[np.isfinite(values)]
        if self.is_ranks:
            values = values[[self.ranked[int(v)] not in self.terms.not_for for v in values]]
        if self.is_stepped or not len(values):
            return list(map(float, values))
        ticks = Axis.around("", values).ticks(most=20)
        steps = _ROUND_PROBABILITIES if self.node.percent else [tick for tick, _ in ticks]
        first = max((step for step in steps if step <= values[0]), default=-inf)
        return [round(float(s), COMPARED_PLACES) for s in steps if first <= s <= values[-1]]

    def text(self, value: float) -> str:
        if self.is_ranks:
            return self.decision.results[self.ranked[int(value)]].label
        figure = f"{100 * value:.8g}%" if self.node.percent else f"{value + 0:.10g}"
        return figure.replace("-", "−")

    def from_text(self, value: float) -> str:
        return f"{self.text(value)} or {'above' if self.is_ranks else 'more'}"


def _lowest_with_a_condition(decision: Decision) -> str:
    """Results between it and the mildest are ways out of an algorithm, such as 'too old'."""
    names = list(decision.results)
    tested = [result for result, test in decision.own_conditions.items() if test]
    return (tested or names[:-1] or names)[-1]


def _ranks(decision: Decision) -> tuple[pl.Expr, pl.Expr]:
    """The ranks of the mildest and of the most severe result that is still possible."""
    ranked = enumerate([*decision.results][::-1])
    possible = [pl.when(possible_field(name, decision)).then(rank) for rank, name in ranked]
    return pl.coalesce(possible), pl.coalesce(reversed(possible))
