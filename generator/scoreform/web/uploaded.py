"""A table that was uploaded, and what its columns hold. It stays in memory."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import polars as pl

from scoreform.definition.document import Document, parse_document
from scoreform.definition.loading import Definition
from scoreform.system.errors import ScoreformError
from scoreform.tables import cells
from scoreform.tables.columns import Register
from scoreform.tables.mapping import read_mapping
from scoreform.tables.reading import sheet_names
from scoreform.tables.source import TableSource

_ENCODING_OPTION = "the list “How its letters are stored”"


class Contents:
    """One sheet, before any mapping. Each column is read once."""

    def __init__(self, register: Register) -> None:
        self.register = register
        self.headings = [heading for heading in register.table.header if heading.strip()]
        self.by_place = {str(place): heading for place, heading in enumerate(self.headings)}
        self._values: dict[str, pl.DataFrame] = {}

    def values(self, heading: str) -> pl.DataFrame:
        """Each `text` in small letters, with its `rows`. Words such as `NA` are left out."""
        if heading not in self._values:
            register = self.register
            text = cells.tidy(register.text(heading)).fill_null("")
            rows = register.frame.filter(register.holds_answers)
            counts = register.collect(rows.group_by(text.alias("text")).len("rows"))
            is_kept = (pl.col("text") == "") | ~cells.is_blank(pl.col("text"))
            self._values[heading] = counts.filter(is_kept).sort("text")
        return self._values[heading]


class UploadedTable:
    def __init__(
        self, source: TableSource, score: Definition, expected: Collection[str], mapping: str = ""
    ) -> None:
        """`mapping` is the text of a mapping file, which gives the controls their first values."""
        self.source = replace(source, encoding_option=_ENCODING_OPTION)
        self._score, self._expected = score, expected
        document, self.mapping = read_mapping(
            parse_document(mapping, "The mapping file") if mapping else None
        )
        self.entries = {
            name: {"from": entry} if isinstance(entry, str) else entry
            for name, entry in document.data.get("columns", {}).items()
        }
        self._read: dict[tuple[str, str], Contents | ScoreformError] = {}

    def with_mapping(self, mapping: str) -> "UploadedTable":
        return UploadedTable(self.source, self._score, self._expected, mapping)

    @cached_property
    def sheets(self) -> list[str]:
        try:
            return sheet_names(self.source)
        except ScoreformError:  # `read` says what is wrong.
            return []

    @property
    def needs_encoding(self) -> bool:
        found = self.read("", "")
        problems = found.problems if isinstance(found, ScoreformError) else ()
        return any(_ENCODING_OPTION in problem.fix for problem in problems)

    def read(self, sheet: str, encoding: str) -> Contents | ScoreformError:
        if (sheet, encoding) not in self._read:
            mapping = Document({"format": "1"} | ({"sheet": sheet} if sheet else {}), "")
            expected = [*self._expected, *self.mapping.headings()]
            try:
                register = Register(self.source, mapping, expected, self._score, encoding=encoding)
                # Damage far down the file must show now, and not in the middle of the matching.
                register.collect(register.frame.select(pl.all().null_count()))
                self._read[sheet, encoding] = Contents(register)
            except ScoreformError as error:
                self._read[sheet, encoding] = error
        return self._read[sheet, encoding]
