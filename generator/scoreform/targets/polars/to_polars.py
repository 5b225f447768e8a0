"""Turns the lowered terms into Polars expressions.

A blank becomes null. Texts are stored in one Enum, which is quicker to compare than strings.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from functools import reduce

import polars as pl

from scoreform.expressions.nodes import COMPARED_PLACES
from scoreform.logic.terms import Call, Field, Step, Term, fields_in

Stage = Mapping[str, pl.Expr]
"""Columns that read only those of earlier stages."""


def rounded(number: pl.Expr, places: int = COMPARED_PLACES) -> pl.Expr:
    return number.round(places, mode="half_away_from_zero")


def _months(first: pl.Expr, second: pl.Expr) -> pl.Expr:
    def month_number(date: pl.Expr) -> pl.Expr:
        return 12.0 * date.dt.year() + date.dt.month()

    is_short = second.dt.day() < first.dt.day()
    return month_number(second) - month_number(first) - is_short.cast(pl.Float64)


COMPARISONS: Mapping[str, Callable[[pl.Expr, pl.Expr], pl.Expr]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
OPERATIONS: Mapping[str, Callable[..., pl.Expr]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "negate": operator.neg,
    "min": pl.min_horizontal,
    "max": pl.max_horizontal,
    "abs": pl.Expr.abs,
    "sqrt": pl.Expr.sqrt,
    "ln": pl.Expr.log,
    "log2": lambda x: x.log(2),
    "log10": pl.Expr.log10,
    "exp": pl.Expr.exp,
    "logistic": lambda x: 1 / (1 + (-x).exp()),
    "floor": lambda x: rounded(x).floor(),
    "round": lambda x: rounded(rounded(x), 0),
    "truncate": lambda x: x.sign() * x.abs().floor(),
    "months": _months,
    "days": lambda first, second: (second - first).dt.total_days().cast(pl.Float64),
    "and": pl.all_horizontal,
    "or": pl.any_horizontal,
    "not": operator.inv,
    "filled": pl.Expr.is_not_null,
    "otherwise": pl.coalesce,
    "if": lambda condition, then, otherwise: pl.when(condition).then(then).otherwise(otherwise),
}


def to_polars(
    term: Term, words: pl.Enum, operations: Mapping[str, Callable[..., pl.Expr]] = OPERATIONS
) -> pl.Expr:
    match term:
        case Field(name):
            return pl.col(name)
        case Decimal():
            return pl.lit(float(term), pl.Float64)
        case str():
            return pl.lit(term, words)
        case bool() | None:
            return pl.lit(term)
        case Call("round_to", (value, Decimal() as places)):
            return rounded(to_polars(value, words, operations), int(places))
        case Call("pick", (place, *numbers)):
            # Both sides of a choice are worked out, so the place may be blank or out of range.
            # A list is read row by row, which lets Polars stream. gather() would not.
            column = [float(n) for n in numbers if isinstance(n, Decimal)]
            at = to_polars(place, words, operations).cast(pl.Int64, strict=False)
            return pl.lit(column, pl.List(pl.Float64)).list.get(at, null_on_oob=True)
        case Call("+"):
            return reduce(
                operator.add, (to_polars(part, words, operations) for part in _summands(term))
            )
    operands = [to_polars(operand, words, operations) for operand in term.operands]
    if term.operator in COMPARISONS:
        return COMPARISONS[term.operator](*operands).fill_null(False)
    return operations[term.operator](*operands)


def _summands(term: Term) -> list[Term]:
    """By a loop, because a long sum is as deep as it is long."""
    later = []
    while isinstance(term, Call) and term.operator == "+":
        term, last = term.operands
        later.append(last)
    return [term, *reversed(later)]


def in_stages(steps: Iterable[Step], words: pl.Enum) -> list[Stage]:
    """Each step in the first stage that it can be in, so that Polars plans few stages."""
    stages: list[dict[str, pl.Expr]] = []
    depths: dict[str, int] = {}
    for step in steps:
        depth = max((depths.get(name, -1) + 1 for name in fields_in(step.term)), default=0)
        depths[step.name] = depth
        if depth == len(stages):
            stages.append({})
        column = to_polars(step.term, words).cast(words if step.is_text else pl.Float64)
        stages[depth][step.name] = column
    return list(stages)
