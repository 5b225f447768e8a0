"""A stand-in for ODK Central on this computer, written from its API documentation.

    with StandIn() as central:
        cli("publish", "tb-hiv-auld", "--config", central.write_config(tmp_path))
        assert central.forms["tb-hiv-auld"].draft

It shares no code with scoreform's client.
"""

import csv
import gzip
import io
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.dom import minidom

USERNAME = "officer@example.org"
PASSWORD = "made-up pässword"
TOKEN = "made-up-token"
PROJECT = 7


class RefusalError(Exception):
    def __init__(self, code, message):
        self.status, self.body = int(code), {"code": code, "message": message}


NOT_FOUND = (404.1, "Could not find the resource you were looking for.")


class Version:
    def __init__(self, xml):
        self.xml = xml
        document = minidom.parseString(xml)
        root = _children(document.getElementsByTagName("instance")[0])[0]
        self.form_id, self.version = root.getAttribute("id"), root.getAttribute("version")
        binds = document.getElementsByTagName("bind")
        types = {bind.getAttribute("nodeset"): bind.getAttribute("type") for bind in binds}
        self.fields = dict(_fields(root, "", types))
        named = re.findall(r"jr://(?:images|audio|file-csv)/([^<\"]+)", xml)
        self.attachments = dict.fromkeys(named)


def _children(node):
    return [child for child in node.childNodes if child.nodeType == child.ELEMENT_NODE]


def _fields(node, above, types):
    for child in _children(node):
        path = f"{above}/{child.tagName}"
        yield path, "structure" if _children(child) else types[f"/data{path}"]
        yield from _fields(child, path, types)


@dataclass
class Form:
    draft: Version | None = None
    published: list[Version] = field(default_factory=list)
    submissions: list[tuple[Version, dict[str, str]]] = field(default_factory=list)
    state: str = "open"

    def every_field(self):
        return {path: kind for version in self.published for path, kind in version.fields.items()}

    def submit(self, **values):
        """A submission to the version in use, by the fields' names."""
        self.submissions.append((self.published[-1], values))


@dataclass
class Fault:
    """What happens in place of the normal answer to requests that match `request`."""

    request: str
    """A pattern for the end of `METHOD /path`."""
    status: int | None = None
    body: bytes = b"<html>Not Central</html>"
    headers: dict[str, str] = field(default_factory=dict)
    stall: bool = False
    """The request takes effect, but is never answered."""
    cut: bool = False
    """The connection breaks half-way through the answer."""
    times: int = 99


class StandIn:
    def __init__(self):
        self.forms = {}
        self.trash = []
        self.faults = []
        self.requests = []
        self.is_encrypted = False
        self.is_logged_in = False
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.central = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def write_config(self, folder, password=PASSWORD):
        path = folder / "pyodk_config.toml"
        path.write_text(
            f'[central]\nbase_url = "{self.url}"\nusername = "{USERNAME}"\n'
            f'password = "{password}"\ndefault_project_id = {PROJECT}\n',
            encoding="utf-8",
        )
        return path

    @property
    def changes(self):
        """The requests that could have changed a form."""
        return [r for r in self.requests if not r.startswith("GET") and "/sessions" not in r]

    def answer(self, method, path, query, headers, body):
        steps = [unquote(step) for step in path.split("/")[1:]]
        if (method, steps) == ("POST", ["v1", "sessions"]):
            self.is_logged_in = json.loads(body) == {"email": USERNAME, "password": PASSWORD}
            if self.is_logged_in:
                return {"token": TOKEN}
        if not self.is_logged_in or headers.get("Authorization") != f"Bearer {TOKEN}":
            raise RefusalError(401.2, "Could not authenticate with the provided credentials.")
        if (method, steps) == ("DELETE", ["v1", "sessions", "current"]):
            self.is_logged_in = False
            return {"success": True}
        if steps[:3] != ["v1", "projects", str(PROJECT)]:
            raise RefusalError(*NOT_FOUND)
        match method, steps[3:]:
            case "GET", []:
                return {"id": PROJECT, "name": "A made-up programme"}
            case "GET", ["forms"]:
                listed = self.trash if query.get("deleted") == "true" else self.forms
                return [{"xmlFormId": form_id} for form_id in listed]
            case "POST", ["forms"]:
                return self._create(self._received(headers, body), query)
            case "POST", ["forms", form_id, "draft"] if form_id in self.forms:
                return self._draft(self.forms[form_id], self._received(headers, body), query)
            case "POST", ["forms", form_id, "draft", "publish"] if form_id in self.forms:
                return self.release(self.forms[form_id])
            case "POST", ["forms", form_id, "draft", "attachments", name] if form_id in self.forms:
                draft = self.forms[form_id].draft
                if draft and name in draft.attachments:
                    draft.attachments[name] = headers.get("Content-Type"), body
                    return {"success": True}
            case "GET", ["forms", name, *rest] if name.removesuffix(".xml") in self.forms:
                form = self.forms[name.removesuffix(".xml")]
                return self._read(form, [".xml"] if name.endswith(".xml") else rest, query, headers)
        raise RefusalError(*NOT_FOUND)

    def _received(self, headers, body):
        if headers.get("Content-Type") != "application/xml":
            raise RefusalError(400.1, "Could not parse the given data.")
        xml = body.decode()
        if self.is_encrypted:
            suffix = f"[encrypted:{len(self.requests)}]"
            xml = re.sub(r'(<data [^>]*version="[^"]*)', rf"\1{suffix}", xml)
            xml = xml.replace("</model>", '<submission base64RsaPublicKey="key"/></model>')
        return Version(xml)

    def _create(self, version, query):
        if version.form_id in self.forms:
            raise RefusalError(409.3, "A resource already exists with this xmlFormId.")
        # Any value of the parameter switches the warnings off, even "false".
        if version.form_id in self.trash and "ignoreWarnings" not in query:
            raise RefusalError(400.16, "The Form is valid, but with warnings.")
        form = self.forms[version.form_id] = Form(version)
        if query.get("publish") == "true":
            self.release(form)
        return {"xmlFormId": version.form_id}

    def _draft(self, form, version, query):
        for path, was in form.every_field().items():
            kind = version.fields.get(path, was)
            if kind != was and (kind != "string" or was == "structure"):
                raise RefusalError(400.17, f"The type of the field at {path} was {was}.")
        removed = form.published and form.published[-1].fields.keys() - version.fields.keys()
        if removed and "ignoreWarnings" not in query:
            raise RefusalError(400.16, "The Form is valid, but with warnings.")
        form.draft = version
        return {"success": True}

    def release(self, form):
        if form.draft is None:
            raise RefusalError(*NOT_FOUND)
        if form.draft.version in [version.version for version in form.published]:
            raise RefusalError(409.6, "A published form has already existed with this version.")
        form.published.append(form.draft)
        form.draft = None
        return {"success": True}

    def _read(self, form, steps, query, headers):
        current = form.published[-1] if form.published else form.draft
        by_name = {version.version: version for version in form.published}
        match steps:
            case [] if headers.get("X-Extended-Metadata") == "true":
                return {**self._about(form, current), "submissions": len(form.submissions)}
            case []:
                return self._about(form, current)
            case [".xml"]:
                return current.xml.encode()
            case ["draft"] if form.draft:
                return self._about(form, form.draft)
            case ["draft.xml"] if form.draft:
                return form.draft.xml.encode()
            case ["versions"]:
                return [self._about(form, version) for version in reversed(form.published)]
            case ["fields"]:
                return _listed(current)
            case ["versions", name, "fields"] if name in by_name:
                return _listed(by_name[name])
            case ["submissions.csv"] if form.published:
                every = query.get("deletedFields") == "true"
                return _export(form, form.every_field() if every else current.fields)
        raise RefusalError(*NOT_FOUND)

    def _about(self, form, version):
        day = form.published.index(version) + 1 if version in form.published else None
        return {
            "xmlFormId": version.form_id,
            "version": version.version,
            "state": form.state,
            "keyId": 1 if self.is_encrypted else None,
            "publishedAt": day and f"2026-01-{day:02}T08:00:00.000Z",
        }


def _listed(version):
    return [{"path": path, "type": kind} for path, kind in version.fields.items()]


def _export(form, fields):
    paths = [path for path, kind in fields.items() if kind != "structure"]
    last = "KEY SubmitterID SubmitterName AttachmentsPresent AttachmentsExpected Status"
    last += " ReviewState DeviceID Edits FormVersion"
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["SubmissionDate", *(p[1:].replace("/", "-") for p in paths), *last.split()])
    for number, (version, values) in enumerate(form.submissions):
        key = f"uuid:{number:08}"
        named = {**values, "instanceID": key}
        cells = [named.get(p.split("/")[-1], "") if p in version.fields else "" for p in paths]
        sender = [key, 5, "A phone", 0, 0, "", "", "", 0, version.version]
        writer.writerow(["2026-02-01T09:00:00.000Z", *cells, *sender])
    return text.getvalue().encode()


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        central, url = self.server.central, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        central.requests.append(f"{self.command} {self.path}")
        request = f"{self.command} {url.path}"
        matching = (f for f in central.faults if f.times and re.search(f"{f.request}$", request))
        fault = next(matching, Fault(""))
        fault.times -= 1
        if fault.status:
            return self.send(fault.status, fault.body, fault)
        try:
            query = dict(parse_qsl(url.query))
            status, answer = 200, central.answer(self.command, url.path, query, self.headers, body)
        except RefusalError as refusal:
            status, answer = refusal.status, refusal.body
        if fault.stall:
            return central.closing.wait()
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        return self.send(status, content, fault)

    do_GET = do_POST = do_DELETE = respond  # noqa: N815

    def send(self, status, content, fault):
        content = gzip.compress(content, 1)
        self.send_response(status)
        headers = {"Content-Encoding": "gzip", "Content-Length": len(content), **fault.headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if fault.cut else content)

    def log_message(self, *_):
        pass
