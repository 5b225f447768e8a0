"""From a register or an export to the files of its monthly report."""

import json
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from scoreform.accuracy import wording
from scoreform.definition.library import ScoreLike, load
from scoreform.formats.html import render
from scoreform.formats.xlsx import workbook
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.follow_up import NEEDS_TEST
from scoreform.reporting import charts, counts
from scoreform.reporting.dhis2 import Dhis2
from scoreform.reporting.monthly import MonthlyReport, Months, monthly_report
from scoreform.reporting.tables import sheets
from scoreform.reporting.visits import read_visits
from scoreform.reporting.waiting import waiting_list, write_waiting_list
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import Output, check_folder, install, with_manifest
from scoreform.system.progress import Progress, silently
from scoreform.tables.columns import Register
from scoreform.tables.table import simple_name
from scoreform.tables.writing import require_suffix

PAGE, WORKBOOK, DATA_VALUE_SET = "report.html", "report.xlsx", "dhis2.json"
_MANIFEST_ID = "monthly report"
"""No score has this id, so a report and a build never take each other's place."""


def report(
    score: ScoreLike,
    data: Path | str,
    out: Path | str | None = None,
    *,
    lab: Path | str | None = None,
    mapping: Path | str | None = None,
    lab_mapping: Path | str | None = None,
    encoding: str | None = None,
    lab_encoding: str | None = None,
    outcome: str = fields.LAB_RESULT,
    id_column: str = fields.CLIENT_ID,
    days_before: int = 0,
    needs_test: Collection[str] = (),
    first_month: str | None = None,
    last_month: str | None = None,
    dhis2: Path | str | None = None,
    waiting: Path | str | None = None,
    builds: Path | str = "build",
    progress: Progress = silently,
) -> MonthlyReport:
    """Count by site and month, into the folder `out`: by default `build/<id>-report`.

    `dhis2` is a file of identifiers to read, and `waiting` a list of people to write.
    """
    definition, months = load(score), Months.parse(first_month, last_month)
    if simple_name(id_column) == fields.SITE:
        raise ScoreformError(
            Problem("The ID cannot be the site.", "Name another column with --id.")
        )
    identifiers = Dhis2(Path(dhis2)) if dhis2 else None
    folder = Path(out or f"build/{definition.score.id}-report")
    check_folder(folder, [PAGE, WORKBOOK, *[DATA_VALUE_SET] * bool(dhis2)], _MANIFEST_ID)
    inputs = data, lab, mapping, lab_mapping, dhis2
    list_output = _list_output(Path(waiting), folder, inputs) if waiting else None

    progress("Counting", 0, None)
    followed = outcome, id_column, fields.SITE, fields.TREATMENT_STARTED
    expected = [*definition.program.questions, *followed, VISIT_DATE, NEEDS_TEST]
    visits = read_visits(
        definition,
        Register(data, mapping, expected, definition, encoding=encoding),
        lab=Register.of_lab(lab, lab_mapping, followed, definition, lab_encoding),
        outcome=outcome,
        id_column=id_column,
        days_before=days_before,
        needs_test=needs_test,
        builds=Path(builds),
    )
    counted = monthly_report(visits, months, Path(data), Path(lab) if lab else None)
    people = waiting_list(months.of(visits.rows), Path(data), bool(lab)) if list_output else None
    progress("Counting", 1, 1)

    progress("Writing the report", 0, None)
    files = {PAGE: page(counted).encode(), WORKBOOK: workbook(sheets(counted))}
    if identifiers:
        files[DATA_VALUE_SET] = json.dumps(identifiers.data_value_set(counted), indent=2).encode()
    install(folder, with_manifest(files, id=_MANIFEST_ID), {})
    counted = replace(counted, files=tuple(folder / name for name in files))
    if list_output and people is not None:
        write_waiting_list(people, list_output)
        return replace(counted, waiting=len(people))
    return counted


def page(counted: MonthlyReport) -> str:
    plots = list(charts.plots(counted))
    return render("reporting/monthly.html", report=counted, plots=plots, say=wording, names=counts)


def _list_output(path: Path, folder: Path, inputs: Collection[Path | str | None]) -> Output:
    require_suffix(path)
    if path.resolve().is_relative_to(folder.resolve()):
        cause = "The list holds IDs, and the report's folder is made to be shared."
        raise ScoreformError(Problem(cause, "Write the list outside that folder.", path))
    return Output(path, "report", private=True, inputs=inputs)
