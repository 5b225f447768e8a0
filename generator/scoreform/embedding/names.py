"""What a score's rows are called inside a host."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from hashlib import sha256

from scoreform.logic.terms import Field

MARK_COLUMN, MAPPING_COLUMN = "scoreform", "scoreform_mapping"
"""Columns that ODK passes over. They say which rows are a score's, and how they were made."""

_HOST = "host:"
_REFERENCE = re.compile(r"(?<=\$\{)(last-saved#)?([^}]+)")


def prefix_of(score_id: str) -> str:
    return f"{score_id.replace('-', '_')}__"


def group_of(score_id: str) -> str:
    """It holds all the score's rows."""
    return f"score__{score_id.replace('-', '_')}"


def stamp_of(score_id: str) -> str:
    """The field that holds the score's id, version and fingerprint."""
    return f"embedded__{score_id.replace('-', '_')}"


def asked_field(field: str) -> str:
    """Where a reused question is answered when the host has no answer."""
    return f"ask__{field}"


def host_field(name: str) -> Field:
    """Marked until the rows are written, since the score may have a field of the same name."""
    return Field(f"{_HOST}{name}")


def host_expression(expression: str) -> str:
    return _REFERENCE.sub(lambda found: f"{found[1] or ''}{_HOST}{found[2]}", expression)


def checksum(cells: Iterable[str]) -> str:
    """Of a row, to tell later whether someone has changed it."""
    words = sorted("".join(cell.split()) for cell in cells if cell.strip())
    return sha256("\0".join(words).encode()).hexdigest()[:6]


@dataclass(frozen=True)
class Names:
    """A field keeps the score's name for it, unless the host has that name."""

    score_id: str
    taken: Collection[str]
    """In small letters."""

    def field(self, name: str) -> str:
        return f"{prefix_of(self.score_id)}{name}" if name.lower() in self.taken else name

    def list(self, name: str) -> str:
        return f"{prefix_of(self.score_id)}{name}"

    def in_text(self, text: str) -> str:
        def written(found: re.Match[str]) -> str:
            own = found[2].removeprefix(_HOST)
            return (found[1] or "") + (self.field(own) if own == found[2] else own)

        return _REFERENCE.sub(written, text)
