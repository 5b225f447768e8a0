"""Writing .xlsx files in which text stays text and the same content gives the same bytes."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from scoreform.formats.cells import Formatted

Table = Sequence[Sequence[str | float | None]]
"""Rows of cells. The first row is the header."""
_Cells = Sequence[Sequence[str | float | Formatted | None]]

_EPOCH = (1980, 1, 1, 0, 0, 0)
_WIDEST_COLUMN = 60


def workbook(sheets: Mapping[str, _Cells]) -> bytes:
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator = "scoreform"
    book.properties.created = book.properties.modified = datetime(*_EPOCH)
    for title, table in sheets.items():
        _fill(book.create_sheet(title), table)
    written = BytesIO()
    # Workbook.save() would stamp the current time.
    ExcelWriter(book, ZipFile(written, "w")).save()
    with ZipFile(written) as parts:
        return archive({name: parts.read(name) for name in parts.namelist()})


def archive(files: Mapping[str, bytes]) -> bytes:
    """A zip file without time stamps."""
    packed = BytesIO()
    with ZipFile(packed, "w") as zipped:
        for name, content in files.items():
            entry = ZipInfo(name, _EPOCH)
            entry.create_system = 0
            zipped.writestr(entry, content, ZIP_DEFLATED)
    return packed.getvalue()


def _fill(sheet: Worksheet, table: _Cells) -> None:
    wrapped = Alignment(wrap_text=True, vertical="top")
    widths: dict[int, int] = {}
    for row, values in enumerate(table, 1):
        for column, value in enumerate(values, 1):
            if value is None or value == "":
                continue
            if isinstance(value, Formatted):
                cell = sheet.cell(row, column, value.value)
                cell.number_format = value.number_format
            else:
                cell = sheet.cell(row, column, value)
            if isinstance(value, str):
                cell.data_type = "s"  # Or "=5 points" becomes a formula.
                cell.alignment = wrapped
            widths[column] = max(widths.get(column, 0), len(str(cell.value)))
    for heading in sheet[1]:
        heading.font = Font(bold=True)
        heading.fill = PatternFill("solid", fgColor="DDDDDD")
    for column, width in widths.items():
        sheet.column_dimensions[get_column_letter(column)].width = min(width + 2, _WIDEST_COLUMN)
    sheet.freeze_panes = "A2"
