"""What the step that checks a score on a register shows."""

from collections.abc import Iterable
from dataclasses import dataclass

from scoreform.accuracy import wording
from scoreform.accuracy.assessment import CutoffReview
from scoreform.accuracy.findings import Cutoff
from scoreform.reporting import counts
from scoreform.system.errors import ScoreformError
from scoreform.web import monthly
from scoreform.web.adopting import Adoption
from scoreform.web.boxes import Typed
from scoreform.web.page_words import for_the_page, in_page_terms
from scoreform.web.revising import Problems
from scoreform.web.session import MAPPING_OF, EditSession, State


@dataclass(frozen=True)
class Slider:
    name: str
    """The input's name. It includes the score's cut-off, so a new cut-off resets the slider."""
    place: int
    cutoff: Cutoff
    is_in_force: bool


def register_view(
    session: EditSession, state: State, can_wait: bool
) -> tuple[dict[str, object], Problems]:
    """The values for the step's template, and the problems to show in it."""
    matched, reviews = session.matched(state), session.reviewed(state, can_wait)
    report = session.counted(state, can_wait)
    problems: Problems = {}
    for error in (found for found in reviews[:1] if isinstance(found, ScoreformError)):
        place = "prevalence" if error.problems[0].place == "prevalence" else "matching"
        problems[place] = list(error.problems)
    if isinstance(report, ScoreformError):
        problems["monthly"] = list(report.problems)
    for file in matched.files.values() if matched else ():
        problems |= {f"{file.role}-table": list(file.problems)} if file.problems else {}
    now = _review_in(reviews[:1])
    slider = _slider(now, matched.chosen) if now and matched else None
    adoption: Adoption | ScoreformError | bool | None = False
    if now and slider and not slider.is_in_force and slider.cutoff.from_ is not None:
        adoption = session.adoptable(state, now.scale, slider.cutoff.from_, can_wait)
    is_countable = matched and monthly.can_count(matched)
    values: dict[str, object] = {
        "matched": matched,
        "saved_mappings": [role for role, name in MAPPING_OF.items() if name in state.attached],
        "zipped_mappings": list(session.mappings(state)),
        "review": now,
        "review_before": _review_in(reviews[1:]),
        "is_reviewing": None in reviews,
        "slider": slider,
        "adoption": adoption if isinstance(adoption, Adoption) else None,
        "is_adopting": adoption is None,
        "report": None if isinstance(report, ScoreformError) else report,
        "is_counting": is_countable and report is None,
        "monthly": monthly,
        "count_names": counts,
        "say": wording,
        "in_page_terms": in_page_terms,
    }
    return values, {place: list(map(for_the_page, found)) for place, found in problems.items()}


def _review_in(answers: Iterable[object]) -> CutoffReview | None:
    return next((answer for answer in answers if isinstance(answer, CutoffReview)), None)


def _slider(review: CutoffReview, chosen: Typed) -> Slider | None:
    cutoffs, in_force = review.overall.cutoffs, review.cutoff_in_force
    if not cutoffs:
        return None
    name = f"cutoff:{review.scale.name}:{in_force}:{len(cutoffs)}"
    places = {str(place): place for place in range(len(cutoffs))}
    start = next((place for place, row in enumerate(cutoffs) if row.from_ == in_force), 0)
    place = places.get(chosen.get(name, ""), start)
    return Slider(name, place, cutoffs[place], cutoffs[place].from_ == in_force)
