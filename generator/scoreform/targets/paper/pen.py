"""Scoring one person as the paper tells a nurse to."""

from collections.abc import Iterable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple

from scoreform.expressions.nodes import COMPARED_PLACES
from scoreform.expressions.numbers import Span
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED
from scoreform.targets.paper.sheet import (
    HIGHEST_ITEM,
    NO_PHONE,
    PHONE,
    FlowStep,
    NeedsPhoneError,
    PhoneAnswers,
    PointsByPhone,
    Prorated,
    Sheet,
    SheetItem,
    Test,
    Value,
    Values,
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
    doubted: tuple[FlowStep, ...] = ()
    """The boxes and rows that could not be answered."""
    quoted: Mapping[str, Decimal | None] = {}
    """The values in the actions, as they are looked up."""

    @property
    def as_answer(self) -> Value:
        """For a later part of a visit to read."""
        if self.result == PHONE:
            return None
        return self.possible - {PHONE} if self.result == UNDECIDED else self.result


def score_by_pen(
    sheet: Sheet, values: dict[str, Value], phone: PhoneAnswers = NO_PHONE
) -> PaperVerdict:
    """`values` has an answer, or None, for every question. It is written on, like a card."""
    try:
        return _Reader(values, phone).score(sheet)
    except NeedsPhoneError:
        return PaperVerdict(PHONE)


def score_visit(
    sheets: Mapping[str, Sheet], answers: Values, read: set[str]
) -> dict[str, PaperVerdict]:
    """Each decision in turn, without a phone. Adds the names that were looked at to `read`."""
    verdicts, known = {}, dict(answers)
    for name, sheet in sheets.items():
        verdicts[name] = verdict = score_by_pen(sheet, _Watched(known, read))
        known[name] = verdict.as_answer
        if verdict.result == PHONE:
            return {other: verdicts.get(other, PaperVerdict(PHONE)) for other in sheets}
    return verdicts


class _Watched(dict[str, Value]):
    def __init__(self, answers: Values, read: set[str]) -> None:
        super().__init__(answers)
        self.read = read

    def __getitem__(self, name: str) -> Value:
        self.read.add(name)
        return super().__getitem__(name)


@lru_cache(1_024)
def _settled(span: Span) -> Span:
    """Points from the phone can have any number of places."""
    return Span(*(end.quantize(_LAST_PLACE, ROUND_HALF_UP) for end in span))


class _Reader:
    def __init__(self, values: dict[str, Value], phone: PhoneAnswers) -> None:
        self.values, self.phone = values, phone
        self.reached: list[FlowStep] = []
        self.doubted: list[FlowStep] = []

    def holds(self, test: Test | None) -> bool | None:
        return test.holds(self.values, self.phone) if test else True

    def is_taken(self, step: FlowStep) -> bool | None:
        if (taken := step.is_taken(self.values, self.phone)) is None:
            self.doubted.append(step)
        return taken

    def score(self, sheet: Sheet) -> PaperVerdict:
        values = self.values
        for asking in sheet.askings:
            if not (is_asked := self.holds(asking.only_if)):
                values[asking.name] = None if is_asked is None else asking.if_not_asked
            if values.get(asking.name) is None:
                values[asking.name] = asking.if_unknown
        quoted = {table.name: table.value(values, self.phone) for table in sheet.quoted}
        values |= quoted
        if sheet.excluded and self.is_taken(sheet.excluded):
            return PaperVerdict(NOT_APPLICABLE, quoted=quoted)

        points: dict[str, Span | None] = {}
        total = None
        if not self.follow(sheet.flow):
            points = {item.name: self.points(item) for item in sheet.items}
            spans = [span for span in points.values() if span]
            values[HIGHEST_ITEM] = None
            if spans and len(spans) == len(points):
                total = _settled(Span(*(sum(ends, _ZERO) for ends in zip(*spans, strict=True))))
                if sheet.prorated:
                    total = (
                        self.prorate(sheet, sheet.prorated, dict(zip(points, spans, strict=True)))
                        or total
                    )
                if sheet.reads_highest_item:
                    values[HIGHEST_ITEM] = Span(*map(max, zip(*spans, strict=True)))
            values[sheet.total] = total
            values |= {name: span and _settled(span) for name, span in points.items()}
            self.follow(sheet.results)
        possible = frozenset(str(step.then) for step in self.reached)
        if len(possible - {PHONE}) > 1:
            result = UNDECIDED
        else:
            result = PHONE if PHONE in possible else min(possible, default="")
        return PaperVerdict(
            result, possible, points, total, tuple(self.reached), tuple(self.doubted), quoted
        )

    def prorate(self, sheet: Sheet, rule: Prorated, points: Mapping[str, Span]) -> Span | None:
        """The total, unless no item is missing or too many are."""
        known = [points[name].low for name in rule.items if points[name].exact is not None]
        if not 0 < (missing := len(rule.items) - len(known)) <= len(rule.rows):
            return None
        if sum(known) not in rule.sums:
            return self.phone.points(sheet.total)
        scaled = rule.rows[missing - 1][rule.sums.index(sum(known))]
        rest = [span for name, span in points.items() if name not in rule.items]
        if scaled is None:
            return None
        return _settled(
            Span(sum((s.low for s in rest), scaled), sum((s.high for s in rest), scaled))
        )

    def follow(self, steps: Iterable[FlowStep]) -> bool:
        """Notes every result that could apply, and says whether it came to one that surely does."""
        for step in steps:
            holds = self.is_taken(step)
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
            if isinstance(line.points, Decimal):
                could_be.append(line.points)
            elif isinstance(line.points, PointsByPhone):
                return self.phone.points(item.name)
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
        return _span_of(item.if_unknown, *could_be)


@lru_cache(1_024)
def _span_of(if_unknown: Decimal | None, *could_be: Decimal | None) -> Span | None:
    known = [points for points in could_be if points is not None]
    span = Span(min(known), max(known)) if known and len(known) == len(could_be) else None
    if if_unknown is not None and (span is None or span.low != span.high):
        return Span(if_unknown, if_unknown)
    return span
