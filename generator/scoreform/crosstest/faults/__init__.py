"""A test of the cross-test: faults are planted in a form, one at a time, for it to catch."""

import pickle
import time
from collections import Counter

from scoreform.cases.plan import Plan, plan_for
from scoreform.crosstest.faults.planting import Fault, faults_in
from scoreform.crosstest.faults.report import Fate, FaultReport, Survivor
from scoreform.crosstest.session import Job
from scoreform.definition.library import ScoreLike
from scoreform.engines.jvm import VERSION
from scoreform.engines.workers import cores, workers
from scoreform.engines.xform import XForm
from scoreform.releasing.release import prepare
from scoreform.system.progress import Progress, silently
from scoreform.targets.xlsform.forms import score_form

__all__ = ["Fate", "FaultReport", "Survivor", "plant_faults"]


def plant_faults(
    score: ScoreLike, *, plan: Plan | None = None, progress: Progress = silently
) -> FaultReport:
    """`plan` puts other cases in the place of the ordinary ones. A survivor raises nothing."""
    started = time.perf_counter()
    workers().warm_up(cores())
    release = prepare(score)
    name = release.definition.score.id
    form = XForm.parse(score_form(release.localisations).xml, f"{name}.xlsx")
    job = Job(form, release.localisations, fingerprint=release.fingerprint)
    # Pickled once, so that a worker knows it again and works out what to expect only once.
    shared = pickle.dumps((job, plan or plan_for(release.definition.program)))
    rows = [faults for row in form.nodes if (faults := faults_in(form, row))]
    planted = [fault for faults in rows for fault in faults]

    shares = [workers().submit(_fates_of, shared, faults) for faults in rows]
    fates: list[Fate] = []
    try:
        for share in shares:
            fates += share.result()
            progress(f"Planting faults in {name}", len(fates), len(planted))
    finally:
        for share in shares:
            share.cancel()
    return FaultReport(
        score=name,
        engine=VERSION,
        planted=len(planted),
        caught=fates.count(Fate.CAUGHT),
        equivalent=sum(fate not in (Fate.CAUGHT, Fate.UNEXPLAINED) for fate in fates),
        unexplained=fates.count(Fate.UNEXPLAINED),
        planted_by_kind=dict(Counter(fault.kind for fault in planted)),
        survivors=tuple(
            Survivor(fault.row, fault.column, fault.change, fate)
            for fault, fate in zip(planted, fates, strict=True)
            if fate is not Fate.CAUGHT
        ),
        seconds=round(time.perf_counter() - started, 3),
    )


def _fates_of(job_and_plan: bytes, faults: list[Fault]) -> list[Fate]:
    from scoreform.crosstest.faults.trial import fates_of  # Only the workers load the solver.

    return fates_of(job_and_plan, faults)
