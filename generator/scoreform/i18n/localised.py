"""A score in one language, and the fingerprint of all that a build says."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from typing import Literal, NamedTuple

from scoreform.definition.document import read_document
from scoreform.definition.schema import NOT_FINGERPRINTED, Score
from scoreform.system.resources import TEMPLATES

WORDING = TEMPLATES / "wording"


@cache
def fixed_wording(area: str) -> Mapping[str, str]:
    """The English phrases of `templates/wording/<area>.yaml`."""
    return read_document(WORDING / f"{area}.yaml").data


class Approval(NamedTuple):
    state: Literal["none", "approved", "void"] = "none"
    """`void`: an earlier fingerprint was approved, and something has changed since."""
    by: str = ""
    on: str = ""


@dataclass(frozen=True)
class LocalisedScore:
    score: Score
    """With its texts in this language. Names, numbers and logic are those of every edition."""
    language: str = "en"
    language_name: str = "English"
    phrases: Mapping[str, str] = field(default_factory=dict)
    """The fixed wording in this language, by `area.key`. Empty for English."""
    own_phrases: Mapping[str, str] = field(default_factory=dict)
    """The fixed wording that the user translated, and scoreform did not ship."""
    units: Mapping[str, str] = field(default_factory=dict)
    """The keys of `other_units` in this language. The score keeps them as they were written."""
    reviewed: bool = True
    approval: Approval = field(default_factory=Approval)

    def say(self, phrase: str, /, **values: object) -> str:
        """A fixed phrase, such as `form.total`, with its `{placeholders}` filled."""
        area, key = phrase.split(".")
        return (self.phrases[phrase] if self.phrases else fixed_wording(area)[key]).format(**values)

    def unit(self, other_unit: str) -> str:
        return self.units.get(other_unit, other_unit)


def fingerprint(editions: Sequence[LocalisedScore]) -> str:
    """Changes with any logic or wording, but not with comments, examples or confirmations.

    Keys left at their defaults do not count, nor does the fixed wording that scoreform ships, so
    that a newer scoreform gives an unchanged definition the same fingerprint.
    """
    content = [
        [
            edition.language,
            {**_counted(edition.score), "examples": None, "languages": None},
            sorted(edition.own_phrases.items()),
            sorted(edition.units.items()),
        ]
        for edition in editions
    ]
    return sha256(json.dumps(content).encode()).hexdigest()[:12]


def _counted(score: Score) -> dict[str, object]:
    return {key: value for key, value in score.data().items() if key not in NOT_FINGERPRINTED}
