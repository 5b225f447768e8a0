"""Fetching every submission of a form, with what was first sent for those that were edited."""

import csv
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import IO, Any, NoReturn
from xml.etree.ElementTree import ParseError
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from scoreform.central.config import read_account
from scoreform.central.connection import TIMEOUT, Project, connect
from scoreform.central.edits import KEY, Rows, first_columns, first_versions, submission_of
from scoreform.central.hosts import host_id
from scoreform.definition.library import ScoreLike, load
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import Output

_AGAIN = "Run the command again."


@dataclass(frozen=True)
class Download:
    form_id: str
    submissions: int
    file: Path
    edited: int = 0
    """How many were edited on Central. The columns `sent__...` have what the phone sent."""


@dataclass(frozen=True)
class _Table:
    content: bytes
    merges_moved: bool
    """Only in a score's own forms do two columns with one name hold one question."""

    def __iter__(self) -> Iterator[list[str]]:
        text = TextIOWrapper(BytesIO(self.content), "utf-8-sig", newline="")
        return csv.reader(text, strict=True)

    def records(self) -> Iterator[dict[str, str]]:
        rows = iter(self)
        header = next(rows, [])
        return (dict(zip(header, row, strict=True)) for row in rows)


def download(
    score: ScoreLike,
    out: Path | str,
    *,
    follow_up: bool = False,
    form: Path | str | None = None,
    overwrite: bool = False,
    project: int | None = None,
    config: Path | str | None = None,
    timeout: float = TIMEOUT,
) -> Download:
    """The submissions to every version of the score's form, or of its follow-up form.

    `form` is a host form that `embed` made, or its id on Central. A .zip holds its repeats too.
    """
    out, account = Path(out), read_account(config, project)
    own_id = load(score).program.about.id + ("-follow-up" if follow_up else "")
    if form and follow_up:
        _refuse("A file holds one form's submissions.", "Give --form or --follow-up.", out)
    if (kind := out.suffix.lower()) not in (".csv", ".zip"):
        _refuse("The submissions come as CSV.", "Give a name that ends in .csv or .zip.", out)
    form_id = host_id(form) if form else own_id
    output = Output(out, f"download {form_id}", overwrite=overwrite, private=True)
    with connect(account, timeout) as central:
        known = _exportable(central, form_id)
        if kind == ".csv" and "repeat" in central.fields(form_id, known["version"]).values():
            cause = "The form has a repeat, whose entries one CSV file cannot hold."
            _refuse(cause, "Give a name that ends in .zip, which batch reads too.", out)
        try:
            exported = _export(central, form_id, kind)
            tables = {name: _Table(content, not form) for name, content in exported.items()}
            submissions, *_ = tables.values()
            edits = {row[KEY]: row["Edits"] for row in submissions.records()}
            if len(edits) < known["submissions"]:
                cause = f"Only {len(edits):,} of {known['submissions']:,} submissions arrived."
                _refuse(cause, _AGAIN, account.server)
            edited = {key for key, times in edits.items() if times != "0"}
            rows = (row for table in tables.values() for row in table.records())
            latest = {row[KEY]: row for row in rows if submission_of(row[KEY]) in edited}
            first = first_versions(central, form_id, latest)
        except (csv.Error, BadZipFile, zlib.error, ParseError, ValueError, KeyError):
            _refuse("Central's export is damaged.", _AGAIN, account.server)
    with output.open() as file:
        if kind == ".csv":
            _write(submissions, first, file)
        else:
            with ZipFile(file, "w", ZIP_DEFLATED) as archive:
                for name, table in tables.items():
                    _write(table, first, archive.open(name, "w", force_zip64=True))
    return Download(form_id, len(edits), out, len(edited))


def _refuse(cause: str, fix: str, file: Path | str) -> NoReturn:
    raise ScoreformError(Problem(cause, fix, file)) from None


def _exportable(central: Project, form_id: str) -> Any:
    account, known = central.account, central.find("forms", form_id)
    if not known or not known["publishedAt"]:
        cause = f"Project {account.project} has no released form '{form_id}'."
        fix = "Check the project. A draft's test submissions are not exported."
        _refuse(cause, fix, account.server)
    # An earlier version may have been encrypted, though the latest is not.
    if central.get("forms", form_id, "submissions", "keys"):
        fix = (
            "Export them from Central's own page, which asks for the project's passphrase."
            " For a form with its own key, use ODK Briefcase and the private key."
        )
        _refuse("Submissions to this form are encrypted.", fix, account.server)
    return known


def _export(central: Project, form_id: str, kind: str) -> Mapping[str, bytes]:
    """Each table, the submissions first. Unlike the OData feed, it has the removed fields."""
    name = "submissions.csv" + (".zip" if kind == ".zip" else "")
    options = {"deletedFields": "true", "attachments": "false"}
    content = central.ask("GET", "forms", form_id, name, params=options).content
    if kind == ".csv":
        return {name: content}
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _write(table: _Table, first: Rows, binary: IO[bytes]) -> None:
    header = next(iter(table))
    merged = _moved(header) if table.merges_moved else {h: [h] for h in header}
    added = first_columns(merged) if first else {}

    def cell(row: Mapping[str, str], heading: str) -> str:
        return next(filter(None, map(row.get, merged[heading])), "")

    with TextIOWrapper(binary, "utf-8", newline="") as text:
        writer = csv.writer(text)
        writer.writerow([*merged, *added.values()])
        for row in table.records():
            sent = first.get(row[KEY], {})
            writer.writerow([*(cell(row, h) for h in merged), *(cell(sent, h) for h in added)])


def _moved(header: list[str]) -> dict[str, list[str]]:
    """A question that has moved to another screen has a column for each. A row fills one."""
    by_name: dict[str, list[str]] = {}
    for heading in header:
        name = heading if heading.startswith("meta-") else heading.rpartition("-")[2]
        by_name.setdefault(name, []).append(heading)
    return {headings[0]: headings for headings in by_name.values()}
