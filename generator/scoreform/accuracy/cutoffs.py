"""What follows from testing some people and not the others."""

from dataclasses import dataclass

from scoreform.accuracy.counts import Bools, Counts
from scoreform.accuracy.intervals import Estimate, share


@dataclass(frozen=True)
class Performance:
    """A figure is None where the data cannot give it. Shares run from 0 to 1."""

    tested: Estimate | None = None
    found: Estimate | None = None
    missed: Estimate | None = None
    """These three are shares of all people."""
    sensitivity: Estimate | None = None
    specificity: Estimate | None = None
    ppv: Estimate | None = None
    npv: Estimate | None = None
    lr_positive: Estimate | None = None
    lr_negative: Estimate | None = None
    number_needed_to_screen: Estimate | None = None
    number_needed_to_test: Estimate | None = None
    """How many people must be tested to find one case."""


def performance(counts: Counts, chosen: Bools, prevalence: float | None = None) -> Performance:
    """The accuracy of testing the chosen cells, at this prevalence or else the sample's."""
    hits, false_alarms = counts.tallies(chosen)
    misses, cleared = counts.tallies(~chosen)
    sensitivity, specificity = share(hits, misses), share(cleared, false_alarms)
    lr_positive = lr_negative = tested = found = missed = ppv = npv = None
    if sensitivity and specificity:
        lr_positive = sensitivity.over(specificity.complement())
        lr_negative = sensitivity.complement().over(specificity)

    if prevalence is None:
        tested = share(hits.plus(false_alarms), misses.plus(cleared))
        found = share(hits, false_alarms.plus(misses).plus(cleared))
        missed = share(misses, hits.plus(false_alarms).plus(cleared))
        ppv, npv = share(hits, false_alarms), share(cleared, misses)
    elif sensitivity and specificity:
        odds = prevalence / (1 - prevalence)
        found, missed = sensitivity.times(prevalence), sensitivity.complement().times(prevalence)
        tested = found.plus(specificity.complement().times(1 - prevalence))
        ppv = lr_positive and lr_positive.times(odds).odds_as_share()
        npv = lr_negative and lr_negative.times(odds).odds_as_share().complement()

    return Performance(
        tested=tested,
        found=found,
        missed=missed,
        sensitivity=sensitivity,
        specificity=specificity,
        ppv=ppv,
        npv=npv,
        lr_positive=lr_positive,
        lr_negative=lr_negative,
        number_needed_to_screen=found and found.inverse(),
        number_needed_to_test=ppv and ppv.inverse(),
    )


def net_benefit(
    counts: Counts, chosen: Bools, risk: float, prevalence: float | None = None
) -> float:
    """True positives less false positives, which are weighted by the odds of `risk`."""
    shares, positive = counts.size_at(prevalence)[chosen], counts.positive[chosen]
    return float(shares[positive].sum() - shares[~positive].sum() * risk / (1 - risk))
