"""XPath's values and operators as terms for the Z3 solver.

Whatever is not linear is left uninterpreted: the solver may give it any value that no stated fact
rules out. So a proof holds for the real function too.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import permutations, product
from typing import Any, NamedTuple

import z3

from tests.mutation.syntax import DATE_PARTS, NotModelledError

Term = Any
_Ends = tuple[Fraction | int, Fraction | int]

BLANK, NUMBER, NAN, DATE = range(4)
"""The kinds of value. Each text is a further kind."""

ON_JAVAROSA = z3.Bool("on JavaRosa")

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_LINEAR = {"+": operator.add, "-": operator.sub, "*": operator.mul}
# While no operand changes its sign, each of these moves one way with each operand.
_CURVES: Mapping[str, Callable[..., float]] = {
    "*": operator.mul,
    "div": operator.truediv,
    "pow": math.pow,
    "sqrt": math.sqrt,
    "log": math.log,
    "log10": math.log10,
    "exp": math.exp,
}
_SLACK = 1e-12
"""Well above the relative error of a phone's arithmetic, and of this module's."""
_SPREADS = (1e6, 100.0, 4.0, 1.5, 1.1, 1.01, 1.0001, 1 + 1e-9)
_DOWN, _UP = Context(11, ROUND_FLOOR), Context(11, ROUND_CEILING)


class Value(NamedTuple):
    kind: Term
    number: Term
    """It means nothing unless the kind is a number or a date."""
    is_exact: bool = True
    """It has not been through binary fractions, which leave errors in the last digits."""
    is_scaled: Term = False
    """It is an exact number times a constant."""

    @property
    def keeps_zero(self) -> Term:
        """Where it is zero in exact arithmetic, it is zero on a phone too."""
        return self.is_exact or self.is_scaled

    @property
    def is_number(self) -> Term:
        return self.kind == NUMBER

    def differs_from(self, other: "Value") -> Term:
        return z3.Or(self.kind != other.kind, z3.And(self.is_number, self.number != other.number))


@cache
def text(content: str) -> Value:
    return Value(z3.IntVal(int.from_bytes(content.encode()) << 2), z3.IntVal(0))


@cache
def number(written: str) -> Value:
    return Value(z3.IntVal(NUMBER), z3.RealVal(written) if "." in written else z3.IntVal(written))


def either(condition: Term, then: Value, otherwise: Value) -> Value:
    return Value(
        z3.If(condition, then.kind, otherwise.kind),
        z3.If(condition, then.number, otherwise.number),
        is_exact := then.is_exact and otherwise.is_exact,
        is_exact or z3.If(condition, then.keeps_zero, otherwise.keeps_zero),
    )


def compared(relation: str, a: Value, b: Value) -> Term:
    if relation in _ORDERINGS:
        return z3.And(a.is_number, b.is_number, _ORDERINGS[relation](a.number, b.number))
    equal = z3.And(a.kind != NAN, z3.Not(a.differs_from(b)))
    return equal if relation == "=" else z3.Not(equal)


@dataclass(frozen=True)
class Curve:
    """One use of a function that is left uninterpreted."""

    name: str
    operands: tuple[Term, ...]
    result: Term

    def facts_against(self, model: z3.ModelRef) -> list[Term]:
        """True bounds that rule out the value that the solver has made up, if it is wrong."""
        *point, made_up = (_fraction(model, term) for term in (*self.operands, self.result))
        closest = self._bounds(point, _SPREADS[-1])
        if closest is None or closest[1][0] <= made_up <= closest[1][1]:
            return []
        bounds = [found for spread in _SPREADS if (found := self._bounds(point, spread))]
        telling = [(box, ends) for box, ends in bounds if not ends[0] <= made_up <= ends[1]]
        # The widest rules out most, and the narrowest settles this point.
        return [
            z3.Implies(z3.And(*map(_between, self.operands, box)), _between(self.result, ends))
            for box, ends in telling[:1] + telling[1:][-1:]
        ]

    def _bounds(self, point: list[Fraction], spread: float) -> tuple[list[_Ends], _Ends] | None:
        """A box around the point, and the lowest and highest result within it."""
        try:
            box = [
                (x, x) if _is_literal(operand) else _ends([x / spread, x * spread])
                for operand, x in zip(self.operands, point, strict=True)
            ]
            corners = [_CURVES[self.name](*corner) for corner in product(*box)]
            return box, _ends([y * (1 + side * _SLACK) for y in corners for side in (-1, 1)])
        except (ArithmeticError, ValueError):
            return None


class Arithmetic:
    """Works out values, and gathers what is known of the terms that it leaves uninterpreted."""

    def __init__(self) -> None:
        self.facts: list[Term] = []
        self.curves: list[Curve] = []
        self.products: list[Term] = []
        """What each product and quotient is. This costs the solver far more than bounds do."""
        self.rising: list[Term] = []
        """Uses of functions that never fall as their one operand grows."""
        self.grids: list[Term] = []
        """That a rounded number is a whole number of steps, where `facts` leaves that out."""

    def applied(self, name: str, operands: Sequence[Value]) -> Value:
        numbers = [operand.number for operand in operands]
        kind = z3.If(z3.And(*(operand.is_number for operand in operands)), NUMBER, NAN)
        is_exact = all(operand.is_exact for operand in operands)
        is_scaled = name in ("*", "div", "abs") and z3.And(*(o.keeps_zero for o in operands))
        x, y = numbers[0], numbers[-1]
        if name in ("+", "-") or (name == "*" and any(map(_is_literal, numbers))):
            return Value(
                kind, total := _LINEAR[name](x, y), is_exact and z3.is_int(total), is_scaled
            )
        if name == "div" and _is_literal(y) and z3.is_true(z3.simplify(y != 0)):
            return Value(kind, _real(x) / y, False, is_scaled)
        if name == "round":
            return Value(kind, self._rounded(operands[0], y.as_long()), is_exact)
        if name == "int":
            return Value(kind, z3.If(x < 0, -z3.ToInt(-_real(x)), z3.ToInt(_real(x))))
        if name in ("abs", "number"):
            return Value(kind, z3.Abs(x) if name == "abs" else x, is_exact, is_scaled)
        # Outside its domain, and on a blank, a function may give anything: the engines differ.
        parts = [part for operand in operands for part in (operand.kind, operand.number)]
        anything = _unknown(name, z3.IntSort(), *parts)
        if name in ("min", "max"):
            found = reduce(partial(_further, "<" if name == "min" else ">"), operands)
            if name == "max":  # JavaRosa's never goes below zero.
                is_lost = z3.And(ON_JAVAROSA, compared("<", found, number("0")))
                found = either(is_lost, number("0"), found)
            any_number = _unknown(f"{name} as a number", z3.RealSort(), *parts)
            return either(z3.Or(ON_JAVAROSA, kind == NUMBER), found, Value(anything, any_number))
        if name == "log" and _is_literal(x) and (base := Fraction(x.as_string())) > 0:
            return Value(kind, z3.RealVal(Fraction(math.log(base))), False)
        if name not in _CURVES:
            raise NotModelledError(f"The prover cannot model '{name}'.")
        curve = Curve(name, tuple(numbers), _unknown(name, z3.RealSort(), *numbers))
        self.curves.append(curve)
        self._describe(name, x, y, curve.result)
        # A blank gives NaN, except that its power of 0 is 1 on some engines.
        is_clear = z3.If(kind == NUMBER, _is_defined(name, x, y), name != "pow" or y != 0)
        return Value(z3.If(is_clear, kind, anything), curve.result, False)

    def date_part(self, date: Value, part: str) -> Value:
        if part not in DATE_PARTS:  # A mutant's format, which is printed as it stands.
            return text(part)
        value = _unknown(part, z3.IntSort(), date.number)
        self.facts.append(_between(value, (1, DATE_PARTS[part])))
        return Value(z3.If(date.kind == DATE, NUMBER, BLANK), value)

    def _describe(self, name: str, x: Term, y: Term, result: Term) -> None:
        """Its sign, and enough to show that a probability stays within 0 and 1."""
        if name == "exp":
            self.facts.append(result >= 0)
            self.rising.append(result)
        elif name in ("log", "log10"):
            self.facts.append(z3.Implies(x >= 1, result >= 0))
        elif name == "*":
            self.products.append(result == x * y)
            for share, whole in (x, y), (y, x):
                is_a_share = z3.And(_between(share, (0, 1)), whole >= 0)
                self.facts.append(z3.Implies(is_a_share, z3.And(result >= 0, result <= whole)))
        elif name == "div":
            self.products.append(z3.Implies(y != 0, result * y == x))
            in_step = z3.And(result >= 0, (result <= 1) == (x <= y))
            self.facts.append(z3.Implies(z3.And(x >= 0, y > 0), in_step))

    def _rounded(self, value: Value, places: int) -> Term:
        x, step = value.number, Fraction(10) ** -places
        if z3.is_int(x) and places >= 0:
            return x
        # Halves are left open. Of an inexact number, only that the result is near it: were it on
        # the grid, a guard against binary fractions would look needless in exact arithmetic.
        result = _unknown(f"round {places}", z3.RealSort(), x)
        on_grid = result == _unknown(f"steps {places}", z3.IntSort(), x) * z3.RealVal(step)
        (self.facts if value.is_exact or places <= 0 else self.grids).append(on_grid)
        self.facts.append(z3.Implies(z3.And(value.keeps_zero, x == 0), result == 0))
        if places > 0:
            self.rising.append(result)
        self.facts.append(_between(result - x, (-step / 2, step / 2)))
        return result


def in_detail(sums: Sequence[Arithmetic]) -> Iterator[Term]:
    """The costly facts: exact products, and the order between two uses of a rising function."""
    yield from (fact for each in sums for fact in each.products)
    for a, b in permutations([use for each in sums for use in each.rising], 2):
        if a.decl().eq(b.decl()):
            yield z3.Implies(a.arg(0) <= b.arg(0), a <= b)


def _further(relation: str, a: Value, b: Value) -> Value:
    first = either(a.is_number, a, Value(z3.IntVal(NAN), a.number))
    return either(z3.And(b.is_number, z3.Not(compared(relation, a, b))), b, first)


def _is_defined(name: str, x: Term, y: Term) -> Term:
    if name == "pow":
        return z3.Or(x > 0, y >= 0 if z3.is_int(y) else False)
    return {"div": y != 0, "sqrt": x >= 0, "log": x > 0, "log10": x > 0}.get(name, True)


def _unknown(name: str, sort: z3.SortRef, *operands: Term) -> Term:
    return z3.Function(name, *[z3.RealSort()] * len(operands), sort)(*map(_real, operands))


def _real(term: Term) -> Term:
    return z3.ToReal(term) if z3.is_int(term) else term


def _is_literal(term: Term) -> bool:
    return bool(z3.is_int_value(term) or z3.is_rational_value(term))


def _ends(numbers: Sequence[float]) -> _Ends:
    """Rounded outwards, because long fractions slow the solver."""
    low, high = Decimal(min(numbers)), Decimal(max(numbers))
    return Fraction(_DOWN.plus(low)), Fraction(_UP.plus(high))


def _between(term: Term, ends: _Ends) -> Term:
    return z3.And(z3.RealVal(ends[0]) <= term, term <= z3.RealVal(ends[1]))


def _fraction(model: z3.ModelRef, term: Term) -> Fraction:
    return Fraction(model.eval(_real(term), model_completion=True).as_fraction())
