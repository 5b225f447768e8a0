"""The cross-test of linked follow-up: both forms on JavaRosa, with the list passed between them.

When a case closes is written here a second time, or the test would agree with itself.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product
from typing import TYPE_CHECKING

from scoreform.cases.follow_up import witnesses
from scoreform.cases.plan import Plan
from scoreform.crosstest.case_list import Case, Submission, as_csv
from scoreform.crosstest.run import CrossTest, Run
from scoreform.crosstest.session import FormSession, Job
from scoreform.engines.protocol import Watch
from scoreform.engines.workers import workers
from scoreform.engines.xform import XForm
from scoreform.expressions.nodes import RESULT
from scoreform.expressions.numbers import Span
from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.i18n.localised import LocalisedScore
from scoreform.program import fields
from scoreform.program import follow_up as names
from scoreform.program.answers import VISIT_DATE, Answers, answer_text
from scoreform.program.display import display_of, figure
from scoreform.program.fields import CLIENT_ID, LAB_RESULT, PRACTICE, SITE, TREATMENT_STARTED
from scoreform.program.follow_up import CASE_ID, CLOSED, OPEN, STATUS, FollowUp
from scoreform.program.nodes import DRAWS
from scoreform.program.program import Program
from scoreform.reference.evaluator import Outcome
from scoreform.reference.follow_up import reasons_to_test
from scoreform.system.errors import Problem, ScoreformError

if TYPE_CHECKING:  # Only the workers start Java, and they have no use for openpyxl.
    from scoreform.engines.javarosa import JavaRosaRecord
    from scoreform.targets.xlsform.rows import Form

_COMPLETE = {("positive", YES), ("negative", YES), ("negative", NO)}
"""The laboratory results, each with whether treatment was started, that close a case."""
_IDS = ("007", "007", "A&B, \"1\" <2> 'é'")
"""One that is no number, the same again, and one that must survive XML and CSV."""
_NOTHING = Watch(frozenset(), frozenset())
_MISMATCHES_SHOWN = 3

Facts = Mapping[str, object]


@dataclass(frozen=True)
class FollowUpTrial:
    """One thing that was tried, with what the definition gives and what the forms did."""

    doing: str
    expected: Facts
    found: Facts

    @property
    def differences(self) -> list[str]:
        return [
            f"  {name}: the definition gives {wanted!r}, the form {found!r}"
            for name in {**self.expected, **self.found}
            if (wanted := self.expected.get(name)) != (found := self.found.get(name))
        ]


def with_follow_up(test: CrossTest, run: Run, screening: "Form", follow_up: "Form") -> CrossTest:
    """`test` with the cases of a linked pair added. Raises `ScoreformError` on any mismatch."""
    release = run.release
    if not release.definition.program.follow_up:
        return test
    forms = _opened(screening), _opened(follow_up)
    pair = workers().submit(_try_pair, *forms, release.localisations, run.plan)
    screenings, follow_ups = pair.result()
    trials = screenings + follow_ups
    if failed := [trial for trial in trials if trial.differences]:
        cause = f"Linked follow-up and the definition disagree in {len(failed):,} cases."
        shown = ("\n".join([f"When {t.doing}", *t.differences]) for t in failed[:_MISMATCHES_SHOWN])
        fix = "The forms were not used. Report this."
        file = release.definition.document.file
        raise ScoreformError(Problem("\n".join([cause, *shown]), fix, file))
    left_out = () if follow_ups else ("the follow-up form, since no case needed a test",)
    return replace(
        test,
        cases=test.cases + len(trials),
        cases_by_purpose={**test.cases_by_purpose, "follow_up": len(trials)},
        caveats=(*test.caveats, *left_out),
    )


def _opened(form: "Form") -> XForm:
    attachments = {media.name: media.content for media in form.attachments}
    return replace(XForm.parse(form.xml, f"{form.form_id}.xlsx"), attachments=attachments)


def _try_pair(
    screening: XForm, follow_up: XForm, localisations: tuple[LocalisedScore, ...], plan: Plan
) -> tuple[list[FollowUpTrial], list[FollowUpTrial]]:
    """Runs in a worker. The cases that the first form opens are the second form's list."""
    linked = localisations[0].program.follow_up
    assert linked
    visits = _Screening(Job(screening, localisations), linked)
    trials = list(visits.trials(plan.cases()))
    if not visits.cases or any(trial.differences for trial in trials):
        return trials, []
    return trials, list(_FollowingUp(follow_up, localisations, linked, visits.cases).trials())


def _entry(record: "JavaRosaRecord", program: Program, name: str, field: str, text: str) -> str:
    """Enter an ID or a site that the form accepts, and return it."""
    own = program.record.get(name)
    if own and (own.choices or own.choices_file):
        text = record.choices(field)[-1]
    elif own and own.example:
        text = own.example
    record.enter(field, text)
    return text


def _submitted(record: "JavaRosaRecord") -> Submission:
    return Submission.parse(record.submission(), record.form)


class _Screening:
    def __init__(self, job: Job, linked: FollowUp) -> None:
        self.job, self.linked = job, linked
        self.program = job.localisations[0].program
        self.cases: list[Case] = []

    def trials(self, cases: Iterable[Answers]) -> Iterator[FollowUpTrial]:
        with FormSession(self.job, watch=_NOTHING) as session:
            for answers in witnesses(self.program, cases):
                outcome = session.expectation.evaluator.evaluate(answers)
                for draw in self._draws(outcome):
                    yield from self._visit(session, answers, outcome, draw)

    def _draws(self, outcome: Outcome) -> list[int | None]:
        """The last draw that picks this person, and the first that does not."""
        if not self.program.draws:
            return [None]
        return [limit - 1, limit] if (limit := self._drawn_below(outcome)) else [0]

    def _drawn_below(self, outcome: Outcome) -> int:
        result = self.program.decisions[RESULT].results.get(outcome.verdicts[RESULT].result or "")
        return int((result.test_anyway or 0) * DRAWS) if result else 0

    def _visit(
        self, session: FormSession, answers: Answers, outcome: Outcome, draw: int | None
    ) -> Iterator[FollowUpTrial]:
        from scoreform.engines.javarosa import JavaRosaRecord

        program, record = self.program, session.record
        assert isinstance(record, JavaRosaRecord)
        session.start_again()
        client = _entry(record, program, CLIENT_ID, CLIENT_ID, _IDS[len(self.cases) % len(_IDS)])
        site = _entry(record, program, SITE, SITE, "North")
        patient = ", ".join(f"{name}={answer_text(answer)}" for name, answer in answers.items())
        needs_test = bool(reasons_to_test(program, outcome))
        if draw is not None:
            record.store(fields.DRAW, str(draw))
            needs_test |= draw < self._drawn_below(outcome)
            patient += f", draw={draw}"
        session.fill(answers)
        id, day = _submitted(record).entity.get("id"), record.text(VISIT_DATE)
        case = {
            "label": f"{client} ({day})",
            CLIENT_ID: client,
            SITE: site,
            VISIT_DATE: day,
            STATUS: OPEN,
            **dict(self._totals(outcome)),
        }
        for practice in YES, NO:
            record.enter(PRACTICE, practice)
            if practice == NO and not self.cases:
                session.reopen()  # A draft must keep its case's ID.
            sent, opens = _submitted(record), needs_test and practice == NO
            expected: dict[str, object] = {
                names.NEEDS_TEST: YES if needs_test else NO,
                CASE_ID: id if opens else "",
                "effect on the list": "create" if opens else "",
                "says that it is listed": opens,
            }
            found: dict[str, object] = {
                **{field: sent.values.get(field) for field in (names.NEEDS_TEST, CASE_ID)},
                "effect on the list": sent.effect,
                "says that it is listed": record.is_shown("note__listed"),
            }
            if opens:
                is_new = bool(id) and all(id != other["name"] for other in self.cases)
                expected |= {"list": names.list_name(program.about.id), "new ID": True, **case}
                found |= {"list": sent.entity.get("dataset"), "new ID": is_new, **sent.saved}
                self.cases.append(sent.applied_to({}))
            yield FollowUpTrial(f"screening {patient}, practice={practice}", expected, found)

    def _totals(self, outcome: Outcome) -> Iterator[tuple[str, str]]:
        for name in self.linked.carried:
            total, display = outcome.values[name], display_of(self.program, name)
            ends = total if isinstance(total, Span) else (total, total)
            for field, end in zip(fields.range_fields(self.program.nodes[name]), ends, strict=True):
                yield field, figure(end, display) if isinstance(end, Decimal) else ""


class _FollowingUp:
    def __init__(
        self,
        form: XForm,
        localisations: tuple[LocalisedScore, ...],
        linked: FollowUp,
        cases: list[Case],
    ) -> None:
        self.form, self.localisations, self.cases = form, localisations, cases
        self.program = localisations[0].program
        self.list_name = names.list_name(self.program.about.id)
        self.totals = [self.program.nodes[name] for name in linked.carried]
        ends = [end for total in self.totals for end in fields.range_fields(total)]
        self.copied = {CASE_ID: "name", CLIENT_ID: CLIENT_ID, SITE: SITE}
        """Each field that comes from the list, with its column there."""
        self.copied |= {names.SCREENED_ON: VISIT_DATE, **{names.earlier_field(e): e for e in ends}}
        self.closed = {"label": CLOSED, STATUS: CLOSED}
        self.closed |= dict.fromkeys([CLIENT_ID, VISIT_DATE, *ends], "")

    def trials(self) -> Iterator[FollowUpTrial]:
        record = self._open(self.cases)
        for case in self.cases:
            yield self._picked(record, case)
        yield from self._outcomes(record, self.cases[-1])
        yield from self._after_closing()
        yield self._typed(record, "taking back the choice of a person")
        yield self._typed(self._open([]), "the list is empty")

    def _with(self, cases: Iterable[Case]) -> XForm:
        attachments = {**self.form.attachments, f"{self.list_name}.csv": as_csv(cases)}
        return replace(self.form, attachments=attachments)

    def _open(self, cases: Iterable[Case]) -> "JavaRosaRecord":
        from scoreform.engines.javarosa import JavaRosaRecord

        return JavaRosaRecord(self._with(cases), _NOTHING)

    def _link(self, record: "JavaRosaRecord", case: Case) -> tuple[Facts, Facts]:
        """What must link the submission to its screening record, and what does."""
        sent = _submitted(record).values
        expected = {field: case.get(column, "") for field, column in self.copied.items()}
        return expected, {field: sent.get(field, "") for field in self.copied}

    def _picked(self, record: "JavaRosaRecord", case: Case) -> FollowUpTrial:
        record.enter(CASE_ID, case["name"])
        expected, found = map(dict, self._link(record, case))
        same = [c for c in self.cases if (c[CLIENT_ID], c[SITE]) == (case[CLIENT_ID], case[SITE])]
        shown = {"note__repeated": len(same) > 1, names.NOT_LISTED: False}
        shown |= {f"typed__{CLIENT_ID}": False, f"typed__{SITE}": False}
        for total in self.totals:
            ends = list(dict.fromkeys(filter(None, (case[e] for e in fields.range_fields(total)))))
            for count, row in enumerate(["", "__range"], 1):
                shown[row := f"earlier__{total.field}{row}"] = len(ends) == count
                for localised in self.localisations if shown[row] else ():
                    text = record.label(row, localised.form_language)
                    where = f"{row} in {localised.language}"
                    expected[where] = wanted = _earlier(localised, case[VISIT_DATE], ends)
                    found[where] = wanted if wanted in text.replace("\xa0", " ") else text
        expected |= {f"{row} is shown": is_shown for row, is_shown in shown.items()}
        found |= {f"{row} is shown": record.is_shown(row) for row in shown}
        return FollowUpTrial(f"picking {case['label']}", expected, found)

    def _outcomes(self, record: "JavaRosaRecord", case: Case) -> Iterator[FollowUpTrial]:
        """In one record, so that an answer which is hidden again is tried too."""
        results, reasons = (*fields.LAB_RESULTS, names.PENDING), names.STOP_REASONS
        for result, treated in product(results, (YES, NO, UNKNOWN)):
            is_complete = (result, treated) in _COMPLETE
            for reason in [""] if is_complete else [names.KEEP_OPEN, *reasons]:
                entered = {LAB_RESULT: result, TREATMENT_STARTED: treated}
                entered[names.STOP_REASON] = reason
                for practice in YES, NO:
                    entered[PRACTICE] = practice
                    yield self._outcome(record, case, entered, is_complete or reason in reasons)

    def _outcome(
        self, record: "JavaRosaRecord", case: Case, entered: Mapping[str, str], is_over: bool
    ) -> FollowUpTrial:
        for field, text in entered.items():
            if text:
                record.enter(field, text)
        sent, is_real = _submitted(record), entered[PRACTICE] == NO
        expected, found = map(dict, self._link(record, case))
        stored = {**entered, names.CASE_STATUS: CLOSED if is_over else OPEN}
        notes = {"note__closes": is_real and is_over, "note__stays_open": is_real and not is_over}
        expected |= {**stored, **notes, "effect on the list": "update" * (is_real and is_over)}
        found |= {field: sent.values.get(field, "") for field in stored}
        found |= {**{row: record.is_shown(row) for row in notes}, "effect on the list": sent.effect}
        if is_real and is_over:
            entity = {"dataset": self.list_name, "id": case["name"], "baseVersion": "1"}
            expected |= {**entity, **self.closed}
            found |= {**{key: sent.entity.get(key) for key in entity}, **sent.saved}
        doing = ", ".join(f"{field}={text}" for field, text in entered.items() if text)
        return FollowUpTrial(f"following up with {doing}", expected, found)

    def _after_closing(self) -> Iterator[FollowUpTrial]:
        case, *others = self.cases
        record = self._open(self.cases)
        yield _offers(record, self.cases, "every case is open")
        for field, text in (CASE_ID, case["name"]), (LAB_RESULT, "positive"):
            record.enter(field, text)
        record.enter(TREATMENT_STARTED, YES)
        later = [_submitted(record).applied_to(case), *others]
        yield _offers(self._open(later), others, "a case has been closed")
        record.form = self._with(later)
        record.reopen()
        record.choices(CASE_ID)  # Showing the question drops an answer that is no longer on offer.
        yield FollowUpTrial(
            "reopening a draft whose case has been closed", *self._link(record, case)
        )

    def _typed(self, record: "JavaRosaRecord", doing: str) -> FollowUpTrial:
        """A result can be recorded for someone who is not on the list, and closes nobody's case."""
        record.enter(CASE_ID, "")
        must_say = record.is_shown(names.NOT_LISTED) and record.is_required(names.NOT_LISTED)
        record.enter(names.NOT_LISTED, YES)
        typed = {
            name: _entry(record, self.program, name, f"typed__{name}", text)
            for name, text in ((CLIENT_ID, "0042"), (SITE, "South"))
        }
        for field, text in (LAB_RESULT, "positive"), (TREATMENT_STARTED, YES), (PRACTICE, NO):
            record.enter(field, text)
        expected, found = self._link(record, typed)
        must_type = record.is_required(f"typed__{CLIENT_ID}")
        return FollowUpTrial(
            f"{doing}, and the ID is typed",
            {**expected, "needs a person": True, "effect on the list": ""},
            {
                **found,
                "needs a person": must_say and must_type,
                "effect on the list": _submitted(record).effect,
            },
        )


def _offers(record: "JavaRosaRecord", cases: Iterable[Case], doing: str) -> FollowUpTrial:
    expected = [case["name"] for case in cases]
    return FollowUpTrial(doing, {"on offer": expected}, {"on offer": record.choices(CASE_ID)})


def _earlier(localised: LocalisedScore, day: str, ends: list[str]) -> str:
    total = localised.say("words.from_to", low=ends[0], high=ends[1]) if ends[1:] else ends[0]
    return localised.say("follow_up.earlier_total", date=day, total=total).replace("\xa0", " ")
