"""One version names one score, so a score that differs from what went out needs another."""

from collections.abc import Iterable, Mapping

from scoreform.definition.loading import Definition
from scoreform.releasing.release import Release
from scoreform.system.errors import Problem

Issued = Mapping[str, str]
"""The fingerprint of each `id@version` that was opened or downloaded."""


def name_of(definition: Definition) -> str:
    return f"{definition.score.id}@{definition.score.version}"


def next_version(id: str, issued: Iterable[str]) -> str | None:
    """None if the versions are not whole numbers."""
    versions = [name.partition("@")[2] for name in issued if name.startswith(f"{id}@")]
    is_numbered = versions and all(version.isdecimal() for version in versions)
    return str(max(map(int, versions)) + 1) if is_numbered else None


def version_problem(release: Release, issued: Issued) -> Problem | None:
    score, earlier = release.definition.score, issued.get(name_of(release.definition))
    if earlier == release.fingerprint:
        return None
    if earlier:
        cause = f"The score now differs from the version {score.version} that you already have."
        return Problem(cause, "Give it a new version.")
    free = next_version(score.id, issued)
    if free and score.version.isdecimal() and int(score.version) < int(free):
        return Problem(f"You already have version {int(free) - 1}.", "Give a higher one.")
    return None
