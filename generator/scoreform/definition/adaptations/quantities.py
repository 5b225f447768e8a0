"""The numbers that a text states, in digits or in words, each with its unit."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import cache
from typing import NamedTuple

from scoreform.definition.adaptations.number_words import (
    ARTICLES,
    JOINERS,
    NUMBER_WORDS,
    ONLY_ARTICLES,
    OUT_OF,
    RANGE_WORDS,
    REFERENCES,
    UNIT_FIRST,
    UNITS,
    Unit,
)

PERCENT, POINTS = UNITS["%"], UNITS["points"]

_TOKEN = re.compile(
    r"[1-9]\d{0,2}(?:[ ٬]\d{3})+(?!\d)|\d+(?:[.,٫·]\d+)*|(?<![\w.])\.\d+"
    r"|[a-z]+\d+|°?[^\W\d]+(?:/[^\W\d]+\d?)?|\S"
)


class Quantity(NamedTuple):
    value: Decimal
    unit: Unit | None = None
    """None if it is not stated, or not one that scoreform knows."""

    def may_be(self, other: "Quantity") -> bool:
        """Whether both can mean the same, as 14 days and two weeks do, or 0.4 and 40%."""
        if self.unit and other.unit:
            return self.unit.measures == other.unit.measures and bool(self._sizes & other._sizes)
        if PERCENT in (self.unit, other.unit):
            share, bare = (self, other) if self.unit else (other, self)
            return bare.value in (share.value, share.value / 100)
        return self.value == other.value

    @property
    def _sizes(self) -> set[Decimal]:
        return {self.value * size for size in self.unit.sizes} if self.unit else set()


def knows_numbers_of(language: str) -> bool:
    return _main(language) in NUMBER_WORDS


def unit_named(name: str | None) -> Unit | None:
    return UNITS.get(_folded(name or "").replace(" ", ""))


def units_in(text: str, language: str) -> set[Unit]:
    """With or without a number."""
    tokens, articles = _TOKEN.findall(_folded(text)), ARTICLES.get(_main(language), ())
    found = (_unit_at(tokens, place) for place, word in enumerate(tokens) if word not in articles)
    return set(filter(None, found))


@cache
def quantities_in(text: str, language: str, with_references: bool = False) -> tuple[Quantity, ...]:
    """A reference is a number that only names something, as in 'Figure 2'."""
    language = _main(language)
    tokens = ["", *_TOKEN.findall(_folded(text)), "", "", ""]
    numbers = list(_numbers(tokens, language))
    found: list[Quantity] = []
    later, later_unit = None, None
    for number in reversed(numbers):
        before, word, after = tokens[number.start - 1], tokens[number.start], tokens[number.end]
        unit = _unit_at(tokens, number.end + (after == "-"))
        unit = unit or (UNITS.get(before) if language in UNIT_FIRST else None)
        if later and later.start == number.end + 1:
            if after in RANGE_WORDS:
                unit = later_unit
            elif after in OUT_OF and later.values[0]:
                found.append(Quantity(100 * number.values[0] / later.values[0], PERCENT))
        later, later_unit = number, unit
        # "A cough" and "one of these" state no number, but "a week" and "one or more" do.
        is_article = word in ARTICLES.get(language, ()) and after.isalpha()
        if not unit and (word in ONLY_ARTICLES or (is_article and after not in RANGE_WORDS)):
            continue
        if with_references or unit or before not in REFERENCES:
            found += (Quantity(value, unit) for value in number.values)
    return tuple(reversed(found))


class _Number(NamedTuple):
    start: int
    end: int
    values: tuple[Decimal, ...]
    """Each value that it may mean: 1,500 can be 1500 or 1.5."""


def _numbers(tokens: list[str], language: str) -> Iterator[_Number]:
    words, end = NUMBER_WORDS.get(language, {}), 0
    for start, token in enumerate(tokens):
        if start < end:
            continue
        end = start + 1
        if token in words:
            value = words[token]
            while True:  # As in twenty-five, quatre-vingt-dix, kumi na nne and two hundred.
                following = end + (tokens[end] in JOINERS)
                more = 0 if tokens[following] in ONLY_ARTICLES else words.get(tokens[following], 0)
                if value and (more == 100 or (value, more) == (4, 20)):
                    value *= more
                elif value % 10 == 0 and 0 < more < min(value, 100):
                    value += more
                else:
                    break
                end = following + 1
            yield _Number(start, end, (Decimal(value),))
        elif token.lstrip(".")[:1].isdigit() and (values := _readings(token)):
            yield _Number(start, end, values)


def _readings(digits: str) -> tuple[Decimal, ...]:
    readings = []
    if re.fullmatch(r"[1-9]\d{0,2}([ ٬.,]\d{3})+", digits):
        readings.append(Decimal(re.sub(r"\D", "", digits)))
    with suppress(InvalidOperation):
        readings.append(Decimal(re.sub("[,٫·]", ".", digits)))
    return tuple(readings)


def _unit_at(tokens: list[str], place: int) -> Unit | None:
    return UNITS.get("".join(tokens[place : place + 2])) or UNITS.get(tokens[place])


def _folded(text: str) -> str:
    """In small letters without accents, and with any script's digits as 0 to 9."""
    letters = unicodedata.normalize("NFKD", text).casefold().replace("fortnight", "14 days")
    return "".join(str(unicodedata.decimal(c, c)) for c in letters if not unicodedata.combining(c))


def _main(language: str) -> str:
    return language.partition("-")[0]
