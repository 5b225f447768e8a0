"""The cross-test: a form on a real engine, against the reference evaluator."""

import math
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from scoreform.cases.plan import Plan, plan_for
from scoreform.crosstest import edited
from scoreform.crosstest.caveats import caveats
from scoreform.crosstest.comparison import FormComparison, Original, compare, original_of
from scoreform.crosstest.diagnosis import Diagnosis, diagnose, simplest
from scoreform.crosstest.form_file import FormFile, read_form
from scoreform.crosstest.session import EngineName, Job, RunTally, expectation_of
from scoreform.crosstest.shares import try_context, try_listed, try_share
from scoreform.engines.workers import cores, workers
from scoreform.engines.xform import XForm
from scoreform.releasing.release import Release
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.progress import Progress, silently

if TYPE_CHECKING:
    from scoreform.targets.xlsform.rows import Form

_SHARE = 12_000
"""The most cases of the decision space that one worker takes at a time."""
_ROWS_IN_A_SHARE = 1_000_000
"""Of the other cases: their number times the rows of the form."""
_CASES_PER_OTHER_CONTEXT = 200


@dataclass(frozen=True)
class CrossTest:
    score: str
    fingerprint: str
    form: str
    engine: str
    cases: int
    mismatches: int
    seconds: float
    exhaustive: bool
    """Whether every combination of patterns was tried."""
    patterns: int
    """How many combinations there are."""
    cases_by_purpose: Mapping[str, int]
    cases_by_result: Mapping[str, int]
    languages: tuple[str, ...]
    not_compared: tuple[str, ...] = ()
    """Rows of the built form that an edited one lacks."""
    reworded: tuple[str, ...] = ()
    """Its rows whose texts are not as built. Only a person can check those."""
    caveats: tuple[str, ...] = ()
    """All that was not checked. Each completes the words "Not checked:"."""
    diagnoses: tuple[Diagnosis, ...] = ()
    compared: tuple[str, ...] = ()
    """In an audit of somebody else's form, the totals and results that it has."""
    set_aside: tuple[str, ...] = ()
    """Its rows in another dialect, which were not run."""
    warnings: tuple[Diagnosis, ...] = ()
    """Results that it shows too early on a web page, but not screen by screen."""


def of_own_form(
    release: Release, plan: Plan, engine: EngineName, started: float, progress: Progress
) -> CrossTest:
    from scoreform.targets.xlsform.forms import score_form

    run = Run(release, plan, _as_built(score_form(release.localisations)), engine, started)
    run.begin()
    return _without_follow_up(run.finish(progress), release)


def of_their_form(
    release: Release,
    plan: Plan,
    form: Path,
    mapping: Path | str | None,
    answers: Mapping[str, str],
    engine: EngineName,
    started: float,
    progress: Progress,
) -> CrossTest:
    """In an edited copy of the built form, an edit that changes what a row means is refused."""
    theirs = read_form(form)
    could_be_ours = not mapping and any("__" in name for name in theirs.form.nodes)
    original = original_of(theirs.form, release) if could_be_ours else None
    if original and edited.is_edited_copy(theirs.form, original.form):
        run = Run(original.release, plan, original.form, engine, started)
        run.begin_edited(theirs, original, answers)
        return _without_follow_up(run.finish(progress), release)

    from scoreform.crosstest.audit.run import audit

    program = release.definition.program
    progress(f"Auditing {theirs.form.file}", 0, None)
    found = audit(program, theirs, plan, mapping, engine, answers)
    return CrossTest(
        score=program.about.id,
        fingerprint=release.fingerprint,
        form=theirs.form.file,
        engine=found.tally.engine,
        cases=found.tally.cases.total(),
        mismatches=found.tally.mismatches,
        seconds=round(time.perf_counter() - started, 3),
        exhaustive=found.is_exhaustive,
        patterns=plan.space.size,
        cases_by_purpose=dict(found.tally.cases),
        cases_by_result=dict(found.tally.results),
        languages=theirs.form.languages,
        caveats=found.caveats,
        diagnoses=found.diagnoses,
        compared=found.compared,
        set_aside=found.set_aside,
        warnings=found.warnings,
    )


@dataclass
class Run:
    """A cross-test that goes on in the workers while the caller does something else."""

    release: Release
    plan: Plan
    built: XForm
    engine: EngineName = "javarosa"
    started: float = field(default_factory=time.perf_counter)

    def __post_init__(self) -> None:
        self._job = Job(
            self.built, self.release.localisations, self.engine, {}, self.release.fingerprint
        )
        self._rows: Mapping[str, int] = {}
        self._changed: list[str] = []
        self._comparison = FormComparison()
        self._shares: list[Future[RunTally]] = []

    @classmethod
    def begun(cls, release: Release, form: "Form") -> "Run":
        run = cls(release, plan_for(release.definition.program), _as_built(form))
        run.begin()
        return run

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *_: object) -> None:
        """Drop the work that has not started, or the program would wait for it before it ends."""
        for share in self._shares:
            share.cancel()

    def begin(self) -> None:
        job, plan, submit = self._job, self.plan, workers().submit
        swept = plan.space.size if plan.sweeps else 0
        # A second engine takes a while to reach its speed, so it joins only a long test.
        tries = sum(map(len, plan.listed.values())) + 4 * len(self.release.definition.program.place)
        shares = min(max(tries * len(job.form.nodes) // _ROWS_IN_A_SHARE, 1), cores())
        with_space = 0 < swept <= _SHARE
        self._shares += (
            submit(try_listed, job, plan, with_space, n, shares) for n in range(shares)
        )
        if swept > _SHARE:
            # Each core gets the same number of shares.
            size = math.ceil(swept / (cores() * math.ceil(swept / _SHARE / cores())))
            starts = range(0, swept, size)
            self._shares += (submit(try_share, job, plan.space, n, n + size) for n in starts)

    def begin_edited(
        self, theirs: FormFile, original: Original, answers: Mapping[str, str]
    ) -> None:
        form, program, plan = theirs.form, self.release.definition.program, self.plan
        watch = expectation_of(form, program).everything
        not_run = list(edited.not_run(theirs, self.built, watch, self.engine))
        self._comparison = compare(theirs, original, watch)
        self._comparison.caveats += not_run
        self._rows = {name: row for name in form.nodes if (row := theirs.row(name))}
        self._changed = edited.changed_rows(form, self.built, watch)
        if at_edits := list(edited.at_edited_numbers(form, self._changed, program, plan)):
            self.plan = replace(plan, listed={**plan.listed, "edits": at_edits})

        renamed = self._comparison.languages
        job = Job(
            form, original.localisations, self.engine, answers, as_built=False, renamed=renamed
        )
        first, *others = workers().submit(edited.contexts, job, plan.space.plainest()).result()
        self._job = replace(job, context=first)
        self.begin()
        cases = list(self.plan.sample(_CASES_PER_OTHER_CONTEXT).cases())
        self._shares += (
            workers().submit(try_context, replace(job, context=c), cases) for c in others
        )

    def finish(self, progress: Progress = silently) -> CrossTest:
        program, tally = self.release.definition.program, RunTally()
        with self:
            for done, share in enumerate(self._shares):
                progress(f"Cross-testing {program.about.id}", done, len(self._shares))
                tally.add(share.result())
        progress(f"Cross-testing {program.about.id}", len(self._shares), len(self._shares))
        return CrossTest(
            score=program.about.id,
            fingerprint=self.release.fingerprint,
            form=self._job.form.file,
            engine=tally.engine,
            cases=tally.cases.total(),
            mismatches=tally.mismatches,
            diagnoses=tuple({d.field: d for d in reversed([*self._diagnoses(tally)])}.values()),
            seconds=round(time.perf_counter() - self.started, 3),
            exhaustive=self.plan.exhaustive,
            patterns=self.plan.space.size,
            cases_by_purpose=dict(tally.cases),
            cases_by_result={result: count for result, count in tally.results.items() if result},
            languages=self._job.form.languages,
            not_compared=tuple(self._comparison.missing),
            reworded=tuple(self._comparison.reworded),
            caveats=tuple(caveats(program, self.plan, tally, self._comparison)),
        )

    def passed(self, progress: Progress = silently) -> CrossTest:
        """For a form that is about to go out. Raises `ScoreformError` on any mismatch."""
        test = self.finish(progress)
        if test.mismatches:
            cause = f"The form and the definition disagree in {test.mismatches:,} cases."
            shown = "\n\n".join(map(str, test.diagnoses))
            fix = "The form was not used. Rescale any very large or small value, or report this."
            raise ScoreformError(
                Problem(f"{cause}\n{shown}", fix, self.release.definition.document.file)
            )
        return test

    def _diagnoses(self, tally: RunTally) -> Iterator[Diagnosis]:
        for mismatch in tally.first_mismatches[:5]:
            simple = workers().submit(simplest, self._job, mismatch, self.plan.space.plainest())
            yield diagnose(simple.result(), self._job.form, self.built, self._changed, self._rows)


def _without_follow_up(test: CrossTest, release: Release) -> CrossTest:
    if not release.definition.program.follow_up:
        return test
    left_out = "the list of cases and the follow-up form, which only a build tests"
    return replace(test, caveats=(*test.caveats, left_out))


def _as_built(form: "Form") -> XForm:
    return XForm.parse(form.xml, f"{form.form_id}.xlsx")
