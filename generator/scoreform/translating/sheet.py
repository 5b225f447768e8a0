"""The spreadsheet that a translator fills in."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn
from zipfile import ZipFile

from openpyxl import load_workbook

from scoreform.formats.xlsx import workbook
from scoreform.i18n.sign_offs import digest
from scoreform.i18n.texts import advice
from scoreform.i18n.translation import Rendering, Translation
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import explaining_os_errors

MAX_BYTES = 50_000_000
"""The limit for a spreadsheet once it is unzipped."""
MAX_ROWS = 100_000
_MAX_COLUMNS = 50

_HEADER = ("Place", "Text", "Translation", "Note", "Check")
_NEEDED = ("place", "text", "translation", "check")
_INSTRUCTIONS = (
    "Fill in or correct the column Translation. Leave the other columns as they are.",
    "Keep words in braces, such as {name}, untranslated. You may move them.",
    "Keep every number, in digits.",
    "Health workers act on these words. Take most care over actions, and over every 'not'.",
)


@dataclass(frozen=True)
class TranslationRow:
    number: int
    place: str
    source: str
    translation: str
    check: str
    """The digest of the row as it was exported."""

    @property
    def digest(self) -> str:
        return digest(self.source, self.translation)


@dataclass(frozen=True)
class TranslationSheet:
    path: Path
    score: str
    language: str
    rows: tuple[TranslationRow, ...]


def exported(translation: Translation) -> bytes:
    about = [
        ["About", "A translation for scoreform"],
        ["Format", "1"],
        ["Score", translation.definition.score.id],
        ["Language", translation.language],
        *(["How", instruction] for instruction in _INSTRUCTIONS),
    ]
    notes = advice()
    rows = (_cells(r, notes.get(r.text.place, "")) for r in translation.renderings)
    return workbook({"Texts": [_HEADER, *rows], "About": about})


def _cells(rendering: Rendering, note: str) -> list[str]:
    """A doubtful translation goes in the note, so it comes back only if someone confirms it."""
    text = rendering.text
    if not rendering.problem:
        return [text.place, text.source, rendering.translation, note, rendering.digest]
    note = f"Please translate. {note}".strip()
    if rendering.translation:
        note += f" {rendering.problem.cause} Earlier translation: {rendering.translation}"
    return [text.place, text.source, "", note, digest(text.source, "")]


def read_sheet(path: Path) -> TranslationSheet:
    def refuse(cause: str, fix: str = "Start from a file that --export wrote.") -> NoReturn:
        raise ScoreformError(Problem(cause, fix, path))

    with explaining_os_errors("read", path), path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About styles that openpyxl does not know.
        try:
            is_small = sum(part.file_size for part in ZipFile(file).infolist()) <= MAX_BYTES
            sheets = load_workbook(file, read_only=True, data_only=True) if is_small else ()
            tables = [list(islice(_rows(sheet), MAX_ROWS + 1)) for sheet in sheets]
        except Exception:  # openpyxl has no one error for a damaged file.
            refuse("This is not an Excel workbook.", "Save it as .xlsx, with both of its sheets.")
    if not is_small or any(len(table) > MAX_ROWS for table in tables):
        refuse(f"It is over the limit of {MAX_BYTES:,} bytes unpacked or {MAX_ROWS:,} rows.")
    texts = [rows for table in tables if (rows := tuple(_texts(table)))]
    filled = ([cell for cell in row if cell] for table in tables for row in table)
    about = {cells[0].lower(): cells[1] for cells in filled if len(cells) == 2}
    if len(texts) != 1:
        refuse("It needs exactly one sheet with the columns Place, Text, Translation and Check.")
    if not about.keys() >= {"format", "score", "language"}:
        refuse("The sheet About, which names the score and the language, is missing.")
    if about["format"] != "1":
        refuse("This file is in a later format.", "Use a newer scoreform.")
    return TranslationSheet(path, about["score"], about["language"], texts[0])


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    for row in sheet.iter_rows(max_col=_MAX_COLUMNS, values_only=True):
        yield ["" if cell is None else " ".join(str(cell).split()) for cell in row]


def _texts(table: list[list[str]]) -> Iterator[TranslationRow]:
    columns: list[int] = []
    for number, cells in enumerate(table, 1):
        if not columns and set(_NEEDED) <= set(titles := [cell.lower() for cell in cells]):
            columns = [titles.index(title) for title in _NEEDED]
        elif columns and any(values := [cells[column] for column in columns]):
            yield TranslationRow(number, *values)
