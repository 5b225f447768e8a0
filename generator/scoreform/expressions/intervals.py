"""Interval arithmetic: bounds on what a formula can give, from bounds on what it reads."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from scoreform.system.errors import InvalidValueError

_NEAR_ZERO = 1e-12
_NARROW_THE_RANGE = (
    "Narrow the range of what it reads, or put it in a case whose 'if' rules that out."
)


class Interval(NamedTuple):
    low: float
    high: float

    @property
    def reaches_zero(self) -> bool:
        return self.low < _NEAR_ZERO and self.high > -_NEAR_ZERO


def hull(numbers: Iterable[float]) -> Interval:
    listed = list(numbers)
    return Interval(min(listed), max(listed))


def union(intervals: Iterable[Interval]) -> Interval:
    return hull(end for interval in intervals for end in interval)


def apply(operator: str, operands: list[Interval]) -> Interval:
    """Raises `InvalidValueError` if some values within the operands have no result."""
    try:
        result = OPERATIONS[operator](*operands)
    except OverflowError:
        result = Interval(-math.inf, math.inf)
    _require(max(-result.low, result.high) < 1e300, "give a number too large for a phone")
    return result


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise InvalidValueError(otherwise, _NARROW_THE_RANGE)


def _divide(a: Interval, b: Interval) -> Interval:
    _require(not b.reaches_zero, "divide by zero")
    return hull(x / y for x in a for y in b)


def _power(base: Interval, exponent: Interval) -> Interval:
    whole = exponent.low == exponent.high and exponent.low.is_integer()
    _require(whole or base.low >= 0, "raise a negative number to a fractional power")
    _require(exponent.low > 0 or not base.reaches_zero, "raise zero to a power of zero or less")
    corners = [math.pow(x, y) for x in base for y in exponent]
    return hull([*corners, 0.0] if base.reaches_zero else corners)


def _logarithm(log: Callable[[float], float]) -> Callable[[Interval], Interval]:
    def bounds(a: Interval) -> Interval:
        _require(a.low >= _NEAR_ZERO, "take the logarithm of zero or less")
        return hull(map(log, a))

    return bounds


def _square_root(a: Interval) -> Interval:
    _require(a.low >= 0, "take the square root of a negative number")
    return hull(map(math.sqrt, a))


OPERATIONS: dict[str, Callable[..., Interval]] = {
    "+": lambda a, b: Interval(a.low + b.low, a.high + b.high),
    "-": lambda a, b: Interval(a.low - b.high, a.high - b.low),
    "*": lambda a, b: hull(x * y for x in a for y in b),
    "/": _divide,
    "^": _power,
    "negate": lambda a: Interval(-a.high, -a.low),
    "min": lambda *all_: Interval(*map(min, zip(*all_, strict=True))),
    "max": lambda *all_: Interval(*map(max, zip(*all_, strict=True))),
    "abs": lambda a: Interval(max(a.low, -a.high, 0.0), max(-a.low, a.high)),
    "sqrt": _square_root,
    "ln": _logarithm(math.log),
    "log2": _logarithm(math.log2),
    "log10": _logarithm(math.log10),
    "exp": lambda a: hull(map(math.exp, a)),
    "logistic": lambda a: hull((1 + math.tanh(x / 2)) / 2 for x in a),
    "floor": lambda a: hull(float(math.floor(x + 5e-9)) for x in a),
    "round": lambda a: hull(math.copysign(math.floor(abs(x) + 0.500000005), x) for x in a),
}
