"""Where a table's bytes are: in a file, in memory, or in a zip file in either."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo
from zlib import error as ZlibError  # noqa: N812

from scoreform.system.errors import Problem, ScoreformError

ZIP_DAMAGE = (BadZipFile, ZlibError, EOFError, RuntimeError)


@dataclass(frozen=True)
class TableSource:
    path: Path
    """With `content`, only a name for messages."""
    content: bytes | None = field(default=None, repr=False)
    member: ZipInfo | None = None
    """The table's own file, if the bytes are a zip file. It is never unpacked to the disk."""

    @classmethod
    def of(cls, table: "SourceLike") -> "TableSource":
        return table if isinstance(table, TableSource) else cls(Path(table))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.path.open("rb") if self.content is None else BytesIO(self.content) as file:
            if self.member is None:
                yield file
                return
            try:
                with ZipFile(file) as packed, packed.open(self.member) as member:
                    yield member
            except ZIP_DAMAGE:
                cause = f"{self.member.filename} in this zip file is damaged, or has a password."
                raise ScoreformError(Problem(cause, "Export it again.", self.path)) from None

    @property
    def size(self) -> int:
        if self.member:
            return self.member.file_size
        return self.path.stat().st_size if self.content is None else len(self.content)


SourceLike = TableSource | Path | str
