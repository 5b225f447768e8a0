"""Putting a score's form on Central: tested first, explained next, and a draft unless released."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from scoreform.building.bundle import follow_up_forms, keep_definition, passed, require_media
from scoreform.central.case_list import CaseList, make_list, plan_list, release_linked
from scoreform.central.config import read_account
from scoreform.central.connection import BECOME_MANAGER, TIMEOUT, Project, connect
from scoreform.central.hosts import tested_host
from scoreform.central.planning import UploadPlan, plan
from scoreform.central.relatives import Relatives, relatives_of
from scoreform.central.xform import own_key_of
from scoreform.crosstest.run import CrossTest, Run
from scoreform.definition.library import ScoreLike, later_versions
from scoreform.program.follow_up import SeenBy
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
class ListLimit:
    name: str
    seen_by: SeenBy
    losses: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Publication:
    server: str
    project: int
    fingerprint: str
    cases: int
    """The number of cases in the cross-test, which found no mismatch."""
    caveats: tuple[str, ...]
    """What the cross-test left out."""
    dry_run: bool
    forms: tuple[Upload, ...]
    cautions: tuple[str, ...]
    case_list: ListLimit | None = None
    """The entity list of a linked follow-up."""


def publish(
    score: ScoreLike,
    languages: Sequence[str] | None = None,
    *,
    release: bool = False,
    follow_up: bool = False,
    form: Path | str | None = None,
    beside: Collection[str] = (),
    accept_losses: bool = False,
    dry_run: bool = False,
    builds: Path | str = "build",
    project: int | None = None,
    config: Path | str | None = None,
    timeout: float = TIMEOUT,
    progress: Progress = silently,
) -> Publication:
    """Upload the score's own form or, with `form`, a host form that `embed` made.

    A follow-up form that is linked, or that Central already has, goes too without `follow_up`.
    `beside` has the ids of like forms that are meant to stay on the phones.
    A dry run raises whatever the real run would raise before its first change.
    """
    account = read_account(config, project)
    if form:
        prepared, forms, test = _host_forms(score, Path(form), languages, follow_up, progress)
    else:
        prepared = prepare(score, languages)
        require_media(prepared)
        forms = [score_form(prepared.localisations), *_follow_up_forms(prepared, follow_up)]
        test = _cross_tested(prepared, forms, progress)
    with connect(account, timeout) as central:
        _require_manager(central)
        last = forms[-1]
        if forms[1:] and not (follow_up or last.entity_list or central.find("forms", last.form_id)):
            forms.pop()
        plans, cases = _planned(central, prepared, forms, release, beside)
        problems = [p for each in plans for p in _obstacles(each, each.form.form_id, accept_losses)]
        problems += _obstacles(cases, cases.name, accept_losses) if cases else ()
        if problems:
            raise ScoreformError(*problems)
        if not dry_run:
            keep_definition(prepared, Path(builds))  # For `batch` to score the submissions by.
            if cases:
                make_list(central, cases, release)
            _upload(central, [each for each in plans if not each.is_live], cases, release)
    return Publication(
        server=account.server,
        project=account.project,
        fingerprint=prepared.fingerprint,
        cases=test.cases,
        caveats=test.caveats,
        dry_run=dry_run,
        forms=tuple(_outcome(each, release) for each in plans),
        cautions=tuple(_cautions(prepared)),
        case_list=ListLimit(cases.name, cases.seen_by, cases.losses, cases.notes)
        if cases
        else None,
    )


def _follow_up_forms(prepared: Release, is_asked_for: bool) -> list[Form]:
    forms = follow_up_forms(prepared)
    if is_asked_for and not forms:
        cause = "It says 'laboratory: no', so it has no follow-up form."
        file = prepared.definition.document.file
        raise ScoreformError(Problem(cause, "Leave out --follow-up.", file))
    return forms


def _host_forms(
    score: ScoreLike,
    path: Path,
    languages: Sequence[str] | None,
    follow_up: bool,
    progress: Progress,
) -> tuple[Release, list[Form], CrossTest]:
    if languages:
        cause = "A host form goes up in the languages that it has."
        raise ScoreformError(Problem(cause, "Leave out --lang.", path))
    prepared, host, test = tested_host(score, path, progress)
    others = _follow_up_forms(prepared, True) if follow_up else []
    if any(form.entity_list for form in others):
        cause = "A host form puts nobody on the list that the linked follow-up form reads."
        raise ScoreformError(Problem(cause, "Leave out --follow-up.", path))
    return prepared, [host, *others], test


def _cross_tested(release: Release, forms: Sequence[Form], progress: Progress) -> CrossTest:
    """Cross-test the XML that will be uploaded. Only its version and key may change afterwards."""
    require_fit_for_use(release)
    return passed(Run.begun(release, forms[0]), forms[0], next(iter(forms[1:]), None), progress)


def _require_manager(central: Project) -> None:
    if "form.update" not in central.get()["verbs"]:
        cause = f"This user may not change the forms of project {central.account.project}."
        raise ScoreformError(Problem(cause, BECOME_MANAGER, central.account.server))


def _planned(
    central: Project,
    prepared: Release,
    forms: Sequence[Form],
    release: bool,
    beside: Collection[str],
) -> tuple[list[UploadPlan], CaseList | None]:
    bases = [origin.id for origin in prepared.definition.score.adapted_from]
    relatives = relatives_of(central, forms[0], bases, beside)
    first = _plan_with_key(central, forms[0], relatives)
    first = replace(
        first,
        refusals=first.refusals + (relatives.refusals if release else ()),
        notes=first.notes + relatives.on_phones,
    )
    plans = [first]
    for form in forms[1:]:
        theirs = relatives_of(central, form, [f"{base}-follow-up" for base in bases], ())
        # A follow-up form holds IDs and laboratory results, so it is no less secret.
        plans.append(_plan_with_key(central, form, theirs, own_key_of(first.form.xml)))
    program = prepared.definition.program
    if not (program.follow_up and first.form.entity_list):
        return plans, None
    keyed = [each.form for each in plans]
    return plans, plan_list(central, program, program.follow_up.seen_by, keyed)


def _plan_with_key(central: Project, form: Form, relatives: Relatives, key: str = "") -> UploadPlan:
    """A new form that follows an encrypted one gets its key, or is refused."""
    if not key and len(relatives.keys) == 1:
        (key,) = relatives.keys
    planned = plan(central, form, key)
    if own_key_of(planned.form.xml):
        return planned
    if not planned.was_released:
        return replace(planned, refusals=planned.refusals + relatives.key_problems(form.form_id))
    if relatives.keys or relatives.trashed:
        note = "It is not encrypted with a key of its own, though a form that it follows is."
        return replace(planned, notes=(*planned.notes, note))
    return planned


def _obstacles(plan: UploadPlan | CaseList, name: str, accept_losses: bool) -> Iterator[Problem]:
    yield from plan.refusals
    if not accept_losses:
        fix = "Nothing was uploaded. If you mean this, add --accept-losses."
        yield from (Problem(loss, fix, name) for loss in plan.losses)


def _upload(
    central: Project, plans: Sequence[UploadPlan], cases: CaseList | None, release: bool
) -> None:
    """Upload every draft before releasing any, so that one refusal releases nothing."""
    for each in plans:
        if not each.is_draft:
            central.post(
                *(("forms", each.form.form_id, "draft") if each.exists else ("forms",)),
                data=each.xml.encode(),
                headers={"Content-Type": "application/xml"},
                # Central treats even ignoreWarnings=false as true.
                params={"ignoreWarnings": "true"} if each.has_warnings else {},
            )
        # Also to a draft that is there already, since an earlier run may have stopped half-way.
        if cases and cases.is_read_by(each.form):
            central.attach(each.form.form_id, cases.empty_file)
        for media in each.form.attachments:
            central.attach(each.form.form_id, media)
    for each in plans if release else ():
        if cases and cases.is_read_by(each.form):
            release_linked(central, each.form.form_id, cases)
        else:
            central.post("forms", each.form.form_id, "draft", "publish")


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
