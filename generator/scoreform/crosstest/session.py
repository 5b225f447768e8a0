"""One form, filled in for patient after patient and compared with the evaluator each time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import import_module
from typing import Literal

from scoreform.crosstest.entering import has_first_layout
from scoreform.crosstest.expectation import UNANSWERED, Expectation, State
from scoreform.engines.protocol import Engine, Loading, Reading, Watch
from scoreform.engines.xform import XForm
from scoreform.expressions.types import YES
from scoreform.i18n.localised import LocalisedScore
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE, Answer, Answers, Born
from scoreform.program.program import Program
from scoreform.reference.evaluator import Outcome

EngineName = Literal["javarosa", "web-forms", "enketo"]
_ENGINES = {
    "javarosa": ("javarosa", "JavaRosaRecord"),
    "web-forms": ("web", "open_in_web_forms"),
    "enketo": ("web", "open_in_enketo"),
}
_KEPT_MISMATCHES = 3
_MOST_CHANGES_ONE_BY_ONE = 3
"""Each answer recomputes all that follows from the total, so more than these go in together."""
_IN_PART = "(in part)"


@dataclass(frozen=True)
class Job:
    """All that is needed to test a form, in this process or in another."""

    form: XForm
    localisations: tuple[LocalisedScore, ...]
    engine: EngineName = "javarosa"
    context: Mapping[str, str] = field(default_factory=dict)
    """Answers to questions that a programme has added around the score."""
    fingerprint: str = ""
    """What the form must hold, if that is known."""
    as_built: bool = True
    """Then a row that is missing counts as one that is never shown."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The code of each language that the form does not call as a build would."""

    def localised_in(self, language: str) -> LocalisedScore | None:
        """None if there are no texts to compare with."""
        code = self.renamed.get(language)
        fitting = (
            e for e in self.localisations if e.language == code or e.form_language == language
        )
        return next(fitting, None)


def expectation_of(form: XForm, program: Program) -> Expectation:
    return Expectation(program, has_first_layout(form, program))


@dataclass(frozen=True)
class FieldMismatch:
    field: str
    expected: Reading
    found: Reading


@dataclass(frozen=True)
class Mismatch:
    answers: Answers
    differences: tuple[FieldMismatch, ...]
    before: Answers | None = None
    """The answers that these replaced in the same record."""
    doing: str = ""
    """Anything done besides answering, such as reopening a draft."""
    context: Mapping[str, str] = field(default_factory=dict)


@dataclass
class RunTally:
    engine: str = ""
    cases: Counter[str] = field(default_factory=Counter)
    """By what they are for."""
    results: Counter[str] = field(default_factory=Counter)
    screens_read: set[str] = field(default_factory=set)
    """The results whose screens were read."""
    mismatches: int = 0
    first_mismatches: list[Mismatch] = field(default_factory=list)

    def count(self, purpose: str, mismatch: Mismatch | None) -> None:
        self.cases[purpose] += 1
        if mismatch:
            self.mismatches += 1
            if len(self.first_mismatches) < _KEPT_MISMATCHES:
                self.first_mismatches.append(mismatch)

    def add(self, other: "RunTally") -> None:
        self.engine = other.engine
        self.cases += other.cases
        self.results += other.results
        self.screens_read |= other.screens_read
        self.mismatches += other.mismatches
        self.first_mismatches += other.first_mismatches


def _refusal(box: str, text: str) -> FieldMismatch:
    return FieldMismatch(box, f"accepts {text}", "refuses it")


def results_named(program: Program, outcome: Outcome) -> Iterator[str]:
    for name, verdict in outcome.verdicts.items():
        if verdict.result:
            yield program.decisions[name].result_name(verdict.result)


def open_engine(name: EngineName) -> Engine:
    module, opener = _ENGINES[name]
    engine: Engine = getattr(import_module(f"scoreform.engines.{module}"), opener)
    return engine


class FormSession:
    """Changes only the answers that differ, as a health worker who goes back would."""

    def __init__(
        self, job: Job, expectation: Expectation | None = None, watch: Watch | None = None
    ) -> None:
        self.job = job
        self.program = job.localisations[0].program
        self.expectation = expectation or expectation_of(job.form, self.program)
        spoken_of, present = watch or self.expectation.everything, job.form.nodes.keys()
        self.watch = Watch(
            spoken_of.values.intersection(present), spoken_of.visible.intersection(present)
        )
        self.record = open_engine(job.engine)(job.form, self.watch)
        self.tally = RunTally(self.record.engine)
        self._absent = dict.fromkeys(spoken_of.visible.difference(present), False)
        self._entries = lru_cache(8_192)(self._entries_for)
        measurements = self.program.measurements.values()
        self._defaults = {
            fields.unit_field(q.name): q.first_unit for q in measurements if q.first_unit
        }
        self._begin()

    def __enter__(self) -> "FormSession":
        return self

    def __exit__(self, *_: object) -> None:
        self.record.close()

    def start_again(self) -> None:
        self.record.start_again()
        self._begin()

    def _begin(self) -> None:
        self._entered = dict(self._defaults)
        self._settled: dict[str, Answer] = dict.fromkeys(self.program.questions, UNANSWERED)
        """The answers that the record holds in full. A hidden question's has to wait."""
        self._answers: Answers | None = None
        self._refused: list[FieldMismatch] = []
        for name, text in self.job.context.items():
            self.record.store(name, text)
        self._wants_details = fields.DETAILS in self.job.form.nodes

    def run(self, purpose: str, cases: Iterable[Answers]) -> None:
        for answers in cases:
            self.tally.count(purpose, self.check(answers))

    def check(self, answers: Answers, doing: str = "") -> Mismatch | None:
        outcome, expected = self.expectation.of(answers)
        self.tally.results.update(results_named(self.program, outcome))
        return self.check_against(answers, expected, doing)

    def check_against(self, answers: Answers, expected: State, doing: str = "") -> Mismatch | None:
        before = self._answers
        self.fill(answers)
        differences = self.differences(expected)
        return (
            Mismatch(answers, differences, before, doing, self.job.context) if differences else None
        )

    def differences(self, expected: State) -> tuple[FieldMismatch, ...]:
        self.unfold()
        found = self.record.read()
        if not self._refused and found.items() <= expected.items():
            lacks_nothing = not self.job.as_built or self._absent.items() <= expected.items()
            if lacks_nothing:
                return ()
        agree = self.expectation.agree
        held = {**found, **self._absent} if self.job.as_built else found
        differing = (
            n for n, value in held.items() if n in expected and not agree(n, expected[n], value)
        )
        return (
            *self._refused,
            *(FieldMismatch(n, expected[n], held[n]) for n in sorted(differing)),
        )

    def unfold(self) -> None:
        """Ask for the details as soon as the form offers them, so that they are compared too."""
        if self._wants_details and self.record.is_shown(fields.DETAILS):
            self.show_details(True)

    def show_details(self, is_wanted: bool) -> None:
        """Set the tick box under the result, which must be on screen."""
        self.record.store(fields.DETAILS, YES if is_wanted else "")
        self._wants_details = False

    def reopen(self) -> None:
        """A draft may lose the tick, like any answer that is hidden."""
        self.record.reopen()
        self._wants_details = fields.DETAILS in self.job.form.nodes

    def fill(self, answers: Answers) -> None:
        self._answers = answers
        self._refused = []
        settled = self._settled
        changed = {
            name: answer
            for name, held in settled.items()
            if (answer := answers.get(name, UNANSWERED)) != held
        }
        if len(changed) > _MOST_CHANGES_ONE_BY_ONE and isinstance(self.record, Loading):
            texts = dict(entry for pair in changed.items() for entry in self._entries(*pair))
            refused = self.record.load(texts)
            self._refused = [_refusal(box, texts[box]) for box in refused if box != VISIT_DATE]
            self._entered |= texts
            settled |= changed
            return
        for name, answer in changed.items():
            settled[name] = answer if self._give(name, answer) else _IN_PART

    def _give(self, name: str, answer: Answer) -> bool:
        """Whether every field of the answer could be entered."""
        record, entered = self.record, self._entered
        for box, text in self._entries(name, answer):
            held = entered.get(box, "")
            # The main unit need not be chosen until another one has been.
            if held == text or (text == fields.MAIN_UNIT and not held and box != name):
                continue
            if not record.is_shown(box):
                return False
            # The cases' date of visit is fixed, and so is one day too long ago to be accepted.
            if not text or box == VISIT_DATE:
                record.store(box, text)
            elif not record.enter(box, text):
                self._refused.append(_refusal(box, text))
                return False
            self._note_entry(name, box, text)
        return True

    def _note_entry(self, name: str, box: str, text: str) -> None:
        """The form withdraws the reason for having no number when a box or the unit changes."""
        missing = self.expectation.entering.missing(name)
        if missing in self.job.form.nodes[box].clears and self._entered.get(box, "") != text:
            self._entered.pop(missing, None)
        self._entered[box] = text

    def _entries_for(self, name: str, answer: Answer) -> list[tuple[str, str]]:
        entering = self.expectation.entering
        if answer == UNANSWERED:
            shown = entering.untouched(name)
            hidden = (row for row in entering.rows(name) if row not in shown)
            return [*shown.items(), *((row, self._defaults.get(row, "")) for row in hidden)]
        visit = [(VISIT_DATE, answer.visit.isoformat())] if isinstance(answer, Born) else []
        return [*visit, *entering.entries(name, answer).items()]

    def force(self, name: str, box: str, text: str) -> None:
        """Put a value into one field of question `name`, past the form's own limits."""
        self.record.store(box, text)
        self._note_entry(name, box, text)
        self._settled[name] = _IN_PART
