"""Text with one row to a line, and commas, semicolons, tabs or bars between the cells."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NoReturn

import polars as pl
from polars.io.plugins import register_io_source

from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables.source import TableSource

BLOCK_BYTES = 2_000_000
"""How much is read at a time. No row may be longer."""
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
            text = start.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            _refuse_encoding(path, start.count(b"\n", 0, error.start) + 1)
        if "\0" in text:
            _refuse_encoding(path, 1)
        self.bom = start[: len(start) - len(text.encode())]
        self._lines = list(islice(io.StringIO(text, ""), 20 * most_rows))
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

    def scan(self) -> pl.LazyFrame:
        """Read the rows in blocks, because Polars' own scan maps the whole file into memory."""
        schema = dict.fromkeys(map(str, range(self.width)), pl.String)
        header = self.separator.join(schema).encode() + self.end_of_line

        def frames(
            columns: list[str] | None, keep: pl.Expr | None, most: int | None, _: int | None
        ) -> Iterator[pl.DataFrame]:
            for block in _blocks(self.source, self.start, self.end_of_line):
                if most == 0:
                    return
                rows = pl.read_csv(
                    header + block,
                    schema=schema,
                    separator=self.separator,
                    eol_char=self.end_of_line.decode(),
                )[:most]
                most = most and most - rows.height
                rows = rows if keep is None else rows.filter(keep)
                yield rows if columns is None else rows[columns]

        return register_io_source(frames, schema=schema, is_pure=True)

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
                    _refuse_encoding(path, line)
                if len(row) > self.width and line > self.header_line:
                    cause = f"This row has {len(row)} cells, and the header has {self.width}."
                    fix = f"Put double quotes around any cell that holds {self.separator!r}."
                    raise ScoreformError(Problem(cause, fix, path, line)) from None
                if cells.count('"') % 2:
                    stray_quote = stray_quote or line
        _refuse_quote(path, stray_quote)


def _blocks(source: TableSource, start: int, end_of_line: bytes) -> Iterator[memoryview]:
    """The file in blocks of whole rows. A line break inside quotes ends no row."""
    with source.open() as file:
        file.seek(start)
        rest = b""
        while len(block := rest + file.read(BLOCK_BYTES - len(rest))) == BLOCK_BYTES:
            end, quotes = len(block), block.count(b'"') if b'"' in block else 0
            while end == len(block) or quotes % 2:
                if (earlier := block.rfind(end_of_line, 0, end - 1) + 1) == 0:
                    raise pl.exceptions.ComputeError("A row is too long.")
                quotes -= block.count(b'"', earlier, end)
                end = earlier
            yield memoryview(block)[:end]
            rest = block[end:]
        yield memoryview(block)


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


def _refuse_encoding(path: Path, line: int) -> NoReturn:
    fix = "Save the file as 'CSV UTF-8' or as .xlsx."
    raise ScoreformError(Problem("This is not UTF-8 text.", fix, path, line)) from None
