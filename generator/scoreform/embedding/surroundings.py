"""Filling in a host's own questions, for several people in one record, and checking each score."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from random import Random

from scoreform.cases.plan import Plan
from scoreform.crosstest.screens import misread
from scoreform.crosstest.session import FieldMismatch, FormSession, Job, Mismatch, RunTally
from scoreform.embedding.entries import Reuse
from scoreform.embedding.host_cases import HostCases
from scoreform.embedding.names import asked_field
from scoreform.embedding.reference import host_answers, value_of
from scoreform.engines.javarosa import JavaRosaRecord
from scoreform.engines.protocol import Reading, reading
from scoreform.expressions.types import YES
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE, Answer, Answers, Born
from scoreform.reference.evaluator import convert

_ROUNDS = 120
_ROUNDS_TO_A_DRAFT = 40
_ROUNDS_TO_A_SCREEN = 10
_TRIES_TO_SHOW = 12


@dataclass(frozen=True)
class HostSurroundings:
    reuse: Reuse
    score_path: str
    fixed: Mapping[str, str]
    """Answers that the user gave for the host's questions."""


@dataclass
class SurroundingsTally(RunTally):
    was_shown: bool = False
    reused: set[str] = field(default_factory=set)
    """The questions that took an answer from the host in some case."""


def try_surroundings(job: Job, plan: Plan, around: HostSurroundings) -> SurroundingsTally:
    with FormSession(job) as session:
        return _Household(session, plan, around).run()


def _entries(repeats: list[str]) -> list[Mapping[str, int]]:
    """Three of the innermost repeat, and two more in a second entry of each outer one."""
    if not repeats:
        return [{}]
    *outer, inner = repeats
    first = dict.fromkeys(repeats, 0)
    others = ({**first, repeat: 1, inner: n} for repeat in outer for n in range(2))
    return [*({**first, inner: n} for n in range(3)), *others]


class _Household:
    """After each change to one entry, all entries are compared with the evaluator."""

    def __init__(self, session: FormSession, plan: Plan, around: HostSurroundings) -> None:
        assert isinstance(session.record, JavaRosaRecord)
        self.session, self.record, self.form = session, session.record, session.job.form
        self.program, self.plan, self.around = session.program, plan, around
        self.random = Random(0)
        self.host = HostCases(self.record, self.program, plan, around.reuse, around.score_path)
        self.entries = _entries(self.form.repeats_around(around.score_path))
        self.typed: dict[int, Answers] = {}
        """What was answered in the score's own rows of each entry."""
        self.tally = SurroundingsTally(session.record.engine)

    def run(self) -> SurroundingsTally:
        purpose = "entries" if self.entries[1:] else "surroundings"
        for round in range(1, _ROUNDS + 1):
            changed = (round - 1) % len(self.entries)
            self.record.go_to(self.entries[changed])
            self._answer_host(is_to_be_shown=bool(round % 5))
            self._answer_score(changed)
            doing = f"changing entry {changed + 1}" if self.entries[1:] else "answering the form"
            if round % _ROUNDS_TO_A_DRAFT == 0:
                self.record.reopen()
                doing = "reopening a draft"
            for place in self.typed:
                self.record.go_to(self.entries[place])
                if round % _ROUNDS_TO_A_DRAFT == 0:
                    self._answer_score(place, only_if_lost=True)
                read = f"{doing}, in entry {place + 1}" if self.entries[1:] else doing
                self.tally.count(
                    purpose, self._check(place, read, round % _ROUNDS_TO_A_SCREEN == 0)
                )
        return self.tally

    def _answer_host(self, is_to_be_shown: bool) -> None:
        for _ in range(_TRIES_TO_SHOW if is_to_be_shown else 1):
            self.host.answer(self.random, self.around.fixed)
            if self.record.is_shown(self.around.score_path):
                return

    def _answer_score(self, place: int, only_if_lost: bool = False) -> None:
        """Hidden rows are filled too: what is left in them must not count.

        A draft keeps no hidden answer, so after reopening it those are put back.
        """
        if not only_if_lost:
            drawn = self.plan.space.draw(self.random)
            self.typed[place] = {name: self._undated(name, each) for name, each in drawn.items()}
        entering = self.session.expectation.entering
        texts = {fields.DETAILS: YES}
        for name, answer in self.typed[place].items():
            given = entering.entries(name, answer)
            for row in entering.rows(name):
                box = asked_field(row) if name in self.around.reuse.questions else row
                texts |= {box: given.get(row, "")} if box in self.form.nodes else {}
        lost = {box for box in texts if only_if_lost and not self.record.is_shown(box)}
        for box in (box for box in texts if box in lost or not only_if_lost):
            self.record.store(box, texts[box])

    def _undated(self, name: str, answer: Answer) -> Answer:
        """Here the date of the visit is the host's, or today."""
        if isinstance(answer, Born):
            return convert(self.program.measurements[name], answer)
        return answer

    def _check(self, place: int, doing: str, reads_screen: bool) -> Mismatch | None:
        record, reuse = self.record, self.around.reuse
        texts = {source.name: record.text(source.node.path) for source in reuse.host_fields()}
        if not record.is_shown(self.around.score_path):
            return None if not any(record.read().values()) else self._leftovers(doing, texts)
        self.tally.was_shown = True
        answers, asked = self._answers(place, texts)
        outcome, expected = self.session.expectation.of(answers)
        self.tally.reused.update(reuse.questions.keys() & answers.keys() - asked)
        differences = [
            *self.session.differences(expected),
            *self._asked_again(asked, expected),
            *self._recorded(texts),
        ]
        for language in (self.form.languages or [""]) if reads_screen and not differences else ():
            differences += misread(self.session, language, outcome, expected)
        wrong = tuple(each for each in differences if each.expected != each.found)
        context = {f"the form's {name}": text for name, text in texts.items()}
        return Mismatch(answers, wrong, None, doing, context) if wrong else None

    def _leftovers(self, doing: str, texts: Mapping[str, str]) -> Mismatch:
        held = (FieldMismatch(n, "", value) for n, value in self.record.read().items() if value)
        return Mismatch({}, tuple(held), None, f"{doing}, with the score hidden", texts)

    def _answers(self, place: int, texts: Mapping[str, str]) -> tuple[Answers, set[str]]:
        """The patient that this entry describes, and the reused questions to be asked again."""
        reuse, answers, asked = self.around.reuse, dict(self.typed[place]), set()
        for name in reuse.questions:
            question = self.program.questions[name]
            sources = reuse.host_fields(name)
            awaited = (s for s in sources if s.is_awaited and self.record.is_shown(s.node.path))
            if any(not texts[source.name] for source in awaited):
                del answers[name]
            elif given := host_answers(reuse, question, texts, self.record.text(VISIT_DATE)):
                answers[name] = given[0]
            else:
                asked.add(name)
                if asked_field(name) not in self.form.nodes:
                    del answers[name]
        return answers, asked

    def _asked_again(
        self, asked: set[str], expected: Mapping[str, Reading]
    ) -> Iterator[FieldMismatch]:
        for name in self.around.reuse.questions:
            for row in self.session.expectation.entering.rows(name):
                if (box := asked_field(row)) in self.form.nodes:
                    is_due = name in asked and expected[row]
                    yield FieldMismatch(box, is_due, self.record.is_shown(box))

    def _recorded(self, texts: Mapping[str, str]) -> Iterator[FieldMismatch]:
        for name, entry in self.around.reuse.recorded.items():
            expected = reading(str(value_of(entry, texts)))
            yield FieldMismatch(name, expected, reading(self.record.text(name)))
