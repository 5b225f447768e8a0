"""A definition's three-valued expressions as two-valued terms.

A condition becomes two terms, one that it holds and one that it fails. When it is unknown,
both are false.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from scoreform.expressions.nodes import (
    NEGATED,
    And,
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    Is,
    Not,
    Or,
    Variable,
    names,
)
from scoreform.expressions.types import YES
from scoreform.logic.terms import Term, all_of, any_of, call, choose, equals, filled, rounded


class Source(NamedTuple):
    """Where a name's value is found."""

    value: Term
    """Blank when it is unknown or a span. An answer can also be the text `unknown`."""
    ends: tuple[Term, Term] | None = None
    """The lowest and the highest value, of a name that can be a span."""
    needs_rounding: bool = False
    answers: tuple[str, ...] = ()
    """The words that it can hold. Empty for a number."""
    is_constant: bool = False
    ruled_out: Mapping[str, Term] = {}
    """When a decision is undecided, but cannot have this result."""


@dataclass(frozen=True)
class Scope:
    sources: dict[str, Source] = field(default_factory=dict)
    known: frozenset[str] = frozenset()
    """Names that a test around the term has shown not to be blank."""

    def knowing(self, *known: str) -> Self:
        return replace(self, known=self.known.union(known))

    def number(self, formula: Expression) -> Term:
        """For use only where `is_known` holds."""
        if isinstance(formula, Constant):
            return formula.value
        if isinstance(formula, Variable):
            return self.sources[formula.name].value
        assert isinstance(formula, Arithmetic)
        return call(formula.operator, *map(self.number, formula.operands))

    def is_known(self, formula: Expression) -> Term:
        sources = (self.sources[name] for name in names(formula) if name not in self.known)
        return all_of(*(filled(source.value) for source in sources if not source.is_constant))

    def is_settled(self, name: str) -> Term:
        """It has one value, so that every test of it holds or fails."""
        source = self.sources[name]
        if source.answers:
            return any_of(*(equals(source.value, answer) for answer in source.answers))
        return self.is_known(Variable(name))

    def number_or_blank(self, formula: Expression) -> Term:
        is_known = isinstance(formula, Variable) or self.is_known(formula)
        return choose(is_known, self.number(formula))

    def holds(self, condition: Expression | None) -> Term:
        return condition is None or self._is(condition, True)

    def fails(self, condition: Expression | None) -> Term:
        return condition is not None and self._is(condition, False)

    def _is(self, condition: Expression, wanted: bool) -> Term:
        match condition:
            case Not(operand):
                return self._is(operand, not wanted)
            case And(parts) | Or(parts):
                join = all_of if isinstance(condition, And) == wanted else any_of
                return join(*(self._is(part, wanted) for part in parts))
            case Comparison(operator, left, right):
                return self._comparison(operator if wanted else NEGATED[operator], left, right)
        assert isinstance(condition, Is | Variable)
        choice = condition.choice if isinstance(condition, Is) else YES
        source = self.sources[condition.name]
        answers = (equals(source.value, a) for a in source.answers if (a == choice) == wanted)
        return any_of(*answers, not wanted and source.ruled_out.get(choice, False))

    def _comparison(self, operator: str, left: Expression, right: Expression) -> Term:
        (left_known, a_low, a_high), (right_known, b_low, b_high) = map(self._ends, (left, right))
        test: Term
        if operator in ("<", "<="):
            test = call(operator, a_high, b_low)
        elif operator in (">", ">="):
            test = call(operator, a_low, b_high)
        elif operator == "!=":
            test = any_of(call("<", a_high, b_low), call(">", a_low, b_high))
        elif a_low == a_high and b_low == b_high and Constant in (type(left), type(right)):
            test = equals(a_low, b_low)
        else:  # Not `=`, by which two blanks are equal.
            test = all_of(call("<=", a_high, b_low), call(">=", a_low, b_high))
        return all_of(left_known, right_known, test)

    def _ends(self, formula: Expression) -> tuple[Term, Term, Term]:
        """A guard, and the lowest and highest value as they are compared."""
        if isinstance(formula, Constant):
            return True, formula.value, formula.value
        if not isinstance(formula, Variable):
            value = rounded(self.number(formula))
            return self.is_known(formula), value, value
        source = self.sources[formula.name]
        low, high = source.ends or (source.value, source.value)
        if not source.needs_rounding:
            return True, low, high
        return formula.name in self.known or filled(low), rounded(low), rounded(high)
