"""What keeps other sites, and other machines, away from the page."""

import logging
import traceback
from io import BytesIO
from typing import IO

from flask import Flask, Request, Response, abort, request
from werkzeug.exceptions import HTTPException

from scoreform.formats.html import render
from scoreform.web.view import MAX_UPLOAD_BYTES

LOOPBACK = "127.0.0.1"
CARD_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'; "
    "sandbox allow-same-origin"
)
"""The card is one file with its styles in it. It may run nothing, but the page may scroll it."""

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "media-src 'self'; connect-src 'self'; frame-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_EXPLAINED = {
    403: "This page answers only to itself, at the address that scoreform printed.",
    404: "There is nothing here. The first page lists your saved work.",
    413: f"The upload is larger than the limit of {MAX_UPLOAD_BYTES // 1_000_000} MB.",
    500: "scoreform has met a fault of its own. Your edits are kept: go back, or reload the page.",
}


class _InMemoryRequest(Request):
    def _get_file_stream(self, *_: object, **__: object) -> IO[bytes]:
        """Werkzeug would put a large upload in a temporary file."""
        return BytesIO()


def guard(app: Flask, port: int) -> None:
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}
    app.request_class = _InMemoryRequest
    app.config.update(MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES, MAX_FORM_MEMORY_SIZE=5_000_000)

    @app.before_request
    def refuse_strangers() -> None:
        """A foreign Host is DNS rebinding, and a foreign Origin is another site's form."""
        host = request.headers.get("Host", "").lower()
        if host not in hosts or request.headers.get("Origin") not in (None, f"http://{host}"):
            abort(403)

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.errorhandler(Exception)
    def explain(error: Exception) -> tuple[str, int]:
        status = (error.code or 500) if isinstance(error, HTTPException) else 500
        if status == 500:  # Without its message, which could quote a patient's cell.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("scoreform").error("%s at\n%s", type(error).__name__, frames)
        message = _EXPLAINED.get(status, "The page cannot do that.")
        return render("web/refused.html", message=message), status
