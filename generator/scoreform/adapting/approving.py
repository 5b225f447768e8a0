"""Recording that a committee has approved a fingerprint."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from scoreform.definition.document import Document, to_yaml
from scoreform.definition.library import ScoreLike
from scoreform.definition.validation import validate
from scoreform.releasing.approvals import Approvals, Signature, approvals_path, signatures
from scoreform.releasing.fitness import require_fit_for_use
from scoreform.releasing.release import prepare
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import editing


@dataclass(frozen=True)
class Approved:
    score: str
    fingerprint: str
    languages: tuple[str, ...]
    by: str
    on: date
    file: Path


def approve(
    score: ScoreLike,
    fingerprint: str,
    by: str,
    on: date | None = None,
    languages: Sequence[str] | None = None,
) -> Approved:
    """Record an approval. `fingerprint` is the signed pack's, so no later edit passes unseen."""
    release, on = prepare(score, languages), on or date.today()
    definition, codes = (
        release.definition,
        [localised.language for localised in release.localisations],
    )
    require_fit_for_use(release)
    if fingerprint.strip().lower() != release.fingerprint:
        cause = f"In {', '.join(codes)}, this score does not have the fingerprint '{fingerprint}'."
        fix = (
            "Check it against the signed pack, and give the same --lang as the pack had."
            " If the score or a translation has been edited since, have a new pack signed."
        )
        raise ScoreformError(Problem(cause, fix, definition.document.file))
    if on > date.today():
        raise ScoreformError(Problem(f"{on} is in the future.", "Give the day of the signature."))
    if (path := approvals_path(definition)) is None:
        cause = "This score is in no file, so there is nowhere to keep its approval."
        raise ScoreformError(Problem(cause, "Save it, and approve the saved file."))

    keys = {
        "fingerprint": release.fingerprint,
        "version": definition.score.version,
        "languages": codes,
        "by": by,
        "on": on.isoformat(),
    }
    signature = validate(Signature, Document(keys, ""))
    with editing(path.parent) as save:
        if signature not in (earlier := signatures(definition)):
            save(path, to_yaml(Approvals(format="1", approvals=(*earlier, signature)).data()))
    return Approved(definition.score.id, release.fingerprint, tuple(codes), signature.by, on, path)
