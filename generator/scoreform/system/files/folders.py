"""Putting a build's files in place: all or none, and never over anyone's work."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files.locking import locked
from scoreform.system.files.manifest import MANIFEST, Manifest, digest, matches
from scoreform.system.files.reading import explaining_os_errors

_Digests = defaultdict[str, set[str]]
"""For each name, the contents that may be replaced."""
_WITHIN = re.compile(r"([\w-]+/)?[^/\\:]+")
"""A manifest can name only files in its own folder, or in one directly within it."""


def check_folder(folder: Path, names: Iterable[str], id: str | None = None) -> None:
    """Refuse now what `install` would refuse after the long work. `id` is the new manifest's."""
    with explaining_os_errors("write", folder):
        if folder.exists():
            with locked(_staging(folder).parent):
                _require_untouched(folder, [*names, MANIFEST], _written(folder, id))


def install(folder: Path, files: Mapping[str, bytes], kept: Mapping[str, bytes]) -> None:
    """`files` take the place of the last build's, and include the manifest that lists them.

    `kept` files are added if they are absent, and no later build removes them.
    """
    with explaining_os_errors("write", folder):
        staging = _staging(folder)
        staging.parent.mkdir(parents=True, exist_ok=True)
        with locked(staging.parent):
            ours = _written(folder, Manifest.parse(files[MANIFEST]).id)
            stale = [n for n in sorted(ours.keys() - files) if _is_untouched(folder / n, ours[n])]
            stale = [name for name in stale if not _is_through_link(folder, name)]
            for name, content in files.items():
                ours[name].add(digest(content))
            _require_untouched(folder, files, ours)
            shutil.rmtree(staging, ignore_errors=True)
            try:
                absent = {n: text for n, text in kept.items() if not os.path.lexists(folder / n)}
                _swap(folder, staging, {**absent, **files}, stale)
            finally:
                shutil.rmtree(staging, ignore_errors=True)


def _staging(folder: Path) -> Path:
    """Beside the real folder, since a link may lead to another disk."""
    real = Path(os.path.realpath(folder))
    return real.parent / f".{real.name}.part"


def _written(folder: Path, id: str | None) -> _Digests:
    """What earlier runs for the same `id` wrote. So a build does not replace a review."""
    ours: _Digests = defaultdict(set)
    # A build that was killed while moving its files has left their manifest behind.
    for path in folder / MANIFEST, _staging(folder) / "new" / MANIFEST:
        with suppress(OSError):
            manifest = Manifest.parse(content := path.read_bytes())
            if manifest.files and manifest.id == id:
                for name, each in {**manifest.files, MANIFEST: digest(content)}.items():
                    if _WITHIN.fullmatch(name):
                        ours[name].add(each)
    return ours


def _is_untouched(path: Path, digests: set[str]) -> bool:
    return path.is_file() and not path.is_symlink() and matches(path, digests)


def _is_through_link(folder: Path, name: str) -> bool:
    return "/" in name and (folder / name).parent.is_symlink()


def _require_untouched(folder: Path, names: Iterable[str], ours: _Digests) -> None:
    present = (name for name in names if os.path.lexists(folder / name))
    if edited := [folder / n for n in present if not _is_untouched(folder / n, ours[n])]:
        cause = "This file was edited, or not written by this command. Nothing was overwritten."
        fix = "Rename or move it, or choose another folder with --out."
        raise ScoreformError(*(Problem(cause, fix, path) for path in edited))


def _swap(folder: Path, staging: Path, files: Mapping[str, bytes], stale: list[str]) -> None:
    """Everything that needs disk space comes first, so that only renames can be left half done."""
    new, old = staging / "new", staging / "old"
    names = [*stale, *sorted(files, key=lambda name: name == MANIFEST)]
    for name in names:
        for place in new, old:
            (place / name).parent.mkdir(parents=True, exist_ok=True)
        if name in files:
            (new / name).write_bytes(files[name])
        if (folder / name).is_file():
            shutil.copy2(folder / name, old / name)
            if name in files:
                shutil.copymode(folder / name, new / name)
    if not folder.exists():
        new.rename(folder)
        return
    moved = []
    try:
        for name in names:
            with explaining_os_errors("write", folder / name):
                (folder / name).parent.mkdir(exist_ok=True)
                if name in files:
                    (new / name).replace(folder / name)
                else:
                    (folder / name).unlink()
            moved.append(name)
    except BaseException:
        for name in moved:
            if (old / name).exists():
                (old / name).replace(folder / name)
            else:
                (folder / name).unlink()
        raise
