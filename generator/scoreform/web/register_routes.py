"""The routes of the step that checks a score on a register."""

from pathlib import Path

from flask import request
from flask.typing import ResponseReturnValue as Answer

from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables.source import TableSource
from scoreform.web.answering import after, sent, uploads
from scoreform.web.matching import Matching, UploadedTable
from scoreform.web.opening import last_name, read_upload
from scoreform.web.session import EditSession


def upload(session: EditSession) -> Answer:
    def take() -> None:
        if "forget" in request.form:
            return session.match(None)
        data, lab = _table("register"), _table("lab")
        if not data:
            raise ScoreformError(Problem("Choose the register's file."))
        mapping = next((read_upload(*file) for file in uploads("mapping")), None)
        program = session.boxes.opened.program
        return session.match(Matching(UploadedTable(program, data, lab, mapping), {}))

    return after(session, "register", take)


def match(session: EditSession) -> Answer:
    last = session.state.matching
    return after(session, "register", lambda: session.match(last and Matching(last.upload, sent())))


def _table(box: str) -> TableSource | None:
    return next((TableSource(Path(last_name(name)), data) for name, data in uploads(box)), None)


ROUTES = upload, match
"""Each takes what is posted to `/score/<key>/<its name>`."""
