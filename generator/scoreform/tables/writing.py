"""Writing a table as CSV, TSV, xlsx or Parquet."""

import csv
import io
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO

import polars as pl

from scoreform.tables.table import Table, is_text_or_number, refuse, unique_names

SEPARATORS = {".csv": ",", ".tsv": "\t"}
SUFFIXES = (*SEPARATORS, ".xlsx", ".parquet")
MAX_XLSX_CELLS = 2_000_000

_UNFIT_FOR_XLSX = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_LONGEST_XLSX_TEXT = 32_767


def require_suffix(out: Path) -> None:
    if out.suffix.lower() not in SUFFIXES:
        refuse(out, "Cannot tell which format to write.", f"End the name in {', '.join(SUFFIXES)}.")


def write_table(
    rows: pl.LazyFrame,
    header: Sequence[str],
    source: Table,
    suffix: str,
    file: BinaryIO,
    sheet: str = "scored",
) -> None:
    """`rows` start with the columns of `source`. `header` may have empty and repeated names."""
    schema = rows.collect_schema()
    if suffix != ".parquet" and not all(map(is_text_or_number, schema.values())):
        refuse(source.path, "It has columns that only Parquet can hold.", "Write a .parquet file.")
    if suffix == ".xlsx":
        file.write(_spreadsheet(rows, header, source, sheet))
        return
    with source.explaining_errors():
        if suffix == ".parquet":
            rows.rename(dict(zip(schema, unique_names(header), strict=True))).sink_parquet(file)
            return
        line = io.StringIO()
        csv.writer(line, delimiter=SEPARATORS[suffix], lineterminator="\n").writerow(header)
        file.write(line.getvalue().encode("utf-8-sig" if source.has_bom else "utf-8"))
        file.flush()
        rows.sink_csv(file, include_header=False, separator=SEPARATORS[suffix])


def _spreadsheet(rows: pl.LazyFrame, header: Sequence[str], source: Table, sheet: str) -> bytes:
    from scoreform.formats.xlsx import workbook

    fix = "Write a .csv or .parquet file."
    cells = source.collect(rows.head(MAX_XLSX_CELLS // len(header) + 1))
    if cells.height * cells.width > MAX_XLSX_CELLS:
        refuse(source.path, f"It has over {MAX_XLSX_CELLS:,} cells, the limit for xlsx.", fix)
    for place, column in enumerate(cells):
        text = column.cast(pl.String)
        texts = pl.Series([header[place]]).append(text)
        if (
            texts.str.contains(_UNFIT_FOR_XLSX) | (texts.str.len_chars() > _LONGEST_XLSX_TEXT)
        ).any():
            cause = f"Column {place + 1} has a control character or a text too long for xlsx."
            refuse(source.path, cause, fix)
        if place in source.numeric:
            cells.replace_column(place, column.cast(pl.Float64))
        elif not (_fits_a_number_cell(column) or _fits_a_date_cell(column)):
            cells.replace_column(place, text)
    stored = source.stored() if source.stored else ()
    written = (
        [original or cell for cell, original in zip_longest(row, originals)]
        for row, originals in zip_longest(cells.iter_rows(), stored, fillvalue=())
    )
    return workbook({sheet: [header, *written]})


def _fits_a_date_cell(column: pl.Series) -> bool:
    """A spreadsheet has no time zones, and its calendar starts in 1900."""
    is_plain = column.dtype == pl.Date or column.dtype == pl.Datetime(
        time_zone=None, time_unit="us"
    )
    return is_plain and bool((column.dt.year() > 1900).all())


def _fits_a_number_cell(column: pl.Series) -> bool:
    """A spreadsheet keeps 15 digits, which an ID may exceed."""
    return column.dtype.is_numeric() and bool((column.cast(pl.Float64).abs() < 1e15).all())
