"""The cross-test on one mutant after another. It runs in a worker."""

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
from scoreform.crosstest.scenarios import Findings, Step, steps_of
from scoreform.crosstest.session import FormSession, Job
from scoreform.engines.javarosa import JavaRosaRecord
from scoreform.program.answers import Answer, Answers
from scoreform.program.fields import fields_of
from scoreform.program.nodes import Measurement, Question
from scoreform.system.errors import Problem, ScoreformError
from tests.mutation.mutants import FINE_ROUNDING, Mutant
from tests.mutation.proof import Prover
from tests.mutation.ranking import StepRanking
from tests.mutation.report import Status
from tests.mutation.rows import Rows

_BEFORE_PROVING = 20
_DEEPEST = 20_000
_MOST_TRIED = 5_000


def statuses_of(job_and_plan: bytes, mutants: list[Mutant]) -> list[Status]:
    return _tester(job_and_plan).statuses(mutants)


@lru_cache(1)
def _tester(job_and_plan: bytes) -> "MutantTester":
    sys.setrecursionlimit(_DEEPEST)  # A sum is as deep as it is long.
    return MutantTester(*pickle.loads(job_and_plan))


class MutantTester:
    def __init__(self, job: Job, plan: Plan) -> None:
        self.job = job
        self.plainest = plan.space.plainest()
        self.expectation = expectation = Expectation(job.localisations[0].program)
        self.watch = expectation.everything
        self.steps: list[Step] = [partial(_case, a, expectation.of(a)[1]) for a in plan.cases()]
        self.steps += (step for _, step in steps_of(expectation, plan))
        rows = Rows(job.form)
        self.ranking = StepRanking(rows, list(self._submissions()))
        self.prover = Prover(rows)

    def _submissions(self) -> Iterator[str]:
        """The record of the form as built, after each step."""
        with FormSession(self.job, self.expectation, self.watch) as session:
            assert isinstance(session.record, JavaRosaRecord)
            for step in self.steps:
                if any(step(session)):
                    cause = (
                        "The form fails its cross-test, so every mutant would seem to be killed."
                    )
                    fix = "Run 'scoreform crosstest' to see why."
                    raise ScoreformError(Problem(cause, fix, self.job.form.file))
                yield session.record.submission()

    def fails(self, job: Job, steps: Iterable[Step]) -> bool:
        try:
            with FormSession(job, self.expectation, self.watch) as session:
                return any(mismatch for step in steps for mismatch in step(session))
        except ScoreformError:  # JavaRosa refuses the form.
            return True

    def statuses(self, mutants: list[Mutant]) -> list[Status]:
        self.prover.forget()
        return [self._status(mutant) for mutant in mutants]

    def _status(self, mutant: Mutant) -> Status:
        job = replace(self.job, form=mutant.applied_to(self.job.form))
        likely = [self.steps[place] for place in self.ranking.likely_killers(mutant)]
        if likely and self.fails(job, likely[:_BEFORE_PROVING]):
            return Status.KILLED
        if proved := self.prover.verdict_on(mutant):
            return proved
        if self.fails(job, likely + self.steps):
            return Status.KILLED
        # The solver knows too little of rounding, but the row may have few inputs to try.
        everyone = self._everyone_for(mutant.row) if mutant.kind == FINE_ROUNDING else []
        return (
            Status.EQUIVALENT_BY_ENUMERATION
            if everyone and not self.fails(job, everyone)
            else Status.SURVIVED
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
