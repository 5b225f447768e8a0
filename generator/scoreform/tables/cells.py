"""Text cells read as people type them. A cell has a value, is blank, or is unreadable."""

import datetime
import unicodedata
from collections.abc import Collection, Mapping
from itertools import islice
from typing import Literal, NamedTuple

import polars as pl

from scoreform.expressions.types import NO, UNKNOWN, YES

DecimalMark = Literal[".", ","]
DateOrder = Literal["day_first", "month_first"]

# Not "-" or "none", which can also mean negative.
BLANKS = (
    *("", UNKNOWN, "na", "n/a", "#n/a", "nan", "null", "missing", ".", "#null!"),
    *("don't know", "not known", "not measured", "could not measure"),
)
YES_NO_WORDS = {
    YES: YES,
    NO: NO,
    "y": YES,
    "n": NO,
    "true": YES,
    "false": NO,
    "1": YES,
    "0": NO,
    "1.0": YES,
    "0.0": NO,
    "checked": YES,
    "unchecked": NO,
}
YES_WORDS = [word for word, answer in YES_NO_WORDS.items() if answer == YES]

_TO_FULL_WIDTH = 0xFEE0
_PLAIN_DIGITS = {
    **{
        digit: str(unicodedata.decimal(digit))
        for digit in map(chr, range(0x0660, 0x1C60))
        if digit.isdecimal()
    },
    **{chr(code + _TO_FULL_WIDTH): chr(code) for code in range(ord("!"), ord("~"))},
    "\N{ARABIC DECIMAL SEPARATOR}": ".",
    "\N{MINUS SIGN}": "-",
}
_EARLIEST_YEAR = 1900
_MIGHT_BE_THOUSANDS = r"^[-+]?[1-9]\d{0,2}[%s]\d{3}$"
_TIME_OF_DAY = r"[t ]\d\d?:\d\d.*$"


class ParsedCells(NamedTuple):
    value: pl.Expr
    """Null where the cell is blank or unreadable."""
    unreadable: pl.Expr


def is_yes_or_no(word: str) -> bool:
    return word.isalpha() and word.lower() in YES_NO_WORDS


def tidy(cell: pl.Expr) -> pl.Expr:
    return cell.str.strip_chars().str.to_lowercase()


def word(cell: pl.Expr) -> pl.Expr:
    """`Not done` is `not_done`, as a formula writes it."""
    return tidy(cell).str.replace_all(r"[\s-]+", "_")


def plain_digits(cell: pl.Expr) -> pl.Expr:
    """The digits of Arabic, Devanagari, Khmer and other scripts as 0 to 9, and narrow letters."""
    is_ascii = cell.str.len_bytes() == cell.str.len_chars()
    return pl.when(is_ascii).then(cell).otherwise(cell.str.replace_many(_PLAIN_DIGITS))


def without_leading_zeros(cell: pl.Expr) -> pl.Expr:
    """`007` is `7`, and `000` is `0`."""
    return cell.str.strip_chars().str.replace(r"^0+(.)", "${1}")


def is_blank(cell: pl.Expr) -> pl.Expr:
    """Empty, or a word such as `unknown` or `NA`."""
    return cell.is_null() | tidy(cell).is_in(BLANKS)


def _in_usual_cases(spellings: Mapping[str, str]) -> dict[str, str]:
    cases = str.upper, str.capitalize, str
    return {case(spelling): word for case in cases for spelling, word in spellings.items()}


def _parsed(cell: pl.Expr, clean: pl.Expr, tidied: pl.Expr) -> ParsedCells:
    """Use the quick reading where it works. Polars tidies only the other cells."""
    blanks = list(_in_usual_cases(dict.fromkeys(BLANKS, UNKNOWN)))
    # Not `|`, which would look every cell up, even in a column that is all read.
    is_read = pl.when(cell.is_null() | clean.is_not_null())
    is_clean = pl.when(is_read.then(True).otherwise(cell.is_in(blanks)))
    return ParsedCells(
        is_clean.then(clean).otherwise(tidied),
        is_clean.then(False).otherwise(tidied.is_null() & ~is_blank(cell)),
    )


def one_of(cell: pl.Expr, spellings: Mapping[str, str], words: pl.Enum) -> ParsedCells:
    """The word that each spelling, given in small letters, stands for."""

    def looked_up(text: pl.Expr) -> pl.Expr:
        return text.replace_strict(_in_usual_cases(spellings), default=None, return_dtype=words)

    clean = looked_up(cell)
    # Comparing is quicker than looking up, and most questions have two answers.
    for spelling, word in islice(spellings.items(), 2):
        clean = pl.when(cell == spelling).then(pl.lit(word, words)).otherwise(clean)
    tidied = tidy(cell)
    as_typed = looked_up(plain_digits(tidied).str.strip_suffix("."))
    return _parsed(cell, clean, pl.coalesce(looked_up(tidied), as_typed))


def yes_no(cell: pl.Expr) -> ParsedCells:
    """Parse as Booleans. 1 is yes, so check first that the column is not coded 1 and 2."""
    word, unreadable = one_of(cell, YES_NO_WORDS, pl.Enum([YES, NO]))
    return ParsedCells(word == YES, unreadable)


def number(
    cell: pl.Expr, decimal_mark: DecimalMark = ".", units: Collection[str] = ()
) -> ParsedCells:
    """Either decimal mark is read, but not the other one where it could separate thousands.

    One of `units`, given in small letters, may follow the number.
    """

    def finite(text: pl.Expr) -> pl.Expr:
        value = text.cast(pl.Float64, strict=False)
        return pl.when(value.is_finite()).then(value)

    digits = plain_digits(tidy(cell).str.replace(_unit_pattern(units), ""))
    is_ambiguous = digits.str.contains(_MIGHT_BE_THOUSANDS % ("," if decimal_mark == "." else "."))
    tidied = pl.when(~is_ambiguous).then(finite(digits.str.replace(",", ".", literal=True)))
    if decimal_mark == ".":
        return _parsed(cell, finite(cell), tidied)
    has_point = cell.str.contains(".", literal=True)
    clean = finite(cell.str.replace(",", ".", literal=True))
    return _parsed(cell, pl.when(~has_point).then(clean), tidied)


def code_number(cell: pl.Expr) -> pl.Expr:
    """The number in a cell that holds a code, such as 2."""
    return plain_digits(cell.str.strip_chars()).cast(pl.Float64, strict=False)


def last_place(cell: pl.Expr) -> pl.Expr:
    """What the last digit of a number is worth: 0.1 for 37.5. A program may write 70 as 70.0."""
    decimals = plain_digits(cell).str.extract(r"[.,](\d*[1-9])").str.len_chars().fill_null(0)
    return pl.lit(0.1).pow(decimals.clip(0, 6))


def unit_typed(cell: pl.Expr, units: Collection[str]) -> pl.Expr:
    """The one of `units` that `number` passes over, as in `80 g/L`."""
    has_more = cell.is_not_null() & cell.cast(pl.Float64, strict=False).is_null()
    return pl.when(has_more).then(tidy(cell).str.extract(_unit_pattern(units)))


def _unit_pattern(units: Collection[str]) -> str:
    return rf"\s*({'|'.join(map(pl.escape_regex, units))})$"


def date(cell: pl.Expr, order: DateOrder | None = None) -> ParsedCells:
    """With a year of four digits. Without `order`, a date such as 03/04/2025 is unreadable.

    So is one before 1900 or over a year ahead, as those of most other calendars would be.
    """
    limits = datetime.date(_EARLIEST_YEAR, 1, 1), datetime.date.today() + datetime.timedelta(366)
    parts = plain_digits(tidy(cell)).str.replace(_TIME_OF_DAY, "").str.replace_all(r"[-/., ]+", "-")

    def written(text: pl.Expr, *layouts: str) -> pl.Expr:
        dates = (text.str.to_date(layout, strict=False) for layout in layouts)
        return pl.coalesce(pl.when(date.dt.year() >= 1000).then(date) for date in dates)

    by_order = {"day_first": written(parts, "%d-%m-%Y"), "month_first": written(parts, "%m-%d-%Y")}
    one, other = by_order.values()
    if_sure = pl.when((one == other).fill_null(True)).then(pl.coalesce(one, other))
    sure = written(parts, "%Y-%m-%d", "%d-%B-%Y", "%B-%d-%Y")
    tidied = pl.coalesce(sure, by_order[order] if order else if_sure)
    clean, tidied = (
        pl.when(d.is_between(*limits)).then(d) for d in (written(cell, "%Y-%m-%d"), tidied)
    )
    return _parsed(cell, clean, tidied)
