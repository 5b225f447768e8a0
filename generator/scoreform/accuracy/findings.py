"""The figures of a review, for all of a cohort or for one group of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from scoreform.accuracy import roc
from scoreform.accuracy.calibration import Calibration
from scoreform.accuracy.cutoffs import Performance
from scoreform.accuracy.intervals import Estimate


@dataclass(frozen=True, kw_only=True)
class Cutoff(Performance):
    """People whose range spans the cut-off are undecided there, and count as tested."""

    label: str
    from_: float | None
    caution: str | None = None
    """What the score itself says against this cut-off."""
    undecided: float | None = None
    """Their share of all people."""
    sensitivity_without_undecided: float | None = None
    """If none of them were tested."""
    true_positives: int | None = None
    false_positives: int | None = None
    false_negatives: int | None = None
    true_negatives: int | None = None
    """These four are people with an outcome, before any weighting."""


@dataclass(frozen=True)
class Level:
    """The people with one total, or with one result."""

    label: str
    people: int
    n: int
    positive: int
    risk: Estimate | None
    likelihood_ratio: Estimate | None


@dataclass(frozen=True)
class ScoreComparison:
    """Two scores, on the people whom both apply to."""

    n: int
    ours: Cutoff
    theirs: Cutoff
    our_auroc: Estimate | None
    their_auroc: Estimate | None
    difference: roc.AurocDifference | None
    their_curves: roc.Curves | None = field(repr=False)


@dataclass(frozen=True)
class Findings:
    people: int
    """How many people the score applies to."""
    n: int
    """Those of them whose outcome is used."""
    positive: int
    n_with_range: int
    n_without_value: int
    n_undecided: int
    is_blind: bool
    """The outcomes below the cut-off cannot show who is missed."""
    is_weighted: bool
    """Outcomes are rarer at some scores than at others, and every figure is corrected for it."""
    in_force: Cutoff
    cutoffs: tuple[Cutoff, ...]
    result_cutoffs: tuple[Cutoff, ...]
    risk_by_value: tuple[Level, ...]
    risk_by_result: tuple[Level, ...]
    prevalence: Estimate | None = None
    """The sample's own."""
    auroc: Estimate | None = None
    """With each range at its top."""
    auroc_at_bottom_of_range: Estimate | None = None
    auroc_without_ranges: Estimate | None = None
    average_precision: float | None = None
    curves: roc.Curves | None = field(default=None, repr=False)
    calibration: Calibration | None = None
    comparison: ScoreComparison | None = None
    net_benefit: tuple[Mapping[str, float], ...] = ()
