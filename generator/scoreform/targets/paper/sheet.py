"""What the paper tells a nurse to do, in no language and no layout.

Each part knows how it is read. None is "cannot tell", as on the phone.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import product, takewhile

from scoreform.expressions.nodes import RELATIONS, Constant, Expression, Variable, operands
from scoreform.expressions.numbers import Span
from scoreform.program.nodes import Given
from scoreform.program.program import Threshold

Value = Given | Span | frozenset[str] | None
"""A set holds the results that an earlier, undecided classification could have."""
Values = Mapping[str, Value]
"""Every answer and dose, and then the lowest and the highest points of each item and in all."""

PHONE = "use__phone"
"""In place of a result, where a pen cannot be sure of it."""
SKIPPED = "not__asked"
"""In place of the answer to a question that was not asked. Nothing about it is ticked."""
HIGHEST_ITEM = "highest__item"
"""The name of the most points that any one item has earned."""
_JUST = Decimal("1e-9")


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
        if isinstance(answer, frozenset):
            verdicts = {each in self.answers for each in answer}
            return verdicts.pop() if len(verdicts) == 1 else None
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
        if value == SKIPPED:
            return False
        low, high = value if isinstance(value, Span) else (value, value)
        verdict: bool | None = True
        for _, relation, limit in self.limits:
            at_low, at_high = RELATIONS[relation](low, limit), RELATIONS[relation](high, limit)
            if not (at_low or at_high):
                return False
            if at_low != at_high:
                verdict = None
        return verdict


def within(limit: Threshold) -> Within:
    is_lower = limit.operator in (">", ">=")
    return Within(limit.name, limit if is_lower else None, None if is_lower else limit)


Band = Answered | Within


def band_holding(bands: Sequence[Band], values: Values) -> int | None:
    for place, band in enumerate(bands):
        if band.holds(values):
            return place
    return None


@dataclass(frozen=True)
class TableAxis:
    name: str
    values: tuple[Given | Within, ...]

    def places(self, value: Given) -> tuple[int, ...]:
        """Where the value is listed, or else its two neighbours. Nowhere if it is beyond them."""
        if isinstance(value, str):
            return (self.values.index(value),)
        if self.bands:
            place = band_holding(self.bands, {self.name: value})
            return () if place is None else (place,)
        after = bisect_left(self.numbers, value)
        if value in self.numbers[after : after + 1]:
            return (after,)
        return (after - 1, after) if 0 < after < len(self.values) else ()

    @cached_property
    def bands(self) -> list[Within]:
        return [band for band in self.values if isinstance(band, Within)]

    @cached_property
    def numbers(self) -> list[Decimal]:
        return [value for value in self.values if isinstance(value, Decimal)]


@dataclass(frozen=True)
class Strip:
    """A condition on a formula, solved for one of its inputs at listed values of the others."""

    condition: Expression
    name: str
    at_most: bool
    """The condition holds up to the limit. Otherwise it holds from the limit."""
    axes: tuple[TableAxis, ...]
    """The columns, then what the rows stand for."""
    limits: tuple[tuple[Given | None, ...], ...]
    """Row by row. None where no value of `name` will do, and `PHONE` where it has no answer."""

    def holds(self, values: Values, phone: PhoneAnswers = NO_PHONE) -> bool | None:
        value, keys = values[self.name], [values[axis.name] for axis in self.axes]
        places = [a.places(k) for a, k in zip(self.axes, keys, strict=True) if isinstance(k, Given)]
        if any(isinstance(reading, Span) for reading in (value, *keys)):
            return phone.truth(self.condition)  # Too low or too high to read.
        if not isinstance(value, Decimal) or len(places) < len(keys):
            return None
        limits = [self.limit(*place) for place in product(*places)]
        compare = RELATIONS["<=" if self.at_most else ">="]
        verdicts = {isinstance(limit, Decimal) and compare(value, limit) for limit in limits}
        is_sure = len(verdicts) == 1 and PHONE not in limits
        return bool(verdicts.pop()) if is_sure else phone.truth(self.condition)

    def limit(self, column: int, *places: int) -> Given | None:
        row = 0
        for axis, place in zip(self.axes[1:], places, strict=True):
            row = row * len(axis.values) + place
        return self.limits[row][column]


@dataclass(frozen=True)
class ValueTable:
    """A number, such as a dose, for each band of the answers that it depends on."""

    name: str
    axes: tuple[tuple[Band, ...], ...]
    cells: tuple[Decimal | None, ...]
    """With the last axis changing fastest. None where there is no such number."""
    keys: tuple[tuple[Threshold, Strip], ...] = ()
    """For an axis that is a calculated value: where each band starts, and how that is found."""

    def value(self, values: Values, phone: PhoneAnswers = NO_PHONE) -> Decimal | None:
        found: dict[str, Value] = {}
        passed: set[str] = set()
        for (name, relation, start), strip in self.keys:
            if name in passed:
                continue
            if (is_reached := strip.holds(values, phone)) is None:
                return None
            inside = start + _JUST if relation == ">" else start
            found[name] = inside if is_reached else found.get(name, start - _JUST)
            passed.update(() if is_reached else [name])
        values = {
            axis[0].name: values[axis[0].name] for axis in self.axes if axis[0].name not in found
        } | found
        cell = 0
        for axis in self.axes:
            place = band_holding(axis, values)
            if place is None or not isinstance(values[axis[0].name], Given):
                return None
            cell = cell * len(axis) + place
        return self.cells[cell]


@dataclass(frozen=True)
class Found:
    """A table's number against a limit, or a measurement against a table's number."""

    table: ValueTable
    relation: str
    other: Decimal | str
    """The limit, which stands after the relation, or the measurement, which stands before it."""

    def holds(self, values: Values, phone: PhoneAnswers = NO_PHONE) -> bool | None:
        name = self.table.name
        number = values[name] if name in values else self.table.value(values, phone)
        if not isinstance(number, Decimal):
            return None
        if isinstance(self.other, Decimal):
            return bool(RELATIONS[self.relation](number, self.other))
        return within(Threshold(self.other, self.relation, number)).holds(values)


@dataclass(frozen=True)
class Said:
    """A test in its author's own words."""

    condition: Expression
    test: Test
    is_enough: bool
    """Otherwise the test is printed after the words."""

    def holds(self, values: Values, phone: PhoneAnswers = NO_PHONE) -> bool | None:
        return self.test.holds(values, phone)


@dataclass(frozen=True)
class Named(Said):
    """A set of signs, such as "Danger sign", that is listed once and then called by its name."""

    name: str
    is_present: bool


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
    needed: int = 1
    """How many will do, if not `every`."""

    def holds(self, values: Values, phone: PhoneAnswers = NO_PHONE) -> bool | None:
        if self.needed > 1:
            verdicts = [part.holds(values, phone) for part in self.parts]
            if verdicts.count(True) >= self.needed:
                return True
            return None if len(verdicts) - verdicts.count(False) >= self.needed else False
        verdict: bool | None = self.every
        for part in self.parts:
            if (holds := part.holds(values, phone)) is None:
                verdict = None
            elif holds != self.every:
                return holds
        return verdict


Test = Answered | Within | Strip | Found | Said | ByPhone | Group


@dataclass(frozen=True)
class PointsTable:
    """A continuous term, in bands of its one input."""

    formula: Expression
    name: str
    starts: tuple[Decimal, ...]
    points: tuple[Decimal, ...]

    def points_for(self, value: Decimal) -> Decimal:
        return self.points[bisect_right(self.starts, value) - 1]


LookUp = tuple[Strip, ...] | PointsTable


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
    on_yes: bool = True
    """Otherwise it is the No arrow that leads to `then`."""

    def is_taken(self, values: Values, phone: PhoneAnswers = NO_PHONE) -> bool | None:
        holds = self.test.holds(values, phone) if self.test else True
        return None if holds is None else holds == self.on_yes


@dataclass(frozen=True)
class Asking:
    """What stands in for a question's answer."""

    name: str
    only_if: Test | None = None
    if_not_asked: Given | None = None
    if_unknown: Given | None = None

    @property
    def is_skipped(self) -> bool:
        return self.if_not_asked == SKIPPED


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
class Shortcut:
    """What the total of the other items settles, when one of these cannot be scored."""

    items: tuple[str, ...]
    results: tuple[FlowStep, ...]


@dataclass(frozen=True)
class IfMissing:
    """What to do without an answer. Whatever this does not settle is undecided."""

    rules: tuple[str, ...]
    """Each is the key of a fixed phrase: see `missing.py`."""
    shortcuts: tuple[Shortcut, ...]
    in_any_case: tuple[str, ...]
    """The results whose action an undecided person gets, if none milder is possible."""
    by_known_points: bool
    """The mildest result that is possible is that of the points that are known."""


@dataclass(frozen=True)
class Prorated:
    """What some items count for when a few of them have no answer."""

    items: tuple[str, ...]
    sums: tuple[Decimal, ...]
    """Of the items that have one. Empty if it is left to the phone."""
    rows: tuple[tuple[Decimal | None, ...], ...]
    """With one item missing, then with two."""


@dataclass(frozen=True)
class Sheet:
    """For one decision."""

    total: str
    """The name of its total. Empty without points."""
    askings: tuple[Asking, ...]
    excluded: FlowStep | None
    """Leads to `not_applicable`."""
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
    quoted: tuple[ValueTable, ...]
    """Of the values in its actions."""
    prorated: Prorated | None
    if_missing: IfMissing | None = None
    checks: tuple[tuple[str, Test], ...] = ()
    """What must hold across the answers, each after the name of its check."""

    @cached_property
    def leaves(self) -> tuple[Leaf, ...]:
        asked = (asking.only_if for asking in self.askings)
        parts = (self.excluded, *self.flow, *self.items, *self.results, *self.quoted, *asked)
        return tuple(dict.fromkeys(leaves(*parts, *(test for _, test in self.checks))))

    def can_inherit(self, asking: Asking) -> bool:
        """Whether this note, printed in an earlier part of a visit, can stand for this part too."""
        about = [leaf for leaf in self.leaves if asking.name in names_read(leaf)]
        plain = all(isinstance(leaf, Band) for leaf in (*about, *leaves(asking.only_if)))
        return bool(about) and plain

    @cached_property
    def value_tables(self) -> tuple[ValueTable, ...]:
        tables = (leaf.table if isinstance(leaf, Found) else leaf for leaf in self.leaves)
        return tuple(dict.fromkeys(table for table in tables if isinstance(table, ValueTable)))

    def result_for(self, table: ValueTable, number: Decimal | None) -> str | None:
        """What the rows give for this number, if that is all that the last of them read."""
        own = list(takewhile(lambda row: _reads_only(table, row.test), reversed(self.results)))
        alone = ValueTable(table.name, (), (number,))

        def holds(test: Test | None) -> bool | None:
            if isinstance(test, Said):
                return holds(test.test)
            if isinstance(test, Group):
                return (all if test.every else any)(map(holds, test.parts))
            return replace(test, table=alone).holds({}) if isinstance(test, Found) else True

        if len(own) < 2 or number is None:
            return None
        return next((str(row.then) for row in reversed(own) if holds(row.test)), None)

    @cached_property
    def reads_highest_item(self) -> bool:
        return any(HIGHEST_ITEM in names_read(leaf) for leaf in self.leaves)

    @cached_property
    def tables(self) -> tuple[LookUp, ...]:
        """Strips for several limits on one calculated value share a table."""
        shared: dict[object, list[Strip]] = {}
        for leaf in self.leaves:
            if isinstance(leaf, Strip):
                subject, limit = operands(leaf.condition)
                is_plain = isinstance(subject, Variable) and isinstance(limit, Constant)
                key = subject if is_plain else leaf, leaf.name, leaf.at_most, leaf.axes
                shared.setdefault(key, []).append(leaf)
        points = (leaf for leaf in self.leaves if isinstance(leaf, PointsTable))
        return (*map(tuple, shared.values()), *points)


Leaf = Answered | Within | Strip | Found | ValueTable | ByPhone | PointsTable | PointsByPhone


def leaves(*parts: object) -> Iterator[Leaf]:
    for part in parts:
        match part:
            case Group(_, inner) | SheetItem(_, inner):
                yield from leaves(*inner)
            case FlowStep(test, then):
                yield from leaves(test, *(() if isinstance(then, str) else then))
            case ItemLine(test, points):
                yield from leaves(test, points)
            case Said(_, test):
                yield from leaves(test)
            case (ValueTable() as table) | Found(table):
                assert isinstance(part, ValueTable | Found)
                yield from (part, *(strip for _, strip in table.keys))
            case _ if isinstance(part, Leaf):
                yield part


def _reads_only(table: ValueTable, test: Test | None) -> bool:
    if isinstance(test, Said):
        return _reads_only(table, test.test)
    if isinstance(test, Group):
        return all(_reads_only(table, part) for part in test.parts)
    return not test or (
        isinstance(test, Found) and test.table == table and isinstance(test.other, Decimal)
    )


def names_read(leaf: Leaf) -> tuple[str, ...]:
    if isinstance(leaf, Strip):
        return (*(axis.name for axis in leaf.axes), leaf.name)
    if isinstance(leaf, ValueTable):
        return tuple(axis[0].name for axis in leaf.axes)
    if isinstance(leaf, Found):
        return (*names_read(leaf.table), *([leaf.other] if isinstance(leaf.other, str) else []))
    return () if isinstance(leaf, ByPhone | PointsByPhone) else (leaf.name,)


def fixed_points(item: SheetItem) -> list[Decimal]:
    """All that it can earn. Nothing if some of its points come from a table or the phone."""
    numbers = [line.points for line in item.lines if isinstance(line.points, Decimal)]
    if len(numbers) < len(item.lines):
        return []
    numbers += [Decimal(0)] if len(numbers) == 1 and item.lines[0].test else []
    return numbers if item.if_unknown is None else [*numbers, item.if_unknown]


def names_in(*parts: object) -> list[str]:
    """What the tests in these parts read, each once."""
    return list(dict.fromkeys(name for leaf in leaves(*parts) for name in names_read(leaf)))
