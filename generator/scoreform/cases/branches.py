"""A patient for each rule and each result, however many rules stand before it."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from random import Random
from typing import NamedTuple

from scoreform.cases.patterns import Factor, Pattern, truth_of, without_gates
from scoreform.cases.space import joined
from scoreform.expressions.nodes import Expression, names
from scoreform.program.answers import Answers
from scoreform.program.bounds import Bounds, Box
from scoreform.reference.evaluator import Evaluator

_FRESH_STARTS, _REDRAWS = 20, 12
_MOST_DOUBTED = 4


class Reached(NamedTuple):
    questions: set[str]
    """Those that the branch's condition reads."""
    patient: Answers
    in_doubt: dict[str, Answers]
    """The same patient, with one of those answers unknown."""

    def beside(self, questions: Collection[str]) -> Iterator[Answers]:
        """Patients for whom answers to these questions decide the branch, or leave it open."""
        yield self.patient
        yield from (case for name, case in self.in_doubt.items() if name not in questions)


class _Test(NamedTuple):
    condition: Expression | None
    questions: set[str]


def down_each_branch(
    evaluator: Evaluator, factors: list[Factor], random: Random
) -> Iterator[Reached]:
    program = evaluator.program
    search, bounds = _Search(evaluator, factors, random), Bounds(program)
    for place, (_, boxes) in enumerate(bounds.reached(search.branches, {})):
        narrowed = [{n: d for n, d in box.items() if d != bounds.domains[n]} for box in boxes]
        if boxes and (patient := search.reaching(place, narrowed)):
            read = search.tests[place].questions
            optional = [n for n, q in program.questions.items() if n in read and q.optional]
            doubted = optional if len(optional) <= _MOST_DOUBTED else []
            yield Reached(read, patient, {name: {**patient, name: None} for name in doubted})


def past_the_rules(evaluator: Evaluator, reached: Sequence[Reached]) -> Answers:
    """Answers to the questions that the rules read, with which no rule holds. Empty if none do."""
    program = evaluator.program
    read = program.questions_for(names(*(rule.condition for rule in program.decision.rules)))
    patients = (each.patient for each in reversed(reached))
    passing = next((p for p in patients if evaluator.evaluate(p).verdict.rule is None), None)
    return {name: passing[name] for name in read} if passing else {}


class _Search:
    """Hardly anyone drawn at random gets past fifty rules, so it redraws what is in the way."""

    def __init__(self, evaluator: Evaluator, factors: list[Factor], random: Random) -> None:
        self.evaluator, self.factors, self.random = evaluator, factors, random
        program = evaluator.program
        # A rule that stops the questions would hide which of the later ones are in the way.
        self.asking_all = Evaluator(without_gates(program))
        self.branches = program.decision.branches
        self.tests = [_Test(t, {*program.questions_for(names(t))}) for t, _ in self.branches]

    def reaching(self, place: int, boxes: Sequence[Box]) -> Answers | None:
        """Someone for whom this branch is the first to hold. If it can be, its rivals all fail."""
        own, found = self.tests[place], None
        later = (test for test in self.tests[place + 1 :] if test.condition)
        rivals = [*self.tests[:place], *(t for t in later if t.questions.isdisjoint(own.questions))]
        for _ in range(_FRESH_STARTS):
            box = self.random.choice(boxes)
            fitting = [[p for p in f.patterns if _fits(p, box)] or f.patterns for f in self.factors]
            again, case = fitting, joined([])
            for _ in range(_REDRAWS):
                case = joined([case, *(self.random.choice(each).answers for each in again)])
                values = self.asking_all.evaluate(case).values
                wrong = [
                    t for t in rivals if truth_of(self.asking_all, t.condition, values) is not False
                ]
                if not truth_of(self.asking_all, own.condition, values):
                    wrong.append(own)
                elif self.comes_to(place, case):
                    if not wrong:
                        return case
                    found = case
                in_the_way = {name for test in wrong for name in test.questions}
                again = [each for each in fitting if not in_the_way.isdisjoint(each[0].answers)]
                again = again or fitting
        return found

    def comes_to(self, place: int, case: Answers) -> bool:
        outcome = self.evaluator.evaluate(case)
        holding = self.evaluator.possible(self.branches, outcome.values)
        return bool(outcome.verdict.possible) and (place, True) in holding


def _fits(pattern: Pattern, box: Box) -> bool:
    for name, domain in box.items():
        value = pattern.values[name]
        if isinstance(domain, frozenset):
            if value not in domain and (value is not None or name in pattern.answers):
                return False
        elif isinstance(value, Decimal) and not domain.low <= float(value) <= domain.high:
            return False
    return True
