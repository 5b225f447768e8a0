"""A printed page, read back into the instructions that it gives.

Every number, limit, answer and result comes from the text that a nurse sees. The markup says only
how the parts nest and which question each is about, and that is checked against its label.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import groupby, product
from xml.etree.ElementTree import Element

from scoreform.crosstest.paper.tables import (
    is_part_of,
    look_up_table,
    probabilities,
    prorated,
    value_table,
)
from scoreform.crosstest.paper.text import (
    MisprintError,
    Reader,
    every,
    first,
    require,
    says,
    text_of,
    the,
    tidy,
)
from scoreform.expressions.parser import parse
from scoreform.expressions.types import NO, YES
from scoreform.i18n.words import RELATIONS, filled_in
from scoreform.program.nodes import NOT_APPLICABLE
from scoreform.program.program import Threshold
from scoreform.targets.paper.conditions import Conditions, key_limits, opposite
from scoreform.targets.paper.formulas import Formulas
from scoreform.targets.paper.missing import RULES, USE_IT
from scoreform.targets.paper.sheet import (
    PHONE,
    SKIPPED,
    Answered,
    Asking,
    ByPhone,
    FlowStep,
    Found,
    Group,
    IfMissing,
    ItemLine,
    PointsByPhone,
    PointsTable,
    Probabilities,
    Rounding,
    Sheet,
    SheetItem,
    Shortcut,
    Strip,
    Test,
    ValueTable,
    names_read,
)
from scoreform.targets.paper.wording import untabled

_TESTS = (
    "otherwise",
    "sentence",
    "group",
    "answered",
    "within",
    "looked-up",
    "found",
    "said",
    "defines",
    "named",
    "by-phone",
)
_BESIDE = ("note", "values")
"""What stands beside a test and is no part of it."""


class PageReader:
    def __init__(
        self,
        reader: Reader,
        page: Element,
        lists: Mapping[str, Element],
        card: "PageReader | None" = None,
    ) -> None:
        """Of one decision's part. A wall chart may leave its tables, or parts, to the card.

        `lists` has each named set of signs that this part or an earlier one spells out.
        """
        self.lists = lists
        self.read, self.say, self.page, self.words = reader, reader.say, page, reader.words
        self.decision, self.card = reader.program.decision, card
        self.tables = {
            text_of(the(table, "reference")): look_up_table(reader, table)
            for table in every(page, "strip", "bands")
        }
        if card:
            for name, own in self.tables.items():
                if not is_part_of(own, card.tables.get(name)):
                    raise MisprintError(f"{name} is not the same as on the card.")
        self.tables = card.tables if card else self.tables
        self.lettered: dict[str, ValueTable] = dict(card.lettered) if card else {}
        self.colours: set[tuple[str, Decimal | None, str]] = set()
        for element in every(page, "values"):
            letter, (table, colours) = text_of(the(element, "letter")), value_table(reader, element)
            self.lettered[letter] = replace(table, keys=tuple(self._keys(table)))
            self.colours |= {(letter, *pair) for pair in colours}

    def _keys(self, table: ValueTable) -> Iterator[tuple[Threshold, Strip]]:
        """The strips that give the bands of the calculated values that a table goes by."""
        strips = (
            strip for found in self.tables.values() if isinstance(found, tuple) for strip in found
        )
        by_limit = {self.read.program.threshold(strip.condition): strip for strip in strips}
        for limit in key_limits(self.read.program, table):
            if limit not in by_limit:
                raise MisprintError(f"No table gives the bands of {self.words.name(limit.name)}.")
            yield limit, by_limit[limit]

    def sheet(self, noted: dict[str, Asking]) -> Sheet:
        """`noted` has the latest note on each question from the earlier parts, and gains these."""
        page, read = self.page, self.read
        notes = [note for note in page.iter("p") if note.get("data-about")]
        askings = {a.name: a for a in map(self._asking, notes) if a != Asking(a.name)}
        items = tuple(
            item
            for table in every(page, "item", "questionnaire", "signs")
            for item in self._items(table)
        )
        rounding = None
        if (rounded := first(page, "rounded")) is not None:
            numbers = read.filled("paper.rounded", text_of(rounded), "step", "error")
            rounding = Rounding(*map(read.number, numbers))
        precise = every((self.card or self).page, "precision")
        listed = [item.name for item in items]
        excluded = next(map(self._excluded, every(page, "applies", "only-for")), None)
        results = tuple(
            FlowStep(self._test_in(the(row, "when")), self._result(row))
            for table in every(page, "results", "one-row")
            for row in table.findall("tr")
        )
        if first(page, "one-row") is not None:
            if self.decision.action(NOT_APPLICABLE):
                raise MisprintError("It does not say what to do for everyone else.")
            excluded = FlowStep(results[0].test, NOT_APPLICABLE, on_yes=False)
            results = (replace(results[0], test=None),)
        sheet = Sheet(
            total=self.decision.total or "",
            askings=tuple(askings.values()),
            excluded=excluded,
            flow=tuple(step for flow in every(page, "flow") for step in self._flow(flow)),
            items=items,
            results=results,
            precision=tuple(sorted(dict(map(self._precision, precise)).items())),
            rounding=rounding,
            probabilities=self._probabilities(),
            short_rule=self._short_rule(),
            quoted=tuple(t for t in self.lettered.values() if t.name in self.decision.quoted),
            prorated=next((prorated(read, part, listed) for part in every(page, "prorated")), None),
            if_missing=next(map(self._if_missing, every(page, "missing")), None),
            checks=tuple(map(self._check, every(page, "check"))),
        )
        for name in reversed([*read.program.questions]):
            if name not in askings and name in noted and sheet.can_inherit(noted[name]):
                sheet = replace(sheet, askings=(*sheet.askings, noted[name]))
        in_order = sorted(sheet.askings, key=lambda asking: read.program.place[asking.name])
        sheet = replace(sheet, askings=tuple(in_order))
        noted |= askings
        if (rule := first(page, "rules-out")) is not None:
            mildest = read.result_label(str(sheet.results[-1].then))
            require(rule, self.say("paper.short_rule", result=mildest))
        if (title := first(page, "part")) is not None:
            require(the(title, "called"), self.words.name(self.decision.name))
        self._check_stems(page)
        self._check_colours(sheet)
        self._check_beyond(sheet, {note.get("data-about", ""): note for note in notes})
        return sheet

    def _check(self, element: Element) -> tuple[str, Test]:
        name, required = element.get("data-name", ""), the(element, "when")
        message = self.read.program.checks[name].message
        require(element[0], self.say("paper.check", condition=text_of(required), message=message))
        if not (test := self._test_in(required)):
            raise MisprintError(f"'{text_of(element)}' does not say what to check.")
        return name, test

    def _probabilities(self) -> Probabilities | None:
        if (table := first(self.page, "probabilities")) is None:
            return self.card._probabilities() if self.card else None
        return probabilities(self.read, table)

    def _short_rule(self) -> tuple[tuple[str, ...], ...]:
        sets = every((self.card or self).page, "enough")
        return tuple(tuple(map(self.read.item_named, part)) for part in sets)

    def _check_colours(self, sheet: Sheet) -> None:
        for letter, number, colour in self.colours:
            result = self.decision.results.get(
                sheet.result_for(self.lettered[letter], number) or ""
            )
            if colour != (result.colour if result else ""):
                raise MisprintError(
                    f"In table {letter}, {number} has the colour of another result."
                )

    def _check_beyond(self, sheet: Sheet, notes: Mapping[str, Element]) -> None:
        for name in {name for leaf in sheet.leaves for name in names_read(leaf)}:
            printed = (
                [text_of(line) for line in every(notes[name], "beyond")] if name in notes else []
            )
            if printed != [*map(tidy, self.words.beyond(name))]:
                raise MisprintError(
                    f"It is wrong about a reading of {self.words.name(name)} that is off the scale."
                )

    def _check_stems(self, element: Element, stem: str = "") -> None:
        """Each question that is ticked stands under the title of its own screen."""
        if (own := element.get("data-stem")) is not None:
            stem = own
            if own:
                require(the(element, "stem"), own)
        if element.get("class") in ("answered", "within", "asked"):
            wanted = self.read.program.stem_of(element.get("data-name", "")) or ""
            if wanted != stem:
                raise MisprintError(f"'{text_of(element)}' belongs under '{wanted}', not '{stem}'.")
        for child in element:
            self._check_stems(child, stem)

    def _if_missing(self, box: Element) -> IfMissing:
        rules = {tidy(self.say(f"paper.{rule}")): rule for rule in (*RULES, "add_the_rest")}
        given = [rules.get(text_of(rule)) for rule in every(box, "rule")]
        if None in given:
            raise MisprintError(f"'{text_of(box)}' cannot be understood.")
        if (undecided := first(box, "undecided")) is not None:
            self._result(undecided)
        elif given != [USE_IT]:
            raise MisprintError("It does not say what to do when an answer is missing.")
        phrases = {}
        for line in every(box, "in-any-case"):
            label, action = self._label_and_action(name := line.get("data-result", ""))
            phrases[name] = says(line, self.say("paper.already", result=label, action=action))
            if not phrases[name]:
                require(line, self.say("paper.in_any_case", result=label, action=action))
        always = [self._still(text_of(row)) for row in every(box, "always")]
        shortcuts = tuple(self._shortcut(line, always) for line in every(box, "shortcut"))
        listed = tuple(rule for rule in RULES if rule in given)
        return IfMissing(listed, shortcuts, tuple(phrases), any(phrases.values()))

    def _shortcut(self, line: Element, always: Sequence[FlowStep]) -> Shortcut:
        program, items = self.read.program, tuple(line.get("data-items", "").split())
        (lacking,) = self.read.filled("paper.lacking", text_of(the(line, "lacking")), "names")
        for item in items:
            behind = [self.words.name(name) for name in program.questions_for([item])]
            if not any(tidy(name) in lacking for name in (program.nodes[item].label, *behind)):
                raise MisprintError(f"'{lacking}' is not what '{program.nodes[item].label}' needs.")
        return Shortcut(items, (*always, *map(self._still, map(text_of, every(line, "still")))))

    def _still(self, text: str) -> FlowStep:
        for name, result in self.decision.results.items():
            if band := self.read.filled(
                "paper.still", text, "total", required=False, result=result.label
            ):
                return FlowStep(self.read.within(self.decision.total or "", band[0], ""), name)
        raise MisprintError(f"'{text}' names no result.")

    def _test_in(self, element: Element, label: str = "") -> Test | None:
        found = first(element, *_TESTS, *_BESIDE)
        return None if found is None or found.get("class") in _BESIDE else self._test(found, label)

    def _test(self, element: Element, label: str) -> Test | None:
        name = element.get("data-name", "")
        match element.get("class"):
            case "within":
                return self.read.within(name, text_of(element), label)
            case "answered":
                return self._answered(element, name, label)
            case "looked-up":
                table = self.tables.get(text_of(the(element, "reference")))
                for strip in table if isinstance(table, tuple) else ():
                    if says(the(element, "condition"), self.words.strip(strip)):
                        return strip
                raise MisprintError(f"'{text_of(element)}' points to no such table.")
            case "by-phone":
                condition = parse(element.get("data-formula", ""))
                require(the(element, "condition"), self.words.condition(condition))
                return ByPhone(condition)
            case "found":
                return self._found(text_of(element), name)
            case "said":
                condition = parse(element.get("data-formula", ""))
                require(element, self.words.condition(condition))
                return Conditions(Formulas(self.read.program)).test(condition)
            case "defines":
                require(the(element, "called"), self.words.name(name))
                return self._test_in(element)
            case "named":
                return self._named(element, name)
            case "otherwise":
                return None
        word = text_of(element.find("*[@class='joined']"))
        parts = tuple(filter(None, (self._test(part, label) for part in every(element, *_TESTS))))
        headings = {
            self.say("paper.so_many_of", number=n): (False, n) for n in range(2, len(parts))
        }
        headings |= {self.say("paper.all_of"): (True, 1), self.say("paper.any_of"): (False, 1)}
        meanings = {tidy(self.say("words.and")): (True, 1), tidy(self.say("words.or")): (False, 1)}
        for heading, meaning in headings.items():
            meanings[tidy(self.say("words.answered", name=heading, answer=""))] = meaning
            meanings[tidy(self.say("paper.question", text=heading))] = meaning
        if word in meanings:
            return Group(meanings[word][0], parts, meanings[word][1])
        raise MisprintError(f"'{word}' cannot be understood.")

    def _named(self, element: Element, name: str) -> Test | None:
        signs = self._test(self.lists[name], "") if name in self.lists else None
        if signs and says(element, self.words.named(name, True)):
            return signs
        if signs and says(element, self.words.named(name, False)):
            return opposite(self.read.program, signs)
        raise MisprintError(f"'{text_of(element)}' is not explained before it is used.")

    def _found(self, text: str, measured: str) -> Found:
        for (letter, table), relation in product(self.lettered.items(), ("<", "<=", ">", ">=")):
            key = RELATIONS[relation]
            if measured:
                limit = self.say(f"words.{key}", value=letter)
                if text == tidy(
                    self.say("words.limited", name=self.words.name(measured), limit=limit)
                ):
                    return Found(table, relation, measured)
                continue
            named = self.say("words.explained", name=self.words.name(table.name), reason=letter)
            for limit in self.read.filled(
                "words.limited", text, "limit", required=False, name=named
            ):
                for value in self.read.filled(f"words.{key}", limit, "value", required=False):
                    return Found(table, relation, self.read.amount(table.name, value))
        raise MisprintError(f"'{text}' points to no such table.")

    def _answered(self, element: Element, name: str, label: str) -> Answered:
        test = Answered(name, tuple(element.get("data-answers", "").split()))
        wordings = [self.words.test(test)]
        wordings += [self.words.test(test, named=False)] * (label == tidy(self.words.name(name)))
        if not any(says(element, wording) for wording in wordings):
            raise MisprintError(f"'{text_of(element)}' stands for '{wordings[0]}'.")
        return test

    def _items(self, table: Element) -> Iterator[SheetItem]:
        if table.get("class") == "item":
            yield self._item(table)
            return
        read_row = self._sign if table.get("class") == "signs" else self._question
        columns = [text_of(cell) for cell in the(table, "columns").iter("td")]
        for name, listed in groupby(table[1:], lambda row: row.get("data-name", "")):
            rows = list(listed)
            lines = tuple(line for row in rows for line in read_row(row, columns))
            yield SheetItem(name, lines, self._if_unknown(rows[0]))

    def _question(self, row: Element, choices: Sequence[str]) -> Iterator[ItemLine]:
        name = (asked := the(row, "asked")).get("data-name", "")
        require(asked, self.read.program.questions[name].ask)
        for choice, cell in zip(choices, row.iter("td"), strict=False):
            yield ItemLine(self.read.band(name, choice), self.read.number(text_of(cell)))

    def _sign(self, row: Element, columns: Sequence[str]) -> Iterator[ItemLine]:
        name = (asked := the(row, "asked")).get("data-name", "")
        require(asked, self.words.heading(name))
        given = [self._test_in(scale) for scale in every(row, "scale")]
        for points, cell in zip(columns, row.iter("td"), strict=False):
            for band in cell:
                tests = filter(None, [*given, self._test(band, tidy(self.words.name(name)))])
                yield ItemLine(Group(True, tuple(tests)), self.read.number(points))

    def _if_unknown(self, element: Element) -> Decimal | None:
        rule = self._stated(element, "points-if-unknown", "paper.points_if_unknown")
        return self.read.number(rule) if rule else None

    def _item(self, table: Element) -> SheetItem:
        label = the(table, "label")
        if named := tidy(label.text or ""):
            self.read.item_named(table, named)
        lines = (
            ItemLine(
                self._test_in(the(row, "label")) or self._test_in(the(row, "detail"), named), points
            )
            for row in table
            if (points := self._points(the(row, "worth"))) is not None
        )
        return SheetItem(table.get("data-name", ""), tuple(lines), self._if_unknown(table))

    def _points(self, cell: Element) -> Decimal | PointsTable | PointsByPhone | None:
        if says(cell, self.say("paper.use_phone")):
            return PointsByPhone()
        if isinstance(table := self.tables.get(text := text_of(cell)), PointsTable):
            return table
        return self.read.number(text) if text else None

    def _stated(self, element: Element, part: str, phrase: str) -> str | None:
        text = text_of(first(element, part))
        return self.read.filled(phrase, text, "value")[0] if text else None

    def _asking(self, note: Element) -> Asking:
        name, only_if = note.get("data-about", ""), first(note, "only-if")
        skipped = self._stated(note, "if-not-asked", "paper.if_not_asked")
        unknown = self._stated(note, "if-unknown", "paper.if_unknown")
        if_unknown = self.read.value(name, unknown) if unknown else None
        if only_if is None:
            return Asking(name, if_unknown=if_unknown)
        if_not_asked = self.read.value(name, skipped) if skipped else SKIPPED
        return Asking(name, self._test_in(only_if), if_not_asked, if_unknown)

    def _precision(self, note: Element) -> tuple[str, Decimal]:
        name = note.get("data-name", "")
        named = self.read.words.name(name)
        (step,) = self.read.filled("paper.precision", text_of(note), "step", name=named)
        return name, self.read.amount(name, step)

    def _excluded(self, element: Element) -> FlowStep:
        if element.get("class") == "applies":
            step = self._step(the(element, "step"))
            if step.then != NOT_APPLICABLE:
                raise MisprintError("Someone to whom the score does not apply is given a result.")
            return step
        require(the(element, "only"), self.say("paper.only_if"))
        if action := self._label_and_action(NOT_APPLICABLE)[1]:
            otherwise = self.say("words.answered", name=self.say("paper.otherwise"), answer=action)
            require(the(element, "if-not"), otherwise)
        return FlowStep(self._test_in(the(element, "when")), NOT_APPLICABLE, on_yes=False)

    def _flow(self, flow: Element) -> Iterator[FlowStep]:
        for part in flow:
            if part.get("class") == "outcome":
                yield FlowStep(None, self._result(part))
            elif part.get("class") == "step":
                yield self._step(part)
            else:
                test, then = self._test_in(the(part, "when")), tuple(self._flow(the(part, "flow")))
                yield FlowStep(test, then, self._on_yes(the(part, "branch"), part[-1]))

    def _step(self, step: Element) -> FlowStep:
        test, result = self._test_in(the(step, "when")), self._result(the(step, "outcome"))
        return FlowStep(test, result, self._on_yes(the(step, "across"), the(step, "down")))

    def _on_yes(self, aside: Element, onward: Element) -> bool:
        arrows = [text_of(the(arrow, "answer")) for arrow in (aside, onward)]
        answers = [tidy(self.say(f"paper.arrow_{answer}")) for answer in (YES, NO)]
        if sorted(arrows) != sorted(answers):
            raise MisprintError(f"An arrow says '{arrows[0]}' and the other '{arrows[1]}'.")
        return arrows == answers

    def _result(self, element: Element) -> str:
        name = element.get("data-result", "")
        label, action = self._label_and_action(name)
        if not (says(the(element, "result"), label) and says(the(element, "action"), action)):
            raise MisprintError(f"'{text_of(element)}' is not the result '{name}' and its action.")
        if result := self.read.program.decision.results.get(name):
            require(the(element, "shape"), self.say(f"paper.{result.colour}"))
        return name

    def _label_and_action(self, name: str) -> tuple[str, str]:
        """Each value in the action is the letter of the table that gives it."""
        if name == PHONE:
            return self.read.result_label(name), self.say("paper.too_close")
        values = {value: untabled(self.words, value) for value in self.decision.values_in(name)}
        values |= {t.name: letter for letter, t in self.lettered.items() if t.name in values}
        return self.read.result_label(name), filled_in(self.decision.action(name), values)
