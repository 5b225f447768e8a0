"""A form open in a web engine: each step is a line of JSON to `serve.mjs`, and one back."""

import json
import subprocess
from collections.abc import Mapping
from functools import cache
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from scoreform.engines.protocol import Reading, Watch, reading
from scoreform.engines.web.tools import BROWSER_SETTING, find_browser, find_node, find_packages
from scoreform.engines.xform import XForm
from scoreform.system.errors import Problem, ScoreformError

_SERVER = Path(__file__).with_name("serve.mjs")
_REINSTALL = "run: scoreform install-engines"
_record_ids = count()


class _Driver:
    """A Node process. It ends when its input closes, and so with this process, killed or not."""

    def __init__(self, name: str, fix: str, *arguments: str) -> None:
        command = [find_node(), str(_SERVER), str(find_packages()), *arguments]
        self.name = name
        self._fix = fix
        self._log = TemporaryFile()  # noqa: SIM115 (It lasts as long as the process.)
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log
        )
        self.engine = f"{name} {self._receive()['version']}"

    def ask(self, *request: object) -> Any:
        assert self.process.stdin
        try:
            self.process.stdin.write(f"{json.dumps(request)}\n".encode())
            self.process.stdin.flush()
        except OSError:
            raise self._stopped() from None
        return self._receive()

    def _receive(self) -> Any:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return json.loads(line)
        raise self._stopped()

    def _stopped(self) -> ScoreformError:
        _driver.cache_clear()
        status = self.process.wait()
        self._log.seek(0)
        why = self._log.read(500).decode(errors="replace").strip() or f"Its status was {status}."
        return ScoreformError(Problem(f"{self.name} stopped. {why}", self._fix))


_driver = cache(_Driver)


class WebRecord:
    """Every reply brings the watched fields with it, which saves asking for them."""

    def __init__(self, driver: _Driver, form: XForm, watch: Watch) -> None:
        self.engine = driver.engine
        self._driver = driver
        self._form = form
        self._id = next(_record_ids)
        self._values, self._visible = sorted(watch.values), sorted(watch.visible)
        paths = (list(map(self._path, names)) for names in (self._values, self._visible))
        self._do("open", form.xml, *paths)

    def _path(self, field: str) -> str:
        return self._form.nodes[field].path

    def _do(self, step: str, *arguments: object) -> Any:
        reply = self._driver.ask(self._id, step, arguments)
        if "error" in reply:
            cause = f"{self._driver.name} cannot run this form: {' '.join(reply['error'].split())}"
            fix = "Correct the expression that it names."
            raise ScoreformError(Problem(cause, fix, self._form.file))
        self._texts: list[str] = reply["values"]
        self._shown: dict[str, bool] = dict(zip(self._visible, reply["visible"], strict=True))
        return reply.get("result")

    def start_again(self) -> None:
        self._do("startAgain")

    def is_shown(self, field: str) -> bool:
        if field in self._shown:
            return self._shown[field]
        return bool(self._do("isShown", self._path(field)))

    def is_required(self, field: str) -> bool:
        return bool(self._do("isRequired", self._path(field)))

    def enter(self, field: str, text: str) -> bool:
        return bool(self._do("enter", self._path(field), text))

    def store(self, field: str, text: str) -> None:
        self._do("store", self._path(field), text)

    def read(self) -> Mapping[str, Reading]:
        return {**dict(zip(self._values, map(reading, self._texts), strict=True)), **self._shown}

    def reopen(self) -> None:
        self._do("reopen")

    def label(self, field: str, language: str | None) -> str:
        return str(self._do("label", self._path(field), language))

    def close(self) -> None:
        if self._driver.process.poll() is None:
            self._driver.ask(self._id, "close", [])


def open_in_web_forms(form: XForm, watch: Watch) -> WebRecord:
    fix = f"If it stops again, {_REINSTALL}"
    return WebRecord(_driver("ODK Web Forms", fix, "web-forms"), form, watch)


def open_in_enketo(form: XForm, watch: Watch) -> WebRecord:
    fix = f"If it stops again, name another browser in {BROWSER_SETTING}, or {_REINSTALL}"
    return WebRecord(_driver("Enketo", fix, "enketo", find_browser()), form, watch)
