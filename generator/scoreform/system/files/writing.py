"""Writing single files."""

import json
import os
import stat
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import BinaryIO, NoReturn

from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files.locking import locked
from scoreform.system.files.manifest import (
    HIDDEN_MANIFEST,
    Manifest,
    digest,
    digest_of_file,
    matches,
)
from scoreform.system.files.reading import explaining_os_errors


def write_file(
    path: Path, content: bytes | str, *, overwrite: bool | None = None, private: bool = False
) -> None:
    """Refuses to replace a file with other content. The options are those of `Output`."""
    content = _encoded(content)
    with explaining_os_errors("write", path):
        target = _target(path)
        with _scratch(target, private) as scratch:
            scratch.write_bytes(content)
            with locked(target.parent):
                _require_free(path, {digest(content)}, overwrite)
                _move(scratch, target)


@dataclass(frozen=True)
class Output:
    """Make it before the long work: it refuses at once a file that `command` may not replace."""

    path: Path
    command: str
    _: KW_ONLY
    overwrite: bool | None = None
    """The user's --overwrite, if the command has that option."""
    private: bool = False
    """It holds patient rows, so only its owner may read a new file."""
    inputs: Collection[Path | str | None] = ()
    """What the command reads. Not even `overwrite` replaces these."""
    _passed: set[tuple[int, ...]] = field(default_factory=set, init=False, compare=False)
    """The state in which the file passed the check. A long one is not read again unchanged."""

    def __post_init__(self) -> None:
        with explaining_os_errors("write", self.path):
            if (target := _target(self.path)).exists():
                if _is_among(target, self.inputs):
                    _refuse(self.path, "This file is being read.", "Give the output another name.")
                with locked(target.parent):
                    self._check(target)

    def write(self, content: bytes | str) -> None:
        with self.open() as file:
            file.write(_encoded(content))

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """What is written takes the place of `path` only if the block succeeds."""
        with explaining_os_errors("write", self.path):
            target = _target(self.path)
            with _scratch(target, self.private) as scratch:
                with scratch.open("wb") as file:
                    yield file
                written = digest_of_file(scratch)
                with locked(target.parent):
                    self._check(target)  # Someone may have saved it in the meantime.
                    _move(scratch, target)
                    # Without the record, the next run only refuses to replace the file.
                    with suppress(OSError):
                        _record(target, written, self.command)

    def _check(self, target: Path) -> None:
        if not target.exists() or (state := _state(target)) in self._passed:
            return
        ours = set()
        with suppress(OSError, KeyError):
            manifest = _hidden_manifest(target.parent)
            if manifest.commands[target.name] == self.command:
                ours.add(manifest.files[target.name])
        _require_free(self.path, ours, self.overwrite)
        self._passed.add(state)


def _state(file: Path) -> tuple[int, ...]:
    found = file.stat()
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


@contextmanager
def editing(folder: Path) -> Iterator[Callable[[Path, bytes | str], None]]:
    """Yield a function that saves over a user's file. Read the file inside the block too.

    Other runs that write in `folder` wait, so that none undoes the change of another.
    """

    def save(path: Path, content: bytes | str) -> None:
        with explaining_os_errors("write", path), _scratch(target := _target(path)) as scratch:
            scratch.write_bytes(_encoded(content))
            _move(scratch, target)

    with explaining_os_errors("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            yield save


def _target(path: Path) -> Path:
    """A link stays a link, and the file that it points to is the one written."""
    if os.path.lexists(path) and not path.is_file():
        cause = "This is a folder, a device or a broken link, not a file."
        _refuse(path, cause, "Give the output another name.")
    return Path(os.path.realpath(path))


def _is_among(file: Path, others: Iterable[Path | str | None]) -> bool:
    return any(other and Path(other).exists() and file.samefile(other) for other in others)


def _require_free(path: Path, ours: Collection[str], overwrite: bool | None) -> None:
    """An empty file holds no work, and scripts make one to reserve a name."""
    if overwrite or not path.exists() or not path.stat().st_size or matches(path, ours):
        return
    option = "move this file away" if overwrite is None else "add --overwrite"
    cause = "This file exists, and is not an earlier output as this command left it."
    _refuse(path, cause, f"Give the output another name, or {option}.")


@contextmanager
def _scratch(target: Path, private: bool = False) -> Iterator[Path]:
    # Not hidden: if a kill leaves it behind, it may hold patient data, and should be seen.
    scratch = target.with_name(f"{target.name}.{os.urandom(4).hex()}.part")
    target.parent.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    try:
        scratch.touch(0o600 if private or target.exists() else 0o666, exist_ok=False)
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)


def _move(scratch: Path, target: Path) -> None:
    """The same people may read the new file as the one that it replaces."""
    if sys.platform != "win32" and target.exists():
        old = target.stat()
        mode = stat.S_IMODE(old.st_mode)
        try:
            os.chown(scratch, -1, old.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG
        with suppress(OSError):  # A memory stick has no modes.
            scratch.chmod(mode)
    scratch.replace(target)


def _hidden_manifest(folder: Path) -> Manifest:
    path = folder / HIDDEN_MANIFEST
    return Manifest.parse(path.read_bytes()) if path.is_file() else Manifest()


def _record(target: Path, written: str, command: str) -> None:
    """Files that are gone are forgotten. It is private, since it may list files of patients."""
    old = _hidden_manifest(folder := target.parent)
    files = {name: each for name, each in old.files.items() if (folder / name).exists()}
    commands = {name: each for name, each in old.commands.items() if name in files}
    files[target.name], commands[target.name] = written, command
    keys = {"format": 1, "files": files, "commands": commands}
    with _scratch(folder / HIDDEN_MANIFEST, private=True) as scratch:
        scratch.write_bytes(f"{json.dumps(keys, indent=2)}\n".encode())
        scratch.replace(folder / HIDDEN_MANIFEST)


def _encoded(content: bytes | str) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _refuse(path: Path, cause: str, fix: str) -> NoReturn:
    raise ScoreformError(Problem(cause, fix, path))
