"""A form's file as an XForm, even if some of its rows are in a dialect that pyxform refuses."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from scoreform.engines.attachments import with_attachments
from scoreform.engines.xform import XForm
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import read_bytes, read_text

MAX_FORM_BYTES = 20_000_000
"""Also of a spreadsheet once it is unpacked."""

_Row = dict[str, Any]


@dataclass(frozen=True)
class FormFile:
    form: XForm
    rows: Mapping[str, int] = field(default_factory=dict)
    """By its path without the root, each row's number in the sheet `survey`. Empty for .xml."""
    choice_rows: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """The same in the sheet `choices`, by list and name."""
    foreign_types: Mapping[str, str] = field(default_factory=dict)
    """By path, the types that ODK does not have. `form` has a hidden field in their place."""

    def row(self, name: str) -> int | None:
        node = self.form.nodes.get(name)
        return self.rows.get(without_root(node.path)) if node else None


def without_root(path: str) -> str:
    return path.split("/", 2)[-1]


def read_form(path: Path) -> FormFile:
    """With the lists that are attached to it."""
    if path.suffix.lower() == ".xml":
        read = FormFile(XForm.parse(read_text(path, MAX_FORM_BYTES), str(path)))
    else:
        read = _read_workbook(path)
    return replace(read, form=with_attachments(read.form, path))


def _read_workbook(path: Path) -> FormFile:
    from pyxform.errors import PyXFormError
    from pyxform.xls2json_backends import get_xlsform

    try:
        sheets = asdict(get_xlsform(BytesIO(_checked_bytes(path)), ".xlsx"))
        survey = dict(_by_path(sheets["survey"] or ()))
        rows = {own: number for own, (number, _) in survey.items()}
        choices = {
            (_cell(row, "list_name"), _cell(row, "name") or _cell(row, "value")): number
            for number, row in enumerate(sheets["choices"] or (), 2)
        }
        xml, foreign = _converted(sheets, {own: row for own, (_, row) in survey.items()})
    except PyXFormError as error:
        cause = f"pyxform cannot convert it: {error}"
        raise ScoreformError(Problem(cause, "Correct what it names.", path)) from error
    return FormFile(XForm.parse(xml, str(path)), rows, choices, foreign)


def _checked_bytes(path: Path) -> bytes:
    xlsx = read_bytes(path, MAX_FORM_BYTES)
    try:
        unpacked = sum(part.file_size for part in ZipFile(BytesIO(xlsx)).infolist())
    except BadZipFile:
        cause = "This is neither an .xlsx workbook nor an .xml form."
        raise ScoreformError(Problem(cause, "Save the form as .xlsx.", path)) from None
    if unpacked > MAX_FORM_BYTES:
        cause = f"Unpacked, it is larger than the limit of {MAX_FORM_BYTES:,} bytes."
        raise ScoreformError(Problem(cause, "Delete unused rows, columns and sheets.", path))
    return xlsx


def _converted(sheets: dict[str, Any], survey: Mapping[str, _Row]) -> tuple[str, dict[str, str]]:
    """pyxform names one unknown type at a time, so it is run until it knows all that are left."""
    from pyxform.errors import PyXFormError
    from pyxform.xls2xform import convert

    foreign: dict[str, str] = {}
    while True:
        try:
            return convert(deepcopy(sheets), validate=False, pretty_print=False).xform, foreign
        except PyXFormError as error:
            unknown = re.search("Unknown question type '(.*)'", str(error))
            found = [own for own, row in survey.items() if unknown and _type(row) == unknown[1]]
            if not found:
                raise
        for own in found:
            row = survey[own]
            foreign[own] = _type(row)
            row.update({title: "hidden" for title in row if _title(title) == "type"})


def _by_path(survey: list[_Row]) -> Iterator[tuple[str, tuple[int, _Row]]]:
    groups: list[str] = []
    for number, row in enumerate(survey, 2):
        edge = re.match("(begin|end)[ _](group|repeat)", _type(row))
        if edge and edge[1] == "end":
            groups = groups[:-1]
        elif name := _cell(row, "name"):
            yield "/".join([*groups, name]), (number, row)
            groups += [name] if edge else []


def _type(row: _Row) -> str:
    return " ".join(_cell(row, "type").split())


def _cell(row: _Row, column: str) -> str:
    return next((str(cell).strip() for title, cell in row.items() if _title(title) == column), "")


def _title(title: str) -> str:
    return title.strip().lower().replace(" ", "_")
