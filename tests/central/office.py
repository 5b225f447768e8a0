"""A project's manager and its phones. They use only HTTP, so any Central will do."""

import csv
import re
import time
import tomllib
from uuid import uuid4
from xml.dom import minidom

import requests

XML = {"Content-Type": "application/xml"}


class Office:
    def __init__(self, config):
        self._config = config.read_text("utf-8")
        account = tomllib.loads(self._config)["central"]
        assert account["base_url"].startswith("http://127.0.0.1:")
        self._api = f"{account['base_url']}/v1"
        self._login = {"email": account["username"], "password": account["password"]}
        self._project = f"projects/{account['default_project_id']}"
        self._latest = {}

    def _ask(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            if not path.startswith(("key/", "test/")):
                token = session.post(f"{self._api}/sessions", json=self._login).json()["token"]
                session.headers["Authorization"] = f"Bearer {token}"
            response = session.request(method, f"{self._api}/{path}", timeout=60, **options)
        assert response.ok, response.text
        return response

    def do(self, method, path, **options):
        return self._ask(method, f"{self._project}/{path}", **options)

    def start_project(self, config):
        number = self._ask("POST", "projects", json={"name": "A test"}).json()["id"]
        config.write_text(re.sub(r"(?<=default_project_id = )\d+", str(number), self._config))

    def released(self):
        forms = self.do("GET", "forms").json()
        return {form["xmlFormId"]: form for form in forms if form["publishedAt"]}

    def xml(self, form_id):
        return self.do("GET", f"forms/{form_id}.xml").content.decode()

    def upload(self, form_id, xml, release=True):
        self.do("POST", f"forms/{form_id}/draft?ignoreWarnings=1", data=xml.encode(), headers=XML)
        if release:
            self.do("POST", f"forms/{form_id}/draft/publish")

    def phone(self, name, **properties):
        """An app user with every released form. Its part of the address stands for it."""
        user = self.do("POST", "app-users", json={"displayName": name, "properties": properties})
        for form_id in self.released():
            self.do("POST", f"forms/{form_id}/assignments/app-user/{user.json()['id']}")
        return f"key/{user.json()['token']}/{self._project}"

    def file(self, phone, form_id, name):
        """As a phone gets it. Without one, as the draft's test code does."""
        place = f"{phone}/forms/{form_id}"
        if not phone:
            token = self.do("GET", f"forms/{form_id}/draft").json()["draftToken"]
            place = f"test/{token}/{self._project}/forms/{form_id}/draft"
        return self._ask("GET", f"{place}/attachments/{name}").content

    def clients(self, phone, score_id, awaited=0):
        """The IDs on a phone's list. A real Central takes a few seconds to make an entity."""
        for _ in range(40):
            text = self.file(phone, f"{score_id}-follow-up", f"{score_id}-cases.csv").decode()
            found = sorted(row["client_id"] for row in csv.DictReader(text.splitlines()))
            if len(found) >= awaited:
                break
            time.sleep(0.3)
        return found

    def send(self, phone, form_id, **values):
        key = f"uuid:{uuid4()}"
        xml = self._filled(form_id, values | {"instanceID": key})
        self._ask("POST", f"{phone}/forms/{form_id}/submissions", data=xml.encode(), headers=XML)
        self._latest[key] = key
        return key

    def edit(self, form_id, key, **values):
        """Central's page fills in the latest form again."""
        old, new = self._latest[key], f"uuid:{uuid4()}"
        xml = self._filled(form_id, values | {"instanceID": new})
        xml = xml.replace("</instanceID>", f"</instanceID><deprecatedID>{old}</deprecatedID>")
        self.do("PUT", f"forms/{form_id}/submissions/{key}", data=xml.encode(), headers=XML)
        self._latest[key] = new

    def _filled(self, form_id, values):
        form = minidom.parseString(self.xml(form_id))
        instance = form.getElementsByTagName("instance")[0]
        root = next(node for node in instance.childNodes if node.nodeType == node.ELEMENT_NODE)
        for entity in root.getElementsByTagName("entity"):
            entity.setAttribute("id", str(uuid4()))
            values = values | {"label": "A case"}
        for bind in form.getElementsByTagName("bind"):
            if (saved := bind.getAttribute("entities:saveto")) in values:
                values = values | {bind.getAttribute("nodeset").split("/")[-1]: values[saved]}
        _fill(root, values)
        return root.toxml().replace(' jr:template=""', "")


def _fill(parent, values):
    """A list of dictionaries gives the entries of a repeat."""
    for name, value in values.items():
        first, *others = parent.getElementsByTagName(name)
        if isinstance(value, str):
            first.appendChild(parent.ownerDocument.createTextNode(value))
            continue
        for entry in value:
            _fill(first.parentNode.insertBefore(first.cloneNode(deep=True), first), entry)
        for blank in first, *others:
            blank.parentNode.removeChild(blank)
