"""Conditions as things to tick: no "not", and no formula."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from decimal import Decimal
from itertools import combinations

from scoreform.expressions.nodes import (
    MIRRORED,
    NEGATED,
    And,
    Comparison,
    Constant,
    Expression,
    Is,
    Not,
    Or,
    Variable,
    walk,
)
from scoreform.expressions.types import NO, YES
from scoreform.program.display import Display, display_of
from scoreform.program.grid import grid_of
from scoreform.program.nodes import PLACEHOLDER, Probability, YesNo
from scoreform.program.program import Program, Threshold
from scoreform.targets.paper.bands import opposite_limit, overlap
from scoreform.targets.paper.formulas import Formulas
from scoreform.targets.paper.sheet import (
    Answered,
    Band,
    ByPhone,
    Found,
    Group,
    Named,
    Said,
    Strip,
    Test,
    ValueTable,
    Within,
    leaves,
    within,
)
from scoreform.targets.paper.tables import plain_inputs, strip_for
from scoreform.targets.paper.values import as_measurement, closed, stepped_inputs, value_table

OnTotal = Callable[[Threshold], Test | None]
"""Words a limit on what exists once the points are added up, if it can."""

_MOST_COUNTED = 7
_MOST_PARTS = 100
"""Of a yes/no calculated value, once those that it reads are written out too."""


class Conditions:
    def __init__(self, formulas: Formulas, whole: Program | None = None) -> None:
        """`whole` is the visit that the program is a part of. It sets how numbers are shown."""
        self.formulas, self.whole = formulas, whole or formulas.program
        self._tables: dict[str, ValueTable | None] = {}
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
        test = self._test(condition, holds, totals)
        # A strip and a step for the phone are already printed in the author's words.
        is_worded = holds and condition in self.program.wordings
        if not is_worded or isinstance(test, Strip | ByPhone | Named):
            return test
        read = [leaf.name for leaf in leaves(test) if isinstance(leaf, Band)]
        if not all(name in self.program.questions for name in read):
            return test
        # Words that leave out a sign or a limit would leave the nurse to guess it.
        quoted = PLACEHOLDER.findall(self.program.wordings[condition])
        is_enough = isinstance(test, Answered) or (isinstance(test, Within) and test.name in quoted)
        return Said(condition, test, is_enough)

    def table_of(self, name: str) -> ValueTable | None:
        if name not in self._tables:
            display = display_of(self.whole, name)
            table = value_table(self.formulas, name, display) or self._keyed(name, display)
            self._tables[name] = self._closed(table)
        return self._tables[name]

    def _closed(self, table: ValueTable | None) -> ValueTable | None:
        return closed(self.program, table) if table and table.name in self.whole.quoted else table

    def _keyed(self, name: str, display: Display | None) -> ValueTable | None:
        """By a calculated value such as BMI, whose band is found in a table of its own."""
        program = self.program
        reached = (program.lookups.get(read) for read in self.formulas.reached(Variable(name)))
        keys = {key for node in reached if node for key in node.reads if key in program.calculated}
        keys = {key for key in keys if not program.nodes[key].answers}
        if not keys:
            return None
        nodes = (
            as_measurement(self.formulas.bounds, n) if n.name in keys else n
            for n in program.nodes.values()
        )
        cut = Formulas(program.with_nodes(nodes))
        if not (table := value_table(cut, name, display)) or stepped_inputs(cut, table):
            return None
        limits = key_limits(program, table)
        tests = [
            self.test(Comparison(t.operator, Variable(t.name), Constant(t.value))) for t in limits
        ]
        strips = [test for test in tests if isinstance(test, Strip)]
        return (
            replace(table, keys=tuple(zip(limits, strips, strict=True)))
            if strips == tests
            else None
        )

    def _test(self, condition: Expression, holds: bool, totals: OnTotal | None) -> Test:
        match condition:
            case Not(operand):
                return self.test(operand, not holds, totals)
            case And(parts) | Or(parts):
                every = isinstance(condition, And) == holds
                return _counted(grouped(every, [self.test(part, holds, totals) for part in parts]))
            case Comparison(relation, left, right):
                relation = relation if holds else NEGATED[relation]
                return self._compared(Comparison(relation, left, right), totals)
        assert isinstance(condition, Is | Variable)
        name, choice = condition.name, condition.choice if isinstance(condition, Is) else YES
        if name in self.program.questions or name in self.program.decisions:
            answers = self.program.nodes[name].answers
            return Answered(name, tuple(a for a in answers if (a == choice) == holds))
        if self._parts[name] > _MOST_PARTS:
            return ByPhone(condition if holds else Not(condition))
        node, is_present = self.program.calculated[name], holds == (choice == YES)
        signs = self.test(node.branches[0].then, is_present, totals)
        if not (node.if_no and all(isinstance(leaf, Band) for leaf in leaves(signs))):
            return signs
        return Named(
            Variable(name) if is_present else Not(Variable(name)), signs, True, name, is_present
        )

    def _compared(self, condition: Comparison, totals: OnTotal | None) -> Test:
        limit = self.program.threshold(condition)
        if limit and limit.name not in (
            *self.program.of_kind(Probability),
            *self.program.calculated,
            *self.program.lookups,
        ):
            if limit.operator in ("=", "!="):
                sides = (">=", "<=") if limit.operator == "=" else ("<", ">")
                halves = (Comparison(side, condition.left, condition.right) for side in sides)
                return grouped(limit.operator == "=", [self._compared(h, totals) for h in halves])
            if limit.name in self.program.questions:
                return within(limit)
        if limit and totals and (test := totals(limit)):
            return test
        if condition not in self._solved:
            self._solved[condition] = self._found(condition) or self._solve(condition)
        return self._solved[condition]

    def _found(self, condition: Comparison) -> Found | None:
        """A number that comes straight from a table, against a limit or a measurement."""
        program, relation = self.program, condition.operator
        if relation in ("=", "!="):
            return None
        other: Decimal | str
        match program.threshold(condition), condition.left, condition.right:
            case Threshold(name, relation, other), _, _:
                pass
            case None, Variable(other), Variable(name) if other in program.measurements:
                pass
            case None, Variable(name), Variable(other) if other in program.measurements:
                relation = MIRRORED[relation]
            case _:
                return None
        reached = self.formulas.reached(Variable(name))
        if program.lookups.keys().isdisjoint(reached) or not plain_inputs(
            self.formulas, Variable(name)
        ):
            return None
        if not (table := self.table_of(name)) or stepped_inputs(self.formulas, table):
            return None
        if isinstance(other, str) and table != self._closed(value_table(self.formulas, name, None)):
            return None  # Its numbers are rounded where they are shown.
        return Found(table, relation, other)

    def _solve(self, condition: Comparison) -> Test:
        if not (strip := strip_for(self.formulas, condition)):
            return ByPhone(condition)
        if not strip.axes and self.program.measurements[strip.name].beyond:
            return ByPhone(condition)  # A plain limit would settle a reading that is off the scale.
        measured = [strip.name, *(axis.name for axis in strip.axes if axis.numbers)]
        self.precision |= {name: grid_of(self.program, name).step for name in measured}
        if strip.axes:
            return strip
        if not isinstance(limit := strip.limit(0), Decimal):
            lowest = grid_of(self.program, strip.name)[0]
            return within(Threshold(strip.name, "<", lowest))
        return within(Threshold(strip.name, "<=" if strip.at_most else ">=", limit))


def grouped(every: bool, tests: Iterable[Test]) -> Test:
    """Flat, and with the limits on one measurement joined into a band."""
    parts: list[Test] = []
    for test in tests:
        for part in (
            test.parts
            if isinstance(test, Group) and (test.every, test.needed) == (every, 1)
            else [test]
        ):
            same = [
                p for p in parts if isinstance(p, Within) and p.name == getattr(part, "name", "")
            ]
            if every and same and isinstance(part, Within):
                parts[parts.index(same[0])] = overlap(same[0], part)
            else:
                parts.append(part)
    return parts[0] if len(parts) == 1 else Group(every, tuple(parts))


def _counted(test: Test) -> Test:
    """`2 or more of these`, where a nest of ands and ors comes to just that."""
    found = list(leaves(test))
    signs = list(dict.fromkeys(leaf for leaf in found if isinstance(leaf, Band)))
    if not (2 < len(signs) <= _MOST_COUNTED and len(signs) < len(found) and {*found} == {*signs}):
        return test

    def is_met(part: Test, present: Collection[Test]) -> bool:
        if isinstance(part, Group):
            met = sum(is_met(inner, present) for inner in part.parts)
            return met >= (len(part.parts) if part.every else part.needed)
        return is_met(part.test, present) if isinstance(part, Said) else part in present

    by_count = [
        {is_met(test, some) for some in combinations(signs, n)} for n in range(len(signs) + 1)
    ]
    if {True, False} in by_count or not 1 < (needed := by_count.index({True})) < len(signs):
        return test
    return Group(False, tuple(signs), needed)


def opposite(program: Program, test: Test) -> Test | None:
    """None if it would need another table."""
    match test:
        case Answered(name, answers):
            return Answered(name, tuple(a for a in program.nodes[name].answers if a not in answers))
        case Within():
            return grouped(False, (within(opposite_limit(limit)) for limit in test.limits))
        case Named(condition, signs) if others := opposite(program, signs):
            negated = condition.operand if isinstance(condition, Not) else Not(condition)
            return Named(negated, others, True, test.name, not test.is_present)
        case Said(_, plain):
            return opposite(program, plain)
        case Group(every, parts, 1):
            turned = [opposite(program, part) for part in parts]
            return grouped(not every, filter(None, turned)) if all(turned) else None
    return None


def is_negative(program: Program, test: object) -> bool:
    """Whether it is met by the answer No."""
    return (
        isinstance(test, Answered)
        and test.answers == (NO,)
        and isinstance(program.nodes[test.name], YesNo)
    )


def key_limits(program: Program, table: ValueTable) -> list[Threshold]:
    """Where the bands start and end, on the axes that are calculated values."""
    limits: list[Threshold | None] = []
    for axis in table.axes:
        if bands := [b for b in axis if isinstance(b, Within) and b.name in program.calculated]:
            limits += (
                *(b.lower for b in bands),
                bands[-1].upper and opposite_limit(bands[-1].upper),
            )
    return list(filter(None, limits))
