import signal
import socket
import sys
from http.client import HTTPConnection
from io import BytesIO
from urllib.parse import urlsplit

import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from tests.files.system import mode
from tests.web.serving import serving


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 303),
        ({"Host": "127.0.0.1", "Origin": "http://127.0.0.1"}, 303),
        ({"Host": "example.invalid"}, 403),
        ({"Host": "localhost.example.invalid"}, 403),
        ({"Host": "example.invalid", "Origin": "http://example.invalid"}, 403),
        ({"Origin": "http://example.invalid"}, 403),
        ({"Origin": "http://localhost:81"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_the_page_itself_is_answered(client, headers, status):
    response = client.post("/open", data={"score": "sepsis-qsofa"}, headers=headers)
    assert response.status_code == status


def test_pages_may_load_nothing_from_elsewhere_and_are_not_cached(client, auld):
    for path in "/", auld.url, f"{auld.url}/card", "/score/gone":
        response = client.get(path)
        assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert response.headers["Cache-Control"] == "no-store"
    assert "unsafe" not in client.get(auld.url).headers["Content-Security-Policy"]
    assert client.get("/static/../base.html").status_code == 404


def test_an_upload_past_the_limit_is_refused(client, auld):
    client.application.config["MAX_CONTENT_LENGTH"] = 1_000
    assert auld.upload(register="a,b\n" * 300).status == 413
    assert "larger than the limit" in auld.text


def test_a_fault_is_logged_without_its_message(auld, monkeypatch, caplog):
    def fail(_, data, *__):
        raise ValueError(data.content)

    monkeypatch.setattr("scoreform.web.register_routes.UploadedTable", fail)
    assert auld.upload(register="SECRET").status == 500
    assert "ValueError" in caplog.text
    assert "SECRET" not in caplog.text + auld.html


def test_a_port_in_use_gets_a_plain_message(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = cli("serve", "--port", port, "--no-browser")
    assert run.status == 1
    assert f"Port {port} is in use." in run.err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It has none of these signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_no_patient_data_is_left_however_the_server_stops(tmp_path, name):
    def post(path, **values):
        boundary, body = encode_multipart(values)
        connection = HTTPConnection(urlsplit(server.url).netloc)
        kind = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        connection.request("POST", path, body, kind)
        response = connection.getresponse()
        assert response.status == 303
        return response.headers["Location"]

    with serving(tmp_path) as server:
        assert server.url.startswith("http://127.0.0.1:")
        page = post("/open", score="tb-symptoms-who")
        rows = b"name,cough\n" + b"SECRET,yes\n" * 200_000
        post(f"{page}/upload", register=FileStorage(BytesIO(rows), "register.csv"))
        post(f"{page}/phone")
        assert {mode(path) for path in (tmp_path / "temp").iterdir()} == {0o700}
        server.process.send_signal(getattr(signal, name))
        output = server.process.communicate(timeout=20)[0]
    left = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(b"SECRET" in path.read_bytes() for path in left)
    assert "SECRET" not in output
    assert "Traceback" not in output
    if name != "SIGKILL":
        assert (server.process.returncode, left) == (0, [])
