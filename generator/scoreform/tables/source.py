"""Where a table's bytes are: in a file, in memory, or in a zip file in either."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import IO, NoReturn
from zipfile import ZipFile, ZipInfo

from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import ZIP_DAMAGE, explaining_os_errors


@dataclass(frozen=True)
class TableSource:
    path: Path
    """With `content`, only a name for messages."""
    content: bytes | None = field(default=None, repr=False)
    member: ZipInfo | None = None
    """The table's own file, if the bytes are a zip file. It is never unpacked to the disk."""
    encoding: str | None = None
    """Of text that is not UTF-8. It is never guessed."""
    encoding_option: str = "--encoding"
    """Where the user can name the encoding, for a message."""

    @classmethod
    def of(cls, table: "SourceLike", encoding: str | None = None) -> "TableSource":
        source = table if isinstance(table, TableSource) else cls(Path(table))
        return replace(source, encoding=encoding) if encoding else source

    @classmethod
    def of_lab(cls, table: "SourceLike", encoding: str | None = None) -> "TableSource":
        """A lab file has its own option, because it seldom comes from the register's program."""
        if isinstance(table, TableSource):
            return cls.of(table, encoding)
        return cls(Path(table), encoding=encoding, encoding_option="--lab-encoding")

    def in_utf8(self) -> "TableSource":
        """The same text, held in memory if it had to be converted."""
        if not self.encoding:
            return self
        content = self.read()
        try:
            return replace(self, content=content.decode(self.encoding).encode(), member=None)
        except LookupError:
            cause = f"'{self.encoding}' is not the name of an encoding."
            raise ScoreformError(Problem(cause, self._encoding_advice)) from None
        except UnicodeError as error:
            self.refuse_encoding(content.count(b"\n", 0, getattr(error, "start", 0)) + 1)

    def refuse_encoding(self, line: int | None) -> NoReturn:
        cause = f"This is not {self.encoding or 'UTF-8'} text."
        fix = f"{self._encoding_advice} Or save the file as 'CSV UTF-8' or as .xlsx."
        raise ScoreformError(Problem(cause, fix, self.path, line)) from None

    @property
    def _encoding_advice(self) -> str:
        return f"Name its encoding with {self.encoding_option}, such as cp1252 or utf-16."

    def read(self, most: int = -1) -> bytes:
        with explaining_os_errors("read", self.path), self.open() as file:
            return file.read(most)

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
