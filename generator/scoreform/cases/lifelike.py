"""Lifelike patients: the worked examples, changed a little at a time."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from decimal import Decimal
from random import Random
from typing import Generic, TypeVar

from scoreform.program.answers import parse_answers
from scoreform.program.grid import grid_of
from scoreform.program.nodes import Given
from scoreform.program.program import Program

TRIES = 250
"""Changes tried at random, and again on the way to each number that is wanted."""
_FEWEST_HOSTS = 6
"""How many patients each limit is tried on."""

Written = Mapping[str, Given | None]
"""Answers as they are written on paper: in the main unit, and at the recorded precision."""

T = TypeVar("T")


def examples_written_down(program: Program, most: int) -> list[Written]:
    """With every gap filled. Without examples, one patient from the middle of each range."""
    given = [parse_answers(program.questions, typed)[0] for typed in program.examples[:most]]
    usual = {name: middling(program, name) for name in program.questions}
    written = [
        {
            name: grid_of(program, name).nearest(a) if isinstance(a, Decimal) else a
            for name, a in answers.items()
            if isinstance(a, Decimal | None) or (isinstance(a, str) and program.nodes[name].answers)
        }
        for answers in given
    ]
    for answers in reversed(written):
        usual |= {name: answer for name, answer in answers.items() if answer is not None}
    return [{**usual, **answers} for answers in written or [{}]]


def middling(program: Program, name: str) -> Given:
    if answers := program.nodes[name].answers:
        return answers[-1]
    grid = grid_of(program, name)
    if usual := program.measurements[name].usual:
        return grid.nearest((usual.low + usual.high) / 2)
    return grid[len(grid) // 2]


class PatientSearch(Generic[T]):
    """Keeps each patient who shows something that no earlier one did.

    `judge` scores a patient, and says what they show. `limits` are answers worth trying.
    """

    def __init__(
        self,
        program: Program,
        starts: Sequence[Written],
        limits: Sequence[Written],
        judge: Callable[[Written], tuple[T, set[Hashable]]],
    ) -> None:
        self.judge, self.random = judge, Random(0)
        self.found: list[tuple[Written, T]] = []
        self._seen: set[Hashable] = set()
        self._changes = [*limits]
        for name, question in program.questions.items():
            usual = question.answers or [start[name] for start in starts]
            options = dict.fromkeys([*usual, *[None] * question.optional])
            self._changes += ({name: option} for option in options)
        for start in starts:
            self._try(start)
        for _ in range(TRIES):
            self._try(self._changed(self.random.choice(self.found)[0], self.random.randint(1, 4)))
        # A limit or a gap shows only in a patient who gets as far as its question.
        gaps = [{name: None} for name, question in program.questions.items() if question.optional]
        for changes in limits[:TRIES], gaps[:TRIES]:
            for change in changes:
                hosts = min(len(self.found), max(TRIES // 2 // len(changes), _FEWEST_HOSTS))
                for answers, _ in self.random.sample(self.found, hosts):
                    self._try({**answers, **change})

    def walk(self, distance: Callable[[T], Decimal]) -> None:
        """Goes downhill from the nearest patient so far, until the distance is zero."""
        nearest = min(self.found, key=lambda patient: distance(patient[1]))
        for _ in range(TRIES):
            if not distance(nearest[1]):
                return
            tried = self._try(self._changed(nearest[0], self.random.randint(1, 2)))
            nearest = min(tried, nearest, key=lambda patient: distance(patient[1]))

    def _changed(self, answers: Written, times: int) -> Written:
        changed = dict(answers)
        for change in self.random.choices(self._changes, k=times):
            changed |= change
        return changed

    def _try(self, answers: Written) -> tuple[Written, T]:
        scored, shows = self.judge(answers)
        if not shows <= self._seen:
            self._seen |= shows
            self.found.append((answers, scored))
        return answers, scored
