"""Conditions as things to tick: no "not", and no formula."""

from collections.abc import Callable, Iterable
from decimal import Decimal

from scoreform.expressions.nodes import (
    NEGATED,
    PROBABILITY,
    And,
    Comparison,
    Expression,
    Is,
    Not,
    Or,
    Variable,
    walk,
)
from scoreform.expressions.types import YES
from scoreform.program.grid import grid_of
from scoreform.program.program import Threshold
from scoreform.targets.paper.formulas import Formulas
from scoreform.targets.paper.sheet import Answered, ByPhone, Group, Test, Within, names_read
from scoreform.targets.paper.tables import strip_for

OnTotal = Callable[[Threshold], Test | None]
"""Words a limit on what exists once the points are added up, if it can."""

_MOST_PARTS = 100
"""Of a yes/no calculated value, once those that it reads are written out too."""


class Conditions:
    def __init__(self, formulas: Formulas) -> None:
        self.formulas = formulas
        self.program = program = formulas.program
        self.precision: dict[str, Decimal] = {}
        """The steps in which the solved conditions take their inputs."""
        self._solved: dict[Comparison, Test] = {}
        self._parts: dict[str, int] = {}
        for name in program.order:
            if name in program.formulas and program.nodes[name].answers:
                nodes = walk(program.formulas[name].branches[0].then)
                self._parts[name] = (
                    sum(self._parts.get(getattr(n, "name", ""), 1) for n in nodes) + 1
                )

    def test(
        self, condition: Expression, holds: bool = True, totals: OnTotal | None = None
    ) -> Test:
        match condition:
            case Not(operand):
                return self.test(operand, not holds, totals)
            case And(parts) | Or(parts):
                every = isinstance(condition, And) == holds
                return grouped(every, [self.test(part, holds, totals) for part in parts])
            case Comparison(relation, left, right):
                relation = relation if holds else NEGATED[relation]
                return self._compared(Comparison(relation, left, right), totals)
        assert isinstance(condition, Is | Variable)
        name, choice = condition.name, condition.choice if isinstance(condition, Is) else YES
        if name in self.program.questions:
            answers = self.program.nodes[name].answers
            return Answered(name, tuple(a for a in answers if (a == choice) == holds))
        if self._parts[name] > _MOST_PARTS:
            return ByPhone(condition if holds else Not(condition))
        return self.test(
            self.program.formulas[name].branches[0].then, holds == (choice == YES), totals
        )

    def _compared(self, condition: Comparison, totals: OnTotal | None) -> Test:
        limit = self.program.threshold(condition)
        if limit and limit.name not in (PROBABILITY, *self.program.calculated):
            if limit.operator in ("=", "!="):
                sides = (">=", "<=") if limit.operator == "=" else ("<", ">")
                halves = (Comparison(side, condition.left, condition.right) for side in sides)
                return grouped(limit.operator == "=", [self._compared(h, totals) for h in halves])
            if limit.name in self.program.questions:
                return within(limit)
        if limit and totals and (test := totals(limit)):
            return test
        if condition not in self._solved:
            self._solved[condition] = self._solve(condition)
        return self._solved[condition]

    def _solve(self, condition: Comparison) -> Test:
        if not (strip := strip_for(self.formulas, condition)):
            return ByPhone(condition)
        measured = (name for name in names_read(strip) if not self.program.nodes[name].answers)
        self.precision |= {name: grid_of(self.program, name).step for name in measured}
        if strip.axes:
            return strip
        if (limit := strip.limit(0)) is None:
            lowest = grid_of(self.program, strip.name)[0]
            return within(Threshold(strip.name, "<", lowest))
        return within(Threshold(strip.name, "<=" if strip.at_most else ">=", limit))


def within(limit: Threshold) -> Within:
    is_lower = limit.operator in (">", ">=")
    return Within(limit.name, limit if is_lower else None, None if is_lower else limit)


def grouped(every: bool, tests: Iterable[Test]) -> Test:
    """Flat, and with the limits on one measurement joined into a band."""
    parts: list[Test] = []
    for test in tests:
        for part in test.parts if isinstance(test, Group) and test.every == every else [test]:
            same = [
                p for p in parts if isinstance(p, Within) and p.name == getattr(part, "name", "")
            ]
            if every and same and isinstance(part, Within):
                parts[parts.index(same[0])] = overlap(same[0], part)
            else:
                parts.append(part)
    return parts[0] if len(parts) == 1 else Group(every, tuple(parts))


def overlap(a: Within, b: Within) -> Within:
    lowers, uppers = filter(None, (a.lower, b.lower)), filter(None, (a.upper, b.upper))
    return Within(
        a.name,
        max(lowers, key=lambda limit: (limit.value, limit.operator == ">"), default=None),
        min(uppers, key=lambda limit: (limit.value, limit.operator == "<="), default=None),
    )
