"""The cut-off that meets a programme's goal."""

from dataclasses import dataclass

import numpy as np

from scoreform.accuracy.counts import Counts

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Goal:
    kind: str
    """`min_sensitivity`, `max_tests` (per 1,000), `risk` or `youden`."""
    value: float | None = None
    from_: float | None = None
    """None if no cut-off meets it, or if the data cannot tell."""
    caution: str | None = None
    """What the score itself says against that cut-off."""


def cutoff_for(goal: Goal, counts: Counts, prevalence: float | None = None) -> float | None:
    """Of two cut-offs with the same benefit, the lower, which misses fewer."""
    if goal.kind != "max_tests" and not counts.has_both_outcomes:
        return None
    scores, found, false = counts.from_each_score(prevalence)
    value = goal.value or 0
    match goal.kind:
        case "min_sensitivity":
            merit = np.where(found / found[-1] >= value - _ROUNDING, 2 - found - false, 0)
        case "max_tests":
            merit = np.where(found + false <= value / 1000 + _ROUNDING, found + false, 0)
        case "risk":
            merit = found - false * value / (1 - value) + 2 * _ROUNDING
        case _:
            merit = found / found[-1] - false / false[-1]
    best = np.isfinite(scores) & (merit > _ROUNDING)
    best &= merit >= merit[best].max(initial=0) - _ROUNDING
    return float(scores[best][-1]) if best.any() else None
