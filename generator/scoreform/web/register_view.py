"""What the step that checks a score on a register shows."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from scoreform.accuracy import wording
from scoreform.accuracy.assessment import CutoffReview
from scoreform.accuracy.findings import Cutoff
from scoreform.definition.document import dotted
from scoreform.expressions.numbers import plain
from scoreform.system.errors import ScoreformError
from scoreform.web.boxes import Boxes, Typed
from scoreform.web.revising import Problems
from scoreform.web.session import EditSession, State


@dataclass(frozen=True)
class Slider:
    name: str
    """The input's name. It includes the score's cut-off, so a new cut-off resets the slider."""
    place: int
    cutoff: Cutoff
    adopt: str | None
    """`box=number`, if one box of the page holds this cut-off and now has another."""


def register_view(
    session: EditSession, state: State, can_wait: bool
) -> tuple[dict[str, object], Problems]:
    """The values for the step's template, and the problems to show in it."""
    reviews = session.reviewed(state, can_wait)
    problems: Problems = {}
    for error in (found for found in reviews[:1] if isinstance(found, ScoreformError)):
        place = "prevalence" if error.problems[0].place == "prevalence" else "matching"
        problems[place] = list(error.problems)
    now = _review_in(reviews[:1])
    values: dict[str, object] = {
        "review": now,
        "review_before": _review_in(reviews[1:]),
        "is_reviewing": None in reviews,
        "slider": now and state.matching and _slider(now, session.boxes, state.matching.chosen),
        "say": wording,
    }
    return values, problems


def _review_in(answers: Iterable[object]) -> CutoffReview | None:
    return next((answer for answer in answers if isinstance(answer, CutoffReview)), None)


def _slider(review: CutoffReview, boxes: Boxes, chosen: Typed) -> Slider | None:
    cutoffs, in_force = review.overall.cutoffs, review.cutoff_in_force
    if not cutoffs:
        return None
    name = f"cutoff:{in_force}:{len(cutoffs)}"
    places = {str(place): place for place in range(len(cutoffs))}
    start = next((place for place, row in enumerate(cutoffs) if row.from_ == in_force), 0)
    place = places.get(chosen.get(name, ""), start)
    cutoff = cutoffs[place]
    return Slider(name, place, cutoff, _adopting(review, cutoff, boxes) if place != start else None)


def _adopting(review: CutoffReview, cutoff: Cutoff, boxes: Boxes) -> str | None:
    scale = review.scale
    if scale.stated_cutoff is None:
        return None
    keys = [
        dotted((*scale.decision.key, "results", scale.tested_from, key)) for key in ("from", "if")
    ]
    found = (part.boxes[0] for row in boxes.rows for part in row.fields if part.key in keys)
    box = next(found, None)
    return f"{box.name}={plain(Decimal(str(cutoff.from_)) * box.scale)}" if box else None
