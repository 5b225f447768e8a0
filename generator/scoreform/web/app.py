"""The routes. Each changes an edit session, and answers with its page."""

import mimetypes
from collections.abc import Callable
from functools import partial
from pathlib import Path

from flask import Flask, abort, redirect, request
from flask.typing import ResponseReturnValue as Answer

from scoreform.definition.library import library_ids, load
from scoreform.formats.html import render
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.resources import TEMPLATES
from scoreform.targets.paper.documents import card_html
from scoreform.web import register_routes
from scoreform.web.answering import after, refused, sent, tab, uploads
from scoreform.web.guards import CARD_POLICY, guard
from scoreform.web.phone import updated
from scoreform.web.session import EditSession
from scoreform.web.sessions import Sessions
from scoreform.web.upgrading import upgraded
from scoreform.web.view import MAX_UPLOAD_BYTES, score_page

_SEEN = "seen/"
"""Before a box's name, it names what the tab showed there before the change."""


def application(port: int, work: Path) -> Flask:
    """`work` is the folder in which edits are saved."""
    # Some Windows registries call these plain text, which a browser will not use.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__, static_folder=TEMPLATES / "web" / "static")
    guard(app, port)
    site = _Site(Sessions(work))
    app.get("/")(site.home)
    app.post("/open")(site.open)
    app.post("/remove")(site.remove)

    def add(method: str, path: str, route: Callable[..., Answer]) -> None:
        view = partial(site.in_session, route)
        app.add_url_rule(f"/score/<key>{path}", route.__name__, view, methods=[method])

    add("GET", "", score)
    add("GET", "/card", card)
    add("GET", "/media/<name>", media)
    for change in edit, phone, download, site.upgrade, *register_routes.ROUTES:
        add("POST", f"/{change.__name__}", change)
    return app


class _Site:
    def __init__(self, sessions: Sessions) -> None:
        self._library = [load(id).score for id in library_ids()]
        self._sessions = sessions

    def home(self, problems: dict[str, tuple[Problem, ...]] | None = None) -> Answer:
        page = render(
            "web/home.html",
            library=self._library,
            saved=list(self._sessions.listed()),
            folder=self._sessions.folder,
            problems=problems or {},
            max_upload=MAX_UPLOAD_BYTES,
        )
        return page, 422 if problems else 200

    def open(self) -> Answer:
        try:
            session = self._sessions.begin(request.form.get("score", ""), uploads("files"))
        except ScoreformError as error:
            return self.home({"files": error.problems})
        return redirect(session.url, 303)

    def remove(self) -> Answer:
        try:
            self._sessions.remove(request.form["key"])
        except ScoreformError as error:
            return self.home({"saved": error.problems})
        return redirect("/", 303)

    def upgrade(self, session: EditSession) -> Answer:
        try:
            return redirect(upgraded(session, self._sessions).url, 303)
        except ScoreformError as error:
            return refused(session, "upgrade", error)

    def in_session(self, route: Callable[..., Answer], key: str, **others: str) -> Answer:
        try:
            session = self._sessions.find(key)
        except ScoreformError as error:
            return self.home({"saved": error.problems})
        return route(session or abort(404), **others)


def score(session: EditSession) -> Answer:
    return score_page(session, tab(), can_wait="wait" in request.args)


def card(session: EditSession) -> Answer:
    state = session.state
    release, language = state.release, state.language(state.card_language)
    localised = next(each for each in release.localisations if each.language == language)
    try:
        page = card_html(localised, release.fingerprint)
    except ScoreformError as error:
        page = render("web/refused.html", message=error.problems[0].cause)
    return page, {"Content-Security-Policy": CARD_POLICY}


def media(session: EditSession, name: str) -> Answer:
    found = session.state.release.definition.program.media.get(name) or abort(404)
    return found.content, {"Content-Type": found.media_type}


def edit(session: EditSession) -> Answer:
    boxes = sent()
    if key := boxes.get("undo"):
        boxes |= session.boxes.undoing(key)
    box, _, text = boxes.get("put", "").partition("=")
    seen = {n.removeprefix(_SEEN): shown for n, shown in boxes.items() if n.startswith(_SEEN)}

    def change() -> None:
        session.edit(boxes | {box: text}, seen, tab())
        if clash := boxes.get("take") or boxes.get("drop"):
            session.settle(clash, is_taken="take" in boxes)

    return after(session, "change", change)


def phone(session: EditSession) -> Answer:
    form, last = sent(), session.state.phones.get(tab())
    given = {n.removeprefix("answer:"): t for n, t in form.items() if n.startswith("answer:")}
    answers = updated(last.form, last.answers, given) if last else given
    wanted = request.form.get("screen", last.screen.place if last else 0, type=int)
    if "restart" in form:
        answers, wanted = {}, 0
    language = form.get("language", "")
    return after(session, "phone", lambda: session.show_screen(tab(), language, answers, wanted))


def download(session: EditSession) -> Answer:
    fingerprint = request.form.get("fingerprint", "")
    name = f"{session.state.release.definition.score.id}-{fingerprint}.zip"
    try:
        content = session.zipped(fingerprint)
    except ScoreformError as error:
        return refused(session, "download", error)
    saved_as = f'attachment; filename="{name}"'
    return content, {"Content-Type": "application/zip", "Content-Disposition": saved_as}
