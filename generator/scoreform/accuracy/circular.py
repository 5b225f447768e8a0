"""Whether the outcome is one of the score's own answers, so that the score is judged by itself."""

from collections.abc import Iterator

import polars as pl

from scoreform.accuracy.outcomes import SPELLINGS, STATUSES, RowStatus
from scoreform.accuracy.scale import Scale
from scoreform.tables import cells
from scoreform.tables.columns import Register
from scoreform.tables.table import simple_name

_ROWS_COMPARED = 20_000
_FEWEST, _MANY = 5, 20
_SLIPS = 0.03
"""The share of rows in which two copies of one result may differ."""


def answers_as_outcome(
    scale: Scale, register: Register, outcome: str | None, rows: pl.DataFrame
) -> Iterator[str]:
    """The questions read from the column `outcome`, and those that say what `status` says."""
    asked = [name for name in scale.questions if register.has(name)]
    spellings = {word: status.value for word, status in SPELLINGS.items()}
    read = {name: cells.one_of(register.text(name), spellings, STATUSES)[0] for name in asked}
    head = register.frame.head(_ROWS_COMPARED)
    answers = register.collect(head.with_columns(**read).select(*read))
    source = _sources(register, outcome) if outcome else set()
    for name in asked:
        if source & _sources(register, name) or _agree(answers[name], rows["status"]):
            yield name


def _sources(register: Register, name: str) -> set[tuple[str, str | None]]:
    """The columns that it is read from, each with the option of a multiple choice."""
    recipe = register.mapping.columns.get(simple_name(name))
    if recipe and recipe.branches:
        return {source for read in {*recipe.reads} - {name} for source in _sources(register, read)}
    return {(register.column(name).heading, recipe.ticked if recipe else None)}


def _agree(answers: pl.Series, outcomes: pl.Series) -> bool:
    """The answer is a copy of the outcome, or a positive answer makes the outcome positive."""
    positive, negative = RowStatus.POSITIVE.value, RowStatus.NEGATIVE.value
    outcomes = outcomes.head(len(answers))
    hits, misses, false_alarms, cleared = (
        int(((outcomes == outcome) & (answers == answer)).sum())
        for outcome in (positive, negative)
        for answer in (positive, negative)
    )
    is_copy = min(hits, cleared) >= _FEWEST and max(misses / hits, false_alarms / cleared) <= _SLIPS
    # One test among those that make up the outcome, such as a rapid test beside culture.
    is_part = min(hits, cleared) >= _MANY and false_alarms <= _SLIPS * min(hits, cleared)
    return is_copy or is_part
