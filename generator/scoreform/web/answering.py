"""What every route shares: reading the request, and answering with the page."""

from collections.abc import Callable

from flask import redirect, request
from flask.typing import ResponseReturnValue as Answer

from scoreform.system.errors import ScoreformError
from scoreform.web.session import EditSession
from scoreform.web.view import score_page

_TAB = "X-Scoreform-Tab"
"""A header of the page's own script, which puts the answer in place. It names the browser's tab."""


def tab() -> str:
    """A page that is being closed cannot send a header."""
    return request.headers.get(_TAB) or request.args.get("tab", "")


def sent() -> dict[str, str]:
    """The last of each name: a tick box follows a hidden input that says it is not ticked."""
    return dict(request.form.items(multi=True))


def uploads(box: str) -> list[tuple[str, bytes]]:
    return [(file.filename, file.read()) for file in request.files.getlist(box) if file.filename]


def after(session: EditSession, section: str, change: Callable[[], None]) -> Answer:
    """The page once the change is made, or with its problems in `section`."""
    try:
        change()
    except ScoreformError as error:
        return refused(session, section, error)
    if tab():
        return score_page(session, tab(), can_wait=False)
    return redirect(f"{session.url}?wait#{section}", 303)


def refused(session: EditSession, section: str, error: ScoreformError) -> Answer:
    return score_page(session, tab(), False, {section: list(error.problems)}), 422
