"""A CSV, TSV, xlsx or Parquet file as a Polars frame, with every cell as it was written."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

import polars as pl

from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import explaining_os_errors
from scoreform.tables.delimited import BLOCK_BYTES, Body, Top
from scoreform.tables.source import SourceLike, TableSource

MAX_COLUMNS = 5_000
TOP_ROWS = 50
"""The header is looked for in these rows."""
_DAMAGED = "The file is damaged.", "Save or export it again."

Row = Sequence[str | None]


@dataclass(frozen=True)
class Table:
    path: Path
    frame: pl.LazyFrame
    """The rows under the header, less the empty ones. Text, except that Parquet keeps its types."""
    header: tuple[str, ...]
    """As it was written. In `frame`, empty and repeated names are made unique."""
    about_rows: int = 0
    """An estimate, for a progress bar."""
    numeric: tuple[int, ...] = ()
    """The places of the columns that a spreadsheet held as numbers."""
    text: Body | None = None
    """The rows as text, if it is a CSV or TSV file."""
    has_bom: bool = False

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        """Run a query on `frame`."""
        with self.explaining_errors():
            return query.collect(engine="streaming")

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Replace Polars' errors about a damaged file, because they quote patients' cells."""
        try:
            yield
        except (pl.exceptions.ComputeError, pl.exceptions.PanicException):
            if self.text:
                self.text.refuse_bad_line()
            refuse(self.path, *_DAMAGED)


def refuse(path: Path, cause: str, fix: str) -> NoReturn:
    raise ScoreformError(Problem(cause, fix, path)) from None


def is_text_or_number(kind: pl.DataType) -> bool:
    """Whether a Parquet column can be written as text. Dates can be, too."""
    return not kind.is_nested() and kind not in (pl.Binary, pl.Duration)


def simple_name(heading: str) -> str:
    """`Night sweats ` is `night_sweats`."""
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def unique_names(header: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    for place, name in enumerate(header, 1):
        # Polars would take the last two for patterns.
        if not name.strip() or name == "*" or name.startswith("^"):
            name = f"column_{place}"
        while name in names:
            name = f"{name}_{place}"
        names[name] = None
    return list(names)


def read_table(
    table: SourceLike, expected: Collection[str] = (), sheet: str | None = None
) -> Table:
    """`expected` names some likely columns, which helps to tell the header from a title."""
    source = TableSource.of(table)
    with explaining_os_errors("read", source.path), source.open() as file:
        top = file.read(BLOCK_BYTES)
    expected = {simple_name(name) for name in expected}
    if top.startswith(b"PAR1"):
        return _parquet(source)
    if top.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _spreadsheet(source, expected, sheet)
    return _delimited(source, top, expected)


def _table(path: Path, rows: pl.LazyFrame, header: Row, about_rows: int) -> Table:
    if len(header) > MAX_COLUMNS:
        refuse(path, f"It has over {MAX_COLUMNS:,} columns.", "Leave out those not needed.")
    if not header:
        refuse(path, "It holds no table.", "Check that it is the right file.")
    headings = tuple(heading or "" for heading in header)
    schema = rows.collect_schema()
    first, *others = (
        pl.nth(place).str.strip_chars() != "" if kind == pl.String else pl.nth(place).is_not_null()
        for place, kind in enumerate(schema.values())
    )
    is_filled = pl.when(first).then(True).otherwise(pl.any_horizontal(False, *others))
    named = rows.rename(dict(zip(schema, unique_names(headings), strict=True)))
    return Table(path, named.filter(is_filled), headings, about_rows)


def _matches(row: Row, expected: Collection[str]) -> int:
    return len({simple_name(cell) for cell in row if cell}.intersection(expected))


def _header_place(path: Path, rows: Sequence[Row], expected: Collection[str]) -> int:
    """The row with the most expected names, or else the first that is more than half full."""
    filled = [sum(bool(cell and cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        refuse(path, "It holds no table.", f"Put the header in the first {TOP_ROWS} rows.")
    # One expected name alone could be a cell's value, or a word of the title.
    fits = [
        (max(_matches(row, expected), 1), 2 * count > max(filled))
        for row, count in zip(rows, filled, strict=True)
    ]
    return fits.index(max(fits))


def _parquet(source: TableSource) -> Table:
    path = source.path
    rows = pl.scan_parquet(source.content or path.absolute(), glob=False, hive_partitioning=False)
    try:
        header, count = rows.collect_schema().names(), rows.select(pl.len()).collect().item()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        refuse(path, *_DAMAGED)
    return _table(path, rows, header, count)


def _spreadsheet(source: TableSource, expected: Collection[str], sheet: str | None) -> Table:
    from scoreform.tables.sheets import Workbook

    path, book = source.path, Workbook(source, sheet)
    tops = {name: cells.head(TOP_ROWS).rows() for name, cells in book.sheets.items()}
    fits = {name: max(_matches(row, expected) for row in top) for name, top in tops.items()}
    most = max(fits.values(), default=0)
    # One that nearly fits may be another month's patients, who must not be passed over.
    best = [name for name, fit in fits.items() if fit == most or (fit > 1 and 2 * fit >= most)]
    if not best:
        refuse(path, "It holds no table.", "Check that it is the right file.")
    if len(best) > 1 and fits[best[0]]:
        cause = f"Several sheets could hold the table: {', '.join(best)}."
        refuse(path, cause, "Name one with 'sheet:' in a mapping file, or save it by itself.")
    place = _header_place(path, tops[best[0]], expected)
    rows, numeric = book.rows_from(place + 1, best[0])
    table = _table(path, rows.lazy(), tops[best[0]][place], rows.height)
    return replace(table, numeric=tuple(numeric))


def _delimited(source: TableSource, start: bytes, expected: Collection[str]) -> Table:
    path = source.path
    top = Top(source, start, TOP_ROWS, lambda row: _matches(row, expected))
    place = _header_place(path, top.rows, expected)
    body = top.body(place)
    table = _table(path, body.scan(), top.rows[place], top.about_rows)
    return replace(table, text=body, has_bom=bool(top.bom))
