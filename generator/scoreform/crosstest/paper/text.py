"""Numbers, limits and answers, read back from the words on a page."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import product
from xml.etree.ElementTree import Element

from scoreform.expressions.numbers import Span
from scoreform.i18n.localised import LocalisedScore
from scoreform.program.nodes import NOT_APPLICABLE, Given
from scoreform.program.program import Threshold
from scoreform.targets.paper.layout import MAY_BREAK
from scoreform.targets.paper.page import JOINER, LEFT_TO_RIGHT, MINUS, script_of
from scoreform.targets.paper.sheet import PHONE, Answered, Band, Within
from scoreform.targets.paper.wording import PaperWords

_GAP = "\0"
_UNSEEN = re.compile(f"[{LEFT_TO_RIGHT}{JOINER}{MAY_BREAK}]")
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
    return " ".join(_UNSEEN.sub("", text).split())


def says(element: Element | None, expected: str) -> bool:
    return text_of(element) == tidy(expected)


def require(element: Element, expected: str) -> None:
    if not says(element, expected):
        raise MisprintError(f"'{text_of(element)}' stands where '{expected}' should.")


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
        answers = self.program.nodes[name].answers if name in self.program.nodes else ()
        for answer in answers:
            if text == tidy(self.words.answer(name, answer)):
                return answer
        if text == self.say("paper.not_known"):
            return None
        with_unit = filling(self.words.with_unit(name, _GAP), text, self._number)
        return self.number(with_unit[0] if with_unit else text)

    def amount(self, name: str, text: str) -> Decimal:
        """A percentage comes back as the share that it stands for."""
        if not isinstance(value := self.value(name, text), Decimal):
            raise MisprintError(f"'{text}' stands where a number should.")
        return (
            value.scaleb(-2)
            if name in self.program.nodes and self.program.nodes[name].percent
            else value
        )

    def item_named(self, element: Element, text: str | None = None) -> str:
        name, text = element.get("data-name", ""), text or text_of(element)
        if name not in self.program.items or text != tidy(self.program.items[name].label):
            raise MisprintError(f"'{text}' is not the label of its item.")
        return name

    def result_label(self, name: str) -> str:
        if name == NOT_APPLICABLE and self.program.decision.prefix:
            return self.say("paper.skipped")
        if name == PHONE:
            return self.say("paper.use_phone")
        return self.words.result(self.program.decision.name, name)

    def band(self, name: str, text: str) -> Band:
        """Under a heading that names the question."""
        if not self.program.nodes[name].answers:
            return self.within(name, text, tidy(self.words.name(name)))
        return Answered(name, (str(self.value(name, text)),))

    def within(self, name: str, text: str, label: str) -> Within:
        """It need not name the measurement if the `label` beside it does."""
        named = self.words.name(name)
        must_name = label != tidy(named)
        readings = self.filled("words.limited", text, "limit", required=must_name, name=named)
        # A band may itself begin like the name, as with a question that is labelled "0".
        readings += [] if must_name else [text]
        for limit, (phrase, relations) in product(readings, (_TWO_SIDED | _ONE_SIDED).items()):
            gaps = ("low", "high") if phrase in _TWO_SIDED else ("value",)
            try:
                found = self.filled(f"words.{phrase}", limit, *gaps)
                values = [self.value(name, part) for part in found]
            except MisprintError:
                continue
            limits = {
                relation[0]: Threshold(name, relation, value)
                for relation, value in zip(relations, values * 2, strict=False)
                if isinstance(value, Decimal)
            }
            return Within(name, limits.get(">"), limits.get("<"))
        if not must_name and re.fullmatch(self._number, text):
            exactly = self.number(text)
            return Within(name, Threshold(name, ">=", exactly), Threshold(name, "<=", exactly))
        raise MisprintError(f"'{text}' is not a limit on {named}.")
