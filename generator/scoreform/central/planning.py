"""What uploading a form would do, worked out before anything on Central changes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import md5
from itertools import count
from typing import Any

from scoreform.central import xform
from scoreform.central.connection import Project
from scoreform.central.xform import GROUPS, Fields
from scoreform.system.errors import Problem
from scoreform.targets.xlsform.rows import Form

_TYPE_NAMES = {"string": "text", "int": "a whole number", "decimal": "a decimal", "date": "a date"}
_STAMPED = re.compile(r".*-[0-9a-f]{12}(\.\d+)+")


@dataclass(frozen=True)
class UploadPlan:
    form: Form
    """With the key that it has on Central."""
    version: str
    exists: bool = True
    was_released: bool = False
    """Some version of it has gone to phones."""
    is_live: bool = False
    """Phones already get this very form."""
    is_draft: bool = False
    """The draft already is this very form."""
    has_warnings: bool = False
    """Central would warn, but only of what `losses` lists or of what is harmless."""
    refusals: tuple[Problem, ...] = ()
    losses: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def xml(self) -> str:
        return xform.with_version(self.form.xml, self.version)


def plan(project: Project, form: Form, key_if_new: str = "") -> UploadPlan:
    known = project.find("forms", form.form_id)
    trashed = [old for old in project.trash() if old["xmlFormId"] == form.form_id]
    if known is None:
        planned = _plan_first_upload(_encrypted(form, key_if_new), trashed)
    else:
        planned = _plan_update(project, form, known, trashed, key_if_new)
    notes = planned.notes
    if xform.own_key_of(planned.form.xml) and not xform.own_key_of(form.xml):
        notes += ("It is encrypted with the key that is in use on Central.",)
    refusals = () if planned.is_live else (*planned.refusals, *_absent_files(project, planned))
    was_released = bool(known and known["publishedAt"])
    return replace(planned, was_released=was_released, notes=notes, refusals=refusals)


def _plan_first_upload(form: Form, trashed: Sequence[Any]) -> UploadPlan:
    losses, refusals = [], []
    if trashed:
        losses.append(
            "A form with this id is in Central's trash. It cannot be restored beside the new one."
        )
    if any(old["keyId"] and not xform.is_managed(old["version"]) for old in trashed):
        cause = "The form in Central's trash is encrypted, and the new one would not be."
        fix = "Restore it, so that its key is kept. Or upload a draft with a public_key by hand."
        refusals = [] if xform.own_key_of(form.xml) else [Problem(cause, fix, form.form_id)]
    return UploadPlan(
        form,
        _fresh_version(form, [], trashed),
        exists=False,
        has_warnings=bool(trashed),
        refusals=tuple(refusals),
        losses=tuple(losses),
    )


def _plan_update(
    project: Project, form: Form, known: Any, trashed: Sequence[Any], key_if_new: str
) -> UploadPlan:
    here = "forms", form.form_id
    draft = project.find(*here, "draft")
    live_xml = project.xml(*here) if known["publishedAt"] else ""
    draft_xml = project.xml(*here, "draft") if draft else ""
    keys = [key for xml in (form.xml, live_xml, draft_xml) if (key := xform.own_key_of(xml))]
    form = _encrypted(form, keys[0] if keys else "" if live_xml else key_if_new)
    history = sorted(project.get(*here, "versions"), key=lambda old: old["publishedAt"])

    notes = []
    if known["state"] != "open":
        notes.append(f"The form is {known['state']} on Central, so phones do not fetch it.")
    if not keys and not known["keyId"] and any(old["keyId"] for old in history):
        notes.append(
            "An earlier version was encrypted, and this one is not. To encrypt it again, upload"
            " a draft with the public_key by hand, and publish with --accept-losses."
        )
    if xform.is_same(live_xml, form.xml) and _has_its_files(project, form):
        if draft:
            notes.append(f"Central also has a draft, version {draft['version']}. It is left alone.")
        return UploadPlan(form, known["version"], is_live=True, notes=tuple(notes))

    used = [old["version"] for old in history]
    version = _fresh_version(form, used, trashed)
    if not version.endswith(".1"):
        notes.append(f"Central refuses a version that it has seen, so this one is {version}.")
    drafted = xform.as_uploaded(draft["version"]) if draft else ""

    new = xform.fields_of(form.xml)
    live = project.fields(form.form_id, used[-1]) if used else {}
    removed = [path for path in live if path not in new]
    losses = [_loss(path, new) for path in removed if _holds_data(path, live[path])]
    for code in sorted(xform.languages_of(live_xml + draft_xml) - xform.languages_of(form.xml)):
        losses.append(f"The language '{code}' drops out of the form, unless you add --lang {code}.")
    if draft and (draft["version"] in used or not _STAMPED.fullmatch(drafted)):
        losses.append(f"A draft made by hand, version {draft['version']}, would be replaced.")
    ever = live
    if not new.keys() <= live.keys():  # Central also remembers the types of removed fields.
        for old in reversed(used[:-1]):
            ever = {**project.fields(form.form_id, old), **ever}
    refusals = list(_type_conflicts(form, ever, new))
    if len(set(keys)) > 1:
        cause = "Its versions have different keys for encryption, so it is not clear which to use."
        fix = "Release or abandon the draft on Central. A public_key in your file must match."
        refusals.append(Problem(cause, fix, form.form_id))
    return UploadPlan(
        form,
        version,
        is_draft=drafted == version and xform.is_same(draft_xml, form.xml),
        has_warnings=bool(removed),
        refusals=tuple(refusals),
        losses=tuple(losses),
        notes=tuple(notes),
    )


def _encrypted(form: Form, key: str) -> Form:
    return replace(form, xml=xform.with_key(form.xml, key))


def _fresh_version(form: Form, used: Sequence[str], trashed: Sequence[Any]) -> str:
    """Central takes each version once, so going back to an earlier form needs a counter."""
    stem = xform.version_of(form.xml)
    if trashed:
        # Their versions are taken too, and cannot be listed. None holds its own time of deletion.
        stem += "." + re.sub(r"\D", "", max(old["deletedAt"] for old in trashed))
    taken = set(map(xform.as_uploaded, used))
    return next(version for n in count(1) if (version := f"{stem}.{n}") not in taken)


def _has_its_files(project: Project, form: Form) -> bool:
    """Whether the released form has these very files, and the list of cases if it reads that."""
    theirs = {file["name"]: file for file in project.get("forms", form.form_id, "attachments")}
    cases = theirs.get(f"{form.entity_list}.csv")
    return (not cases or cases["datasetExists"]) and all(
        theirs[media.name].get("hash") == md5(media.content, usedforsecurity=False).hexdigest()
        for media in form.attachments
    )


def _absent_files(project: Project, planned: UploadPlan) -> Iterator[Problem]:
    """A new version keeps the files of the one before. A new form is linked to entity lists."""
    form = planned.form
    wanted = xform.files_of(form.xml) - {media.name for media in form.attachments}
    if not (wanted := wanted - {f"{form.entity_list}.csv"}):
        return
    if planned.exists:
        here = "forms", form.form_id
        files = project.find(*here, "draft", "attachments") or project.find(*here, "attachments")
        wanted -= {file["name"] for file in files or () if file["exists"]}
    else:
        wanted -= {f"{each['name']}.csv" for each in project.get("datasets")}
    fix = "Put it beside the form's file, or in a folder 'media' there."
    for name in sorted(wanted):
        yield Problem(f"The form needs the file '{name}', and Central lacks it.", fix, form.form_id)


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _holds_data(path: str, kind: str) -> bool:
    """Whether a field is one that people analyse, unlike notes and working fields."""
    name = _name(path)
    if embedded := xform.EMBEDDED.search(path):  # A name that the host has gets a prefix.
        name = name.removeprefix(f"{embedded[1]}__")
    return kind not in GROUPS and "__" not in name and not path.startswith("/meta/")


def _loss(path: str, new: Fields) -> str:
    name = _name(path)
    if name in map(_name, new):
        return f"'{name}' moves to another screen, so its earlier answers drop out of exports."
    return f"'{name}' is no longer in the form, so its earlier answers drop out of exports."


def _type_conflicts(form: Form, ever: Fields, new: Fields) -> Iterator[Problem]:
    for path, kind in new.items():
        was = ever.get(path, kind)
        if was != kind and (kind != "string" or was in GROUPS):
            before, after = (
                _TYPE_NAMES.get(t, "a screen" if t == "structure" else t) for t in (was, kind)
            )
            cause = f"Central would refuse it: '{_name(path)}' was {before} and is now {after}."
            fix = "Change it back, or give it a new name."
            yield Problem(cause, fix, form.form_id, place=path)
