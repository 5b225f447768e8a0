"""The translation in force for each text, and the localised score that they make."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from scoreform.definition.compiler import compile_score
from scoreform.definition.loading import Definition
from scoreform.definition.schema import NOT_FINGERPRINTED
from scoreform.definition.texts import UNITS, SourceText, score_texts, translated
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.po import Message, PoFile, read_po
from scoreform.i18n.sign_offs import digest, read_sign_offs
from scoreform.i18n.store import TranslationStore, in_package
from scoreform.i18n.texts import LANGUAGE_NAME, checked, counted_texts, fixed_texts
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError

ENGLISH = "en"
"""The language of the fixed wording."""

State = Literal["translated", "missing", "outdated", "fuzzy", "broken"]


@dataclass(frozen=True)
class Rendering:
    """One text with the translation that the PO files have for it, and its state."""

    text: SourceText
    state: State
    translation: str = ""
    """Fit for use only if the state is `translated`."""
    message: Message | None = None
    problem: Problem | None = None
    file: Path | None = None

    @property
    def digest(self) -> str:
        return digest(self.text.source, self.translation)


@dataclass(frozen=True)
class Translation:
    definition: Definition
    language: str
    unsaved: Mapping[Path, PoFile] = field(default_factory=dict)
    """PO files that are not yet written, used in place of those at these paths."""

    @cached_property
    def store(self) -> TranslationStore:
        return TranslationStore.of(self.definition)

    @cached_property
    def renderings(self) -> tuple[Rendering, ...]:
        """The score's texts, then the fixed wording."""
        score, language = self.definition.score, self.language
        found: list[Rendering] = []
        if language != score.language:
            found += self._look_up(score_texts(score), self.store.score_files(language))
        if language != ENGLISH:
            texts = fixed_texts(is_linked=bool(score.follow_up))
            found += self._look_up(texts, self.store.wording_files(language))
        return tuple(found)

    @property
    def own_files(self) -> dict[bool, Path]:
        """The user's PO files: the score's under False, and the fixed wording's under True."""
        store, language = self.store, self.language
        return {False: store.score_files(language)[0], True: store.wording_files(language)[0]}

    def file(self, path: Path) -> PoFile:
        return self.unsaved.get(path) or read_po(path, self.language)

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(rendering.problem for rendering in self.renderings if rendering.problem)

    def unused(self) -> Iterator[Problem]:
        """The user's translations that no text takes, as after a slip in a `msgid`."""
        used = {(r.file, r.message.line) for r in self.renderings if r.message}
        # Other scores in the folder share the wording, and may need more of it.
        others = {*fixed_texts()} - {rendering.text for rendering in self.renderings}
        kept = {(text.place, text.source) for text in (*counted_texts(), *others)}
        for file in self.own_files.values() if self.renderings else ():
            for message in () if in_package(file) else self.file(file).messages:
                is_set_aside = message.obsolete or (message.place, message.source) in kept
                if message.translation and not is_set_aside and (file, message.line) not in used:
                    cause = f"This translation is not used: no text is '{message.source}' there."
                    fix = "Correct its msgctxt and msgid, or remove it."
                    yield Problem(cause, fix, file, message.line, message.place)

    @cached_property
    def signers(self) -> dict[str, str]:
        """Who last signed off each text with its translation, and when, by its digest."""
        files = self.store.sign_off_files(self.language)[::-1]
        sign_offs = (each for file in files for each in read_sign_offs(file))
        return {covered: f"{s.by}, {s.on}" for s in sign_offs for covered in s.covers}

    def localised(self) -> LocalisedScore:
        """Raises `ScoreformError` unless every text is translated: ODK has no fallback language."""
        score = self.definition.score
        if self.problems:
            raise ScoreformError(*self._explained())
        own = {r.text.place: r.translation for r in self.renderings if not r.text.is_fixed}
        phrases = {r.text.place: r.translation for r in self.renderings if r.text.is_fixed}
        files = self.store.wording_files(self.language)
        local = {file for file in files if not in_package(file)}
        counted = self._look_up(counted_texts(), files) if phrases else ()
        score = translated(score, own) if own else score
        return LocalisedScore(
            program=compile_score(score) if own else self.definition.program,
            written={k: v for k, v in score.data().items() if k not in NOT_FINGERPRINTED},
            language=self.language,
            language_name=phrases.get(LANGUAGE_NAME, "English"),
            phrases=phrases,
            own_phrases={r.text.place: r.translation for r in counted if r.file in local},
            units={p.removeprefix(UNITS): text for p, text in own.items() if p.startswith(UNITS)},
            reviewed=all(rendering.digest in self.signers for rendering in self.renderings),
        )

    def _explained(self) -> Iterator[Problem]:
        """Every problem, then what to do. A language that is not yet begun is one problem."""
        language, file = self.language, self.definition.document.file
        command = f"scoreform translations SCORE --lang {language}"
        fix = (
            f"Run '{command}' with --update for PO files, or --export FILE.xlsx for a spreadsheet."
        )
        own = [r for r in self.renderings if not r.text.is_fixed] or self.renderings
        if any(rendering.message for rendering in own):
            yield from self.problems
            yield Problem(f"The translation into '{language}' is not complete.", fix, file)
        else:
            ready = ", ".join(available_languages(self.definition)) or "none"
            yield Problem(f"There is no translation into '{language}' (ready: {ready}).", fix, file)

    def _look_up(self, texts: list[SourceText], files: list[Path]) -> Iterator[Rendering]:
        index: dict[tuple[str, str], list[tuple[Path, Message]]] = defaultdict(list)
        for file in files:
            for message in sorted(self.file(file).messages, key=lambda m: m.obsolete):
                place, source = message.place, message.source
                index[place, source].append((file, message))
                # One that was set aside counts again only when its very text comes back.
                for key in () if message.obsolete else (("", source), (place, "")):
                    index[key].append((file, message))
        for text in texts:
            exact = index[text.place, text.source]
            # A score repeats its labels, and an adaptation may move a text to another place.
            elsewhere = [] if text.is_fixed else index["", text.source]
            candidates = (*exact, *elsewhere, *index[text.place, ""])
            filled = (found for found in candidates if found[1].translation.strip())
            yield self._judged(text, *next(filled, exact[0] if exact else (files[0], None)))

    def _judged(self, text: SourceText, file: Path, message: Message | None) -> Rendering:
        written = message.translation.strip() if message else ""

        def unfit(state: State, cause: str, fix: str = "") -> Rendering:
            # Point at something that is the user's to change.
            if text.key and (not message or in_package(file)):
                problem = self.definition.document.problem(text.key, cause, fix)
            else:
                problem = Problem(cause, fix, file, message.line if message else None, text.place)
            return Rendering(text, state, written, message, problem)

        if not message or not written:
            return unfit("missing", f"'{text.source}' has no translation into '{self.language}'.")
        if message.source != text.source:
            cause = (
                f"The translation is of '{message.source}', but the text is now '{text.source}'."
            )
            return unfit("outdated", cause)
        if message.fuzzy:
            cause = f"The translation of '{text.source}' is marked as needing work."
            return unfit("fuzzy", cause, "Check it, then remove the line '#, fuzzy' above it.")
        try:
            return Rendering(text, "translated", checked(text, written), message, file=file)
        except InvalidValueError as error:
            return unfit("broken", error.cause, error.fix)


def available_languages(definition: Definition) -> dict[str, str]:
    """The code and the name of each language that can be built, the file's own first."""
    names = {}
    for language in dict.fromkeys(
        [definition.score.language, *TranslationStore.of(definition).languages()]
    ):
        translation = Translation(definition, language)
        with suppress(ScoreformError):  # A damaged file rules out its own language only.
            if not translation.problems:
                names[language] = translation.localised().language_name
    return names
