"""Cases at the edges of continuous numbers: a total's thresholds, and the figures on screen."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import islice
from random import Random
from statistics import median_low

from scoreform.cases.levels import levels_of
from scoreform.cases.patterns import combinations, computed_tests
from scoreform.cases.solving import LAST_PLACE, Aim, around
from scoreform.expressions.nodes import Constant, Variable, names
from scoreform.program.answers import Answers
from scoreform.program.display import SETTLED_PLACES, display_of
from scoreform.program.nodes import Measurement
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator, Values

_BACKGROUNDS = 6
_BACKGROUNDS_FOR_A_RESULT = 20
_SOLUTIONS = 2
_MOST_COMBINATIONS = 64
_HALF = Decimal("0.5")


class Boundaries:
    """Takes the patients who come closest to an edge, and moves one measurement to reach it."""

    def __init__(self, evaluator: Evaluator, patients: Sequence[Answers]) -> None:
        self.evaluator = evaluator
        self.program = evaluator.program
        self.patients = patients

    def of_results(self) -> Iterator[Answers]:
        """On and beside each threshold that a continuous total or probability meets."""
        for test in computed_tests(self.program):
            if self.program.waits_for_scoring(names(test)):
                for end in None, "low", "high":
                    yield from self._deciding(Aim(test.left, test.right, end))

    def _deciding(self, aim: Aim) -> Iterator[Answers]:
        """Until it has made the difference a few times: another condition may decide first."""
        decided = 0
        for cases in self._solutions(aim, _BACKGROUNDS_FOR_A_RESULT):
            yield from cases
            decided += len({self.evaluator.evaluate(case).verdict.possible for case in cases}) > 1
            if decided == _SOLUTIONS:
                return

    def of_probability(self) -> Iterator[Answers]:
        """So near 0 or 1 that the ends of a range meet, with each answer that is then applied."""
        program, probability = self.program, self.program.decision.probability or ""
        later = [name for name in program.calculated if probability in program.dependencies([name])]
        read = (
            n for name in later for n in program.reads[name] if not program.waits_for_scoring([n])
        )
        levels = {name: levels_of(program, name).coarse for name in program.questions_for(read)}
        scored = self._scored if levels else []
        known = [(p, a) for a, values in scored if type(p := values.get(probability)) is Decimal]
        for extreme in (min, max) if known else ():
            _, answers = extreme(known, key=lambda pair: pair[0])
            yield from (
                {**answers, **c} for c in combinations(levels, _MOST_COMBINATIONS, Random(0))
            )

    def of_figures(self) -> Iterator[Answers]:
        program, calculated = self.program, self.program.calculated
        for name in program.reads:
            is_shown = calculated[name].show if name in calculated else name in program.owner
            is_shown |= name in program.decision.quoted
            if is_shown and _measurements_in(program, [name]) and not program.nodes[name].answers:
                yield from self._of_figure(name)

    def _of_figure(self, name: str) -> Iterator[Answers]:
        """At zero, half way between two figures on each side of it, and where 0% and 100% begin."""
        if (display := display_of(self.program, name)) is None:
            return
        step = display.step / (100 if display.percent else 1)

        def at_first_of(*marks: Decimal) -> list[Answers]:
            for mark in marks:
                last_place = step.scaleb(-SETTLED_PLACES) if mark else LAST_PLACE
                aim = Aim(Variable(name), Constant(mark), None, last_place)
                for cases in self._solutions(aim, _BACKGROUNDS):
                    gaps = (aim.gap(self.evaluator.evaluate(case).values) for case in cases)
                    if mark == marks[-1] or any(g is not None and abs(g) < step for g in gaps):
                        return cases
            return []

        yield from at_first_of(Decimal(0))
        seen = [value for _, values in self._scored if type(value := values[name]) is Decimal]
        for sign in 1, -1:
            usual = median_low([sign * value for value in seen if sign * value > 0] or [step])
            halves = _awkward_half(step), int(usual / step) + _HALF
            yield from at_first_of(*(sign * half * step for half in halves))
        for mark in (step / 2, 1 - step / 2) if display.percent else ():
            yield from at_first_of(mark)

    @cached_property
    def _scored(self) -> list[tuple[Answers, Values]]:
        outcomes = ((answers, self.evaluator.evaluate(answers)) for answers in self.patients)
        return [
            (answers, outcome.values) for answers, outcome in outcomes if outcome.verdict.scored
        ]

    def _solutions(self, aim: Aim, backgrounds: int) -> Iterator[list[Answers]]:
        measurements = _measurements_in(self.program, names(aim.left, aim.right))
        if not measurements:
            return
        gaps = ((aim.gap(values), answers) for answers, values in self._scored)
        closest = sorted(((abs(g), a) for g, a in gaps if g is not None), key=lambda pair: pair[0])
        for _, answers in closest[:backgrounds]:
            solutions = (list(around(self.evaluator, aim, answers, name)) for name in measurements)
            yield from islice(filter(None, solutions), 1)


def _awkward_half(step: Decimal) -> Decimal:
    """A number of steps and a half that binary arithmetic takes for less, if there is one."""
    halves = [steps + _HALF for steps in range(1, 50)]
    return next((h for h in halves if float(h * step) * float(1 / step) < h), halves[0])


def _measurements_in(program: Program, read: Sequence[str]) -> list[str]:
    """Those that move these numbers smoothly, and not only in steps. Whole ones come last."""
    found: dict[str, bool] = {}
    waiting, seen = list(read), set()
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        if isinstance(question := program.questions.get(name), Measurement):
            found[name] = question.whole
        elif name in program.sums:
            waiting += program.reads[name]
        elif name in program.formulas:
            waiting += names(*(then for _, then in program.formulas[name].branches))
    return sorted(found, key=lambda name: (found[name], program.place[name]))
