"""The library's scores, in every version that has been released."""

from functools import cache
from pathlib import Path

from scoreform.definition.document import read_document
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.resources import SCORES

FIRST = "1"
"""The version that an adaptation was made on, if it names none."""

_EARLIER = SCORES / "earlier"
"""Holds `<version>/<id>.yaml`, with that version's translations. Nothing in it ever changes."""


def library_ids() -> list[str]:
    return sorted(path.stem for path in SCORES.glob("*.yaml"))


def versions_of(id: str) -> dict[str, Path]:
    """The file of each version, oldest first. Empty for a score that is not in the library."""
    if id not in library_ids():
        return {}
    earlier = sorted(_EARLIER.glob(f"*/{id}.yaml"), key=lambda path: int(path.parent.name))
    return {str(n): path for n, path in enumerate([*earlier, SCORES / f"{id}.yaml"], 1)}


def library_file(name: str, default: str | None = None) -> Path | None:
    """Of `id@version`. An id alone means the `default` version, or else the latest."""
    id, _, version = map(str.strip, name.partition("@"))
    if not (files := versions_of(id)):
        return None
    if (version := version or default or max(files, key=int)) not in files:
        cause = f"The library has no version '{version}' of '{id}'."
        fix = f"Use one of: {', '.join(files)}. A later version needs a newer scoreform."
        raise ScoreformError(Problem(cause, fix))
    return files[version]


def is_library_file(file: Path) -> bool:
    folder = file.resolve().parent
    return folder == SCORES.resolve() or folder.parent == _EARLIER.resolve()


def corrections_since(id: str, version: str) -> dict[str, str]:
    """What each later version corrects."""
    return {
        later: text
        for later, text in _corrections().get(id, {}).items()
        if int(later) > int(version)
    }


@cache
def _corrections() -> dict[str, dict[str, str]]:
    return read_document(_EARLIER / "corrections.yaml").data
