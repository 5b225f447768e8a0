"""A printed page, read back into the instructions that it gives.

Every number, limit, answer and result comes from the text that a nurse sees. The markup says only
how the parts nest and which question each is about, and that is checked against its label.
"""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple
from xml.etree.ElementTree import Element

from scoreform.crosstest.paper.text import (
    MisprintError,
    Reader,
    every,
    first,
    says,
    text_of,
    the,
)
from scoreform.expressions.nodes import PROBABILITY
from scoreform.expressions.numbers import Span
from scoreform.expressions.parser import parse
from scoreform.expressions.types import NO, YES
from scoreform.program.nodes import NOT_APPLICABLE, Given
from scoreform.targets.paper.page import DASH
from scoreform.targets.paper.sheet import (
    PHONE,
    Answered,
    Asking,
    ByPhone,
    FlowStep,
    Group,
    ItemLine,
    PointsByPhone,
    PointsTable,
    Probabilities,
    Rounding,
    Sheet,
    SheetItem,
    Strip,
    TableAxis,
    Test,
)

_TESTS = ("otherwise", "sentence", "group", "answered", "within", "looked-up", "by-phone")


class Worked(NamedTuple):
    """A made-up patient, and what the paper says that they score."""

    answers: Mapping[str, Given | None]
    result: str
    total: Span | None
    points: Mapping[str, Span | None]
    actions: tuple[str, ...] | None
    """None in a wall chart's example, which gives only the result."""
    maybe: tuple[str, ...]


class PageReader:
    def __init__(self, reader: Reader, page: Element, card: Element) -> None:
        """A wall chart may leave its look-up tables to the card."""
        self.read, self.say, self.page = reader, reader.say, page
        self.words = reader.words
        self.reference = card if first(page, "strip", "bands") is None else page
        printed = every(self.reference, "strip", "bands")
        self.tables = {text_of(the(table, "reference")): self._table(table) for table in printed}

    def sheet(self) -> Sheet:
        page, read = self.page, self.read
        applies, rounded = first(page, "applies"), first(page, "rounded")
        notes = (note for note in page.iter("p") if note.get("data-about"))
        askings = {asking.name: asking for asking in map(self._asking, notes)}
        if (undecided := first(page, "undecided")) is not None:
            self._result(undecided)
        elif read.program.decision.name in read.program.uncertain:
            raise MisprintError("It does not say what to do when an answer is missing.")
        rounding = None
        if rounded is not None:
            numbers = read.filled("paper.rounded", text_of(rounded), "step", "error")
            rounding = Rounding(*map(read.number, numbers))
        sheet = Sheet(
            askings=tuple(
                askings[name]
                for name in read.program.questions
                if askings.get(name, Asking(name)) != Asking(name)
            ),
            applies_if=None if applies is None else self._applies_if(applies),
            flow=tuple(step for flow in every(page, "flow") for step in self._flow(flow)),
            items=tuple(map(self._item, every(page, "item"))),
            results=tuple(
                FlowStep(self._test_in(row), self._result(row))
                for table in every(page, "results")
                for row in table
            ),
            precision=tuple(
                sorted(dict(map(self._precision, every(self.reference, "precision"))).items())
            ),
            rounding=rounding,
            probabilities=next(map(self._probabilities, every(page, "probabilities")), None),
            short_rule=tuple(tuple(map(self._item_named, part)) for part in every(page, "enough")),
            in_any_case=tuple(map(self._in_any_case, every(page, "in-any-case"))),
        )
        if sheet.short_rule:
            mildest = self._label_and_action(str(sheet.results[-1].then))[0]
            _require(the(page, "rules-out"), self.say("paper.short_rule", result=mildest))
        self._check_stems(page)
        return sheet

    def _check_stems(self, element: Element, stem: str = "") -> None:
        """Each question that is ticked stands under the title of its own screen."""
        if (own := element.get("data-stem")) is not None:
            stem = own
            if own:
                _require(the(element, "stem"), own)
        if element.get("class") in ("answered", "within"):
            wanted = self.read.program.stem_of(element.get("data-name", "")) or ""
            if wanted != stem:
                raise MisprintError(f"'{text_of(element)}' belongs under '{wanted}', not '{stem}'.")
        for child in element:
            self._check_stems(child, stem)

    def _in_any_case(self, line: Element) -> str:
        label, action = self._label_and_action(name := line.get("data-result", ""))
        _require(line, self.say("paper.in_any_case", result=label, action=action))
        return name

    def _test_in(self, element: Element, label: str = "") -> Test | None:
        found = first(element, *_TESTS, "note")
        return None if found is None or found.get("class") == "note" else self._test(found, label)

    def _test(self, element: Element, label: str) -> Test | None:
        name = element.get("data-name", "")
        match element.get("class"):
            case "within":
                return self.read.within(name, text_of(element), label)
            case "answered":
                return self._answered(element, name, label)
            case "looked-up":
                table = self.tables.get(text_of(the(element, "reference")))
                if not isinstance(table, Strip):
                    raise MisprintError(f"'{text_of(element)}' points to no such table.")
                _require(the(element, "condition"), self.words.condition(table.condition))
                return table
            case "by-phone":
                condition = parse(element.get("data-formula", ""))
                _require(the(element, "condition"), self.words.condition(condition))
                return ByPhone(condition)
            case "otherwise":
                return None
        word = text_of(element.find("*[@class='joined']"))
        all_of = self.say("words.answered", name=self.say("paper.all_of"), answer="")
        parts = (self._test(part, label) for part in every(element, *_TESTS))
        is_every = word in (" ".join(all_of.split()), self.say("words.and"))
        return Group(is_every, tuple(filter(None, parts)))

    def _answered(self, element: Element, name: str, label: str) -> Answered:
        words, answers = self.read.words, tuple(element.get("data-answers", "").split())
        listed = f" {self.say('words.or')} ".join(words.answer(name, a) for a in answers)
        wordings = [self.say("words.answered", name=words.name(name), answer=listed)]
        wordings += [listed] * (label == " ".join(words.name(name).split()))
        wordings += [words.name(name)] * (answers == (YES,))
        if not any(says(element, wording) for wording in wordings):
            raise MisprintError(f"'{text_of(element)}' stands for '{wordings[0]}'.")
        return Answered(name, answers)

    def _item(self, table: Element) -> SheetItem:
        label = the(table, "label")
        if (named := " ".join((label.text or "").split())) and not self._is_label(table, named):
            raise MisprintError(f"'{named}' is not the label of its item.")
        lines = (
            ItemLine(
                self._test_in(the(row, "label")) or self._test_in(the(row, "detail"), named), points
            )
            for row in table
            if (points := self._points(the(row, "worth"))) is not None
        )
        rule = self._stated(table, "points-if-unknown", "paper.points_if_unknown")
        return SheetItem(
            table.get("data-name", ""), tuple(lines), self.read.number(rule) if rule else None
        )

    def _points(self, cell: Element) -> Decimal | PointsTable | PointsByPhone | None:
        if says(cell, self.say("paper.use_phone")):
            return PointsByPhone()
        if isinstance(table := self.tables.get(text := text_of(cell)), PointsTable):
            return table
        return self.read.number(text) if text else None

    def _is_label(self, element: Element, text: str) -> bool:
        return text.split() == self.read.program.items[element.get("data-name", "")].label.split()

    def _item_named(self, element: Element) -> str:
        if not self._is_label(element, text_of(element)):
            raise MisprintError(f"'{text_of(element)}' is not the label of its item.")
        return element.get("data-name", "")

    def _stated(self, element: Element, part: str, phrase: str) -> str | None:
        text = text_of(first(element, part))
        return self.read.filled(phrase, text, "value")[0] if text else None

    def _asking(self, note: Element) -> Asking:
        name, only_if = note.get("data-about", ""), first(note, "only-if")
        skipped = self._stated(note, "if-not-asked", "paper.if_not_asked")
        unknown = self._stated(note, "if-unknown", "paper.if_unknown")
        stand_ins = (self.read.value(name, text) if text else None for text in (skipped, unknown))
        return Asking(name, None if only_if is None else self._test_in(only_if), *stand_ins)

    def _precision(self, note: Element) -> tuple[str, Decimal]:
        name = note.get("data-name", "")
        named = self.read.words.name(name)
        (step,) = self.read.filled("paper.precision", text_of(note), "step", name=named)
        return name, _number(self.read.value(name, step))

    def _applies_if(self, element: Element) -> Test | None:
        if self._exit(element, NO) != NOT_APPLICABLE:
            raise MisprintError("Someone to whom the score does not apply is given a result.")
        return self._test_in(the(element, "when"))

    def _flow(self, flow: Element) -> Iterator[FlowStep]:
        for part in flow:
            if part.get("class") == "outcome":
                yield FlowStep(None, self._result(part))
            elif part.get("class") == "step":
                yield FlowStep(self._test_in(the(part, "when")), self._exit(part, YES))
            else:
                self._check_arrows(the(part, "branch"), part[-1], YES)
                yield FlowStep(
                    self._test_in(the(part, "when")), tuple(self._flow(the(part, "flow")))
                )

    def _exit(self, step: Element, answer: str) -> str:
        self._check_arrows(the(step, "across"), the(step, "down"), answer)
        return self._result(the(step, "outcome"))

    def _check_arrows(self, aside: Element, onward: Element, answer: str) -> None:
        for arrow, word in (aside, answer), (onward, NO if answer == YES else YES):
            if not says(the(arrow, "answer"), self.say(f"paper.arrow_{word}")):
                raise MisprintError(f"An arrow says '{text_of(the(arrow, 'answer'))}' wrongly.")

    def _result(self, element: Element) -> str:
        name = element.get("data-result", "")
        label, action = self._label_and_action(name)
        if not (says(the(element, "result"), label) and says(the(element, "action"), action)):
            raise MisprintError(f"'{text_of(element)}' is not the result '{name}' and its action.")
        if result := self.read.program.decision.results.get(name):
            _require(the(element, "shape"), self.say(f"paper.{result.colour}"))
        return name

    def _label_and_action(self, name: str) -> tuple[str, str]:
        if name == PHONE:
            return self.say("paper.use_phone"), self.say("paper.too_close")
        decision = self.read.program.decision
        return self.words.result(decision.name, name), decision.action(name)

    def _table(self, element: Element) -> Strip | PointsTable:
        read, formula = self.read, parse(element.get("data-formula", ""))
        *keys, name = element.get("data-names", "").split()
        (_, top), *rows = _rows(element)
        if not keys:
            starts, points = (tuple(map(read.number, cells)) for cells in (top, rows[0][1]))
            return PointsTable(formula, name, starts, points)
        how, named = the(element, "how"), read.words.name(name)
        at_most, at_least = (
            says(how, self.say(f"paper.at_{end}", name=named)) for end in ("most", "least")
        )
        if at_most == at_least:
            raise MisprintError(f"'{text_of(how)}' cannot be understood.")
        listed = zip(keys, (top, [heading for heading, _ in rows]), strict=False)
        axes = tuple(
            TableAxis(key, tuple(_given(read.value(key, t)) for t in texts))
            for key, texts in listed
        )
        limits = tuple(
            tuple(None if cell == DASH else read.number(cell) for cell in cells)
            for _, cells in rows
        )
        return Strip(formula, name, at_most, axes, limits)

    def _probabilities(self, element: Element) -> Probabilities:
        read, setting = self.read, element.get("data-setting") or None
        (_, totals), *rows = _rows(element)

        def share(text: str) -> Decimal:
            """Nil and certainty are printed as "below 1%" and "above 99%"."""
            for phrase, end in ("words.below", 0), ("words.above", 1):
                if read.filled(phrase, text, "value", required=False):
                    return Decimal(end)
            return _number(read.value(PROBABILITY, text)) / 100

        def value(text: str) -> Decimal | None:
            is_percent = read.filled("words.percent", text, "number", required=False)
            return (share(text) if is_percent else read.number(text)) if setting else None

        marked = [value(text_of(row[0][0])) for row in every(element, "marked")]
        if setting and {*marked} != {read.program.settings[setting].value}:
            raise MisprintError("The row marked as this site's is another's.")
        listed = tuple((value(heading), tuple(map(share, cells))) for heading, cells in rows)
        return Probabilities(tuple(map(read.number, totals)), setting, listed)

    def worked(self) -> Iterator[Worked]:
        """A wall chart's example, or a training sheet's patients with their key."""
        for example in every(self.page, "example"):
            answers: dict[str, Given | None] = dict.fromkeys(self.read.program.questions, NO)
            for given in every(example, "given"):
                name = given.get("data-name", "")
                named = self.read.words.name(name)
                (text,) = self.read.filled("words.answered", text_of(given), "answer", name=named)
                answers[name] = self.read.value(name, text)
            yield self._working(example, answers)
        patients = [p for table in every(self.page, "patients") for p in self._patients(table)]
        key = [row for table in every(self.page, "key") for row in every(table, "answer")]
        if len(key) != len(patients):
            raise MisprintError("The key does not have one line for each patient.")
        yield from map(self._working, key, patients)

    def _patients(self, table: Element) -> Iterator[dict[str, Given | None]]:
        rows = {name: row[1:] for row in table if (name := row.get("data-name"))}
        for cells in zip(*rows.values(), strict=True):
            yield {
                n: self.read.value(n, text_of(cell)) for n, cell in zip(rows, cells, strict=True)
            }

    def _working(self, element: Element, answers: Mapping[str, Given | None]) -> Worked:
        result, total = the(element, "result"), text_of(first(element, "total"))
        name = result.get("data-result", "")
        if not says(result, self._label_and_action(name)[0]):
            raise MisprintError(f"'{text_of(result)}' is not the result '{name}'.")
        earned = every(element, "earned")
        points = {part.get("data-name", ""): self.read.span(text_of(part[-1])) for part in earned}
        actions, maybe = (tuple(map(text_of, every(element, part))) for part in ("action", "maybe"))
        in_key = element.get("class") == "answer"
        span = self.read.span(total) if total else None
        return Worked(answers, name, span, points, actions if in_key else None, maybe)


def _require(element: Element, expected: str) -> None:
    if not says(element, expected):
        raise MisprintError(f"'{text_of(element)}' stands where '{expected}' should.")


def _rows(element: Element) -> list[tuple[str, Sequence[str]]]:
    """Each row's heading and cells, joined across the blocks that a table is cut into."""
    return [
        (
            text_of(parts[0][0][0]),
            [text for row in parts for cell in row[1:] if (text := text_of(cell))],
        )
        for parts in zip(*every(element, "block"), strict=True)
    ]


def _given(value: Given | None) -> Given:
    if value is None:
        raise MisprintError("A table lists a value that is not known.")
    return value


def _number(value: Given | None) -> Decimal:
    if not isinstance(value, Decimal):
        raise MisprintError(f"'{value}' stands where a number should.")
    return value
