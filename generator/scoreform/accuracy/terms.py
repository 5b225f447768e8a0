"""What a score itself says of its action, its cut-offs and its prevalence. Nothing is inferred."""

from dataclasses import dataclass
from typing import Self

from scoreform.definition.library import load
from scoreform.definition.loading import Definition
from scoreform.definition.reviewing import carried_review, reviews_in
from scoreform.definition.schema import CautionSpec, ReviewSpec, Score
from scoreform.definition.versions import library_file, versions_of
from scoreform.program.nodes import Decision

PLAIN_WORD = "flagged"
"""It claims no action, for a score that has no word of its own."""
_PREVALENCE = "prevalence"


@dataclass(frozen=True)
class Terms:
    word: str
    """What is done for those who reach the cut-off, as in 'they are tested'."""
    not_for: tuple[str, ...]
    """The results that say that the score is not meant for someone."""
    cautions: tuple[CautionSpec, ...]
    prevalence: float | None
    prevalence_setting: str | None
    """The setting that holds it, if the results depend on one."""

    @classmethod
    def of(cls, definition: Definition, decision: Decision, result: str) -> Self:
        program = definition.program
        told = reviews_in(_with_review(definition.score)).get(decision.classification or "")
        told = told or ReviewSpec.model_construct()
        read = program.dependencies(filter(None, [decision.name, decision.probability]))
        setting = program.settings.get(_PREVALENCE) if _PREVALENCE in read else None
        setting = setting if setting and 0 < setting.value < 1 else None
        prevalence = setting.value if setting else told.prevalence
        return cls(
            word=told.words.get(result, PLAIN_WORD),
            not_for=told.not_for,
            cautions=told.cautions,
            prevalence=float(prevalence) if prevalence else None,
            prevalence_setting=setting.name if setting else None,
        )

    @property
    def heading(self) -> str:
        return self.word[:1].upper() + self.word[1:]


def _with_review(score: Score) -> Score:
    """A released version never changes, so it borrows what fits it from the library's latest."""
    original = score.adapted_from[0] if score.adapted_from else score
    earlier = list(versions_of(original.id))[:-1]
    if score.review or original.version not in earlier or not (file := library_file(original.id)):
        return score
    return score.model_copy(update={"review": carried_review(load(file).score, score)})
