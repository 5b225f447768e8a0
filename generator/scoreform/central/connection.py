"""A session with one project on Central, in which every failure becomes a message."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from mimetypes import guess_type
from typing import Any
from urllib.parse import quote

import requests
import urllib3
from requests.adapters import HTTPAdapter
from urllib3.exceptions import ReadTimeoutError

from scoreform.central.config import Account
from scoreform.central.xform import Fields
from scoreform.program.media import Media
from scoreform.system.errors import Problem, ScoreformError

TIMEOUT = 120.0
"""Seconds without a byte from the server."""

_BLANK = "___"
"""How the API names a version that is empty."""
_NOT_FOUND = "404.1"
"""Central's own code. A wrong path before the API's version gives another."""
_AGAIN = "Run the command again, which is harmless: it first looks at what has arrived."
BECOME_MANAGER = "Ask Central's administrator to make this user a manager of the project."
_FIXES = {
    401: "Check the username and the password in pyodk's configuration file.",
    403: BECOME_MANAGER,
    404: "Check base_url and the number of the project.",
}


@dataclass(frozen=True)
class Project:
    account: Account
    session: requests.Session
    timeout: float

    def ask(self, method: str, *steps: str, **options: Any) -> requests.Response:
        path = "/".join(quote(step, safe="") for step in steps)
        url = f"{self.account.api}/projects/{self.account.project}/{path}".rstrip("/")
        response = self.session.request(method, url, timeout=self.timeout, **options)
        response.raise_for_status()
        return response

    def get(self, *steps: str) -> Any:
        return self.ask("GET", *steps, headers={"X-Extended-Metadata": "true"}).json()

    def post(self, *steps: str, **options: Any) -> Any:
        return self.ask("POST", *steps, **options).json()

    def attach(self, form_id: str, file: Media) -> None:
        """Give the form's draft one of its files."""
        place = "forms", form_id, "draft", "attachments", file.name
        try:
            kind = file.media_type
        except KeyError:  # A host form may have kinds of file that a score cannot.
            kind = guess_type(file.name)[0] or "application/octet-stream"
        self.post(*place, data=file.content, headers={"Content-Type": kind})

    def find(self, *steps: str) -> Any:
        """Like `get`, but None if Central has no such thing."""
        try:
            return self.get(*steps)
        except requests.HTTPError as error:
            if error.response is None or error.response.status_code != 404:
                raise
            return None

    def trash(self) -> Any:
        """The deleted forms. Central lists them, but does not give out their XML."""
        return self.ask("GET", "forms", params={"deleted": "true"}).json()

    def xml(self, *steps: str) -> str:
        return self.ask("GET", *steps[:-1], f"{steps[-1]}.xml").content.decode(errors="replace")

    def fields(self, form_id: str, version: str) -> Fields:
        listed = self.get("forms", form_id, "versions", version or _BLANK, "fields")
        return {field["path"]: field["type"] for field in listed}


@contextmanager
def connect(account: Account, timeout: float) -> Iterator[Project]:
    session = requests.Session()
    session.auth = lambda request: request  # Or a login in ~/.netrc would replace the token.
    # A redirect could take the password elsewhere, and so could a proxy without https.
    session.max_redirects = 0
    session.trust_env = not account.is_local
    # Only reading is tried again.
    retry = urllib3.Retry(
        total=2,
        read=False,
        backoff_factor=0.5,
        allowed_methods=["GET"],
        status_forcelist=(429, 502, 503, 504),
        raise_on_status=False,
        respect_retry_after_header=False,
    )
    for scheme in "http://", "https://":
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    with session, _explaining(account, timeout):
        session.headers["Authorization"] = f"Bearer {_log_in(session, account, timeout)}"
        try:
            project = Project(account, session, timeout)
            project.get()
            yield project
        finally:
            with suppress(requests.RequestException):
                session.delete(f"{account.api}/sessions/current", timeout=min(timeout, 5))


def _log_in(session: requests.Session, account: Account, timeout: float) -> str:
    """The session's token, which is never written to disk."""
    login = {"email": account.username, "password": account.password}
    response = session.post(f"{account.api}/sessions", json=login, timeout=timeout)
    if response.status_code == 404 and _NOT_FOUND in response.text:
        cause = "This Central takes no password. That is so when it uses single sign-on."
        fix = (
            "Use Central's own pages: upload what 'scoreform build' makes, and export the"
            " submissions as a zip. If you do log in there with a password, check base_url."
        )
        raise ScoreformError(Problem(cause, fix, account.server))
    response.raise_for_status()
    match response.json():
        case {"token": str(token)}:
            return token
    raise requests.exceptions.InvalidJSONError


@contextmanager
def _explaining(account: Account, timeout: float) -> Iterator[None]:
    try:
        yield
    except requests.RequestException as error:
        raise ScoreformError(Problem(*_explained(error, timeout), account.server)) from None


def _explained(error: Exception, timeout: float) -> tuple[str, str]:
    match error:
        case requests.Timeout() | requests.ConnectionError(args=(ReadTimeoutError(), *_)):
            return f"Central did not answer within {timeout:g} seconds.", _AGAIN
        case requests.exceptions.SSLError():
            return "No secure connection can be made.", "Check base_url and its certificate."
        case requests.TooManyRedirects():
            return "This address leads on to another.", "Put Central's own address in base_url."
        case requests.HTTPError(response=requests.Response() as response):
            return _refusal(response)
        case requests.exceptions.InvalidJSONError():
            return "This does not answer as ODK Central does.", "Check base_url."
    cause = "Central cannot be reached, or the connection broke."
    return cause, f"Check base_url and the network. {_AGAIN}"


def _refusal(response: requests.Response) -> tuple[str, str]:
    status = response.status_code
    fix = _FIXES.get(status, _AGAIN if status >= 429 else "Correct what it names.")
    try:
        problem = response.json()
        said = f"{problem['message']} (code {problem['code']})"
    except (ValueError, KeyError, TypeError):
        said = f"HTTP status {status}."
    return f"Central answered: {said}", fix
