"""Made-up patients who between them reach every result and stand on both sides of every limit."""

from collections.abc import Hashable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from scoreform.cases.lifelike import PatientSearch, Written, examples_written_down
from scoreform.expressions.types import NO
from scoreform.program.grid import grid_of
from scoreform.program.nodes import UNDECIDED, Given
from scoreform.program.program import Program
from scoreform.targets.paper.pen import PaperVerdict, score_visit
from scoreform.targets.paper.questioner import Questioner
from scoreform.targets.paper.sheet import (
    PHONE,
    Answered,
    Band,
    Found,
    Sheet,
    Strip,
    ValueTable,
    Within,
    names_read,
)
from scoreform.targets.paper.tables import sample

MOST_PATIENTS = 32
_MOST_CELLS = 4
"""Of a table of limits, to practise on."""


class PracticePatient(NamedTuple):
    answers: Written
    """To the questions that would be asked."""
    verdicts: Mapping[str, PaperVerdict]
    teaches: frozenset[Hashable]

    @property
    def results(self) -> set[Hashable]:
        return {(name, verdict.result) for name, verdict in self.verdicts.items()}


class Practice(NamedTuple):
    patients: list[PracticePatient]
    example: PracticePatient | None
    """For the wall chart."""


def practice_for(program: Program, sheets: Mapping[str, Sheet]) -> Practice:
    lessons = _Lessons(program, sheets)
    search = PatientSearch(program, lessons.starts, lessons.limits, lessons.judge)
    for name, total in lessons.totals[:MOST_PATIENTS]:
        search.walk(partial(_distance, name, total))
    found = [patient for _, patient in search.found if patient.teaches]
    chosen: list[PracticePatient] = []
    taught: set[Hashable] = set()

    def worth(patient: PracticePatient) -> tuple[int, int]:
        return len(patient.results - taught), len(patient.teaches - taught)

    while found and len(chosen) < MOST_PATIENTS and worth(best := max(found, key=worth))[1]:
        chosen.append(best)
        taught |= best.teaches
    search.random.shuffle(chosen)
    return Practice(chosen, _worked_example(found) if len(sheets) == 1 else None)


def _distance(name: str, wanted: Decimal, patient: PracticePatient) -> Decimal:
    total = patient.verdicts[name].total
    return max(abs(end - wanted) for end in total) if total else Decimal("Infinity")


def _worked_example(patients: list[PracticePatient]) -> PracticePatient | None:
    """One with a clear result, a few points to add, and little to read."""

    def is_settled(patient: PracticePatient) -> bool:
        return all(v.possible - {PHONE} == {v.result} for v in patient.verdicts.values())

    def fitness(patient: PracticePatient) -> tuple[bool, int, int]:
        known = None not in patient.answers.values()
        return known, _earning(patient.verdicts), -sum(a != NO for a in patient.answers.values())

    return max(filter(is_settled, patients), key=fitness, default=None)


def _earning(verdicts: Mapping[str, PaperVerdict]) -> int:
    """How many items earn points, counted up to the few that an example needs."""
    spans = (span for verdict in verdicts.values() for span in verdict.points.values())
    return min(sum(bool(span and span.low) for span in spans), 3)


class _Lessons:
    """What there is to learn from the sheets, and which of it a patient teaches."""

    def __init__(self, program: Program, sheets: Mapping[str, Sheet]) -> None:
        self.program, self.sheets = program, sheets
        self.questioner = Questioner(program)
        self.starts = examples_written_down(program, MOST_PATIENTS)
        self.limits = [dict(answers) for answers in self._on_limits()]
        self.totals = [
            (name, limit.value)
            for name, sheet in sheets.items()
            for leaf in sheet.leaves
            if isinstance(leaf, Within) and leaf.name == sheet.total
            for limit in leaf.limits
        ]

    def judge(self, answers: Written) -> tuple[PracticePatient, set[Hashable]]:
        """A limit that the reader never comes to teaches nothing."""
        read: set[str] = set()
        verdicts = score_visit(self.sheets, answers, read)
        results = {name: verdict.as_answer for name, verdict in verdicts.items()}
        if (asked := self.questioner.asked(answers, results)) is None:
            return PracticePatient(answers, verdicts, frozenset()), {None}
        teaches: set[Hashable] = {(name, verdict.result) for name, verdict in verdicts.items()}
        teaches.update(self._lessons(asked, verdicts, read))
        # Reading a new question is progress too: it leads deeper into a flow chart.
        progress = {
            *teaches,
            ("earning", _earning(verdicts)),
            *([frozenset(read)] if len(verdicts) == 1 else read),
        }
        return PracticePatient(asked, verdicts, frozenset(teaches)), progress

    def _lessons(
        self, answers: Written, verdicts: Mapping[str, PaperVerdict], read: set[str]
    ) -> Iterator[Hashable]:
        if any(verdict.result == PHONE and not verdict.total for verdict in verdicts.values()):
            return
        is_missing = any(answers[name] is None for name in read & answers.keys())
        for name, verdict in verdicts.items():
            decision = self.program.decisions[name]
            if is_missing and self.sheets[name].if_missing:
                yield name, verdict.result == UNDECIDED, [*decision.results][-1] in verdict.possible
            if verdict.total and (name, verdict.total.exact) in self.totals:
                yield name, verdict.total
            if verdict.result in decision.results:
                given = decision.values_in(verdict.result)
                yield from (dose for dose in verdict.quoted.items() if dose[0] in given)
        for place, limit in enumerate(self.limits):
            if limit.keys() <= read and limit.items() <= answers.items():
                yield place

    def _on_limits(self) -> Iterator[Written]:
        """The last value that meets each limit, and the first that does not."""
        pairs: dict[tuple[tuple[str, Given], ...], None] = {}
        limits: list[tuple[dict[str, Given], Decimal]]
        for leaf in (leaf for sheet in self.sheets.values() for leaf in sheet.leaves):
            if isinstance(leaf, Within) and leaf.name in self.program.questions:
                limits = [({}, limit.value) for limit in leaf.limits]
            elif isinstance(leaf, Strip):
                limits = list(self._typical_cell(leaf))
            elif isinstance(leaf, Found) and isinstance(leaf.other, str):
                limits = list(islice(self._cells(leaf.table), _MOST_CELLS))
            else:
                continue
            name = names_read(leaf)[-1]
            grid = grid_of(self.program, name)
            for keys, limit in limits:
                near = [grid.nearest(limit + steps * grid.step) for steps in (-1, 0, 1)]
                verdicts = [leaf.holds({**keys, name: value}) for value in near]
                sides = near[:2] if verdicts[0] != verdicts[1] else near[1:]
                if keys.keys() <= self.program.questions.keys():
                    pairs |= dict.fromkeys((*keys.items(), (name, value)) for value in sides)
        return map(dict, pairs)

    def _typical_cell(self, strip: Strip) -> Iterator[tuple[dict[str, Given], Decimal]]:
        places, keys = [], {}
        for axis in strip.axes:
            typical = self.starts[0].get(axis.name)
            near = axis.places(typical) if typical is not None else ()
            places.append(near[-1] if near else len(axis.values) // 2)
            keys[axis.name] = self._written(axis.values[places[-1]])
        if isinstance(limit := strip.limit(*places), Decimal):
            yield keys, limit

    def _cells(self, table: ValueTable) -> Iterator[tuple[dict[str, Given], Decimal]]:
        for bands, number in zip(product(*table.axes), table.cells, strict=True):
            if number is not None:
                yield {band.name: self._written(band) for band in bands}, number

    def _written(self, listed: Given | Band) -> Given:
        if isinstance(listed, Answered):
            return listed.answers[0]
        if isinstance(listed, Within) and isinstance(
            value := sample(self.program, listed), Decimal
        ):
            return grid_of(self.program, listed.name).nearest(value)
        return sample(self.program, listed)
