"""A form's file as an XForm, even if some of its rows are in a dialect that pyxform refuses."""

import re
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from scoreform.engines.attachments import with_attachments
from scoreform.engines.xform import EXPRESSIONS, XForm
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import read_bytes, read_text

MAX_FORM_BYTES = 20_000_000
"""Also of a spreadsheet once it is unpacked."""

_MOST_ATTEMPTS = 40
_LOGIC = {
    **{column: column for column in (*EXPRESSIONS, "choice_filter")},
    "calculation": "calculate",
    "relevance": "relevant",
}
"""The columns that hold expressions, and what an XForm calls them."""

SheetRow = dict[str, Any]
_Edit = Callable[[list[SheetRow]], None] | None
_Survey = Mapping[str, tuple[int, SheetRow]]
"""By path, each row with its number."""


@dataclass(frozen=True)
class FormFile:
    form: XForm
    rows: Mapping[str, int] = field(default_factory=dict)
    """By its path without the root, each row's number in the sheet `survey`. Empty for .xml."""
    choice_rows: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """The same in the sheet `choices`, by list and name."""
    refused: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By path and column, what pyxform refuses. `form` has a harmless stand-in for each."""

    def row(self, name: str) -> int | None:
        node = self.form.nodes.get(name)
        return self.rows.get(without_root(node.path)) if node else None


def without_root(path: str) -> str:
    return path.split("/", 2)[-1]


def read_form(path: Path, edit: _Edit = None) -> FormFile:
    """With the lists that are attached to it. `edit` may change the survey's rows in memory."""
    if path.suffix.lower() == ".xml":
        read = FormFile(XForm.parse(read_text(path, MAX_FORM_BYTES), str(path)))
    else:
        read = _read_workbook(path, edit)
    return replace(read, form=with_attachments(read.form, path))


def _read_workbook(path: Path, edit: _Edit) -> FormFile:
    from pyxform.errors import PyXFormError

    try:
        sheets = _sheets(path)
        if edit:
            edit(sheets["survey"] or [])
        survey = dict(_by_path(sheets["survey"] or []))
        rows = {own: number for own, (number, _) in survey.items()}
        choices = {_choice(row): number for number, row in enumerate(sheets["choices"] or (), 2)}
        xml, refused = _converted(sheets, survey)
    except PyXFormError as error:
        cause = f"pyxform cannot convert it: {error}"
        raise ScoreformError(Problem(cause, "Correct what it names.", path)) from error
    return FormFile(XForm.parse(xml, str(path)), rows, choices, refused)


def _sheets(path: Path) -> dict[str, Any]:
    from pyxform.errors import PyXFormError
    from pyxform.xls2json_backends import get_xlsform

    xlsx = read_bytes(path, MAX_FORM_BYTES)
    try:
        parts = (zipped := ZipFile(BytesIO(xlsx))).infolist()
        if sum(part.file_size for part in parts) <= MAX_FORM_BYTES:
            for part in parts:  # pyxform skips some parts that `embed` must copy.
                zipped.read(part)
            return asdict(get_xlsform(BytesIO(xlsx), ".xlsx"))
    except Exception as error:  # Neither zipfile nor openpyxl has one error for a damaged file.
        if isinstance(error, PyXFormError) and "not recognized" not in str(error):
            raise
        cause = "This is neither an .xlsx workbook nor an .xml form, or it is damaged."
        raise ScoreformError(Problem(cause, "Save the form again as .xlsx.", path)) from None
    cause = f"Unpacked, it is larger than the limit of {MAX_FORM_BYTES:,} bytes."
    raise ScoreformError(Problem(cause, "Delete unused rows, columns and sheets.", path))


def _converted(sheets: dict[str, Any], survey: _Survey) -> tuple[str, dict[str, dict[str, str]]]:
    """pyxform stops at the first row that it refuses, so it is run until it refuses none."""
    from pyxform.errors import PyXFormError
    from pyxform.xls2xform import convert

    refused: dict[str, dict[str, str]] = {}
    attempts = count(1)
    while True:
        try:
            return convert(deepcopy(sheets), validate=False, pretty_print=False).xform, refused
        except PyXFormError as error:
            has_twins = "allow_choice_duplicates" in str(error)
            found = list(
                _without_twins(sheets, survey) if has_twins else _set_aside(str(error), survey)
            )
            if not (found or has_twins) or next(attempts) > _MOST_ATTEMPTS:
                raise
        for own, column, why in found:
            refused.setdefault(own, {})[column] = why


def _set_aside(error: str, survey: _Survey) -> Iterator[tuple[str, str, str]]:
    """Take out what the error names. Gives each row's path, the column, and what was there."""
    unknown = re.search("Unknown question type '(.*)'", error)
    cell = re.match(r"\[row : (\d+)\] On the 'survey' sheet, the '(.+?)' value is invalid", error)
    for own, (number, row) in survey.items():
        if unknown and _type(row) == unknown[1]:
            row.update({title: "hidden" for title in row if _title(title) == "type"})
            yield own, "type", f"the type '{unknown[1]}'"
        elif cell and number == int(cell[1]) and "${" in str(row.get(cell[2], "")):
            column = _title(cell[2])
            row[cell[2]] = "true()" if column in _LOGIC else row[cell[2]].replace("${", "{")
            yield own, _LOGIC.get(column, column), f"a ${{...}} in '{cell[2]}' that pyxform refuses"


def _without_twins(sheets: dict[str, Any], survey: _Survey) -> Iterator[tuple[str, str, str]]:
    """The same for choices that have the name of an earlier one in their list."""
    seen, lists = set(), set()
    for row in filter(None, sheets["choices"]):
        if (choice := _choice(row)) in seen:
            lists.add(choice[0])
            row.clear()
        seen.add(choice)
    for own, (_, row) in survey.items():
        if lists.intersection(_type(row).split()[1:]):
            yield own, "choices", "two choices of one name"


def _choice(row: SheetRow) -> tuple[str, str]:
    return cell_of(row, "list_name"), cell_of(row, "name") or cell_of(row, "value")


def _by_path(survey: list[SheetRow]) -> Iterator[tuple[str, tuple[int, SheetRow]]]:
    groups: list[str] = []
    for number, row in enumerate(survey, 2):
        edge = re.match("(begin|end)[ _](group|repeat)", _type(row))
        if edge and edge[1] == "end":
            groups = groups[:-1]
        elif name := cell_of(row, "name"):
            yield "/".join([*groups, name]), (number, row)
            groups += [name] if edge else []


def _type(row: SheetRow) -> str:
    return " ".join(cell_of(row, "type").split())


def cell_of(row: SheetRow, column: str) -> str:
    return next((str(cell).strip() for title, cell in row.items() if _title(title) == column), "")


def _title(title: str) -> str:
    return title.strip().lower().replace(" ", "_")
