"""The cross-test on one faulty form after another. It runs in a worker."""

import pickle
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache, partial
from itertools import product
from math import prod

from scoreform.cases.plan import Plan
from scoreform.cases.space import joined
from scoreform.crosstest.expectation import Expectation, State
from scoreform.crosstest.faults.forecast import Forecast
from scoreform.crosstest.faults.planting import FINE_ROUNDING, Fault
from scoreform.crosstest.faults.proof import Prover
from scoreform.crosstest.faults.report import Fate
from scoreform.crosstest.faults.rows import Rows
from scoreform.crosstest.scenarios import Findings, Step, steps_of
from scoreform.crosstest.session import FormSession, Job
from scoreform.engines.javarosa import JavaRosaRecord
from scoreform.program.answers import Answer, Answers
from scoreform.program.fields import fields_of
from scoreform.program.nodes import Measurement, Question
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError

_BEFORE_PROVING = 20
_DEEPEST = 20_000
_MOST_TRIED = 5_000


def fates_of(job_and_plan: bytes, faults: list[Fault]) -> list[Fate]:
    return _trial(job_and_plan).fates(faults)


@lru_cache(1)
def _trial(job_and_plan: bytes) -> "Trial":
    sys.setrecursionlimit(_DEEPEST)  # A sum is as deep as it is long.
    return Trial(*pickle.loads(job_and_plan))


class Trial:
    def __init__(self, job: Job, plan: Plan) -> None:
        self.job = job
        self.plainest = plan.space.plainest()
        self.expectation = expectation = Expectation(Program(job.localisations[0].score))
        self.watch = expectation.everything
        self.steps: list[Step] = [partial(_case, a, expectation.of(a)[1]) for a in plan.cases()]
        self.steps += (step for _, step in steps_of(expectation, plan))
        rows = Rows(job.form)
        self.forecast = Forecast(rows, list(self._submissions()))
        self.prover = Prover(rows)

    def _submissions(self) -> Iterator[str]:
        """The record of the form as built, after each step."""
        with FormSession(self.job, self.expectation, self.watch) as session:
            assert isinstance(session.record, JavaRosaRecord)
            for step in self.steps:
                if any(step(session)):
                    cause = "The form fails its cross-test, so every fault would seem to be caught."
                    fix = "Cross-test it without faults to see why."
                    raise ScoreformError(Problem(cause, fix, self.job.form.file))
                yield session.record.submission()

    def fails(self, job: Job, steps: Iterable[Step]) -> bool:
        try:
            with FormSession(job, self.expectation, self.watch) as session:
                return any(mismatch for step in steps for mismatch in step(session))
        except ScoreformError:  # JavaRosa refuses the form.
            return True

    def fates(self, faults: list[Fault]) -> list[Fate]:
        self.prover.forget()
        return [self._fate(fault) for fault in faults]

    def _fate(self, fault: Fault) -> Fate:
        job = replace(self.job, form=fault.planted_in(self.job.form))
        telling = [self.steps[place] for place in self.forecast.telling_steps(fault)]
        if telling and self.fails(job, telling[:_BEFORE_PROVING]):
            return Fate.CAUGHT
        if proved := self.prover.verdict_on(fault):
            return proved
        if self.fails(job, telling + self.steps):
            return Fate.CAUGHT
        # The solver knows too little of rounding, but the row may have few inputs to try.
        everyone = self._everyone_for(fault.row) if fault.kind == FINE_ROUNDING else []
        return (
            Fate.TRIED_IN_FULL if everyone and not self.fails(job, everyone) else Fate.UNEXPLAINED
        )

    def _everyone_for(self, row: str) -> list[Step]:
        """Every way to answer, or leave out, the questions behind a row. Empty if too many."""
        dependencies = set(self.job.form.dependencies([row]))
        levels = {
            name: _every_answer(question)
            for name, question in self.expectation.program.questions.items()
            if not dependencies.isdisjoint(fields_of(question))
        }
        if not all(levels.values()) or prod(len(a) + 1 for a in levels.values()) > _MOST_TRIED:
            return []
        others = {name: answer for name, answer in self.plainest.items() if name not in levels}
        ways = product(*([{}, *({name: a} for a in answers)] for name, answers in levels.items()))
        cases = (joined([others, *way]) for way in ways)
        return [partial(_case, case, self.expectation.of(case)[1]) for case in cases]


def _every_answer(question: Question) -> list[Answer]:
    """Empty if there are too many. Other units and dates of birth give the same whole numbers."""
    unknown: list[Answer] = [None] if question.optional else []
    if not isinstance(question, Measurement):
        return [*question.answers, *unknown]
    low, high = map(int, question.range)
    is_few = question.whole and high - low < _MOST_TRIED
    return [*map(Decimal, range(low, high + 1)), *unknown] if is_few else []


def _case(answers: Answers, expected: State, session: FormSession) -> Findings:
    yield session.check_against(answers, expected)
