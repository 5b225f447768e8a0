"""Reading users' text files, and putting the system's errors into words."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from scoreform.system.errors import Problem, ScoreformError

ZIP_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
"""What `zipfile` raises for a damaged file, or for one with a password."""


@contextmanager
def explaining_os_errors(action: str, path: Path) -> Iterator[None]:
    """Turn a failure to `action` ("read" or "write") the path into a message."""
    try:
        yield
    except OSError as error:
        fix = {
            "read": "Check the name, and that it is a file that you may open.",
            "write": "Close it in other programs, and check the folder and the free disk space.",
        }[action]
        cause = f"Cannot {action} it: {error.strerror or error}."
        raise ScoreformError(Problem(cause, fix, path)) from error


def read_bytes(path: Path, limit: int) -> bytes:
    with explaining_os_errors("read", path), path.open("rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        cause = f"The file is larger than the limit of {limit:,} bytes."
        raise ScoreformError(Problem(cause, "Check that it is the right file.", path))
    return content


def read_text(path: Path, limit: int) -> str:
    """A UTF-8 file of at most `limit` bytes."""
    content = read_bytes(path, limit)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        problem = Problem("This is not UTF-8 text.", "Save the file as UTF-8.", path, line)
        raise ScoreformError(problem) from error
