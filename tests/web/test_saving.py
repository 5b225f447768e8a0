"""Work outlasts the server, and is never reported as something that it is not."""

import json
import re

import pytest

from scoreform.definition.library import load
from scoreform.formats.xlsx import archive
from scoreform.web.app import application
from tests.support import text_of
from tests.web.conftest import Page

OURS = text_of("""
    questions:
      age: {ask: Age, unit: years, range: 0 to 110}
      cough: {ask: Cough}
    applies_if: age < 10
    if_not_applicable: Use another score.
    points:
      cough: {if: cough, add: 2}
    results:
      test: {from: 2, action: Test.}
      wait: {action: Wait.}
""")
POINTS = {"points.cough.add:0": "3", "points.cough.add:why": "Local data."}


@pytest.fixture
def restarted(tmp_path):
    def open_again(page):
        client = application(80, tmp_path / "work").test_client()
        return Page(client, client.get(page.url))

    return open_again


def test_edits_confirmations_and_slips_come_back(opened, restarted):
    page = opened({"ours.yaml": OURS}).type({"applies_if:0": "15", "applies_if:why": "Policy."})
    while "It is still true" in page.text:
        page.press("It is still true")
    assert not page.is_held_up
    again = restarted(page)
    assert (again.fingerprint, again.is_held_up) == (page.fingerprint, False)
    page.type({"points.cough.add:0": "2,"})
    assert "not a number" in restarted(page).beside("points.cough.add")


def test_the_results_that_call_for_a_test_outlast_the_file_and_the_server(opened, restarted):
    def ticked(page):
        return re.findall(r'id="needs-test:(\w+)"[^>]* checked', page.upload(register=rows).html)

    rows = "age,cough,lab_result\n4,yes,positive\n"
    page = opened({"ours.yaml": OURS}).upload(register=rows)
    page.post("match", {"by-month": "yes", "needs-test:test": "yes", "needs-test:wait": "yes"})
    page.post("match", {"needs-test:wait": ""}).post("upload", {"remove": "register"})
    assert ticked(page) == ticked(restarted(page)) == ["test"]


def test_two_servers_do_not_write_over_each_other(opened, restarted):
    page = opened({"ours.yaml": OURS}).type(POINTS)
    restarted(page).type({"title": "From the second"})
    assert page.type({"version": "7"}).value("title") == "From the second"


def test_only_edited_scores_are_listed_until_they_are_removed(client, opened):
    page = opened({"ours.yaml": OURS})
    assert page.url not in client.get("/").text
    page.type(POINTS)
    assert page.url in client.get("/").text
    client.post("/remove", data={"key": page.url.rpartition("/")[2]})
    assert client.get(page.url).status_code == 404


def test_two_pieces_of_work_on_one_score_are_told_apart(client, opened):
    for points in "34":
        opened({"ours.yaml": OURS}).type({"points.cough.add:0": points})
    listed = re.findall(r"version 1 · 1 change · Cough: (\d)", client.get("/").text)
    assert sorted(listed) == ["3", "4"]


def test_no_patient_reaches_the_saved_work(opened, tmp_path):
    page = opened({"ours.zip": archive({"ours.yaml": OURS.encode(), "list.csv": b"SECRET"})})
    page.upload(register="name,age,cough,lab_result\nSECRET,4,yes,positive\n").type(POINTS)
    (saved,) = (tmp_path / "work").iterdir()
    assert sorted(path.name for path in saved.iterdir()) == ["opened.zip", "work.json"]
    assert (saved / "opened.zip").read_bytes() == archive({"made-up.yaml": OURS.encode()})
    assert "SECRET" not in (saved / "work.json").read_text()


@pytest.mark.parametrize("text", ["{", "[]", json.dumps({"format": 2})])
def test_damaged_work_is_explained_and_left_alone(opened, restarted, tmp_path, text):
    page = opened({"ours.yaml": OURS}).type(POINTS)
    (file,) = (tmp_path / "work").glob("*/work.json")
    file.write_text(text)
    assert "damaged, or comes from a newer" in restarted(page).beside("saved")
    assert file.read_text() == text


def test_a_failure_to_save_is_said_and_loses_no_edit(opened, tmp_path):
    (tmp_path / "work").write_text("A file stands in the folder's place.")
    page = opened({"ours.yaml": OURS}).type(POINTS)
    assert "Your edits are not being saved" in page.text
    assert page.value("points.cough.add:0") == "3"


@pytest.mark.slow
def test_after_a_download_a_change_needs_a_new_version_and_reason(opened, restarted):
    page = opened({"ours.yaml": OURS}).type(POINTS)
    page.download()
    page = restarted(page)
    assert not page.is_held_up
    page.type({"points.cough.add:0": "4"})
    assert "an earlier change" in page.beside("points.cough.add:why")
    assert page.type({"points.cough.add:why": "Newer data."}).is_held_up
    assert not page.press("Make it version 2").is_held_up
    assert "already have version 1" in page.type({"version": "0"}).beside("version:new")


@pytest.mark.slow
def test_the_zip_keeps_a_language_that_is_not_ticked(auld, opened):
    action = "results.low.action"
    auld.type({"language:fr": "yes", action: "Go home.", f"{action}:why": "Policy."})
    auld.type({f"{action}@fr": "Rentrez."}).type({"language:fr": ""})
    again = opened({"ours.zip": auld.download().fp.getvalue()}).type({"language:fr": "yes"})
    assert (again.value(f"{action}@fr"), again.beside(f"{action}@fr")) == ("Rentrez.", None)


def test_a_change_that_does_not_fit_a_later_version_is_named(opened):
    old = load("tb-hiv-auld@1").score.results["low"].action
    change = {"set": "results.low.action", "was": old, "to": "Go home.", "why": "Ours."}
    keys = {"format": 1, "id": "ours", "version": 1, "adapts": "tb-hiv-auld", "changes": [change]}
    page = opened({"ours.yaml": json.dumps(keys)}).post("upgrade", {})
    assert "Your change to “Low risk” does not fit" in page.beside("upgrade")
    page.type({"results.low.action": old}).post("upgrade", {})
    assert "You have moved to the latest version" in page.text
