"""The record of who approved which fingerprint of a score, and when."""

from datetime import date
from pathlib import Path
from typing import Annotated

from scoreform.definition.document import read_document
from scoreform.definition.library import in_library
from scoreform.definition.loading import Definition
from scoreform.definition.scalars import AS_TEXT, Language, Verbatim, Version, matching, reads
from scoreform.definition.schema import Format, key
from scoreform.definition.validation import Part, validate
from scoreform.i18n.localised import Approval
from scoreform.program.answers import parse_date

Fingerprint = Annotated[
    str, matching("[0-9a-f]{12}", "a fingerprint", "Copy its 12 characters from the pack.")
]


class Signature(Part):
    fingerprint: Fingerprint = key("Of the logic and the wording that were approved.")
    version: Version = key("The score's version at the time.")
    languages: tuple[Language, ...] = key("The languages that the fingerprint covers.")
    by: Verbatim = key("The person or committee.")
    on: Annotated[date, reads(parse_date), AS_TEXT] = key("The day, as year-month-day.")


class Approvals(Part):
    format: Format = key("The version of this file format: 1.")
    approvals: tuple[Signature, ...] = key("In the order in which they were recorded.", ())


def approvals_path(definition: Definition) -> Path | None:
    """Beside a user's file, or for a library score in the working folder. None for an upload."""
    file = definition.document.file
    if not isinstance(file, Path):
        return None
    folder = Path() if in_library(definition) else file.parent
    return folder / "approvals" / f"{definition.score.id}.yaml"


def signatures(definition: Definition) -> tuple[Signature, ...]:
    path = approvals_path(definition)
    return validate(Approvals, read_document(path)).approvals if path and path.exists() else ()


def approval_of(definition: Definition, fingerprint: str) -> Approval:
    recorded = signatures(definition)
    if not recorded:
        return Approval()
    matching = [signature for signature in recorded if signature.fingerprint == fingerprint]
    last = (matching or recorded)[-1]
    return Approval("approved" if matching else "void", last.by, last.on.isoformat())
