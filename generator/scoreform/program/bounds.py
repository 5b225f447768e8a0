"""What values each name can take, whatever the answers and the settings.

The bounds may be too wide but never too narrow. So a branch that they rule out cannot be reached,
and a formula that they pass cannot fail.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise, product
from typing import TypeVar

from scoreform.expressions import intervals
from scoreform.expressions.intervals import Interval, hull, union
from scoreform.expressions.nodes import (
    COMPARED_PLACES,
    MIRRORED,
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
    to_text,
)
from scoreform.expressions.types import YES
from scoreform.program.lookup import Lookup
from scoreform.program.nodes import (
    Branch,
    FirstMatch,
    Item,
    Key,
    Measurement,
    Node,
    Probability,
    Setting,
    Sum,
)
from scoreform.program.program import Program
from scoreform.system.errors import InvalidValueError

Domain = Interval | frozenset[str]
Box = Mapping[str, Domain]
"""Narrower domains for some names. The empty box holds every patient."""

_STEP = 1e-9
"""What turns `x > 0` into a closed interval."""
_MOST_BOXES = 16
_MOST_PIECES = 512
_MOST_TOTALS = 2_000

T = TypeVar("T")


@dataclass(frozen=True)
class _Chance:
    """All that a probability's bounds rest on. They are slow, and are asked for many times."""

    total: str
    node: Probability = field(hash=False)
    read: dict[str, Node] = field(hash=False)
    bounds: "Bounds" = field(compare=False)


class Bounds:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.domains: dict[str, Domain] = {}
        self.values: dict[str, list[float]] = {}
        """Every possible value, in order, of the names that have few."""
        self.faults: list[tuple[Key, InvalidValueError]] = []
        """The first formula that can fail. Names after it have no bounds."""
        for name in program.order:
            try:
                self.domains[name] = self._domain(program.nodes[name])
            except InvalidValueError as error:
                self.faults.append((program.nodes[name].key, error))
                break

    def of(self, name: str) -> Interval:
        return self.interval(Variable(name), {})

    def interval(self, formula: Expression, box: Box) -> Interval:
        match formula:
            case Constant(value):
                return Interval(float(value), float(value))
            case Variable(name):
                domain = box.get(name) or self.domains[name]
                assert isinstance(domain, Interval)
                return domain
        assert isinstance(formula, Arithmetic)
        operands = [self.interval(operand, box) for operand in formula.operands]
        try:
            return intervals.apply(formula.operator, operands)
        except InvalidValueError as error:
            cause = f"'{to_text(formula)}' can {error.cause}."
            raise InvalidValueError(cause, error.fix) from None

    def where(self, condition: Expression, wanted: bool, boxes: Sequence[Box]) -> list[Box]:
        """The parts of `boxes` in which the condition can be `wanted`."""
        match condition:
            case Not(operand):
                return self.where(operand, not wanted, boxes)
            case And(parts) | Or(parts):
                decisive = isinstance(condition, Or)
                decided: list[Box] = []
                for part in parts:
                    if wanted == decisive:
                        decided += self.where(part, decisive, boxes)
                    boxes = self.where(part, not decisive, boxes)
                return _few(decided) if wanted == decisive else list(boxes)
            case Comparison(operator, left, right):
                operator = operator if wanted else NEGATED[operator]
                options = ("<", ">") if operator == "!=" else (operator,)
                narrowed = (self._compared(o, left, right, box) for box in boxes for o in options)
                return _few([box for box in narrowed if box is not None])
        assert isinstance(condition, Is | Variable)
        name, chosen = condition.name, {condition.choice if isinstance(condition, Is) else YES}
        found: list[Box] = []
        for box in boxes:
            answers = box.get(name) or self.domains[name]
            assert isinstance(answers, frozenset)
            if remaining := answers & chosen if wanted else answers - chosen:
                found.append({**box, name: remaining})
        return found

    def reached(self, branches: Iterable[Branch[T]], box: Box) -> Iterator[tuple[T, list[Box]]]:
        """Each branch of a first-match list, with the parts of `box` that reach it."""
        remaining = [box]
        for condition, then in branches:
            yield then, self.where(condition, True, remaining) if condition else remaining
            remaining = self.where(condition, False, remaining) if condition else []

    def probability(self, node: Probability, box: Box) -> Interval:
        """Worked out afresh from a box of the total and whatever else it reads."""
        known = dict(box)
        for name in self.program.steps_to(node):
            known[name] = self._first_match(self.program.formulas[name], known)
        return self.interval(node.branches[0].then, known)

    def totals(self, name: str, most: int) -> list[Interval]:
        """The possible totals, or stretches of them where there are more than `most`."""
        if name in self.values and len(self.values[name]) <= most:
            return [Interval(total, total) for total in self.values[name]]
        return _cut(self.of(name), most)

    def _domain(self, node: Node) -> Domain:
        if isinstance(node, Setting | Measurement):
            return hull(map(float, node.range))
        if isinstance(node, Sum):
            return self._total(node)
        if isinstance(node, Lookup):
            return hull(map(float, node.cells))
        if not isinstance(node, FirstMatch):
            return frozenset(node.answers)
        domain = self._first_match(node, {})
        if isinstance(node, Probability) and node.total and self.program.steps_to(node):
            read = {n: self.program.nodes[n] for n in self.program.dependencies([node.name])}
            return self._piece_by_piece(_Chance(node.total, node, read, self))
        if isinstance(node, Item) and isinstance(domain, Interval):
            return self._points(node, domain)
        return domain

    def _first_match(self, node: FirstMatch, box: Box) -> Domain:
        if node.answers:
            test = node.branches[0].then
            return frozenset(a for a in node.answers if self.where(test, a == YES, [box]))
        reached = self.reached(node.branches, box)
        return union(self._safely(formula, part) for formula, parts in reached for part in parts)

    def _points(self, item: Item, domain: Interval) -> Interval:
        extra = [] if item.if_unknown is None else [float(item.if_unknown)]
        if item.literals:
            reached = (n for n in map(float, item.literals) if domain.low <= n <= domain.high)
            self.values[item.name] = sorted({*reached, *extra})
        return hull([*domain, *extra])

    def _total(self, node: Sum) -> Interval:
        totals = {0.0}
        for item in node.items:
            points = self.values.get(item, ())
            totals = {round(total + add, COMPARED_PLACES) for total in totals for add in points}
            if len(totals) > _MOST_TOTALS:
                break
        if 0 < len(totals) <= _MOST_TOTALS and not node.prorated:
            self.values[node.name] = sorted(totals)
        return Interval(*map(math.fsum, zip(*map(self.of, node.items), strict=True)))

    def _safely(self, formula: Expression, box: Box) -> Interval:
        """Look closer before refusing: `x - x + 1` only seems able to reach zero."""
        try:
            return self.interval(formula, box)
        except InvalidValueError:
            pieces = self._pieces(names(formula), box, _MOST_PIECES)
            return union(self.interval(formula, piece) for piece in pieces)

    @staticmethod
    @lru_cache(maxsize=16)
    def _piece_by_piece(chance: _Chance) -> Interval:
        bounds, settings = chance.bounds, chance.bounds.program.settings.keys() & chance.read
        totals = ({chance.total: total} for total in bounds.totals(chance.total, 32))
        boxes = (box for total in totals for box in bounds._pieces(settings, total, 32))
        return union(bounds.probability(chance.node, box) for box in boxes)

    def _pieces(self, read: Iterable[str], box: Box, most: int) -> Iterator[Box]:
        listed = sorted(read)
        count = int(most ** (1 / max(len(listed), 1)))
        for parts in product(*(_cut(self.interval(Variable(n), box), count) for n in listed)):
            yield {**box, **dict(zip(listed, parts, strict=True))}

    def _compared(self, operator: str, left: Expression, right: Expression, box: Box) -> Box | None:
        narrowed = dict(box)
        for subject, relation, other in (left, operator, right), (right, MIRRORED[operator], left):
            low, high = self._as_compared(subject, narrowed)
            limit = self._as_compared(other, narrowed)
            if relation in ("<", "<=", "="):
                high = min(high, _before(limit.high) if relation == "<" else limit.high)
            if relation in (">", ">=", "="):
                low = max(low, -_before(-limit.low) if relation == ">" else limit.low)
            if isinstance(subject, Variable):
                low, high = narrowed[subject.name] = self._attainable(subject.name, low, high)
            if low > high:
                return None
        return narrowed

    def _as_compared(self, formula: Expression, box: Box) -> Interval:
        interval = self._safely(formula, box)
        if isinstance(formula, Constant) or (isinstance(formula, Variable) and formula.name in box):
            return interval
        return hull(round(end, COMPARED_PLACES) for end in interval)

    def _attainable(self, name: str, low: float, high: float) -> Interval:
        question = self.program.measurements.get(name)
        if question and question.whole:
            return Interval(float(math.ceil(low)), float(math.floor(high)))
        if values := self.values.get(name):
            inside = values[bisect_left(values, low) : bisect_right(values, high)]
            return hull(inside) if inside else Interval(math.inf, -math.inf)
        return Interval(low, high)


def _before(limit: float) -> float:
    return min(limit - _STEP, math.nextafter(limit, -math.inf))


def _cut(interval: Interval, count: int) -> list[Interval]:
    low, high = interval
    cuts = [low + (high - low) * part / count for part in range(count)]
    return list(dict.fromkeys(Interval(*ends) for ends in pairwise([*cuts, high])))


def _few(boxes: list[Box]) -> list[Box]:
    """One box around them all if they are too many, so that the work stays in bounds."""
    if len(boxes) <= _MOST_BOXES:
        return boxes
    merged: dict[str, Domain] = {}
    for name in set(boxes[0]).intersection(*boxes):
        domains = [box[name] for box in boxes]
        numbers = [domain for domain in domains if isinstance(domain, Interval)]
        answers = [domain for domain in domains if isinstance(domain, frozenset)]
        merged[name] = union(numbers) if numbers else frozenset().union(*answers)
    return [merged]
