"""Made-up patients for linked follow-up, with each reason for a test also on its own."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from scoreform.expressions.numbers import Span
from scoreform.program.answers import Answers
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator, Outcome
from scoreform.reference.follow_up import reasons_to_test


class _Patient(NamedTuple):
    answers: Answers
    outcome: Outcome
    reasons: set[str]


def witnesses(program: Program, cases: Iterable[Answers]) -> list[Answers]:
    """Someone for each verdict, with and without other reasons for a test, and for each range."""
    patients = _Patients(program)
    found = list(patients.new_among(cases))
    if not found:
        return []
    well = min(found, key=lambda patient: len(patient.reasons))
    for other in found:
        for name in sorted(well.reasons - other.reasons):
            for mixed in patients.finished([patients.mixed(well, other, name)]):
                well = mixed if mixed.reasons < well.reasons else well
    alone = [patients.mixed(well, other, name) for other in found for name in program.decisions]
    return [patient.answers for patient in (*found, *patients.new_among([well.answers, *alone]))]


class _Patients:
    def __init__(self, program: Program) -> None:
        self.program, self.evaluator = program, Evaluator(program)
        self.carried = program.follow_up.carried if program.follow_up else ()
        self.seen: set[Hashable] = set()

    def finished(self, cases: Iterable[Answers]) -> Iterator[_Patient]:
        """A form that lacks a result cannot be sent."""
        for answers in cases:
            outcome = self.evaluator.evaluate(answers)
            if all(verdict.result for verdict in outcome.verdicts.values()):
                yield _Patient(answers, outcome, reasons_to_test(self.program, outcome))

    def new_among(self, cases: Iterable[Answers]) -> Iterator[_Patient]:
        for patient in self.finished(cases):
            if kinds := set(self._kinds(patient)) - self.seen:
                self.seen |= kinds
                yield patient

    def _kinds(self, patient: _Patient) -> Iterator[Hashable]:
        for name, verdict in patient.outcome.verdicts.items():
            yield name, verdict.result, verdict.possible, bool(patient.reasons - {name})
        for name in self.carried if patient.reasons else ():
            yield name, isinstance(patient.outcome.values[name], Span)

    def mixed(self, patient: _Patient, other: _Patient, decision: str) -> Answers:
        """One patient, with the other's answers to the questions behind a decision."""
        read = self.program.questions_for([decision])
        return {**patient.answers, **{q: other.answers[q] for q in read if q in other.answers}}
