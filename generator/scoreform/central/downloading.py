"""Fetching every submission of a score's form as one CSV file."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from io import TextIOWrapper
from pathlib import Path
from typing import NoReturn

from scoreform.central.config import read_account
from scoreform.central.connection import TIMEOUT, connect
from scoreform.definition.library import ScoreLike, load
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import Output


@dataclass(frozen=True)
class Download:
    form_id: str
    submissions: int
    file: Path


def download(
    score: ScoreLike,
    out: Path | str,
    *,
    follow_up: bool = False,
    overwrite: bool = False,
    project: int | None = None,
    config: Path | str | None = None,
    timeout: float = TIMEOUT,
) -> Download:
    """The submissions to every version of the form, or of its follow-up form."""
    out, account = Path(out), read_account(config, project)
    form_id = load(score).program.about.id + ("-follow-up" if follow_up else "")

    def refuse(cause: str, fix: str, file: Path | str = account.server) -> NoReturn:
        raise ScoreformError(Problem(cause, fix, file))

    if out.suffix.lower() != ".csv":
        refuse("The submissions come as CSV.", "Give a name that ends in .csv.", out)
    output = Output(out, f"download {form_id}", overwrite=overwrite, private=True)
    with connect(account, timeout) as central:
        form = central.find("forms", form_id)
        if not form or not form["publishedAt"]:
            cause = f"Project {account.project} has no released form '{form_id}'."
            refuse(cause, "Check the project. A draft's test submissions are not exported.")
        if form.get("keyId"):
            fix = "Export them from Central's own page, which asks for the passphrase."
            refuse("The submissions are encrypted.", fix)
        # This export has no pages and, unlike the OData feed, includes fields since removed.
        lines = central.lines("forms", form_id, "submissions.csv", deletedFields="true")
        with output.open() as binary, TextIOWrapper(binary, "utf-8", newline="") as file:
            writer, written = csv.writer(file), -1
            try:
                for row in _one_column_per_field(csv.reader(lines, strict=True)):
                    writer.writerow(row)
                    written += 1
            except (csv.Error, ValueError):
                refuse("Central's export is damaged.", "Run the command again.")
            if written < form["submissions"]:
                cause = f"Only {max(written, 0):,} of {form['submissions']:,} submissions arrived."
                refuse(cause, "Run the command again.")
    return Download(form_id, written, out)


def _one_column_per_field(rows: Iterator[list[str]]) -> Iterator[list[str]]:
    """A question that has moved to another screen has a column for each. A row fills one."""
    header = next(rows, [])
    names = [heading.rpartition("-")[2] for heading in header]
    first = dict(zip(reversed(names), reversed(header), strict=True))
    yield [first[name] for name in dict.fromkeys(names)]
    for row in rows:
        cells: dict[str, str] = {}
        for name, cell in zip(names, row, strict=True):
            cells[name] = cells.get(name) or cell
        yield list(cells.values())
