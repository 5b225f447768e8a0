"""Where the translations of a definition are kept."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scoreform.definition.adaptations.applying import lineage
from scoreform.definition.loading import Definition
from scoreform.definition.scalars import LANGUAGE_PATTERN
from scoreform.definition.versions import versions_of
from scoreform.i18n.localised import WORDING
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.resources import SCORES, TEMPLATES

FOLDER = "translations"


def language_code(written: str) -> str:
    """`FR` is fr, and `pt_br` is pt-BR."""
    language, *subtags = re.split("[-_]", written.strip().lower())
    code = "-".join([language, *(tag.upper() if len(tag) == 2 else tag.title() for tag in subtags)])
    if not re.fullmatch(LANGUAGE_PATTERN, code):
        cause = f"'{written}' is not the code of a language."
        raise ScoreformError(Problem(cause, "Use a code such as fr or pt-BR."))
    return code


def in_package(path: Path) -> bool:
    return any(map(path.resolve().is_relative_to, (SCORES, TEMPLATES)))


def _files_used(definition: Definition) -> Iterator[Path | str]:
    for used in (used for each in lineage(definition) for used in each.used):
        yield from (each.document.file for each in reversed(lineage(used)))
        yield from _files_used(used)


@dataclass(frozen=True)
class TranslationStore:
    """Each list of files starts with the user's own, which wins, and ends with scoreform's."""

    ids: tuple[str, ...]
    """The score's, then its bases'."""
    folders: tuple[Path, ...]
    """The translation folders beside those scores. A library score has the current one too."""

    @classmethod
    def of(cls, definition: Definition) -> "TranslationStore":
        score = definition.score
        files = [each.document.file for each in reversed(lineage(definition))]
        files += _files_used(definition)
        folders = [file.parent for file in files if isinstance(file, Path)]
        if not isinstance(files[0], Path) or in_package(files[0]):
            folders.insert(0, Path())
        # A resolved definition has no base file to lead to the translations of its version.
        named = {score.id: score.version} | {o.id: o.version for o in reversed(score.adapted_from)}
        for used in (name for each in score.uses for name in each.translations):
            named.setdefault(*used.split("@"))
        folders += (file.parent for id, v in named.items() if (file := versions_of(id).get(v)))
        distinct: dict[Path, Path] = {}
        for folder in (*folders, SCORES):
            distinct.setdefault(folder.resolve(), folder / FOLDER)
        return cls(tuple(named), tuple(distinct.values()))

    def score_files(self, language: str) -> list[Path]:
        return [folder / f"{id}.{language}.po" for folder in self.folders for id in self.ids]

    def wording_files(self, language: str) -> list[Path]:
        return [folder / f"{language}.po" for folder in (*self.folders, WORDING)]

    def sign_off_files(self, language: str) -> list[Path]:
        return [folder / f"{language}.reviews.yaml" for folder in self.folders]

    def languages(self) -> list[str]:
        """The languages with a file for the score or one of its bases, finished or not."""
        files = (
            file for folder in self.folders for id in self.ids for file in folder.glob(f"{id}.*.po")
        )
        codes = {file.stem.partition(".")[2] for file in files}
        return sorted(code for code in codes if re.fullmatch(LANGUAGE_PATTERN, code))
