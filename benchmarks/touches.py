"""How many answers and screens a patient costs, for each score of the library."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.harness import Comparison, Timing
from scoreform.cases.plan import plan_for
from scoreform.crosstest.session import FormSession, Job
from scoreform.definition.library import ScoreLike, library_ids
from scoreform.engines.javarosa import JavaRosaRecord
from scoreform.engines.xform import XForm
from scoreform.program.answers import parse_answers
from scoreform.program.fields import DETAILS
from scoreform.releasing.release import prepare
from scoreform.targets.xlsform.forms import score_form

TARGETS = {"tb-hiv-auld@1": 17}


class Touches(NamedTuple):
    answers: int
    screens: int


def touches(score: ScoreLike) -> Touches:
    """For the worked example that costs most, on a phone that already knows its site."""
    release = prepare(score)
    program = release.definition.program
    form = XForm.parse(score_form(release.localisations).xml, "the form")
    patients = [parse_answers(program.questions, given)[0] for given in program.examples]
    counts = []
    with FormSession(Job(form, release.localisations)) as session:
        record = session.record
        assert isinstance(record, JavaRosaRecord)
        for patient in patients or [plan_for(program).space.plainest()]:
            session.start_again()
            session.fill(patient)
            shown = [
                row for row in form.nodes.values() if row.control and record.is_shown(row.name)
            ]
            answers = sum(
                record.is_required(row.name) or record.element(row.name).getValue() is not None
                for row in shown
                if row.is_question and not row.default and row.name != DETAILS
            )
            counts.append(Touches(answers, len({row.path.split("/")[2] for row in shown})))
    return max(counts, key=sum)


def measure() -> Iterator[Comparison]:
    for score in (*TARGETS, *library_ids()):
        started = time.perf_counter()
        answers, screens = touches(score)
        remark = f"{answers} answers + {screens} screens = {answers + screens}"
        most = TARGETS.get(score)
        yield Comparison(
            f"Touches, {score}",
            Timing(time.perf_counter() - started),
            remark=f"{remark}, of at most {most}" if most else remark,
            correct=not most or answers + screens <= most,
        )
