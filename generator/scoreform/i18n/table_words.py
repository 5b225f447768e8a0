"""A look-up table's rows in words."""

from collections.abc import Iterator, Sequence
from itertools import product

from scoreform.expressions.nodes import And, Comparison, Is
from scoreform.i18n.words import Words
from scoreform.program.lookup import KeyAxis, Lookup
from scoreform.program.program import Program


def tables_in(program: Program) -> dict[str, list[Lookup]]:
    """The columns of each table."""
    found: dict[str, list[Lookup]] = {}
    for column in program.lookups.values():
        found.setdefault(column.table.name, []).append(column)
    return found


def band_in_words(words: Words, axis: KeyAxis, place: int) -> str:
    """`Weight 4 to under 10 kg`"""
    if axis.answers:
        return words.condition(Is(axis.name, axis.answers[place]))
    if axis.interpolated:
        return f"{words.name(axis.name)} {words.answer(axis.name, axis.edges[place])}"
    limits = axis.limits(place)
    if len(limits) == 1:
        return words.condition(limits[0])
    if limits[0].right == limits[1].right:
        return words.condition(Comparison("=", limits[0].left, limits[0].right))
    return words.condition(And(tuple(limits)))


def rows_in_words(words: Words, columns: Sequence[Lookup]) -> Iterator[tuple[str, str]]:
    """Whom each row is for, and its numbers."""
    bands = (
        [band_in_words(words, axis, place) for place in range(len(axis))]
        for axis in columns[0].table.axes
    )
    for row, keys in enumerate(product(*bands)):
        cells = (f"{c.label}: {words.answer(c.name, c.cells[row])}" for c in columns)
        yield ", ".join(keys), "; ".join(cells)


def summary_in_words(words: Words, columns: Sequence[Lookup]) -> tuple[str, str]:
    """How many rows there are, and between which numbers each column lies."""
    axes = columns[0].table.axes
    keys = ", ".join(words.name(a.name) + " (interpolated)" * a.interpolated for a in axes)
    spans = (
        f"{c.label}: {words.figure(c.name, min(c.cells))} to {words.answer(c.name, max(c.cells))}"
        for c in columns
    )
    return f"{len(columns[0].cells):,} rows, by {keys}", "; ".join(spans)
