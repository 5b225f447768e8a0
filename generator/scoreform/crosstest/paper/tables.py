"""The tables of a page, read back from their text."""

import math
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import product
from xml.etree.ElementTree import Element

from scoreform.crosstest.paper.text import (
    MisprintError,
    Reader,
    every,
    require,
    says,
    text_of,
    the,
    tidy,
)
from scoreform.expressions.parser import parse
from scoreform.program.nodes import Given
from scoreform.targets.paper.page import AND_THEN, DASH, NO_ANSWER
from scoreform.targets.paper.sheet import (
    PHONE,
    Band,
    LookUp,
    PointsTable,
    Probabilities,
    Prorated,
    Strip,
    TableAxis,
    ValueTable,
    Within,
)
from scoreform.targets.paper.tables import cropped


def look_up_table(read: Reader, element: Element) -> LookUp:
    formulas = [parse(text) for text in element.get("data-formula", "").split(";") if text]
    *keys, name = element.get("data-names", "").split()
    (corner, top), *rows = _rows(element)
    if not keys:
        starts, points = (tuple(map(read.number, cells)) for cells in (top, rows[0][1]))
        return PointsTable(formulas[0], name, starts, points)
    how, named = the(element, "how"), read.words.heading(name)
    at_most, at_least = (
        says(how, read.say(f"paper.at_{end}", name=named)) for end in ("most", "least")
    )
    if at_most == at_least:
        raise MisprintError(f"'{text_of(how)}' cannot be understood.")
    if corner != tidy(read.words.heading(keys[0])):
        raise MisprintError(f"'{corner}' is not what the columns stand for.")
    marks: Mapping[str, Given | None] = {DASH: None, NO_ANSWER: PHONE}
    strips = []
    for place, formula in enumerate(formulas):
        own = rows[place :: len(formulas)]
        headings = [heading.split(AND_THEN) for heading, _ in own]
        if len(formulas) > 1:
            limit = read.program.threshold(formula)
            if not limit or {parts.pop() for parts in headings} != {tidy(read.words.limit(limit))}:
                raise MisprintError(
                    f"A row of '{text_of(the(element, 'reference'))}' has the wrong limit."
                )
        limits = (
            tuple(marks[c] if c in marks else read.number(c) for c in cells) for _, cells in own
        )
        strips.append(
            Strip(formula, name, at_most, _axes(read, keys, top, headings), tuple(limits))
        )
    return tuple(strips)


def _axes(
    read: Reader, keys: Sequence[str], top: Sequence[str], headings: Sequence[Sequence[str]]
) -> tuple[TableAxis, ...]:
    down = [tuple(parts) for parts in headings if keys[1:]]
    texts = [top, *(list(dict.fromkeys(part)) for part in zip(*down, strict=False))]
    if len(texts) != len(keys) or (down and down != [*product(*texts[1:])]):
        raise MisprintError("The rows of a table are out of order.")
    return tuple(
        TableAxis(key, tuple(_listed(read, key, text) for text in listed))
        for key, listed in zip(keys, texts, strict=True)
    )


def _listed(read: Reader, name: str, text: str) -> Given | Within:
    for answer in read.program.nodes[name].answers:
        if text == tidy(read.words.row_heading(name, answer)):
            return answer
    try:
        value = read.value(name, text)
    except MisprintError:
        return read.within(name, text, tidy(read.words.name(name)))
    if value is None:
        raise MisprintError("A table lists a value that is not known.")
    return value


def is_part_of(part: LookUp, whole: LookUp | None) -> bool:
    """Whether it is the same table, or some neighbouring columns of it."""
    if not (isinstance(part, tuple) and isinstance(whole, tuple)):
        return part == whole
    listed, wanted = whole[0].axes[0].values, part[0].axes[0].values
    start = listed.index(wanted[0]) if wanted[0] in listed else 0
    return part == tuple(cropped(strip, slice(start, start + len(wanted))) for strip in whole)


def value_table(
    read: Reader, element: Element
) -> tuple[ValueTable, set[tuple[Decimal | None, str]]]:
    """And each of its numbers with the colour that it is printed on."""
    name = element.get("data-name", "")
    for called in every(element, "called"):
        require(called, read.words.heading(name))
    cells: dict[tuple[Band, ...], Decimal | None] = {}
    colours = set()
    for keys, cell in (
        found for block in every(element, "value-block") for found in _cells(read, block)
    ):
        number = None if says(cell, DASH) else read.amount(name, text_of(cell))
        if cells.setdefault(keys, number) != number:
            raise MisprintError(f"The table of {read.words.name(name)} gives two numbers at once.")
        colours.add((number, cell.get("data-colour", "")))
    axes = tuple(tuple(dict.fromkeys(bands)) for bands in zip(*cells, strict=True))
    if len(cells) != math.prod(map(len, axes)):
        raise MisprintError(f"The table of {read.words.name(name)} lacks a cell.")
    return ValueTable(name, axes, tuple(cells[keys] for keys in product(*axes))), colours


def _cells(read: Reader, block: Element) -> Iterator[tuple[tuple[Band, ...], Element]]:
    across = []
    for row in every(block, "by-column"):
        require(row[0], read.words.heading(name := row.get("data-name", "")))
        spread = (cell for cell in row[1:] for _ in range(int(cell.get("colspan", 1))))
        across.append([read.band(name, text_of(cell)) for cell in spread])
    down = []
    for heading in (cell for row in every(block, "by-row") for cell in row.iter("th")):
        require(heading, read.words.heading(name := heading.get("data-name", "")))
        down.append(name)
    for row in every(block, "numbers"):
        keys = [read.band(name, text_of(cell)) for name, cell in zip(down, row, strict=False)]
        for cell, *bands in zip(row.iter("td"), *across, strict=False):
            yield (*keys, *bands), cell


def prorated(read: Reader, element: Element, items: Sequence[str]) -> Prorated:
    how = text_of(the(element, "how"))
    named = tuple(read.item_named(part) for part in every(element, "run-in")) or tuple(items)
    if by_phone := read.filled("paper.prorated_by_phone", how, "number", required=False):
        return Prorated(named, (), ((),) * int(read.number(by_phone[0])))
    (_, sums), *rows = _rows(element)
    headings = [tidy(read.say("paper.so_many_missing", number=n + 1)) for n in range(len(rows))]
    require(the(element, "how"), read.say("paper.prorated", number=len(rows)))
    if headings != [heading for heading, _ in rows]:
        raise MisprintError("The rows for missing answers are out of order.")
    totals = (tuple(None if c == DASH else read.number(c) for c in cells) for _, cells in rows)
    return Prorated(named, tuple(map(read.number, sums)), tuple(totals))


def probabilities(read: Reader, element: Element) -> Probabilities:
    setting = element.get("data-setting") or None
    (_, totals), *rows = _rows(element)

    def share(text: str) -> Decimal:
        """Nil and certainty are printed as "below 1%" and "above 99%"."""
        for phrase, end in ("words.below", 0), ("words.above", 1):
            if read.filled(phrase, text, "value", required=False):
                return Decimal(end)
        return read.amount(read.program.decision.probability or "", text)

    def value(text: str) -> Decimal | None:
        is_percent = read.filled("words.percent", text, "number", required=False)
        return (share(text) if is_percent else read.number(text)) if setting else None

    marked = [value(text_of(row[0][0])) for row in every(element, "marked")]
    if setting and {*marked} != {read.program.settings[setting].value}:
        raise MisprintError("The row marked as this site's is another's.")
    listed = tuple((value(heading), tuple(map(share, cells))) for heading, cells in rows)
    return Probabilities(tuple(map(read.number, totals)), setting, listed)


def _rows(element: Element) -> list[tuple[str, Sequence[str]]]:
    """Each row's heading and cells, joined across the blocks that a table is cut into."""
    return [
        (
            text_of(parts[0][0][0]),
            [text for row in parts for cell in row[1:] if (text := text_of(cell))],
        )
        for parts in zip(*every(element, "block"), strict=True)
    ]
