"""Taking turns in a folder, among processes and threads."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system frees the lock if its holder is killed. Do not nest two on one folder."""
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(folder / ".scoreform.lock"):
            yield
    else:
        import fcntl

        # The folder itself is locked, because filelock would leave its file behind here.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
