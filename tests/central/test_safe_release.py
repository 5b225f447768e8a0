"""A release must not switch off encryption, mislead a worker, or get stuck."""

import re

import pytest

from tests.central.conftest import NEW_CUT_OFF

KEY, OTHER_KEY = "TWFkZSB1cA==", "QW5vdGhlcg=="
ADAPTATION = """
format: 1
id: ourland
version: 1
adapts: score.yaml
changes:
  - {set: results.high.from, was: 2, to: 3, why: Made up.}
"""
RETITLED = "  - {set: title, was: A made-up score, to: Another title, why: Made up.}\n"


def encrypt(office, key=KEY, version="by-hand", release=True, form_id="made-up"):
    xml = re.sub(r'(<data [^>]*version=")[^"]*', rf"\g<1>{version}", office.xml(form_id))
    xml = re.sub("<submission [^>]*>", "", xml)
    submission = f'<submission method="post" base64RsaPublicKey="{key}"/>'
    office.upload(form_id, xml.replace("<instance>", f"{submission}<instance>", 1), release)


def keys(office):
    pattern = re.compile('PublicKey="([^"]*)"')
    return {each: ",".join(pattern.findall(office.xml(each))) for each in office.released()}


def test_a_forms_own_key_is_kept_and_covers_a_new_follow_up_form(publish, office):
    publish("--release")
    encrypt(office)

    run = publish("--release", "--follow-up", edits=NEW_CUT_OFF)

    assert "It is encrypted with the key" in run.out
    assert keys(office) == {"made-up": KEY, "made-up-follow-up": KEY}
    assert office.released()["made-up"]["keyId"]
    assert publish("--release", edits=NEW_CUT_OFF).out.count("is already released") == 2


def test_a_draft_of_ours_without_the_key_is_not_released(publish, office):
    publish("--release")
    publish(edits=NEW_CUT_OFF)
    draft = office.do("GET", "forms/made-up/draft.xml").text
    encrypt(office)
    office.upload("made-up", draft, release=False)

    publish("--release", edits=NEW_CUT_OFF)

    assert keys(office) == {"made-up": KEY}


def test_the_key_of_a_draft_is_kept(publish, office):
    publish()
    encrypt(office, release=False)

    publish("--release", "--accept-losses")

    assert keys(office) == {"made-up": KEY}


def test_of_two_keys_neither_is_chosen(publish, office):
    publish("--release")
    encrypt(office)
    encrypt(office, OTHER_KEY, "later", release=False)

    assert "different keys" in publish("--release", "--accept-losses").err
    assert office.released()["made-up"]["version"] == "by-hand"


def test_a_key_that_was_lost_earlier_is_pointed_out(publish, office):
    publish("--release")
    plain = office.xml("made-up")
    encrypt(office)
    office.upload("made-up", plain.replace('.1"', '.2"', 1))

    assert "An earlier version was encrypted" in publish("--release").out


def test_an_encrypted_form_in_the_trash_is_not_followed_by_a_plain_one(publish, office):
    publish("--release")
    encrypt(office)
    office.do("DELETE", "forms/made-up")

    assert "Restore it" in publish("--release", "--accept-losses").err
    assert office.released() == {}


def test_an_encrypted_project_stays_encrypted(publish, office):
    office.do("POST", "key", json={"passphrase": "a made-up passphrase"})
    publish("--release")

    assert "was released" in publish("--release", edits=NEW_CUT_OFF).out
    assert office.released()["made-up"]["keyId"]
    assert "is already released" in publish("--release", edits=NEW_CUT_OFF).out


@pytest.mark.parametrize(
    ("change", "why"), [("", "has the same title"), (RETITLED, "this score is adapted from")]
)
def test_an_adaptation_waits_until_its_base_is_closed(publish, office, tmp_path, change, why):
    (tmp_path / "ourland.yaml").write_text(ADAPTATION + change)
    publish("--release")
    encrypt(office)

    assert f"'made-up', which {why}" in publish(score="ourland.yaml").out
    assert f"'made-up', which {why}" in publish("--release", score="ourland.yaml").err
    assert list(office.released()) == ["made-up"]

    office.do("PATCH", "forms/made-up", json={"state": "closing"})
    assert "'made-up'" not in publish("--release", score="ourland.yaml").out
    assert keys(office)["ourland"] == KEY


def test_a_base_joins_its_adaptation_only_if_that_is_meant(publish, office, tmp_path):
    (tmp_path / "ourland.yaml").write_text(ADAPTATION)
    publish("--release", score="ourland.yaml")

    assert "add --beside ourland" in publish("--release", "--accept-losses").err
    assert publish("--release", "--beside", "ourland").status == 0
    later = publish("--release", edits=NEW_CUT_OFF)
    assert "was released" in later.out
    assert "Phones can also get 'ourland'" in later.out


def test_every_version_can_be_released_again_after_the_form_was_trashed(publish, office):
    versions = []
    for is_trashed in False, True, True:
        assert ("trash" in publish("--release", "--dry-run").err) == is_trashed
        for edits in None, NEW_CUT_OFF:
            options = "--release", "--accept-losses", "--json"
            (foreseen,) = publish(*options, "--dry-run", edits=edits).json["forms"]
            assert publish(*options, edits=edits).json["forms"] == [foreseen]
            assert office.released()["made-up"]["version"] == foreseen["version"]
            versions.append(foreseen["version"])
        office.do("DELETE", "forms/made-up")

    assert len(set(versions)) == 6


def test_central_itself_refuses_a_version_that_is_in_the_trash(publish, office):
    publish("--release")
    xml = office.xml("made-up")
    office.do("DELETE", "forms/made-up")
    publish("--accept-losses")

    with pytest.raises(AssertionError, match=r"409\.6"):
        office.upload("made-up", xml)
    assert "was released" in publish("--release").out


def test_a_dry_run_stops_where_the_real_run_does(publish, office):
    publish("--release")
    moved = {"first:": "second:"}

    dry = publish("--release", "--dry-run", edits=moved)

    assert dry.status == 1
    assert dry == publish("--release", edits=moved)


def test_a_dry_run_knows_that_a_viewer_cannot_upload(publish, central):
    central.is_manager = False

    assert "make this user a manager" in publish("--dry-run").err


@pytest.mark.parametrize("change", ["", RETITLED])
def test_an_adaptation_of_an_encrypted_form_in_the_trash_needs_a_key(
    publish, office, tmp_path, change
):
    (tmp_path / "ourland.yaml").write_text(ADAPTATION + change)
    publish("--release")
    encrypt(office)
    office.do("DELETE", "forms/made-up")

    for options in [], ["--release", "--follow-up", "--beside", "made-up", "--accept-losses"]:
        assert "Restore 'made-up'" in publish(*options, score="ourland.yaml").err
    assert office.do("GET", "forms").json() == []


def test_an_adaptations_follow_up_form_keeps_the_key_of_the_bases(publish, office, tmp_path):
    (tmp_path / "ourland.yaml").write_text(ADAPTATION + RETITLED)
    options = "--release", "--follow-up", "--beside", "made-up"
    publish("--release", "--follow-up")
    encrypt(office, form_id="made-up-follow-up")

    assert publish(*options, score="ourland.yaml").status == 0
    assert (keys(office)["ourland"], keys(office)["ourland-follow-up"]) == ("", KEY)


def test_of_the_keys_of_two_relatives_neither_is_chosen(publish, office, tmp_path):
    (tmp_path / "ourland.yaml").write_text(ADAPTATION)
    (tmp_path / "third.yaml").write_text(ADAPTATION.replace("ourland", "third"))
    publish("--release")
    publish("--release", "--beside", "made-up", score="ourland.yaml")
    encrypt(office)
    encrypt(office, OTHER_KEY, form_id="ourland")

    assert "have different keys" in publish(score="third.yaml").err


def test_a_base_notices_its_adaptation_under_another_title(publish, office, tmp_path):
    (tmp_path / "ourland.yaml").write_text(ADAPTATION + RETITLED)
    publish("--release", score="ourland.yaml")

    assert "'ourland', which is adapted from this score" in publish("--release").err
    assert list(office.released()) == ["ourland"]
    assert publish("--release", edits={"A made-up score": "A made-up"}).status == 0
