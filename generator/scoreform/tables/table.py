"""A table as a Polars frame, with every cell as it was written, and the names of its columns."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NoReturn

import polars as pl

from scoreform.formats.cells import Formatted
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables.delimited import Body

DAMAGED = "The file is damaged.", "Save or export it again."
EMBEDDED = "embedded__"
"""Before a score's name, it is the field that a host form fills where it shows that score."""
BETWEEN_GROUPS = re.compile(r"[-/.](?=\w)")
"""Central puts `-` between a field and its groups, and Kobo `/` or `.`."""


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
    stored: Callable[[], Iterable[Sequence[Formatted | None]]] | None = None
    """For each row of a spreadsheet, the numbers, dates and times that its text stands for."""
    text: Body | None = None
    """The rows as text, if it is a CSV or TSV file."""
    has_bom: bool = False
    parents_from: tuple[int, ...] = ()
    """If the rows are a repeat's entries, the place at which each parent's columns start."""
    notes: tuple[str, ...] = ()
    """What else the file holds that may be rows, and was not read."""
    labels: Mapping[str, Mapping[float, str]] = field(default_factory=dict)
    """For each column of a Stata or SPSS file, the labels that stand in place of its numbers."""
    unchecked: pl.LazyFrame | None = None
    """A quicker way to `frame`, which may overlook damage."""

    @property
    def glance(self) -> pl.LazyFrame:
        """`frame`, for a first look at a few columns."""
        return self.frame if self.unchecked is None else self.unchecked

    @cached_property
    def place_column(self) -> str:
        return unique_names([*self.frame.collect_schema(), "row__place"])[-1]

    @cached_property
    def numbered(self) -> pl.LazyFrame:
        """`frame`, and then each row's place in it."""
        place = self.place_column
        return self.frame.with_row_index(place).select(pl.exclude(place), place)

    def last_row(self) -> Sequence[str | None]:
        if self.text and not self.parents_from:
            return self.text.last_row()
        row = self.collect(self.frame.tail(1)).row(0)
        return [None if cell is None else str(cell) for cell in row]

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
            refuse(self.path, *DAMAGED)


def refuse(path: Path, cause: str, fix: str) -> NoReturn:
    raise ScoreformError(Problem(cause, fix, path)) from None


def not_read(sheet: str) -> str:
    return f"'{sheet}' was not read. If it holds people too, put all in one table."


def is_text_or_number(kind: pl.DataType) -> bool:
    """Whether a Parquet column can be written as text. Dates can be, too."""
    return not kind.is_nested() and kind not in (pl.Binary, pl.Duration)


def simple_name(heading: str) -> str:
    """`Night sweats ` is `night_sweats`."""
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def field_names(heading: str) -> set[str]:
    """What an export's heading may stand for. A field's own name can hold `-` and `.` too."""
    starts = [0, *(mark.end() for mark in BETWEEN_GROUPS.finditer(heading))]
    return {simple_name(heading[start:]) for start in starts}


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
