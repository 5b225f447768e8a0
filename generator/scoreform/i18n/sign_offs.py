"""Who has checked which translations.

A sign-off lists a digest of each text with its translation. So it holds for every score that uses
them, and for nothing that has changed since.
"""

from hashlib import sha256
from pathlib import Path

from scoreform.definition.document import read_document
from scoreform.definition.scalars import Verbatim
from scoreform.definition.schema import Format
from scoreform.definition.validation import Part, validate


class SignOff(Part):
    by: Verbatim
    on: Verbatim
    score: Verbatim
    covers: tuple[Verbatim, ...]


class SignOffs(Part):
    format: Format
    reviews: tuple[SignOff, ...] = ()


def digest(source: str, translation: str) -> str:
    return sha256(f"{source}\n{translation}".encode()).hexdigest()[:12]


def read_sign_offs(path: Path) -> tuple[SignOff, ...]:
    return validate(SignOffs, read_document(path)).reviews if path.is_file() else ()
