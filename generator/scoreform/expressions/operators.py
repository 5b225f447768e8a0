"""The one list of the language's arithmetic operators.

Each back end has a table with one line for each, and a test names any table that lacks one:
the evaluator, the bounds, XPath, Polars and paper.
"""

from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import NamedTuple

from scoreform.expressions.nodes import Arithmetic, Constant, Expression

MANY = 1_000


class Function(NamedTuple):
    """How a function is called."""

    takes: str = "one number"
    counts: range = range(1, 2)
    shorthand: Callable[..., Expression] | None = None
    """Writes a call with more than one argument in terms of the other operators."""


def _round_to_places(number: Expression, places: Expression) -> Expression:
    scale = Arithmetic("^", (Constant(Decimal(10)), places))
    return Arithmetic("/", (Arithmetic("round", (Arithmetic("*", (number, scale)),)), scale))


_SEVERAL = Function("two or more numbers", range(2, MANY))

FUNCTIONS: Mapping[str, Function] = {
    "min": _SEVERAL,
    "max": _SEVERAL,
    "abs": Function(),
    "sqrt": Function(),
    "ln": Function(),
    "log2": Function(),
    "log10": Function(),
    "exp": Function(),
    "logistic": Function(),
    "floor": Function(),
    "round": Function("a number, and perhaps a number of places", range(1, 3), _round_to_places),
}
OPERATORS = ("+", "-", "*", "/", "^", "negate", *FUNCTIONS)
