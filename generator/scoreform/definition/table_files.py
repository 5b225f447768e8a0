"""A table's rows, read from a CSV file as a spreadsheet saves it."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product, zip_longest
from pathlib import Path

from scoreform.definition.document import Document
from scoreform.definition.tree import Line, SharedRows, TidyRows, YamlNode
from scoreform.expressions.numbers import parse_number, plain
from scoreform.program.nodes import Key
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError
from scoreform.system.files.reading import read_text

MAX_ROWS = 20_000
MAX_CELLS = 140_000
"""So that the resolved definition, which holds them all, stays within the limits of a file."""

_MAX_BYTES = 2_000_000
_WITH_MARK = re.compile(r"(?<![\d,.])\d+([,.])\d+(?![\d,.])")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[,.]\d{3}")
_REMARKS = ("", "note", "notes", "comment", "source")
"""Columns that are for the reader of the file."""

number_in_cell = lru_cache(MAX_ROWS)(parse_number)
"""A table is compiled again for each language and each adaptation."""


def with_table_rows(root: YamlNode, document: Document) -> None:
    """Fills in each table's `rows` from its file, tidies them, and lists its `columns`."""
    for name, table in root.entries("tables").items():
        keys, by = table.children, table.children.get("by")
        if table.kind is not dict or by is None:
            continue
        wanted = [by.text] if by.kind is str else [key.text for key in by.children.values()]
        if "file" in keys and "rows" not in keys:
            keys["rows"] = _read(_path(keys["file"], document, ("tables", name, "file")), wanted)
        elif "file" in keys and _file_of(keys["rows"]) == _file_of(keys["file"]):
            cause = "A table takes 'file' or 'rows', not both."
            raise ScoreformError(document.problem(("tables", name), cause, "Remove one."))
        first = _tidied(table, document, ("tables", name, "rows"))
        columns = keys.setdefault("columns", YamlNode(dict, line=table.line)).children
        for column in (c for c in first if c not in wanted):
            own = columns.setdefault(column, YamlNode(dict, line=first[column])).children
            own.setdefault("label", YamlNode.of(f"{name} {column}".replace("_", " ").capitalize()))


def _tidied(table: YamlNode, document: Document, key: Key) -> dict[str, Line | None]:
    """Tidies the rows unless that is done. Returns each column, with the first row's line."""
    node = table.children.get("rows")
    if node is None or node.kind is not list:
        return {}
    if not (isinstance(node, SharedRows) and node.is_untouched):
        cells = [cell for row in node.children.values() for cell in row.children.values()]
        if len(node.children) > MAX_ROWS or len(cells) > MAX_CELLS:
            cause = f"This has over {MAX_ROWS:,} rows or {MAX_CELLS:,} cells."
            raise ScoreformError(document.problem(key[:2], cause, "Split it in two."))
        for cell in cells:
            cell.text = _tidy(cell.text)
        rows = TidyRows(node.value())
        rows.origins = node.origins(key)
        node = table.children["rows"] = SharedRows(rows, key, node.line)
    first = next((row for row in node.value() if isinstance(row, dict)), {})
    return dict.fromkeys(first, node.origins(key).get((*key, 0)))


def _file_of(node: YamlNode) -> Path | str | None:
    return node.line[0] if node.line else None


def _tidy(text: str) -> str:
    """So that 1.50 and 1.5, or Male and male, give one fingerprint."""
    text = " ".join(text.lower().split())
    with suppress(InvalidValueError):
        return plain(number_in_cell(text))
    return text


def path_within_folder(file: YamlNode, document: Document, key: Key) -> Path:
    """A definition can name only the files in its own folder."""
    written_in = _file_of(file) or document.file
    if not isinstance(written_in, Path):
        cause = "No other file can be opened from here."
        raise ScoreformError(
            document.problem(key, cause, "Use the resolved definition from its build folder.")
        )
    path = written_in.parent / file.text.strip().replace("\\", "/")
    if not path.resolve().is_relative_to(written_in.parent.resolve()):
        cause = f"'{file.text}' is outside this file's folder."
        raise ScoreformError(
            document.problem(key, cause, "Move it here, or into a folder within this one.")
        )
    return path


def _path(file: YamlNode, document: Document, key: Key) -> Path:
    path = path_within_folder(file, document, key)
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") or not path.is_file():
        cause = f"There is no CSV file '{path}'."
        raise ScoreformError(
            document.problem(key, cause, "Save the table as CSV in UTF-8, and check the name.")
        )
    return path


def _read(path: Path, by: Sequence[str]) -> YamlNode:
    lines = read_text(path, _MAX_BYTES).splitlines(keepends=True)
    start, separator, header = _header(path, lines, by)
    reader = csv.reader(lines[start:], delimiter=separator, strict=True)
    rows = YamlNode(list, line=(path, start))
    try:
        for cells in filter(lambda cells: "".join(cells).strip(), reader):
            line = (path, start + reader.line_num)
            named = list(zip_longest(header, cells, fillvalue=""))
            # An unquoted comma in a number pushes its last digits into the remarks.
            spare = (
                text.strip() for column, text in named if column in _REMARKS and column not in by
            )
            is_pushed = separator == "," and any(map(str.isdigit, spare))
            if is_pushed or any(text.strip() and not column for column, text in named):
                fix = "Head each column, and put notes in words. Decimal commas need semicolons."
                cause = "This row has more cells than headings, or a bare number as its note."
                raise ScoreformError(Problem(cause, fix, *line))
            own = {
                column: YamlNode(str, text, line=line)
                for column, text in named
                if column in by or column not in _REMARKS
            }
            rows.children[len(rows.children)] = YamlNode(dict, children=own, line=line)
    except csv.Error as error:
        problem = Problem(
            f"This is not valid CSV: {error}.",
            "Check its quotation marks.",
            path,
            start + reader.line_num,
        )
        raise ScoreformError(problem) from error
    _with_decimal_points(
        [cell for row in rows.children.values() for cell in row.children.values()], separator
    )
    return rows


def _header(path: Path, lines: list[str], by: Sequence[str]) -> tuple[int, str, list[str]]:
    """The first line that names every key, with its number and its separator."""
    for number, separator in product(range(1, min(len(lines), 30) + 1), ",;\t"):
        cells = next(csv.reader([lines[number - 1][:10_000]], delimiter=separator), [])
        header = ["_".join(cell.lower().split()) for cell in cells]
        if {*by} < {*header}:
            if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
                cause = f"Two columns are called '{repeated[0]}'."
                raise ScoreformError(Problem(cause, "Rename one.", path, number))
            return number, separator, header
    cause = f"No line has the headings {', '.join(by)} and a column of numbers."
    raise ScoreformError(Problem(cause, "Head each key's column with its name in 'by'.", path, 1))


def _with_decimal_points(cells: list[YamlNode], separator: str) -> None:
    """`1,250` and `1.250` are decimals only where the file shows that they are not thousands."""
    found = [(cell, match) for cell in cells for match in _WITH_MARK.finditer(cell.text)]
    decimal_marks = {match[1] for _, match in found if not _THOUSANDS.fullmatch(match[0])}
    for cell, match in found:
        is_usual = match[1] == "." and separator == "," and "," not in decimal_marks
        if _THOUSANDS.fullmatch(match[0]) and not (is_usual or decimal_marks == {match[1]}):
            cause = f"The mark in '{match[0]}' could be for decimals or for thousands."
            fix = "Write thousands with no mark. Give a decimal another number of places."
            raise ScoreformError(Problem(cause, fix, *(cell.line or (None, None))))
    for cell, _ in found:
        cell.text = _WITH_MARK.sub(lambda match: match[0].replace(",", "."), cell.text)
