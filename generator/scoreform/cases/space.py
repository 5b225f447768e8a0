"""The decision space: every combination of patterns that the form lets a patient reach."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from random import Random

from scoreform.cases.patterns import Factor
from scoreform.expressions.nodes import names
from scoreform.program.answers import Answer, Answers
from scoreform.reference.evaluator import Evaluator

_MOST_OPENINGS = 2_000
_SAMPLED_OPENINGS, _FEWEST_OPENINGS = 4_000, 16
"""Once there are too many to try them all: over all the gates, and at least for each."""


@dataclass(frozen=True)
class Space:
    openings: list[Answers]
    """The combinations of the factors that gates read, with which the form goes on to the end."""
    stops: list[Answers]
    """Whole cases: one for each way in which a gate stops the form."""
    free: list[Factor]
    """The factors that no gate reads."""
    complete: bool

    @property
    def size(self) -> int:
        return len(self.stops) + len(self.openings) * self._per_opening

    @property
    def _per_opening(self) -> int:
        return prod(len(factor.patterns) for factor in self.free)

    def cases(self, start: int = 0, stop: int | None = None) -> Iterator[Answers]:
        """In Gray-code order, so that a case differs from the one before in one factor."""
        stop = self.size if stop is None else min(stop, self.size)
        yield from self.stops[start:stop]
        choices = [[pattern.answers for pattern in factor.patterns] for factor in self.free]
        # The factors that change most often are the ones that are quickest to enter.
        choices.sort(key=lambda patterns: (len(patterns[0]), _has_numbers(patterns)))
        digits = [*choices, self.openings]
        case: dict[str, Answer] = {}
        first = max(start - len(self.stops), 0)
        for index in range(first, stop - len(self.stops)):
            rest = index
            for patterns in digits:
                rest, digit = divmod(rest, len(patterns))
                case.update(patterns[-1 - digit if rest % 2 else digit])
                if digit and index > first:
                    break
            yield case.copy()

    def plainest(self) -> Answers:
        """Someone who is scored, if anyone is, with the first answer to everything else."""
        if not self.openings:
            return self.stops[0]
        return joined([self.openings[0], *(factor.patterns[0].answers for factor in self.free)])

    def draw(self, random: Random) -> Answers:
        if not self.openings:
            return random.choice(self.stops)
        patterns = (random.choice(factor.patterns) for factor in self.free)
        return joined(
            [random.choice(self.openings), *(random.choice(p.variants) for p in patterns)]
        )


def joined(parts: Sequence[Answers]) -> Answers:
    return {name: answer for part in parts for name, answer in part.items()}


def _has_numbers(patterns: list[Answers]) -> bool:
    return not all(isinstance(answer, str) for answer in patterns[0].values())


def space_of(evaluator: Evaluator, factors: list[Factor]) -> Space:
    program = evaluator.program
    gated = program.dependencies(names(*(gate.stops_if for gate in program.gates)))
    last_gate = max((gate.after for gate in program.gates), default=0)
    # Rules before a gate decide the result of those whom it stops, so they count as gating too.
    early = (f for f in factors if f.decides and program.place[f.questions[0]] < last_gate)
    gated = gated.union(*(factor.questions for factor in early))
    gating = [factor for factor in factors if not gated.isdisjoint(factor.questions)]
    free = [factor for factor in factors if gated.isdisjoint(factor.questions)]
    rest = joined([factor.patterns[0].answers for factor in free])

    # Factor by factor, so that a stop cuts off all that would follow it.
    stops: list[Answers] = []
    openings: list[Answers] = [{}]
    passed = -1
    complete, most = all(factor.complete for factor in factors), _MOST_OPENINGS
    for place, factor in enumerate(gating):
        later = gating[place + 1 :]
        settled = program.place[later[0].questions[0]] if later else len(program.place)
        filler = joined([rest, *(other.patterns[0].answers for other in later)])
        stopping = [gate for gate in program.gates if passed < gate.after <= settled]
        going_on: list[Answers] = []
        for opening, pattern in product(openings, factor.patterns):
            case = {**filler, **opening, **pattern.answers}
            outcome = evaluator.evaluate(case)
            if any(evaluator.truth(gate.stops_if, outcome.values) for gate in stopping):
                stops.append(case)
            else:
                going_on.append({**opening, **pattern.answers})
        if len(going_on) > most:
            most = max(_SAMPLED_OPENINGS // len(gating), _FEWEST_OPENINGS)
            plainest, *others = going_on
            going_on = [plainest, *Random(0).sample(others, min(most - 1, len(others)))]
            complete = False
        openings, passed = going_on, settled
    if not gating and not evaluator.evaluate(rest).verdict.scored:
        openings, stops = [], [rest]
    return Space(openings, stops, free, complete)
