"""Cutting long content into pieces that fit across a page. Widths are in ems."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from markupsafe import Markup

DIGIT_WIDTH = 0.58
CORNER_WIDTH = 7
"""Of the column that names a table's rows."""

_CELL_PADDING = 0.55
_SIDE_BY_SIDE = 20
_LETTERS_PER_LINE = 45


class TableRow(NamedTuple):
    heading: str
    cells: Sequence[str]
    marked: bool = False


def in_blocks(rows: Sequence[TableRow], width: float) -> list[list[TableRow]]:
    """A wide table, as equal blocks that go one under another. No number is ever broken."""
    longest = max(len(word) for row in rows for cell in row.cells for word in cell.split())
    fit = max(int((width - CORNER_WIDTH) / (min(longest, 24) * DIGIT_WIDTH + _CELL_PADDING)), 1)
    count = len(rows[0].cells)
    size = math.ceil(count / math.ceil(count / fit))
    return [
        [row._replace(cells=[*row.cells[at : at + size], *[""] * size][:size]) for row in rows]
        for at in range(0, count, size)
    ]


def share_for(labels: Iterable[str], width: float, least: int) -> int:
    """In percent of the width: enough for the longest word in bold, within reason."""
    letters = max((len(word) for label in labels for word in label.split()), default=0)
    return min(max(math.ceil(100 * (letters * 0.66 + 1.2) / width), least), least + 10)


Headed = tuple[str | None, Markup]
"""An item, after the title that it must stand under."""


def runs(items: Sequence[Headed]) -> Iterator[tuple[str | None, list[Markup]]]:
    for title, run in groupby(items, lambda item: item[0]):
        yield title, [item for _, item in run]


def side_by_side(items: Sequence[Headed]) -> Iterator[tuple[Sequence[Headed], Sequence[Headed]]]:
    """Two columns of about equal height, a part of a page at a time."""
    for start in range(0, len(items), _SIDE_BY_SIDE):
        some = items[start : start + _SIDE_BY_SIDE]
        lines = [item.count("<tr") + len(item.striptags()) / _LETTERS_PER_LINE for _, item in some]
        middles = [end - own / 2 for own, end in zip(lines, accumulate(lines), strict=True)]
        cut = max(bisect_left(middles, sum(lines) / 2), 1)
        yield some[:cut], some[cut:]
