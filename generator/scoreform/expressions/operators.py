"""The one list of the language's arithmetic operators.

Each back end has a table with one line for each, and a test names any table that lacks one:
the evaluator, the bounds, XPath, Polars and paper.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from scoreform.expressions.nodes import Expression

MANY = 1_000


class Function(NamedTuple):
    """How a function is called."""

    takes: str = "one number"
    counts: range = range(1, 2)
    shorthand: Callable[..., Expression] | None = None
    """Writes a call with more than one argument in terms of the other operators."""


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
}
OPERATORS = ("+", "-", "*", "/", "^", "negate", *FUNCTIONS)
