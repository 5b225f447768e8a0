"""A sheet in one language: the words and numbers that the templates lay out."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import groupby, product
from typing import NamedTuple, TypeVar

from markupsafe import Markup, escape

from scoreform.expressions.numbers import Span, places, plain
from scoreform.expressions.types import NO, YES
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import RELATIONS, filled_in
from scoreform.program.display import display_of
from scoreform.program.grid import grid_of
from scoreform.program.media import Media
from scoreform.program.nodes import NOT_APPLICABLE, Choice, Given, YesNo
from scoreform.program.program import Program
from scoreform.targets.locales import Writing, writing_of
from scoreform.targets.paper.bands import can_overlap
from scoreform.targets.paper.conditions import is_negative
from scoreform.targets.paper.grids import Block, blocks_of
from scoreform.targets.paper.layout import DIGIT_WIDTH, TableRow
from scoreform.targets.paper.sheet import (
    PHONE,
    Answered,
    Asking,
    ByPhone,
    Found,
    Group,
    LookUp,
    Named,
    PointsByPhone,
    PointsTable,
    Prorated,
    Said,
    Sheet,
    SheetItem,
    Shortcut,
    Strip,
    Test,
    ValueTable,
    Within,
    band_holding,
    leaves,
    names_in,
    names_read,
)
from scoreform.targets.paper.tables import cropped
from scoreform.targets.paper.wording import (
    PaperWords,
    per_unit,
    untabled,
    with_values,
)

DASH = "—"
NO_ANSWER = "?"
AND_THEN = " · "
"""Between the parts of a row's heading."""
MINUS = "–"
"""The fonts have no bold minus sign, and a faint one is easily missed."""
LEFT_TO_RIGHT = "\u200e"
"""Keeps a sign on the left of its digits in right-to-left text."""
JOINER = "\u2060"
_SHORT_TABLE, _WALL_CELLS = 24, 320
_LONG_LIST = 8
_MOST_COLUMNS, _FOR_COLUMNS = 20, 0.8
_BESIDE_TEST, _BESIDE_ACTION = 4, 8
"""The most cells of a table that stands where it is needed."""

T = TypeVar("T")


class Script(Writing):
    def number(self, value: Decimal, step: Decimal | None = None, plus: bool = False) -> str:
        """With a `step`, to as many places as that has."""
        digits = f"{abs(value):.{places(step)}f}" if step else plain(abs(value))
        sign = MINUS if value < 0 else "+" if plus and value else ""
        mark = LEFT_TO_RIGHT if sign and self.right_to_left else ""
        return mark + sign + digits.replace(".", self.decimal_mark)

    def in_text(self, value: Decimal) -> str:
        """No line may break between a minus sign and its digits."""
        return self.number(value).replace(MINUS, MINUS + JOINER)


def script_of(language: str) -> Script:
    """Digits are always 0 to 9, as on the scales, the thermometer and the phone."""
    return Script(*writing_of(language))


def _tested(program: Program) -> set[str]:
    """All that the decisions read, short of what only settles whether a question is asked."""
    found = {n for d in program.decisions.values() for n in (*d.reads, *d.quoted, d.total) if n}
    for name in reversed(program.order):
        if name in found and name not in program.questions:
            found.update(program.reads[name])
    return found


class Shown(NamedTuple):
    """A result, or what stands in the place of one."""

    label: str
    action: str
    colour: str | None = None
    drawn: bool = False
    image: Media | None = None


class Page:
    """One decision's part of a document."""

    def __init__(
        self,
        localised: LocalisedScore,
        sheet: Sheet,
        tables_before: int,
        letters: Mapping[str, str],
        number_in_visit: int,
        whole: Program,
    ) -> None:
        self.tables_before, self.letters = tables_before, letters
        self.number_in_visit, self.whole = number_in_visit, whole
        self.localised, self.sheet = localised, sheet
        self.program, self.say = localised.program, localised.say
        self.decision = self.program.decision
        self.script = script_of(localised.language)
        self.number = self.script.number
        self.words = PaperWords(localised, self.script.in_text)
        self.bare = PaperWords(localised, self.script.in_text, with_units=False)
        self.askings = {asking.name: asking for asking in sheet.askings}
        self._large_tables: dict[tuple[str, int], Markup] = {}

    def set_once(self, table: str, columns: int, caller: Callable[[], Markup]) -> Markup:
        """A large table is the same in each document, and in most sizes of type."""
        if (table, columns) not in self._large_tables:
            self._large_tables[table, columns] = caller()
        return self._large_tables[table, columns]

    def columns_across(self, table: ValueTable, width: float) -> int:
        """How many of a large table's columns fit in so many ems, with no word cut."""
        words = (word for band in table.axes[-1] for word in self.bare.test(band, False).split())
        numbers = (self.bare.answer(table.name, n) for n in {*table.cells} if n is not None)
        longest = max(map(len, (*words, *numbers)))
        return max(min(int(width * _FOR_COLUMNS / (longest * DIGIT_WIDTH)), _MOST_COLUMNS), 1)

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

    def marked(self, phrase: str, /, **parts: object) -> Markup:
        """A fixed phrase with markup in its gaps."""
        gaps = {name: f"{{{name}}}" for name in parts}
        return escape(self.say(phrase, **gaps)).format(**parts)

    def is_negative(self, test: Test) -> bool:
        if isinstance(test, Named):
            return not test.is_present
        return is_negative(self.program, test) or (
            isinstance(test, Said) and all(is_negative(self.program, leaf) for leaf in leaves(test))
        )

    def lead_in(self, said: Said) -> str:
        """The author's words before a test, unless a label or a count says the same."""
        text = self.words.condition(said.condition)
        if isinstance(said.test, Group) and said.test.needed > 1:
            return ""
        is_label = any(item.label == text for item in self.program.items.values())
        return "" if is_label else self.say("words.answered", name=text, answer="")

    def is_short(self, group: Group) -> bool:
        """Whether it reads well as one line: two signs that go together."""
        are_plain = not any(
            isinstance(part, Group | Named) or self.is_negative(part) for part in group.parts
        )
        return group.every and len(group.parts) == 2 and are_plain

    def is_yes_no(self, name: str) -> bool:
        return isinstance(self.program.nodes.get(name), YesNo)

    def is_yes(self, test: object) -> bool:
        return isinstance(test, Answered) and test.answers == (YES,) and self.is_yes_no(test.name)

    def question_says_more(self, name: str) -> bool:
        """Whether it is longer than its label with a "Do you have" around it."""
        ask, label = self.program.questions[name].ask.lower(), self.words.name(name).lower()
        return len(ask) > len(label) + (26 if label in ask else 14)

    def read_by(self, *parts: object) -> list[str]:
        return [name for name in names_in(*parts) if name in self.program.questions]

    @property
    def is_one_row(self) -> bool:
        """Whether this part of a visit has one sign to look for, and one thing to do about it."""
        sheet = self.sheet
        is_read = self.decision.name in self.whole.used
        is_plain = len(sheet.results) == 1 and not (sheet.items or sheet.flow or is_read)
        return is_plain and bool(sheet.excluded) and not self.decision.action(NOT_APPLICABLE)

    @property
    def title_of_row(self) -> str:
        """Nothing, if the one row's sign or result says the same."""
        title, signs = self.words.name(self.decision.name), self.read_by(self.sheet.excluded)
        said = [*map(self.words.name, signs), self.result(str(self.sheet.results[0].then)).label]
        return "" if title in said else title

    def explains(self, name: str) -> bool:
        """A hint waits for the part that asks the question, if this one only mentions it."""
        return name not in self._tested_elsewhere

    @cached_property
    def _tested_elsewhere(self) -> set[str]:
        return _tested(self.whole) - _tested(self.program)

    @property
    def has_stand_ins(self) -> bool:
        """Whether some line says what to count when its answer is not known."""
        parts: list[Asking | SheetItem] = [*self.sheet.askings, *self.sheet.items]
        return any(part.if_unknown is not None for part in parts)

    @property
    def has_points_tables(self) -> bool:
        return any(isinstance(table, PointsTable) for table in self.sheet.tables)

    @property
    def needs_phone(self) -> bool:
        return any(isinstance(leaf, ByPhone | PointsByPhone) for leaf in self.sheet.leaves)

    @property
    def order_matters(self) -> bool:
        """Whether a person can meet more than one row of the results."""
        return can_overlap(self.sheet.total, [step.test for step in self.sheet.results])

    @property
    def solved_alone(self) -> set[str]:
        """The measurements whose precision matters, though no table says so."""
        in_tables = (names_read(t) for t in self.sheet.leaves if isinstance(t, Strip | PointsTable))
        return {name for name, _ in self.sheet.precision}.difference(*in_tables)

    def has_gaps(self, strip: Strip) -> bool:
        return any(
            len(axis.numbers) < len(grid_of(self.program, axis.name))
            for axis in strip.axes
            if axis.numbers
        )

    def has_no_answer(self, strips: Sequence[Strip]) -> bool:
        """Whether some people are beyond its columns, or in a cell that it leaves to the phone."""
        across = strips[0].axes[0]
        grid = grid_of(self.program, across.name) if across.numbers else None
        is_cut = grid and (across.numbers[0], across.numbers[-1]) != (grid[0], grid[-1])
        return bool(is_cut) or any(PHONE in row for strip in strips for row in strip.limits)

    def can_be_off_scale(self, table: object) -> bool:
        return any(any(self.words.beyond(name)) for name in self.read_by(table))

    def has_holes(self, table: ValueTable) -> bool:
        """Whether it has no number for some people whose answers are all known."""
        ends = ((a[0].name, a) for a in table.axes if a[0].name in self.program.measurements)
        return None in table.cells or any(
            band_holding(axis, {name: end}) is None
            for name, axis in ends
            for end in self.program.measurements[name].range
        )

    def on_the_wall(self, table: LookUp) -> LookUp | None:
        """As much as covers the usual range, if that can be read from across a room."""
        if isinstance(table, PointsTable):
            return table if len(table.starts) <= _SHORT_TABLE else None
        name, listed = table[0].axes[0].name, table[0].axes[0].numbers
        if usual := listed and self.program.measurements[name].usual:
            columns = slice(bisect_left(listed, usual.low), bisect_right(listed, usual.high))
            table = tuple(cropped(strip, columns) for strip in table)
        cells = sum(len(row) for strip in table for row in strip.limits)
        return table if 0 < cells <= (_WALL_CELLS if usual else _SHORT_TABLE) else None

    def introduce(self, part: object, introduced: set[str]) -> list[str]:
        """The questions that first appear in this part, which is where their notes go."""
        parts = part if isinstance(part, list | tuple) else [part]
        dependencies = self.program.questions_for(self.read_by(*parts))
        new = [name for name in dependencies if name not in introduced]
        introduced.update(new)
        return new

    def figures(self, pictured: set[str]) -> Iterator[tuple[str, Media]]:
        """Each picture of a question or a choice that no earlier part has, after its caption."""
        for name, question in self.program.questions.items():
            if name in pictured:
                continue
            pictured.add(name)
            label = self.words.name(name)
            if question.image:
                yield label, question.image
            for choice, image in question.images.items() if isinstance(question, Choice) else ():
                answer = self.words.answer(name, choice)
                yield self.say("words.answered", name=label, answer=answer), image

    def stems(self, *parts: object) -> list[str]:
        titles = (self.program.stem_of(name) for name in self.read_by(*parts))
        return list(dict.fromkeys(filter(None, titles)))

    def stem(self, *parts: object) -> str | None:
        """The title of the screen that all their questions share. It may be how they begin."""
        titles = {self.program.stem_of(name) for name in names_in(*parts)}
        return titles.pop() if len(titles) == 1 else None

    def by_stem(self, parts: Sequence[T]) -> list[tuple[str | None, list[T]]]:
        return [(stem, list(run)) for stem, run in groupby(parts, self.stem)]

    def stemless_first(self, parts: Sequence[Test]) -> list[Test]:
        """After a stem such as "For 2 weeks", a sign would seem to stand under it."""
        return sorted(parts, key=lambda part: bool(self.stems(part)))

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks_of(self.program, self.sheet.items)

    def narrow_items(self, items: Sequence[SheetItem], by_pen: bool) -> list[SheetItem]:
        """Those to set in two columns, if there are many. On a card, only signs with one box."""

        def is_narrow(item: SheetItem) -> bool:
            if by_pen:
                return all(self.is_yes(line.test) for line in item.lines)
            return len(self.read_by(item)) <= 2

        narrow = list(filter(is_narrow, items))
        return narrow if len(items) > _LONG_LIST and len(narrow) > len(items) / 2 else []

    def in_doubt(self, shortcut: Shortcut) -> str:
        """`Weight or Height`. An item with several signs goes by its own label."""
        listed: list[str] = []
        for item in (item for item in self.sheet.items if item.name in shortcut.items):
            if any(isinstance(line.test, Group | Said) for line in item.lines):
                listed.append(self.program.nodes[item.name].label)
            else:
                listed += (
                    self.words.name(n) for n in self.read_by(item) if n in self.program.uncertain
                )
        return self.words.listed(listed, "or")

    def to_write_down(self, names: Sequence[str], written: set[str]) -> list[str]:
        """The measurements among these that have no blank on the card yet."""
        new = [
            name
            for name in dict.fromkeys(names)
            if name in self.program.measurements and name not in written
        ]
        written.update(new)
        return new

    def noted_in(self, part: object, new: list[str]) -> list[str]:
        """The new questions, and those whose note a nurse must see again to answer rightly."""
        ticked = self.read_by(*(leaf for leaf in leaves(part) if not isinstance(leaf, Strip)))
        return list(dict.fromkeys([*new, *filter(self._is_surprising, ticked)]))

    def _is_surprising(self, name: str) -> bool:
        """Left alone, a nurse takes a sign that was not asked as absent, and stops at a gap."""
        own = self.askings.get(name)
        if not own:
            return False
        stand_in = self.program.questions[name].if_not_asked
        return own.if_unknown is not None or bool(own.only_if and stand_in not in (None, NO))

    def asking(self, name: str, noted: dict[str, Asking]) -> Asking:
        """What to print for it: nothing, if an earlier part has said the same."""
        own = self.askings.get(name)
        is_known = own and noted.get(name) == own and not self._is_surprising(name)
        if not own or (is_known and self.sheet.can_inherit(own)):
            return Asking(name)
        noted[name] = own
        return own

    def result(self, name: str) -> Shown:
        if name == PHONE:
            return Shown(self.say("paper.use_phone"), self.say("paper.too_close"))
        if result := self.decision.results.get(name):
            drawn = bool(result.test_anyway)
            return Shown(result.label, result.action, result.colour, drawn, result.image)
        if name == NOT_APPLICABLE and self.decision.prefix:
            return Shown(self.say("paper.skipped"), self.decision.action(name))
        return Shown(self.say(f"words.{name}"), self.decision.action(name))

    def action(self, result: str) -> Markup:
        """With the letter of a table in place of each value."""
        if result == PHONE:
            return escape(self.result(result).action)
        lettered = {table.name: self.letter(table.name) for table in self.sheet.quoted}
        given = self.decision.values_in(result)
        values = {name: lettered.get(name) or escape(untabled(self.words, name)) for name in given}
        return Markup(filled_in(str(escape(self.decision.action(result))), values))

    def worked_action(self, result: str, looked_up: Mapping[str, Decimal | None]) -> str:
        if result == PHONE:
            return self.result(result).action
        return with_values(self.words, result, looked_up)

    def found(self, test: Found) -> Markup:
        """`Breaths A or more`, or `Risk (A) 20% or more`."""
        name, letter = test.table.name, self.letter(test.table.name)
        phrase = f"words.{RELATIONS[test.relation]}"
        if isinstance(test.other, str):
            limit = self.marked(phrase, value=letter)
            return self.marked("words.limited", name=self.words.name(test.other), limit=limit)
        named = self.marked("words.explained", name=self.words.name(name), reason=letter)
        limit = self.marked(phrase, value=self.words.answer(name, test.other))
        return self.marked("words.limited", name=named, limit=limit)

    def key_tables(self, table: ValueTable) -> list[tuple[str, str]]:
        """Each calculated value that it goes by, and the table that gives its band."""
        found = (
            (self.words.name(limit.name), self.table_name(strip)) for limit, strip in table.keys
        )
        return list(dict.fromkeys(found))

    def colour_for(self, table: ValueTable, number: Decimal | None) -> str | None:
        result = self.sheet.result_for(table, number)
        return self.result(result).colour if result else None

    def letter(self, name: str) -> Markup:
        return Markup('<span class="letter">{}</span>').format(self.letters[name])

    def written_in(self, result: str) -> list[str]:
        """The measurements that stand in its action as they are, or times a number."""
        given = () if result == PHONE else self.decision.values_in(result)
        read = ((per_unit(self.program, name) or (0, name))[1] for name in given)
        return [name for name in dict.fromkeys(read) if name in self.program.measurements]

    def tables_for(self, result: str) -> list[ValueTable]:
        given = () if result == PHONE else self.decision.values_in(result)
        return [table for table in self.sheet.quoted if table.name in given]

    def tables_in(self, part: Test | str | None, shown: set[str]) -> list[ValueTable]:
        """The small tables that stand with this test, or with this result's action."""
        if isinstance(part, str):
            wanted = tuple(table.name for table in self.tables_for(part))
        else:
            wanted = tuple(leaf.table.name for leaf in leaves(part) if isinstance(leaf, Found))
        most = _BESIDE_ACTION if isinstance(part, str) else _BESIDE_TEST
        tables = [t for t in self.sheet.value_tables if t.name in wanted and len(t.cells) <= most]
        tables = [table for table in tables if table.name not in shown]
        shown.update(table.name for table in tables)
        return tables

    def table_name(self, table: Strip | PointsTable) -> str:
        place = next(
            place
            for place, printed in enumerate(self.sheet.tables)
            if table in (printed if isinstance(printed, tuple) else [printed])
        )
        return self.say("paper.table", number=self.tables_before + place + 1)

    def rows(self, table: LookUp) -> list[TableRow]:
        """The heading row first."""
        steps = dict(self.sheet.precision)

        def cell(name: str, value: Given | Within | None) -> str:
            if isinstance(value, Decimal):
                return self.number(value, steps[name])
            if isinstance(value, Within):
                return self.bare.test(value, named=False)
            return {None: DASH, PHONE: NO_ANSWER}.get(value) or self.words.answer(name, str(value))

        def heading(name: str, value: Given | Within) -> str:
            if isinstance(value, Within):
                return self.words.test(value, named=False)
            return self.words.row_heading(name, value)

        if isinstance(table, PointsTable):
            unit = self.program.nodes[table.name].unit
            starts = [cell(table.name, start) for start in table.starts]
            return [
                TableRow(unit or self.words.name(table.name), starts),
                TableRow(self.say("form.points"), [self.points(points) for points in table.points]),
            ]
        (columns, *down), name = table[0].axes, table[0].name
        listed = [cell(columns.name, value) for value in columns.values]
        rows = [TableRow(self.words.heading(columns.name), listed)]
        keys = list(
            product(*([heading(axis.name, value) for value in axis.values] for axis in down))
        )
        for place, parts in enumerate(keys):
            for strip in table:
                titled = (
                    (*parts, self.words.limit(self.words.shared_limit(strip)))
                    if len(table) > 1
                    else parts
                )
                cells = [cell(name, limit) for limit in strip.limits[place]]
                rows.append(TableRow(AND_THEN.join(titled) or self.words.heading(name), cells))
        return rows

    def prorated_rows(self, rule: Prorated) -> Iterator[TableRow]:
        yield TableRow(self.say("paper.sum_of_answers"), [*map(self.number, rule.sums)])
        for missing, row in enumerate(rule.rows, 1):
            cells = [DASH if total is None else self.number(total) for total in row]
            yield TableRow(self.say("paper.so_many_missing", number=missing), cells)

    def probability_rows(self) -> Iterator[TableRow]:
        probability = self.decision.probability or ""
        table, display = self.sheet.probabilities, display_of(self.program, probability)
        assert table
        assert display
        least = display.step / 100

        def cell(share: Decimal) -> str:
            if 0 < share < 1:
                return self.words.answer(probability, share)
            phrase, limit = ("words.above", 1 - least) if share else ("words.below", least)
            return self.say(phrase, value=self.words.answer(probability, limit))

        yield TableRow(
            self.say("words.total"), [self.points(total, False) for total in table.totals]
        )
        for value, shares in table.rows:
            heading, is_own = self.say("words.probability"), False
            if table.setting and value is not None:
                setting = self.program.settings[table.setting]
                is_share = setting.range.low >= 0 and setting.range.high <= 1
                heading = self.words.answer(probability if is_share else table.setting, value)
                is_own = value == setting.value
            yield TableRow(heading, [*map(cell, shares)], is_own)
