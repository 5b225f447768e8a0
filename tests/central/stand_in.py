"""A stand-in for ODK Central on this computer, which answers as Central 2026.2 did.

    with StandIn() as central:
        cli("publish", "tb-hiv-auld", "--config", central.write_config(tmp_path))
        assert central.forms["tb-hiv-auld"].draft

It shares no code with scoreform's client. The tests that take the fixture `office` use only HTTP,
so they can check it against a real Central: see conftest.py.
"""

import csv
import gzip
import hashlib
import io
import json
import re
import threading
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.dom import minidom
from xml.sax.saxutils import escape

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
        self.title = _text(document.getElementsByTagName("h:title")[0])
        self.is_encrypted = "base64RsaPublicKey" in xml
        types, self.saved = {}, {}
        for node in (n for tag in ("bind", "repeat") for n in document.getElementsByTagName(tag)):
            path = node.getAttribute("nodeset").removeprefix(f"/{root.tagName}")
            types[path] = "repeat" if node.tagName == "repeat" else node.getAttribute("type")
            if name := node.getAttribute("entities:saveto"):
                self.saved[name] = path
        self.fields = dict(_fields(root, "", types))
        named = re.findall(r"jr://(?:images|audio|file-csv)/([^<\"]+)", xml)
        self.attachments = dict.fromkeys(named)
        """Each is None, a type with its content, or a `Dataset`."""
        entity = re.search(r'<entity dataset="([^"]*)"', xml)
        self.dataset = entity[1] if entity and not self.is_encrypted else None


def _children(node):
    return [child for child in node.childNodes if child.nodeType == child.ELEMENT_NODE]


def _text(node):
    return "".join(child.data for child in node.childNodes if child.nodeType == child.TEXT_NODE)


def _fields(node, above, types):
    for child in _children(node):
        path = f"{above}/{child.tagName}"
        yield path, types.get(path) or "structure"
        yield from _fields(child, path, types)


@dataclass
class Submission:
    key: str
    version: Version
    xmls: list[str]
    """As it was sent, and after each edit."""


@dataclass
class Dataset:
    properties: list[str] = field(default_factory=list)
    limit: dict | None = None
    entities: list[tuple[dict | None, dict[str, str]]] = field(default_factory=list)
    """Each with the app user who made it."""

    def csv_for(self, user):
        """Without a user, as for a draft's test code, the limit does not count."""
        rows = [
            [values.get(name, "") for name in self.properties]
            for owner, values in self.entities
            if not (user and self.limit) or self._allows(user, owner, values)
        ]
        return _csv([self.properties, *rows])

    def _allows(self, user, owner, values):
        if self.limit["type"] == "ownerOnly":
            return user is owner
        return any(
            values[rule["datasetProperty"]] == user["properties"].get(rule["actorProperty"])
            for rule in self.limit["rules"]
        )


@dataclass
class Form:
    draft: Version | None = None
    published: list[Version] = field(default_factory=list)
    submissions: list[Submission] = field(default_factory=list)
    state: str = "open"
    deleted_at: str | None = None

    @property
    def current(self):
        return self.published[-1] if self.published else self.draft

    def every_field(self):
        return {path: kind for version in self.published for path, kind in version.fields.items()}

    def submit(self, **values):
        """A submission to the version in use, by the fields' names."""
        key, version = f"uuid:{len(self.submissions):08}", self.published[-1]
        paths = {path.split("/")[-1]: path.split("/")[1:] for path in version.fields}
        xml = "".join(
            "".join(f"<{step}>" for step in paths[name])
            + escape(value)
            + "".join(f"</{step}>" for step in reversed(paths[name]))
            for name, value in {**values, "instanceID": key}.items()
        )
        self.submissions.append(Submission(key, version, [f"<data>{xml}</data>"]))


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
        self.datasets = {}
        self.app_users = []
        self.actor_properties = []
        """None on a Central older than 2026.2."""
        self.is_manager = True
        self.has_single_sign_on = False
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
            if self.has_single_sign_on:
                raise RefusalError(*NOT_FOUND)
            self.is_logged_in = json.loads(body) == {"email": USERNAME, "password": PASSWORD}
            if self.is_logged_in:
                return {"token": TOKEN}
        if steps[0] != "v1":
            raise RefusalError(404.2, "Expected an API version at the start of the request URL.")
        if steps[1] in ("key", "test"):
            return self._for_phone(method, steps[2], steps[5:], body)
        if not self.is_logged_in or headers.get("Authorization") != f"Bearer {TOKEN}":
            raise RefusalError(401.2, "Could not authenticate with the provided credentials.")
        if (method, steps) == ("DELETE", ["v1", "sessions", "current"]):
            self.is_logged_in = False
            return {"success": True}
        if steps[:3] != ["v1", "projects", str(PROJECT)]:
            raise RefusalError(*NOT_FOUND)
        return self._in_project(method, steps[3:], query, headers, body)

    def _in_project(self, method, steps, query, headers, body):
        if method != "GET" and not self.is_manager:
            raise RefusalError(403.1, "The authenticated actor does not have rights.")
        match method, steps:
            case "GET", []:
                verbs = ["form.read", *(["form.update"] if self.is_manager else [])]
                return {"id": PROJECT, "keyId": 1 if self.is_encrypted else None, "verbs": verbs}
            case "POST", ["key"]:
                self.is_encrypted = True
                return {"success": True}
            case "GET", ["forms"]:
                listed = self.trash if query.get("deleted") == "true" else self.forms.values()
                return [self._about(form, form.current) for form in listed]
            case "POST", ["forms"]:
                return self._create(self._received(headers, body), query)
            case "GET", ["forms", name, *rest] if name.removesuffix(".xml") in self.forms:
                form = self.forms[name.removesuffix(".xml")]
                return self._read(form, [".xml"] if name.endswith(".xml") else rest, query, headers)
            case _, ["forms", form_id, *rest] if form_id in self.forms:
                return self._change(self.forms[form_id], method, rest, query, headers, body)
            case _, ["datasets", *rest]:
                return self._dataset(method, rest, json.loads(body or "{}"))
        return self._people(method, steps, body)

    def _people(self, method, steps, body):
        match method, steps:
            case "GET", ["actor-properties"] if self.actor_properties is not None:
                return [{"name": name} for name in self.actor_properties]
            case "POST", ["actor-properties"] if self.actor_properties is not None:
                return _add(self.actor_properties, json.loads(body)["name"])
            case "GET", ["app-users"]:
                return self.app_users
            case "POST", ["app-users"]:
                number = len(self.app_users)
                self.app_users.append({"id": number, "token": f"key{number}", **json.loads(body)})
                return self.app_users[-1]
        raise RefusalError(*NOT_FOUND)

    def _change(self, form, method, steps, query, headers, body):
        match method, steps:
            case "PATCH", []:
                form.state = json.loads(body)["state"]
            case "DELETE", []:
                form.deleted_at = f"2026-03-01T08:00:00.{len(self.trash):03}Z"
                self.trash.append(self.forms.pop(form.current.form_id))
            case "POST", ["draft"]:
                self._draft(form, self._received(headers, body), query)
            case "POST", ["draft", "publish"]:
                self.release(form)
            case "POST", ["draft", "attachments", name] if name in _files(form.draft):
                form.draft.attachments[name] = headers.get("Content-Type"), body
            case "PATCH", ["draft", "attachments", name] if name in _files(form.draft):
                form.draft.attachments[name] = self.datasets[name.removesuffix(".csv")]
            case "POST", ["assignments", "app-user", _]:
                pass
            case "POST", ["submissions"]:
                return self._submit(form, None, body)
            case "PUT", ["submissions", key]:
                next(each for each in form.submissions if each.key == key).xmls.append(
                    body.decode()
                )
            case _:
                raise RefusalError(*NOT_FOUND)
        return {"success": True}

    def _dataset(self, method, steps, sent):
        if not steps and method == "GET":
            return [{"name": name} for name in self.datasets]
        name = steps[0] if steps else sent["name"]
        if not steps:
            _add(list(self.datasets), name)
            self.datasets[name] = Dataset()
        if not (dataset := self.datasets.get(name)):
            raise RefusalError(*NOT_FOUND)
        if steps[1:] == ["properties"]:
            return _add(dataset.properties, sent["name"])
        if method == "PATCH":
            for rule in (sent["accessFilter"] or {}).get("rules", ()):
                is_known = rule["datasetProperty"] in dataset.properties
                if not is_known or rule["actorProperty"] not in self.actor_properties:
                    raise RefusalError(*NOT_FOUND)
            dataset.limit = sent["accessFilter"]
        drafts = [
            f for f in self.forms if _files(self.forms[f].draft).get(f"{name}.csv") is dataset
        ]
        return {
            "properties": [{"name": each} for each in dataset.properties],
            "draftLinkedForms": [{"xmlFormId": form_id} for form_id in drafts],
            **({"accessFilter": dataset.limit} if dataset.limit else {}),
        }

    def _for_phone(self, method, token, steps, body):
        user = next((user for user in self.app_users if user["token"] == token), None)
        form = self.forms[steps[1]]
        if method == "GET":
            file = (form.draft if "draft" in steps else form.current).attachments[steps[-1]]
            if file is None:
                raise RefusalError(*NOT_FOUND)
            return file.csv_for(user) if isinstance(file, Dataset) else file[1]
        return self._submit(form, user, body)

    def _submit(self, form, user, body):
        xml, version = body.decode(), form.current
        key = re.search("<instanceID>([^<]*)", xml)[1]
        form.submissions.append(Submission(key, version, [xml]))
        if version.dataset and 'create="1"' in xml:
            ((_, row),) = _rows(form.submissions[-1], version.fields)
            values = {name: row.get(path, "") for name, path in version.saved.items()}
            self.datasets[version.dataset].entities.append((user, values))
        return {"instanceId": key}

    def _received(self, headers, body):
        if headers.get("Content-Type") != "application/xml":
            raise RefusalError(400.1, "Could not parse the given data.")
        xml = body.decode()
        if self.is_encrypted and "base64RsaPublicKey" not in xml:
            suffix = f"[encrypted:{len(self.requests)}]"
            xml = re.sub(r'(<data [^>]*version="[^"]*)', rf"\1{suffix}", xml)
            xml = xml.replace("</model>", '<submission base64RsaPublicKey="key"/></model>')
        return Version(xml)

    def _namesakes(self, version):
        return [form for form in self.trash if form.current.form_id == version.form_id]

    def _create(self, version, query):
        if version.form_id in self.forms:
            raise RefusalError(409.3, "A resource already exists with this xmlFormId.")
        # Any value of the parameter switches the warnings off, even "false".
        if self._namesakes(version) and "ignoreWarnings" not in query:
            raise RefusalError(400.16, "The Form is valid, but with warnings.")
        # Only a new form is linked to the lists that are there.
        for name in version.attachments:
            version.attachments[name] = self.datasets.get(name.removesuffix(".csv"))
        self.forms[version.form_id] = Form(version)
        return {"xmlFormId": version.form_id}

    def _draft(self, form, version, query):
        for path, was in form.every_field().items():
            kind = version.fields.get(path, was)
            if kind != was and (kind != "string" or was in ("structure", "repeat")):
                raise RefusalError(400.17, f"The type of the field at {path} was {was}.")
        removed = form.published and form.published[-1].fields.keys() - version.fields.keys()
        if removed and "ignoreWarnings" not in query:
            raise RefusalError(400.16, "The Form is valid, but with warnings.")
        for name in version.attachments:
            version.attachments[name] = (form.draft or form.current).attachments.get(name)
        form.draft = version

    def release(self, form):
        if (draft := form.draft) is None:
            raise RefusalError(*NOT_FOUND)
        taken = [old.version for each in (form, *self._namesakes(draft)) for old in each.published]
        if draft.version in taken:
            raise RefusalError(409.6, "A published form has already existed with this version.")
        form.published.append(draft)
        form.draft = None
        if draft.dataset:
            properties = self.datasets.setdefault(draft.dataset, Dataset()).properties
            properties += [name for name in draft.saved if name not in properties]

    def _read(self, form, steps, query, headers):
        current = form.current
        by_name = {version.version or "___": version for version in form.published}
        sent = {submission.key: submission for submission in form.submissions}
        fields = form.every_field() if query.get("deletedFields") == "true" else current.fields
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
            case ["attachments"]:
                return _attachments(current)
            case ["draft", "attachments"] if form.draft:
                return _attachments(form.draft)
            case ["versions"]:
                return [self._about(form, version) for version in reversed(form.published)]
            case ["versions", name, "fields"] if name in by_name:
                return [{"path": path, "type": kind} for path, kind in by_name[name].fields.items()]
            case ["submissions", "keys"]:
                return [{"id": 1}] if any(s.version.is_encrypted for s in sent.values()) else []
            case ["submissions", key, "versions", name] if name == f"{key}.xml":
                return sent[key].xmls[0].encode()
            case ["submissions.csv"] if form.published:
                return _export(form, fields)[""]
            case ["submissions.csv.zip"] if form.published:
                return _zipped(current.form_id, _export(form, fields))
        raise RefusalError(*NOT_FOUND)

    def _about(self, form, version):
        day = form.published.index(version) + 1 if version in form.published else None
        return {
            "xmlFormId": version.form_id,
            "name": version.title,
            "version": version.version,
            "state": form.state,
            "keyId": 1 if version.is_encrypted else None,
            "publishedAt": day and f"2026-01-{day:02}T08:00:00.000Z",
            "draftToken": None if day else "draft",
            **({"deletedAt": form.deleted_at} if form.deleted_at else {}),
        }


def _add(names, name):
    if name in names:
        raise RefusalError(409.3, "A resource already exists with this name.")
    names.append(name)
    return {"success": True}


def _files(version):
    return version.attachments if version else {}


def _attachments(version):
    return [
        {
            "name": name,
            "exists": file is not None,
            "datasetExists": isinstance(file, Dataset),
            "hash": hashlib.md5(file[1]).hexdigest() if isinstance(file, tuple) else None,
        }
        for name, file in version.attachments.items()
    ]


def _rows(submission, fields):
    """The latest version's rows by path, each with the path of its repeat."""
    found = [("", {"KEY": submission.key})]

    def read(node, above, key, row):
        counts = Counter()
        for child in _children(node):
            path, place = f"{above}/{child.tagName}", f"{key}/{child.tagName}"
            if fields.get(path) == "repeat":
                counts[path] += 1
                entry = {"PARENT_KEY": row["KEY"], "KEY": f"{place}[{counts[path]}]"}
                found.append((path, entry))
                read(child, path, entry["KEY"], entry)
            else:
                row[path] = _text(child)
                read(child, path, place, row)

    read(minidom.parseString(submission.xmls[-1]).documentElement, "", submission.key, found[0][1])
    return found


def _export(form, fields):
    """Each table by the path of its repeat. The latest submission comes first."""
    repeats = [path for path, kind in fields.items() if kind == "repeat"]
    columns = {"": ["SubmissionDate"], **{path: [] for path in repeats}}
    for path, kind in fields.items():
        if kind not in ("structure", "repeat"):
            columns[max((r for r in columns if path.startswith(f"{r}/")), key=len)].append(path)
    last = "KEY SubmitterID SubmitterName AttachmentsPresent AttachmentsExpected Status"
    last += " ReviewState DeviceID Edits FormVersion"
    tables = {}
    for repeat, paths in columns.items():
        paths += ["PARENT_KEY", "KEY"] if repeat else last.split()
        tables[repeat] = [[path.removeprefix(f"{repeat}/").replace("/", "-") for path in paths]]
    for submission in reversed(form.submissions):
        about = {
            "SubmissionDate": "2026-02-01T09:00:00.000Z",
            "ReviewState": "edited" if submission.xmls[1:] else "",
            "Edits": len(submission.xmls) - 1,
            "FormVersion": submission.version.version,
        }
        for repeat, row in _rows(submission, fields):
            tables[repeat].append([(about | row).get(path, "") for path in columns[repeat]])
    return {repeat: _csv(rows) for repeat, rows in tables.items()}


def _csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _zipped(form_id, tables):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for repeat, table in tables.items():
            name = f"{form_id}-{repeat.split('/')[-1]}" if repeat else form_id
            archive.writestr(f"{name}.csv", table)
    return content.getvalue()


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

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond  # noqa: N815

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
