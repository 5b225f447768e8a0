"""Replacing rows in someone's .xlsx file, and leaving all else in it as it was.

openpyxl cannot do this. It drops drawings and the stored values of formulas, which pyxform reads,
and it moves cells without their formats, comments and the formulas that name them.
"""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from xml.dom.minidom import Document, Element, Text
from zipfile import ZipFile

from defusedxml.minidom import parse
from openpyxl.formula.translate import Translator
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

from scoreform.formats.xlsx import archive

_LAST_ROW = 1_048_576
_TYPES = "[Content_Types].xml"
_WORKSHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_FORMULAS = ("f", "formula", "formula1", "formula2", "definedName")
_REFERENCE = re.compile(
    r'"[^"]*"'  # A text, which is passed over.
    r"|(?<![\w.\]])(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?"
    r"(?P<cells>\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?|\$?\d+:\$?\d+)(?![\w(!])"
)


@dataclass(frozen=True)
class Splice:
    """Rows and columns count from 1."""

    sheet: str
    """It is added if the workbook lacks it."""
    at: int
    """The new rows go before the row that now has this number."""
    rows: Sequence[Mapping[int, str]]
    removed: Sequence[int]
    """In rising order, and none before `at`."""
    headings: Mapping[int, str]
    """For new columns."""

    def moved(self, row: int) -> int:
        """Where a row will be. What pointed at a removed row points at a new one."""
        if row < self.at or row == _LAST_ROW:
            return row
        if row in self.removed:
            return min(row, self.at + len(self.rows) - 1)
        return min(row + len(self.rows) - bisect_left(self.removed, row), _LAST_ROW)

    def in_ranges(self, ranges: str) -> str:
        return re.sub(r"\d+", lambda row: str(self.moved(int(row[0]))), ranges)

    def in_formula(self, formula: str, on_sheet: str) -> str:
        def change(found: re.Match[str]) -> str:
            sheet = (found["sheet"] or on_sheet).strip("'")
            if not found["cells"] or sheet.lower() != self.sheet.lower():
                return found[0]
            return found[0].removesuffix(found["cells"]) + self.in_ranges(found["cells"])

        return _REFERENCE.sub(change, formula)


def spliced(xlsx: bytes, splices: Sequence[Splice]) -> bytes:
    book = _Workbook(xlsx)
    for splice in splices:
        book.apply(splice)
    return book.saved()


class _Workbook:
    def __init__(self, xlsx: bytes) -> None:
        with ZipFile(BytesIO(xlsx)) as zipped:
            self.parts = {name: zipped.read(name) for name in zipped.namelist()}
        self.opened: dict[str, Document] = {}
        self.main = next(part for kind, part, _ in self.links("") if kind == "officeDocument")
        parts = {link.getAttribute("Id"): part for _, part, link in self.links(self.main)}
        self.sheets = {
            sheet.getAttribute("name"): parts[sheet.getAttribute(_link_attribute(sheet))]
            for sheet in _all(self.xml(self.main), "sheet")
        }
        self._forget_calculation_order()

    def xml(self, part: str) -> Document:
        if part not in self.opened:
            self.opened[part] = parse(BytesIO(self.parts[part]))
        return self.opened[part]

    def saved(self) -> bytes:
        changed = {part: xml.toxml("UTF-8", standalone=True) for part, xml in self.opened.items()}
        return archive(self.parts | changed)

    def links(self, part: str) -> Iterator[tuple[str, str, Element]]:
        """The kind and the name of each part that this one uses, and the link itself."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        for link in _all(self.xml(listing), "Relationship") if listing in self.parts else ():
            target = posixpath.normpath(posixpath.join(folder, link.getAttribute("Target")))
            yield link.getAttribute("Type").rpartition("/")[2], target.lstrip("/"), link

    def _forget_calculation_order(self) -> None:
        """It lists cells by place. Excel makes it anew, but would call a stale one damaged."""
        for kind, part, link in self.links(self.main):
            if kind == "calcChain":
                self.parts.pop(part, None)
                _remove(link)
                for entry in _all(self.xml(_TYPES), "Override"):
                    if entry.getAttribute("PartName") == f"/{part}":
                        _remove(entry)

    def _add_sheet(self, title: str) -> None:
        last = _all(self.xml(self.main), "sheet")[-1]
        link = next(link for kind, _, link in self.links(self.main) if kind == "worksheet")
        numbers = (int(e.getAttribute("sheetId")) for e in _all(self.xml(self.main), "sheet"))
        part = self.sheets[title] = f"xl/worksheets/scoreform-{title}.xml"
        self.parts[part] = (
            f'<worksheet xmlns="{last.namespaceURI}"><sheetData/></worksheet>'.encode()
        )
        id = f"scoreform-{title}"
        _beside(link, Id=id, Type=link.getAttribute("Type"), Target=f"/{part}")
        _beside(_all(self.xml(_TYPES), "Override")[0], PartName=f"/{part}", ContentType=_WORKSHEET)
        entry = _beside(last, name=title, sheetId=str(max(numbers) + 1))
        prefix = _link_attribute(last).partition(":")[0]
        if last.hasAttribute(f"xmlns:{prefix}"):
            entry.setAttribute(f"xmlns:{prefix}", last.getAttribute(f"xmlns:{prefix}"))
        entry.setAttribute(f"{prefix}:id", id)

    def apply(self, splice: Splice) -> None:
        if splice.sheet not in self.sheets:
            self._add_sheet(splice.sheet)
        own = self.sheets[splice.sheet]
        _number_cells(self.xml(own))
        naming = re.compile(rf"{re.escape(splice.sheet)}('|&apos;)?!".encode(), re.IGNORECASE)
        for title, part in {**self.sheets, "": self.main}.items():
            if part == own or naming.search(self.parts[part]):
                _move_formulas(self.xml(part), splice, title)
        _move_ranges(self.xml(own), splice)
        for kind, part, _ in self.links(own):
            if kind in ("comments", "threadedComment", "table"):
                _move_ranges(self.xml(part), splice)
            elif kind in ("drawing", "vmlDrawing") and part in self.parts:
                self.parts[part] = _move_anchors(self.parts[part], splice)
        _replace_rows(self.xml(own), splice)


def _all(parent: Document | Element, tag: str) -> list[Element]:
    return list(parent.getElementsByTagNameNS("*", tag))


def _link_attribute(sheet: Element) -> str:
    return next(name for name, _ in sheet.attributes.items() if name.endswith(":id"))


def _remove(element: Element) -> None:
    assert isinstance(element.parentNode, Element)
    element.parentNode.removeChild(element)


def _add(parent: Element, tag: str, **attributes: str) -> Element:
    assert parent.ownerDocument
    name = f"{parent.prefix}:{tag}" if parent.prefix else tag
    element = parent.ownerDocument.createElementNS(parent.namespaceURI, name)
    for attribute, value in attributes.items():
        element.setAttribute(attribute, value)
    return parent.appendChild(element)


def _beside(other: Element, **attributes: str) -> Element:
    assert isinstance(other.parentNode, Element)
    return _add(other.parentNode, other.localName or "", **attributes)


def _text(element: Element) -> str:
    return "".join(child.data for child in element.childNodes if isinstance(child, Text))


def _set_text(element: Element, text: str) -> None:
    assert element.ownerDocument
    element.childNodes.clear()
    element.appendChild(element.ownerDocument.createTextNode(text))


def _column(cell: Element) -> int:
    return coordinate_to_tuple(cell.getAttribute("r"))[1]


def _number_cells(sheet: Document) -> None:
    """A file may leave out the place of a row or a cell that follows the one before."""
    number = 0
    for row in _all(_all(sheet, "sheetData")[0], "row"):
        number, column = int(row.getAttribute("r") or number + 1), 0
        row.setAttribute("r", str(number))
        for cell in _all(row, "c"):
            column = _column(cell) if cell.hasAttribute("r") else column + 1
            cell.setAttribute("r", f"{get_column_letter(column)}{number}")


def _move_formulas(part: Document, splice: Splice, on_sheet: str) -> None:
    # A shared formula counts from its first cell, which no longer works across new rows.
    shared: dict[str, Translator] = {}
    for formula in (element for element in _all(part, "*") if element.localName in _FORMULAS):
        if formula.getAttribute("t") == "shared" and isinstance(formula.parentNode, Element):
            place, group = formula.parentNode.getAttribute("r"), formula.getAttribute("si")
            if text := _text(formula):
                shared[group] = Translator(f"={text}", place)
            _set_text(formula, shared[group].translate_formula(place)[1:])
            for attribute in filter(formula.hasAttribute, ("t", "si", "ref")):
                formula.removeAttribute(attribute)
        if not _all(formula, "*"):  # Newer rules wrap a formula in another element.
            _set_text(formula, splice.in_formula(_text(formula), on_sheet))


def _move_ranges(part: Document, splice: Splice) -> None:
    """Merged cells, lists of allowed values, colours by rule, links, filters and comments."""
    for element in _all(part, "*"):
        if element.localName == "sqref":
            _set_text(element, splice.in_ranges(_text(element)))
        for attribute in filter(element.hasAttribute, ("ref", "sqref", "activeCell")):
            element.setAttribute(attribute, splice.in_ranges(element.getAttribute(attribute)))


def _move_anchors(drawing: bytes, splice: Splice) -> bytes:
    """Drawings count rows from 0. Older ones are not well-formed XML."""

    def moved(found: re.Match[bytes]) -> bytes:
        return b"%s%d" % (found[1], splice.moved(int(found[2]) + 1) - 1)

    return re.sub(rb"(<(?:\w+:)?[Rr]ow>\s*)(\d+)", moved, drawing)


def _replace_rows(sheet: Document, splice: Splice) -> None:
    data = _all(sheet, "sheetData")[0]
    rows: dict[int, Element] = {}
    for row in _all(data, "row"):
        if (number := int(row.getAttribute("r"))) not in splice.removed:
            rows[splice.moved(number)] = row
    for number, cells in enumerate(splice.rows, splice.at):
        rows[number] = _add(data, "row")
        _write(rows[number], cells)
    header = rows[1] = rows.get(1) or _add(data, "row")
    styles = [cell.getAttribute("s") for cell in _all(header, "c") if cell.hasChildNodes()]
    _write(header, splice.headings, *styles[-1:])

    widest = 1
    data.childNodes[:] = [rows[number] for number in sorted(rows)]
    for number, row in rows.items():
        row.setAttribute("r", str(number))
        if row.hasAttribute("spans"):
            row.removeAttribute("spans")
        for cell in _all(row, "c"):
            widest = max(widest, _column(cell))
            cell.setAttribute("r", f"{get_column_letter(_column(cell))}{number}")
    for dimension in _all(sheet, "dimension"):
        dimension.setAttribute("ref", f"A1:{get_column_letter(widest)}{max(rows)}")


def _write(row: Element, texts: Mapping[int, str], style: str = "") -> None:
    """As text, so that none is taken for a formula or a number."""
    cells = {_column(cell): cell for cell in _all(row, "c")}
    for column, text in texts.items():
        cell = cells[column] = _add(row, "c", r=f"{get_column_letter(column)}1", t="inlineStr")
        if style:
            cell.setAttribute("s", style)
        _set_text(_add(_add(cell, "is"), "t", **{"xml:space": "preserve"}), text)
    row.childNodes[:] = [cells[column] for column in sorted(cells)]
