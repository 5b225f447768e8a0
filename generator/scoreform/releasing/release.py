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
    editions: tuple[LocalisedScore, ...]
    """The form's default language first."""

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.editions)

    @property
    def kept_as(self) -> str:
        """Where a build folder keeps its definition."""
        return f"{EARLIER_DEFINITIONS}/{self.fingerprint}.yaml"


def prepare(score: ScoreLike, languages: Sequence[str] | None = None) -> Release:
    """Without `languages`, those that the definition lists."""
    definition = load(score)
    listed = languages or definition.score.languages or [definition.score.language]
    codes = dict.fromkeys(map(language_code, listed))
    editions = [_edition(definition, code) for code in codes]
    approval = approval_of(definition, fingerprint(editions))
    return Release(definition, tuple(replace(edition, approval=approval) for edition in editions))


def _edition(definition: Definition, language: str) -> LocalisedScore:
    """A retained accuracy is not fingerprinted, so it is translated only where that is ready."""
    edition, retained = Translation(definition, language).edition(), definition.score.retained
    if not retained:
        return edition
    claiming = definition.score.model_copy(
        update={"accuracy": tuple(map(Prose, retained.accuracy))}
    )
    renderings = Translation(replace(definition, score=claiming), language).renderings
    ready = {r.text.source: r.translation for r in renderings if r.state == "translated"}
    accuracy = tuple(ready.get(text, text) for text in retained.accuracy)
    retained = retained.model_copy(update={"accuracy": accuracy})
    return replace(edition, score=edition.score.model_copy(update={"retained": retained}))
