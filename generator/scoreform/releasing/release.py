"""A score as it goes out: checked, in its languages, and with its fingerprint."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from scoreform.definition.library import ScoreLike, load
from scoreform.definition.loading import Definition
from scoreform.definition.scalars import Prose
from scoreform.i18n.localised import LocalisedScore, fingerprint
from scoreform.i18n.store import language_code
from scoreform.i18n.translation import Translation
from scoreform.releasing.approvals import approval_of

EARLIER_DEFINITIONS = "definitions"
"""Holds the definition of every build into a folder, to score old submissions by."""


@dataclass(frozen=True)
class Release:
    definition: Definition
    localisations: tuple[LocalisedScore, ...]
    """The form's default language first."""

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.localisations)

    @property
    def kept_as(self) -> str:
        """Where a build folder keeps its definition."""
        return f"{EARLIER_DEFINITIONS}/{self.fingerprint}.yaml"


def prepare(score: ScoreLike, languages: Sequence[str] | None = None) -> Release:
    """Load a score and translate it. By default, into the languages that it lists."""
    definition = load(score)
    listed = languages or definition.score.languages or [definition.score.language]
    codes = dict.fromkeys(map(language_code, listed))
    localisations = [_localised(definition, code) for code in codes]
    approval = approval_of(definition, fingerprint(localisations))
    return Release(
        definition, tuple(replace(localised, approval=approval) for localised in localisations)
    )


def _localised(definition: Definition, language: str) -> LocalisedScore:
    """A retained accuracy is not fingerprinted, so it is translated only where that is ready."""
    localised, retained = Translation(definition, language).localised(), definition.score.retained
    if not retained:
        return localised
    claiming = definition.score.model_copy(
        update={"accuracy": tuple(map(Prose, retained.accuracy))}
    )
    renderings = Translation(replace(definition, score=claiming), language).renderings
    ready = {r.text.source: r.translation for r in renderings if r.state == "translated"}
    accuracy = tuple(ready.get(text, text) for text in retained.accuracy)
    about = localised.program.about
    about = replace(about, accuracy=accuracy if about.accuracy else ())
    return replace(localised, program=replace(localised.program, about=about))
