"""Finds the numbers in a column that are likely to be codes for a missing value."""

from collections.abc import Callable

import numpy as np

from scoreform.derive.regression import Floats

_USUAL_CODES = (-9999, -999, -99, -9, 9, 77, 88, 97, 98, 99, 777, 888, 998, 999, 9999, 99999)
_FEWEST_REPEATS = 3
_FEWEST_OTHERS = 20
_MOST_CODES = 4
"""At one end of a column, as with 97, 98 and 99."""
_QUARTILES_TO_SD = 1.35


def suspected_codes(values: Floats) -> list[float]:
    """A usual code is suspected even in one row, and any other value if it is repeated."""
    known = values[~np.isnan(values)]
    codes = _usual_codes(known)
    codes += [-code for code in _lowest(-known[~np.isin(known, codes)], _is_remote)]
    return codes + _lowest(known[~np.isin(known, codes)], _is_remote_or_near_zero)


def _usual_codes(known: Floats) -> list[float]:
    is_usual = np.isin(known, _USUAL_CODES)
    if not len(rest := known[~is_usual]):
        return []
    is_far = (known > 3 * np.abs(rest).max()) | ((known < 0) & (rest.min() >= 0))
    return list(np.unique(known[is_usual & is_far]))


def _lowest(known: Floats, is_apart: Callable[[Floats, Floats], bool]) -> list[float]:
    """The repeated ones among the few lowest values, if those stand apart from the rest."""
    distinct, counts = np.unique(known, return_counts=True)
    for few in range(min(_MOST_CODES, len(distinct) - 2), 0, -1):
        repeated = distinct[:few][counts[:few] >= _FEWEST_REPEATS]
        low, rest = known[known < distinct[few]], known[known >= distinct[few]]
        if len(repeated) and len(rest) >= _FEWEST_OTHERS and is_apart(low, rest):
            return list(repeated)
    return []


def _is_remote(low: Floats, rest: Floats) -> bool:
    """The gap must be wide, because counts and durations have long tails of true values."""
    return bool(rest.min() - low.max() > 2 * max(np.ptp(rest), 2 * _step(rest)))


def _is_remote_or_near_zero(low: Floats, rest: Floats) -> bool:
    """Zero ends a measurement's tail, so a code such as 0 or -1 is never very remote.

    The zeros of a count are not taken for codes, because its other values come close to them.
    """
    code, step = low.max(), _step(rest)
    lower, median, upper = np.quantile(rest, (0.25, 0.5, 0.75))
    spread = max((upper - lower) / _QUARTILES_TO_SD, step)
    has_gap = rest.min() - code > max(spread / 2, 2 * step) and code < rest.min() / 2
    outnumbers_tail = len(low) > np.count_nonzero(rest < (code + median) / 2)
    is_far = median - code > 4 * spread
    return bool(has_gap and outnumbers_tail and is_far) or _is_remote(low, rest)


def _step(values: Floats) -> float:
    return float(np.diff(np.unique(values)).min())
