"""Decimal numbers and ranges, read from text and written as text."""

import re
from decimal import Decimal
from typing import NamedTuple

from scoreform.system.errors import InvalidValueError

LARGEST_NUMBER = Decimal(999_999_999)
"""Collect's box for whole numbers takes nine digits."""

NUMBER_PATTERN = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"


class Span(NamedTuple):
    """The numbers from `low` to `high`, both included."""

    low: Decimal
    high: Decimal

    @property
    def exact(self) -> Decimal | None:
        return self.low if self.low == self.high else None

    def __str__(self) -> str:
        return plain(self.low) if self.low == self.high else " to ".join(map(plain, self))


def plain(number: Decimal | int) -> str:
    """Fixed notation without trailing zeros: XPath reads no other."""
    text = f"{Decimal(number):f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


def places(number: Decimal) -> int:
    """How many decimal places the number needs."""
    return len(plain(number).partition(".")[2])


def parse_number(text: str) -> Decimal:
    text = text.strip().replace("−", "-")
    if not re.fullmatch(f"[-+]?{NUMBER_PATTERN}", text):
        fix = "Write digits only, with a point for decimals and no separators, as in 1250.5."
        raise InvalidValueError(f"'{text}' is not a number.", fix)
    number = Decimal(text)
    if abs(number) > LARGEST_NUMBER or places(number) > 20:
        fix = "Use at most 9 digits before the point and 20 after it."
        raise InvalidValueError(f"{text[:40]} has too many digits.", fix)
    return number


def parse_span(text: str) -> Span:
    """`3`, or `0 to 3`."""
    ends = re.split(r"(?i) to ", text, maxsplit=1)
    span = Span(parse_number(ends[0]), parse_number(ends[-1]))
    if span.low > span.high:
        raise InvalidValueError(f"'{text}' runs backwards.", "Write the lower number first.")
    return span
