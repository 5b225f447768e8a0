"""The account, from the same file as pyodk's. No message quotes it: it holds a password."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlsplit

from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import read_text

MAX_BYTES = 100_000
_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
_LAYOUT = (
    "It needs the line [central], then base_url = 'https://...', username = '...',"
    " password = '...' and default_project_id = 1, each on a line of its own."
)


@dataclass(frozen=True)
class Account:
    file: Path
    server: str
    project: int
    username: str
    password: str = field(repr=False)

    @property
    def api(self) -> str:
        """As in pyodk, `base_url` may already end with the API's version."""
        return f"{self.server.removesuffix('/v1')}/v1"

    @property
    def is_local(self) -> bool:
        return urlsplit(self.server).hostname in _THIS_COMPUTER


def read_account(config: Path | str | None, project: int | None) -> Account:
    """Without `config`, the file in PYODK_CONFIG_FILE, or else ~/.pyodk_config.toml."""
    default = os.environ.get("PYODK_CONFIG_FILE", Path.home() / ".pyodk_config.toml")
    file = Path(default if config is None else config)

    def refuse(cause: str, fix: str = _LAYOUT, line: int | None = None) -> NoReturn:
        raise ScoreformError(Problem(cause, fix, file, line)) from None

    if not file.exists():
        refuse("This file says how to reach Central, and it does not exist.")
    try:
        central = tomllib.loads(read_text(file, MAX_BYTES)).get("central")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        refuse("This is not valid TOML.", line=int(line[1]) if line else None)
    if not isinstance(central, dict):
        refuse("It has no [central] section.")
    for key in "base_url", "username", "password":
        if not central.get(key) or not isinstance(central[key], str):
            refuse(f"'{key}' is missing, or is not in quotes.")
    number = str(central.get("default_project_id") if project is None else project)
    if not re.fullmatch("[0-9]{1,9}", number):
        fix = "Give --project or default_project_id: the number after /projects/ in its address."
        refuse("No project is chosen.", fix)
    server = central["base_url"].strip().rstrip("/")
    if not re.fullmatch(r"https?://([\w.-]+|\[::1\])(:\d{1,5})?(/[\w./-]*)?", server):
        fix = "Give the server alone, as in https://central.example.org."
        refuse("'base_url' is not the address of a server.", fix)
    account = Account(file, server, int(number), central["username"], central["password"])
    if server.startswith("http:") and not account.is_local:
        refuse("With http:// the password would travel unencrypted.", "Use https://.")
    return account
