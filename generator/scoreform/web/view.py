"""What the page of one score shows."""

from scoreform.definition.adaptations.schema import parse_key, split_key
from scoreform.definition.library import later_versions, library_base
from scoreform.definition.versions import corrections_since
from scoreform.formats.html import render
from scoreform.program.nodes import Decision
from scoreform.system.errors import ScoreformError
from scoreform.targets.paper.page import script_of
from scoreform.web.boxes import key_of
from scoreform.web.register_view import register_view
from scoreform.web.revising import GENERAL, Problems
from scoreform.web.session import EditSession, State
from scoreform.web.versions import next_version

MAX_UPLOAD_BYTES = 100_000_000


def score_page(
    session: EditSession, tab: str, can_wait: bool, problems: Problems | None = None
) -> str:
    """The page's HTML. Unless it `can_wait`, slow parts show as busy and the browser asks again."""
    state = session.state
    register, of_register = register_view(session, state, can_wait)
    revision = state.revision
    compared = session.compared(state, can_wait) if revision.logic or revision.actions else None
    problems = (problems or {}) | of_register
    if isinstance(compared, ScoreformError):
        problems["compared"], compared = list(compared.problems), None
    base = library_base(session.boxes.base)
    return render(
        "web/score.html",
        url=session.url,
        unsaved=session.unsaved,
        phone=state.phones.get(tab),
        later_versions=list(later_versions(session.boxes.base)),
        can_upgrade=bool(base and corrections_since(base.score.id, base.score.version)),
        news=session.news,
        in_focus=_in_focus(state),
        next_version=next_version(state.release.definition.score.id, state.issued),
        strays=[text for name, text in state.typed.items() if name not in session.boxes.initial],
        keys_in_hand={
            *map(key_of, (*session.boxes.touched(state.typed), *state.problems)),
            *revision.changed,
        },
        boxes=session.boxes,
        state=state,
        typed={**state.typed, **state.clashes.typed_in(tab)},
        problems=state.problems | problems,
        general=GENERAL,
        compared=compared,
        script_of=script_of,
        max_upload=MAX_UPLOAD_BYTES,
        **register,
    )


def _in_focus(state: State) -> Decision:
    """The one whose results the card shows first: that of the latest change, or the score's own."""
    changed = (
        key for key in map(key_of, reversed([*state.typed])) if key in state.revision.changed
    )
    around, _ = split_key(parse_key(next(changed, "")))
    decisions = state.release.definition.program.decisions.values()
    return max(decisions, key=lambda decision: (decision.key == around, not decision.prefix))
