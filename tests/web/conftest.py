import html
import re
from io import BytesIO
from zipfile import ZipFile

import pytest

from scoreform.web.app import application
from tests.web.browsing import browser, downloads, page, server  # noqa: F401


class Page:
    """The page of one score, driven as its forms drive it."""

    def __init__(self, client, response):
        self.client, self.url, self.status = client, response.request.path, response.status_code
        self.html = response.text

    def post(self, action, data):
        response = self.client.post(f"{self.url}/{action}", data=data, follow_redirects=True)
        self.html, self.status = response.text, response.status_code
        return self

    def type(self, boxes):
        return self.post("edit", boxes)

    def upload(self, **files):
        sent = {box: (BytesIO(_bytes(text)), f"{box}.csv") for box, text in files.items()}
        return self.post("upload", sent)

    @property
    def text(self):
        return _words(self.html)

    @property
    def card(self):
        return _words(self.client.get(f"{self.url}/card").text)

    @property
    def fingerprint(self):
        return re.search('name="fingerprint" value="(\\w+)"', self.html)[1]

    @property
    def is_held_up(self):
        return 'id="held-up"' in self.html

    def press(self, words):
        """The first button with these words that sets a box."""
        found = re.search(f'name="put" value="([^"]*)"[^>]*>{words}<', self.html)
        return self.type({"put": html.unescape(found[1])})

    def value(self, name):
        box = f'name="{re.escape(name)}"'
        found = re.search(f'{box}[^>]* value="([^"]*)"|{box}[^>]*>([^<]*)</textarea', self.html)
        return html.unescape(found[1] or (found[2] or "").removeprefix("\n"))

    def beside(self, place):
        """The message beside a box."""
        found = re.search(f'id="{re.escape(place)}!"[^>]*>(.*?)</div>', self.html, re.DOTALL)
        return found and _words(found[1])

    def download(self):
        response = self.client.post(f"{self.url}/download", data={"fingerprint": self.fingerprint})
        assert response.status_code == 200, _words(response.text)[-600:]
        return ZipFile(BytesIO(response.data))


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def _words(markup):
    """With each number box as [its value]."""
    boxed = re.sub(r'<input class="number"[^>]* value="([^"]*)"[^>]*>', r"[\1]", markup)
    return " ".join(html.unescape(re.sub("<[^>]*>", "", boxed)).split())


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return application(80, tmp_path / "work").test_client()


@pytest.fixture
def opened(client):
    """Open a library id, or files given as {name: content}."""

    def open_(what):
        if isinstance(what, str):
            data = {"score": what}
        else:
            data = {"files": [(BytesIO(_bytes(text)), name) for name, text in what.items()]}
        return Page(client, client.post("/open", data=data, follow_redirects=True))

    return open_


@pytest.fixture
def auld(opened):
    return opened("tb-hiv-auld")
