"""The entity list that links a score's two forms, and the limit on who receives it.

Left to itself, Central makes the list when the form is released, and sends all of it to every
phone. So the list is made and limited here, before either form is uploaded.
"""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from io import StringIO

from scoreform.central import xform
from scoreform.central.connection import Project
from scoreform.program.fields import SITE
from scoreform.program.follow_up import SeenBy
from scoreform.program.media import Media
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError
from scoreform.targets.xlsform.rows import Form

_LIMITS = {
    "owner": {"type": "ownerOnly"},
    "site": {"type": "property", "rules": [{"datasetProperty": SITE, "actorProperty": SITE}]},
}


@dataclass(frozen=True)
class CaseList:
    name: str
    seen_by: SeenBy
    properties: tuple[str, ...]
    replaces_limit: bool = False
    """It has another limit on Central. Phones depend on that, so only a release changes it."""
    refusals: tuple[Problem, ...] = ()
    losses: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def is_read_by(self, form: Form) -> bool:
        return self.empty_file.name in xform.files_of(form.xml)

    @property
    def empty_file(self) -> Media:
        """For a draft, whose test code would fetch every case whatever the limit."""
        header = ",".join(["name", "label", *self.properties])
        return Media(f"{self.name}.csv", f"{header}\n".encode())


def plan_list(
    project: Project, program: Program, seen_by: SeenBy, forms: Sequence[Form]
) -> CaseList:
    """`forms` have the keys that they will have on Central."""
    saved = dict.fromkeys(name for form in forms for name in xform.properties_of(form.xml))
    cases = CaseList(forms[0].entity_list, seen_by, tuple(saved))
    if project.get()["keyId"] or any(xform.own_key_of(form.xml) for form in forms):
        cause = "Its records are encrypted, so Central could put nobody on the list of cases."
        fix = "Take 'follow_up' out of the score. The worker then types the ID for a follow-up."
        return replace(cases, refusals=(Problem(cause, fix, forms[0].form_id),))
    if project.find("actor-properties") is None:
        return replace(cases, refusals=(_cannot_limit(cases),))

    notes, losses = [], []
    known = project.find("datasets", cases.name)
    if known and not known.get("accessFilter"):
        notes.append("On Central it has had no limit, so phones may hold other people's cases.")
    elif known and known["accessFilter"] != _LIMITS[seen_by]:
        losses.append(f"It has another limit on Central, which 'seen_by: {seen_by}' would replace.")
    for draft in known["draftLinkedForms"] if known else ():
        notes.append(f"A draft of '{draft['xmlFormId']}' was found linked: its test code gets all.")
    if seen_by == "site":
        notes += _without_site(project, program)
    return replace(cases, replaces_limit=bool(losses), losses=tuple(losses), notes=tuple(notes))


def make_list(project: Project, cases: CaseList, release: bool) -> None:
    """Raises unless Central then says that the list is limited."""
    here = "datasets", cases.name
    known = project.find(*here) or project.post("datasets", json={"name": cases.name})
    for name in cases.properties:
        if name not in (each["name"] for each in known["properties"]):
            project.post(*here, "properties", json={"name": name})
    limit = _LIMITS[cases.seen_by]
    if known.get("accessFilter") == limit or (cases.replaces_limit and not release):
        return
    of_app_users = [each["name"] for each in project.get("actor-properties")]
    if cases.seen_by == "site" and SITE not in of_app_users:
        project.post("actor-properties", json={"name": SITE})
    project.ask("PATCH", *here, json={"accessFilter": limit})
    if project.get(*here).get("accessFilter") != limit:
        raise ScoreformError(_cannot_limit(cases))


def release_linked(project: Project, form_id: str, cases: CaseList) -> None:
    """Link the draft to the list at the last moment, and never leave a draft linked."""
    draft, empty = ("forms", form_id, "draft"), cases.empty_file
    try:
        project.ask("PATCH", *draft, "attachments", empty.name, json={"dataset": True})
        project.post(*draft, "publish")
    except BaseException:
        with suppress(OSError):  # Which the errors of requests are.
            project.attach(form_id, empty)
        raise


def _cannot_limit(cases: CaseList) -> Problem:
    cause = "This Central cannot limit the list, so every phone would get every client."
    fix = "Use Central 2026.2 or later, or take 'follow_up' out of the score."
    return Problem(cause, fix, cases.name)


def _without_site(project: Project, program: Program) -> Iterator[str]:
    entry = program.record[SITE]
    codes = list(entry.choices)
    if entry.choices_file:
        rows = csv.DictReader(StringIO(entry.choices_file.content.decode()))
        codes = [row["name"] for row in rows]
    users = [user for user in project.get("app-users") if user["token"]]
    names = [u["displayName"] for u in users if (u.get("properties") or {}).get(SITE) not in codes]
    if names or not users:
        yield (
            f"On Central, give each App User the property '{SITE}', with its exact code,"
            f" such as '{codes[0]}'."
        )
    if names:
        yield f"These have no such code, and get no cases: {', '.join(sorted(names))}."
