"""Putting a score's form on Central: tested first, explained next, and a draft unless released."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scoreform.building.bundle import follow_up_forms, keep_definition, require_media
from scoreform.central.config import read_account
from scoreform.central.connection import TIMEOUT, Project, connect
from scoreform.central.planning import UploadPlan, plan
from scoreform.crosstest.run import Run
from scoreform.definition.library import ScoreLike, later_versions
from scoreform.releasing.fitness import require_fit_for_use
from scoreform.releasing.release import Release, prepare
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.progress import Progress, silently
from scoreform.targets.xlsform.forms import score_form
from scoreform.targets.xlsform.rows import Form


@dataclass(frozen=True)
class Upload:
    form_id: str
    version: str
    state: Literal["draft", "released"]
    changed: bool
    """False if Central already had this very form in this state."""
    losses: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Publication:
    server: str
    project: int
    fingerprint: str
    cases: int
    caveats: tuple[str, ...]
    """What the cross-test left out."""
    """The number of cases in the cross-test, which found no mismatch."""
    dry_run: bool
    forms: tuple[Upload, ...]
    cautions: tuple[str, ...]


def publish(
    score: ScoreLike,
    languages: Sequence[str] | None = None,
    *,
    release: bool = False,
    follow_up: bool = False,
    accept_losses: bool = False,
    dry_run: bool = False,
    builds: Path | str = "build",
    project: int | None = None,
    config: Path | str | None = None,
    timeout: float = TIMEOUT,
    progress: Progress = silently,
) -> Publication:
    """A follow-up form that Central already has is kept in step, even without `follow_up`."""
    account = read_account(config, project)
    prepared = prepare(score, languages)
    require_media(prepared)
    forms = [score_form(prepared.localisations), *follow_up_forms(prepared)]
    if follow_up and not forms[1:]:
        cause = "It says 'laboratory: no', so it has no follow-up form."
        file = prepared.definition.document.file
        raise ScoreformError(Problem(cause, "Leave out --follow-up.", file))
    cases, caveats = _cross_tested(prepared, forms[0], progress)
    with connect(account, timeout) as central:
        if forms[1:] and not follow_up and not central.find("forms", forms[1].form_id):
            forms.pop()
        plans = [plan(central, form) for form in forms]
        if problems := [p for each in plans for p in _obstacles(each, accept_losses or dry_run)]:
            raise ScoreformError(*problems)
        if not dry_run:
            keep_definition(prepared, Path(builds))  # For `batch` to score the submissions by.
            _upload(central, [each for each in plans if not each.is_live], release)
    return Publication(
        server=account.server,
        project=account.project,
        fingerprint=prepared.fingerprint,
        cases=cases,
        caveats=caveats,
        dry_run=dry_run,
        forms=tuple(_outcome(each, release) for each in plans),
        cautions=tuple(_cautions(prepared)),
    )


def _cross_tested(release: Release, form: Form, progress: Progress) -> tuple[int, tuple[str, ...]]:
    """Cross-test the XML that will be uploaded. Only its version may change afterwards."""
    require_fit_for_use(release)
    test = Run.begun(release, form).passed(progress)
    return test.cases, test.caveats


def _obstacles(plan: UploadPlan, accept_losses: bool) -> Iterator[Problem]:
    yield from plan.refusals
    if not accept_losses:
        fix = "Nothing was uploaded. If you mean this, add --accept-losses."
        yield from (Problem(loss, fix, plan.form.form_id) for loss in plan.losses)


def _upload(central: Project, plans: Sequence[UploadPlan], release: bool) -> None:
    """Upload every draft before releasing any, so that one refusal releases nothing."""
    for each in plans:
        if not each.is_draft:
            central.ask(
                "POST",
                *(("forms", each.form.form_id, "draft") if each.exists else ("forms",)),
                data=each.xml.encode(),
                headers={"Content-Type": "application/xml"},
                # Central treats even ignoreWarnings=false as true.
                params={"ignoreWarnings": "true"} if each.has_warnings else {},
            )
        # Also to a draft that is there already, since an earlier run may have stopped half-way.
        for media in each.form.attachments:
            place = "forms", each.form.form_id, "draft", "attachments", media.name
            central.ask(
                "POST", *place, data=media.content, headers={"Content-Type": media.media_type}
            )
    for each in plans if release else ():
        central.ask("POST", "forms", each.form.form_id, "draft", "publish")


def _outcome(plan: UploadPlan, release: bool) -> Upload:
    return Upload(
        form_id=plan.form.form_id,
        version=plan.version,
        state="released" if release or plan.is_live else "draft",
        changed=not plan.is_live and (release or not plan.is_draft),
        losses=plan.losses,
        notes=plan.notes,
    )


def _cautions(prepared: Release) -> Iterator[str]:
    yield from map(str, later_versions(prepared.definition))
    state, by, on = prepared.localisations[0].approval
    if state == "none":
        yield "No approval is recorded, and the form says so."
    elif state == "void":
        yield f"The score has changed since {by} approved it on {on}, and the form says so."
    for localised in prepared.localisations:
        if not localised.reviewed:
            language = localised.language
            yield f"The translation into '{language}' is unreviewed, and the form says so."
