"""A column's cells, and what a mapping's `codes` and `ticked` make of them."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from scoreform.expressions.types import NO, YES
from scoreform.tables import cells
from scoreform.tables.mapping import BLANK_CODE
from scoreform.tables.table import simple_name


class Column(NamedTuple):
    text: pl.Expr
    heading: str
    """What a message calls it."""
    problem: pl.Expr | None = None
    """Why a cell could not be made, if it could not. The cell is then unreadable."""


def ticked(column: Column, option: str) -> Column:
    """A form puts spaces between the ticked options, and a typist commas or semicolons."""
    cell, between = cells.tidy(column.text), r"[\s,;|]"
    words = r"[\s_-]+".join(map(pl.escape_regex, simple_name(option).split("_")))
    is_named = cell.str.contains(rf"(^|{between}){words}($|{between})")
    # Beside other words, as in "no cough" or "dry cough, fever", it may be another option.
    is_alone = cell.str.contains(rf"(^|[,;|])\s*{words}\s*($|[,;|])")
    is_doubtful = cell.str.contains(rf"[,;|]|\b(no|not|without)\s+{words}") & is_named & ~is_alone
    message = pl.lit(f"{column.heading}: '{option}' stands among other words")
    answer = pl.when(is_named).then(pl.lit(YES)).otherwise(pl.lit(NO))
    return Column(
        pl.when(~cells.is_blank(column.text)).then(answer),
        column.heading,
        pl.coalesce(column.problem, pl.when(is_doubtful).then(message)),
    )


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
