"""The sheets of an xlsx, xls or ods file as text, within limits on what the file unpacks to.

fastexcel reads the cells. It reports no merged cells, formats, error values or uncalculated
formulas, and has no limit on size, so patterns find those in the XML of an xlsx file. openpyxl is
several times slower, and is used only to copy cells into another spreadsheet.
"""

import html
import logging
import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, cast
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import ZipFile

import fastexcel
import polars as pl

from scoreform.formats.cells import Formatted
from scoreform.system.errors import Problem, ScoreformError, did_you_mean
from scoreform.system.files import ZIP_DAMAGE
from scoreform.tables.source import TableSource

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_CELLS = 30_000_000
"""From A1 to a sheet's last row and column. The reader sets memory aside for the empty ones too."""

_WORKBOOK = "xl/workbook.xml"
_ROW = re.compile(rb'row r="(\d{1,9})"')
_FILLED_PAST_Z = re.compile(rb' r="([A-Z]{2,3})\d+"[^<>/]*>')
_CELL = rb'<c r="([A-Z]{1,3})(\d{1,9})"'
_ERROR = re.compile(_CELL + rb'[^<>]* t="e"[^<>]*>(?:<f[^<>]*>(?:[^<]*</f>)?)?<v>([^<]*)<')
_NEVER_CALCULATED = re.compile(_CELL + rb'(?: s="\d+")?><f>([^<]*)</f>(?:<v></v>|<v ?/>)?</c>')
_STYLED_WHOLE = _CELL + rb' s="(%b)"(?: t="n")?>(?:<f[^<>]*>(?:[^<]*</f>)?)?<v>(\d{1,15})<'
_PADDING = re.compile(r'(?:"([^"]*)"|((?:\\.)*))(00+)(?:;@)?')
"""A format such as 00000, perhaps after some text."""
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,9}):([A-Z]{1,3})(\d{1,9})"')
_DATE_OR_TIME = r"^(?:1899-12-31 (\d\d:\d\d:\d\d)|(\d{4}-\d\d-\d\d) 00:00:00)$"
_DAMAGE = (*ZIP_DAMAGE, KeyError, ParseError)

# It would warn of every empty column.
logging.getLogger("fastexcel").setLevel(logging.ERROR)


class _Block(NamedTuple):
    """Merged cells, by their places in the sheet's frame."""

    rows: range
    columns: list[int]


class Workbook:
    def __init__(self, source: TableSource, only: str | None) -> None:
        self.path, self._content = source.path, source.read()
        self.sheets: dict[str, pl.DataFrame] = {}
        """The visible sheets that hold something, or the one named."""
        self.hidden: list[str] = []
        """The others that hold something."""
        self._columns: dict[str, list[int]] = {}
        with self._explaining_errors():
            packed = ZipFile(BytesIO(self._content)) if self._content.startswith(b"PK") else None
            if packed:
                _check_size(self.path, packed)
            self._xlsx = packed if packed and _WORKBOOK in packed.namelist() else None
            self._book = fastexcel.read_excel(self._content)
            if only and only not in self._book.sheet_names:
                fix = did_you_mean(only, self._book.sheet_names)
                raise ScoreformError(Problem(f"It has no sheet '{only}'.", fix, self.path))
            for name in [only] if only else self._book.sheet_names:
                sheet = self._book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
                if sheet.width and (only or sheet.visible == "visible"):
                    self._add(sheet)
                elif sheet.width:
                    self.hidden.append(name)

    def _add(self, sheet: fastexcel.ExcelSheet) -> None:
        name, packed = sheet.name, self._xlsx
        self.sheets[name] = _as_shown(sheet, packed) if packed else sheet.to_polars()
        self._columns[name] = [column.absolute_index for column in sheet.selected_columns]

    def stored_from(self, first: int, sheet: str) -> Iterator[Sequence[Formatted | None]]:
        """What `rows_from` gave as text, where it is not text. Only xlsx tells its formats."""
        if not self._xlsx:
            typed = self._typed(first, sheet)
            rows = () if typed is None else typed.iter_rows()
            yield from ([_date_cell(cell) for cell in row] for row in rows)
            return
        from openpyxl import load_workbook

        columns = self._columns[sheet]
        # It warns of each feature that it would lose if it saved the file.
        with self._explaining_errors(), warnings.catch_warnings(action="ignore"):
            book = load_workbook(BytesIO(self._content), read_only=True, data_only=True)
            last_row = self.sheets[sheet].height
            for row in book[sheet].iter_rows(first + 1, last_row, 1, columns[-1] + 1):
                yield [
                    None
                    if cell.value is None or isinstance(cell.value, str)
                    else Formatted(cast(float, cell.value), cell.number_format)
                    for cell in map(row.__getitem__, columns)
                ]

    def _typed(self, first: int, sheet: str) -> pl.DataFrame | None:
        """None if a column mixes durations and numbers, which the reader refuses."""
        with self._explaining_errors(), suppress(fastexcel.UnsupportedColumnTypeCombinationError):
            return self._book.load_sheet(
                sheet, header_row=None, skip_rows=first, schema_sample_rows=None
            ).to_polars()
        return None

    def rows_from(self, first: int, sheet: str) -> tuple[pl.DataFrame, list[int]]:
        """These rows, and the places of the columns that hold numbers alone."""
        rows = self.sheets[sheet][first:]
        if rows.is_empty():
            return rows, []
        typed = self._typed(first, sheet)
        numeric, columns = [], []
        for place, (text, column) in enumerate(
            zip(rows, rows if typed is None else typed, strict=True)
        ):
            if column.dtype.is_numeric() and _holds_numbers(text):
                numeric.append(place)
                # As text, the reader cuts numbers to 9 places.
                is_exact = text.cast(pl.Float64).eq_missing(column) | column.is_null()
                columns.append(text.zip_with(is_exact, column.cast(pl.String)))
            elif column.dtype == pl.Duration or typed is None:
                columns.append(_with_hours(text).str.replace(_DATE_OR_TIME, "${1}${2}"))
            else:
                # It also gives a date a time, and a time a date.
                columns.append(text.str.replace(_DATE_OR_TIME, "${1}${2}"))
        rows = _with_merged_cells(pl.DataFrame(columns), first, self._merged(sheet))
        # A block that spans columns may have brought text into one of numbers.
        return rows, [place for place in numeric if _holds_numbers(rows[:, place])]

    def _merged(self, sheet: str) -> list[_Block]:
        if not (packed := self._xlsx):
            return []
        with self._explaining_errors():
            parts = _blocks(packed, _part_of(sheet, packed))
            ranges = {found for xml in parts for found in _MERGED.findall(xml)}
        numbers, height = [place + 1 for place in self._columns[sheet]], self.sheets[sheet].height
        blocks, cells = [], 0
        for left, top, right, bottom in ranges:
            start = bisect_left(numbers, _column_number(left))
            columns = list(range(start, bisect_right(numbers, _column_number(right))))
            blocks.append(_Block(range(int(top) - 1, min(int(bottom), height)), columns))
            if (cells := cells + len(blocks[-1].rows) * len(columns)) > MAX_CELLS:
                problem = Problem("Its merged cells overlap.", "Unmerge them.", self.path)
                raise ScoreformError(problem)
        return blocks

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # The reader panics on some damaged xls files, with a class that cannot be imported.
            is_panic = type(error).__name__ == "PanicException"
            if not (is_panic or isinstance(error, (*_DAMAGE, fastexcel.FastExcelError))):
                raise
            fix = "Save it as .xlsx without a password, or as CSV. A zip file must hold CSV files."
            problem = Problem("This is not a readable spreadsheet.", fix, self.path)
            raise ScoreformError(problem) from None


def _date_cell(cell: object) -> Formatted | None:
    if not isinstance(cell, date) or cell.year <= 1900:
        return None
    return Formatted(cell, "yyyy-mm-dd hh:mm:ss" if isinstance(cell, datetime) else "yyyy-mm-dd")


def _with_hours(text: pl.Series) -> pl.Series:
    """As text, the reader gives a duration of 26:30 as half past two on the first day of 1900."""
    moment = pl.first().str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False)
    # A spreadsheet's 1900 has a 29th of February.
    days = moment.dt.ordinal_day().cast(pl.Int32) + (moment.dt.month() > 2)
    hours = pl.format("{}:{}", 24 * days + moment.dt.hour(), moment.dt.to_string("%M:%S"))
    shown = pl.when(moment.dt.year() == 1900).then(hours).otherwise(pl.first())
    return text.to_frame().select(shown.alias(text.name)).to_series()


def _holds_numbers(text: pl.Series) -> bool:
    return text.cast(pl.Float64, strict=False).null_count() == text.null_count()


def _check_size(path: Path, packed: ZipFile) -> None:
    fix = "Save the table as CSV, which can be of any size."
    if sum(part.file_size for part in packed.infolist()) > MAX_UNPACKED_BYTES:
        cause = f"It unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes."
        raise ScoreformError(Problem(cause, fix, path))
    for part in packed.namelist():
        rows, columns = 0, 26
        for xml in _blocks(packed, part):
            rows = max([rows, *map(int, _ROW.findall(xml))])
            columns = max([columns, *map(_column_number, set(_FILLED_PAST_Z.findall(xml)))])
        if rows * columns > MAX_CELLS:
            cause = f"A sheet spans more than the limit of {MAX_CELLS:,} cells."
            raise ScoreformError(Problem(cause, f"Delete stray cells. {fix}", path))


def _paddings(packed: ZipFile) -> dict[bytes, tuple[str, int]]:
    """The styles that show a number with leading zeros: any text before it, and its width."""
    if "xl/styles.xml" not in packed.namelist():
        return {}
    styles = fromstring(packed.read("xl/styles.xml"))
    formats = {
        each.get("numFmtId"): (found[1] or (found[2] or "").replace("\\", ""), len(found[3]))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
        if (found := _PADDING.fullmatch(each.get("formatCode", "")))
    }
    used = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % place: formats[id] for place, id in enumerate(used) if id in formats}


def _as_shown(sheet: fastexcel.ExcelSheet, packed: ZipFile) -> pl.DataFrame:
    """Put back an ID's zeros, and #DIV/0! and uncalculated formulas, which would pass as blank."""
    shown: dict[int, dict[int, str]] = {}

    def show(letters: bytes, row: bytes, text: str) -> None:
        shown.setdefault(_column_number(letters) - 1, {})[int(row) - 1] = text

    paddings = _paddings(packed)
    for xml in _blocks(packed, _part_of(sheet.name, packed)):
        for sign, pattern, prefix in (b't="e"', _ERROR, ""), (b"<f>", _NEVER_CALCULATED, "="):
            for letters, row, text in pattern.findall(xml) if sign in xml else ():
                show(letters, row, prefix + html.unescape(text.decode(errors="replace")))
        padded = re.findall(_STYLED_WHOLE % b"|".join(paddings), xml) if paddings else ()
        for letters, row, style, digits in padded:
            prefix, width = paddings[style]
            show(letters, row, prefix + digits.decode().zfill(width))
    cells = sheet.to_polars()
    for place, column_info in enumerate(sheet.selected_columns):
        found = shown.get(column_info.absolute_index, {})
        if rows := [row for row in found if 0 <= row < cells.height]:
            cells.replace_column(place, cells[:, place].scatter(rows, [found[r] for r in rows]))
    return cells


def _with_merged_cells(rows: pl.DataFrame, first: int, merged: list[_Block]) -> pl.DataFrame:
    """Copy a merged block's value to all its cells, which would otherwise count as unknown."""
    filled: dict[int, dict[int, str | None]] = {}
    for block in merged:
        if block.rows and block.columns and block.rows[0] >= first:
            places = [row - first for row in block.rows]
            value = rows[places[0], block.columns[0]]
            for column in block.columns:
                filled.setdefault(column, {}).update(dict.fromkeys(places, value))
    changed = (
        rows[:, column].clone().scatter(list(cells), pl.Series(cells.values(), dtype=pl.String))
        for column, cells in filled.items()
    )
    return rows.with_columns(changed)


def _part_of(sheet: str, packed: ZipFile) -> str:
    listed = fromstring(packed.read(_WORKBOOK)).iterfind(".//{*}sheet")
    attributes = {each.get("name"): each.attrib for each in listed}[sheet]
    links = fromstring(packed.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    target = targets[next((v for key, v in attributes.items() if key.endswith("}id")), None)]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _blocks(packed: ZipFile, part: str) -> Iterator[bytes]:
    """A part's XML in overlapping blocks, so that every cell is whole in one of them."""
    with packed.open(part) as xml:
        block = b""
        while more := xml.read(4_000_000):
            yield (block := block[-10_000:] + more)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
