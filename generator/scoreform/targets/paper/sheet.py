"""What the paper tells a nurse to do, in no language and no layout.

Each part knows how it is read. None is "cannot tell", as on the phone.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import product

from scoreform.expressions.nodes import RELATIONS, Expression
from scoreform.expressions.numbers import Span
from scoreform.program.nodes import Given
from scoreform.program.program import Threshold

Values = Mapping[str, Given | Span | None]
"""Every answer, and then the lowest and the highest points of each item and in all."""

PHONE = "use__phone"
"""In place of a result, where a pen cannot be sure of it."""


class NeedsPhoneError(Exception):
    """The reader has come to a place where the paper says to use the phone."""


class PhoneAnswers:
    """What the reader asks where the paper says to use the phone. By default there is none."""

    def truth(self, condition: Expression) -> bool | None:
        raise NeedsPhoneError

    def points(self, item: str) -> Span | None:
        raise NeedsPhoneError


NO_PHONE = PhoneAnswers()


@dataclass(frozen=True)
class Answered:
    name: str
    answers: tuple[str, ...]

    def holds(self, values: Values, phone: PhoneAnswers = NO_PHONE) -> bool | None:
        answer = values[self.name]
        return None if answer is None else answer in self.answers


@dataclass(frozen=True)
class Within:
    name: str
    lower: Threshold | None = None
    upper: Threshold | None = None

    @cached_property
    def limits(self) -> tuple[Threshold, ...]:
        return tuple(limit for limit in (self.lower, self.upper) if limit)

    def holds(self, values: Values, phone: PhoneAnswers = NO_PHONE) -> bool | None:
        if (value := values[self.name]) is None:
            return None
        low, high = value if isinstance(value, Span) else (value, value)
        verdict: bool | None = True
        for _, relation, limit in self.limits:
            at_low, at_high = RELATIONS[relation](low, limit), RELATIONS[relation](high, limit)
            if not (at_low or at_high):
                return False
            if at_low != at_high:
                verdict = None
        return verdict


@dataclass(frozen=True)
class TableAxis:
    name: str
    values: tuple[Given, ...]

    def places(self, value: Given) -> tuple[int, ...]:
        """Where the value is listed, or else its two neighbours."""
        if isinstance(value, str):
            return (self.values.index(value),)
        after = bisect_left(self.values, value)
        return (after,) if self.values[after] == value else (after - 1, after)


@dataclass(frozen=True)
class Strip:
    """A condition on a formula, solved for one of its inputs at listed values of the others."""

    condition: Expression
    name: str
    at_most: bool
    """The condition holds up to the limit. Otherwise it holds from the limit."""
    axes: tuple[TableAxis, ...]
    """The columns, then the rows if it is a grid."""
    limits: tuple[tuple[Decimal | None, ...], ...]
    """Row by row. None where no value of `name` will do."""

    def holds(self, values: Values, phone: PhoneAnswers = NO_PHONE) -> bool | None:
        value, keys = values[self.name], [values[axis.name] for axis in self.axes]
        places = [a.places(k) for a, k in zip(self.axes, keys, strict=True) if isinstance(k, Given)]
        if not isinstance(value, Decimal) or len(places) < len(keys):
            return None
        limits = (self.limit(*place) for place in product(*places))
        compare = RELATIONS["<=" if self.at_most else ">="]
        verdicts = {limit is not None and compare(value, limit) for limit in limits}
        return phone.truth(self.condition) if len(verdicts) > 1 else bool(verdicts.pop())

    def limit(self, column: int, row: int = 0) -> Decimal | None:
        return self.limits[row][column]


@dataclass(frozen=True)
class ByPhone:
    """A condition that no table of a sensible size can decide."""

    condition: Expression

    def holds(self, values: Values, phone: PhoneAnswers = NO_PHONE) -> bool | None:
        return phone.truth(self.condition)


@dataclass(frozen=True)
class Group:
    every: bool
    """All of the parts must hold. Otherwise any one will do."""
    parts: tuple[Test, ...]

    def holds(self, values: Values, phone: PhoneAnswers = NO_PHONE) -> bool | None:
        verdict: bool | None = self.every
        for part in self.parts:
            if (holds := part.holds(values, phone)) is None:
                verdict = None
            elif holds != self.every:
                return holds
        return verdict


Test = Answered | Within | Strip | ByPhone | Group


@dataclass(frozen=True)
class PointsTable:
    """A continuous term, in bands of its one input."""

    formula: Expression
    name: str
    starts: tuple[Decimal, ...]
    points: tuple[Decimal, ...]

    def points_for(self, value: Decimal) -> Decimal:
        return self.points[bisect_right(self.starts, value) - 1]


@dataclass(frozen=True)
class PointsByPhone:
    """An item's points that no table of a sensible size can give."""


@dataclass(frozen=True)
class ItemLine:
    test: Test | None
    points: Decimal | PointsTable | PointsByPhone


@dataclass(frozen=True)
class SheetItem:
    name: str
    lines: tuple[ItemLine, ...]
    """The first that applies counts. A lone line that does not apply gives 0."""
    if_unknown: Decimal | None = None


@dataclass(frozen=True)
class FlowStep:
    """A box of a flow chart, or a row of results. The first that applies decides."""

    test: Test | None
    then: str | tuple[FlowStep, ...]


@dataclass(frozen=True)
class Asking:
    """What stands in for a question's answer."""

    name: str
    only_if: Test | None = None
    if_not_asked: Given | None = None
    if_unknown: Given | None = None


@dataclass(frozen=True)
class Rounding:
    step: Decimal
    error: Decimal
    """The most by which the total can differ from the phone's."""


@dataclass(frozen=True)
class Probabilities:
    totals: tuple[Decimal, ...]
    setting: str | None
    rows: tuple[tuple[Decimal | None, tuple[Decimal, ...]], ...]
    """A value of the setting, and the probability at each total."""


@dataclass(frozen=True)
class Sheet:
    askings: tuple[Asking, ...]
    applies_if: Test | None
    flow: tuple[FlowStep, ...]
    """Before any points are added. In a score without points, all that there is."""
    items: tuple[SheetItem, ...]
    results: tuple[FlowStep, ...]
    precision: tuple[tuple[str, Decimal], ...]
    """The steps in which the tables need their inputs recorded."""
    rounding: Rounding | None
    probabilities: Probabilities | None
    short_rule: tuple[tuple[str, ...], ...]
    """Sets of items. Any one full set lifts the total out of the last row of results."""
    in_any_case: tuple[str, ...]
    """The results whose action an undecided person gets, if none milder is possible."""

    @cached_property
    def leaves(self) -> tuple[Leaf, ...]:
        asked = (asking.only_if for asking in self.askings)
        parts = (self.applies_if, *self.flow, *self.items, *self.results, *asked)
        return tuple(dict.fromkeys(leaves(*parts)))

    @cached_property
    def tables(self) -> tuple[Strip | PointsTable, ...]:
        return tuple(leaf for leaf in self.leaves if isinstance(leaf, Strip | PointsTable))


Leaf = Answered | Within | Strip | ByPhone | PointsTable | PointsByPhone


def leaves(*parts: object) -> Iterator[Leaf]:
    for part in parts:
        match part:
            case Group(_, inner) | SheetItem(_, inner):
                yield from leaves(*inner)
            case FlowStep(test, then):
                yield from leaves(test, *(() if isinstance(then, str) else then))
            case ItemLine(test, points):
                yield from leaves(test, points)
            case Answered() | Within() | Strip() | ByPhone() | PointsTable() | PointsByPhone():
                yield part


def names_read(leaf: Leaf) -> tuple[str, ...]:
    if isinstance(leaf, Strip):
        return (*(axis.name for axis in leaf.axes), leaf.name)
    return () if isinstance(leaf, ByPhone | PointsByPhone) else (leaf.name,)
