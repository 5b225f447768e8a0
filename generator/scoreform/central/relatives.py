"""The other forms of a project that a health worker could take for this one."""

from collections.abc import Collection
from dataclasses import dataclass

from scoreform.central import xform
from scoreform.central.connection import Project
from scoreform.system.errors import Problem
from scoreform.targets.xlsform.rows import Form


@dataclass(frozen=True)
class Relatives:
    on_phones: tuple[str, ...]
    """A sentence for each that phones can fetch."""
    refusals: tuple[Problem, ...]
    """Of a release that would put the form beside them for the first time."""
    key: str
    """The key of one that is encrypted, which the form that follows it must not lose."""


def relatives_of(
    project: Project, form: Form, bases: Collection[str], beside: Collection[str]
) -> Relatives:
    """Those that the score was adapted from, and those with the same title."""
    title = xform.title_of(form.xml)
    released = {each["xmlFormId"]: each for each in project.get("forms") if each["publishedAt"]}
    own = released.pop(form.form_id, None)
    is_settled = own and own["state"] == "open" and own["name"] == title
    sentences, refusals, key = [], [], ""
    for form_id, other in released.items():
        if form_id not in bases and other["name"] != title:
            continue
        if other["keyId"] and not key:
            key = xform.own_key_of(project.xml("forms", form_id))
        if other["state"] == "open":
            why = "has the same title" if other["name"] == title else "this score is adapted from"
            cause = (
                f"Phones can also get '{form_id}', which {why}. A worker could open the wrong"
                " form, and get another result."
            )
            fix = (
                f"On Central, set '{form_id}' to Closing: phones stop fetching it, and can still"
                f" send their records. If both forms are meant, add --beside {form_id}."
            )
            sentences.append(cause)
            if not is_settled and form_id not in beside:
                refusals.append(Problem(cause, fix, form.form_id))
    return Relatives(tuple(sentences), tuple(refusals), key)
