"""A mapping's formulas. A blank cell is null, which Polars' `and` and `or` treat as unknown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from scoreform.expressions.nodes import (
    And,
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    Is,
    Not,
    Or,
    Variable,
    to_text,
)
from scoreform.expressions.types import NO, YES
from scoreform.system.errors import InvalidValueError
from scoreform.targets.polars.to_polars import COMPARISONS, OPERATIONS, rounded

UNREADABLE = "?"
"""Text that no reader takes for a value or for a blank."""


@dataclass(frozen=True)
class Formulas:
    """Where a name stands in a formula decides how its column is read."""

    as_number: Callable[[str], pl.Expr]
    as_yes_no: Callable[[str], pl.Expr]
    as_word: Callable[[str], pl.Expr]

    def first_match(self, branches: Sequence[tuple[Expression | None, Expression]]) -> pl.Expr:
        """As text. Blank if no case holds, or if an unknown case comes before the one that does."""
        text = pl.lit(None, pl.String)
        for test, then in reversed(branches):
            holds = self.condition(test) if test else pl.lit(True)
            text = pl.when(holds.is_not_null()).then(
                pl.when(holds).then(self.text(then)).otherwise(text)
            )
        return text

    def text(self, formula: Expression) -> pl.Expr:
        if isinstance(formula, Variable | Constant | Arithmetic):
            number = rounded(self.number(formula))
            written = number.cast(pl.String).str.strip_suffix(".0")
            return pl.when(~number.is_finite()).then(pl.lit(UNREADABLE)).otherwise(written)
        holds = self.condition(formula)
        return pl.when(holds).then(pl.lit(YES)).when(~holds).then(pl.lit(NO))

    def number(self, formula: Expression) -> pl.Expr:
        match formula:
            case Constant(value):
                return pl.lit(float(value), pl.Float64)
            case Variable(name):
                return self.as_number(name)
            case Arithmetic("min" | "max" as operator, operands):
                numbers = pl.concat_list(map(self.number, operands))
                # Sorting puts a blank first, where min_horizontal() would pass over it.
                return numbers.list.sort(descending=operator == "max").list.first()
            case Arithmetic(operator, operands):
                return OPERATIONS[operator](*map(self.number, operands))
        fix = "Give a number for each condition with 'cases'."
        raise InvalidValueError(f"'{to_text(formula)}' is not a number.", fix)

    def condition(self, formula: Expression) -> pl.Expr:
        match formula:
            case Variable(name):
                return self.as_yes_no(name)
            case Is(name, choice):
                return self.as_word(name) == choice
            case Not(operand):
                return ~self.condition(operand)
            case And(parts) | Or(parts):
                join = OPERATIONS["and" if isinstance(formula, And) else "or"]
                return join(*map(self.condition, parts))
            case Comparison(operator, left, right):
                sides = (rounded(self.number(side)).fill_nan(None) for side in (left, right))
                return COMPARISONS[operator](*sides)
        text = to_text(formula)
        fix = f"Compare it with a threshold, as in '{text} >= 10'."
        raise InvalidValueError(f"'{text}' is a number, not a condition.", fix)
