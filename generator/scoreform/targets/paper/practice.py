"""Made-up patients who between them reach every result and stand on both sides of every limit."""

from collections.abc import Hashable, Iterator, Mapping
from decimal import Decimal
from random import Random
from typing import NamedTuple

from scoreform.expressions.nodes import TOTAL
from scoreform.expressions.numbers import Span
from scoreform.expressions.types import NO
from scoreform.program.answers import parse_answers
from scoreform.program.nodes import UNDECIDED, Given
from scoreform.program.program import Program
from scoreform.targets.paper.grid import grid_of
from scoreform.targets.paper.pen import PaperVerdict, score_by_pen
from scoreform.targets.paper.sheet import PHONE, Sheet, Strip, Within

MOST_PATIENTS = 32
_TRIES = 250
"""Changes tried at random, and again on the way to each total that is still wanted."""

Answers = Mapping[str, Given | None]


class PracticePatient(NamedTuple):
    answers: Answers
    verdict: PaperVerdict
    teaches: frozenset[Hashable]


class Practice(NamedTuple):
    patients: list[PracticePatient]
    example: PracticePatient | None
    """For the wall chart."""


class _Watched(dict[str, Given | Span | None]):
    """Notes which answers the reader looks at. A limit that is never reached teaches nothing."""

    def __init__(self, answers: Answers) -> None:
        super().__init__(answers)
        self.read: set[str] = set()

    def __getitem__(self, name: str) -> Given | Span | None:
        self.read.add(name)
        return super().__getitem__(name)


def practice_for(program: Program, sheet: Sheet) -> Practice:
    search = _Search(program, sheet)
    search.explore()
    chosen: list[PracticePatient] = []
    taught: set[Hashable] = set()

    def worth(patient: PracticePatient) -> tuple[bool, int]:
        return patient.verdict.result not in taught, len(patient.teaches - taught)

    while len(chosen) < MOST_PATIENTS and worth(best := max(search.found, key=worth))[1]:
        chosen.append(best)
        taught |= best.teaches
    search.random.shuffle(chosen)
    return Practice(chosen, _worked_example(search.found))


def _worked_example(patients: list[PracticePatient]) -> PracticePatient | None:
    """One with a clear result, a few points to add, and little to read."""

    def fitness(patient: PracticePatient) -> tuple[bool, int, int]:
        known = None not in patient.answers.values()
        return known, _earning(patient.verdict), -sum(a != NO for a in patient.answers.values())

    settled = (patient for patient in patients if len(patient.verdict.possible - {PHONE}) == 1)
    return max((p for p in settled if p.verdict.result != PHONE), key=fitness, default=None)


def _earning(verdict: PaperVerdict) -> int:
    """How many items earn points, counted up to the few that an example needs."""
    return min(sum(bool(span and span.low) for span in verdict.points.values()), 3)


class _Search:
    """Changes one thing at a time, starting from the definition's examples to stay lifelike."""

    def __init__(self, program: Program, sheet: Sheet) -> None:
        self.program, self.sheet, self.random = program, sheet, Random(0)
        self.starts = list(self._examples())
        self.limits = [dict(answers) for answers in self._on_limits()]
        self.totals = [
            limit.value
            for leaf in sheet.leaves
            if isinstance(leaf, Within) and leaf.name == TOTAL
            for limit in leaf.limits
        ]
        self.changes: list[Answers] = [*self.limits]
        for name, question in program.questions.items():
            usual = program.nodes[name].answers or [start[name] for start in self.starts]
            options = dict.fromkeys([*usual, *[None] * question.optional])
            self.changes += ({name: option} for option in options)
        self.found: list[PracticePatient] = []
        self.seen: set[Hashable] = set()

    def explore(self) -> None:
        for start in self.starts:
            self._try(start)
        for limit in self.limits[:_TRIES]:
            self._try({**self.random.choice(self.found).answers, **limit})
        for _ in range(_TRIES):
            self._try(self._changed(self.random.choice(self.found), self.random.randint(1, 4)))
        for total in self.totals[:MOST_PATIENTS]:
            self._walk_to(total)

    def _walk_to(self, wanted: Decimal) -> None:
        def distance(patient: PracticePatient) -> Decimal:
            total = patient.verdict.total
            return max(abs(end - wanted) for end in total) if total else Decimal("Infinity")

        nearest = min(self.found, key=distance)
        for _ in range(_TRIES):
            if not distance(nearest):
                return
            tried = self._try(self._changed(nearest, self.random.randint(1, 2)))
            nearest = min(tried, nearest, key=distance)

    def _changed(self, patient: PracticePatient, times: int) -> Answers:
        answers = dict(patient.answers)
        for change in self.random.choices(self.changes, k=times):
            answers |= change
        return answers

    def _try(self, answers: Answers) -> PracticePatient:
        verdict = score_by_pen(self.sheet, values := _Watched(answers))
        teaches = {verdict.result, *self._lessons(answers, verdict, values.read)}
        patient = PracticePatient(answers, verdict, frozenset(teaches))
        # Reading a new question is progress too: it leads deeper into a flow chart.
        if not (progress := {*teaches, frozenset(values.read), _earning(verdict)}) <= self.seen:
            self.seen |= progress
            self.found.append(patient)
        return patient

    def _lessons(
        self, answers: Answers, verdict: PaperVerdict, read: set[str]
    ) -> Iterator[Hashable]:
        if verdict.result == PHONE and not verdict.total:
            return
        if any(answers[name] is None for name in read & answers.keys()):
            yield (
                "missing",
                verdict.result == UNDECIDED,
                self.program.decision.answers[-1] in verdict.possible,
            )
        if verdict.total and verdict.total.exact in self.totals:
            yield TOTAL, verdict.total
        for place, limit in enumerate(self.limits):
            if limit.keys() <= read and limit.items() <= answers.items():
                yield place

    def _examples(self) -> Iterator[Answers]:
        """In the main units and at the recorded precision, with every gap filled."""
        questions, examples = self.program.questions, self.program.examples
        given = [parse_answers(questions, typed)[0] for typed in examples[:MOST_PATIENTS]]
        usual = {name: self._middling(name) for name in questions}
        plain = [
            {
                name: grid_of(self.program, name).nearest(a) if isinstance(a, Decimal) else a
                for name, a in answers.items()
                if isinstance(a, Given | None)
            }
            for answers in given
        ]
        for answers in reversed(plain):
            usual |= {name: answer for name, answer in answers.items() if answer is not None}
        return ({**usual, **answers} for answers in plain or [{}])

    def _middling(self, name: str) -> Given:
        if answers := self.program.nodes[name].answers:
            return answers[-1]
        grid = grid_of(self.program, name)
        return grid[len(grid) // 2]

    def _on_limits(self) -> Iterator[Answers]:
        """The last value that meets each limit, and the first that does not."""
        pairs: dict[tuple[tuple[str, Given], ...], None] = {}
        limits: list[tuple[dict[str, Given], Decimal]]
        for leaf in self.sheet.leaves:
            if isinstance(leaf, Within) and leaf.name in self.program.questions:
                limits = [({}, limit.value) for limit in leaf.limits]
            elif isinstance(leaf, Strip):
                places = [axis.places(self._typical(axis.name))[-1] for axis in leaf.axes]
                keys = {
                    axis.name: axis.values[p] for axis, p in zip(leaf.axes, places, strict=True)
                }
                limits = [(keys, limit) for limit in [leaf.limit(*places)] if limit is not None]
            else:
                continue
            grid = grid_of(self.program, leaf.name)
            for keys, limit in limits:
                near = [grid.nearest(limit + steps * grid.step) for steps in (-1, 0, 1)]
                verdicts = [leaf.holds({**keys, leaf.name: value}) for value in near]
                sides = near[:2] if verdicts[0] != verdicts[1] else near[1:]
                pairs |= dict.fromkeys((*keys.items(), (leaf.name, value)) for value in sides)
        return map(dict, pairs)

    def _typical(self, name: str) -> Given:
        return self.starts[0][name] or self._middling(name)
