"""What the page of one score shows."""

from scoreform.definition.library import later_versions
from scoreform.formats.html import render
from scoreform.system.errors import ScoreformError
from scoreform.targets.paper.page import script_of
from scoreform.web.register_view import register_view
from scoreform.web.revising import GENERAL, Problems
from scoreform.web.session import EditSession

MAX_UPLOAD_BYTES = 100_000_000


def score_page(
    session: EditSession, tab: str, can_wait: bool, problems: Problems | None = None
) -> str:
    """The page's HTML. Unless it `can_wait`, slow parts show as busy and the browser asks again."""
    state = session.state
    register, of_register = register_view(session, state, can_wait)
    compared = (
        session.compared(state, can_wait) if state.sound.logic or state.sound.actions else None
    )
    problems = (problems or {}) | of_register
    if isinstance(compared, ScoreformError):
        problems["compared"], compared = list(compared.problems), None
    return render(
        "web/score.html",
        url=session.url,
        unsaved=session.unsaved,
        phone=state.phones.get(tab),
        later_versions=list(later_versions(session.boxes.base)),
        boxes=session.boxes,
        state=state,
        typed=state.typed,
        problems=state.revision.problems | problems,
        general=GENERAL,
        compared=compared,
        script_of=script_of,
        max_upload=MAX_UPLOAD_BYTES,
        **register,
    )
