"""Texts that would mislead a health worker: labels that read alike, and unfilled placeholders."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from scoreform.definition.declarations import qualified
from scoreform.definition.loading import Definition
from scoreform.definition.schema import (
    ChoiceSpec,
    ItemSpec,
    MeasurementSpec,
    PointsCase,
    ResultSpec,
    RuleSpec,
    Score,
)
from scoreform.definition.texts import UNITS, SourceText, score_texts
from scoreform.expressions.nodes import PROBABILITY, TOTAL
from scoreform.i18n.store import in_package
from scoreform.i18n.texts import fixed_texts
from scoreform.i18n.translation import Translation
from scoreform.program.fields import LAB_RESULTS
from scoreform.program.follow_up import KEEP_OPEN, STOP_REASONS
from scoreform.program.nodes import PLACEHOLDER
from scoreform.system.errors import Problem, did_you_mean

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
    (*(f"form.lab_{result}" for result in LAB_RESULTS), "follow_up.pending"),
    ("words.yes", "words.no", "follow_up.not_known_yet"),
    tuple(f"follow_up.stop_{reason}" for reason in (KEEP_OPEN, *STOP_REASONS)),
    ("follow_up.stays_open", "follow_up.closes"),
)


def unclear_texts(translation: Translation) -> list[Problem]:
    """The misleading texts of a complete translation, or of the definition's own language."""
    texts = _Texts(translation)
    return [*texts.placeholders(), *texts.same_choices(), *texts.merged_by_translation()]


class _Texts:
    def __init__(self, translation: Translation) -> None:
        self.definition, self.language = translation.definition, translation.language
        self.score = score = translation.definition.score
        fixed = fixed_texts(is_linked=bool(score.follow_up))
        self.sources = {text.place: text for text in (*fixed, *score_texts(score))}
        self.renderings = {r.text.place: r for r in translation.renderings}

    def shown(self, place: str) -> str:
        rendering = self.renderings.get(place)
        return rendering.translation if rendering else self.sources[place].source

    def placeholders(self) -> Iterator[Problem]:
        """An action may give a number. `say` may give a limit. Nothing else is filled in."""
        names, fillable = self.definition.program.reads, dict(_fillable(self.definition))
        for place, text in self.sources.items():
            shown = "" if text.is_fixed else self.shown(place)
            for found in _PLACEHOLDER.finditer(shown):
                name, allowed = found[1].strip().lower(), fillable.get(place)
                if allowed is None and name in names:
                    cause = (
                        f"'{found[0]}' would be printed as it stands: only an action gives values."
                    )
                    yield self._problem(text, cause, "Remove it, or move it into the action.")
                elif allowed is not None and not (name in allowed and found[0] == f"{{{name}}}"):
                    fix = (
                        f"Write {{{name}}}."
                        if name in allowed
                        else "Name a number that this condition compares with just one limit."
                        if place.endswith(".say")
                        else f"Name a number. {did_you_mean(name, allowed)}"
                    )
                    yield self._problem(text, f"'{found[0]}' would be printed as it stands.", fix)
            if place in fillable and (
                lost := {*PLACEHOLDER.findall(text.source)} ^ {*PLACEHOLDER.findall(shown)}
            ):
                cause = f"The translation and its text differ in {{{min(lost)}}}."
                if min(lost) in fillable[place]:
                    yield self._problem(text, cause, "Keep each name in braces as it is.")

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
        labels = (
            [f"{_around(own)}results.{name}.label" for name in part.results]
            for own, part in score.scorings.items()
        )
        first_of: dict[str, str] = {}
        for place in filter(self.sources.__contains__, _actions(score)):
            same = first_of.setdefault(self.sources[place].source, place)
            if score.classifications and self.shown(same) != self.shown(place):
                cause = (
                    f"The same action at {same} has another translation, so both would be listed."
                )
                yield self._problem(self.sources[place], cause, "Translate them alike.")
        for places in _actions(score), *labels, *side_by_side.values():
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


def _around(classification: str) -> str:
    return f"classifications.{classification}." if classification else ""


def _actions(score: Score) -> list[str]:
    return [
        _around(name) + place
        for name, part in score.scorings.items()
        for place in (
            *(f"results.{r}.action" for r in part.results),
            "if_undecided",
            "if_not_applicable",
        )
    ]


def _fillable(definition: Definition) -> Iterator[tuple[str, Collection[str]]]:
    """Each text that may hold placeholders, with the names that they may have."""
    program = definition.program
    numbers = [n for n, node in program.nodes.items() if not (node.answers or n in program.checks)]
    for name, part in definition.score.scorings.items():
        own = [
            n
            for n in dict.fromkeys([*numbers, TOTAL, PROBABILITY])
            if qualified(n, name) in numbers
        ]
        yield from (
            (p, own)
            for p in _actions(definition.score)
            if p.startswith(_around(name)) and (name or not p.startswith("classifications."))
        )
        worded: dict[str, RuleSpec | ResultSpec | ItemSpec | PointsCase] = {
            f"rules.{n}": rule for n, rule in enumerate(part.rules, 1)
        }
        worded |= {f"results.{key}": result for key, result in part.results.items()}
        for key, item in part.points.items():
            worded[f"points.{key}"] = item
            worded |= {f"points.{key}.cases.{n}": case for n, case in enumerate(item.cases, 1)}
        for place, entry in worded.items():
            limits = Counter(t.name for t in program.limits_in(entry.if_)) if entry.if_ else {}
            yield (
                f"{_around(name)}{place}.say",
                [limited for limited, count in limits.items() if count == 1],
            )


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
