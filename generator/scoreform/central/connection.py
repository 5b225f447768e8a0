"""A pyodk session with one project, in which every failure becomes a message.

It calls the API by path, because pyodk's `forms.create` and `forms.update` publish at once.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import quote

import requests
import urllib3
from pyodk._utils.session import Adapter, Session
from pyodk.errors import PyODKError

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
    session: Session
    timeout: float

    def ask(self, method: str, *steps: str, **options: Any) -> requests.Response:
        path = "/".join(quote(step, safe="") for step in steps)
        url = f"projects/{self.account.project}/{path}".rstrip("/")
        response: requests.Response = self.session.request(method, url, **options)
        response.raise_for_status()
        return response

    def get(self, *steps: str) -> Any:
        return self.ask("GET", *steps, headers={"X-Extended-Metadata": "true"}).json()

    def find(self, *steps: str) -> Any:
        """None if it does not exist."""
        try:
            return self.get(*steps)
        except requests.HTTPError as error:
            if error.response is None or error.response.status_code != 404:
                raise
            return None

    def xml(self, *steps: str) -> str:
        return self.ask("GET", *steps[:-1], f"{steps[-1]}.xml").content.decode(errors="replace")

    def lines(self, *steps: str, **params: str) -> Iterator[str]:
        """A long answer, as it arrives."""
        with (
            _explaining(self.account, self.timeout),
            self.ask("GET", *steps, params=params, stream=True) as response,
        ):
            response.raw.decode_content, response.raw.auto_close = True, False
            yield from io.TextIOWrapper(cast(Any, response.raw), "utf-8-sig", newline="")


@contextmanager
def connect(account: Account, timeout: float) -> Iterator[Project]:
    # With no cache file, the token is never written down.
    session = Session(account.server, "v1", account.username, account.password, cache_path=None)
    session.max_redirects = 0  # A redirect could take the password elsewhere,
    session.trust_env = not account.is_local  # and so could a proxy, without https.
    # Only reading is tried again. pyodk sets no time limit for http.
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
        session.mount(scheme, Adapter(timeout=timeout, max_retries=retry))
    with session, _explaining(account, timeout):
        session.auth.login()
        try:
            project = Project(account, session, timeout)
            project.get()
            yield project
        finally:
            with suppress(requests.RequestException):
                session.delete("sessions/current", timeout=min(timeout, 5))


@contextmanager
def _explaining(account: Account, timeout: float) -> Iterator[None]:
    try:
        yield
    except (requests.RequestException, urllib3.exceptions.HTTPError, PyODKError) as error:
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
        case PyODKError(args=(_, requests.Response() as response)):
            return _refusal(response)
        case PyODKError() | requests.JSONDecodeError():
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
