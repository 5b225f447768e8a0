"""Finding a score by its library id or its path."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scoreform.definition.adaptations.applying import apply, lineage
from scoreform.definition.adaptations.schema import Adaptation
from scoreform.definition.document import Document, read_document
from scoreform.definition.loading import Definition, define
from scoreform.definition.media_files import with_media
from scoreform.definition.questionnaires import with_questionnaires
from scoreform.definition.table_files import with_table_rows
from scoreform.definition.tree import YamlNode
from scoreform.definition.using import with_used_scores
from scoreform.definition.validation import NEEDS_KEYS, validate
from scoreform.definition.versions import (
    FIRST,
    corrections_since,
    is_library_file,
    library_file,
    versions_of,
)
from scoreform.definition.versions import library_ids as library_ids
from scoreform.program.nodes import Key
from scoreform.system.errors import Problem, ScoreformError, did_you_mean
from scoreform.system.files import explaining_os_errors

ScoreLike = Definition | Document | str | Path
"""A loaded definition, a document in memory, a library id or a path."""

MAX_ADAPTATIONS = 10
"""That build on one another."""


def locate(name: str | Path, folder: Path = Path(), version: str | None = None) -> Path:
    """A library id, in `version` unless it names its own. Or else a path from `folder`."""
    if isinstance(name, str) and (file := library_file(name, version)):
        return file
    path = folder / name
    if path.suffix or len(Path(name).parts) > 1 or path.is_file():
        return path
    fix = f"{did_you_mean(str(name), library_ids())} For your own file, give its path."
    raise ScoreformError(Problem(f"The library has no score '{name}'.", fix))


def in_library(definition: Definition) -> bool:
    file = definition.document.file
    return isinstance(file, Path) and is_library_file(file)


def library_base(definition: Definition) -> Definition | None:
    """The nearest library score that it adapts, or itself if it is one."""
    return next(filter(in_library, reversed(lineage(definition))), None)


class LaterVersion(NamedTuple):
    corrected: str
    """Which version is in use, and what each later one corrects."""
    how: str

    def __str__(self) -> str:
        return f"{self.corrected} To move on, {self.how}"


def later_versions(definition: Definition) -> Iterator[LaterVersion]:
    """One for each outdated library score that it is, adapts or uses."""
    base = library_base(definition)
    own = [each for each in lineage(definition) if not in_library(each)]
    if base and (corrected := _corrected(base)):
        how = f"run: scoreform upgrade {own[0].document.file}" if own else f"use {base.score.id}."
        yield LaterVersion(corrected, how)
    for user, used in ((each, used) for each in own for used in each.used):
        if not in_library(used):
            yield from later_versions(used)
        elif corrected := _corrected(used):
            latest = f"{used.score.id}@{max(versions_of(used.score.id), key=int)}"
            yield LaterVersion(corrected, f"write 'use: {latest}' in {user.document.file}")


def _corrected(definition: Definition) -> str | None:
    id, version = definition.score.id, definition.score.version
    if not (corrections := corrections_since(id, version)):
        return None
    listed = " ".join(f"Version {later}: {text}" for later, text in corrections.items())
    return f"This uses version {version} of {id}, and a later version corrects it. {listed}"


def load(score: ScoreLike) -> Definition:
    """Read and check a score or an adaptation. Raises `ScoreformError` with every problem found."""
    if isinstance(score, Definition):
        return score
    return _load(score if isinstance(score, Document) else read_document(locate(score)), ())


def _load(document: Document, later: tuple[Path | str, ...]) -> Definition:
    """`later` holds the files that build on this one."""
    if document.data.keys().isdisjoint(["adapts", "changes"]):
        return written_out(document, later)
    adaptation = validate(Adaptation, document)
    base = _named(adaptation.adapts, document, ("adapts",), (*later, document.file))
    return apply(adaptation, document, base, partial(written_out, later=later, base=base))


def written_out(
    document: Document, later: tuple[Path | str, ...] = (), base: Definition | None = None
) -> Definition:
    """With the files and scores that it names copied in, so that it needs no other."""
    root = YamlNode.of(document.data, document)
    known = dict(base.program.media if base else {})
    if document.data.keys().isdisjoint(["tables", "questionnaires", "classifications"]):
        with_media(root, document, known)
        return define(replace(document, data=root.value()))
    document.refuse_any(list(document.problems))
    if isinstance(document.data.get("classifications"), list):
        raise ScoreformError(document.problem(("classifications",), *NEEDS_KEYS))

    def used_score(name: str, key: Key) -> Definition:
        return _named(name, document, key, (*later, document.file))

    with_questionnaires(root, document)
    used = with_used_scores(root, document, used_score)
    with_table_rows(root, document)
    for definition in used:
        known |= definition.program.media
    with_media(root, document, known)
    return define(root.document(document.file), used)


def _named(name: str, document: Document, key: Key, chain: tuple[Path | str, ...]) -> Definition:
    """The score that `adapts` or `use` names."""
    try:
        path = _base_path(name, chain)
    except ScoreformError as error:
        (problem,) = error.problems
        raise ScoreformError(document.problem(key, problem.cause, problem.fix)) from error
    return _load(read_document(path), chain)


def _base_path(adapts: str, chain: tuple[Path | str, ...]) -> Path:
    file = chain[-1]
    if isinstance(file, Path):
        path = locate(adapts.replace("\\", "/"), file.parent, FIRST)
    elif library_file(adapts):
        path = locate(adapts, version=FIRST)
    else:  # It has no folder, and an upload must not be able to name a file on this machine.
        cause = f"'{adapts}' is not in the library, and no other file can be opened from here."
        raise ScoreformError(Problem(cause, "Use the resolved definition from its build folder."))
    with explaining_os_errors("read", path):
        if not path.is_file():
            fix = "Give a library id, or the path from this file's folder."
            raise ScoreformError(Problem(f"There is no file '{path}'.", fix))
    if path.resolve() in [other.resolve() for other in chain if isinstance(other, Path)]:
        cause = f"These adapt one another in a circle: {', '.join(map(str, chain))}."
        raise ScoreformError(Problem(cause, "Make one of them adapt a full definition."))
    if len(chain) > MAX_ADAPTATIONS:
        cause = f"More than {MAX_ADAPTATIONS} adaptations build on one another."
        raise ScoreformError(Problem(cause, "Join some of them into one."))
    return path
