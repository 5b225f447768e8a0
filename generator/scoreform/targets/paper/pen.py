"""Scoring one person as the paper tells a nurse to."""

from collections.abc import Iterable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from scoreform.expressions.nodes import COMPARED_PLACES, TOTAL
from scoreform.expressions.numbers import Span
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, Given
from scoreform.targets.paper.sheet import (
    NO_PHONE,
    PHONE,
    FlowStep,
    NeedsPhoneError,
    PhoneAnswers,
    PointsByPhone,
    Sheet,
    SheetItem,
    Test,
)

_ZERO = Decimal(0)
_LAST_PLACE = Decimal(1).scaleb(-COMPARED_PLACES)


class PaperVerdict(NamedTuple):
    result: str
    """A result's name, `undecided`, `not_applicable` or `PHONE`."""
    possible: frozenset[str] = frozenset()
    points: Mapping[str, Span | None] = {}
    """Empty if the flow chart has settled it."""
    total: Span | None = None
    reached: tuple[FlowStep, ...] = ()
    """The arrows and rows that lead to the possible results."""


def score_by_pen(
    sheet: Sheet, values: dict[str, Given | Span | None], phone: PhoneAnswers = NO_PHONE
) -> PaperVerdict:
    """`values` has an answer, or None, for every question. It is written on, like a card."""
    try:
        return _Reader(values, phone).score(sheet)
    except NeedsPhoneError:
        return PaperVerdict(PHONE)


def _settled(span: Span) -> Span:
    """Points from the phone can have any number of places."""
    return Span(*(end.quantize(_LAST_PLACE, ROUND_HALF_UP) for end in span))


class _Reader:
    def __init__(self, values: dict[str, Given | Span | None], phone: PhoneAnswers) -> None:
        self.values, self.phone = values, phone
        self.reached: list[FlowStep] = []

    def holds(self, test: Test | None) -> bool | None:
        return test.holds(self.values, self.phone) if test else True

    def score(self, sheet: Sheet) -> PaperVerdict:
        values = self.values
        for asking in sheet.askings:
            if not (is_asked := self.holds(asking.only_if)):
                values[asking.name] = None if is_asked is None else asking.if_not_asked
            if values.get(asking.name) is None:
                values[asking.name] = asking.if_unknown
        if self.holds(sheet.applies_if) is False:
            return PaperVerdict(NOT_APPLICABLE)

        points: dict[str, Span | None] = {}
        total = None
        if not self.follow(sheet.flow):
            points = {item.name: self.points(item) for item in sheet.items}
            spans = [span for span in points.values() if span]
            if spans and len(spans) == len(points):
                total = _settled(Span(*(sum(ends, _ZERO) for ends in zip(*spans, strict=True))))
            values[TOTAL] = total
            values |= {name: span and _settled(span) for name, span in points.items()}
            self.follow(sheet.results)
        possible = frozenset(str(step.then) for step in self.reached)
        if len(possible - {PHONE}) > 1:
            result = UNDECIDED
        else:
            result = PHONE if PHONE in possible else min(possible, default="")
        return PaperVerdict(result, possible, points, total, tuple(self.reached))

    def follow(self, steps: Iterable[FlowStep]) -> bool:
        """Notes every result that could apply, and says whether it came to one that surely does."""
        for step in steps:
            holds = self.holds(step.test)
            if holds is False:
                continue
            if isinstance(step.then, str):
                self.reached.append(step)
            else:
                self.follow(step.then)
            if holds:
                return True
        return False

    def points(self, item: SheetItem) -> Span | None:
        could_be: list[Decimal | None] = []
        for line in item.lines:
            if (holds := self.holds(line.test)) is False:
                continue
            if isinstance(line.points, PointsByPhone):
                return self.phone.points(item.name)
            if isinstance(line.points, Decimal):
                could_be.append(line.points)
            elif not isinstance(value := self.values[line.points.name], Decimal):
                could_be.append(None)
            elif value < line.points.starts[0]:
                return self.phone.points(item.name)
            else:
                could_be.append(line.points.points_for(value))
            if holds:
                break
        else:
            if len(item.lines) == 1:
                could_be.append(_ZERO)
        known = [points for points in could_be if points is not None]
        span = Span(min(known), max(known)) if known and len(known) == len(could_be) else None
        if item.if_unknown is not None and (span is None or span.low != span.high):
            return Span(item.if_unknown, item.if_unknown)
        return span
