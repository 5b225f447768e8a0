"""The value of a mapping's `formula` or `cases`, for one record of a form."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal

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
)
from scoreform.expressions.numbers import Span
from scoreform.expressions.types import NO, YES
from scoreform.reference.evaluator import compare
from scoreform.system.errors import InvalidValueError

Branch = tuple[Expression | None, Expression]
"""A condition, if there is one, and its value."""


def is_number(formula: Expression) -> bool:
    """Of a whole formula or the value of a case. Any other is a condition."""
    return isinstance(formula, Variable | Constant | Arithmetic)


@dataclass(frozen=True)
class Operands:
    """How a record's fields are read. Each gives None where an answer is missing."""

    number: Callable[[Expression], Decimal | None]
    is_yes: Callable[[str], bool | None]
    is_choice: Callable[[str, str], bool | None]

    def first_match(self, branches: Iterable[Branch]) -> str | Decimal:
        """Empty if a missing answer leaves it open."""
        for test, then in branches:
            holds = self._truth(test) if test else True
            if holds is None:
                break
            if holds and is_number(then):
                value = self.number(then)
                return "" if value is None else value
            if holds:
                return {True: YES, False: NO, None: ""}[self._truth(then)]
        return ""

    def _truth(self, condition: Expression) -> bool | None:
        match condition:
            case Variable(name):
                return self.is_yes(name)
            case Is(name, choice):
                return self.is_choice(name, choice)
            case Not(operand):
                inner = self._truth(operand)
                return None if inner is None else not inner
            case Comparison(relation, left, right):
                a, b = self.number(left), self.number(right)
                return None if a is None or b is None else compare(relation, Span(a, a), Span(b, b))
            case And(parts) | Or(parts):
                decisive, truths = isinstance(condition, Or), set(map(self._truth, parts))
                return decisive if decisive in truths else None if None in truths else not decisive
        raise InvalidValueError("A number is used as a condition.", "Compare it with a threshold.")
