"""Moving an adaptation on to the latest version of the library score that it adapts."""

import re
from dataclasses import dataclass
from pathlib import Path

from scoreform.adapting.diff import Diff, diff
from scoreform.definition.adaptations.applying import Adapted, lineage
from scoreform.definition.document import MAX_BYTES, Document, parse_document
from scoreform.definition.library import in_library, library_base, load
from scoreform.definition.versions import corrections_since
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import editing, read_text


@dataclass(frozen=True)
class Upgraded:
    file: Path
    adapts: str
    version: str
    corrections: tuple[str, ...]
    diff: Diff


def upgrade(file: Path | str, *, version: str | None = None, dry_run: bool = False) -> Upgraded:
    """Only the values of `adapts` and `version` change. By default `version` goes up by one."""
    old = load(file)
    path, original = Path(old.document.file), library_base(old)
    if not (isinstance(old, Adapted) and original) or in_library(old):
        fix = "Give the file of an adaptation whose 'adapts' is a library id."
        raise ScoreformError(Problem("This does not adapt a library score.", fix, path))
    if old.base is not original:
        first = next(each for each in lineage(old) if not in_library(each))
        fix = f"Upgrade '{first.document.file}'. This one then follows it."
        raise ScoreformError(Problem("This builds on another adaptation.", fix, path))
    if not (corrections := corrections_since(original.score.id, original.score.version)):
        cause = f"It adapts the latest version of {original.score.id} already."
        raise ScoreformError(Problem(cause, "Leave it as it is.", path))
    if not (version or old.score.version.isdigit()):
        cause = f"There is no telling what follows version {old.score.version}."
        raise ScoreformError(Problem(cause, "Give the new one with --version.", path))
    adapts = f"{original.score.id}@{max(corrections, key=int)}"
    version = version or str(int(old.score.version) + 1)

    with editing(path.parent) as save:
        text = read_text(path, MAX_BYTES)
        for key, value in ("adapts", adapts), ("version", version):
            text = _with_value(text, parse_document(text, path), key, value)
        compared = diff(old, load(parse_document(text, path)))
        if not dry_run:
            save(path, text)
    return Upgraded(path, adapts, version, tuple(corrections.values()), compared)


def _with_value(text: str, document: Document, key: str, value: str) -> str:
    """Edited as text, so that comments and layout stay."""
    written = rf"(?m)^({key}[ \t]*:[ \t]*[\"']?){re.escape(document.data[key])}"
    changed, count = re.subn(written, lambda found: found[1] + value, text)
    if count != 1:
        fix = f"Write '{key}: {value}' there yourself."
        raise ScoreformError(document.problem((key,), "This line cannot be rewritten.", fix))
    return changed
