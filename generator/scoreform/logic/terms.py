"""The small two-valued language that steps are written in.

Unknown is a blank field. Every comparison with a blank is false, and arithmetic never meets one:
the steps test for it first. So a target prints each operator as it stands and adds no guard.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce

from scoreform.expressions.nodes import COMPARED_PLACES


@dataclass(frozen=True)
class Field:
    """An entered field, or an earlier step."""

    name: str


@dataclass(frozen=True)
class Call:
    """An operator of a definition's arithmetic, one of `< <= > >= =`, or one of these:

    - `and`, `or`, `not`, `if` (condition, then, else), and `filled` (not blank);
    - `otherwise`: the first operand or, if that is blank, the second;
    - `round_to` (number, places), and `truncate` (towards zero);
    - `months`, `days`: the completed months, or the days, from the first date to the second;
    - `pick` (place, number, number, ...): the number at that place, counted from 0.
    """

    operator: str
    operands: tuple[Term, ...]


Term = Field | Call | Decimal | str | bool | None
OWN_OPERATORS = (
    *("<", "<=", ">", ">=", "=", "and", "or", "not", "if", "filled"),
    *("otherwise", "round_to", "truncate", "months", "days", "pick"),
)
"""Those of `Call` that a definition's arithmetic does not have."""
BLANK = None
ZERO, ONE = Decimal(0), Decimal(1)
LONGEST_CHAIN = 38
"""Of steps that each read the one before. Enketo passes a change on through nested events, and
Chromium drops those beyond about 44, which leaves the later steps as they were."""


@dataclass(frozen=True)
class Step:
    name: str
    term: Term
    about: str
    """For whoever reads the spreadsheet."""
    is_text: bool = False


class Steps:
    """Collects steps, each after those that it reads."""

    def __init__(self) -> None:
        self.listed: list[Step] = []

    def add(self, name: str, term: Term, about: str, *, is_text: bool = False) -> Field:
        self.listed.append(Step(name, term, about, is_text))
        return Field(name)

    def flag(self, name: str, condition: Term, about: str) -> Term:
        """Stored as 1 or 0, because the engines disagree on stored booleans."""
        if isinstance(condition, bool):
            return condition
        return equals(self.add(name, choose(condition, ONE, ZERO), f"1 if {about}"), ONE)


def call(operator: str, *operands: Term) -> Call:
    return Call(operator, operands)


def equals(a: Term, b: Term) -> Term:
    return call("=", a, b)


def filled(term: Term) -> Term:
    match term:
        case Call("if", (_, Decimal(), Decimal())) | Call("otherwise", (_, Decimal())):
            return True
    return call("filled", term) if isinstance(term, Field | Call) else term is not BLANK


def rounded(term: Term, places: int = COMPARED_PLACES) -> Term:
    return call("round_to", term, Decimal(places))


def negation(condition: Term) -> Term:
    if isinstance(condition, Call) and condition.operator == "not":
        return condition.operands[0]
    return not condition if isinstance(condition, bool) else call("not", condition)


def all_of(*conditions: Term) -> Term:
    return _joined("and", conditions, decisive=False)


def conjuncts(condition: Term) -> tuple[Term, ...]:
    """What `all_of` made it from."""
    if isinstance(condition, Call) and condition.operator == "and":
        return condition.operands
    return (condition,)


def any_of(*conditions: Term) -> Term:
    return _joined("or", conditions, decisive=True)


def _joined(operator: str, conditions: Iterable[Term], decisive: bool) -> Term:
    parts: dict[Term, None] = {}
    for condition in conditions:
        if condition is decisive:
            return decisive
        if isinstance(condition, Call) and condition.operator == operator:
            parts |= dict.fromkeys(condition.operands)
        elif not isinstance(condition, bool):
            parts[condition] = None
    return call(operator, *parts) if len(parts) > 1 else next(iter(parts), not decisive)


def choose(condition: Term, then: Term, otherwise: Term = BLANK) -> Term:
    if isinstance(condition, bool):
        return then if condition else otherwise
    return then if then == otherwise else call("if", condition, then, otherwise)


def first_match(branches: Iterable[tuple[Term, Term]]) -> Term:
    """The value of the first branch whose condition holds, else blank."""
    term: Term = BLANK
    for condition, then in reversed(list(branches)):
        term = choose(condition, then, term)
    return term


def added(terms: Iterable[Term]) -> Term:
    return reduce(lambda total, term: call("+", total, term), terms)


def longest_chain(steps: Iterable[Step]) -> int:
    depths: dict[str, int] = {}
    for step in steps:
        depths[step.name] = 1 + max((depths.get(n, 0) for n in fields_in(step.term)), default=0)
    return max(depths.values(), default=0)


def fields_in(term: Term) -> Iterator[str]:
    waiting = [term]
    while waiting:
        if isinstance(node := waiting.pop(), Call):
            waiting += reversed(node.operands)
        elif isinstance(node, Field):
            yield node.name
