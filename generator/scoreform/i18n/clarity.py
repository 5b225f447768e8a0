"""Texts that would mislead a health worker: labels that read alike, and unfilled placeholders."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from scoreform.definition.schema import ChoiceSpec, MeasurementSpec, Score
from scoreform.definition.texts import UNITS, SourceText, score_texts
from scoreform.i18n.store import in_package
from scoreform.i18n.texts import fixed_texts
from scoreform.i18n.translation import Translation
from scoreform.program.fields import LAB_RESULTS
from scoreform.system.errors import Problem

_PLACEHOLDER = re.compile(r"\$?\{+([^{}]*)\}+")
_FIXED_ALTERNATIVES = (
    ("words.yes", "words.no", "form.unknown"),
    ("form.measured", "form.not_measured"),
    ("paper.arrow_yes", "paper.arrow_no"),
    ("paper.any_of", "paper.all_of"),
    ("paper.at_most", "paper.at_least"),
    ("words.and", "words.or"),
    ("words.below", "words.or_less", "words.above", "words.or_more", "words.exactly"),
    ("words.from_to", "words.from_under", "words.above_to", "words.above_under"),
    tuple(f"form.lab_{result}" for result in LAB_RESULTS),
)


def unclear_texts(translation: Translation) -> list[Problem]:
    """The misleading texts of a complete translation, or of the definition's own language."""
    texts = _Texts(translation)
    return [*texts.placeholders(), *texts.same_choices(), *texts.merged_by_translation()]


class _Texts:
    def __init__(self, translation: Translation) -> None:
        self.definition, self.language = translation.definition, translation.language
        self.score = score = translation.definition.score
        self.sources = {text.place: text for text in (*fixed_texts(), *score_texts(score))}
        self.renderings = {r.text.place: r for r in translation.renderings}

    def shown(self, place: str) -> str:
        rendering = self.renderings.get(place)
        return rendering.translation if rendering else self.sources[place].source

    def placeholders(self) -> Iterator[Problem]:
        """Unfilled placeholders: any braces in an action, and elsewhere a known name in braces."""
        actions, names = _actions(self.score), self.definition.program.reads
        for place, text in self.sources.items():
            for found in () if text.is_fixed else _PLACEHOLDER.finditer(self.shown(place)):
                if place in actions or found[1].strip().lower() in names:
                    cause = f"'{found[0]}' would be printed as it stands: no value is filled in."
                    fix = (
                        "Write the number itself, with one result for each dose. Or give the"
                        " calculated value 'show: yes', to show it under the action."
                    )
                    yield self._problem(text, cause, fix)

    def same_choices(self) -> Iterator[Problem]:
        for places in (*_FIXED_ALTERNATIVES, *_choice_lists(self.score)):
            for first, twin in self._twins(places):
                cause = f"'{self.shown(twin.place)}' also stands at {first.place}."
                fix = "Word them apart: a health worker has to choose between them."
                yield self._problem(twin, cause, fix)

    def merged_by_translation(self) -> Iterator[Problem]:
        score = self.score
        screen_of = {q: name for name, screen in score.screens.items() for q in screen.questions}
        side_by_side: dict[str | None, list[str]] = {}
        for name in score.questions:
            side_by_side.setdefault(screen_of.get(name), []).append(f"questions.{name}.ask")
        labels = [f"results.{name}.label" for name in score.results]
        for places in _actions(score), labels, *side_by_side.values():
            for first, twin in self._twins(places):
                if _as_read(first.source) != _as_read(twin.source):
                    cause = (
                        f"'{first.source}' and '{twin.source}' are both translated as"
                        f" '{self.shown(twin.place)}'."
                    )
                    yield self._problem(twin, cause, "Give each its own translation.")

    def _twins(self, places: Sequence[str]) -> Iterator[tuple[SourceText, SourceText]]:
        """Pairs of texts that read alike. The second is to be corrected: the user's, or later."""
        earlier: dict[str, str] = {}
        for place in filter(self.sources.__contains__, places):
            first = earlier.setdefault(_as_read(self.shown(place)), place)
            if first != place:
                kept, faulty = sorted((first, place), key=self._is_users)
                yield self.sources[kept], self.sources[faulty]

    def _is_users(self, place: str) -> bool:
        rendering = self.renderings.get(place)
        return not (rendering and rendering.file and in_package(rendering.file))

    def _problem(self, text: SourceText, cause: str, fix: str) -> Problem:
        if (rendering := self.renderings.get(text.place)) and rendering.message:
            cause = f"In '{self.language}': {cause}"
            return Problem(cause, fix, rendering.file, rendering.message.line, text.place)
        return self.definition.document.problem(text.key or (), cause, fix)


def _as_read(text: str) -> str:
    """Without the differences that a reader passes over: letter case, spaces and a full stop."""
    letters = unicodedata.normalize("NFKC", text).casefold()
    visible = "".join(c for c in letters if unicodedata.category(c) not in ("Cf", "Zs"))
    return visible.rstrip(".!?") or visible


def _actions(score: Score) -> list[str]:
    return [*(f"results.{r}.action" for r in score.results), "if_undecided", "if_not_applicable"]


def _choice_lists(score: Score) -> Iterator[list[str]]:
    """The places of the texts that one question offers side by side."""
    for name, entry in score.record.items():
        yield [f"record.{name}.choices.{choice}" for choice in entry.choices]
    for name, question in score.questions.items():
        if isinstance(question, ChoiceSpec):
            own = [f"questions.{name}.choices.{choice}" for choice in question.choices]
            yield ["form.unknown", "paper.not_known", *own] if question.optional else own
        elif isinstance(question, MeasurementSpec) and question.other_units:
            yield [f"questions.{name}.unit", *(UNITS + unit for unit in question.other_units)]
