"""The monthly counts of an uploaded register, as `report` makes them."""

import os
from collections.abc import Mapping
from pathlib import Path

from scoreform.adapting.people import Patients
from scoreform.definition.loading import Definition
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.program import Program
from scoreform.reporting.monthly import MonthlyReport, Months, monthly_report
from scoreform.reporting.visits import read_visits
from scoreform.tables.columns import Register
from scoreform.tables.outputs import decisions_of
from scoreform.web.matching import Matched

WANTED = "by-month"
NEEDS_TEST = "needs-test:"
"""Before a result's name, it names that result's tick box."""
_NO_BUILDS = Path(os.devnull)
"""The page reads no folder of this machine."""


def result_labels(program: Program) -> dict[str, str]:
    return {
        d.result_name(name): f"{d.label}: {result.label}" if d.prefix else result.label
        for d in decisions_of(program)
        for name, result in d.results.items()
    }


def needs_test(program: Program, chosen: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(name for name in result_labels(program) if chosen.get(NEEDS_TEST + name))


def ticks(chosen: Mapping[str, str]) -> dict[str, str]:
    return {name: on for name, on in chosen.items() if name.startswith((WANTED, NEEDS_TEST))}


def can_count(matched: Matched) -> bool:
    is_wanted = matched.chosen.get(WANTED) and matched.register and matched.register.has(VISIT_DATE)
    return bool(is_wanted and matched.is_ready and not any(row.is_open for row in matched.rows))


def counted(definition: Definition, patients: Patients, results: tuple[str, ...]) -> MonthlyReport:
    outcome, id_column = fields.LAB_RESULT, fields.CLIENT_ID
    followed = outcome, id_column, fields.SITE, fields.TREATMENT_STARTED
    expected = [*definition.program.questions, *followed, VISIT_DATE]
    register = Register(patients.data, patients.mapping, expected, definition)
    lab = Register.of_lab(patients.lab, patients.lab_mapping, followed, definition)
    visits = read_visits(
        definition,
        register,
        lab=lab,
        outcome=outcome,
        id_column=id_column,
        needs_test=results,
        builds=_NO_BUILDS,
        days_before=0,
    )
    return monthly_report(visits, Months(), register.table.path, lab.table.path if lab else None)
