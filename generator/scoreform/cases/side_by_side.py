"""The cases of several decisions, tried together in one visit and not as a product."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from scoreform.cases.levels import levels_of
from scoreform.program.answers import Answer, Answers
from scoreform.program.nodes import UNDECIDED
from scoreform.reference.evaluator import Evaluator, Verdict

_WITNESSES = 12
"""Kept for each result that another decision reads."""
_LOOK_AHEAD = 8


class Visits:
    """Turns the cases of `only(program, decision)` into cases of the whole program."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.program = evaluator, evaluator.program
        self.witnesses: dict[tuple[str, Answer], list[Answers]] = {}
        self.plainest = {
            name: levels_of(self.program, name).coarse[0] for name in self.program.questions
        }
        self.is_faithful = True
        """Every result that a case needed of another decision could be brought about."""

    def real(self, decision: str, cases: Iterable[Answers]) -> list[Answers]:
        """Call it for each decision after those that it reads."""
        found = [self._real(case) for case in cases]
        if decision in self.program.used:
            for case in found:
                result = self._verdicts(case)[decision].result
                kept = self.witnesses.setdefault(
                    (decision, None if result == UNDECIDED else result), []
                )
                kept += [case] * (len(kept) < _WITNESSES and case not in kept)
        return found

    def _verdicts(self, case: Answers) -> Mapping[str, Verdict]:
        return self.evaluator.evaluate({**self.plainest, **case}).verdicts

    def _real(self, case: Answers) -> Answers:
        """With answers that give each other decision the result that the case supposes."""
        wanted = {name: answer for name, answer in case.items() if name in self.program.decisions}
        real = {name: answer for name, answer in case.items() if name not in wanted}
        for name, result in wanted.items():
            tries = [{**witness, **real} for witness in self.witnesses.get((name, result), [])]
            fitting = (t for t in tries if self._verdicts(t)[name].result == (result or UNDECIDED))
            # Where none fits, the case's own answers may rule that result out.
            if (chosen := next(fitting, None)) is None:
                self.is_faithful = False
            real = chosen or real
        return real

    def together(self, lists: Iterable[list[Answers]]) -> Iterator[Answers]:
        """Each takes the next case of every decision, if its answers do not clash."""
        queues = [deque(cases) for cases in lists if cases]
        while queues := [queue for queue in queues if queue]:
            visit: dict[str, Answer] = {}
            spare: dict[str, Answer] = {}
            for queue in queues:
                ahead = list(islice(queue, _LOOK_AHEAD))
                fits = (c for c in ahead if all(visit.get(name, a) == a for name, a in c.items()))
                if (case := next(fits, None)) is None:
                    spare |= ahead[len(queue) % len(ahead)]
                else:
                    queue.remove(case)
                    visit |= case
            whole = {**self.plainest, **spare, **visit}
            yield (
                {**self.plainest, **visit} if self.evaluator.evaluate(whole).contradicted else whole
            )
