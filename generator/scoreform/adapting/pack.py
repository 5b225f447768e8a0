"""The committee's pack: one PDF with all that is needed to sign a fingerprint."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pypdf import PdfWriter

from scoreform.adapting.diff import diff
from scoreform.adapting.screens import PrintedScreen, screens_of
from scoreform.adapting.wording import WrittenKeys, sentence, title
from scoreform.building.bundle import Bundle, bundles
from scoreform.crosstest.report import coverage
from scoreform.crosstest.run import CrossTest
from scoreform.definition.adaptations.applying import lineage
from scoreform.definition.adaptations.schema import is_logic
from scoreform.definition.library import ScoreLike, later_versions
from scoreform.definition.loading import Definition
from scoreform.definition.schema import Confirmation, Score
from scoreform.formats.html import render
from scoreform.i18n.follow_up_words import follow_up_in_words
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.table_words import rows_in_words, tables_in
from scoreform.i18n.translation import Translation
from scoreform.i18n.words import Words
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED
from scoreform.releasing.release import Release, prepare
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import Output
from scoreform.system.progress import Progress, silently
from scoreform.targets.paper.page import script_of
from scoreform.targets.paper.pdf import to_pdf

if TYPE_CHECKING:
    from scoreform.adapting.people import Patients

_MAIN_SOURCE = "The main source"


@dataclass(frozen=True)
class Pack:
    score: str
    fingerprint: str
    crosstest: CrossTest
    pages: int
    pdf: bytes

    @property
    def file_name(self) -> str:
        return pack_name(self.score, self.fingerprint)

    def save(self, path: Path | None = None, overwrite: bool = False) -> Path:
        """A pack that has been edited may hold signatures, so it is kept."""
        output = pack_output(path or Path(self.file_name), overwrite)
        output.write(self.pdf)
        return output.path


def pack_name(score: str, fingerprint: str) -> str:
    return f"{score}-pack-{fingerprint}.pdf"


def pack_output(path: Path, overwrite: bool) -> Output:
    if path.suffix.lower() != ".pdf":
        raise ScoreformError(Problem("The pack is a PDF.", "End the name in .pdf.", path))
    return Output(path, "pack", overwrite=overwrite)


class _Number(NamedTuple):
    name: str
    words: str
    source: str


def pack(
    score: ScoreLike | Bundle,
    *,
    against: ScoreLike | None = None,
    languages: Sequence[str] | None = None,
    patients: Patients | None = None,
    progress: Progress = silently,
) -> Pack:
    """It builds and cross-tests the score, unless it is given the bundle.

    The score is compared with `against`, or else with the original that it adapts.
    """
    release = score.release if isinstance(score, Bundle) else prepare(score, languages)
    definition = release.definition
    original = lineage(definition)[0]
    compared = diff(against or original, definition, patients)
    (bundle,) = [score] if isinstance(score, Bundle) else bundles([release], progress=progress)

    words = Words(LocalisedScore(definition.program, approval=release.localisations[0].approval))
    html = render(
        "adapting/pack.html",
        score=definition.score,
        release=release,
        about=words.about(),
        later_versions=list(later_versions(definition)),
        confirmed=_confirmed(release),
        diff=compared,
        is_compared=bool(against) or original is not definition,
        numbers=list(_numbers(definition)),
        tables=[
            (own[0].table.label, list(rows_in_words(words, own)))
            for own in tables_in(definition.program).values()
        ],
        actions=_actions(words),
        follow_up=list(follow_up_in_words(words)),
        test=bundle.crosstest,
        coverage=coverage(bundle.crosstest),
        script_of=script_of,
        screens={e.language: _screens(bundle, e) for e in release.localisations},
    )
    book = PdfWriter(clone_from=BytesIO(to_pdf(html)))
    for localised in release.localisations:
        card = BytesIO(bundle.files[f"card-{localised.language}.pdf"])
        book.append(card, f"Card: {localised.language_name}")
    book.write(pdf := BytesIO())
    facts = definition.score.id, release.fingerprint, bundle.crosstest
    return Pack(*facts, len(book.pages), pdf.getvalue())


def _screens(bundle: Bundle, localised: LocalisedScore) -> list[PrintedScreen]:
    """A linked follow-up form decides who comes off the list, so it is signed too."""
    screens = screens_of(bundle.form.xlsx, localised)
    if bundle.follow_up and localised.program.follow_up:
        heading = localised.say("form.follow_up", title=localised.program.about.title)
        screens += (replace(s, title=heading) for s in screens_of(bundle.follow_up.xlsx, localised))
    return screens


def _confirmed(release: Release) -> list[Confirmation]:
    """The confirmations of texts that this release still has, in the languages that it has."""
    definition = release.definition
    own = definition.texts
    texts = set(own.values())
    for localised in release.localisations:
        renderings = Translation(definition, localised.language).renderings
        texts |= {each.translation for each in renderings if each.text.place in own}
    return [c for c in definition.score.confirmed if c.is_of_unit or c.says in texts]


def _numbers(definition: Definition) -> Iterator[_Number]:
    """Every part of the logic, with its source."""
    score, written = definition.score, WrittenKeys(definition)
    for key, said in written.top().items():
        if is_logic((key,)):
            yield _Number(sentence(title(key)), said.words, _source_of_key(score, key))
    for section, entries in written.sections().items():
        usual = _MAIN_SOURCE
        if section == ("questions",):
            usual = "Not stated"  # A range is seldom the paper's, so it is not credited to it.
        elif section[1:]:
            usual = score.classifications[str(section[1])].source or _MAIN_SOURCE
        for entry in entries:
            if summary := entry.summary(logic_only=True):
                yield _Number(entry.name, summary, entry.source(usual))


def _actions(words: Words) -> list[tuple[str, str]]:
    """Each action with its result. A value that the phone fills in is named in brackets."""
    found = []
    for name, decision in words.program.decisions.items():
        values = {quoted: f"[{words.name(quoted)}]" for quoted in decision.quoted}
        labels = {own: result.label for own, result in decision.results.items()}
        labels |= {UNDECIDED: "Undecided", NOT_APPLICABLE: "Does not apply"}
        for result, label in labels.items():
            if (action := words.action(name, result, values)) or result in decision.results:
                heading = f"{decision.label}: {label}" if decision.prefix else label
                found.append((heading, action or "No action."))
    return found


def _source_of_key(score: Score, key: str) -> str:
    changed = any(c.key == key for origin in score.adapted_from for c in origin.changes)
    return "Adapted" if changed else _MAIN_SOURCE
