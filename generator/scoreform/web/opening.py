"""The files behind a score, in a folder that holds nothing else and so can go into the zip."""

import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace
from io import BytesIO
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import NoReturn
from zipfile import ZipFile

from scoreform.definition.adaptations.schema import parse_key
from scoreform.definition.document import MAX_BYTES as MAX_YAML_BYTES
from scoreform.definition.document import Document, parse_document, to_yaml
from scoreform.definition.library import load
from scoreform.definition.loading import Definition
from scoreform.definition.media_files import PLACES, RENAMED
from scoreform.definition.scalars import ID_FIX, ID_PATTERN
from scoreform.definition.versions import library_file
from scoreform.i18n.store import FOLDER, TranslationStore, in_package
from scoreform.program.media import AUDIO_TYPES, IMAGE_TYPES
from scoreform.program.nodes import Key
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import ZIP_DAMAGE, read_bytes, write_file

MAX_FILES = 200
MAX_BYTES = 20_000_000
"""The limit for all uploaded files together, once unzipped."""
BUILD = "build"
"""The zip's folder of outputs, which are made afresh and never opened."""

MAPPING, LAB_MAPPING = "mapping.yaml", "lab-mapping.yaml"
ATTACHED = MAPPING, LAB_MAPPING
"""The files of a zip that belong to a step of the page, and not to the score."""

_APPROVALS = "approvals"
_TRANSLATION = re.compile(r"(?a)([\w-]{1,50}\.)?[A-Za-z0-9-]{2,30}\.(po|reviews\.yaml)")
_TABLES = (".csv", ".tsv", ".txt")
_MEDIA = (*IMAGE_TYPES, *AUDIO_TYPES)
_PLAIN_PATH = re.compile(r"(\w[\w .-]{0,80}/){0,5}\w[\w .()-]{0,80}")
_GIVE_PLAIN_NAME = "Put it beside this file under a plain name, or use the command line."
_WHAT_TO_OPEN = "Choose a zip from this page, or a .yaml file with the files that it names."


class Folder:
    """Private, and removed when the server stops. It never holds patient data."""

    def __init__(self) -> None:
        self._directory = TemporaryDirectory(prefix="scoreform-")
        self.path = Path(self._directory.name)
        self._held: Mapping[str, bytes] = {}

    def hold(self, files: Mapping[str, bytes]) -> None:
        """Make these the only files in the folder."""
        for name in self._held.keys() - files.keys():
            (self.path / name).unlink()
        for name, content in files.items() - self._held.items():
            write_file(self.path / name, content, overwrite=True, private=True)
        self._held = dict(files)

    def remove(self) -> None:
        self._directory.cleanup()


def from_library(name: str) -> tuple[Definition, dict[str, bytes]]:
    """The score, and the user's own translations of it, which are in the working folder."""
    if not library_file(name):
        raise ScoreformError(Problem("The library has no such score.", "Choose one from the list."))
    store = TranslationStore.of(definition := load(name))
    lists = store.score_files, store.wording_files, store.sign_off_files
    paths = (path for code in store.languages() for listed in lists for path in listed(code))
    own = (path for path in paths if path.is_file() and not in_package(path))
    return definition, {f"{FOLDER}/{path.name}": read_bytes(path, MAX_BYTES) for path in own}


def from_upload(
    uploads: Iterable[tuple[str, bytes]], folder: Folder
) -> tuple[Definition, dict[str, bytes]]:
    """The score that no other upload adapts, and all the files, as `folder` then holds them.

    Each score is filed under its id, and its `adapts` is pointed at another upload. Every other
    file that it names must be among the uploads too. So no other file is ever read.
    """
    files, scores, attached = _sorted_out(uploads)
    filed = {name: _filed_as(doc, doc.data.get("id")) for name, (doc, _) in scores.items()}
    if attached and not scores:
        raise ScoreformError(
            Problem("This is no score or translation.", _WHAT_TO_OPEN, min(attached))
        )
    documents = [document for document, _ in scores.values()]
    files |= _files_named(documents, attached)
    bases = _scores_used(documents, scores)
    filed |= {name: name for name in bases}
    for name, (document, content) in scores.items():
        if document.problems:
            raise ScoreformError(*document.problems)
        if (base := _base_of(document, filed)) is not None:
            bases.add(base)
            if base != document.data["adapts"]:
                content = to_yaml(document.data | {"adapts": base}).encode()
        if files.setdefault(filed[name], content) != content:
            raise ScoreformError(document.problem(("id",), "Another file has the same id."))
    tops = set(filed.values()) - bases
    if len(tops) != 1:
        cause = "These files hold several scores." if tops else "These files hold no score to open."
        raise ScoreformError(Problem(cause, _WHAT_TO_OPEN))
    folder.hold(files)
    try:
        return load(folder.path / tops.pop()), files
    except ScoreformError as error:
        names = {to: name for name, to in filed.items()}
        raise ScoreformError(*(_as_uploaded(p, folder, names) for p in error.problems)) from None


def _sorted_out(
    uploads: Iterable[tuple[str, bytes]],
) -> tuple[dict[str, bytes], dict[str, tuple[Document, bytes]], dict[str, bytes]]:
    """The files that are kept in any case, the scores, and the files that a score may name."""
    files: dict[str, bytes] = {}
    scores: dict[str, tuple[Document, bytes]] = {}
    attached: dict[str, bytes] = {}
    for name, content in _unpacked(uploads).items():
        if name.lower().endswith(_TABLES + _MEDIA):
            attached[name] = content
        elif _TRANSLATION.fullmatch(name):
            files[f"{FOLDER}/{name}"] = content
        elif not name.lower().endswith((".yaml", ".yml")):
            raise ScoreformError(Problem("This is no score or translation.", _WHAT_TO_OPEN, name))
        elif "id" not in (document := read_upload(name, content)).data and name in ATTACHED:
            files[name] = content
        elif _APPROVALS in document.data:
            files[f"{_APPROVALS}/{_filed_as(document, Path(name).stem)}"] = content
        else:
            scores[name] = document, content
    return files, scores, attached


def _as_uploaded(problem: Problem, folder: Folder, names: Mapping[str, str]) -> Problem:
    """With the user's own names for the files, and no word of the temporary folder."""
    inside = f"{folder.path}{os.sep}"
    file = problem.file and str(problem.file).removeprefix(inside)
    return replace(
        problem, cause=problem.cause.replace(inside, ""), file=file and names.get(file, file)
    )


def _named(document: Document, pattern: str) -> Iterator[tuple[Key, str]]:
    """Each text at a key such as `tables.*.file`, also in a change, with where it stands."""
    steps = pattern.split(".")

    def within(value: object, key: Key, place: Key) -> Iterator[tuple[Key, str]]:
        if len(key) > len(steps) or any(
            s not in ("*", k) for s, k in zip(steps, key, strict=False)
        ):
            return
        if isinstance(value, str) and len(key) == len(steps):
            yield place, value.strip().replace("\\", "/")
        for step, inner in value.items() if isinstance(value, dict) else ():
            yield from within(inner, (*key, step), (*place, step))

    yield from within(document.data, (), ())
    changes = document.data.get("changes")
    for number, change in enumerate(changes if isinstance(changes, list) else ()):
        if isinstance(change, dict):
            key = parse_key(str(change.get("set") or change.get("add")))
            yield from within(change.get("to"), key, ("changes", number, "to"))


def _files_named(documents: Iterable[Document], attached: Mapping[str, bytes]) -> dict[str, bytes]:
    """Only those that a score names are kept: any other may be a register."""
    kept: dict[str, bytes] = {}
    owners: dict[str, tuple[Path | str, str]] = {}
    for document in documents:
        for place, written in _attachments(document):
            path = written.removeprefix("./")
            found = [name for name in attached if f"/{name}".endswith(f"/{path}")]
            found = found or [name for name in attached if name == last_name(path)]
            owner = document.file, path
            if not found and RENAMED.fullmatch(path):
                continue  # A resolved definition scores without its media.
            if not _PLAIN_PATH.fullmatch(path) or BUILD in path.split("/"):
                cause, fix = f"This page cannot carry a file at '{written}'.", _GIVE_PLAIN_NAME
            elif not found:
                cause, fix = f"'{written}' is not among these files.", "Choose them together."
            elif found[1:] or owners.setdefault(found[0], owner) != owner:
                name = last_name(path)
                cause = f"Two files are called '{name}', and this page cannot keep them apart."
                fix = "Rename one, or use the command line."
            else:
                kept[path] = attached[found[0]]
                continue
            raise ScoreformError(document.problem(place, cause, fix))
    return kept


def _attachments(document: Document) -> Iterator[tuple[Key, str]]:
    """Tables and media. Loading refuses media of a wrong type before it looks for them."""
    yield from _named(document, "tables.*.file")
    for pattern, types in PLACES.items():
        named = _named(document, pattern)
        yield from ((at, name) for at, name in named if PurePath(name).suffix.lower() in types)


def _scores_used(documents: Iterable[Document], uploaded: Container[str]) -> set[str]:
    used = set()
    for document in documents:
        for place, name in _named(document, "classifications.*.use"):
            if library_file(name):
                continue
            if last_name(name) not in uploaded:
                _refuse_absent(document, place, f"uses '{name}'")
            if name != last_name(name) or not _PLAIN_PATH.fullmatch(name):
                cause = f"This page cannot carry a used score at '{name}'."
                raise ScoreformError(document.problem(place, cause, _GIVE_PLAIN_NAME))
            used.add(name)
    return used


def read_upload(name: str, content: bytes) -> Document:
    if len(content) > MAX_YAML_BYTES:
        cause = f"The file is larger than the limit of {MAX_YAML_BYTES:,} bytes."
        raise ScoreformError(Problem(cause, "Check that it is the right file.", name))
    # The parser refuses what was not UTF-8.
    return parse_document(content.decode("utf-8-sig", "surrogateescape"), name)


def last_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _filed_as(document: Document, id: object) -> str:
    if not (isinstance(id, str) and re.fullmatch(ID_PATTERN, id.strip())):
        cause = "A score's file needs an 'id', and this has none that can be used."
        raise ScoreformError(document.problem(("id",), cause, ID_FIX))
    return f"{id.strip()}.yaml"


def _base_of(document: Document, filed: Mapping[str, str]) -> str | None:
    adapts = document.data.get("adapts")
    if not isinstance(adapts, str) or library_file(adapts):
        return None
    if (name := last_name(adapts.strip())) not in filed:
        _refuse_absent(document, ("adapts",), f"adapts '{adapts}'")
    return filed[name]


def _refuse_absent(document: Document, place: Key, names: str) -> NoReturn:
    cause = f"It {names}, which is neither in the library nor among these files."
    raise ScoreformError(document.problem(place, cause, "Choose both files together."))


def _unpacked(uploads: Iterable[tuple[str, bytes]]) -> dict[str, bytes]:
    """The files by name, without folders. Approvals keep theirs: they share a score's name.

    So do pictures and sound, where `en/cough.mp3` may stand beside `sw/cough.mp3`.
    """
    files: dict[str, bytes] = {}
    size = 0
    for upload, packed in uploads:
        is_zip = upload.lower().endswith(".zip")
        for name, content in _members(upload, packed) if is_zip else [(upload, packed)]:
            size += len(content)
            if size > MAX_BYTES or len(files) == MAX_FILES:
                cause = f"There are more than {MAX_FILES} files, or {MAX_BYTES:,} bytes."
                raise ScoreformError(Problem(cause, _WHAT_TO_OPEN))
            if not name.lower().endswith(_MEDIA):
                name = (f"{_APPROVALS}/" if _APPROVALS in name.split("/") else "") + last_name(name)
            if files.setdefault(name, content) != content:
                raise ScoreformError(Problem("Two files have this name.", "Keep one.", name))
    return files


def _members(upload: str, packed: bytes) -> Iterator[tuple[str, bytes]]:
    try:
        with ZipFile(BytesIO(packed)) as zipped:
            for name in zipped.namelist():
                *folders, last = name.split("/")
                if last.lower().endswith((".yaml", ".yml", ".po", *_TABLES, *_MEDIA)) and not (
                    BUILD in folders or last.startswith(".")
                ):
                    with zipped.open(name) as member:
                        yield name, member.read(MAX_BYTES + 1)
    except ZIP_DAMAGE:
        problem = Problem("This zip is damaged, or has a password.", "Download it again.", upload)
        raise ScoreformError(problem) from None
