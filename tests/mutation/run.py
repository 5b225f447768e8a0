"""Testing every mutant of a score's form, on all cores."""

import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from scoreform.cases.plan import Plan, plan_for
from scoreform.crosstest.session import Job
from scoreform.definition.library import ScoreLike
from scoreform.engines.workers import cores
from scoreform.engines.xform import XForm
from scoreform.releasing.release import prepare
from scoreform.system.progress import Progress, silently
from scoreform.targets.xlsform.forms import score_form
from tests.mutation.mutants import mutants_of
from tests.mutation.report import MutationReport, Status
from tests.mutation.rows import require_modelled
from tests.mutation.tester import statuses_of


def run_mutants(
    score: ScoreLike, *, plan: Plan | None = None, progress: Progress = silently
) -> MutationReport:
    """`plan` replaces the ordinary cases. A surviving mutant raises nothing."""
    release = prepare(score)
    program = release.definition.program
    require_modelled(program)
    name = program.about.id
    form = XForm.parse(score_form(release.localisations).xml, f"{name}.xlsx")
    job = Job(form, release.localisations, fingerprint=release.fingerprint)
    # Pickled once, so that each process can cache what to expect under these bytes.
    shared = pickle.dumps((job, plan or plan_for(program)))
    by_row = [mutants for row in form.nodes if (mutants := mutants_of(form, row))]
    mutants = [mutant for those in by_row for mutant in those]

    statuses: list[Status] = []
    # Not scoreform's workers, which cannot import the tests. A running Java cannot be forked.
    with ProcessPoolExecutor(cores(), get_context("spawn")) as pool:
        for found in pool.map(partial(statuses_of, shared), by_row):
            statuses += found
            progress(f"Testing the mutants of {name}", len(statuses), len(mutants))
    return MutationReport(name, dict(zip(mutants, statuses, strict=True)))
