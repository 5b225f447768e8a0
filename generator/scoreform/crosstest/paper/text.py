"""Numbers, limits and answers, read back from the words on a page."""

import re
from collections.abc import Iterator
from decimal import Decimal
from xml.etree.ElementTree import Element

from scoreform.expressions.numbers import Span
from scoreform.i18n.localised import LocalisedScore
from scoreform.program.nodes import Given
from scoreform.program.program import Threshold
from scoreform.targets.paper.page import MINUS, PaperWords, script_of
from scoreform.targets.paper.sheet import Within

_GAP = "\0"
_ONE_SIDED = {
    "below": ["<"],
    "or_less": ["<="],
    "above": [">"],
    "or_more": [">="],
    "exactly": [">=", "<="],
}
_TWO_SIDED = {
    "from_to": [">=", "<="],
    "from_under": [">=", "<"],
    "above_to": [">", "<="],
    "above_under": [">", "<"],
}


class MisprintError(Exception):
    """The page says something that is wrong, or that cannot be understood."""


def every(element: Element, *classes: str) -> Iterator[Element]:
    """The outermost elements of these classes within this one."""
    for child in element:
        if child.get("class") in classes:
            yield child
        else:
            yield from every(child, *classes)


def first(element: Element, *classes: str) -> Element | None:
    return next(every(element, *classes), None)


def the(element: Element, *classes: str) -> Element:
    if (found := first(element, *classes)) is None:
        raise MisprintError(f"A part is missing from '{text_of(element)[:60]}'.")
    return found


def text_of(element: Element | None) -> str:
    return tidy("".join(element.itertext())) if element is not None else ""


def tidy(text: str) -> str:
    return " ".join(text.replace("\u200e", "").split())


def says(element: Element | None, expected: str) -> bool:
    return text_of(element) == tidy(expected)


def filling(phrase: str, text: str, gap: str = ".+") -> tuple[str, ...]:
    """What stands in the gaps of the phrase. Nothing if the text is another."""
    match = re.fullmatch(re.escape(tidy(phrase)).replace(_GAP, f"({gap})"), text)
    return match.groups() if match else ()


class Reader:
    def __init__(self, localised: LocalisedScore) -> None:
        self.say, self.program = localised.say, localised.program
        self.words = PaperWords(localised, script_of(localised.language).number)
        self._mark = script_of(localised.language).decimal_mark
        self._number = rf"[+{MINUS}]?[0-9]+(?:{re.escape(self._mark)}[0-9]+)?"

    def number(self, text: str) -> Decimal:
        if not re.fullmatch(self._number, text):
            raise MisprintError(f"'{text}' stands where a number should.")
        return Decimal(text.replace(MINUS, "-").replace(self._mark, "."))

    def span(self, text: str) -> Span | None:
        if text == self.say("paper.not_known"):
            return None
        ends = self.filled("words.from_to", text, "low", "high", required=False) or [text]
        return Span(self.number(ends[0]), self.number(ends[-1]))

    def filled(
        self, phrase: str, text: str, *gaps: str, required: bool = True, **known: str
    ) -> list[str]:
        """What stands in these placeholders, in the order given, whatever the language's."""
        marked = self.say(phrase, **known, **{gap: f"{_GAP}{n}" for n, gap in enumerate(gaps)})
        order = re.findall(f"{_GAP}(.)", marked)
        found = filling(re.sub(f"{_GAP}.", _GAP, marked), text)
        if required and not found:
            raise MisprintError(f"'{text}' cannot be understood.")
        return [part for _, part in sorted(zip(order, found, strict=False))]

    def value(self, name: str, text: str) -> Given | None:
        """`Male`, `37.5 °C`, `37.5` or `not known`."""
        answers = self.words.program.nodes[name].answers
        for answer in answers:
            if text == tidy(self.words.answer(name, answer)):
                return answer
        if text == self.say("paper.not_known"):
            return None
        with_unit = filling(self.words.with_unit(name, _GAP), text, self._number)
        return self.number(with_unit[0] if with_unit else text)

    def within(self, name: str, text: str, label: str) -> Within:
        """It need not name the measurement if the `label` beside it does."""
        named = self.words.name(name)
        must_name = label != tidy(named)
        text, *_ = (
            *self.filled("words.limited", text, "limit", required=must_name, name=named),
            text,
        )
        for phrase, relations in (_TWO_SIDED | _ONE_SIDED).items():
            gaps = ("low", "high") if phrase in _TWO_SIDED else ("value",)
            try:
                found = self.filled(f"words.{phrase}", text, *gaps)
                values = [self.value(name, part) for part in found]
            except MisprintError:
                continue
            limits = {
                relation[0]: Threshold(name, relation, value)
                for relation, value in zip(relations, values * 2, strict=False)
                if isinstance(value, Decimal)
            }
            return Within(name, limits.get(">"), limits.get("<"))
        raise MisprintError(f"'{text}' is not a limit on {named}.")
