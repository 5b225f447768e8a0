"""A column's cells, and what a mapping's `codes` and `ticked` make of them."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import polars as pl

from scoreform.expressions.types import NO, YES
from scoreform.tables import cells
from scoreform.tables.mapping import BLANK_CODE
from scoreform.tables.table import simple_name

_BETWEEN_OPTIONS = r"[\s,;|/+]"
"""A form puts spaces between the ticked options, and a typist any of the others."""
_UNKNOWN_OPTION = (
    "not a list of known options, so correct the cell, or add to the mapping's 'options'"
    " (or to its 'codes', as in 'not asked: unknown')"
)


class Column(NamedTuple):
    text: pl.Expr
    heading: str
    """What a message calls it."""
    problem: pl.Expr | None = None
    """Why a cell could not be made, if it could not. The cell is then unreadable."""


def ticked(column: Column, option: str, known: Iterable[str], codes: Collection[str]) -> Column:
    """Yes or no where the cell lists only `known` options. Any other word could change its sense.

    A cell that is one of `codes`, such as `not asked`, is left for `decoded`.
    """
    cell, own = cells.tidy(column.text), simple_name(option)
    # The longest comes first, so that "dry cough" is not taken for "cough".
    names = sorted(set(map(simple_name, known)), key=lambda name: (-len(name), name))
    any_option = "|".join(f"({_spelt(n)})" if n == own else _spelt(n) for n in names)
    after = rf"(?:{_BETWEEN_OPTIONS}+|\.?$)"
    part = f"(?:{any_option}){after}"
    is_list = cell.str.contains(f"^(?:{part})+$")
    for name in names:
        # "chest pain" is one option or two, if "chest" and "pain" are options as well.
        if "_" in name and set(words := name.split("_")) <= set(names):
            is_list &= ~cell.str.contains(r"\s+".join(map(pl.escape_regex, words)))
    is_ticked = cell.str.contains(rf"(?:^|{_BETWEEN_OPTIONS}){_spelt(own)}{after}")
    if any(own in name for name in names if name != own):
        # This is slower, and needed only where the option is a part of another.
        is_ticked &= cell.str.replace_all(part, "${1}") != ""
    is_blank = cells.is_blank(column.text)
    is_coded = cell.is_in(list({code.lower() for code in codes} - {YES, NO}))
    answer = pl.when(is_ticked).then(pl.lit(YES)).otherwise(pl.lit(NO))
    message = pl.lit(f"{column.heading}: {_UNKNOWN_OPTION}")
    return Column(
        pl.when(is_coded).then(cell).when(~is_blank).then(answer),
        column.heading,
        pl.coalesce(column.problem, pl.when(~(is_list | is_coded | is_blank)).then(message)),
    )


def _spelt(name: str) -> str:
    """A pattern for `night_sweats` that finds `night sweats` too."""
    return r"[\s_-]+".join(map(pl.escape_regex, name.split("_")))


def decoded(column: Column, codes: Mapping[str, str]) -> Column:
    """Replace codes by their meanings. Other cells stay, such as weights beside `999: unknown`."""
    if not codes:
        return column
    meanings = {code.lower(): meaning for code, meaning in codes.items()}
    if BLANK_CODE in meanings:
        meanings[""] = meanings[BLANK_CODE]
    # A program that stores codes as decimals writes 1.0, 1.00 or 1,0.
    cell = cells.tidy(column.text).fill_null("")
    whole = cells.plain_digits(cell).str.replace(r"^(-?\d+)[.,]0{1,2}$", "${1}")
    meaning = pl.coalesce(
        text.replace_strict(meanings, default=None, return_dtype=pl.String)
        for text in (cell, whole)
    )
    result = column._replace(text=pl.coalesce(meaning, column.text))
    if not any(map(cells.is_yes_or_no, codes.values())):
        return result
    # Where other codes mean yes and no, a 0 or a 1 cannot be taken for granted.
    message = pl.lit(f"{column.heading}: a code that the mapping does not list")
    unlisted = pl.when(meaning.is_null() & cell.str.contains(r"^\d")).then(message)
    return result._replace(problem=pl.coalesce(column.problem, unlisted))
