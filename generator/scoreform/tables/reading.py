"""Reading a CSV, TSV, xlsx or Parquet file, or the zip file that ODK Central exports."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import polars as pl

from scoreform.system.files import explaining_os_errors
from scoreform.tables.delimited import BLOCK_BYTES, Top
from scoreform.tables.repeats import LINKS, entries_with_parents
from scoreform.tables.source import ZIP_DAMAGE, SourceLike, TableSource
from scoreform.tables.table import DAMAGED, Table, refuse, simple_name, unique_names

MAX_COLUMNS = 5_000
TOP_ROWS = 50
"""The header is looked for in these rows."""

Row = Sequence[str | None]


def read_table(
    table: SourceLike, expected: Collection[str] = (), sheet: str | None = None
) -> Table:
    """`expected` names some likely columns, which helps to tell the header from a title."""
    source = TableSource.of(table)
    top, expected = _start(source), {simple_name(name) for name in expected}
    if top.startswith(b"PAR1"):
        return _parquet(source)
    if top.startswith(b"PK") and (members := _csv_files_in(source)):
        parts = {member.filename: replace(source, member=member) for member in members}
        tables = {name: _delimited(part, _start(part), expected) for name, part in parts.items()}
        return entries_with_parents(tables, expected, sheet)
    if top.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _spreadsheet(source, expected, sheet)
    return _delimited(source, top, expected)


def _start(source: TableSource) -> bytes:
    with explaining_os_errors("read", source.path), source.open() as file:
        return file.read(BLOCK_BYTES)


def _csv_files_in(source: TableSource) -> list[ZipInfo]:
    """Less the attachments, and the copies that macOS adds when a folder is packed again."""
    try:
        with source.open() as file, ZipFile(file) as packed:
            members = packed.infolist()
    except (*ZIP_DAMAGE, ValueError, OSError):
        return []
    if any(member.filename == "[Content_Types].xml" for member in members):
        return []
    return [
        member
        for member in members
        if member.filename.lower().endswith(".csv")
        if {"media", "__MACOSX"}.isdisjoint(member.filename.split("/"))
        if not member.filename.endswith(" - audit.csv")
    ]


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
        refuse(path, *DAMAGED)
    return _table(path, rows, header, count)


def _spreadsheet(source: TableSource, expected: Collection[str], sheet: str | None) -> Table:
    from scoreform.tables.sheets import Workbook

    path, book = source.path, Workbook(source, sheet)
    tops = {name: cells.head(TOP_ROWS).rows() for name, cells in book.sheets.items()}

    def table_in(name: str) -> Table:
        place = _header_place(path, tops[name], expected)
        rows, numeric = book.rows_from(place + 1, name)
        table = _table(path, rows.lazy(), tops[name][place], rows.height)
        return replace(table, numeric=tuple(numeric))

    if any(link in top[0] for top in tops.values() for link in LINKS):
        if sheet:
            book = Workbook(source, None)
            tops = {name: cells.head(TOP_ROWS).rows() for name, cells in book.sheets.items()}
        return entries_with_parents({name: table_in(name) for name in tops}, expected, sheet)
    fits = {name: max(_matches(row, expected) for row in top) for name, top in tops.items()}
    most = max(fits.values(), default=0)
    # One that nearly fits may be another month's patients, who must not be passed over.
    best = [name for name, fit in fits.items() if fit == most or (fit > 1 and 2 * fit >= most)]
    if not best:
        refuse(path, "It holds no table.", "Check that it is the right file.")
    if len(best) > 1 and fits[best[0]]:
        cause = f"Several sheets could hold the table: {', '.join(best)}."
        refuse(path, cause, "Name one with 'sheet:' in a mapping file, or save it by itself.")
    return table_in(best[0])


def _delimited(source: TableSource, start: bytes, expected: Collection[str]) -> Table:
    path = source.path
    top = Top(source, start, TOP_ROWS, lambda row: _matches(row, expected))
    place = _header_place(path, top.rows, expected)
    body = top.body(place)
    table = _table(path, body.scan(), top.rows[place], top.about_rows)
    return replace(table, text=body, has_bom=bool(top.bom))
