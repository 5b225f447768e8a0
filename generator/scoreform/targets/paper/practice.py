"""Made-up patients who between them reach every result and stand on both sides of every limit."""

from collections.abc import Hashable, Iterator
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from scoreform.cases.lifelike import PatientSearch, Written, examples_written_down, middling
from scoreform.expressions.nodes import TOTAL
from scoreform.expressions.numbers import Span
from scoreform.expressions.types import NO
from scoreform.program.grid import grid_of
from scoreform.program.nodes import UNDECIDED, Given
from scoreform.program.program import Program
from scoreform.targets.paper.pen import PaperVerdict, score_by_pen
from scoreform.targets.paper.sheet import PHONE, Sheet, Strip, Within

MOST_PATIENTS = 32


class PracticePatient(NamedTuple):
    answers: Written
    verdict: PaperVerdict
    teaches: frozenset[Hashable]


class Practice(NamedTuple):
    patients: list[PracticePatient]
    example: PracticePatient | None
    """For the wall chart."""


class _Watched(dict[str, Given | Span | None]):
    """Notes which answers the reader looks at. A limit that is never reached teaches nothing."""

    def __init__(self, answers: Written) -> None:
        super().__init__(answers)
        self.read: set[str] = set()

    def __getitem__(self, name: str) -> Given | Span | None:
        self.read.add(name)
        return super().__getitem__(name)


def practice_for(program: Program, sheet: Sheet) -> Practice:
    lessons = _Lessons(program, sheet)
    search = PatientSearch(program, lessons.starts, lessons.limits, lessons.judge)
    for total in lessons.totals[:MOST_PATIENTS]:
        search.walk(partial(_distance, total))
    found = [patient for _, patient in search.found]
    chosen: list[PracticePatient] = []
    taught: set[Hashable] = set()

    def worth(patient: PracticePatient) -> tuple[bool, int]:
        return patient.verdict.result not in taught, len(patient.teaches - taught)

    while len(chosen) < MOST_PATIENTS and worth(best := max(found, key=worth))[1]:
        chosen.append(best)
        taught |= best.teaches
    search.random.shuffle(chosen)
    return Practice(chosen, _worked_example(found))


def _distance(wanted: Decimal, patient: PracticePatient) -> Decimal:
    total = patient.verdict.total
    return max(abs(end - wanted) for end in total) if total else Decimal("Infinity")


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


class _Lessons:
    """What there is to learn from a sheet, and which of it a patient teaches."""

    def __init__(self, program: Program, sheet: Sheet) -> None:
        self.program, self.sheet = program, sheet
        self.starts = examples_written_down(program, MOST_PATIENTS)
        self.limits = [dict(answers) for answers in self._on_limits()]
        self.totals = [
            limit.value
            for leaf in sheet.leaves
            if isinstance(leaf, Within) and leaf.name == TOTAL
            for limit in leaf.limits
        ]

    def judge(self, answers: Written) -> tuple[PracticePatient, set[Hashable]]:
        verdict = score_by_pen(self.sheet, values := _Watched(answers))
        teaches = {verdict.result, *self._lessons(answers, verdict, values.read)}
        # Reading a new question is progress too: it leads deeper into a flow chart.
        progress = {*teaches, frozenset(values.read), _earning(verdict)}
        return PracticePatient(answers, verdict, frozenset(teaches)), progress

    def _lessons(
        self, answers: Written, verdict: PaperVerdict, read: set[str]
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

    def _on_limits(self) -> Iterator[Written]:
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
        return self.starts[0][name] or middling(self.program, name)
