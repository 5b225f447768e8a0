"""The routes. Each changes an edit session, and answers with its page."""

import mimetypes
from collections.abc import Callable
from pathlib import Path
from secrets import token_hex

from flask import Flask, abort, redirect, request
from flask.typing import ResponseReturnValue as Answer

from scoreform.definition.library import library_ids, load
from scoreform.definition.loading import Definition
from scoreform.formats.html import render
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.resources import TEMPLATES
from scoreform.tables.source import TableSource
from scoreform.targets.paper.documents import card_html
from scoreform.web.guards import CARD_POLICY, guard
from scoreform.web.matching import Matching, UploadedTable
from scoreform.web.opening import Folder, from_library, from_upload, last_name, read_upload
from scoreform.web.phone import updated
from scoreform.web.session import EditSession
from scoreform.web.view import MAX_UPLOAD_BYTES, score_page

_FROM_SCRIPT = "X-Scoreform-Script"
"""A header of the page's own script, which puts the answer in place."""


def application(port: int) -> Flask:
    # Some Windows registries call these plain text, which a browser will not use.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__, static_folder=TEMPLATES / "web" / "static")
    guard(app, port)
    site = _Site()
    app.get("/")(site.home)
    app.post("/open")(site.open)
    app.get("/score/<key>")(site.score)
    app.get("/score/<key>/card")(site.card)
    for change in site.edit, site.upload, site.match, site.phone, site.download:
        app.post(f"/score/<key>/{change.__name__}")(change)
    return app


class _Site:
    def __init__(self) -> None:
        self._library = [load(id).score for id in library_ids()]
        self._sessions: dict[str, EditSession] = {}

    def home(self, *problems: Problem) -> Answer:
        values = {"library": self._library, "sessions": dict(self._sessions), "problems": problems}
        page = render("web/home.html", max_upload=MAX_UPLOAD_BYTES, **values)
        return page, 422 if problems else 200

    def open(self) -> Answer:
        folder = Folder()
        try:
            opened: tuple[Definition, dict[str, bytes]]
            if "score" in request.form:
                opened = from_library(request.form["score"])
            else:
                opened = from_upload(_uploads("files"), folder)
            self._sessions[key := token_hex(8)] = EditSession(*opened, folder)
        except ScoreformError as error:
            folder.remove()
            return self.home(*error.problems)
        return redirect(f"/score/{key}", 303)

    def score(self, key: str) -> Answer:
        return score_page(self._session(key), f"/score/{key}", can_wait="wait" in request.args)

    def card(self, key: str) -> Answer:
        state = self._session(key).state
        release, language = state.release, state.language(state.card_language)
        localised = next(each for each in release.localisations if each.language == language)
        try:
            page = card_html(localised, release.fingerprint)
        except ScoreformError as error:
            page = render("web/refused.html", message=error.problems[0].cause)
        return page, {"Content-Security-Policy": CARD_POLICY}

    def edit(self, key: str) -> Answer:
        session, sent = self._session(key), _sent()
        if row := sent.get("undo"):
            sent |= session.boxes.undoing(row)
        box, _, text = sent.get("put", "").partition("=")
        return self._after(key, "change", lambda: session.edit(sent | {box: text}))

    def upload(self, key: str) -> Answer:
        session = self._session(key)

        def take() -> None:
            if "forget" in request.form:
                return session.match(None)
            data, lab = (
                next(
                    (
                        TableSource(
                            Path(last_name(name)),
                            content,
                            encoding=request.form.get(f"{box}-encoding", "").strip(),
                            encoding_option=f"the box '{box.capitalize()} encoding'",
                        )
                        for name, content in _uploads(box)
                    ),
                    None,
                )
                for box in ("register", "lab")
            )
            if not data:
                raise ScoreformError(Problem("Choose the register's file."))
            mapping = next((read_upload(*file) for file in _uploads("mapping")), None)
            return session.match(
                Matching(UploadedTable(session.boxes.opened, data, lab, mapping), {})
            )

        return self._after(key, "register", take)

    def match(self, key: str) -> Answer:
        session = self._session(key)
        last = session.state.matching
        return self._after(
            key, "register", lambda: session.match(last and Matching(last.upload, _sent()))
        )

    def phone(self, key: str) -> Answer:
        session, sent = self._session(key), _sent()
        last = session.state.phone
        given = {n.removeprefix("answer:"): t for n, t in sent.items() if n.startswith("answer:")}
        answers = updated(last.xml, last.answers, given) if last else given
        wanted = request.form.get("screen", last.screen.place if last else 0, type=int)
        if "restart" in sent:
            answers, wanted = {}, 0
        language = sent.get("language", "")
        return self._after(key, "phone", lambda: session.show_screen(language, answers, wanted))

    def download(self, key: str) -> Answer:
        session, fingerprint = self._session(key), request.form.get("fingerprint", "")
        name = f"{session.state.release.definition.score.id}-{fingerprint}.zip"
        try:
            content = session.zipped(fingerprint)
        except ScoreformError as error:
            return self._refused(key, "download", error)
        saved_as = f'attachment; filename="{name}"'
        return content, {"Content-Type": "application/zip", "Content-Disposition": saved_as}

    def _session(self, key: str) -> EditSession:
        return self._sessions.get(key) or abort(404)

    def _after(self, key: str, section: str, change: Callable[[], None]) -> Answer:
        try:
            change()
        except ScoreformError as error:
            return self._refused(key, section, error)
        if _FROM_SCRIPT in request.headers:
            return score_page(self._session(key), f"/score/{key}", can_wait=False)
        return redirect(f"/score/{key}?wait#{section}", 303)

    def _refused(self, key: str, section: str, error: ScoreformError) -> Answer:
        problems = {section: list(error.problems)}
        return score_page(self._session(key), f"/score/{key}", False, problems), 422


def _sent() -> dict[str, str]:
    """The last of each name: a tick box follows a hidden input that says it is not ticked."""
    return dict(request.form.items(multi=True))


def _uploads(box: str) -> list[tuple[str, bytes]]:
    return [(file.filename, file.read()) for file in request.files.getlist(box) if file.filename]
