"""The other forms of a project that a health worker could take for this one."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from scoreform.central import xform
from scoreform.central.connection import Project
from scoreform.system.errors import Problem
from scoreform.targets.xlsform.rows import Form

_FINGERPRINT = re.compile("-[0-9a-f]{12}")
"""In the version of every form that scoreform made."""


@dataclass(frozen=True)
class Relatives:
    on_phones: tuple[str, ...]
    """A sentence for each that phones can fetch."""
    refusals: tuple[Problem, ...]
    """Of a release that would put the form beside them for the first time."""
    keys: tuple[str, ...]
    """Of those that are encrypted. The form that follows them must not lose the key."""
    trashed: tuple[str, ...]
    """The ids of those in the trash that have their own key, which Central does not give out."""

    def key_problems(self, form_id: str) -> tuple[Problem, ...]:
        """Why a new form cannot go up without a key."""
        by_hand = f"upload a draft of '{form_id}' with a public_key by hand."
        if len(self.keys) > 1:
            cause = (
                "The forms that it follows have different keys, so it is not clear which to use."
            )
            return (Problem(cause, f"To choose one, {by_hand}", form_id),)
        return tuple(
            Problem(
                f"It follows '{old}', which is encrypted and in Central's trash. The new form"
                " would not be encrypted.",
                f"Restore '{old}' and set it to Closed, so that its key is kept. Or {by_hand}",
                form_id,
            )
            for old in self.trashed
        )


def relatives_of(
    project: Project, form: Form, bases: Collection[str], beside: Collection[str]
) -> Relatives:
    """Those that the score was adapted from, its own adaptations, and those with its title."""
    title = xform.title_of(form.xml)

    def kinship(other: Any, can_be_read: bool = True) -> str | None:
        if other["name"] == title:
            return "has the same title"
        if other["xmlFormId"] in bases:
            return "this score is adapted from"
        if can_be_read and other["publishedAt"] and _FINGERPRINT.search(other["version"]):
            theirs = project.xml("forms", other["xmlFormId"])
            return "is adapted from this score" if xform.is_adapted_from(theirs, form.xml) else None
        return None

    forms = {each["xmlFormId"]: each for each in project.get("forms")}
    own = forms.pop(form.form_id, None)
    is_settled = own and own["publishedAt"] and own["state"] == "open" and own["name"] == title
    sentences, refusals, keys = [], [], set()
    for form_id, other in forms.items():
        if not (why := kinship(other)):
            continue
        if other["keyId"]:
            version = () if other["publishedAt"] else ("draft",)
            keys.add(xform.own_key_of(project.xml("forms", form_id, *version)))
        if other["publishedAt"] and other["state"] == "open":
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
    trashed = {
        old["xmlFormId"]
        for old in project.trash()
        if old["keyId"] and not xform.is_managed(old["version"]) and kinship(old, can_be_read=False)
    }
    return Relatives(
        tuple(sentences),
        tuple(refusals),
        tuple(sorted(keys - {""})),
        tuple(sorted(trashed - {form.form_id})),
    )
