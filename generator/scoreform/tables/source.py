"""Where a table's bytes are: in a file, or in memory."""

from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import BinaryIO


@dataclass(frozen=True)
class TableSource:
    path: Path
    """With `content`, only a name for messages."""
    content: bytes | None = field(default=None, repr=False)

    @classmethod
    def of(cls, table: "SourceLike") -> "TableSource":
        return table if isinstance(table, TableSource) else cls(Path(table))

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self.content is None else BytesIO(self.content)

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.content is None else len(self.content)


SourceLike = TableSource | Path | str
