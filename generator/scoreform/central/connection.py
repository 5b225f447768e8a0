"""A session with one project on Central, in which every failure becomes a message."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import quote

import requests
import urllib3
from requests.adapters import HTTPAdapter

from scoreform.central.config import Account
from scoreform.system.errors import Problem, ScoreformError

TIMEOUT = 120.0
"""Seconds without a byte from the server."""

_AGAIN = "Run the command again, which is harmless: it first looks at what has arrived."
_FIXES = {
    401: "Check the username and the password in pyodk's configuration file.",
    403: "Ask Central's administrator to make this user a manager of the project.",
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

    def find(self, *steps: str) -> Any:
        """Like `get`, but None if Central has no such thing."""
        try:
            return self.get(*steps)
        except requests.HTTPError as error:
            if error.response is None or error.response.status_code != 404:
                raise
            return None

    def xml(self, *steps: str) -> str:
        return self.ask("GET", *steps[:-1], f"{steps[-1]}.xml").content.decode(errors="replace")

    def lines(self, *steps: str, **params: str) -> Iterator[str]:
        """Stream a long response, line by line."""
        with (
            _explaining(self.account, self.timeout),
            self.ask("GET", *steps, params=params, stream=True) as response,
        ):
            response.raw.decode_content, response.raw.auto_close = True, False
            yield from io.TextIOWrapper(cast(Any, response.raw), "utf-8-sig", newline="")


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
    response.raise_for_status()
    match response.json():
        case {"token": str(token)}:
            return token
    raise requests.exceptions.InvalidJSONError


@contextmanager
def _explaining(account: Account, timeout: float) -> Iterator[None]:
    try:
        yield
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise ScoreformError(Problem(*_explained(error, timeout), account.server)) from None


def _explained(error: Exception, timeout: float) -> tuple[str, str]:
    match error:
        case requests.Timeout() | urllib3.exceptions.ReadTimeoutError():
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
