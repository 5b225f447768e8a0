"""Writing an adaptation from a list of edits."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Number
from pathlib import Path
from typing import Any

from scoreform.definition.adaptations.applying import Adapted, apply, apply_unguarded, lineage
from scoreform.definition.adaptations.schema import Adaptation, Operation, one_line, parse_key
from scoreform.definition.document import Document, dotted, parse_document, to_yaml, value_at
from scoreform.definition.library import ScoreLike, in_library, load, written_out
from scoreform.definition.loading import Definition
from scoreform.definition.schema import Confirmation, Example
from scoreform.definition.tree import YamlNode
from scoreform.definition.validation import validate
from scoreform.i18n.outline import MOST_ROWS
from scoreform.program.nodes import Key
from scoreform.releasing.stale_texts import Suspect, suspects
from scoreform.system.errors import Problem, ScoreformError, did_you_mean
from scoreform.system.files import write_file

_USUAL = ("value", "if", "from", "add", "if_unknown", "test_anyway", "action", "if_undecided")


@dataclass(frozen=True)
class Edit:
    """A change before its `was` is filled in."""

    key: str
    to: Any = None
    """A number or text, or lists and mappings of text."""
    why: str = ""
    operation: Operation = "set"
    before: str | None = None
    after: str | None = None


@dataclass(frozen=True)
class Drafted:
    definition: Adapted
    text: str
    """The adaptation's YAML."""

    @property
    def stale(self) -> list[Suspect]:
        """The texts to reword or confirm before it can go into use."""
        return _unconfirmed(self.definition)


def adapt(
    base: ScoreLike,
    edits: Sequence[Edit] = (),
    *,
    id: str,
    version: str = "1",
    languages: Sequence[str] = (),
    title: str | None = None,
    issued_by: str | None = None,
    examples: Sequence[Example] = (),
    confirm: Sequence[str | Confirmation] = (),
    depends_on: Mapping[str, Sequence[str]] | None = None,
    out: Path | None = None,
    overwrite: bool = False,
) -> Drafted:
    """Make and check an adaptation, and write it if `out` is given.

    `confirm` holds the places of texts that are still true after these edits.
    Each problem's `place` is the key of the edit, or of the part of the score, that is at fault.
    """
    base = load(base)
    marks = depends_on or {}
    keys = {
        "format": "1",
        "id": id,
        "version": version,
        "adapts": _reference(base, out),
        "title": title,
        "issued_by": issued_by,
        "languages": list(languages),
        "changes": [_change(edit, base) for edit in edits],
        "confirmed": [each.data() for each in confirm if isinstance(each, Confirmation)],
        "depends_on": {p: on if isinstance(on, str) else list(on) for p, on in marks.items()},
        "examples": [example.data() for example in examples],
    }

    def read() -> tuple[str, Adaptation, Document]:
        text = to_yaml({key: value for key, value in keys.items() if value or key == "id"})
        document = parse_document(text, out or f"{id}.yaml")
        return text, validate(Adaptation, document), document

    write_out = partial(written_out, base=base)
    try:
        if any(isinstance(each, str) for each in confirm):
            trial = apply_unguarded(*read()[1:], base, write_out)
            keys["confirmed"] = [each.data() for each in _confirmations(trial, confirm)]
        text, adaptation, document = read()
        definition = apply(adaptation, document, base, write_out)
        if len(fitting := _fitting(definition)) < len(adaptation.confirmed):
            keys["confirmed"] = [each.data() for each in fitting]
            text, adaptation, document = read()
            definition = apply(adaptation, document, base, write_out)
    except ScoreformError as error:
        raise ScoreformError(*(_at_its_edit(p, edits) for p in error.problems)) from error
    if out:
        if out.resolve() in set().union(*map(files_behind, (definition.base, *definition.used))):
            raise ScoreformError(
                Problem("The adaptation builds on this file.", "Use another.", out)
            )
        write_file(out, text, overwrite=overwrite)
    return Drafted(definition, text)


def _unconfirmed(definition: Adapted) -> list[Suspect]:
    found = suspects(definition, definition.score.languages)
    return [suspect for suspect in found if not suspect.is_confirmed]


def _confirmations(trial: Adapted, confirm: Sequence[str | Confirmation]) -> list[Confirmation]:
    """The confirmations to write: those given that still apply, and new ones for these places."""
    wanted = [suspect.confirmation for suspect in _unconfirmed(trial)]
    places = dict.fromkeys(each.text for each in wanted)
    for place in confirm:
        if isinstance(place, str) and place not in places:
            fix = did_you_mean(place, places) if places else "Leave it out."
            raise ScoreformError(Problem("There is nothing to confirm here.", fix, place=place))
    return _fitting(trial) + [each for each in wanted if each.text in confirm]


def _fitting(adapted: Adapted) -> list[Confirmation]:
    return [each for each in adapted.adaptation.confirmed if each in adapted.score.confirmed]


def adaptable(score: ScoreLike) -> dict[str, str]:
    """The keys that ministries usually change, each with its value. Others can be set too."""

    def usual(node: YamlNode, key: Key) -> Iterator[tuple[str, str]]:
        is_of_table = key[:1] == ("tables",) and key[2:3] in (("file",), ("rows",))
        if node.kind is str and (key[-1] in _USUAL or key[-2:-1] == ("table",) or is_of_table):
            yield dotted(key), one_line(node.text)
        for step, child in node.children.items():
            yield from usual(child, (*key, step))

    root = YamlNode.of({k: v for k, v in load(score).document.data.items() if k != "examples"})
    for table in root.entries("tables").values():
        if len(table.entries("rows")) > MOST_ROWS:
            del table.children["rows"]
    return dict(usual(root, ()))


def key_of_text(base: Definition, place: str) -> str:
    """The key that rewords a text. A single note may be written without a list."""
    section = place.partition(".")[0]
    return section if isinstance(base.document.data.get(section), str) else place


def typed_value(key: str, text: str) -> Any:
    """Text from a command line, which is YAML if it is in { } or [ ]."""
    text = text.strip()
    is_nested = text[:1] + text[-1:] in ("{}", "[]")
    document = parse_document(f"to: {text}", key) if is_nested else Document({"to": text}, key)
    if document.problems:
        raise ScoreformError(*document.problems)
    return document.data["to"]


def _change(edit: Edit, base: Definition) -> dict[str, Any]:
    old = None if edit.operation == "add" else value_at(base.document.data, parse_key(edit.key))
    keys = {
        edit.operation: edit.key,
        "before": edit.before,
        "after": edit.after,
        "was": old,
        "to": str(edit.to) if isinstance(edit.to, Number) else edit.to,
        "why": edit.why.strip() or None,
    }
    return {key: value for key, value in keys.items() if value is not None}


def _reference(base: Definition, out: Path | None) -> str:
    file = base.document.file
    if in_library(base):
        return f"{base.score.id}@{base.score.version}"
    if out is None or isinstance(file, str):
        return Path(file).name
    target, folder = file.resolve(), out.resolve().parent
    on_one_drive = target.anchor == folder.anchor
    return Path(os.path.relpath(target, folder) if on_one_drive else target).as_posix()


def _at_its_edit(problem: Problem, edits: Sequence[Edit]) -> Problem:
    """Point a problem at its edit's key, since the adaptation is in no file yet."""
    keys = {f"changes.{number}": edit.key for number, edit in enumerate(edits, 1)}
    place = keys.get(".".join(problem.place.split(".")[:2]), problem.place)
    return replace(problem, file=None, line=None, place=place)


def files_behind(definition: Definition) -> set[Path]:
    chain = lineage(definition)
    own = {Path(earlier.document.file).resolve() for earlier in chain}
    return own.union(*(files_behind(used) for earlier in chain for used in earlier.used))
