"""Reading a table from any kind of file. Its first bytes say which kind it is."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import polars as pl

from scoreform.formats.cells import Formatted
from scoreform.system.files import ZIP_DAMAGE
from scoreform.tables.delimited import BLOCK_BYTES, Top
from scoreform.tables.repeats import LINKS, entries_with_parents
from scoreform.tables.source import SourceLike, TableSource
from scoreform.tables.statistical import is_statistical, read_statistical
from scoreform.tables.table import DAMAGED, Table, not_read, refuse, simple_name, unique_names

MAX_COLUMNS = 5_000
TOP_ROWS = 50
"""The header is looked for in these rows."""
_SIGNATURE_BYTES = 16
_SPREADSHEETS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

Row = Sequence[str | None]


def read_table(
    table: SourceLike, expected: Collection[str] = (), sheet: str | None = None
) -> Table:
    """`expected` names some likely columns, which helps to tell the header from a title."""
    source = TableSource.of(table)
    top, expected = source.read(_SIGNATURE_BYTES), {simple_name(name) for name in expected}
    if top.startswith(b"PAR1"):
        return _parquet(source)
    if is_statistical(top):
        rows, labels = read_statistical(source)
        return replace(_table(source.path, rows.lazy(), rows.columns, rows.height), labels=labels)
    if top.startswith(b"PK") and (members := _csv_files_in(source)):
        parts = {member.filename: replace(source, member=member) for member in members}
        tables = {name: _delimited(part, expected) for name, part in parts.items()}
        return entries_with_parents(tables, expected, sheet)
    if top.startswith(_SPREADSHEETS):
        return _spreadsheet(source, expected, sheet)
    return _delimited(source, expected)


def sheet_names(source: TableSource) -> list[str]:
    """What `sheet` can be: a spreadsheet's filled sheets, or the CSV files in a zip."""
    top = source.read(_SIGNATURE_BYTES)
    if top.startswith(b"PK") and (members := _csv_files_in(source)):
        return [member.filename for member in members]
    if not top.startswith(_SPREADSHEETS):
        return []
    from scoreform.tables.sheets import Workbook

    book = Workbook(source, None)
    return [*book.sheets, *book.hidden]


def _csv_files_in(source: TableSource) -> list[ZipInfo]:
    """Less the attachments, and the copies that macOS adds when a folder is packed again."""
    try:
        with source.open() as file, ZipFile(file) as packed:
            members = packed.infolist()
    except ZIP_DAMAGE:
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


def _named(path: Path, rows: pl.LazyFrame, header: Row) -> pl.LazyFrame:
    if len(header) > MAX_COLUMNS:
        refuse(path, f"It has over {MAX_COLUMNS:,} columns.", "Leave out those not needed.")
    if not header:
        refuse(path, "It holds no table.", "Check that it is the right file.")
    names = unique_names(_headings(header))
    return rows.rename(dict(zip(rows.collect_schema(), names, strict=True)))


def _headings(header: Row) -> tuple[str, ...]:
    return tuple(heading or "" for heading in header)


def _table(path: Path, rows: pl.LazyFrame, header: Row, about_rows: int) -> Table:
    named = _named(path, rows, header)
    return Table(path, named.filter(_is_filled(named)), _headings(header), about_rows)


def _is_filled(rows: pl.LazyFrame) -> pl.Expr:
    first, *others = (
        pl.nth(place).str.strip_chars() != "" if kind == pl.String else pl.nth(place).is_not_null()
        for place, kind in enumerate(rows.collect_schema().values())
    )
    return pl.when(first).then(True).otherwise(pl.any_horizontal(False, *others))


def _count_filled(row: Row) -> int:
    return sum(bool(cell and cell.strip()) for cell in row)


def _above(rows: Sequence[Row], place: int) -> tuple[str, ...]:
    """A title needs no mention, but a row as full as the header may be a person's."""
    full = sum(2 * _count_filled(row) > max(_count_filled(rows[place]), 2) for row in rows[:place])
    note = f"The header was found in row {place + 1}. Filled rows above it, not read: {full}."
    return (note,) if full else ()


def _matches(row: Row, expected: Collection[str]) -> int:
    return len({simple_name(cell) for cell in row if cell}.intersection(expected))


def _header_place(path: Path, rows: Sequence[Row], expected: Collection[str]) -> int:
    """The row with the most expected names, or else the first that is more than half full."""
    filled = list(map(_count_filled, rows))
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

        def stored() -> Iterator[Sequence[Formatted | None]]:
            filled = rows.select(_is_filled(rows.lazy())).to_series()
            return compress(book.stored_from(place + 1, name), filled)

        return replace(
            table, numeric=tuple(numeric), stored=stored, notes=_above(tops[name], place)
        )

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
    table = table_in(best[0])
    others = [name for name in (*book.sheets, *book.hidden) if name != best[0]]
    return replace(table, notes=(*table.notes, *map(not_read, others)))


def _delimited(source: TableSource, expected: Collection[str]) -> Table:
    source, path = source.in_utf8(), source.path
    top = Top(source, source.read(BLOCK_BYTES), TOP_ROWS, lambda row: _matches(row, expected))
    place = _header_place(path, top.rows, expected)
    body, header = top.body(place), top.rows[place]
    return Table(
        path,
        _named(path, body.scan(), header),
        _headings(header),
        top.about_rows,
        text=body,
        # Without the mark, a spreadsheet would open the output in the old encoding.
        has_bom=bool(top.bom or source.encoding),
        notes=_above(top.rows, place),
        unchecked=_named(path, body.scan(checking=False), header),
    )
