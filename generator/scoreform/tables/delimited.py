"""Text with one row to a line, and commas, semicolons, tabs or bars between the cells."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NoReturn

import polars as pl
from polars.io.plugins import register_io_source

from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables.source import TableSource

BLOCK_BYTES = 5_000_000
"""How much is read at a time. No row may be longer."""
_LAST_BYTES = 100_000
_SEPARATORS = ",;\t|"


class Top:
    """The start of a file, which shows how it is laid out."""

    def __init__(
        self, source: TableSource, start: bytes, most_rows: int, fit: Callable[[Sequence[str]], int]
    ) -> None:
        """`fit` rates a row as the header."""
        self.source, path = source, source.path
        self.end_of_line = b"\n" if b"\n" in start or b"\r" not in start else b"\r"
        if len(start) == BLOCK_BYTES:
            start = start[: start.rfind(self.end_of_line) + 1]
        self.about_rows = start.count(self.end_of_line) * source.size // (len(start) or 1)
        try:
            start.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            source.refuse_encoding(start.count(b"\n", 0, error.start) + 1)
        if b"\0" in start:
            source.refuse_encoding(1)
        self.bom = BOM_UTF8 if start.startswith(BOM_UTF8) else b""
        text = io.TextIOWrapper(io.BytesIO(start), "utf-8-sig", newline="")
        self._lines = list(islice(text, 20 * most_rows))
        readings = {s: dict(islice(_rows(path, self._lines, s), most_rows)) for s in _SEPARATORS}

        def merit(separator: str) -> tuple[int, int, int]:
            rows = readings[separator].values()
            widths = Counter(len(row) for row in rows if len(row) > 1)
            width, agreeing = next(iter(widths.most_common(1)), (0, 0))
            return max(map(fit, rows), default=0), agreeing, width

        self.separator = max(readings, key=merit)
        self.rows = list(readings[self.separator].values())
        self._last_lines = list(readings[self.separator])

    def body(self, header_place: int) -> "Body":
        line = self._last_lines[header_place]
        start = len(self.bom) + len("".join(self._lines[:line]).encode())
        width = len(self.rows[header_place])
        return Body(self.source, self.separator, self.end_of_line, line, start, width)


@dataclass(frozen=True)
class Body:
    """The rows under the header."""

    source: TableSource
    separator: str
    end_of_line: bytes
    header_line: int
    start: int
    width: int
    _checked: set[int] = field(default_factory=set, compare=False)
    """The blocks that were read whole and found sound. Only some columns need be read again."""

    def scan(self, *, checking: bool = True) -> pl.LazyFrame:
        """The filled rows. In blocks, because Polars' own scan maps the whole file into memory.

        Without `checking` it is quicker, but a row with too many cells may pass.
        """
        schema = dict.fromkeys(map(str, range(self.width)), pl.String)

        def frames(
            columns: list[str] | None, keep: pl.Expr | None, most: int | None, _: int | None
        ) -> Iterator[pl.DataFrame]:
            for number, block in enumerate(self._blocks()):
                if most == 0:
                    return
                is_new = checking and number not in self._checked
                rows = self._parsed(block, None if is_new else columns)
                if is_new:
                    self._check_quotes(block, rows.height)
                    self._checked.add(number)
                if not _are_filled(rows["0"]):
                    rows = rows if rows.width == self.width else self._parsed(block, None)
                    rows = rows.filter(pl.any_horizontal(pl.all().str.strip_chars() != ""))
                rows = rows[:most]
                most = most and most - rows.height
                rows = rows if keep is None else rows.filter(keep)
                yield rows if columns is None else rows[columns]

        return register_io_source(frames, schema=schema, is_pure=True)

    def last_row(self) -> list[str]:
        """The last line that is filled, without reading the others."""
        with self.source.open() as file:
            file.seek(max(self.start, self.source.size - _LAST_BYTES))
            lines = file.read().decode(errors="replace").splitlines()
        last = next((line for line in reversed(lines) if line.strip(f'{self.separator} "')), "")
        return next((row for _, row in _rows(self.source.path, [last], self.separator)), [])

    def _parsed(self, block: bytes, columns: list[str] | None) -> pl.DataFrame:
        return pl.read_csv(
            block,
            columns=None if columns is None else sorted({0, *map(int, columns)}),
            infer_schema=False,
            separator=self.separator,
            eol_char=self.end_of_line.decode(),
        )

    def _blocks(self) -> Iterator[bytes]:
        """Whole rows under a header of numbers. A line break inside quotes ends no row."""
        header = self.separator.join(map(str, range(self.width))).encode() + self.end_of_line
        with self.source.open() as file:
            file.seek(self.start)
            rest = b""
            while len(more := file.read(wanted := BLOCK_BYTES - len(rest))) == wanted:
                end = len(more)
                quotes = rest.count(b'"') + (more.count(b'"') if b'"' in more else 0)
                while end == len(more) or quotes % 2:
                    if (earlier := more.rfind(self.end_of_line, 0, max(end - 1, 0)) + 1) == 0:
                        raise pl.exceptions.ComputeError("A row is too long.")
                    quotes -= more.count(b'"', earlier, end)
                    end = earlier
                yield b"".join([header, rest, memoryview(more)[:end]])
                rest = more[end:]
            yield b"".join([header, rest, more])

    def _check_quotes(self, block: bytes, rows: int) -> None:
        """Two stray quotes make one cell of all the rows between them."""
        if b'"' not in block or block.count(self.end_of_line, 0, -1) == rows:
            return
        line = pl.col("line")
        is_open = line.str.count_matches('"', literal=True).cum_sum() % 2 == 1
        lines = pl.DataFrame({"line": block.decode().split(self.end_of_line.decode())}).select(
            row=(~is_open).shift(fill_value=True).cum_sum(),
            is_whole=line.str.count_matches(self.separator, literal=True) >= self._row_separators,
        )
        if lines.filter("is_whole")["row"].is_duplicated().any():
            raise pl.exceptions.ComputeError("A cell holds whole rows.")

    @property
    def _row_separators(self) -> int:
        """A line with so many could be a row by itself."""
        return self.width - 1

    def refuse_bad_line(self) -> NoReturn:
        """Find the line that Polars could not read, since it does not say."""
        path, stray_quote = self.source.path, None
        with (
            self.source.open() as binary,
            io.TextIOWrapper(binary, "utf-8-sig", "replace", newline="") as file,
        ):
            for line, row in _rows(path, file, self.separator, strict=True):
                cells = "".join(row)
                if "\ufffd" in cells:
                    self.source.refuse_encoding(line)
                lines = re.split(r"\r\n?|\n", self.separator.join(row))
                if sum(one.count(self.separator) >= self._row_separators for one in lines) > 1:
                    cause = f"A double quote here makes one row of {len(lines):,} lines."
                    fix = "Remove the quote. If it is one row, remove its line breaks."
                    raise ScoreformError(Problem(cause, fix, path, line - len(lines) + 1)) from None
                if len(row) > self.width and line > self.header_line:
                    cause = f"This row has {len(row)} cells, and the header has {self.width}."
                    fix = f"Put double quotes around any cell that holds {self.separator!r}."
                    raise ScoreformError(Problem(cause, fix, path, line)) from None
                if cells.count('"') % 2:
                    stray_quote = stray_quote or line
        _refuse_quote(path, stray_quote)


def _are_filled(cells: pl.Series) -> bool:
    """A quick proof. Only white space and a few control characters sort before "!"."""
    lowest = cells.min()
    return not cells.has_nulls() and isinstance(lowest, str) and lowest >= "!"


def _rows(
    path: Path, lines: Iterable[str], separator: str, *, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the number of its last line."""
    reader, line = csv.reader(lines, delimiter=separator, strict=strict), 0
    try:
        for row in reader:
            yield (line := reader.line_num), row
    except csv.Error:
        if strict:
            _refuse_quote(path, line + 1)


def _refuse_quote(path: Path, line: int | None) -> NoReturn:
    cause = f"A double quote is out of place, or a row is longer than {BLOCK_BYTES:,} bytes."
    fix = "Close or remove the quote, or save the file again from a spreadsheet."
    raise ScoreformError(Problem(cause, fix, path, line)) from None
