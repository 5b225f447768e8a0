"""Working out every figure, for all of a cohort or for one group of it."""

from collections.abc import Iterator, Sequence
from math import inf

import numpy as np
import polars as pl

from scoreform.accuracy import roc
from scoreform.accuracy.calibration import Calibration, calibration
from scoreform.accuracy.cohort import Cohort
from scoreform.accuracy.counts import Bools, Counts
from scoreform.accuracy.cutoffs import Performance, net_benefit, performance
from scoreform.accuracy.findings import Cutoff, Findings, Level, ScoreComparison
from scoreform.accuracy.goals import Goal, cutoff_for
from scoreform.accuracy.intervals import share, wilson
from scoreform.expressions.nodes import PROBABILITY, RESULT
from scoreform.program.nodes import UNDECIDED

_LOW, _HIGH, _MUST, _MAY = map(pl.col, ("low", "high", "must_test", "may_test"))
_HAS_VALUE = _HIGH.is_finite()
_IS_EXACT = _HAS_VALUE & (_LOW == _HIGH)
_OUTCOMES_DUE = 10
"""If this many outcomes are expected in a group and there is none, it was not tested."""
_RISK_STEPS = 20


class Analysis:
    def __init__(
        self, cohort: Cohort, cells: pl.DataFrame, prevalence: float | None, is_blind: bool = False
    ) -> None:
        self.cohort, self.scale, self.cells = cohort, cohort.scale, cells
        self.used = used = cells.filter("is_used")
        self.counts = Counts.of(used["high"], used["is_positive"], used["people"], used["weight"])
        lowest = self.counts.score[np.isfinite(self.counts.score)].min(initial=inf)
        self.is_below_every_outcome = _HAS_VALUE & _HIGH.lt(lowest)
        self.is_blind = is_blind or self._is_blind()
        self.prevalence = prevalence
        self.can_weigh = not self.is_blind and self.counts.has_both_outcomes

    def people(self, those: pl.Expr | bool = True) -> int:
        return int(self.cells.select(pl.col("people").filter(pl.lit(True) & those).sum()).item())

    def n(self, those: pl.Expr | bool = True) -> int:
        return self.people(pl.col("is_used") & those)

    def chosen(self, those: pl.Expr) -> Bools:
        return self.used.select(those).to_series().to_numpy()

    def within(self, cells: pl.DataFrame) -> "Analysis":
        """The analysis of a subgroup. A figure withheld for the cohort is withheld here too."""
        return Analysis(self.cohort, cells, self.prevalence, self.is_blind)

    def _is_blind(self) -> bool:
        below = ~_MAY if self.people(~_MAY) else ~_MUST
        if not self.n(below):
            return True
        # The programme may have worked to a lower cut-off than that of the score under review.
        unseen = self.people(self.is_below_every_outcome)
        return unseen * self.n(below) / self.people(below) >= _OUTCOMES_DUE

    def findings(self, cutoffs: Sequence[float]) -> Findings:
        """Without cut-offs, the long tables are left out."""
        scale, has_value = self.scale, self.chosen(_HAS_VALUE)
        ranked = self.counts.where(has_value & self.can_weigh)
        bottoms = self.counts.scored(self.used["low"]).where(has_value & self.can_weigh)
        exact = self.counts.where(self.chosen(_IS_EXACT) & self.can_weigh)
        curves = roc.curves(ranked, self.prevalence) if ranked.has_both_outcomes else None
        everyone = performance(self.counts, np.ones_like(has_value))
        return Findings(
            people=self.people(),
            n=self.n(),
            positive=self.n(pl.col("is_positive")),
            n_with_range=self.n(_HAS_VALUE & ~_IS_EXACT),
            n_without_value=self.n(~_HAS_VALUE),
            n_undecided=self.n(pl.col(RESULT) == UNDECIDED),
            is_blind=self.is_blind,
            in_force=self.cutoff(scale.title, None, _MUST, _MAY),
            cutoffs=tuple(
                self.cutoff(scale.from_text(c), c, _LOW.ge(c), _HIGH.ge(c)) for c in cutoffs
            ),
            result_cutoffs=tuple(self.result_cutoffs()),
            risk_by_value=tuple(
                level for level in self.values(cutoffs) if level.people and cutoffs
            ),
            risk_by_result=tuple(level for level in self.results() if level.people),
            prevalence=None if self.is_blind else everyone.ppv,
            auroc=roc.auroc(ranked),
            auroc_at_bottom_of_range=roc.auroc(bottoms),
            auroc_without_ranges=roc.auroc(exact),
            average_precision=curves.average_precision if curves else None,
            curves=curves,
            calibration=self.calibration(),
            comparison=self.comparison(),
            net_benefit=tuple(self.net_benefit() if cutoffs else ()),
        )

    def cutoff(self, label: str, from_: float | None, must: pl.Expr, may: pl.Expr) -> Cutoff:
        counts, tested, surely = self.counts, self.chosen(may), self.chosen(must)
        if self.is_blind or (tested.all() and self.people(~may)):
            return self.blind_cutoff(label, from_, must, may)
        shares, positive = (
            counts.size_at(self.prevalence if self.can_weigh else None),
            counts.positive,
        )
        table = np.bincount(2 * tested + positive, counts.people, 4)
        return Cutoff(
            **vars(performance(counts, tested, self.prevalence)),
            label=label,
            from_=from_,
            undecided=float(shares[tested & ~surely].sum()),
            sensitivity_without_undecided=(
                float(np.average(surely[positive], weights=shares[positive]))
                if positive.any()
                else None
            ),
            true_positives=int(table[3]),
            false_positives=int(table[2]),
            false_negatives=int(table[1]),
            true_negatives=int(table[0]),
        )

    def blind_cutoff(self, label: str, from_: float | None, must: pl.Expr, may: pl.Expr) -> Cutoff:
        """What is known without any outcome below the cut-off."""
        everyone = self.people()
        tested = wilson(self.people(may), everyone)
        if self.prevalence or not tested:
            return Cutoff(label=label, from_=from_)
        is_unseen = self.is_below_every_outcome | pl.col("weight_by_result").is_infinite()
        ppv = (
            None if self.people(may & is_unseen) else share(*self.counts.tallies(self.chosen(may)))
        )
        return Cutoff(
            label=label,
            from_=from_,
            tested=tested,
            found=ppv and ppv.over(tested.inverse()),
            ppv=ppv,
            undecided=self.people(may & ~must) / everyone,
        )

    def result_cutoffs(self) -> Iterator[Cutoff]:
        for rank, name in list(enumerate(self.scale.ranked))[1:]:
            label = f"{self.scale.decision.results[name].label} or above"
            must, may = (pl.col(f"{end}_rank") >= rank for end in ("lowest", "highest"))
            yield self.cutoff(label, rank, must, may)

    def level(self, label: str, those: pl.Expr) -> Level:
        counts, chosen = self.counts, self.chosen(those)
        figures = performance(counts, chosen, self.prevalence) if chosen.any() else Performance()
        return Level(
            label,
            people=self.people(those),
            n=int(counts.people[chosen].sum()),
            positive=int(counts.people[chosen & counts.positive].sum()),
            risk=None if self.is_blind and self.prevalence else figures.ppv,
            likelihood_ratio=None if self.is_blind else figures.lr_positive,
        )

    def values(self, cutoffs: Sequence[float]) -> Iterator[Level]:
        scale = self.scale
        for start, end in zip(cutoffs, [*cutoffs[1:], inf], strict=False):
            label = scale.text(start)
            if not scale.is_stepped:
                label = (
                    f"{label} to under {scale.text(end)}" if end < inf else scale.from_text(start)
                )
            yield self.level(label, _IS_EXACT & _HIGH.is_between(start, end, closed="left"))
        yield self.level("A range", _HAS_VALUE & ~_IS_EXACT)
        yield self.level(f"No {scale.kind}", ~_HAS_VALUE)

    def results(self) -> Iterator[Level]:
        result = pl.col(RESULT)
        for name in self.scale.ranked:
            yield self.level(self.scale.decision.results[name].label, result == name)
        yield self.level("Undecided, but tested in any case", (result == UNDECIDED) & _MUST)
        yield self.level("Undecided", (result == UNDECIDED) & ~_MUST)

    def goal(self, goal: Goal) -> Goal:
        counts, cells = self.counts, self.cells
        if self.is_blind:
            counts = Counts.of(cells["high"], np.zeros(len(cells)), cells["people"])
        if self.prevalence and not self.can_weigh:
            return goal
        counts = counts.scored(self.scale.rounded_down(counts.score))
        return Goal(goal.kind, goal.value, cutoff_for(goal, counts, self.prevalence))

    def calibration(self) -> Calibration | None:
        counts = self.counts.scored(self.used[PROBABILITY])
        return calibration(
            counts.where(np.isfinite(counts.score) & self.can_weigh), self.prevalence
        )

    def comparison(self) -> ScoreComparison | None:
        if not (self.cohort.other and self.can_weigh):
            return None
        has_result = pl.col("other_may_test").is_not_null()
        both = self.within(self.cells.filter(has_result))
        has_values = both.chosen(_HAS_VALUE & pl.col("other_high").is_finite()) & both.can_weigh
        ours = both.counts.where(has_values)
        theirs = both.counts.scored(both.used["other_high"]).where(has_values)
        must, may = pl.col("other_must_test"), pl.col("other_may_test")
        if not both.n():
            return None
        return ScoreComparison(
            n=both.n(),
            ours=both.cutoff(self.scale.title, None, _MUST, _MAY),
            theirs=both.cutoff(self.cohort.other.title, None, must, may),
            our_auroc=roc.auroc(ours),
            their_auroc=roc.auroc(theirs),
            difference=roc.compare(ours, theirs.score),
            their_curves=roc.curves(theirs, self.prevalence) if theirs.has_both_outcomes else None,
        )

    def net_benefit(self) -> Iterator[dict[str, float]]:
        """Each testing strategy's net benefit, at thresholds up to a few times the prevalence."""
        if not self.can_weigh:
            return
        wanted = 3 * (self.prevalence or self.counts.prevalence)
        highest = next((top for top in (0.02, 0.05, 0.1, 0.2, 0.4) if top >= wanted), 0.8)
        ways = {"in_force": self.chosen(_MAY), "everyone": np.ones(len(self.used), bool)}
        if self.cohort.other and not self.used["other_may_test"].has_nulls():
            ways["other"] = self.chosen(pl.col("other_may_test"))
        for step in range(1, _RISK_STEPS + 1):
            risk = round(highest * step / _RISK_STEPS, 6)
            if self.scale.decision.probability:
                ways["by_probability"] = self.chosen(pl.col("highest_probability") >= risk)
            yield {"risk": risk} | {
                way: net_benefit(self.counts, chosen, risk, self.prevalence)
                for way, chosen in ways.items()
            }
