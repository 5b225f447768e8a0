"""Downloading, and through it the configuration and the connection that publishing shares."""

import csv
import re

import pytest

from scoreform.releasing.release import prepare
from scoreform.targets.xlsform.forms import follow_up_form, score_form
from tests.central.stand_in import PASSWORD, Fault, Form, StandIn, Submission, Version
from tests.files.system import mode, posix_only

RELEASE = prepare("tb-hiv-auld")
AULD = score_form(RELEASE.localisations).xml
WELL_WOMAN = {
    **dict.fromkeys(["ever_smoked", "cough", "fever", "night_sweats", "weight_loss"], "no"),
    **{f"{name}_known": "yes" for name in ["temperature", "weight", "height", "haemoglobin"]},
    "sex": "female",
    "temperature": "36.8",
    "weight": "60.0",
    "height": "160.0",
    "haemoglobin": "12.0",
    "fingerprint": RELEASE.fingerprint,
}


@pytest.fixture
def form(central):
    central.forms["tb-hiv-auld"] = Form(published=[Version(AULD)])
    return central.forms["tb-hiv-auld"]


@pytest.fixture
def download(cli, form):
    return lambda *options: cli("download", "tb-hiv-auld", "--out", "visits.csv", *options)


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_every_submission_arrives_with_its_text_intact(download, form, tmp_path):
    sites = [f'Clinique "Espérance",\nsalle {number}' for number in range(2_500)]
    for site in sites:
        form.submit(site=site)

    assert download("--json").json["submissions"] == 2_500
    assert [row["visit__screen-site"] for row in rows_of(tmp_path / "visits.csv")] == sites[::-1]


def test_batch_reads_it_even_after_questions_have_moved(download, form, cli, tmp_path):
    form.submit(**WELL_WOMAN | {"cough": "yes"})
    form.published.append(Version(re.sub(r"(?<=[</])symptoms\b", "complaints", AULD)))
    form.submit(**WELL_WOMAN | {"cough": "yes", "temperature": "38.0"})
    form.submit(**WELL_WOMAN)

    download()

    cli("batch", "tb-hiv-auld", "visits.csv", "--out", "scored.csv")
    scored = [(float(row["total"]), row["result"]) for row in rows_of(tmp_path / "scored.csv")]
    assert scored == [(0, "low"), (13, "high"), (7, "moderate")]


def test_the_follow_up_form_has_submissions_of_its_own(download, central, tmp_path):
    follow_up = Form(published=[Version(follow_up_form(RELEASE.localisations).xml)])
    central.forms["tb-hiv-auld-follow-up"] = follow_up
    follow_up.submit(lab_result="positive")

    download("--follow-up")

    assert [r["follow_up-lab_result"] for r in rows_of(tmp_path / "visits.csv")] == ["positive"]


def test_a_file_is_overwritten_only_on_request(download, tmp_path):
    (tmp_path / "visits.csv").write_text("mine")

    assert "--overwrite" in download().err
    assert (tmp_path / "visits.csv").read_text() == "mine"
    assert download("--overwrite").status == 0


@posix_only
def test_an_untouched_download_is_replaced_and_is_private(download, form, tmp_path):
    download()
    form.submit(site="Kisumu")

    assert download().status == 0
    assert "Kisumu" in (tmp_path / "visits.csv").read_text()
    assert mode(tmp_path / "visits.csv") == 0o600
    assert "--overwrite" in download("--follow-up").err


def test_encrypted_submissions_are_not_left_out_unnoticed(download, form):
    key = '<submission base64RsaPublicKey="key"/></model>'
    form.published.insert(0, Version(AULD.replace("</model>", key)))
    form.submissions.append(Submission("uuid:1", form.published[0], ["<data/>"]))

    assert "are encrypted" in download().err


def test_single_sign_on_is_not_taken_for_a_wrong_address(download, central, tmp_path):
    central.has_single_sign_on = True
    assert "single sign-on" in download().err

    config = tmp_path / "pyodk_config.toml"
    config.write_text(config.read_text("utf-8").replace(central.url, f"{central.url}/odk"), "utf-8")
    assert "Check base_url and the number of the project" in download().err


def test_a_draft_cannot_be_downloaded(download, form):
    form.draft = form.published.pop()
    assert "no released form" in download().err


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fault("csv", cut=True), "connection broke"),
        (Fault("csv", stall=True), "did not answer within 0.5 seconds"),
        (Fault("csv", 200, b"KEY,Edits\nuuid:1,0\n"), "Only 1 of 2 submissions"),
        (Fault("csv", 200, b'KEY,Edits\nuuid:1,0\nuuid:2,"0'), "damaged"),
        (Fault("csv", 200), "Only 0 of 2 submissions"),
        (Fault("csv", 500), "HTTP status 500"),
        (Fault("csv", 403, b'{"code": 403.1, "message": "No rights."}'), "No rights. (code 403.1)"),
        (Fault("sessions", 200), "does not answer as ODK Central does"),
        (Fault("sessions", 200, b"{}"), "does not answer as ODK Central does"),
        (Fault("sessions", stall=True), "did not answer"),
    ],
)
def test_a_failure_is_explained_and_leaves_the_earlier_file(
    download, central, form, tmp_path, fault, message
):
    form.submit(site="A")
    form.submit(site="B")
    central.faults.append(fault)
    (tmp_path / "visits.csv").write_text("earlier")

    run = download("--overwrite", "--timeout", 0.5 if fault.stall else 60)

    assert run.status == 1
    assert message in run.err
    assert [file.read_text() for file in tmp_path.glob("*visits*")] == ["earlier"]


def test_a_busy_server_is_asked_again(download, central):
    central.faults.append(Fault("csv", 503, times=1))

    assert download().status == 0


def test_a_server_that_hangs_up_is_explained(download, central):
    central.faults.append(Fault("sessions", cut=True))

    assert "Check base_url and the network" in download().err


def test_a_wrong_password_and_a_wrong_project_are_told_apart(download, central, tmp_path):
    assert "number of the project" in download("--project", "8").err

    central.write_config(tmp_path, password="not this one")
    run = download()
    assert "Check the username and the password" in run.err
    assert "not this one" not in run.err


def test_the_password_does_not_follow_a_redirect(download, central):
    with StandIn() as other:
        central.faults.append(Fault("sessions", 307, headers={"Location": f"{other.url}/v1/"}))

        assert "leads on to another" in download().err
        assert other.requests == []


def test_the_password_is_not_sent_unencrypted_to_another_computer(download, central, monkeypatch):
    monkeypatch.setattr("scoreform.central.config._THIS_COMPUTER", ())

    assert "Use https://" in download().err
    assert central.requests == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (f'"{PASSWORD}"', PASSWORD, "line 4: This is not valid TOML"),
        ("[central]", "", "no [central] section"),
        ("username", "user", "'username' is missing"),
        ("default_project_id = 7", "", "No project is chosen"),
        ("http://", f"http://me:{PASSWORD}@", "not the address of a server"),
        ("http://", "", "not the address of a server"),
    ],
)
def test_a_faulty_configuration_is_named_but_not_quoted(download, tmp_path, old, new, message):
    config = tmp_path / "pyodk_config.toml"
    config.write_text(config.read_text("utf-8").replace(old, new), "utf-8")

    run = download()

    assert message in run.err
    assert PASSWORD not in run.err


def test_a_missing_configuration_is_described(download):
    assert "base_url = " in download("--config", "absent.toml").err


def test_base_url_may_end_with_the_version_of_the_api(download, central, tmp_path):
    config = tmp_path / "pyodk_config.toml"
    config.write_text(config.read_text("utf-8").replace(central.url, f"{central.url}/v1/"), "utf-8")

    assert download().status == 0


def test_a_configuration_saved_by_notepad_works(download, tmp_path):
    config = tmp_path / "pyodk_config.toml"
    config.write_text(config.read_text("utf-8"), "utf-8-sig", newline="\r\n")

    assert download().status == 0
