"""A linked follow-up: each phone gets its own cases and no others, at every moment."""

import re

import pytest

from tests.central.conftest import NEW_CUT_OFF
from tests.central.stand_in import Fault
from tests.central.test_safe_release import encrypt

LIST = "datasets/made-up-cases"
RETITLED = {"title: A made-up": "title: A new"}


def linked(seen_by="site"):
    sites = "record: {site: {ask: Clinic, choices: {north: North, south: South}}}"
    return {"results:": f"{sites}\nfollow_up: {{for: [high], seen_by: {seen_by}}}\nresults:"}


def screen(office, phone, client_id, site):
    office.send(phone, "made-up", client_id=client_id, site=site)


@pytest.fixture
def north(publish, office):
    """A phone of one site, in a project that has a case at each of two."""
    publish("--release", edits=linked())
    north, south = office.phone("A", site="north"), office.phone("B", site="south")
    screen(office, north, "N1", "north")
    screen(office, south, "S1", "south")
    assert [office.clients(phone, "made-up", 1) for phone in (north, south)] == [["N1"], ["S1"]]
    return north


def test_a_phone_gets_the_cases_of_its_site_and_one_without_a_site_is_named(north, office, publish):
    sites = {"Laboratory": {"site": "north"}, "Capital": {"site": "North"}, "Nowhere": {}}
    phones = [office.phone(name, **site) for name, site in sites.items()]

    assert [office.clients(phone, "made-up") for phone in phones] == [["N1"], [], []]
    run = publish("--release", edits=linked())
    assert "get no cases: Capital, Nowhere." in run.out
    assert run.out.count("is already released") == 2


def test_a_phone_gets_the_cases_that_it_made(publish, office):
    publish(edits=linked("owner"))
    publish("--release", edits=linked("owner"))
    phones = office.phone("A"), office.phone("B")
    screen(office, phones[0], "A1", "north")
    screen(office, phones[1], "B1", "north")

    assert [office.clients(phone, "made-up", 1) for phone in phones] == [["A1"], ["B1"]]


def test_a_drafts_test_code_gets_no_cases(north, office, publish):
    publish(edits=linked() | RETITLED)
    assert office.clients(None, "made-up") == []

    place = "forms/made-up-follow-up/draft/attachments/made-up-cases.csv"
    office.do("PATCH", place, json={"dataset": True})
    assert office.clients(None, "made-up") == ["N1", "S1"]  # Which is why it must not be linked.

    assert "was found linked" in publish("--release", edits=linked() | RETITLED).out
    assert office.clients(north, "made-up") == ["N1"]


def test_a_draft_that_was_released_by_hand_is_linked_by_the_next_release(north, office, publish):
    publish(edits=linked() | RETITLED)
    office.do("POST", "forms/made-up-follow-up/draft/publish")
    assert office.clients(north, "made-up") == []

    publish("--release", edits=linked() | RETITLED)

    assert office.clients(north, "made-up") == ["N1"]


def test_a_limit_that_was_taken_off_is_put_back(north, office, publish):
    office.do("PATCH", LIST, json={"accessFilter": None})
    assert office.clients(north, "made-up") == ["N1", "S1"]

    assert "has had no limit" in publish("--release", edits=linked()).out
    assert office.clients(north, "made-up") == ["N1"]


def test_another_limit_is_replaced_only_by_consent_and_at_release(publish, office):
    publish("--release", edits=linked("owner"))

    assert "another limit" in publish("--release", edits=linked()).err
    publish("--accept-losses", edits=linked())
    assert office.do("GET", LIST).json()["accessFilter"] == {"type": "ownerOnly"}
    publish("--release", "--accept-losses", edits=linked())
    assert office.do("GET", LIST).json()["accessFilter"]["type"] == "property"


def test_forms_that_are_in_use_can_become_linked(publish, office):
    publish("--release", "--follow-up")

    assert publish("--release", edits=linked("owner") | NEW_CUT_OFF).status == 0
    phone = office.phone("A")
    screen(office, phone, "A1", "north")
    assert office.clients(phone, "made-up", 1) == ["A1"]


@pytest.mark.parametrize("has_own_key", [False, True])
def test_encrypted_records_make_no_list_so_nothing_is_uploaded(publish, office, has_own_key):
    if has_own_key:
        publish("--release")
        encrypt(office)
    else:
        office.do("POST", "key", json={"passphrase": "a made-up passphrase"})
    before = office.do("GET", "forms").json()

    assert "nobody on the list" in publish("--release", "--accept-losses", edits=linked()).err
    assert (office.do("GET", "forms").json(), office.do("GET", "datasets").json()) == (before, [])


def test_the_limit_comes_before_any_form_and_screening_before_follow_up(publish, central):
    publish("--release", "--dry-run", edits=linked())
    assert central.changes == []

    publish("--release", edits=linked())

    steps = [re.sub("/v1/projects/7/|made-up-", "", change) for change in central.changes]
    assert steps[steps.index("PATCH datasets/cases") :] == [
        "PATCH datasets/cases",
        "POST forms",
        "POST forms",
        "POST forms/follow-up/draft/attachments/cases.csv",
        "POST forms/made-up/draft/publish",
        "PATCH forms/follow-up/draft/attachments/cases.csv",
        "POST forms/follow-up/draft/publish",
    ]


def test_a_central_that_cannot_limit_the_list_gets_no_form(publish, central):
    central.actor_properties = None
    assert "cannot limit the list" in publish("--dry-run", edits=linked()).err

    central.actor_properties = []
    central.faults.append(Fault("PATCH .*cases", 200, b"{}"))
    assert "cannot limit the list" in publish("--release", edits=linked()).err
    assert central.forms == {}


def test_a_release_that_fails_leaves_no_linked_draft(publish, central):
    central.faults.append(Fault("follow-up/draft/publish", 500))

    assert publish("--release", edits=linked()).status == 1

    kind, content = central.forms["made-up-follow-up"].draft.attachments["made-up-cases.csv"]
    assert (kind, len(content.splitlines())) == ("text/csv", 1)
