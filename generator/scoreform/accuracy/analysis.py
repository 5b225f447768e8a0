"""Working out every figure, for all of a cohort or for one group of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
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
from scoreform.accuracy.intervals import Estimate, WeightedCount, share, wilson
from scoreform.accuracy.weights import OUTCOMES_DUE, STANDS_FOR, TOO_MANY_UNSEEN, is_even
from scoreform.expressions.nodes import PROBABILITY, RESULT
from scoreform.program.nodes import UNDECIDED

_LOW, _HIGH, _MUST, _MAY = map(pl.col, ("low", "high", "must_test", "may_test"))
_HAS_VALUE = _HIGH.is_finite()
_IS_EXACT = _HAS_VALUE & (_LOW == _HIGH)
_IS_OPEN_BY_RULE = _IS_EXACT & pl.col(RESULT).eq(UNDECIDED) & ~_MUST
"""The total is known, but an unknown answer may bring in a rule that overrides it."""
_POSITIVE = pl.col("is_positive")
UNSPOKEN_FOR = pl.col("stands_for").is_infinite()
"""Nobody in their stratum has an outcome."""
IN_UNSEEN_GROUP = UNSPOKEN_FOR & pl.col("split_by").is_not_null()
"""Others with their score have an outcome, but nobody at their site or in their subgroup."""
_OUTCOMES = pl.col("people") * pl.col("is_used")
_SHARE_POSITIVE = (_OUTCOMES * _POSITIVE).sum() / _OUTCOMES.sum()
IN_POSITIVE_GROUP = (
    pl.col("split_by").is_not_null()
    & ((_OUTCOMES.sum() >= OUTCOMES_DUE) & (_SHARE_POSITIVE >= 0.95)).over("stratum")
    & (_SHARE_POSITIVE < 0.75).over("given")
)
"""Their site records only positive outcomes, or their subgroup follows from the outcome."""
_MUCH_RARER = 2 / 3
_RISK_STEPS = 20


class Blindness(Enum):
    """Why the data cannot show who is missed."""

    NONE_BELOW = auto()
    NONE_OF_LOWEST = auto()
    NONE_OF_SOME = auto()
    NONE_IN_GROUPS = auto()
    ONLY_POSITIVES = auto()
    ONLY_POSITIVES_IN_GROUPS = auto()
    PICKED = auto()


class Analysis:
    def __init__(
        self,
        cohort: Cohort,
        cells: pl.DataFrame,
        prevalence: float | None,
        blindness: Blindness | None = None,
    ) -> None:
        self.cohort, self.scale, self.prevalence = cohort, cohort.scale, prevalence
        self.cells = cells = cells.with_columns(stands_for=STANDS_FOR)
        self.used = used = cells.filter("is_used")
        self.is_weighted = cohort.is_drawn or not is_even(cells)
        weight = used["stands_for"] if self.is_weighted else 1
        self.counts = Counts.of(used["high"], used["is_positive"], used["people"], weight)
        lowest = self.counts.score[np.isfinite(self.counts.score)].min(initial=inf)
        self.is_below_every_outcome = _HAS_VALUE & _HIGH.lt(lowest)
        self.below = ~_MAY if self.people(~_MAY) else ~_MUST
        self.blindness = blindness or self._blindness()
        self.is_blind = self.blindness is not None
        self.can_weigh = not self.is_blind and self.counts.has_both_outcomes

    def people(self, those: pl.Expr | bool = True) -> int:
        return _count(self.cells, those)

    def n(self, those: pl.Expr | bool = True) -> int:
        return _count(self.used, those)

    def chosen(self, those: pl.Expr) -> Bools:
        return self.used.select(those).to_series().to_numpy()

    def within(self, cells: pl.DataFrame) -> "Analysis":
        """The analysis of a subgroup. A figure withheld for the cohort is withheld here too,
        unless the cause lies only in some of the groups."""
        inherited = None if self.blindness is Blindness.NONE_IN_GROUPS else self.blindness
        return Analysis(self.cohort, cells, self.prevalence, inherited)

    def split_by(self, those: pl.Expr | bool = True) -> str:
        """The columns within whose groups these people are corrected, in words."""
        names = self.cells.filter(those)["split_by"].drop_nulls().unique().str.split(" and ")
        return " and ".join(sorted({name for some in names for name in some}))

    def _blindness(self) -> Blindness | None:
        below, above = self.below, ~self.below
        people, n = self.people(below), self.n(below)
        if not n:
            return Blindness.NONE_BELOW
        if self.cells["is_used"].all():
            return None
        many = max(OUTCOMES_DUE, TOO_MANY_UNSEEN * people)
        # The programme may have worked to a lower cut-off than that of the score under review.
        lowest = self.people(self.is_below_every_outcome)
        if lowest >= many and lowest * n / people >= OUTCOMES_DUE:
            return Blindness.NONE_OF_LOWEST
        if self.people(below & UNSPOKEN_FOR & ~IN_UNSEEN_GROUP) >= many:
            return Blindness.NONE_OF_SOME
        if self.counts.positive.all():
            return Blindness.ONLY_POSITIVES
        # Low scorers who are sicker than the high ones were tested because they looked ill.
        n_above = self.n(above)
        is_rare = n * self.people(above) < _MUCH_RARER * people * n_above
        is_sicker = self.n(below & _POSITIVE) * n_above > self.n(above & _POSITIVE) * n
        if is_rare and is_sicker and not self.cohort.is_drawn:
            return Blindness.PICKED
        if not self.cells["split_by"].count():
            return None
        if self.people(IN_POSITIVE_GROUP):
            return Blindness.ONLY_POSITIVES_IN_GROUPS
        if any(
            self.people(side & IN_UNSEEN_GROUP)
            >= max(OUTCOMES_DUE, TOO_MANY_UNSEEN * self.people(side))
            for side in (below, above)
        ):
            return Blindness.NONE_IN_GROUPS
        return None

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
            positive=self.n(_POSITIVE),
            n_with_range=self.n(_HAS_VALUE & ~_IS_EXACT),
            n_without_value=self.n(~_HAS_VALUE),
            n_undecided=self.n(pl.col(RESULT) == UNDECIDED),
            is_blind=self.is_blind,
            is_weighted=self.is_weighted,
            in_force=self.cutoff(scale.title, None, _MUST, _MAY),
            cutoffs=tuple(map(self.cutoff_at, cutoffs)),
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

    def cutoff_at(self, value: float) -> Cutoff:
        must = _LOW.ge(value) & ~_IS_OPEN_BY_RULE
        row = self.cutoff(self.scale.from_text(value), value, must, _HIGH.ge(value))
        return replace(row, caution=self.scale.caution_at(value))

    def cutoff(self, label: str, from_: float | None, must: pl.Expr, may: pl.Expr) -> Cutoff:
        if self.is_blind:
            return self.blind_cutoff(label, from_, must, may)
        counts, tested, surely = self.counts, self.chosen(may), self.chosen(must)
        shares = counts.size_at(self.prevalence if self.can_weigh else None)
        figures = performance(counts, tested, self.prevalence)
        undecided = float(shares[tested & ~surely].sum())
        if self.is_weighted and self.prevalence is None:
            # Who reaches a cut-off is known for everyone, and needs no estimate.
            everyone = self.people(~UNSPOKEN_FOR)
            reached = wilson(self.people(may & ~UNSPOKEN_FOR), everyone)
            figures = replace(figures, tested=reached, found=_at_most(figures.found, reached))
            undecided = self.people(may & ~must & ~UNSPOKEN_FOR) / everyone
        row = Cutoff(label=label, from_=from_, undecided=undecided)
        if tested.all() and self.people(~may):  # Nobody below this cut-off has an outcome.
            return replace(row, tested=figures.tested, found=figures.found, ppv=figures.ppv)
        positive = counts.positive
        table = np.bincount(2 * tested + positive, counts.people, 4)
        return replace(
            row,
            **vars(figures),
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
        """What is known without the outcomes below the cut-off."""
        everyone = self.people()
        tested = wilson(self.people(may), everyone)
        if self.prevalence or not tested:
            return Cutoff(label=label, from_=from_)
        undecided = self.people(may & ~must) / everyone
        row = Cutoff(label=label, from_=from_, tested=tested, undecided=undecided)
        is_unseen = self.is_below_every_outcome | UNSPOKEN_FOR
        if self.blindness is Blindness.PICKED:
            is_unseen |= self.below
        only_positives = Blindness.ONLY_POSITIVES, Blindness.ONLY_POSITIVES_IN_GROUPS
        if self.blindness in only_positives or self.people(may & is_unseen):
            return row
        counts = replace(self.counts, weight=self.used["stands_for"].to_numpy())
        hits, false_alarms = counts.tallies(self.chosen(may))
        rest = max(everyone - hits.size - false_alarms.size, 0)
        found = share(hits, false_alarms.plus(WeightedCount(rest, rest, 1)))
        return replace(row, found=_at_most(found, tested), ppv=share(hits, false_alarms))

    def result_cutoffs(self) -> Iterator[Cutoff]:
        for rank, name in list(enumerate(self.scale.ranked))[1:]:
            if name not in self.scale.terms.not_for:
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
        label = f"Undecided, but {self.scale.terms.word} in any case"
        yield self.level(label, (result == UNDECIDED) & _MUST)
        yield self.level("Undecided", (result == UNDECIDED) & ~_MUST)

    def goal(self, goal: Goal) -> Goal:
        if self.prevalence and not self.can_weigh:
            return goal
        counts = self.counts
        if self.is_blind or (self.is_weighted and goal.kind == "max_tests" and not self.prevalence):
            cells = self.cells if self.is_blind else self.cells.filter(~UNSPOKEN_FOR)
            counts = Counts.of(cells["high"], np.zeros(len(cells)), cells["people"])
        counts = counts.scored(self.scale.rounded_down(counts.score))
        cutoff = cutoff_for(goal, counts, self.prevalence)
        return replace(goal, from_=cutoff, caution=self.scale.caution_at(cutoff))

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


def _count(cells: pl.DataFrame, those: pl.Expr | bool) -> int:
    """Each subgroup counts dozens of times, so the query is kept as small as it can be."""
    if isinstance(those, bool):
        return int(cells["people"].sum()) * those
    return int(cells["people"].filter(cells.select(those).to_series()).sum())


def _at_most(part: Estimate | None, whole: Estimate | None) -> Estimate | None:
    """One positive person with a weight of 3 cannot be 3 found where only 2 reach the cut-off."""
    return Estimate(*map(min, part, whole)) if part and whole else part
