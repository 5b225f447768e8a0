"""The phone's screens as plain text, read from the spreadsheet that is published."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from itertools import zip_longest

from openpyxl import Workbook, load_workbook

from scoreform.i18n.localised import LocalisedScore

# A colour's sign goes with its span: the fonts for paper lack some of them.
_MARKUP = re.compile(r"\\([*_#])|<span[^>]*>.</span>\s?|[*#\u200b]")


@dataclass(frozen=True)
class PrintedLine:
    label: str
    hint: str
    choices: tuple[str, ...]
    is_conditional: bool


@dataclass(frozen=True)
class PrintedScreen:
    title: str
    lines: list[PrintedLine] = field(default_factory=list)


def screens_of(xlsx: bytes, localised: LocalisedScore) -> list[PrintedScreen]:
    book = load_workbook(BytesIO(xlsx), read_only=True)
    language = localised.form_language
    label, hint = f"label::{language}", f"hint::{language}"
    choices: dict[str, list[str]] = {}
    for row in _rows(book, "choices"):
        choices.setdefault(f"select_one {row['list_name']}", []).append(_plain(row[label]))
    screens: list[PrintedScreen] = []
    depth = 0
    for row in _rows(book, "survey"):
        kind, text = row["type"], _plain(row[label])
        opens = kind == "begin_group"
        if depth == 0 and (opens or text):
            screens.append(PrintedScreen(text if opens else ""))
        if text and (depth or not opens):
            offered = tuple(choices.get(kind, ()))
            line = PrintedLine(text, _plain(row.get(hint, "")), offered, bool(row.get("relevant")))
            screens[-1].lines.append(line)
        depth += opens - (kind == "end_group")
    return screens


def _rows(book: Workbook, sheet: str) -> Iterator[dict[str, str]]:
    header, *rows = book[sheet].iter_rows(values_only=True)
    for row in rows:
        yield {str(name): str(cell or "") for name, cell in zip_longest(header, row)}


def _plain(markdown: str) -> str:
    """A label without its markup. A value that the phone works out is shown as an ellipsis."""
    filled = re.sub(r"\$\{\w+\}", "…", markdown.replace("\n\n", "\n"))
    return _MARKUP.sub(lambda found: found[1] or "", filled).strip()
