"""A sheet in one language: the words and numbers that the templates lay out."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol

from scoreform.expressions.nodes import PROBABILITY
from scoreform.expressions.numbers import Span, places, plain
from scoreform.expressions.types import YES
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words
from scoreform.program.display import display_of
from scoreform.program.grid import grid_of
from scoreform.program.nodes import Given, YesNo
from scoreform.targets.paper.bands import can_overlap
from scoreform.targets.paper.layout import DIGIT_WIDTH, TableRow
from scoreform.targets.paper.sheet import (
    PHONE,
    Answered,
    Asking,
    ByPhone,
    PointsByPhone,
    PointsTable,
    Sheet,
    SheetItem,
    Strip,
    Within,
    leaves,
    names_read,
)

DASH = "—"
MINUS = "–"
"""The fonts have no bold minus sign, and a faint one is easily missed."""
_LEFT_TO_RIGHT = "\u200e"
"""Keeps a sign on the left of its digits in right-to-left text."""


class Script(NamedTuple):
    decimal_mark: str
    right_to_left: bool

    def number(self, value: Decimal, step: Decimal | None = None, plus: bool = False) -> str:
        """With a `step`, to as many places as that has."""
        digits = f"{abs(value):.{places(step)}f}" if step else plain(abs(value))
        sign = MINUS if value < 0 else "+" if plus and value else ""
        mark = _LEFT_TO_RIGHT if sign and self.right_to_left else ""
        return mark + sign + digits.replace(".", self.decimal_mark)


@cache
def script_of(language: str) -> Script:
    """Digits are always 0 to 9, as on the scales, the thermometer and the phone."""
    for code in language, language.partition("-")[0]:
        try:
            locale = Locale.parse(code, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
        return Script(get_decimal_symbol(locale), locale.text_direction == "rtl")
    return Script(".", False)


class PaperWords(Words):
    def name(self, name: str) -> str:
        """An item's points are told apart from the measurement of the same name."""
        say, named = self.localised.say, super().name(name)
        is_points = name in self.program.items
        return say("form.in_unit", ask=named, unit=say("form.points")) if is_points else named


class Shown(NamedTuple):
    """A result, or what stands in the place of one."""

    label: str
    action: str
    colour: str | None = None
    drawn: bool = False


class Page:
    def __init__(self, localised: LocalisedScore, sheet: Sheet) -> None:
        self.localised, self.sheet = localised, sheet
        self.program, self.say = localised.program, localised.say
        self.decision = self.program.decision
        self.script = script_of(localised.language)
        self.number = self.script.number
        self.words = PaperWords(localised, self.number)
        self.askings = {asking.name: asking for asking in sheet.askings}

    def points(self, points: Decimal | Span | None, plus: bool = True) -> str:
        if points is None:
            return self.say("paper.not_known")
        if isinstance(points, Span) and points.exact is None:
            low, high = (self.points(end, plus) for end in points)
            return self.say("words.from_to", low=low, high=high)
        step = self.sheet.rounding.step if self.sheet.rounding else None
        return self.number(points.low if isinstance(points, Span) else points, step, plus)

    @cached_property
    def points_width(self) -> float:
        numbers = (line.points for item in self.sheet.items for line in item.lines)
        lengths = (len(self.points(number)) for number in numbers if isinstance(number, Decimal))
        return max([3, *lengths]) * DIGIT_WIDTH

    def value(self, name: str, value: Given | None) -> str:
        return self.say("paper.not_known") if value is None else self.words.answer(name, value)

    def heading(self, name: str) -> str:
        """`Height (cm)`"""
        unit = self.program.nodes[name].unit
        named = self.words.name(name)
        return self.say("form.in_unit", ask=named, unit=unit) if unit else named

    def test(self, test: Answered | Within, named: bool = True) -> str:
        name = self.words.name(test.name)
        if isinstance(test, Answered):
            if named and self.is_yes(test):
                return name
            labels = (self.words.answer(test.name, answer) for answer in test.answers)
            answer = f" {self.say('words.or')} ".join(labels)
            return self.say("words.answered", name=name, answer=answer) if named else answer
        first, last = test.limits[0], test.limits[-1]
        if first == last:
            limit = self.words.limit(first)
        elif first.value == last.value and (first.operator, last.operator) == (">=", "<="):
            limit = self.words.limit(first._replace(operator="="))
        else:
            limit = self.words.band(first, last)
        return self.say("words.limited", name=name, limit=limit) if named else limit

    def is_yes_no(self, name: str) -> bool:
        return isinstance(self.program.questions[name], YesNo)

    def is_yes(self, test: object) -> bool:
        return isinstance(test, Answered) and test.answers == (YES,) and self.is_yes_no(test.name)

    def question_says_more(self, name: str) -> bool:
        """Whether it is longer than its label with a "Do you have" around it."""
        ask, label = self.program.questions[name].ask.lower(), self.words.name(name).lower()
        return len(ask) > len(label) + (26 if label in ask else 14)

    def in_own_direction(self, text: str) -> str:
        """A citation stays in its own script, whatever the page's."""
        return text + _LEFT_TO_RIGHT if self.script.right_to_left and text.isascii() else text

    def read_by(self, *parts: object) -> list[str]:
        read = dict.fromkeys(name for leaf in leaves(*parts) for name in names_read(leaf))
        return [name for name in read if name in self.program.questions]

    @property
    def has_points_tables(self) -> bool:
        return any(isinstance(table, PointsTable) for table in self.sheet.tables)

    @property
    def needs_phone(self) -> bool:
        return any(isinstance(leaf, ByPhone | PointsByPhone) for leaf in self.sheet.leaves)

    @cached_property
    def has_long_words(self) -> bool:
        return bool(re.search(r"[^\s/_\u0900-\u17ff-]{25}", str(self.localised.written)))

    @property
    def only_signs(self) -> bool:
        """Whether every item is a short line with one box."""
        tests = [line.test for item in self.sheet.items for line in item.lines]
        return all(map(self.is_yes, tests))

    @property
    def order_matters(self) -> bool:
        """Whether a person can meet more than one row of the results."""
        return can_overlap([step.test for step in self.sheet.results])

    @property
    def solved_alone(self) -> set[str]:
        """The measurements whose precision matters, though no table says so."""
        in_tables = (names_read(table) for table in self.sheet.tables)
        return {name for name, _ in self.sheet.precision}.difference(*in_tables)

    def can_be_missing(self, *parts: object) -> bool:
        return not self.program.uncertain.isdisjoint(self.read_by(*parts))

    def has_gaps(self, strip: Strip) -> bool:
        measured = self.measurements([axis.name for axis in strip.axes])
        listed = {axis.name: len(axis.values) for axis in strip.axes}
        return any(listed[name] < len(grid_of(self.program, name)) for name in measured)

    def introduce(self, part: object, introduced: set[str]) -> list[str]:
        """The questions that first appear in this part, which is where their notes go."""
        dependencies = self.program.questions_for(self.read_by(part))
        new = [name for name in dependencies if name not in introduced]
        introduced.update(new)
        return new

    def stems(self, *parts: object) -> list[str]:
        titles = (self.program.stem_of(name) for name in self.read_by(*parts))
        return list(dict.fromkeys(filter(None, titles)))

    def stem(self, *parts: object) -> str | None:
        """The title of the screen that all their questions share. It may be how they begin."""
        titles = {self.program.stem_of(name) for name in self.read_by(*parts)}
        return titles.pop() if len(titles) == 1 else None

    @property
    def items_by_stem(self) -> list[tuple[str | None, list[SheetItem]]]:
        return [(stem, list(items)) for stem, items in groupby(self.sheet.items, self.stem)]

    def measurements(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if name in self.program.measurements]

    def asking(self, name: str) -> Asking:
        return self.askings.get(name) or Asking(name)

    def result(self, name: str) -> Shown:
        if name == PHONE:
            return Shown(self.say("paper.use_phone"), self.say("paper.too_close"))
        if result := self.decision.results.get(name):
            return Shown(result.label, result.action, result.colour, bool(result.test_anyway))
        return Shown(self.say(f"words.{name}"), self.decision.action(name))

    def table_name(self, table: Strip | PointsTable) -> str:
        return self.say("paper.table", number=self.sheet.tables.index(table) + 1)

    def rows(self, table: Strip | PointsTable) -> list[TableRow]:
        """The heading row first."""
        steps = dict(self.sheet.precision)

        def cell(name: str, value: Given | None) -> str:
            if isinstance(value, Decimal):
                return self.number(value, steps[name])
            return DASH if value is None else self.words.answer(name, value)

        if isinstance(table, PointsTable):
            unit = self.program.nodes[table.name].unit
            starts = [cell(table.name, start) for start in table.starts]
            return [
                TableRow(unit or self.words.name(table.name), starts),
                TableRow(self.say("form.points"), [self.points(points) for points in table.points]),
            ]
        columns, *down = table.axes
        headings = [self.words.answer(axis.name, v) for axis in down for v in axis.values]
        return [
            TableRow(self.heading(columns.name), [cell(columns.name, v) for v in columns.values]),
            *(
                TableRow(heading, [cell(table.name, limit) for limit in limits])
                for heading, limits in zip(
                    headings or [self.heading(table.name)], table.limits, strict=True
                )
            ),
        ]

    def probability_rows(self) -> Iterator[TableRow]:
        table, display = self.sheet.probabilities, display_of(self.program, PROBABILITY)
        assert table
        assert display
        least = display.step / 100

        def cell(share: Decimal) -> str:
            if 0 < share < 1:
                return self.words.answer(PROBABILITY, share)
            phrase, limit = ("words.above", 1 - least) if share else ("words.below", least)
            return self.say(phrase, value=self.words.answer(PROBABILITY, limit))

        yield TableRow(
            self.say("words.total"), [self.points(total, False) for total in table.totals]
        )
        for value, shares in table.rows:
            heading, is_own = self.say("words.probability"), False
            if table.setting and value is not None:
                setting = self.program.settings[table.setting]
                is_share = setting.range.low >= 0 and setting.range.high <= 1
                heading = self.words.answer(PROBABILITY if is_share else table.setting, value)
                is_own = value == setting.value
            yield TableRow(heading, [*map(cell, shares)], is_own)
