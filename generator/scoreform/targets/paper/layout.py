"""Cutting long content into pieces that fit across a page. Widths are in ems."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, groupby, product
from typing import NamedTuple

from markupsafe import Markup

from scoreform.targets.paper.sheet import Band, ValueTable

DIGIT_WIDTH = 0.58
_BOLD_WIDTH = 0.66
TURN = Markup("<!--turn-->")
"""Marks a place where a card may go on to its back."""
MAY_BREAK = "\u200b"

_LETTER = r"(?:&#?\w+;|[^\s&/\u0900-\u17ff-])"
_LONG_WORD = re.compile(f"{_LETTER}{{25,}}")
_NEW_LINE = re.compile(r'<div class="nested">|</div>\s*</div>\s*</div>')
"""Where a list within a list of signs starts and ends."""
_BEFORE_A_MARK = re.compile(r"(?<=\w) (?=[:?][^<>]*<)")
"""A space, as French has there."""
_CORNER_WIDTHS = 7, 26
_CELL_PADDING = 0.55
_SIDE_BY_SIDE = 20
_SMALL_COLUMN = 3.4
_SHARES_OF_SIGNS = (28, 36, 46)
_SHAPE_WIDTH = 4
_DENSE_SHARES, _USUAL = (30, 36, 42, 48, 54, 60), 36
_CONDENSED = 0.78
"""The width of dense type, as a share of the usual."""
_LETTERS_PER_LINE = 45


class TableRow(NamedTuple):
    heading: str
    cells: Sequence[str]
    marked: bool = False


def with_breaks(html: str) -> str:
    """Lets a line break inside a word that is too long for any column, but not before a colon."""

    def in_pieces(word: re.Match[str]) -> str:
        return MAY_BREAK.join(re.findall(f"{_LETTER}{{1,8}}", word[0]))

    def in_text(text: re.Match[str]) -> str:
        return _LONG_WORD.sub(in_pieces, text[0])

    head, tag, body = html.partition("<body>")
    return head + tag + re.sub("(?<=>)[^<]{25,}", in_text, _BEFORE_A_MARK.sub("\xa0", body))


def corner_width(rows: Sequence[TableRow]) -> int:
    """Of the column that names a table's rows."""
    least, most = _CORNER_WIDTHS
    return min(max(math.ceil(max(len(row.heading) for row in rows[1:]) * DIGIT_WIDTH), least), most)


def in_blocks(rows: Sequence[TableRow], width: float) -> list[list[TableRow]]:
    """A wide table, as equal blocks that go one under another. No number is ever broken."""
    longest = max(len(word) for row in rows for cell in row.cells for word in cell.split())
    fit = max(
        int((width - corner_width(rows)) / (min(longest, 24) * DIGIT_WIDTH + _CELL_PADDING)), 1
    )
    count = len(rows[0].cells)
    size = math.ceil(count / math.ceil(count / fit))
    return [
        [row._replace(cells=[*row.cells[at : at + size], *[""] * size][:size]) for row in rows]
        for at in range(0, count, size)
    ]


def share_for(labels: Iterable[str], width: float, least: int) -> int:
    """In percent of the width: enough for the longest word in bold, within reason."""
    letters = max((len(word) for label in labels for word in label.split()), default=0)
    return min(max(math.ceil(100 * (letters * _BOLD_WIDTH + 1.2) / width), least), least + 10)


def share_of_result(labels: Iterable[str], width: float, in_visit: bool) -> int:
    return share_for(labels, width * 0.85, 16 if in_visit else 22)


def share_of_signs(
    rows: Sequence[tuple[Markup, Markup]], width: float, dense: bool, share_of_result: int
) -> int:
    """In percent of the width: what makes rows of signs and their treatments least tall."""
    if not dense and any('class="values"' in action for _, action in rows):
        return _SHARES_OF_SIGNS[0]
    sizes = [([*map(_length, _NEW_LINE.split(signs))], _length(action)) for signs, action in rows]
    beside = share_of_result + 100 * _SHAPE_WIDTH / width
    shared, ems = (100, width / _CONDENSED) if dense else (100 - beside, width)

    longest = max(len(word) for _, action in rows for word in f"{action.striptags()} .".split())

    def lines(share: int) -> tuple[float, int, float]:
        left, right = share * ems / 100, max(shared - share, 1) * ems / 100
        heights = (
            max(sum(math.ceil(piece / left) for piece in signs), math.ceil(action / right))
            for signs, action in sizes
        )
        return max(longest * _BOLD_WIDTH - right, 0), sum(heights), abs(share - _USUAL)

    return min(_DENSE_SHARES if dense else _SHARES_OF_SIGNS, key=lines)


def _length(html: str) -> float:
    """On one line, with an allowance for boxes and for the ends of lines that stay empty."""
    letters = len(Markup(html).striptags())
    return letters and (letters + 5 * html.count("<div") + 5 * html.count("<svg") + 6) * DIGIT_WIDTH


def columns_beside(width: float, is_action: bool) -> int:
    """How many columns of a small table fit in the cell of an action, or of a sign."""
    cell = width * (0.46 if is_action else _SHARES_OF_SIGNS[0] / 100) - 3 * is_action
    return max(int(cell * 0.72 / _SMALL_COLUMN), 1)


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


def fitting(text: str, width: float, least: float) -> float:
    """The size of type, from `least` to 1, at which the longest word fits this width unbroken."""
    letters = max(map(len, text.split()), default=1)
    return round(max(min(width / (letters * DIGIT_WIDTH + 0.3), 1), least), 2)


def shade(column: Decimal, columns: Sequence[Decimal]) -> int:
    """From 0 for no points to 3 for the most."""
    return math.ceil(3 * abs(column) / (max(map(abs, columns)) or 1))


class ValueBlock(NamedTuple):
    """Some of the columns of a table of values."""

    headings: list[list[tuple[Band, int]]]
    """For each axis that runs across: its bands, each with how many columns it spans."""
    rows: list[tuple[tuple[Band, ...], Sequence[Decimal | None]]]


def value_blocks(table: ValueTable, most: int) -> Iterator[ValueBlock]:
    """The last axes run across, in blocks of at most so many columns."""
    axes, down = table.axes, len(table.axes) - 1
    while down > 1 and math.prod(map(len, axes[down - 1 :])) <= most:
        down -= 1
    columns = list(product(*axes[down:]))
    size = math.ceil(len(columns) / math.ceil(len(columns) / most))
    for start in range(0, len(columns), size):
        some = columns[start : start + size]
        headings = [
            [(key[-1], len([*run])) for key, run in groupby(column[:depth] for column in some)]
            for depth in range(1, len(axes) - down + 1)
        ]
        firsts = range(start, len(table.cells), len(columns))
        cells = (table.cells[first : first + len(some)] for first in firsts)
        yield ValueBlock(headings, list(zip(product(*axes[:down]), cells, strict=True)))
