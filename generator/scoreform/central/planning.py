"""What uploading a form would do, worked out before anything on Central changes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any
from xml.etree import ElementTree

from scoreform.central.connection import Project
from scoreform.system.errors import Problem
from scoreform.targets.xlsform.rows import Form

Fields = Mapping[str, str]
"""Each field's type by its path, in Central's terms."""

_GROUPS = ("structure", "repeat")
_TYPE_NAMES = {"string": "text", "int": "a whole number", "decimal": "a decimal", "date": "a date"}
_VERSION = re.compile(r'<data\b[^>]*? version="([^"]*)"')
_LANGUAGE = re.compile(r'<translation lang="[^"]*\(([\w-]+)\)"')
_BLANK = "___"
"""How the API names a version that is empty."""
_STAMPED = re.compile(r".+-[0-9a-f]{12}\.\d+")
# What Central adds to the version and to the form in an encrypted project.
_ENCRYPTION = re.compile(r"\[encrypted:[^]]*\]|<submission base64RsaPublicKey=[^>]*/>")


@dataclass(frozen=True)
class UploadPlan:
    form: Form
    version: str
    exists: bool = True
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
        return _stamped(self.form.xml, self.version)


def plan(project: Project, form: Form) -> UploadPlan:
    here = ("forms", form.form_id)
    known = project.find(*here)
    if known is None:
        return _plan_first_upload(project, form)
    notes = []
    if known["state"] != "open":
        notes.append(f"The form is {known['state']} on Central, so phones do not fetch it.")
    draft = project.find(*here, "draft")
    live_xml = project.xml(*here) if known["publishedAt"] else ""
    if _is_same(live_xml, form.xml):
        if draft:
            notes.append(f"Central also has a draft, version {draft['version']}. It is left alone.")
        return UploadPlan(form, known["version"], is_live=True, notes=tuple(notes))

    history = sorted(project.get(*here, "versions"), key=lambda old: old["publishedAt"])
    used = [old["version"] for old in history]
    version = _fresh_version(form, {_ENCRYPTION.sub("", old) for old in used})
    if not version.endswith(".1"):
        notes.append(f"Central refuses a version that it has seen, so this one is {version}.")
    draft_xml = project.xml(*here, "draft") if draft else ""
    drafted = _ENCRYPTION.sub("", draft["version"]) if draft else ""

    new = fields_of(form.xml)
    live = _typed(project.get(*here, "fields")) if used else {}
    removed = [path for path in live if path not in new]
    losses = [_loss(path, new) for path in removed if _holds_data(path, live[path])]
    for code in sorted({*_LANGUAGE.findall(live_xml + draft_xml)} - {*_LANGUAGE.findall(form.xml)}):
        losses.append(f"The language '{code}' drops out of the form, unless you add --lang {code}.")
    if draft and (draft["version"] in used or not _STAMPED.fullmatch(drafted)):
        losses.append(f"A draft made by hand, version {draft['version']}, would be replaced.")
    ever = live
    if not new.keys() <= live.keys():  # Central also remembers the types of removed fields.
        for old in reversed(used[:-1]):
            ever = {**_typed(project.get(*here, "versions", old or _BLANK, "fields")), **ever}
    return UploadPlan(
        form,
        version,
        is_draft=drafted == version and _is_same(draft_xml, form.xml),
        has_warnings=bool(removed),
        refusals=tuple(_type_conflicts(form, ever, new)),
        losses=tuple(losses),
        notes=tuple(notes),
    )


def _plan_first_upload(project: Project, form: Form) -> UploadPlan:
    trash = project.ask("GET", "forms", params={"deleted": "true"}).json()
    is_in_trash = any(old["xmlFormId"] == form.form_id for old in trash)
    loss = "A form with this id is in Central's trash. It cannot be restored beside the new one."
    losses = (loss,) if is_in_trash else ()
    version = _fresh_version(form, set())
    return UploadPlan(form, version, exists=False, has_warnings=is_in_trash, losses=losses)


def _fresh_version(form: Form, used: set[str]) -> str:
    """Central takes each version once, so going back to an earlier form needs a counter."""
    (built,) = _VERSION.findall(form.xml)
    return next(version for n in count(1) if (version := f"{built}.{n}") not in used)


def _stamped(xml: str, version: str) -> str:
    found = _VERSION.search(xml)
    return xml[: found.start(1)] + version + xml[found.end(1) :] if found else xml


def _is_same(theirs: str, ours: str) -> bool:
    """Compare by content, since an approval changes a form but not its fingerprint."""
    return _ENCRYPTION.sub("", _stamped(theirs, "")) == _ENCRYPTION.sub("", _stamped(ours, ""))


def fields_of(xml: str) -> Fields:
    root = ElementTree.fromstring(xml)
    types = {bind.get("nodeset"): bind.get("type") for bind in root.iterfind(".//{*}bind")}

    def within(parent: ElementTree.Element, above: str) -> Iterator[tuple[str, str]]:
        for node in parent:
            path = f"{above}/{node.tag.rpartition('}')[2]}"
            yield path, types.get(f"/data{path}") or "structure"
            yield from within(node, path)

    return dict(within(root.findall(".//{*}instance/{*}data")[0], ""))


def _typed(listed: list[Any]) -> Fields:
    return {field["path"]: field["type"] for field in listed}


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _holds_data(path: str, kind: str) -> bool:
    """Whether a field is one that people analyse, unlike notes and working fields."""
    return kind not in _GROUPS and "__" not in _name(path)


def _loss(path: str, new: Fields) -> str:
    name = _name(path)
    if name in map(_name, new):
        return f"'{name}' moves to another screen, so its earlier answers drop out of exports."
    return f"'{name}' is no longer in the form, so its earlier answers drop out of exports."


def _type_conflicts(form: Form, ever: Fields, new: Fields) -> Iterator[Problem]:
    for path, kind in new.items():
        was = ever.get(path, kind)
        if was != kind and (kind != "string" or was in _GROUPS):
            before, after = (
                _TYPE_NAMES.get(t, "a screen" if t in _GROUPS else t) for t in (was, kind)
            )
            cause = f"Central would refuse it: '{_name(path)}' was {before} and is now {after}."
            fix = "Change it back, or give it a new name."
            yield Problem(cause, fix, form.form_id, place=path)
