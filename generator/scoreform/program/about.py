"""What a program carries beside its logic: who it is for, and how its questions are grouped."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from scoreform.program.media import Media

Status = Literal["published", "secondary", "derived", "local"]
EntryType = Literal["text", "number", "date", "yes_no"]


@dataclass(frozen=True, kw_only=True)
class About:
    id: str
    version: str
    title: str
    source: str
    status: Status
    use_for: str
    not_for: str | None
    accuracy: tuple[str, ...]
    issued_by: str | None
    adapted_from: str | None
    """The original's title, if someone may get another result than the original gives."""
    parts: tuple["About", ...] = ()
    """The scores that it has taken in with `use`."""


@dataclass(frozen=True)
class Screen:
    title: str | None
    questions: tuple[str, ...]
    checklist: bool
    stem: bool
    """Whether its questions may need the title to be understood."""


@dataclass(frozen=True)
class RecordField:
    """A programme's own field, which is recorded and not scored."""

    ask: str
    hint: str | None
    type: EntryType
    choices: Mapping[str, str]
    optional: bool
    choices_file: Media | None = None
    """With the columns `name`, `label` and perhaps `district`."""
    barcode: bool = False
    pattern: str | None = None
    example: str | None = None
