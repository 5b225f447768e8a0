"""A mapping's formulas as Polars expressions, by the same lowering as a score's."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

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
from scoreform.expressions.types import NO, YES, YES_NO
from scoreform.logic.scope import Scope, Source
from scoreform.logic.terms import Field, Term
from scoreform.system.errors import InvalidValueError
from scoreform.targets.polars.to_polars import OPERATIONS, rounded, to_polars

UNREADABLE = "?"
"""Text that no reader takes for a value or for a blank."""
_Reader = Callable[[str], pl.Expr]
_WORDS = pl.Enum(YES_NO)
_OPERATIONS = {
    **OPERATIONS,
    # A table can give 0 / 0. Sorting keeps that NaN, where max_horizontal() would skip it.
    "max": lambda *numbers: pl.concat_list(numbers).list.sort(descending=True).list.first(),
}


class MappingFormulas:
    """A table's columns have no types, so where a name stands decides how its column is read."""

    def __init__(
        self, as_number: _Reader, as_yes_no: _Reader, as_word: _Reader, free_names: Iterator[str]
    ) -> None:
        self.as_number, self.as_yes_no, self.as_word = as_number, as_yes_no, as_word
        self._free_names, self._scope = free_names, Scope()
        self.inputs: dict[str, pl.Expr] = {}
        """The columns that `first_match` needs first."""
        self.sides: dict[str, pl.Expr] = {}
        """Those that it needs next: the sides of comparisons."""

    def first_match(self, branches: Sequence[tuple[Expression | None, Expression]]) -> pl.Expr:
        """As text. Blank if no case holds, or if an unknown case comes before the one that does."""
        text = pl.lit(None, pl.String)
        for test, then in reversed(branches):
            text = self._choose(test, self._text(then), text) if test else self._text(then)
        return text

    def _text(self, formula: Expression) -> pl.Expr:
        if not isinstance(formula, Variable | Constant | Arithmetic):
            return self._choose(formula, pl.lit(YES), pl.lit(NO))
        number = self._number(formula)
        written = number.cast(pl.String).str.strip_suffix(".0")
        return pl.when(~number.is_finite()).then(pl.lit(UNREADABLE)).otherwise(written)

    def _choose(self, test: Expression, then: pl.Expr, otherwise: pl.Expr) -> pl.Expr:
        bound = self._bind_condition(test)
        holds, fails = map(_to_polars, (self._scope.holds(bound), self._scope.fails(bound)))
        return pl.when(holds).then(then).when(fails).then(otherwise)

    def _number(self, formula: Expression) -> pl.Expr:
        return rounded(_to_polars(self._scope.number_or_blank(self._bind_number(formula))))

    def _bind(
        self, stage: dict[str, pl.Expr], column: pl.Expr, answers: tuple[str, ...] = ()
    ) -> Variable:
        """Give the column a name in the scope, so that it is computed only once."""
        name = next(self._free_names)
        stage[name], self._scope.sources[name] = column, Source(Field(name), answers=answers)
        return Variable(name)

    def _bind_number(self, formula: Expression) -> Expression:
        match formula:
            case Constant():
                return formula
            case Variable(name):
                return self._bind(self.inputs, self.as_number(name))
            case Arithmetic(operator, operands):
                return Arithmetic(operator, tuple(map(self._bind_number, operands)))
        fix = "Give a number for each condition with 'cases'."
        raise InvalidValueError(f"'{to_text(formula)}' is not a number.", fix)

    def _bind_condition(self, formula: Expression) -> Expression:
        match formula:
            case Variable(name):
                return self._bind(self.inputs, _yes_or_no(self.as_yes_no(name)), YES_NO)
            case Is(name, choice):
                return self._bind(self.inputs, _yes_or_no(self.as_word(name) == choice), YES_NO)
            case Not(operand):
                return Not(self._bind_condition(operand))
            case And(parts) | Or(parts):
                return replace(formula, operands=tuple(map(self._bind_condition, parts)))
            case Comparison(operator, left, right):
                # A comparison with NaN is unknown.
                sides = (self._number(side).fill_nan(None) for side in (left, right))
                return Comparison(operator, *(self._bind(self.sides, side) for side in sides))
        text = to_text(formula)
        fix = f"Compare it with a threshold, as in '{text} >= 10'."
        raise InvalidValueError(f"'{text}' is a number, not a condition.", fix)


def _to_polars(term: Term) -> pl.Expr:
    return to_polars(term, _WORDS, _OPERATIONS)


def _yes_or_no(truth: pl.Expr) -> pl.Expr:
    return pl.when(truth).then(pl.lit(YES, _WORDS)).when(~truth).then(pl.lit(NO, _WORDS))
