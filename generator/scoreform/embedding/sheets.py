"""A host's sheets, with their headings understood as pyxform understands them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO

from openpyxl import load_workbook
from pyxform import aliases
from pyxform.parsing.sheet_headers import process_header

from scoreform.embedding.workbook import Splice

Column = tuple[str, ...]
"""What a heading means, however it is spelt: `("label", "French")`, `("bind", "relevant")`."""

_PLAIN_COLUMNS = {"type", "name", "label", "hint", "default", "trigger", "choice_filter"}
_ALIASES = {"survey": aliases.survey_header, "choices": aliases.list_header}


@dataclass(frozen=True)
class HostSheet:
    kind: str
    """`survey`, `choices` or `settings`."""
    title: str
    headings: Sequence[str] = ()
    rows: Sequence[tuple[int, Sequence[str]]] = ()
    """Those below the headings that hold something, each with its number."""

    @cached_property
    def delimiter(self) -> str:
        """Older forms write `label:French`. One heading with `::` would undo all of those."""
        has_single = any(":" in h.replace("jr:", "") for h in self.headings)
        return ":" if has_single and not any("::" in h for h in self.headings) else "::"

    def meaning(self, heading: str) -> Column:
        known = _PLAIN_COLUMNS | {"list name", "default_language", "form_id"}
        tokens = process_header(heading, self.delimiter == "::", _ALIASES.get(self.kind, {}), known)
        return tuple(tokens[1])

    @cached_property
    def columns(self) -> Mapping[Column, int]:
        """Counted from 1."""
        return {self.meaning(h): place for place, h in enumerate(self.headings, 1) if h}

    def column(self, heading: str) -> dict[int, str]:
        """Its cells that hold something, by row."""
        place = self.columns.get(self.meaning(heading))
        cells = ((number, row[place - 1 : place]) for number, row in self.rows if place)
        return {number: cell[0] for number, cell in cells if any(cell)}

    def splice(self, at: int, rows: Iterable[Mapping[str, str]], removed: Iterable[int]) -> Splice:
        """The rows are by heading. A column that the sheet lacks is added after its last."""
        columns, added = dict(self.columns), dict[int, str]()
        width = max(map(len, [self.headings, *(row for _, row in self.rows)]))

        def place(heading: str) -> int:
            if (meaning := self.meaning(heading)) not in columns:
                columns[meaning] = width + len(added) + 1
                added[columns[meaning]] = heading.replace("::", self.delimiter)
            return columns[meaning]

        cells = [{place(heading): text for heading, text in row.items() if text} for row in rows]
        return Splice(self.title, at, cells, sorted(removed), added)


def read_sheets(xlsx: bytes) -> dict[str, HostSheet]:
    """By kind. One that the workbook lacks is empty."""
    book = load_workbook(BytesIO(xlsx), read_only=True, data_only=True)
    titles = {title.lower(): title for title in book.sheetnames}
    titles.setdefault("survey", book.sheetnames[0])
    sheets = {kind: HostSheet(kind, kind) for kind in ("survey", "choices", "settings")}
    for kind in sheets.keys() & titles.keys():
        sheet = book[titles[kind]]
        sheet.reset_dimensions()  # Some files claim a million rows of a thousand cells.
        lines = map(_texts, sheet.iter_rows(values_only=True))
        headings = next(lines, [])
        rows = [(number, row) for number, row in enumerate(lines, 2) if row]
        sheets[kind] = HostSheet(kind, titles[kind], headings, rows)
    return sheets


def _texts(cells: Iterable[object]) -> list[str]:
    texts = ["" if cell is None else str(cell).strip() for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return texts
