"""What a score must pass before it is handed to health workers.

These checks are not part of loading, so that records made with a faulty score can still be read.
"""

from scoreform.i18n.clarity import unclear_texts
from scoreform.i18n.translation import Translation
from scoreform.releasing.assumptions import unsafe_assumptions
from scoreform.releasing.conversions import wrong_conversions
from scoreform.releasing.examples import failing_examples
from scoreform.releasing.release import Release
from scoreform.releasing.stale_texts import Suspect, suspects
from scoreform.system.errors import Problem, ScoreformError


def require_fit_for_use(*releases: Release) -> None:
    problems = [
        problem
        for release in releases
        for problem in (
            *failing_examples(release.definition),
            *wrong_conversions(release.definition),
            *unsafe_assumptions(release.definition),
            *misleading_texts(release),
            *(text.problem(release.definition) for text in stale_texts(release)),
        )
    ]
    if problems:
        raise ScoreformError(*problems)


def stale_texts(release: Release) -> list[Suspect]:
    """The texts to reword or confirm. An approved fingerprint has none: it was signed with them."""
    is_approved = release.localisations[0].approval.state == "approved"
    return [] if is_approved else unconfirmed_texts(release)


def unconfirmed_texts(release: Release) -> list[Suspect]:
    found = suspects(
        release.definition, [localised.language for localised in release.localisations]
    )
    return [suspect for suspect in found if not suspect.is_confirmed]


def misleading_texts(release: Release) -> list[Problem]:
    translations = (Translation(release.definition, e.language) for e in release.localisations)
    return [problem for translation in translations for problem in unclear_texts(translation)]
