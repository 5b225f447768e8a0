"""A score in one language, and the fingerprint of all that a build says."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from typing import Literal, NamedTuple

from scoreform.definition.document import read_document
from scoreform.program.program import Program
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
    program: Program
    """With its texts in this language. Its names, numbers and logic are the same in all."""
    written: Mapping[str, object] = field(default_factory=dict)
    """The keys that count in the fingerprint, with their texts in this language."""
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

    @property
    def form_language(self) -> str:
        """As a built form names it."""
        return f"{self.language_name} ({self.language})"

    def say(self, phrase: str, /, **values: object) -> str:
        """A fixed phrase, such as `form.total`, with its `{placeholders}` filled."""
        area, key = phrase.split(".")
        return (self.phrases[phrase] if self.phrases else fixed_wording(area)[key]).format(**values)

    def unit(self, other_unit: str) -> str:
        return self.units.get(other_unit, other_unit)


def fingerprint(localisations: Sequence[LocalisedScore]) -> str:
    """Changes with any logic or wording, but not with comments, examples or confirmations.

    Keys left at their defaults do not count, nor does the fixed wording that scoreform ships, so
    that a newer scoreform gives an unchanged definition the same fingerprint.
    """
    content = [
        [
            localised.language,
            {**localised.written, "examples": None, "languages": None},
            sorted(localised.own_phrases.items()),
            sorted(localised.units.items()),
        ]
        for localised in localisations
    ]
    return sha256(json.dumps(content).encode()).hexdigest()[:12]
